//! The engine's input events as ours.

use godot::classes::{
    InputEvent, InputEventAction, InputEventJoypadButton, InputEventJoypadMotion, InputEventKey,
    InputEventMouseButton, InputEventMouseMotion, InputEventScreenDrag, InputEventScreenTouch,
    InputEventWithModifiers, Os,
};
use godot::global::Key;
use godot::prelude::*;
use godot_mcp_protocol::input::{Event, Modifiers};

use super::events::BUTTONS;
use crate::engine;

fn held(event: &InputEventWithModifiers) -> Modifiers {
    Modifiers {
        shift: event.is_shift_pressed(),
        ctrl: event.is_ctrl_pressed(),
        alt: event.is_alt_pressed(),
        meta: event.is_meta_pressed(),
    }
}

/// An event that reached the window, unless the engine made it from another or we have no such kind.
pub fn describe(event: &Gd<InputEvent>) -> Option<Event> {
    if event.get_device() < 0 {
        return None;
    }
    let from_window = engine::root().get_final_transform().affine_inverse();
    let parts = |v: Vector2| [v.x, v.y].map(|part| super::rounded(part.into()));
    let (pressed, device) = (event.is_pressed(), event.get_device() as u8);
    Some(match_class! { event.clone(),
        key @ InputEventKey => {
            let code = [key.get_keycode(), key.get_physical_keycode()];
            let code = code.into_iter().find(|code| *code != Key::NONE)?;
            let name = Os::singleton().get_keycode_string(code).to_string();
            Event::Key { key: name, pressed, echo: key.is_echo(), modifiers: held(&key) }
        },
        click @ InputEventMouseButton => {
            let button = BUTTONS.iter().find(|(_, index)| *index == click.get_button_index())?.0;
            let [x, y] = parts(from_window * click.get_position());
            let double_click = click.is_double_click();
            Event::MouseButton { button, x, y, pressed, double_click, modifiers: held(&click) }
        },
        motion @ InputEventMouseMotion => {
            let [x, y] = parts(from_window * motion.get_position()).map(Some);
            let [relative_x, relative_y] = parts(from_window.basis_xform(motion.get_relative()));
            Event::MouseMotion { x, y, relative_x, relative_y }
        },
        touch @ InputEventScreenTouch => {
            let [x, y] = parts(from_window * touch.get_position());
            Event::Touch { index: touch.get_index() as u8, x, y, pressed }
        },
        drag @ InputEventScreenDrag => {
            let [x, y] = parts(from_window * drag.get_position());
            Event::TouchDrag { index: drag.get_index() as u8, x, y }
        },
        joy @ InputEventJoypadButton => {
            Event::JoyButton { button: joy.get_button_index().ord() as u8, pressed, device }
        },
        joy @ InputEventJoypadMotion => {
            let (axis, value) = (joy.get_axis().ord() as u8, joy.get_axis_value().into());
            Event::JoyAxis { axis, value, device }
        },
        action @ InputEventAction => {
            let strength = action.get_strength().into();
            Event::Action { action: action.get_action().to_string(), pressed, strength }
        },
        _ => return None,
    })
}
