//! Injects input where the operating system's would arrive: just before a frame.
//!
//! The engine counts a frame only after our hook. An event delivered inside the hook would be
//! stamped with the old frame, and `is_action_just_pressed` would miss it in `_process`.

use std::cell::RefCell;

use godot::classes::input::MouseMode;
use godot::classes::{Input, InputEvent, InputEventMouseMotion};
use godot::prelude::*;
use godot_mcp_protocol::input::Event;

use super::events::{self, Pointers};
use super::journal;
use super::shortcuts::StandIns;
use crate::engine;

/// The engine passes events of this device to no script.
pub const DEVICE_ID_INTERNAL: i32 = -2;

#[derive(Default)]
struct Injection {
    queued: Vec<Event>,
    /// What was last handed to the engine.
    sent: Vec<InstanceId>,
    pointers: Pointers,
    stand_ins: StandIns,
}

thread_local! {
    static INJECTION: RefCell<Injection> = RefCell::default();
}

/// The game gets `event` before its next frame.
pub fn queue(event: Event) {
    INJECTION.with_borrow_mut(|injection| injection.queued.push(event));
}

pub fn forget() {
    INJECTION.take();
}

/// Puts the queued events into the engine's buffer, which it empties before the next frame.
pub fn hand_over() {
    INJECTION.with_borrow_mut(|Injection { queued, sent, pointers, stand_ins }| {
        if queued.is_empty() {
            return;
        }
        let (mut input, mouse_before) = (Input::singleton(), pointers.mouse);
        let accumulates = input.is_using_accumulated_input();
        input.set_use_accumulated_input(true);
        sent.clear();
        for event in queued.drain(..) {
            let stand_in = stand_ins.for_event(&event);
            for built in events::build(stand_in.as_ref().unwrap_or(&event), pointers) {
                sent.push(built.instance_id());
                input.parse_input_event(&built);
            }
            journal::note_input(event);
        }
        input.set_use_accumulated_input(accumulates);
        // In a window, `get_mouse_position` asks the desktop and ignores events.
        if let Some(mouse) = pointers.mouse.filter(|now| Some(*now) != mouse_before)
            && !engine::is_headless()
            && input.get_mouse_mode() != MouseMode::CAPTURED
        {
            engine::root().warp_mouse(mouse);
        }
    });
}

pub fn is_injected(event: &Gd<InputEvent>) -> bool {
    INJECTION.with_borrow(|injection| injection.sent.contains(&event.instance_id()))
}

/// Whether the desktop reports no more than our own moving of its pointer.
pub fn is_echo(motion: &Gd<InputEventMouseMotion>) -> bool {
    let mouse = INJECTION.with_borrow(|injection| injection.pointers.mouse);
    let in_window = mouse.map(|mouse| engine::root().get_final_transform() * mouse);
    in_window.is_some_and(|ours| ours.distance_to(motion.get_position()) < 1.5)
}

/// Hides a real mouse motion from scripts, and keeps it from changing what is hovered.
pub fn mute(mut motion: Gd<InputEventMouseMotion>) {
    motion.set_device(DEVICE_ID_INTERNAL);
    motion.set_relative(Vector2::ZERO);
    INJECTION.with_borrow(|injection| injection.pointers.place(motion.upcast_mut()));
}
