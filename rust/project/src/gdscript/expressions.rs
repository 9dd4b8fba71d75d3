//! Reads statements and expressions, and settles which names are locals.

use tree_sitter::Node;

use super::declarations::{Reader, parts};
use super::script::{Expr, ExprId, ExprKind, Local, Typing};
use crate::span::Span;

impl Reader<'_> {
    pub fn expression(&mut self, node: Node) -> Option<ExprId> {
        self.nested(node, |reader| reader.read(node))
    }

    pub fn field(&mut self, node: Node, name: &str) -> Option<ExprId> {
        self.expression(node.child_by_field_name(name)?)
    }

    pub fn declare(&mut self, name: Span, scope: Node, typing: Typing) -> &mut Local {
        let local = Local { name, scope: self.span(scope), typing, is_reassigned: false };
        self.visible.push(self.script.locals.len() as u32);
        self.script.locals.push(local);
        self.script.locals.last_mut().expect("just pushed")
    }

    fn push(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.script.exprs.push(Expr { kind, span, class: self.class });
        self.script.exprs.len() as ExprId - 1
    }

    /// For an operand that must have a place, though nothing is known of it.
    fn operand(&mut self, node: Node) -> ExprId {
        self.expression(node).unwrap_or_else(|| self.push(ExprKind::Other, self.span(node)))
    }

    fn read(&mut self, node: Node) -> Option<ExprId> {
        let outside = self.visible.len();
        match node.kind() {
            "identifier" | "setter" | "getter" => return Some(self.name(self.span(node))),
            "string" | "string_name" | "node_path" => {
                return Some(
                    self.push(ExprKind::Text, inside_quotes(self.source, self.span(node))),
                );
            }
            "get_node" => return Some(self.push(ExprKind::NodeShorthand, self.span(node))),
            "type" | "parenthesized_expression" => return self.expression(*parts(node).first()?),
            "attribute" => return self.chain(node),
            "call" | "subscript" | "annotation" => {
                let head = self.operand(node.named_child(0)?);
                return Some(self.suffixed(head, node));
            }
            "binary_operator" => return self.binary(node),
            "assignment" => self.assignment(node),
            "variable_statement" | "const_statement" => {
                let typing = self.variable(node);
                self.declare(self.span(node.child_by_field_name("name")?), node, typing);
                return None;
            }
            "pattern_binding" => {
                self.declare(self.span(node.named_child(0)?), node, Typing::default());
                return None;
            }
            "lambda" | "set_body" | "get_body" => _ = self.function(node),
            "for_statement" => {
                self.script.loops += 1;
                let declared = self.field(node, "type");
                let of = self.operand(node.child_by_field_name("right")?);
                let value = Some(self.push(ExprKind::Item { of, index: None }, self.span(node)));
                let name = self.span(node.child_by_field_name("left")?);
                self.declare(name, node, Typing { declared, is_inferred: false, value });
                self.field(node, "body");
            }
            "if_statement" | "elif_clause" => self.branch(node),
            // The key of `{key = 1}` is a string.
            "pair" if node.child(1)?.kind() == "=" => return self.field(node, "value").and(None),
            "body" | "pattern_section" => {
                self.script.branches += u32::from(node.kind() == "pattern_section");
                self.each_part(node);
                for local in &self.visible[outside..] {
                    self.script.locals[*local as usize].scope = self.span(node);
                }
            }
            kind => {
                self.script.loops += u32::from(kind == "while_statement");
                self.each_part(node);
                return None;
            }
        }
        self.visible.truncate(outside);
        None
    }

    fn each_part(&mut self, node: Node) {
        if node.child_count() > 0 {
            parts(node).into_iter().for_each(|part| _ = self.expression(part));
        }
    }

    fn local(&self, name: &str) -> Option<u32> {
        let is_it = |local: &u32| self.script.locals[*local as usize].name.of(self.source) == name;
        self.visible.iter().copied().rfind(is_it)
    }

    fn name(&mut self, name: Span) -> ExprId {
        let kind = match name.of(self.source) {
            "self" => ExprKind::This,
            "super" => ExprKind::Super,
            name => self.local(name).map_or(ExprKind::Name, ExprKind::Local),
        };
        self.push(kind, name)
    }

    /// `a.b().c[0]`, which the grammar gives as a flat list.
    fn chain(&mut self, node: Node) -> Option<ExprId> {
        let links = parts(node);
        let mut head = *links.first()?;
        // The grammar may read `a + b.c` as `(a + b).c`.
        while matches!(head.kind(), "binary_operator" | "unary_operator") {
            let mut operands = parts(head);
            head = operands.pop()?;
            operands.into_iter().for_each(|operand| _ = self.expression(operand));
        }
        let mut of = self.operand(head);
        for link in &links[1..] {
            of =
                self.push(ExprKind::Member { of }, self.span(link.named_child(0).unwrap_or(*link)));
            of = self.suffixed(of, *link);
        }
        Some(of)
    }

    /// `head` with the `(...)` or `[...]` that `node` has.
    fn suffixed(&mut self, head: ExprId, node: Node) -> ExprId {
        let Some(list) = node.child_by_field_name("arguments") else { return head };
        let given: Vec<ExprId> = parts(list).into_iter().map(|part| self.operand(part)).collect();
        if list.kind() == "subscript_arguments" {
            return self
                .push(ExprKind::Item { of: head, index: given.last().copied() }, self.span(node));
        }
        let first = self.script.arguments.len() as u32;
        self.script.arguments.extend(given);
        let arguments = first..self.script.arguments.len() as u32;
        self.push(ExprKind::Call { callee: head, arguments }, self.span(node))
    }

    fn binary(&mut self, node: Node) -> Option<ExprId> {
        let operator = node.child_by_field_name("op")?.kind();
        let value = self.field(node, "left");
        let to = self.field(node, "right");
        let (value, to) = (value?, to?);
        // Inside the `if` that tests it, the local is known to have that type.
        if operator == "is" && proves_its_branch(node) {
            let Expr { kind: ExprKind::Local(tested), .. } = *self.script.expr(value) else {
                return None;
            };
            let name = self.script.locals[tested as usize].name;
            self.declare(name, node, Typing { declared: Some(to), ..Typing::default() });
        }
        (operator == "as").then(|| self.push(ExprKind::Cast { value, to }, self.span(node)))
    }

    fn branch(&mut self, node: Node) {
        self.script.branches += 1;
        let outside = self.visible.len();
        for part in parts(node) {
            self.expression(part);
            if part.kind() == "body" {
                self.visible.truncate(outside);
            }
        }
    }

    fn assignment(&mut self, node: Node) {
        self.field(node, "right");
        let Some(target) = self.field(node, "left") else { return };
        let Expr { ref kind, span: name, .. } = *self.script.expr(target);
        match kind {
            ExprKind::Local(_) => {
                for local in &self.visible {
                    let local = &mut self.script.locals[*local as usize];
                    local.is_reassigned |= local.name.of(self.source) == name.of(self.source);
                }
            }
            ExprKind::Name | ExprKind::Member { .. } => self.script.assigned.push(name),
            _ => {}
        }
    }
}

/// Whether an `is` test holds wherever the body of its `if` runs.
fn proves_its_branch(test: Node) -> bool {
    let is_and = |node: &Node| {
        node.child_by_field_name("op").is_some_and(|op| matches!(op.kind(), "and" | "&&"))
    };
    let owner = std::iter::successors(test.parent(), Node::parent).find(|node| !is_and(node));
    let is_negated = test.child(2).is_some_and(|word| word.kind() == "not");
    !is_negated && owner.is_some_and(|node| matches!(node.kind(), "if_statement" | "elif_clause"))
}

fn inside_quotes(source: &str, string: Span) -> Span {
    let text = string.of(source);
    let prefix = text.find(['"', '\'']).unwrap_or(0);
    let is_triple = text.len() >= prefix + 6 && (text.ends_with("\"\"\"") || text.ends_with("'''"));
    let is_triple = is_triple && text.as_bytes()[prefix] == text.as_bytes()[prefix + 1];
    let quote = if is_triple { 3 } else { 1 };
    let inside = prefix + quote..text.len().saturating_sub(quote);
    if text.get(inside.clone()).is_some() { string.part(inside) } else { Span::at(string.end()) }
}
