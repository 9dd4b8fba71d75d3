//! A whole 3D game, from an empty project to a running build, by tools alone.

use super::*;

tests! {
    own: is_built_exported_and_run;
}

/// Walks to the coin, around whatever is in the way.
const HERO: &str = "\
extends CharacterBody3D

@onready var agent: NavigationAgent3D = $Agent
var detour: float = 0.0

func _physics_process(delta: float) -> void:
\tvar step: Vector3 = Vector3.ZERO
\tif is_on_floor():
\t\tagent.target_position = get_node(\"../Coin\").position
\t\tstep = (agent.get_next_path_position() - position) * Vector3(1, 0, 1)
\tvelocity = step.normalized() * 4.0 + Vector3.UP * (velocity.y - 9.8 * delta)
\tdetour = maxf(detour, absf(position.z))
\tmove_and_slide()
";

const LEVEL: &str = "\
extends Node3D

func _on_coin(body: Node3D) -> void:
\tif body != $Hero:
\t\treturn
\t$Tree[\"parameters/conditions/taken\"] = true
\t$Coin/Sparks.emitting = true
\tawait get_tree().create_timer(1.0).timeout
\tprint(\"went round: \", $Hero.detour > 2.0, \", on floor: \", $Hero.is_on_floor())
\tprint(\"state: \", $Tree[\"parameters/playback\"].get_current_node(), \", shown: \", $Coin/Look.visible)
\tprint(\"bus: \", $Coin/Chime.bus, \", effects: \", AudioServer.get_bus_effect_count(1))
\tget_tree().quit()
";

fn build(t: &Stage, calls: Json) -> Json {
    let reply = t.ok("batch", batch(calls));
    assert_lacks(&reply, "engine_errors");
    reply
}

fn is_built_exported_and_run(t: &Stage) {
    build(
        t,
        json!([
            ["create_scene", {"name": "Kit", "root_type": "Node3D", "path": "~/kit.tscn"}],
            ["add_mesh", {"node_name": "Block", "material_color": "#6a4"}],
            ["add_rigid_body", {"parent_path": "Block", "node_name": "Body", "body_type": "static"}],
            ["add_collision_shape", {"parent_path": "Block/Body"}],
        ]),
    );
    let blocks = json!([
        {"at": [-6, -1, -6], "to": [5, -1, 5], "item": "Block"},
        {"at": [0, 0, -2], "to": [0, 1, 1], "item": "Block"},
    ]);
    let spin = json!([{"track_type": "rotation_3d", "target_path": "Coin/Look", "keys": [[0, [0, 0, 0]], [1, [0, 170, 0]]]}]);
    let shown = |is: bool| json!([{"target_path": "Coin/Look:visible", "keys": [[0, is]]}]);
    let chime = json!({"class": "AudioStreamGenerator"});
    let built = build(
        t,
        json!([
            ["create_scene", {"name": "Level", "root_type": "Node3D", "path": "~/level.tscn"}],
            ["set_environment", {"background_mode": "sky"}],
            ["add_light", {"rotation": [-50, 30, 0], "cast_shadow": true}],
            ["add_camera", {"position": [0, 8, 9], "look_at": [0, 0, 0], "current": true}],
            ["add_navigation_region", {"node_name": "Region"}],
            ["add_gridmap", {"parent_path": "Region"}],
            ["set_gridmap_cells", {"node_path": "Region/GridMap", "library_scene": "~/kit.tscn", "cells": blocks}],
            ["bake_navigation", {"node_path": "Region"}],
            ["add_rigid_body", {"node_name": "Hero", "body_type": "character", "position": [-4, 1, 0]}],
            ["add_mesh", {"parent_path": "Hero", "mesh_type": "capsule", "mesh_properties": {"radius": 0.3, "height": 1}}],
            ["add_collision_shape", {"parent_path": "Hero", "shape_type": "capsule", "fit": true}],
            ["add_navigation_agent", {"parent_path": "Hero", "node_name": "Agent", "path_desired_distance": 0.3, "target_desired_distance": 0.3}],
            ["add_rigid_body", {"node_name": "Coin", "body_type": "area", "position": [4, 0.6, 0]}],
            ["add_mesh", {"parent_path": "Coin", "node_name": "Look", "mesh_type": "torus", "scale": [0.4, 0.4, 0.4], "material_color": "gold"}],
            ["add_collision_shape", {"parent_path": "Coin", "shape_type": "sphere", "fit": true}],
            ["create_particle_system", {"parent_path": "Coin", "node_name": "Sparks", "emitting": false}],
            ["load_particle_preset", {"node_path": "Coin/Sparks", "preset": "sparks"}],
            ["configure_bus", {"bus_name": "Effects", "create": true}],
            ["add_audio_effect", {"bus_name": "Effects", "effect_type": "reverb"}],
            ["add_audio_player", {"parent_path": "Coin", "node_name": "Chime", "type": "3d", "bus": "Effects"}],
            ["set_node_property", {"node_path": "Coin/Chime", "property": "stream", "value": chime}],
            ["add_node", {"parent_path": ".", "node_type": "AnimationPlayer", "node_name": "Clips"}],
            ["create_animation", {"node_path": "Clips", "animation_name": "RESET", "tracks": shown(true)}],
            ["create_animation", {"node_path": "Clips", "animation_name": "spin", "loop_mode": "pingpong", "tracks": spin}],
            ["create_animation", {"node_path": "Clips", "animation_name": "gone", "tracks": shown(false)}],
            ["create_animation_tree", {"node_name": "Tree"}],
            ["create_state_machine", {"node_path": "Tree", "states": [{"name": "spin"}, {"name": "gone"}]}],
            ["add_transition", {"node_path": "Tree", "from_state": "spin", "to_state": "gone", "advance_condition": "taken"}],
            ["set_active_state", {"node_path": "Tree", "state_name": "spin", "active": true}],
        ]),
    );
    assert_lacks(built, "warnings");
    t.script("Hero", "~/hero.gd", HERO);
    t.script(".", "~/level.gd", LEVEL);
    build(
        t,
        json!([
            ["connect_signal", {"source_node_path": "Coin", "signal_name": "body_entered", "target_node_path": ".", "callback_name": "_on_coin"}],
            ["set_project_setting", {"setting_path": "application/run/main_scene", "value": "~/level.tscn"}],
            ["create_export_preset", native_preset()],
        ]),
    );
    let exported = t.ok("export_project", json!({"preset_name": "Game"}));
    assert_has(&exported, json!({"success": true, "errors": null}));
    let said = run_build(t.editor.sandbox(), &exported);
    assert_holds(&said, "went round: true, on floor: true");
    assert_holds(&said, "state: gone, shown: false");
    assert_holds(&said, "bus: Effects, effects: 1");
}
