//! Groups and input actions, which are known only by the strings that name them.

use super::{FileId, Index, Proof, SETTINGS, Use};
use crate::document::{Field, escape};
use crate::span::{Span, whole_words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    Group,
    Action,
}

impl Named {
    /// What the engine's `function` takes as its argument at `position`.
    pub(super) fn taken_by(function: &str, position: usize) -> Option<Self> {
        match (function, position) {
            (
                "add_to_group"
                | "remove_from_group"
                | "is_in_group"
                | "has_group"
                | "call_group"
                | "set_group"
                | "notify_group"
                | "get_nodes_in_group"
                | "get_first_node_in_group"
                | "get_node_count_in_group",
                0,
            )
            | ("call_group_flags" | "set_group_flags" | "notify_group_flags", 1) => {
                Some(Self::Group)
            }
            (
                "get_action_strength"
                | "get_action_raw_strength"
                | "is_action"
                | "is_action_pressed"
                | "is_action_released"
                | "is_action_just_pressed"
                | "is_action_just_released"
                | "is_action_just_pressed_by_event"
                | "is_action_just_released_by_event"
                | "action_press"
                | "action_release"
                | "add_action"
                | "has_action"
                | "erase_action"
                | "action_add_event"
                | "action_get_events"
                | "action_erase_event"
                | "action_erase_events",
                0,
            )
            | ("get_axis", 0..2)
            | ("get_vector", 0..4) => Some(Self::Action),
            _ => None,
        }
    }
}

impl Index {
    /// The strings that a script passes as a group or an action, each with the function's name.
    pub(super) fn named_in(&self, file: FileId, what: Named) -> Vec<(Span, &str)> {
        let Some(script) = &self[file].script else { return Vec::new() };
        let mut found = Vec::new();
        for call in script.calls() {
            let function = self[file].slice(call.name);
            let arguments = call.arguments.iter().enumerate();
            let taken = arguments.filter(|(at, _)| Named::taken_by(function, *at) == Some(what));
            found.extend(taken.filter_map(|(_, id)| Some((script.text(*id)?, function))));
        }
        found
    }

    pub fn name_uses(&self, what: Named, name: &str) -> Vec<Use> {
        let written = escape(name);
        self.gather(|id| {
            let (file, mut found) = (&self[id], Vec::new());
            if !file.text.contains(&written) {
                return found;
            }
            let mut add = |span: Span, kind, proof| {
                if file.slice(span) == written {
                    found.push(Use { file: id, span, kind, proof });
                }
            };
            let passed = self.named_in(id, what);
            for span in file.strings() {
                match passed.iter().any(|(argument, _)| *argument == span) {
                    true => add(span, "use", Proof::Proved),
                    false => add(span, "string", Proof::Mention),
                }
            }
            for section in file.sections() {
                let (field, kind) = match what {
                    Named::Group => (section.attribute("groups"), "member"),
                    Named::Action => (section.property("action"), "stored value"),
                };
                let strings = field.into_iter().flat_map(Field::strings);
                strings.for_each(|quoted| add(quoted.span, kind, Proof::Proved));
            }
            let section = if what == Named::Group { "global_group" } else { "input" };
            if file.path == SETTINGS && self.setting(section, name).is_some() {
                let start = file.text.find(&format!("[{section}]")).unwrap_or_default();
                let is_key = |span: &Span| {
                    span.start() > start
                        && file.text[..span.start()].trim_end_matches('"').ends_with('\n')
                };
                let key = whole_words(&file.text, &written).find(is_key);
                key.into_iter().for_each(|span| add(span, "declaration", Proof::Proved));
            }
            found
        })
    }
}
