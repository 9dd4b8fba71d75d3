//! A playtest as a file that people read: one line for each input, call and assertion.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::{Playtest, VERSION};
use crate::input::{Cue, Event, Modifiers, Timed};
use crate::reply::Reply;
use crate::{Code, Error, Json, Result, json};

impl Playtest {
    /// The playtest, and the line of each assertion.
    pub fn parse(text: &str) -> Result<(Self, Vec<usize>)> {
        let text = text.trim_start_matches('\u{feff}');
        let unread = |cause: serde_json::Error| {
            Error::new(Code::InvalidValue, format!("This is no playtest: {cause}."))
                .detail("line", cause.line())
        };
        let fields: HashMap<String, &RawValue> = serde_json::from_str(text).map_err(unread)?;
        if let Some(version) = fields.get("version").filter(|v| v.get() != VERSION.to_string()) {
            let message = format!("The playtest has version {:.20}, not {VERSION}.", version.get());
            return Err(Error::new(Code::Unsupported, message).hint("Upgrade Godot MCP."));
        }
        let playtest: Self = serde_json::from_str(text).map_err(unread)?;
        playtest.check()?;

        let list = fields.get("assertions").map_or("[]", |list| list.get());
        let (mut line, mut counted) = (1, 0);
        let line_of = |item: &RawValue| {
            let start = item.get().as_ptr().addr() - text.as_ptr().addr();
            line += text[counted..start].matches('\n').count();
            counted = start;
            line
        };
        let items: Vec<&RawValue> = serde_json::from_str(list).map_err(unread)?;
        Ok((playtest, items.into_iter().map(line_of).collect()))
    }

    pub fn to_text(&self) -> String {
        let Json::Object(all) = json!(self) else { unreachable!("a struct is an object") };
        let kept = all.into_iter().fold(json!({}), |kept, (key, value)| kept.with(&key, value));
        let field = |(key, value): (&String, &Json)| match value {
            Json::Array(items) => {
                let lines: Vec<String> = items.iter().map(|item| format!("\t\t{item}")).collect();
                format!("\t\"{key}\": [\n{}\n\t]", lines.join(",\n"))
            }
            _ => format!("\t\"{key}\": {value}"),
        };
        let fields: Vec<String> = kept.as_object().into_iter().flatten().map(field).collect();
        format!("{{\n{}\n}}\n", fields.join(",\n"))
    }
}

/// `events` with each press and its release as one item, unless that would change their order.
pub fn readable_input(events: &[Timed], frames: u64) -> Vec<Json> {
    let mut items: Vec<Json> = Vec::new();
    let mut held: HashMap<String, (usize, u64)> = HashMap::new();
    let events = || events.iter().filter(|timed| timed.at < frames);
    for timed in events() {
        let Some((cue, pressed)) = as_cue(&timed.event) else {
            items.push(json!(timed));
            continue;
        };
        let name = format!("{:?} {:?}", cue.action, cue.key);
        if pressed {
            held.insert(name, (items.len(), timed.at));
            items.push(json!(Cue { at: Some(timed.at), ..cue }));
        } else if let Some((index, since)) = held.remove(&name) {
            items[index]["frames"] = timed.at.saturating_sub(since).into();
        } else {
            items.push(json!(timed));
        }
    }
    let plain: Vec<Json> = events().map(|timed| json!(timed)).collect();
    let folded = Playtest { input: items, frames, ..Playtest::default() };
    let unfolded = folded.events().unwrap_or_default();
    let unfolded = unfolded.iter().filter(|timed| timed.at < frames).map(|timed| json!(timed));
    if unfolded.eq(plain.iter().cloned()) { folded.input } else { plain }
}

fn as_cue(event: &Event) -> Option<(Cue, bool)> {
    match event.clone() {
        Event::Action { action, pressed, strength } => {
            let strength = Some(strength).filter(|strength| *strength != 1.0);
            Some((Cue { action: Some(action), strength, ..Cue::default() }, pressed))
        }
        Event::Key { key, pressed, echo: false, modifiers }
            if modifiers == Modifiers::default() =>
        {
            Some((Cue { key: Some(key), ..Cue::default() }, pressed))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn assertions_know_their_lines_in_any_kind_of_file() {
        let text = "\u{feff}{\"version\": 1, \"scene\": \"a\", \"frames\": 3,\r\n\"assertions\": [\r\n{\"expect\": \"é\"},\r\n\r\n{\"expect\": \"b\"}]}";
        assert_eq!(Playtest::parse(text).unwrap().1, [3, 5]);
    }

    #[test]
    fn what_could_not_run_is_refused() {
        for (fields, part) in [
            (json!({"version": 2, "novel": 1}), "version 2"),
            (json!({"asertions": []}), "unknown field"),
            (json!({"assertions": [{"expect": "a", "at": 4}]}), "Frame 4"),
            (json!({"input": [{"key": "A"}, {"key": "A", "at": 3}]}), "input 1: It covers"),
            (json!({"calls": [{"at": 0, "tool": "add_node", "args": {}}]}), "in a game"),
            (json!({"exact": true}), "needs a trace"),
        ] {
            let mut file = json!({"version": 1, "scene": "a", "frames": 3});
            file.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            let message = Playtest::parse(&file.to_string()).unwrap_err().message;
            assert!(message.contains(part), "{message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_session_comes_back_from_its_file(edges in prop::collection::vec((0..9_u64, "[a\"\n]", any::<bool>()), 0..6)) {
            let timed = |(at, action, pressed)| Timed::new(at, Event::Action { action, pressed, strength: 1.0 });
            let mut events: Vec<Timed> = edges.into_iter().map(timed).collect();
            events.sort_by_key(|timed| timed.at);
            let playtest = Playtest { input: readable_input(&events, 9), ..Playtest::new("a".into(), 0, 9) };
            let mut read = Playtest::parse(&playtest.to_text()).unwrap().0.events().unwrap();
            read.retain(|timed| timed.at < 9);
            prop_assert_eq!(json!(read), json!(events));
        }
    }
}
