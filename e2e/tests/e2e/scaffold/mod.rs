//! Parts from templates: how they are written, and how they play.

mod levels;

use godot_mcp_project::scaffold::template_names;

use crate::support::*;

// A class name or an autoload belongs to the whole project, so no editor is shared.
tests! {
    own: a_part_is_one_step_and_overwrites_nothing, every_part_plays_and_a_broken_one_fails;
}

fn part(template: &str, options: Json) -> Json {
    let mut args = json!({"template": template, "options": options});
    args["options"]["folder"] = "~/parts".into();
    args
}

fn a_part_is_one_step_and_overwrites_nothing(t: &Stage) {
    t.ok("create_script", json!({"script_path": "~/hp.gd", "class_name_str": "Health"}));
    assert_holds(
        t.refused("scaffold", part("hud", json!({})), "conflict"),
        "~/hp.gd lacks changed",
    );
    t.refused("scaffold", part("health", json!({})), "already_exists");
    t.ok("undo", json!({}));

    let jump = json!({"operation": "add", "action_name": "jump", "key": "Z"});
    t.ok("configure_input_mapping", jump);
    let reply = t.edit("scaffold", part("platformer_2d", json!({"name": "hero", "speed": 300})));
    let files = ["~/parts/health.gd", "~/parts/hero.gd", "~/parts/hero.tscn"];
    let made = json!({"files": files, "added_actions": ["move_left", "move_right"]});
    assert_has(&reply, made);
    assert_has(&reply["options"], json!({"speed": 300.0, "jump_height": 96.0}));
    assert_holds(&reply["use"], "instantiate_scene");
    t.gives("configure_input_mapping", json!({}), json!({"bindings": {"jump": ["Z"]}}));
    let left = t.ok("configure_input_mapping", json!({}))["bindings"]["move_left"].take();
    assert_eq!(left.as_array().map(Vec::len), Some(3), "{left}");
    t.ok("instantiate_scene", json!({"scene_path": files[2], "parent_path": "."}));
    assert_eq!(t.get("hero", "speed"), 300.0);

    let again = part("platformer_2d", json!({"name": "hero", "speed": 300}));
    t.gives("scaffold", again, json!({"files": null, "reused": files, "added_actions": null}));
    t.refused("scaffold", part("platformer_2d", json!({"name": "hero"})), "already_exists");
    assert_holds(t.refused("scaffold", part("car", json!({})), "not_found"), "top_down_2d");
    let unknown = t.refused("scaffold", part("hud", json!({"size": 1})), "invalid_argument");
    assert_holds(unknown, "score_label");
    t.refused("scaffold", part("enemy_2d", json!({"damage": "1\nvar a"})), "invalid_value");
    let hidden = json!({"template": "hud", "options": {"folder": "~/.hidden"}});
    t.refused("scaffold", hidden, "invalid_path");

    t.ok("move_file", json!({"path": files[0], "new_path": "~/shared/life.gd"}));
    let call = |tool: &str, args: Json| json!({"tool": tool, "args": args});
    let enemy = json!({"scene_path": "~/parts/enemy_2d.tscn", "parent_path": "."});
    let mut calls = vec![
        call("scaffold", part("enemy_2d", json!({}))),
        call("scaffold", part("save_system", json!({}))),
        call("instantiate_scene", enemy),
        call("delete_node", json!({"node_path": "Absent"})),
    ];
    t.refused("batch", json!({"calls": calls}), "node_not_found");
    calls.pop();
    let reply = t.edit("batch", json!({"calls": calls}));
    assert_has(&reply["results"][0], json!({"reused": ["~/shared/life.gd"]}));
    assert_eq!(t.get("enemy_2d/Health", "maximum"), 3);
    t.gives("list_autoloads", json!({}), json!({"autoloads": [{"name": "SaveSystem"}]}));
    t.gives("scaffold", part("save_system", json!({})), json!({"files": null}));
    t.refused("scaffold", part("save_system", json!({"name": "second"})), "already_exists");
}

/// A playtest, a text in its template's script, what breaks it, and the assertion that notices.
const BREAKS: &[[&str; 4]] = &[
    ["collectible_2d", "health.heal(healing)", "pass", "Health.current"],
    ["collectible_3d", "\tqueue_free()", "\tpass", "Coin"],
    ["enemy_2d", "hit.is_empty() or", "true or", "Enemy.position.x < 410"],
    ["enemy_2d_hears", "hearing_range * loudness", "loudness", "Enemy.state"],
    ["enemy_2d_ledge", "is_on_floor() and", "false and", "Enemy.position.x < 540"],
    ["enemy_3d", "Health.hurt(player, damage)", "Health.hurt(player, 0)", "Health.current"],
    ["first_person_3d", "-degrees.x", "degrees.x", "rotation_degrees.y"],
    ["follow_camera_2d", "1.0 - exp(-stiffness * delta)", "delta", "Camera.position.x"],
    ["follow_camera_3d", "\tmake_current()\n", "", "Camera.current"],
    ["health", " or _invulnerable_left > 0.0", "", "Health.current"],
    ["hud", "_health.changed.connect(_show_health)", "pass", "HealthBar.ratio"],
    ["main_menu", ".grab_focus()", ".show()", "str(name)"],
    ["pause_menu", "if visible:\n\t\tget_tree()", "if false:\n\t\tget_tree()", "paused"],
    ["platformer_2d", "velocity.y *= 0.5", "pass", "position.y > -65"],
    ["projectile_2d", "Health.hurt(body, damage)", "pass", "Enemy/Health.current"],
    ["projectile_3d", "collision_mask, ignored", "collision_mask", "Enemy/Health.current"],
    ["save_system", "node.queue_free()", "pass", "Coin"],
    ["third_person_3d", "(Vector3.UP, yaw)", "(Vector3.UP, -yaw)", "velocity.x"],
    ["top_down_2d", "direction * speed", "direction.sign() * speed", "velocity.length()"],
];

fn every_part_plays_and_a_broken_one_fails(t: &Stage) {
    levels::build(t);
    let playtests = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/parts");
    t.editor.sandbox().copy_in(playtests, "tests").unwrap();
    let check = t.ok("check_project", json!({}));
    assert_has(&check, json!({"ok": true, "problems": []}));
    let report = t.ok("run_automated_tests", json!({}));
    assert_eq!(report["total_pass"], BREAKS.len(), "{report:#}");

    let mut unproved: Vec<&str> = template_names().collect();
    let mut unnoticed = Vec::new();
    for [playtest, old, new, noticed] in BREAKS {
        let template = template_names().find(|name| playtest.starts_with(name)).unwrap();
        unproved.retain(|name| *name != template);
        let script = format!("res://parts/{template}.gd");
        let edits = json!([{"old_text": old, "new_text": new}]);
        t.gives(
            "patch_script",
            json!({"script_path": script, "edits": edits}),
            json!({"valid": true}),
        );
        let path = format!("res://tests/{playtest}.playtest.json");
        let report = t.ok("run_automated_tests", json!({"test_path": path}));
        let failure = &report["results"][0]["methods"][0];
        if failure["status"] != "fail" || !failure.to_string().contains(noticed) {
            unnoticed.push(format!("{playtest}: {failure}"));
        }
        t.ok("undo", json!({}));
    }
    assert!(unnoticed.is_empty(), "{}", unnoticed.join("\n"));
    assert!(unproved.is_empty(), "No playtest proves {unproved:?}.");
}
