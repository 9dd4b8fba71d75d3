//! Renames a function, variable, signal, constant or class.

use godot_mcp_protocol::{Code, Error, Result};

use super::Plan;
use crate::gdscript::{ExprKind, is_identifier};
use crate::index::{ClassId, FileId, Index, MemberId, Proof, Symbol, Use, engine};
use crate::span::Span;

const RESERVED: &str = "_ and as assert await break breakpoint class class_name const continue \
    elif else enum extends false for func if in is match namespace not null or pass preload return \
    self signal static super trait true var void when while yield INF NAN PI TAU";

/// Changes the uses that are at least as sure as `least`, and lists the rest.
pub fn rename(index: &Index, symbol: Symbol, new_name: &str, least: Proof) -> Result<Plan> {
    let (home, span) = index.declaration(symbol);
    if !is_identifier(new_name) || RESERVED.split(' ').any(|word| word == new_name) {
        return Err(Error::argument(format!("'{new_name:.80}' cannot be a name in GDScript."))
            .hint("Use letters, digits and underscores, and no keyword."));
    }
    if index[home].slice(span) == new_name {
        return Err(Error::argument(format!("It is named '{new_name}' already."))
            .hint("Give another new_name."));
    }
    let (changed, unproved): (Vec<Use>, _) =
        index.uses(symbol).into_iter().partition(|found| found.proof >= least);
    if let Some(taken) = clash(index, symbol, new_name, &changed) {
        return Err(Error::new(Code::AlreadyExists, format!("'{new_name}' is taken by {taken}."))
            .hint("Choose another name."));
    }
    let mut plan = Plan { unproved, ..Plan::default() };
    for found in changed {
        plan.replace(index, found.file, found.span, new_name.to_owned());
    }
    Ok(plan)
}

/// What the new name would hide, or be hidden by. Often neither is a compile error.
fn clash(index: &Index, symbol: Symbol, name: &str, changed: &[Use]) -> Option<String> {
    let at = |file: FileId, span: Span| format!("{}:{}", index[file].path, index[file].line(span));
    if engine::is_class(name) || index.class_named(name).is_some() || index.autoload(name).is_some()
    {
        return Some("a class or an autoload".to_owned());
    }
    let in_the_way = index.gather(|id| {
        let (file, script) =
            (&index[id], index[id].script.as_ref().filter(|_| index[id].text.contains(name))?);
        let own_uses = || changed.iter().filter(|found| found.file == id);
        let bare_uses =
            || own_uses().filter(|found| !file.text[..found.span.start()].ends_with('.'));
        let is_related = |class: u32| match symbol {
            Symbol::Member(member) => related(index, member, ClassId { file: id, class }),
            Symbol::Class(_) => own_uses().next().is_some(),
        };
        let members =
            script.members.iter().filter(|m| file.slice(m.name) == name && is_related(m.class));
        let locals = script.locals.iter().filter(|local| {
            file.slice(local.name) == name
                && bare_uses().any(|found| local.scope.contains(found.span))
        });
        let globals = script.exprs.iter().filter(|expr| {
            let is_it = expr.kind == ExprKind::Name && file.slice(expr.span) == name;
            is_it && !file.text[..expr.span.start()].ends_with('@') && is_related(expr.class)
        });
        let spans =
            members.map(|m| m.name).chain(locals.map(|l| l.name)).chain(globals.map(|e| e.span));
        spans.map(|span| at(id, span)).next()
    });
    in_the_way.into_iter().next()
}

fn related(index: &Index, member: MemberId, class: ClassId) -> bool {
    let home = index.class_of_member(member);
    index.extends(class, home) || index.extends(home, class)
}
