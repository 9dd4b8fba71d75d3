//! A small 2D game, from an empty project to a build, by tools alone.

use crate::support::*;
use crate::tiles::{SHEET, add_faller};

tests! {
    own: is_built_exported_and_played;
}

const RUNNER: &str = "\
extends CharacterBody2D

func _physics_process(delta: float) -> void:
\tvelocity = Vector2(90.0 if is_on_floor() else 0.0, velocity.y + 900.0 * delta)
\tmove_and_slide()
";

const COIN: &str = "\
extends Area2D

func collect(_body: Node2D) -> void:
\tScore.add()
\tqueue_free()
";

const SCORE: &str = "\
extends Node

signal changed(coins: int)
var coins: int = 0

func add() -> void:
\tcoins += 1
\tchanged.emit(coins)
";

const HUD: &str = "\
extends Label

func _ready() -> void:
\tScore.changed.connect(show_coins)

func show_coins(coins: int) -> void:
\ttext = 'Coins: %d' % coins
\tif coins == 2:
\t\tvar glow: float = material.get_shader_parameter('glow')
\t\tprints(text, get_theme_color('font_color').to_html(), glow, get_rect().end.x)
\t\tget_tree().quit()
";

fn build(t: &Stage) {
    let download = t.editor.sandbox().home().join("sheet.svg");
    std::fs::write(&download, SHEET).unwrap();
    t.ok("import_asset", json!({"source": download, "destination": "~/art", "license": "CC0-1.0"}));
    t.add("Map", "TileMapLayer");
    t.ok("edit_tileset", json!({"node_path": "Map", "tileset_path": "~/tiles.tres", "atlas": {"texture": "~/art/sheet.svg"}, "tiles": [{"collision": true}]}));
    t.ok("fill_tiles", json!({"node_path": "Map", "from_coords": [0, 2], "map": [".........#", "##########"], "legend": {"#": [0, 0]}}));
    add_faller(t, RUNNER);

    t.file("~/score.gd", SCORE);
    t.ok("set_autoload", json!({"name": "Score", "path": "~/score.gd"}));
    t.add("Coin", "Area2D");
    t.add("Coin/Shape", "CollisionShape2D");
    t.set("Coin/Shape", "shape", json!({"class": "CircleShape2D", "radius": 4}));
    t.script("Coin", "~/coin.gd", COIN);
    t.ok("connect_signal", json!({"source_node_path": "Coin", "signal_name": "body_entered", "target_node_path": "Coin", "callback_name": "collect"}));
    t.ok("save_branch_as_scene", json!({"node_path": "Coin", "scene_path": "~/coin.tscn"}));
    t.set("Coin", "position", json!([60, 41]));
    t.ok("instantiate_scene", json!({"scene_path": "~/coin.tscn", "parent_path": ".", "properties": {"position": [110, 41]}}));

    t.add("Hud", "CanvasLayer");
    t.add("Hud/Coins", "Label");
    t.script("Hud/Coins", "~/hud.gd", HUD);
    t.ok("create_theme", json!({"theme_path": "~/ui.tres"}));
    t.ok("set_theme_color", json!({"theme_path": "~/ui.tres", "theme_type": "Label", "color_name": "font_color", "color": "gold"}));
    t.set("Hud/Coins", "theme", json!("~/ui.tres"));
    t.ok("set_control_layout", json!({"node_path": "Hud/Coins", "preset": "top_right", "margin": 8, "min_size": [100, 30]}));
    t.ok("create_shader", json!({"shader_path": "~/glow.gdshader", "shader_type": "canvas_item", "code": "uniform float glow;\nvoid fragment() { COLOR.rgb += glow; }"}));
    t.ok("assign_material", json!({"node_path": "Hud/Coins", "shader_path": "~/glow.gdshader"}));
    t.ok(
        "set_shader_param",
        json!({"node_path": "Hud/Coins", "param_name": "glow", "param_value": 0.25}),
    );
    for (setting, value) in
        [("application/run/main_scene", "~/main.tscn"), ("display/window/stretch/mode", "viewport")]
    {
        t.ok("set_project_setting", json!({"setting_path": setting, "value": value}));
    }
}

/// Also H11, with the plugin enabled and then disabled.
fn is_built_exported_and_played(t: &Stage) {
    const WON: &str = "Coins: 2 ffd700ff 0.25 312";
    build(t);
    t.gives("audit_licenses", json!({}), json!({"unrecorded": []}));
    t.ok("create_export_preset", native_preset());
    let call =
        t.client.send_watched("export_project", json!({"preset_name": "Game", "debug": true}));
    let reply = t.client.receive(call.unwrap()).unwrap().json;
    assert_has(&reply, json!({"errors": null}));
    let sandbox = t.editor.sandbox();
    assert_holds(run_build(sandbox, &reply), WON);

    let output = std::path::Path::new(reply["output_path"].as_str().unwrap());
    std::fs::remove_dir_all(output.parent().unwrap()).unwrap();
    std::fs::create_dir(output.parent().unwrap()).unwrap();
    let settings = t.read("project.godot");
    let disabled = settings
        .lines()
        .filter(|line| !line.starts_with("enabled="))
        .collect::<Vec<_>>()
        .join("\n");
    assert_lacks(&disabled, "godot_mcp");
    t.write_outside("project.godot", &disabled);
    let exported = sandbox
        .godot()
        .unwrap()
        .args(["--headless", "--export-release", "Game"])
        .arg(output)
        .output()
        .unwrap();
    t.write_outside("project.godot", &settings);
    assert!(exported.status.success(), "{}", String::from_utf8_lossy(&exported.stderr));
    assert_holds(run_build(sandbox, &reply), WON);
}
