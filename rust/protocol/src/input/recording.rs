//! Events as recordings list them: each with its `delay`, in seconds after the one before.

use super::{Event, Timed};
use crate::limits::INPUT_EVENTS;
use crate::value::spelling::number;
use crate::{Code, Error, Json, Object, Result, args, json};

pub fn with_delays(events: &[Timed], ticks_per_second: f64) -> Vec<Json> {
    let mut elapsed = 0;
    let entry = |timed: &Timed| {
        // Rounding the total keeps errors from adding up.
        let total = (timed.at as f64 / ticks_per_second * 1e4).round() as u64;
        let mut entry = json!(timed.event);
        entry["delay"] = json!((total - std::mem::replace(&mut elapsed, total)) as f64 / 1e4);
        entry
    };
    events.iter().map(entry).collect()
}

pub fn from_delays(entries: Vec<Object>, ticks_per_second: f64) -> Result<Vec<Timed>> {
    if entries.is_empty() {
        return Err(Error::argument("There are no events to replay.").hint("Pass at least one."));
    }
    if entries.len() > INPUT_EVENTS {
        let message = format!("A replay takes {INPUT_EVENTS} events.");
        return Err(Error::new(Code::TooLarge, message).hint("Split it."));
    }
    let mut seconds = 0.0;
    let mut timed = |entry: Object| {
        let (delay, event) = delayed_event(entry)?;
        seconds += delay;
        Ok(Timed::new((seconds * ticks_per_second).round() as u64, event))
    };
    let within = |index: usize| move |error: Error| error.within(format!("event {index}"));
    entries.into_iter().enumerate().map(|(n, entry)| timed(entry).map_err(within(n))).collect()
}

/// One entry of a recording, and its delay.
pub fn delayed_event(mut entry: Object) -> Result<(f64, Event)> {
    let delay = entry.shift_remove("delay").map_or(Some(0.0), |delay| number(&delay));
    let delay = delay.filter(|delay| *delay >= 0.0).ok_or_else(|| {
        Error::argument("Its delay is not a time.").hint("Give seconds, from 0 up.")
    })?;
    name_mouse_button(&mut entry);
    Ok((delay, args::parse(entry)?))
}

/// Takes the engine's numbers too.
fn name_mouse_button(entry: &mut Object) {
    const NAMES: [&str; 5] = ["left", "right", "middle", "wheel_up", "wheel_down"];
    let index = entry.get("button").and_then(Json::as_u64).and_then(|n| n.checked_sub(1));
    if let Some(name) = index.and_then(|index| NAMES.get(index as usize))
        && entry.get("type").is_some_and(|kind| kind == "mouse_button")
    {
        entry["button"] = (*name).into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_recording_comes_back_on_the_same_ticks() {
        let events: Vec<Timed> =
            (0..20_000).map(|n| Timed::new(n / 2 * 7, Event::move_to(1.0, 2.0))).collect();
        let listed = serde_json::from_value(with_delays(&events, 60.0).into()).unwrap();
        assert!(from_delays(listed, 60.0) == Ok(events));
    }
}
