//! The project's input actions.

use godot::classes::{
    InputEvent, InputEventJoypadButton, InputEventJoypadMotion, InputEventKey,
    InputEventMouseButton, ProjectSettings,
};
use godot::global::{JoyAxis, JoyButton};
use godot::prelude::*;
use godot_mcp_protocol::catalog::input::{Binding, ConfigureInputMapping, MappingOperation};
use godot_mcp_protocol::catalog::schema_of;
use godot_mcp_protocol::input::Event;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, args, json};

use super::{EditorTool, either};
use crate::editor::{Cx, settings};
use crate::engine::field;
use crate::game::events;

const DEADZONE: f64 = 0.2;

#[derive(Default)]
struct Action {
    deadzone: f64,
    events: Vec<Gd<InputEvent>>,
}

impl Action {
    fn read(name: &str) -> Option<Self> {
        let setting = ProjectSettings::singleton().get_setting(&format!("input/{name}"));
        let setting: VarDictionary = setting.try_to().ok()?;
        let events: AnyArray = setting.get("events")?.try_to().ok()?;
        let events = events.iter_shared().filter_map(|event| event.try_to().ok()).collect();
        Some(Self { deadzone: field(&setting, "deadzone"), events })
    }

    fn to_setting(&self) -> Variant {
        let events: VarArray = self.events.iter().map(Gd::to_variant).collect();
        vdict! {"deadzone" => self.deadzone, "events" => &events}.to_variant()
    }

    fn texts(&self) -> Json {
        self.events.iter().map(|event| event.as_text().to_string()).collect()
    }

    fn position_of(&self, event: &Gd<InputEvent>) -> Option<usize> {
        // The engine matches a key with a physical one only one way round.
        self.events.iter().position(|other| {
            (other.is_match(event) || key_of(other).is_some_and(|key| Some(key) == key_of(event)))
                && (other.get_device() == event.get_device() || event.get_device() < 0)
        })
    }
}

/// The setting of a new action.
pub(super) fn action_with(bindings: &[Binding]) -> Result<Variant> {
    let events = bindings.iter().map(bound_event).collect::<Result<_>>()?;
    Ok(Action { deadzone: DEADZONE, events }.to_setting())
}

fn key_of(event: &Gd<InputEvent>) -> Option<i32> {
    let key = event.clone().try_cast::<InputEventKey>().ok()?;
    Some(key.get_keycode_with_modifiers().ord() | key.get_physical_keycode_with_modifiers().ord())
}

impl EditorTool for ConfigureInputMapping {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        use MappingOperation::*;
        let own = settings::keys_in("input")?;
        if self.operation == List {
            let texts = |name: &String| Some((name.clone(), Action::read(name)?.texts()));
            let bindings: Fields = own.iter().filter_map(texts).collect();
            return Ok(json!({"actions": own, "total": own.len()}).with("bindings", bindings));
        }
        let name = checked_name(self.action_name.as_deref())?;
        let (setting, existing) = (format!("input/{name}"), Action::read(name));
        let mut action = match (self.operation, existing) {
            (Add, None) => Action { deadzone: DEADZONE, ..Action::default() },
            (Add, Some(_)) => {
                return Err(Error::new(
                    Code::AlreadyExists,
                    format!("The action '{name}' exists."),
                )
                .hint("Use add_event to bind more to it."));
            }
            (_, Some(action)) => action,
            (_, None) => {
                return Err(Error::new(
                    Code::NotFound,
                    format!("There is no action '{name:.80}'."),
                )
                .suggest(name, &own)
                .or_hint("Create it with operation add."));
            }
        };
        let mut reply = json!({"action": name});
        let has_event = self.key.is_some() || self.event.is_some();
        if !self.events.is_empty() && !matches!(self.operation, Add | AddKeyBinding | AddEvent) {
            return Err(Error::argument("events is only for adding.").hint("Pass one event."));
        }
        let by_key = self.key.clone().map(|key| Binding { key: Some(key), ..Binding::default() });
        let event = || bound_event(&either(["key", "event"], by_key, self.event)?);
        match self.operation {
            List | GetEvents => {
                return Ok(
                    json!({"action": name, "events": action.texts(), "deadzone": action.deadzone}),
                );
            }
            Remove if !own.iter().any(|own| own == name) => {
                return Err(Error::new(Code::NotEditable, format!("'{name}' is built in."))
                    .hint("Use remove_event on its bindings."));
            }
            Remove => {
                cx.edit.set_setting(&setting, &Variant::nil())?;
                return Ok(json!({"removed": name}));
            }
            RemoveEvent => {
                let position = action.position_of(&event()?).ok_or_else(|| {
                    Error::new(Code::NotFound, format!("'{name}' has no such binding."))
                        .hint(format!("It has {}.", action.texts()))
                })?;
                action.events.remove(position);
            }
            Add if !has_event && self.events.is_empty() => {}
            Add | AddKeyBinding | AddEvent => {
                let single = (has_event || self.events.is_empty()).then(event);
                let before = action.events.len();
                for event in
                    single.into_iter().chain(self.events.into_iter().enumerate().map(listed_event))
                {
                    let event = event?;
                    if action.position_of(&event).is_none() {
                        action.events.push(event);
                    }
                }
                if action.events.len() == before && self.deadzone.is_none() {
                    return Ok(reply
                        .with("events", action.texts())
                        .with("note", "It was bound already."));
                }
                reply = reply.with("bound_key", self.key);
            }
        }
        action.deadzone = self.deadzone.unwrap_or(action.deadzone);
        if !(0.0..=1.0).contains(&action.deadzone) {
            return Err(Error::argument("The deadzone is out of range.").hint("Use 0 to 1."));
        }
        cx.edit.set_setting(&setting, &action.to_setting())?;
        Ok(reply
            .with("added", (self.operation == Add).then_some(name))
            .with("events", action.texts()))
    }
}

fn checked_name(name: Option<&str>) -> Result<&str> {
    let is_reserved = |c: char| "/:=\\\".".contains(c) || c.is_control();
    name.map(str::trim).filter(|name| !name.is_empty() && !name.contains(is_reserved)).ok_or_else(
        || {
            Error::argument("This operation needs a valid action_name.")
                .hint("Pass one that has none of / : = \\ \" .")
        },
    )
}

fn listed_event((index, fields): (usize, Fields)) -> Result<Gd<InputEvent>> {
    let binding = args::repair(&schema_of::<Binding>(), fields).and_then(args::parse);
    binding
        .and_then(|it| bound_event(&it))
        .map_err(|error| error.within(format!("events[{index}]")))
}

fn bound_event(binding: &Binding) -> Result<Gd<InputEvent>> {
    const ALL_DEVICES: i32 = -1;
    let Binding { key, physical_key, button, joy_button, joy_axis, axis_value, device } = binding;
    let mut event: Gd<InputEvent> = match (key, physical_key, *button, *joy_button, *joy_axis) {
        (Some(name), None, None, None, None) | (None, Some(name), None, None, None) => {
            let (code, modifiers) = events::key_named(name)?;
            let mut event = InputEventKey::new_gd();
            if key.is_some() {
                event.set_keycode(code)
            } else {
                event.set_physical_keycode(code)
            }
            events::hold(event.upcast_mut(), modifiers);
            event.upcast()
        }
        (None, None, Some(button), None, None) => {
            let mut event = InputEventMouseButton::new_gd();
            event.set_button_index(events::mouse_button(button));
            event.upcast()
        }
        (None, None, None, Some(button), None) => {
            events::check(&Event::JoyButton { button, pressed: true, device: 0 })?;
            let mut event = InputEventJoypadButton::new_gd();
            event.set_button_index(JoyButton::from_ord(button.into()));
            event.upcast()
        }
        (None, None, None, None, Some(axis)) => {
            events::check(&Event::JoyAxis { axis, value: 1.0, device: 0 })?;
            let mut event = InputEventJoypadMotion::new_gd();
            event.set_axis(JoyAxis::from_ord(axis.into()));
            event.set_axis_value(axis_value.unwrap_or(1.0).signum() as f32);
            event.upcast()
        }
        _ => {
            return Err(Error::argument("An event is of exactly one kind.")
                .hint("Give one of key, physical_key, button, joy_button and joy_axis."));
        }
    };
    event.set_device(device.map_or(ALL_DEVICES, i32::from));
    Ok(event)
}
