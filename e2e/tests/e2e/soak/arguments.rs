//! Calls every tool with wrong, missing, huge and hostile arguments, made from its schema.

use godot_mcp_protocol::Object;
use godot_mcp_protocol::catalog::{self, Effect, Spec};

use super::{pick, size};
use crate::support::*;

/// These reach the network, start an engine or end the scene that the rest need. They get only
/// arguments that their schemas refuse, and their own tests do the rest.
const NOT_RUN: [&str; 13] = [
    "launch_editor",
    "find_asset",
    "import_asset",
    "export_project",
    "play_scene",
    "run_automated_tests",
    "probe_game",
    "check_project",
    "get_class_docs",
    "close_scene",
    "undo",
    "redo",
    "reload_scripts",
];

/// For the parameters that hold a node, the class that the tools of a category work on.
const NODES: [(&str, &str); 9] = [
    ("animation", "AnimationPlayer"),
    ("animation-tree", "AnimationTree"),
    ("physics", "RigidBody2D"),
    ("particles", "GPUParticles2D"),
    ("navigation", "NavigationRegion2D"),
    ("audio", "AudioStreamPlayer"),
    ("tilemap", "TileMapLayer"),
    ("theme", "Label"),
    ("", "Sprite2D"),
];

pub fn every_tool_survives_bad_arguments(t: &Stage) {
    NODES.iter().for_each(|(_, class)| t.add(class, class));
    t.file("~/a.gd", "extends Node\nfunc a() -> void:\n\tpass\n");
    t.file("~/a.gdshader", "shader_type canvas_item;\nuniform float a;\n");
    t.file("~/a.tres", "[gd_resource type=\"Theme\" format=3]\n\n[resource]\n");
    t.ok("create_animation", json!({"node_path": "AnimationPlayer", "animation_name": "a"}));
    // The engine complains of much of this, which the replies pass on.
    t.editor.expect_error("");
    // A client of its own, so that `undo` reaches nothing of the above.
    let caller = t.another("hostile");
    let (mut random, mut faults, mut count) = (fastrand::Rng::with_seed(1), Vec::new(), 0);
    for spec in catalog::all() {
        let before = t.saved_files();
        let mut variants = variants(spec);
        if size(true, false) {
            variants = (0..6).map(|_| pick(&mut random, &variants)).collect();
        }
        for (args, must_fail) in variants {
            count += 1;
            let shown = format!("{} {:.200}", spec.name, json!(args).to_string());
            match caller.client.call(spec.name, t.args(args.into())) {
                Ok(_) if must_fail => faults.push(format!("{shown} succeeded")),
                Ok(_) if matches!(spec.effect, Effect::Edits | Effect::Destroys) => {
                    drop(caller.client.call("undo", json!({})))
                }
                Ok(_) => {}
                Err(error) => {
                    let is_fault = ["internal", "timeout", "disconnected", "no_editor"]
                        .contains(&error["code"].as_str().unwrap());
                    if is_fault || error["message"].as_str().is_none_or(|text| text.len() > 5_000) {
                        faults.push(format!("{shown} gave {:.300}", error.to_string()));
                    }
                }
            }
        }
        if t.saved_files() != before {
            faults.push(format!("{} left the project changed", spec.name));
        }
    }
    println!("{count} calls to {} tools.", catalog::all().count());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Each with whether it breaks the schema.
fn variants(spec: &Spec) -> Vec<(Object, bool)> {
    let declared = spec.schema()["properties"].as_object().unwrap();
    let required = || {
        spec.schema()["required"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|name| name.as_str().unwrap())
    };
    let base: Object =
        required().map(|name| (name.to_owned(), plausible(spec, name, &declared[name]))).collect();
    let with = |name: &str, value: Json| {
        base.clone().into_iter().chain([(name.to_owned(), value)]).collect::<Object>()
    };

    let mut variants = vec![(with("no_such_argument", json!(1)), true)];
    variants.extend(
        required()
            .map(|name| (base.clone().into_iter().filter(|(key, _)| key != name).collect(), true)),
    );
    for (name, schema) in declared {
        let kind = schema["type"].as_str().unwrap_or("any");
        variants.extend((kind != "any").then(|| {
            (with(name, if kind == "object" { json!([1]) } else { json!({"a": 1}) }), true)
        }));
        if !NOT_RUN.contains(&spec.name) {
            variants.extend(hostile(kind).into_iter().map(|value| (with(name, value), false)));
        }
    }
    variants
}

fn plausible(spec: &Spec, name: &str, schema: &Json) -> Json {
    let (_, class) =
        NODES.iter().find(|(category, _)| [spec.category, ""].contains(category)).unwrap();
    match (schema["type"].as_str(), name) {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        (Some("string"), "script_path") => json!("~/a.gd"),
        (Some("string"), "shader_path") => json!("~/a.gdshader"),
        (Some("string"), "theme_path" | "resource_path" | "source_path") => json!("~/a.tres"),
        (Some("string"), "path") => json!("~/new.txt"),
        (Some("string"), "parent_path" | "new_parent_path") => json!("."),
        (Some("string"), "node_type" | "root_type") => json!("Node2D"),
        (Some("string"), "property") => json!("process_priority"),
        (Some("string"), _) if name.ends_with("node_path") => json!(class),
        (Some("string"), _) => json!("a"),
        (Some("array"), _) => json!([]),
        (Some("object"), _) => json!({}),
        (Some("boolean"), _) => json!(true),
        _ => json!(0),
    }
}

fn hostile(kind: &str) -> Vec<Json> {
    let deep = (0..60).fold(json!(1), |inner, _| json!([inner]));
    let texts =
        ["", "\"]\n[node name=\"x\\", "../../outside", "/absolute", "é漢\u{202e}%s$1{}", "a\0b"];
    match kind {
        "string" => texts.into_iter().map(Json::from).chain([json!("x".repeat(100_000))]).collect(),
        "integer" => vec![json!(-1), json!(0), json!(i32::MAX), json!(i64::MAX), json!(i64::MIN)],
        "number" => vec![json!(-1), json!(0), json!(1e-300), json!(1e300)],
        "array" => vec![
            json!([]),
            json!([null]),
            json!([{}]),
            json!([i32::MAX, i32::MIN]),
            json!(texts),
            deep,
        ],
        "object" => vec![json!({"": null}), json!({"a:b": deep}), json!({"name": texts[1]})],
        "boolean" => vec![json!(true)],
        _ => vec![
            json!(null),
            json!(texts[1]),
            json!(1e300),
            json!([1e300, -1e300]),
            json!({"class": "Node"}),
            deep,
        ],
    }
}
