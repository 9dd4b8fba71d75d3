//! Our input events as the engine's.

use std::collections::HashMap;

use godot::classes::{
    InputEvent, InputEventAction, InputEventJoypadButton, InputEventJoypadMotion, InputEventKey,
    InputEventMouse, InputEventMouseButton, InputEventMouseMotion, InputEventScreenDrag,
    InputEventScreenTouch, InputEventWithModifiers, InputMap, Os,
};
use godot::global::{JoyAxis, JoyButton, Key, KeyModifierMask, MouseButton, MouseButtonMask};
use godot::prelude::*;
use godot_mcp_protocol::input::{Button, Event, Modifiers};
use godot_mcp_protocol::limits::INPUT_EVENTS;
use godot_mcp_protocol::{Code, Error, Result};

use crate::engine;

pub(super) const BUTTONS: [(Button, MouseButton); 5] = [
    (Button::Left, MouseButton::LEFT),
    (Button::Right, MouseButton::RIGHT),
    (Button::Middle, MouseButton::MIDDLE),
    (Button::WheelUp, MouseButton::WHEEL_UP),
    (Button::WheelDown, MouseButton::WHEEL_DOWN),
];

/// Where the injected mouse and fingers are, in the viewport.
#[derive(Default)]
pub struct Pointers {
    pub mouse: Option<Vector2>,
    buttons: u64,
    fingers: HashMap<u8, Vector2>,
}

pub fn mouse_button(button: Button) -> MouseButton {
    BUTTONS.iter().find(|(ours, _)| *ours == button).expect("every button is listed").1
}

/// The key that a name such as `space`, `KEY_A` or `Ctrl+S` stands for.
pub fn key_named(name: &str) -> Result<(Key, Modifiers)> {
    let bare = name.strip_prefix("KEY_").unwrap_or(name);
    let alias = match &*bare.to_lowercase() {
        "esc" => "Escape",
        "return" => "Enter",
        "control" => "Ctrl",
        " " => "Space",
        _ => bare,
    };
    let code = match alias.as_bytes() {
        [symbol] if symbol.is_ascii_graphic() => symbol.to_ascii_uppercase().into(),
        _ => Os::singleton().find_keycode_from_string(alias).ord() as u64,
    };
    let has = |mask: KeyModifierMask| code & mask.ord() != 0;
    let modifiers = Modifiers {
        shift: has(KeyModifierMask::SHIFT),
        ctrl: has(KeyModifierMask::CTRL),
        alt: has(KeyModifierMask::ALT),
        meta: has(KeyModifierMask::META),
    };
    // The engine skips a modifier that it does not know.
    let is_whole = alias.len() == 1
        || alias.matches('+').count()
            == (code & !KeyModifierMask::CODE_MASK.ord()).count_ones() as usize;
    match (code & KeyModifierMask::CODE_MASK.ord()) as i32 {
        key if key != 0 && is_whole => Ok((Key::from_ord(key), modifiers)),
        _ => Err(Error::argument(format!("Unknown key '{name:.40}'."))
            .hint("Use Godot's names, such as A, Space, Enter, Escape, Left, F1 or Ctrl+S.")),
    }
}

/// Refuses what the engine would ignore.
pub fn check(event: &Event) -> Result<()> {
    let within = |what: &str, index: u8, count: i32| match i32::from(index) < count {
        true => Ok(()),
        false => Err(Error::argument(format!("There is no joypad {what} {index}."))
            .hint(format!("Use 0 to {}.", count - 1))),
    };
    match event {
        Event::Action { action, .. } if !InputMap::singleton().has_action(action) => {
            let names = InputMap::singleton().get_actions();
            let names = names.iter_shared().map(|name| name.to_string());
            let wants_built_in = action.starts_with("ui_");
            Err(Error::new(Code::NotFound, format!("The game has no action '{action:.80}'."))
                .suggest(action, names.filter(|name| name.starts_with("ui_") == wants_built_in))
                .or_hint("configure_input_mapping lists and adds them."))
        }
        Event::Key { key, .. } => key_named(key).map(drop),
        Event::Text { text } if text.len() > INPUT_EVENTS / 2 => {
            let message = format!("Text may have {} bytes.", INPUT_EVENTS / 2);
            Err(Error::new(Code::TooLarge, message).hint("Set the control's text instead."))
        }
        Event::JoyButton { button, .. } => within("button", *button, JoyButton::MAX.ord()),
        Event::JoyAxis { axis, .. } => within("axis", *axis, JoyAxis::MAX.ord()),
        _ => Ok(()),
    }
}

/// The engine's events for one that [`check`] has passed.
pub fn build(event: &Event, pointers: &mut Pointers) -> Vec<Gd<InputEvent>> {
    let to_window = engine::root().get_final_transform();
    let point = |x: f64, y: f64| Vector2::new(x as f32, y as f32);
    let one = match *event {
        Event::Action { ref action, pressed, strength } => {
            let mut event = InputEventAction::new_gd();
            event.set_action(action);
            event.set_pressed(pressed);
            event.set_strength(strength as f32);
            event.upcast()
        }
        Event::Key { ref key, pressed, echo, modifiers } => {
            let Ok((key, named)) = key_named(key) else { return Vec::new() };
            let mut event = key_event(key, pressed);
            event.set_echo(echo);
            [modifiers, named].into_iter().for_each(|held| hold(event.upcast_mut(), held));
            if key.ord() < 0x7f && !event.is_ctrl_pressed() && !event.is_meta_pressed() {
                let upper = key.ord() as u8;
                let typed =
                    if event.is_shift_pressed() { upper } else { upper.to_ascii_lowercase() };
                event.set_unicode(typed.into());
            }
            event.upcast()
        }
        Event::Text { ref text } => return text.chars().flat_map(typed).collect(),
        Event::MouseButton { button, x, y, pressed, double_click, modifiers } => {
            let (mut event, button) = (InputEventMouseButton::new_gd(), mouse_button(button));
            let bit = 1 << (button.ord() - 1);
            let can_be_held = button.ord() <= MouseButton::MIDDLE.ord();
            pointers.buttons =
                pointers.buttons & !bit | if pressed && can_be_held { bit } else { 0 };
            pointers.mouse = Some(point(x, y));
            event.set_button_index(button);
            event.set_pressed(pressed);
            event.set_double_click(double_click);
            hold(event.upcast_mut(), modifiers);
            pointers.place(event.upcast_mut());
            event.upcast()
        }
        Event::MouseMotion { x, y, relative_x, relative_y } => {
            let from = pointers.mouse;
            let stays = || from.unwrap_or_else(|| engine::root().get_visible_rect().center());
            let to = x.zip(y).map_or_else(stays, |(x, y)| point(x, y));
            let given = Some(point(relative_x, relative_y)).filter(|by| *by != Vector2::ZERO);
            let relative = given.unwrap_or(to - from.unwrap_or(to));
            pointers.mouse = Some(to);
            let mut event = InputEventMouseMotion::new_gd();
            event.set_relative(to_window.basis_xform(relative));
            event.set_screen_relative(to_window.basis_xform(relative));
            pointers.place(event.upcast_mut());
            event.upcast()
        }
        Event::Touch { index, x, y, pressed } => {
            pointers.fingers.insert(index, point(x, y));
            let mut event = InputEventScreenTouch::new_gd();
            event.set_index(index.into());
            event.set_position(to_window * point(x, y));
            event.set_pressed(pressed);
            event.upcast()
        }
        Event::TouchDrag { index, x, y } => {
            let to = point(x, y);
            let relative = to - pointers.fingers.insert(index, to).unwrap_or(to);
            let mut event = InputEventScreenDrag::new_gd();
            event.set_index(index.into());
            event.set_position(to_window * to);
            event.set_relative(to_window.basis_xform(relative));
            event.set_screen_relative(to_window.basis_xform(relative));
            event.upcast()
        }
        Event::JoyButton { button, pressed, device } => {
            let mut event = InputEventJoypadButton::new_gd();
            event.set_device(device.into());
            event.set_button_index(JoyButton::from_ord(button.into()));
            event.set_pressed(pressed);
            event.upcast()
        }
        Event::JoyAxis { axis, value, device } => {
            let mut event = InputEventJoypadMotion::new_gd();
            event.set_device(device.into());
            event.set_axis(JoyAxis::from_ord(axis.into()));
            event.set_axis_value(value.clamp(-1.0, 1.0) as f32);
            event.upcast()
        }
    };
    vec![one]
}

impl Pointers {
    /// Gives a mouse event the injected pointer's position and buttons. With none, it lies outside.
    pub fn place(&self, event: &mut InputEventMouse) {
        let position = engine::root().get_final_transform() * self.mouse.unwrap_or(-Vector2::ONE);
        event.set_position(position);
        event.set_global_position(position);
        event.set_button_mask(MouseButtonMask::from_ord(self.buttons));
    }
}

fn key_event(key: Key, pressed: bool) -> Gd<InputEventKey> {
    let mut event = InputEventKey::new_gd();
    event.set_keycode(key);
    event.set_physical_keycode(key);
    event.set_key_label(key);
    event.set_pressed(pressed);
    event
}

fn typed(character: char) -> [Gd<InputEvent>; 2] {
    let key = match character {
        '\n' => Key::ENTER,
        '\t' => Key::TAB,
        ' '..='~' => Key::from_ord(character.to_ascii_uppercase() as i32),
        _ => Key::NONE,
    };
    [true, false].map(|pressed| {
        let mut event = key_event(key, pressed);
        event.set_unicode(if character.is_control() { 0 } else { character.into() });
        event.set_shift_pressed(character.is_ascii_uppercase());
        event.upcast()
    })
}

pub fn hold(event: &mut InputEventWithModifiers, held: Modifiers) {
    event.set_shift_pressed(held.shift || event.is_shift_pressed());
    event.set_ctrl_pressed(held.ctrl || event.is_ctrl_pressed());
    event.set_alt_pressed(held.alt || event.is_alt_pressed());
    event.set_meta_pressed(held.meta || event.is_meta_pressed());
}
