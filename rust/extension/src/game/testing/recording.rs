//! Turns the events of `record_test`, and those of the other recorders, into input by tick.

use godot::classes::Os;
use godot::global::Key;
use godot::prelude::*;
use godot_mcp_protocol::input::{Event, Timed, delayed_event};
use godot_mcp_protocol::value::spelling::number;
use godot_mcp_protocol::{Error, Json, Object, Result, json};

const LONGEST_WAIT: f64 = 5.0;
/// How long a press is held, and how long it is until the next event.
const BEAT_SECONDS: f64 = 0.05;

pub struct Timeline {
    pub events: Vec<Timed>,
    ticks_per_second: f64,
    seconds: f64,
}

/// What an event of `record_test` stands for. `None` if it is another recorder's.
fn beats(item: &Object) -> Result<Option<Vec<Event>>> {
    let needed = |key: &str| {
        item.get(key).cloned().ok_or_else(|| {
            Error::argument(format!("The event has no {key}.")).hint("See record_test's event.")
        })
    };
    let event = |kind: &str, field: (&str, Json), pressed: bool| {
        let mut entry = item.clone();
        let own = [("type", json!(kind)), field, ("pressed", json!(pressed))];
        entry.extend(own.map(|(key, value)| (key.to_owned(), value)));
        delayed_event(entry).map(|(_, event)| event)
    };
    let tap = |kind, key, value: Json| {
        [true, false].map(|pressed| event(kind, (key, value.clone()), pressed)).to_vec()
    };
    let motion = || needed("x").map(|x| vec![event("mouse_motion", ("x", x), false)]);
    let events = match needed("type")?.as_str() {
        Some("key_press") => tap("key", "key", key_name(needed("keycode")?)),
        Some("mouse_move") => motion()?,
        Some("mouse_click") => {
            let button = item.get("button").cloned().unwrap_or(json!("left"));
            [motion()?, tap("mouse_button", "button", button)].concat()
        }
        Some("action") if !item.contains_key("action") => {
            tap("action", "action", needed("action_name")?)
        }
        _ => return Ok(None),
    };
    events.into_iter().collect::<Result<_>>().map(Some)
}

/// A name stays as it is.
fn key_name(code: Json) -> Json {
    let key = code.as_i64().and_then(|code| Key::try_from_ord(code.try_into().ok()?));
    key.map_or(code, |key| Os::singleton().get_keycode_string(key).to_string().into())
}

impl Timeline {
    pub fn new(ticks_per_second: f64) -> Self {
        Self { events: Vec::new(), ticks_per_second, seconds: 0.0 }
    }

    /// Enough for the game to hear the last event.
    pub fn frames(&self) -> u64 {
        self.tick().saturating_add(1)
    }

    fn tick(&self) -> u64 {
        (self.seconds * self.ticks_per_second).round() as u64
    }

    /// Adds nothing if it fails, as it does when `check` refuses an event.
    pub fn add(&mut self, item: &Object, check: impl Fn(&Event) -> Result<()>) -> Result<()> {
        if item.get("type").is_some_and(|kind| kind == "wait") {
            let seconds = item.get("seconds").and_then(number).unwrap_or(0.1);
            self.seconds += seconds.clamp(0.0, LONGEST_WAIT);
        } else if let Some(beats) = beats(item)? {
            beats.iter().try_for_each(check)?;
            let mut last = None;
            for event in beats {
                let (at, is_release) = (self.tick(), json!(event)["pressed"] == false);
                self.events.push(Timed { at, event, held_since: last.filter(|_| is_release) });
                last = Some(at);
                self.seconds += BEAT_SECONDS.max(1.0 / self.ticks_per_second);
            }
        } else {
            let (delay, event) = delayed_event(item.clone()).map_err(|e| {
                e.or_hint("Use key_press, mouse_click, mouse_move, action or wait.")
            })?;
            check(&event)?;
            self.seconds += delay;
            self.events.push(Timed::new(self.tick(), event));
        }
        Ok(())
    }
}
