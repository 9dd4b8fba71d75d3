//! `check_project` and `godot-mcp check`.

use std::sync::Arc;

use godot_mcp_e2e::Sandbox;
use godot_mcp_e2e::process::is_running;

use crate::support::*;

tests! {
    arena: every_kind_of_fault_is_found_at_its_line, files_are_judged_and_cancelling_ends_the_engine;
    alone: the_command_needs_no_editor_and_leaves_no_trace, an_autoload_scene_has_its_scripts_type;
}

const SCENE: &str = r#"[gd_scene format=3]

[ext_resource type="Script" path="res://faults/paths.gd" id="1"]

[sub_resource type="GDScript" id="own"]
script/source = "extends Node
var count: int = Vector2()
"

[sub_resource type="Shader" id="tint"]
code = "shader_type canvas_item;
void fragment() { COLOR = absent; }
"

[node name="Root" type="Timer"]
script = ExtResource("1")

[connection signal="timeout" from="." to="." method="absent"]
[connection signal="timeout" from="." to="." method="queue_free"]
"#;

/// File, contents, and each error's line with a part of its message.
type Fault = (&'static str, &'static str, &'static [(u64, &'static str)]);

const FAULTS: [Fault; 17] = [
    ("empty.gdshaderinc", "\n", &[]),
    ("bare.gdshader", "#include \"empty.gdshaderinc\"\n", &[(1, "shader_type")]),
    ("type.gdshaderinc", "shader_type spatial;\n", &[]),
    ("typed.gdshader", "#include \"type.gdshaderinc\"\n", &[]),
    ("body.gd", "static func f():\n\treturn absent\n", &[(2, "absent")]),
    ("needs.gd", "const Body = preload(\"body.gd\")\nvar a = Body.f()\n", &[]),
    ("untyped.gdshader", "void fragment() {}\n", &[(1, "shader_type")]),
    (
        "lost.gdshader",
        "shader_type spatial;\n#include \"no.gdshaderinc\"\n",
        &[(2, "preprocessor")],
    ),
    ("part.gdshaderinc", "\nfloat f() { return absent; }\n", &[(2, "absent")]),
    ("whole.gdshader", "shader_type spatial;\n#include \"part.gdshaderinc\"\n", &[]),
    ("syntax.gd", "extends Node\nfunc f(:\n", &[(2, "Expected")]),
    ("old.gd", "extends KinematicBody2D\n", &[(1, "CharacterBody2D")]),
    (
        "types.gd",
        "func f(a: Fighter):\n\ta.take_damage()\n\tScore.add()\n",
        &[(2, "few"), (3, "few")],
    ),
    ("missing.gd", "const A = preload(\"res://absent.tscn\")\n", &[(1, "absent.tscn")]),
    (
        "paths.gd",
        "extends Timer\nfunc f():\n\t$Nowhere.free()\n\treturn Input.is_action_pressed(\"fly\")\n",
        &[(3, "Nowhere"), (4, "'fly'")],
    ),
    ("bad.gdshader", "shader_type spatial;\n\nvoid fragment() { ALBEDO = 1; }\n", &[(3, "vec3")]),
    ("scene.tscn", SCENE, &[(7, "Vector2"), (12, "absent"), (18, "'absent'")]),
];

fn every_kind_of_fault_is_found_at_its_line(game: &Game) {
    let unused = "class_name Late\nfunc f() -> void:\n\tvar spare := 1\n";
    game.sandbox.write("late.gd", unused).unwrap();
    game.sandbox.write("user.gd", "var late: Late\n").unwrap();
    let warning = json!({"file": "res://late.gd", "line": 3, "severity": "warning"});
    let clean = game.ok("check_project", json!({}));
    assert_has(&clean, json!({"ok": true}));
    assert_has(entry(&clean["problems"], "file", "res://late.gd"), warning);
    assert_holds(clean, "UNUSED_VARIABLE");

    assert_eq!(game.ok("check_project", json!({"errors_only": true}))["problems"], json!([]));

    for (name, contents, _) in FAULTS {
        game.sandbox.write(&format!("faults/{name}"), contents).unwrap();
    }
    assert_has(&game.client.ok("check_project", json!({"path": "res://"})), json!({"ok": false}));
    let reply = game.client.ok("check_project", json!({"path": "faults"}));
    assert_has(&reply, json!({"ok": false}));
    for (name, _, expected) in FAULTS {
        let all = reply["problems"].as_array().unwrap().iter();
        let is_own = |it: &&Json| it["file"] == format!("res://faults/{name}");
        let found: Vec<_> = all.filter(is_own).filter(|it| it["severity"] == "error").collect();
        let mut lines: Vec<_> = found.iter().map(|it| it["line"].as_u64().unwrap()).collect();
        lines.dedup();
        assert_eq!(lines, Vec::from_iter(expected.iter().map(|it| it.0)), "{name} in {reply}");
        expected.iter().for_each(|(_, part)| assert_holds(json!(found), part));
    }
    for (path, cause) in [("faults/needs.gd", "depended"), ("faults/whole.gdshader", "absent")] {
        let reply = game.client.ok("check_project", json!({"path": path}));
        assert_has(&reply, json!({"ok": false}));
        assert_holds(reply, cause);
    }
}

fn files_are_judged_and_cancelling_ends_the_engine(game: &Game) {
    game.sandbox.write("lone.gd", "extends Node\nfunc f():\n\t$Needed.free()\n").unwrap();
    game.ok("create_scene", json!({"name": "Lone", "root_type": "Node", "path": "lone.tscn"}));
    game.ok("attach_script", json!({"node_path": ".", "script_path": "lone.gd"}));
    game.ok("save_scene", json!({}));
    game.ok("add_node", json!({"parent_path": ".", "node_type": "Node", "node_name": "Needed"}));
    let broken = json!({"ok": false, "errors": 1, "unsaved_and_unchecked": ["res://lone.tscn"]});
    assert_has(&game.ok("check_project", json!({})), broken);

    let mark = game.sandbox.home().join("pid");
    let stall = format!(
        "static func _static_init():\n\tif not Engine.is_editor_hint():\n\
         \t\tFileAccess.open({}, FileAccess.WRITE).store_string(str(OS.get_process_id()))\n\
         \t\tOS.delay_msec(200000)\n",
        json!(mark)
    );
    game.sandbox.write("stall.gd", stall).unwrap();
    let call = game.client.send("check_project", json!({}));
    let told = || Ok(std::fs::read_to_string(&mark).ok().and_then(|pid| pid.parse().ok()));
    let child = game.editor.wait_for("the engine to stall", told).unwrap();
    assert!(is_running(child));
    game.client.cancel(call);
    game.editor.wait_for("the engine to end", || Ok((!is_running(child)).then_some(()))).unwrap();
}

fn the_command_needs_no_editor_and_leaves_no_trace(sandbox: &Arc<Sandbox>) -> anyhow::Result<()> {
    sandbox.copy_in(ARENA, "")?;
    let mark = sandbox.home().join("ran");
    let telltale =
        format!("\nfunc _init() -> void:\n\tFileAccess.open({}, FileAccess.WRITE)\n", json!(mark));
    sandbox.write("score.gd", sandbox.read("score.gd")? + &telltale)?;
    sandbox.write("art.gd", "const HERO = preload(\"art é/hero.svg\")\n")?;
    let files = || walkdir::WalkDir::new(sandbox.project()).into_iter().count();
    let before = files();

    let clean = sandbox.server().args(["check", "--json"]).output()?;
    assert_has(&serde_json::from_slice(&clean.stdout)?, json!({"ok": true, "errors": 0}));
    assert_eq!((clean.status.code(), files(), mark.exists()), (Some(0), before, false));

    sandbox.write("bad.gd", "\nvar a: int = Vector2()\n")?;
    let broken = sandbox.server().arg("check").arg(sandbox.project()).output()?;
    assert_holds(String::from_utf8(broken.stdout)?, "bad.gd:2: error: Cannot assign");
    assert_eq!(broken.status.code(), Some(1));

    let unable = sandbox.server().arg("check").env_remove("GODOT").env("PATH", "").output()?;
    assert_holds(String::from_utf8(unable.stderr)?, "set GODOT");
    assert_eq!(unable.status.code(), Some(2));
    Ok(())
}

fn an_autoload_scene_has_its_scripts_type(sandbox: &Arc<Sandbox>) -> anyhow::Result<()> {
    let settings = "config_version=5\n[autoload]\nSound=\"*res://sound.tscn\"\n\
        [debug]\ngdscript/warnings/unsafe_method_access=2\n";
    sandbox.write("project.godot", settings)?;
    sandbox.write("sound.gd", "extends Node\nfunc play(_what: String) -> void:\n\tpass\n")?;
    let scene = "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://sound.gd\" id=\"1\"]\n\
        [node name=\"Sound\" type=\"Node\"]\nscript = ExtResource(\"1\")\n";
    sandbox.write("sound.tscn", scene)?;
    sandbox.write("a.gd", "func f() -> void:\n\tSound.play(\"Jump\")\n\tSound.play()\n")?;
    let reply =
        serde_json::from_slice(&sandbox.server().args(["check", "--json"]).output()?.stdout)?;
    assert_has(&reply, json!({"problems": [{"file": "res://a.gd", "line": 3}], "count": 1}));
    Ok(())
}
