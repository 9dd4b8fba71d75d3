//! What is kept of a script once it is parsed: its declarations, and how its names are used.

use std::ops::Range;

use crate::span::Span;

/// A place in [`Script::exprs`].
pub type ExprId = u32;

#[derive(Debug, Default)]
pub struct Script {
    /// The file's own class comes first. A named enum counts as a class of its values.
    pub classes: Vec<Class>,
    pub members: Vec<Member>,
    pub locals: Vec<Local>,
    pub exprs: Vec<Expr>,
    pub(super) arguments: Vec<ExprId>,
    /// The `name` of each `name = ...` and `thing.name = ...` that is not a local.
    pub assigned: Vec<Span>,
    /// The first part that could not be parsed. Only the engine can say whether it is an error.
    pub unread: Option<Span>,
    pub branches: u32,
    pub loops: u32,
}

#[derive(Debug, Default)]
pub struct Class {
    /// The `class_name`, or an inner class's name.
    pub name: Option<Span>,
    pub extends: Option<ExprId>,
    pub outer: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    Function,
    Variable,
    Signal,
    Constant,
    /// With its place in [`Script::classes`].
    Enum(u32),
    Class(u32),
}

#[derive(Debug)]
pub struct Member {
    pub kind: MemberKind,
    /// A place in [`Script::classes`].
    pub class: u32,
    pub name: Span,
    /// The whole declaration, with a function's body.
    pub span: Span,
    /// For a function, the type is what it returns.
    pub typing: Typing,
    pub is_exported: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Typing {
    pub declared: Option<ExprId>,
    /// Declared with `:=`.
    pub is_inferred: bool,
    pub value: Option<ExprId>,
}

/// A parameter, or a variable or constant inside a function.
#[derive(Debug)]
pub struct Local {
    pub name: Span,
    pub scope: Span,
    pub typing: Typing,
    pub is_reassigned: bool,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// A name, the inside of a string, or else the whole expression.
    pub span: Span,
    /// The class that it stands in.
    pub class: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// A bare name that is not a local.
    Name,
    Local(u32),
    This,
    Super,
    /// `of.name`.
    Member {
        of: ExprId,
    },
    Call {
        callee: ExprId,
        arguments: Range<u32>,
    },
    /// `of[index]`, as a value or as a type, or a loop's item of `of`.
    Item {
        of: ExprId,
        index: Option<ExprId>,
    },
    Cast {
        value: ExprId,
        to: ExprId,
    },
    /// A string, `&"name"` or `^"path"`.
    Text,
    /// `$A/B` or `%A`.
    NodeShorthand,
    /// Anything else.
    Other,
}

impl MemberKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Variable => "variable",
            Self::Signal => "signal",
            Self::Constant => "constant",
            Self::Enum(_) => "enum",
            Self::Class(_) => "class",
        }
    }
}

/// A call of a named function or method.
pub struct Call<'a> {
    pub name: Span,
    pub receiver: Option<ExprId>,
    pub arguments: &'a [ExprId],
}

impl Script {
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id as usize]
    }

    pub fn ids(&self) -> Range<ExprId> {
        0..self.exprs.len() as ExprId
    }

    pub fn call(&self, id: ExprId) -> Option<Call<'_>> {
        let ExprKind::Call { callee, arguments } = &self.expr(id).kind else { return None };
        let receiver = match self.expr(*callee).kind {
            ExprKind::Name => None,
            ExprKind::Member { of } => Some(of),
            _ => return None,
        };
        let arguments = &self.arguments[arguments.start as usize..arguments.end as usize];
        Some(Call { name: self.expr(*callee).span, receiver, arguments })
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.ids().filter_map(|id| self.call(id))
    }

    /// The inside of the expression, if it is a string.
    pub fn text(&self, id: ExprId) -> Option<Span> {
        Some(self.expr(id)).filter(|expr| expr.kind == ExprKind::Text).map(|expr| expr.span)
    }

    pub fn texts(&self) -> impl Iterator<Item = Span> {
        self.ids().filter_map(|id| self.text(id))
    }
}

/// The node path that `$A/B`, `$"A b"` or `%A` stands for.
pub fn shorthand_path(source: &str) -> String {
    let unique = if source.starts_with('%') { "%" } else { "" };
    format!("{unique}{}", crate::document::unescape(source[1..].trim_matches(['"', '\''])))
}
