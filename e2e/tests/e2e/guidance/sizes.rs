//! Calls the tools that read, with no more than they require, on a project where all is large.

use std::sync::Arc;

use godot_mcp_e2e::Sandbox;
use godot_mcp_protocol::catalog::{self, Spec};

use crate::support::*;

/// These use the network, wait on a person, or need an earlier run.
const NOT_CALLED: [&str; 7] = [
    "find_asset",
    "listen_to_signal",
    "record_input_sequence",
    "record_gameplay",
    "get_test_report",
    "compare_screenshots",
    "read_more",
];

fn lines(count: usize, pattern: &str) -> String {
    (0..count).map(|n| pattern.replace('§', &n.to_string())).collect()
}

fn write_project(sandbox: &Sandbox) -> anyhow::Result<()> {
    let members = "signal happened_§\n@export var number_§ := §\nfunc do_§() -> void:\n\tpass\n";
    sandbox.write("big.gd", format!("extends Node2D\n{}", lines(800, members)))?;
    let colours = lines(1_500, "Button/colors/colour_§ = Color(1, 0, 0, 1)\n");
    sandbox.write(
        "big.tres",
        format!("[gd_resource type=\"Theme\" format=3]\n[resource]\n{colours}"),
    )?;
    let uniforms = lines(500, "uniform float amount_§ = 1.0;\n");
    sandbox.write("big.gdshader", format!("shader_type canvas_item;\n{uniforms}"))?;
    for n in 0..600 {
        let resource = "[gd_resource type=\"Resource\" format=3]\n[resource]\n";
        sandbox.write(&format!("a/folder/with/a/rather/long/name/big_{n}.tres"), resource)?;
    }
    let scene = [
        "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://big.gd\" id=\"1\"]\n",
        "[node name=\"Big\" type=\"Node2D\"]\nscript = ExtResource(\"1\")\n",
        &lines(
            800,
            "[node name=\"Label§\" type=\"Label\" parent=\".\" groups=[\"big\"]]\ntext = \"a\"\n",
        ),
        &lines(800, "[node name=\"Mesh§\" type=\"MeshInstance3D\" parent=\".\"]\n"),
        &lines(400, "[node name=\"Agent§\" type=\"NavigationAgent2D\" parent=\".\"]\n"),
        &lines(800, "[connection signal=\"happened_§\" from=\".\" to=\".\" method=\"do_§\"]\n"),
    ];
    sandbox.write("big.tscn", scene.concat())
}

/// For a tool, or for those of a category, a node that they can read.
const NODES: [(&str, &str); 6] = [
    ("get_gridmap_cells", "GridMap"),
    ("animation", "AnimationPlayer"),
    ("animation-tree", "AnimationTree"),
    ("physics", "Area2D"),
    ("particles", "GPUParticles2D"),
    ("tilemap", "TileMapLayer"),
];

fn arguments(spec: &Spec) -> Json {
    let node = NODES.iter().find(|(what, _)| [spec.name, spec.category].contains(what));
    let node = node.filter(|_| spec.name != "get_bounds").map_or(".", |(_, class)| class);
    let value = |name: &str| match name {
        "node_path" => json!(node),
        "path" | "script_path" | "name" => json!("res://big.gd"),
        "scene_path" => json!("res://big.tscn"),
        "theme_path" | "resource_path" => json!("res://big.tres"),
        "node_type" => json!("Label"),
        "variable" => json!("number_1"),
        "coords" => json!([0, 0]),
        "from" | "to" => json!([0, 0, 0]),
        _ => json!("big"),
    };
    let required = spec.schema()["required"].as_array().into_iter().flatten();
    let required = required.filter_map(Json::as_str).map(|name| (name, value(name)));
    match spec.name {
        "search_in_scripts" => json!({"query": "_"}),
        "convert_uid" => json!({"path": "res://big.gd"}),
        "validate_syntax" => json!({"script_path": "res://big.gd"}),
        "validate_shader" | "get_shader_info" => json!({"shader_path": "res://big.gdshader"}),
        "get_class_docs" => json!({"class_name": "res://big.gd"}),
        "assert_node_state" => json!({"node_path": ".", "property": "number_1", "expected": 1}),
        _ => required.collect(),
    }
}

pub fn default_replies_are_short_on_a_large_project(sandbox: &Arc<Sandbox>) -> anyhow::Result<()> {
    write_project(sandbox)?;
    let editor = Launch::headless().start(sandbox)?;
    let client = sandbox.client("tester")?;
    client.ok("open_scene", json!({"scene_path": "res://big.tscn"}));
    for (_, class) in NODES {
        client.ok("add_node", json!({"parent_path": ".", "node_type": class, "node_name": class}));
    }
    client.ok("play_scene", json!({"scene_path": "res://big.tscn", "mode": "lockstep"}));
    client.ok("execute_script", json!({"code": "for n in 100:\n\tprint(str(n).repeat(500))"}));

    let (mut faults, mut empty, mut cut, mut paged) = (Vec::new(), Vec::new(), 0, 0);
    for spec in catalog::all().filter(|it| it.is_read_only() && !NOT_CALLED.contains(&it.name)) {
        let reply = client.call(spec.name, arguments(spec));
        let Ok(reply) = reply.map_err(|error| faults.push(format!("{}: {error}", spec.name)))
        else {
            continue;
        };
        let bytes = reply.to_string().len();
        if bytes >= 30_000 || (reply["truncated"] == true && !reply["note"].is_string()) {
            faults
                .push(format!("{} gave {bytes} bytes, and the note {}", spec.name, reply["note"]));
        }
        cut += usize::from(reply.get("cut").is_some());
        paged += usize::from(reply["truncated"] == true);
        empty.extend(empty_fields(spec.name, &reply));
    }
    faults.extend(empty.iter().map(|path| format!("{path} is empty, and should be left out")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(cut > 0 && paged > 10, "the project is too small to show anything");
    client.ok("stop_scene", json!({}));
    editor.quit()
}
