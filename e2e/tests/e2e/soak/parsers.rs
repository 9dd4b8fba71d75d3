//! Feeds our own parsers mutated samples.

use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use godot_mcp_project::config::Config;
use godot_mcp_project::document::Document;
use godot_mcp_protocol::value::{Decoder, Literal, Type, Value, encode};
use godot_mcp_protocol::wire::{GameNotice, Request, ToolResult};
use godot_mcp_protocol::{args, catalog};

use super::{pick, size};

const SCENES: &[&str] = &[
    "[gd_scene format=3 uid=\"uid://a\"]\n\n[ext_resource type=\"Script\" path=\"res://é.gd\" id=\"1\"]\n\n[node name=\"A\" type=\"Node\" groups=[\"g\"]]\nscript = ExtResource(\"1\")\n\"a b\" = {\n&\"k\": Array[int]([1])\n}\n\n[connection signal=\"s\" from=\".\" to=\".\" method=\"m\"]\n",
    "\u{feff}; c\r\nconfig_version=5\r\n[input]\r\n\"a b\"={\r\n\"events\": [Object(InputEventKey,\"keycode\":32)]\r\n}\r\n",
];
const VALUES: &[&str] = &[
    "Transform3D(Basis(Vector3(1, 0, 0), Vector3(0, 1e3, 0), Vector3(0, 0, -1)), Vector3(inf, 2, 3))",
    "{\"a\": [Color(1, 0, 0), \"\\u00e9\", ^\"b\"], \"type\": \"Vector2\", \"value\": \"#ff00aa\"}",
    "PackedVector2Array(1, 2, 3.5, 4)",
];
const MESSAGES: &[&str] = &[
    r#"{"type":"tool_call","id":"1","tool":"batch","args":{"calls":"[{\"tool\":\"add_node\",\"args\":{\"nodeType\":5}}]"}}"#,
    r#"{"type":"tool_call","id":"1","tool":"execute_script","args":{"timeout":"1e9","code":"é"}}"#,
    r#"{"type":"tool_result","id":"1","error":"a","failure":{"code":"io","message":"a","line":3}}"#,
];

pub fn scene_text_never_panics() -> Result<()> {
    fuzz("Scene text", SCENES, |text| {
        let has_settings = Config::parse(text).map(|config| config.with("a", "b", "1")).is_ok();
        Document::parse(text).is_ok() || has_settings
    });
    Ok(())
}

pub fn value_spellings_never_panic() -> Result<()> {
    let types =
        ["Transform3D", "Color", "Dictionary", "PackedVector2Array", "Array", "int", "NodePath"];
    let types =
        [types.map(|name| Type::named(name).unwrap()).to_vec(), vec![Type::Variant]].concat();
    fuzz("Value spellings", VALUES, |text| {
        let decoded = types.iter().filter_map(|declared| {
            Decoder::default().decode(&text.into(), declared, &Value::Nil).ok()
        });
        let encoded: Vec<_> = decoded.map(|value| encode(&value)).collect();
        encoded.len() > 2 || Literal::parse(text).is_some()
    });
    Ok(())
}

pub fn wire_messages_never_panic() -> Result<()> {
    fuzz("Wire messages", MESSAGES, |text| match serde_json::from_str(text) {
        Ok(Request::ToolCall(call)) => catalog::find(&call.tool).is_ok_and(|spec| {
            !spec.time_limit(&call.args).is_zero() && args::repair(spec.schema(), call.args).is_ok()
        }),
        _ => {
            serde_json::from_str::<ToolResult>(text).map(ToolResult::outcome).is_ok()
                || serde_json::from_str::<GameNotice>(text).is_ok()
        }
    });
    Ok(())
}

/// `parse` says whether it accepted the text. Accepted texts are mutated further.
fn fuzz(name: &str, samples: &[&str], parse: impl Fn(&str) -> bool) {
    let (mut random, began) = (Rng::with_seed(1), Instant::now());
    let mut corpus: Vec<Vec<char>> =
        samples.iter().map(|sample| sample.chars().collect()).collect();
    let (mut runs, mut accepted) = (0, 0);
    while size(runs < 3_000, began.elapsed() < Duration::from_secs(600)) {
        let mut text = pick(&mut random, &corpus);
        for _ in 0..random.usize(1..4) {
            let (donor, at) = (pick(&mut random, &corpus), random.usize(..=text.len()));
            let from = random.usize(..=donor.len());
            let insert = donor[from..].iter().take(random.usize(..12)).copied();
            text.splice(at..text.len().min(at + random.usize(..6)), insert);
        }
        runs += 1;
        let input: String = text.iter().collect();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(&input)));
        if outcome.unwrap_or_else(|_| panic!("{name} panicked on {input:?}")) && text.len() < 1_000
        {
            accepted += 1;
            corpus.push(text);
            if corpus.len() > 500 {
                corpus.swap_remove(random.usize(samples.len()..corpus.len()));
            }
        }
    }
    println!(
        "{name}: {runs} inputs in {} s, {accepted} accepted, no panic.",
        began.elapsed().as_secs()
    );
    assert!(accepted > 0 && accepted < runs, "the mutations should give both kinds of input");
}
