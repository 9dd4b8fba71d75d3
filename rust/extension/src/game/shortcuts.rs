//! Sends an action as the key that is bound to it, where only a key would be heard.
//!
//! The engine gives shortcuts, `_shortcut_input` and `_unhandled_key_input` no `InputEventAction`.

use std::collections::HashMap;

use godot::classes::{BaseButton, InputEvent, InputMap, MenuButton, PopupMenu, Shortcut};
use godot::prelude::*;
use godot_mcp_protocol::input::Event;

use super::events::{self, Pointers};
use super::heard::describe;
use crate::{engine, nodes};

/// For each action that is held, the key or joypad button that is held in its place.
#[derive(Default)]
pub struct StandIns(HashMap<String, Option<Event>>);

impl StandIns {
    /// What to send instead of `event`, if anything.
    pub fn for_event(&mut self, event: &Event) -> Option<Event> {
        let Event::Action { action, pressed, strength } = event else { return None };
        if *pressed {
            // A key has no half press.
            let choose = || (*strength >= 1.0).then(|| awaited_binding(action))?;
            return self.0.entry(action.clone()).or_insert_with(choose).clone();
        }
        let mut release = self.0.remove(action)??;
        if let Event::Key { pressed, .. } | Event::JoyButton { pressed, .. } = &mut release {
            *pressed = false;
        }
        Some(release)
    }
}

/// A press of one of the action's bindings that some node listens for.
fn awaited_binding(action: &str) -> Option<Event> {
    let mut listeners = nodes::subtree(&engine::root().upcast());
    listeners.retain(|node| {
        let listens =
            node.is_processing_shortcut_input() || node.is_processing_unhandled_key_input();
        (listens || node.is_class("PopupMenu")) && node.can_process()
    });
    let is_awaited = |press: &Event| {
        events::build(press, &mut Pointers::default()).iter().any(|built| {
            built.is_action(action) && listeners.iter().any(|node| would_hear(node, built))
        })
    };
    let bindings = InputMap::singleton().action_get_events(action);
    bindings.iter_shared().filter_map(press_of).find(is_awaited)
}

fn press_of(binding: Gd<InputEvent>) -> Option<Event> {
    let mut binding = binding.duplicate_resource();
    // A binding for all devices has none.
    let device = binding.get_device().max(0);
    binding.set_device(device);
    let mut press = describe(&binding)?;
    let (Event::Key { pressed, .. } | Event::JoyButton { pressed, .. }) = &mut press else {
        return None;
    };
    *pressed = true;
    Some(press)
}

fn would_hear(node: &Gd<Node>, event: &Gd<InputEvent>) -> bool {
    let matches = |shortcut: Option<Gd<Shortcut>>| shortcut.is_some_and(|s| s.matches_event(event));
    let is_in = |menu: Gd<PopupMenu>| {
        (0..menu.get_item_count()).any(|item| matches(menu.get_item_shortcut(item)))
    };
    let has_shortcut = match_class! { node.clone(),
        button @ MenuButton => button.get_popup().is_some_and(is_in),
        button @ BaseButton => button.is_visible_in_tree() && matches(button.get_shortcut()),
        menu @ PopupMenu => is_in(menu),
        _ => false,
    };
    has_shortcut || node.has_method("_shortcut_input") || node.has_method("_unhandled_key_input")
}
