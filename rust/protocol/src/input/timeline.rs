//! Turns what a caller wants held, and for how long, into events by tick.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Button, Event, Modifiers, Timed};
use crate::catalog::schema_of;
use crate::limits::INPUT_EVENTS;
use crate::{Code, Error, Object, Result, args};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// Such as Space or Ctrl+S
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// At x,y. Those alone move the mouse
    #[serde(skip_serializing_if = "Option::is_none")]
    pub button: Option<Button>,
    /// Finger index
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touch: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joy_button: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joy_axis: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strength: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<f64>,
    /// Distance to drag or move over frames
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dx: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<u64>,
}

/// The events of `cues` in a step of `length` ticks, in order. Whatever is pressed is released,
/// at tick `length` at the latest.
pub fn schedule(cues: &[Cue], length: u64) -> Result<Vec<Timed>> {
    in_order(cues.iter().map(|cue| cue.events(length)))
}

/// The events of all items of an input list, by tick.
pub(crate) fn in_order(items: impl Iterator<Item = Result<Vec<Timed>>>) -> Result<Vec<Timed>> {
    let mut events = Vec::new();
    for (index, item) in items.enumerate() {
        events.extend(item.map_err(|error| error.within(format!("input {index}")))?);
        if events.len() > INPUT_EVENTS {
            let message = format!("The input makes more than {INPUT_EVENTS} events.");
            return Err(Error::new(Code::TooLarge, message).hint("Split it."));
        }
    }
    // Releases go first, so that pressing again on the same tick leaves it held.
    events.sort_by_key(|timed| (timed.at, timed.held_since.is_none()));
    Ok(events)
}

impl Cue {
    /// For a tool whose schema leaves the fields out.
    pub fn parse(fields: Object) -> Result<Self> {
        args::parse(args::repair(&schema_of::<Self>(), fields)?)
    }

    pub(crate) fn events(&self, length: u64) -> Result<Vec<Timed>> {
        let at = self.at.unwrap_or(0);
        if at >= length || self.frames == Some(0) {
            return Err(Error::argument(format!("It covers no tick of this step of {length}."))
                .hint("Ticks count from 0 in each step. Lower at, or raise frames."));
        }
        self.check_one_kind()?;
        let frames = self.frames.unwrap_or(length).min(length - at);
        let now = |event| Timed::new(at, event);
        let release = |event| Timed { at: at + frames, event, held_since: Some(at) };
        let held = |event: &dyn Fn(bool) -> Event| vec![now(event(true)), release(event(false))];
        let (strength, device) = (self.strength.unwrap_or(1.0), self.device.unwrap_or(0));

        let (dx, dy) = (self.dx.unwrap_or(0.0), self.dy.unwrap_or(0.0));
        let moving_ticks = if (dx, dy) == (0.0, 0.0) { 0 } else { frames };
        let along = |event: &dyn Fn(f64, f64) -> Event| -> Vec<Timed> {
            let part = |tick: u64| (tick + 1) as f64 / frames as f64;
            let moved = |tick| Timed::new(at + tick, event(dx * part(tick), dy * part(tick)));
            (0..moving_ticks).map(moved).collect()
        };
        let position = || {
            self.x.zip(self.y).ok_or_else(|| {
                Error::argument("It needs x and y.").hint("Give them in the viewport's pixels.")
            })
        };

        Ok(if let Some(action) = &self.action {
            held(&|pressed| Event::Action { action: action.clone(), pressed, strength })
        } else if let Some(key) = &self.key {
            let modifiers = Modifiers::default();
            held(&|pressed| Event::Key { key: key.clone(), pressed, echo: false, modifiers })
        } else if let Some(text) = &self.text {
            vec![now(Event::Text { text: text.clone() })]
        } else if let Some(button) = self.joy_button {
            held(&|pressed| Event::JoyButton { button, pressed, device })
        } else if let Some(axis) = self.joy_axis {
            held(&|on| Event::JoyAxis { axis, value: if on { strength } else { 0.0 }, device })
        } else if let Some(index) = self.touch {
            let (x, y) = position()?;
            let mut events = vec![now(Event::Touch { index, x, y, pressed: true })];
            events.extend(along(&|dx, dy| Event::TouchDrag { index, x: x + dx, y: y + dy }));
            events.push(release(Event::Touch { index, x: x + dx, y: y + dy, pressed: false }));
            events
        } else if let Some(button) = self.button {
            let (x, y) = position()?;
            let mut events = vec![now(Event::move_to(x, y)), now(Event::click(button, x, y, true))];
            events.extend(along(&|dx, dy| Event::move_to(x + dx, y + dy)));
            let up = Event::click(button, x + dx, y + dy, false);
            events.push(if button.is_wheel() { now(up) } else { release(up) });
            events
        } else if self.x.or(self.y).is_some() {
            let (x, y) = position()?;
            let moves = along(&|dx, dy| Event::move_to(x + dx, y + dy));
            [vec![now(Event::move_to(x, y))], moves].concat()
        } else {
            let (relative_x, relative_y) = (dx / frames as f64, dy / frames as f64);
            along(&|_, _| Event::MouseMotion { x: None, y: None, relative_x, relative_y })
        })
    }

    fn check_one_kind(&self) -> Result<()> {
        let is_pointer = self.button.is_some() || self.touch.is_some();
        let kinds = [
            self.action.is_some(),
            self.key.is_some(),
            self.text.is_some(),
            self.button.is_some(),
            self.touch.is_some(),
            self.joy_button.is_some(),
            self.joy_axis.is_some(),
            !is_pointer && self.x.or(self.y).or(self.dx).or(self.dy).is_some(),
        ];
        match kinds.into_iter().filter(|given| *given).count() {
            1 => Ok(()),
            count => Err(Error::argument(format!("It names {count} kinds of input.")).hint(
                "Give each item one of action, key, text, button, touch, joy_button, joy_axis or a mouse move.",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Json, json};

    fn scheduled(cues: Json, length: u64) -> Result<Json> {
        schedule(&serde_json::from_value::<Vec<Cue>>(cues).unwrap(), length).map(|e| json!(e))
    }

    #[test]
    fn a_press_on_the_tick_of_a_release_comes_after_it() {
        let cues = json!([{"key": "A", "at": 2, "frames": 99}, {"key": "A", "frames": 2}]);
        let edge = |at, pressed| json!({"at": at, "type": "key", "key": "A", "pressed": pressed});
        let edges = json!([edge(0, true), edge(2, false), edge(2, true), edge(5, false)]);
        assert_eq!(scheduled(cues, 5), Ok(edges.clone()));
        assert_eq!(json!(serde_json::from_value::<Vec<Timed>>(edges.clone()).unwrap()), edges);
    }

    #[test]
    fn what_would_do_nothing_or_two_things_is_refused() {
        for cue in [
            json!({}),
            json!({"action": "a", "key": "A"}),
            json!({"action": "a", "at": 5}),
            json!({"action": "a", "frames": 0}),
            json!({"button": "left", "x": 1}),
        ] {
            assert_eq!(scheduled(json!([cue]), 5).unwrap_err().code, Code::InvalidArgument);
        }
    }
}
