//! Parses a script with tree-sitter, and keeps its classes and members.

use std::cell::RefCell;
use std::sync::LazyLock;

use regex::bytes::Regex;
use tree_sitter::{Node, Parser};

use super::script::{Class, Member, MemberKind, Script, Typing};
use crate::span::Span;

/// Far past what people write, and well within a worker thread's stack.
const DEPTH: usize = 200;

pub(super) struct Reader<'a> {
    pub source: &'a str,
    pub script: Script,
    pub class: u32,
    /// The locals in scope, innermost last.
    pub visible: Vec<u32>,
    depth: usize,
}

impl Script {
    /// Never fails: what cannot be parsed is noted in `unread`, and the rest is kept.
    pub fn parse(source: &str) -> Self {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new({
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_gdscript::LANGUAGE.into()).expect("versions agree");
            parser
        }));
        let tree = PARSER.with_borrow_mut(|parser| parser.parse(within_grammar(source), None));
        let tree = tree.expect("the parser has a language");
        let script = Self { classes: vec![Class::default()], ..Self::default() };
        let mut reader = Reader { source, script, class: 0, visible: Vec::new(), depth: 0 };
        reader.script.unread = first_error(tree.root_node()).map(|node| reader.span(node));
        reader.class_body(tree.root_node());
        reader.script.exprs.shrink_to_fit();
        reader.script.locals.shrink_to_fit();
        reader.script
    }
}

/// The source, at the same length, without the valid GDScript that the grammar does not know:
/// names beyond ASCII, `%` inside a `$` path, and Godot 3's keywords used as names.
fn within_grammar(source: &str) -> Vec<u8> {
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
        let keywords = "(?:remote|master|puppet)(?:sync)?|export|onready|setget";
        Regex::new(&format!(r"(?-u)[$/]%|\b(?:{keywords})\b")).unwrap()
    });
    let mut bytes: Vec<u8> = source.bytes().map(|b| if b.is_ascii() { b } else { b'_' }).collect();
    for found in UNKNOWN.find_iter(source.as_bytes()) {
        bytes[found.end() - 1] = b'_';
    }
    if source.starts_with('\u{feff}') {
        bytes[..3].fill(b'\n');
    }
    bytes
}

fn first_error(root: Node) -> Option<Node> {
    let mut node = Some(root).filter(Node::has_error)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    Some(node)
}

/// The named children, without comments.
pub(super) fn parts(node: Node) -> Vec<Node> {
    let is_code = |child: &Node| !child.is_extra() || child.is_error();
    node.named_children(&mut node.walk()).filter(is_code).collect()
}

impl Reader<'_> {
    /// The parser sees a character beyond ASCII as several, so an error may end inside one.
    pub fn span(&self, node: Node) -> Span {
        let whole = |offset| self.source.ceil_char_boundary(offset);
        Span::new(whole(node.start_byte())..whole(node.end_byte()))
    }

    /// Runs `read` on `node`, unless that lies too deep.
    pub fn nested<T>(
        &mut self,
        node: Node,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.depth == DEPTH {
            self.script.unread = self.script.unread.or(Some(self.span(node)));
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn class_body(&mut self, body: Node) {
        let mut is_exported = false;
        for node in parts(body) {
            let annotations = match node.kind() {
                "annotation" => vec![node],
                _ => {
                    node.named_child(0).filter(|n| n.kind() == "annotations").map_or(vec![], parts)
                }
            };
            for annotation in annotations {
                let name = self.span(annotation).of(self.source);
                let is_heading = ["@export_group", "@export_subgroup", "@export_category"];
                is_exported |= name.starts_with("@export")
                    && !is_heading.iter().any(|heading| name.starts_with(heading));
                self.expression(annotation);
            }
            if node.kind() != "annotation" {
                let is_exported = std::mem::take(&mut is_exported);
                self.nested(node, |reader| reader.declaration(node, is_exported));
            }
        }
    }

    fn declaration(&mut self, node: Node, is_exported: bool) -> Option<()> {
        let field = |name: &str| node.child_by_field_name(name);
        let mut name = field("name").map(|name| self.span(name));
        let (kind, typing) = match node.kind() {
            "class_name_statement" => {
                self.script.classes[self.class as usize].name = name;
                return self.declaration(field("extends")?, false);
            }
            "extends_statement" => {
                let base = self.expression(*parts(node).first()?);
                self.script.classes[self.class as usize].extends = base;
                return None;
            }
            "variable_statement" => (MemberKind::Variable, self.variable(node)),
            "const_statement" => (MemberKind::Constant, self.variable(node)),
            "signal_statement" => (MemberKind::Signal, self.function(node)),
            "function_definition" => (MemberKind::Function, self.function(node)),
            "constructor_definition" => {
                name = node.child(1).map(|name| self.span(name));
                (MemberKind::Function, self.function(node))
            }
            "class_definition" => {
                let class = self.inner_class(name, |reader| {
                    field("extends").and_then(|extends| reader.declaration(extends, false));
                    field("body").into_iter().for_each(|body| reader.class_body(body));
                });
                (MemberKind::Class(class), Typing::default())
            }
            "enum_definition" => {
                let body = field("body")?;
                if name.is_none() {
                    self.enumerators(body);
                    return None;
                }
                let class = self.inner_class(name, |reader| reader.enumerators(body));
                (MemberKind::Enum(class), Typing::default())
            }
            "ERROR" => {
                self.class_body(node);
                return None;
            }
            _ => return self.expression(node).map(drop),
        };
        // A body's node takes in the blank lines after it.
        let span = self.span(node).part(0..self.span(node).of(self.source).trim_end().len());
        let member = Member { kind, class: self.class, name: name?, span, typing, is_exported };
        self.script.members.push(member);
        Some(())
    }

    fn inner_class(&mut self, name: Option<Span>, read: impl FnOnce(&mut Self)) -> u32 {
        let (outer, inner) = (self.class, self.script.classes.len() as u32);
        self.script.classes.push(Class { name, extends: None, outer: Some(outer) });
        self.class = inner;
        read(self);
        self.class = outer;
        inner
    }

    fn enumerators(&mut self, list: Node) {
        for node in parts(list) {
            let Some(name) = node.child_by_field_name("left") else { continue };
            let value = self.field(node, "right");
            self.script.members.push(Member {
                kind: MemberKind::Constant,
                class: self.class,
                name: self.span(name),
                span: self.span(node),
                typing: Typing { value, ..Typing::default() },
                is_exported: false,
            });
        }
    }

    pub fn variable(&mut self, node: Node) -> Typing {
        let declared = node.child_by_field_name("type");
        let is_inferred = declared.is_some_and(|declared| declared.kind() == "inferred_type");
        let declared = declared.and_then(|declared| self.expression(declared));
        let value = self.field(node, "value");
        self.field(node, "setget");
        Typing { declared, is_inferred, value }
    }

    /// Also reads lambdas, setters and the parameters of signals.
    pub fn function(&mut self, node: Node) -> Typing {
        let outside = self.visible.len();
        let parameters = parts(node).into_iter().find(|part| part.kind() == "parameters");
        for mut parameter in parameters.map_or(vec![], parts) {
            if parameter.kind() == "variadic_parameter" {
                parameter = parameter.named_child(0).unwrap_or(parameter);
            }
            let typing = self.variable(parameter);
            let name = parameter.named_child(0).unwrap_or(parameter);
            // Callers choose the value, whatever the default is.
            self.declare(self.span(name), node, typing).is_reassigned = true;
        }
        let declared = self.field(node, "return_type");
        self.field(node, "body");
        self.visible.truncate(outside);
        Typing { declared, ..Typing::default() }
    }
}
