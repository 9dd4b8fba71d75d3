//! Code that is legal, but can have no effect: a lead on a bug that gives no error.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::check::HasMember;
use super::{FileId, Index, Kind, extension};
use crate::gdscript::MemberKind;
use crate::span::Span;

pub(super) type Lead = (FileId, Span, String);

/// Functions that are named as the editor names a signal's, and whose name stands nowhere else.
pub(super) fn idle_handlers(index: &Index, has_member: HasMember) -> Vec<Lead> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(func\s+)?(_on_\w*)").unwrap());
    if index.ids().any(|id| extension(&index[id].path) == "scn" && index[id].text.is_empty()) {
        return Vec::new();
    }
    let named = index.gather(|id| {
        let uses = NAME.captures_iter(&index[id].text).filter(|found| found.get(1).is_none());
        uses.filter_map(|found| Some(found.get(2)?.as_str()))
    });
    let named: HashSet<&str> = named.into_iter().collect();
    // Code may complete a name, as in `"_on_" + event`.
    let is_named = |name: &str| {
        named.contains(name) || name.match_indices('_').any(|(at, _)| named.contains(&name[..=at]))
    };
    let used: HashSet<FileId> = index
        .ids()
        .filter(|id| !index[*id].is_in_addons() && !index.placements(*id).is_empty())
        .collect();
    index.gather(|id| {
        let file = &index[id];
        let base = used.contains(&id).then(|| index.native_base(id.into())).flatten();
        let members = file.script.iter().flat_map(|script| &script.members);
        let idle = members.filter(|member| {
            let name = file.slice(member.name);
            member.kind == MemberKind::Function
                && name.starts_with("_on_")
                && !is_named(name)
                && base.is_some_and(|base| !has_member(base, name))
        });
        let say = |name| format!("Nothing connects or calls {}().", file.slice(name));
        Vec::from_iter(idle.map(|member| (id, member.name, say(member.name))))
    })
}

/// The patterns of `find_child` that fit no node's name, and no string that could become one.
pub(super) fn vain_searches(index: &Index) -> Vec<Lead> {
    let searches = index.gather(|id| {
        let file = &index[id];
        let script = file.script.as_ref().filter(|_| !file.is_in_addons());
        let calls = script.into_iter().flat_map(|it| it.calls().map(move |call| (it, call)));
        let searches = calls.filter(|(_, call)| file.slice(call.name) == "find_child");
        searches
            .filter_map(move |(script, call)| Some((id, script.text(*call.arguments.first()?)?)))
    });
    // A model's nodes are not known.
    let is_model = |id: FileId| {
        let ending = extension(&index[id].path);
        index[id].kind != Kind::Scene
            && ["glb", "gltf", "blend", "fbx", "dae", "scn"].contains(&ending)
    };
    if searches.is_empty() || index.ids().any(is_model) {
        return Vec::new();
    }
    let own: HashSet<(FileId, Span)> = searches.iter().copied().collect();
    let names = index.gather(|id| {
        let strings = index[id].strings().filter(|span| !own.contains(&(id, *span)));
        let nodes = index.places(id).map(|place| &*index.node(place).name);
        Vec::from_iter(nodes.chain(strings.map(|span| index[id].slice(span))))
    });
    let names: HashSet<&str> = names.into_iter().collect();
    let vain = |(id, span): (FileId, Span)| {
        let pattern = index[id].slice(span);
        // Code may number a name, and the engine names a new node after its class.
        let stem = pattern.trim_matches(['*', '@']).trim_end_matches(char::is_numeric);
        let glob = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
        let glob = Regex::new(&format!("^{glob}$")).ok()?;
        let may_fit =
            |name: &&str| glob.is_match(name) || name.split(['%', '{']).next() == Some(stem);
        let is_class = super::engine::is_class(stem) || index.class_named(stem).is_some();
        (!is_class && !names.iter().any(may_fit))
            .then(|| (id, span, format!("No scene has a node whose name fits '{pattern}'.")))
    };
    searches.into_iter().filter_map(vain).collect()
}
