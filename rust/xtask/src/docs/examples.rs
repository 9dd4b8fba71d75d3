//! Chooses each tool's example from the calls that the end-to-end tests made with success.

use anyhow::Result;
use godot_mcp_e2e::Calls;
use godot_mcp_protocol::catalog::{self, GAME_PID, Spec};
use godot_mcp_protocol::{Json, Object, args};

use crate::host;

const FILE: &str = "rust/protocol/examples.json";

/// Bytes of JSON that show a tool well and are still read at a glance.
const SHORT: usize = 130;

pub fn read() -> Result<Object> {
    Ok(serde_json::from_str(&std::fs::read_to_string(host::repository().join(FILE))?)?)
}

/// Takes in the last run of the tests, unless the examples have changed since.
pub fn update() -> Result<()> {
    let path = host::repository().join(FILE);
    let written = path.metadata()?.modified()?;
    if !Calls::file().metadata().and_then(|file| file.modified()).is_ok_and(|run| run > written) {
        return Ok(());
    }
    let (old, calls) = (read()?, Calls::load()?);
    let mut lines = Vec::new();
    for spec in catalog::all() {
        let example = choose(spec, old.get(spec.name), &calls);
        match example {
            None => println!("{} has no example: no test sent it a fit one", spec.name),
            Some(new) if example != old.get(spec.name) => println!("{} {new}", spec.name),
            Some(_) => {}
        }
        lines.extend(example.map(|example| format!("  \"{}\": {example}", spec.name)));
    }
    let text = format!("{{\n{}\n}}\n", lines.join(",\n"));
    // Writing it rebuilds the server.
    if text != std::fs::read_to_string(&path)? {
        std::fs::write(path, text)?;
    }
    Ok(())
}

fn choose<'a>(spec: &Spec, old: Option<&'a Json>, calls: &'a Calls) -> Option<&'a Json> {
    let kept = old.filter(|old| !calls.is_complete || calls.include(spec.name, old));
    let made = calls.by_tool.get(spec.name).into_iter().flatten();
    let fit = made.filter(|args| is_steady(args) && is_plain(spec, args));
    // More parameters teach more, as long as the call stays short.
    let rank = |args: &&Json| {
        let (length, count) = (args.to_string().len(), args.as_object().map_or(0, Object::len));
        (length.saturating_sub(SHORT), std::cmp::Reverse(count), length)
    };
    kept.or_else(|| fit.min_by_key(rank))
}

/// Spelt as the schema has it. Many tests send slips on purpose, to see them repaired.
fn is_plain(spec: &Spec, call: &Json) -> bool {
    let is_same = |fields: &Object| {
        args::repair(spec.schema(), fields.clone()).is_ok_and(|repaired| repaired == *fields)
    };
    call.as_object().is_some_and(is_same)
}

/// Free of what differs between runs: processes, ids, cursors, ports and temporary folders.
fn is_steady(value: &Json) -> bool {
    match value {
        Json::Object(fields) => fields.iter().all(|(key, value)| {
            let is_id = [GAME_PID, "pid", "since", "compare_to"].contains(&key.as_str());
            !is_id && is_steady(value)
        }),
        Json::Array(items) => items.iter().all(is_steady),
        Json::String(text) => {
            let is_stamp = text.len() > 9 && text.bytes().all(|byte| byte.is_ascii_digit());
            let is_absolute = std::path::Path::new(text).is_absolute();
            let marks = ["uid://", ".godot/", "127.0.0.1", "godot-mcp é"];
            !is_stamp && !is_absolute && !marks.iter().any(|mark| text.contains(mark))
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use godot_mcp_protocol::json;

    use super::*;

    #[test]
    fn a_true_example_stays_and_a_gap_gets_a_steady_one() {
        let spec = catalog::find("set_game_speed").unwrap();
        let made = [
            json!({"time_scale": 2, "game_pid": 41}),
            json!({"time_scale": "2"}),
            json!({"time_scale": 0.25}),
            json!({"time_scale": 0.125}),
        ];
        let by_tool = [(spec.name.to_owned(), made.to_vec())].into();
        let mut calls = Calls { by_tool, is_complete: true };
        let unsent = json!({"time_scale": 9});
        assert_eq!(choose(spec, None, &calls), Some(&made[2]));
        assert_eq!(choose(spec, Some(&made[3]), &calls), Some(&made[3]));
        assert_eq!(choose(spec, Some(&unsent), &calls), Some(&made[2]));
        calls.is_complete = false;
        assert_eq!(choose(spec, Some(&unsent), &calls), Some(&unsent));
    }
}
