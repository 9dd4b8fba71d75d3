//! The tools that read the project's index.

use std::sync::Arc;

use godot_mcp_e2e::Sandbox;

use crate::support::*;

tests! {
    arena: unsaved_scenes_and_binary_files_count;
    alone: every_tool_answers_with_no_editor;
}

fn every_tool_answers_with_no_editor(sandbox: &Arc<Sandbox>) -> anyhow::Result<()> {
    sandbox.copy_in(ARENA, "")?;
    let client = sandbox.client("tester")?;
    let gives = |tool, args, expected| assert_has(&client.ok(tool, args), expected);
    gives("find_by_node_type", json!({"node_type": "Timer"}), json!({"count": 3}));
    gives(
        "find_by_script",
        json!({"script_path": "actors/crate.gd"}),
        json!({"results": [{"node_path": "Props/Crate"}]}),
    );
    gives("find_by_group", json!({"group_name": "fighters"}), json!({"count": 3}));
    gives(
        "find_dependencies",
        json!({"resource_path": "data/strong.tres"}),
        json!({"dependencies": ["res://data/stats.gd"]}),
    );
    let all = json!({"include_scripts": true, "include_scenes": true});
    gives("orphaned_resources", all, json!({"orphaned": ["res://data/orphan.tres"]}));
    gives("find_unused_resources", json!({}), json!({"unused": ["res://art é/spare.svg"]}));
    gives(
        "analyze_scene_complexity",
        json!({"scene_path": "main.tscn"}),
        json!({"node_count": 11}),
    );
    gives(
        "trace_signal_flow",
        json!({"scene_path": "main.tscn"}),
        json!({"connections": [{"signal": "hurt"}]}),
    );
    gives("get_code_metrics", json!({}), json!({"count": 6, "totals": {"signal_count": 1}}));
    gives("find_references", json!({"name": "hurt"}), json!({"count": 3}));
    Ok(())
}

fn unsaved_scenes_and_binary_files_count(game: &Game) {
    game.open_scene("main.tscn");
    let before = game.files();
    game.ok("add_to_group", json!({"node_path": "Props", "group_name": "late"}));
    let found = game.ok("find_by_group", json!({"group_name": "late"}));
    assert_has(&found, json!({"results": [{"scene": "res://main.tscn", "node_path": "Props"}]}));
    assert_has(&game.ok("analyze_scene_complexity", json!({})), json!({"node_count": 11}));
    // Queries share the text of an unsaved scene, until anyone edits it.
    let late = || game.ok("find_by_group", json!({"group_name": "late"}))["count"].take();
    game.ok(
        "execute_script",
        json!({"code": "EditorInterface.get_edited_scene_root().add_to_group('late', true)"}),
    );
    assert_eq!(late(), 2);
    game.editor
        .user("user.node('.').remove_from_group('late')\nuser.edit('Props', 'name', 'Things')")
        .unwrap();
    assert_eq!(late(), 1);
    assert_eq!(game.changed_since(&before), [""; 0]);

    let save_binaries = "var atlas := AtlasTexture.new()\n\
        atlas.atlas = load('res://art é/spare.svg')\n\
        ResourceSaver.save(atlas, 'res://atlas.res')\n\
        ResourceSaver.save(load('res://levels/level_1.tscn'), 'res://packed.scn')";
    game.editor.user(save_binaries).unwrap();
    assert_has(&game.ok("find_unused_resources", json!({})), json!({"count": 0, "message": null}));
    let timers =
        game.ok("find_by_node_type", json!({"node_type": "Timer", "scene_filter": ".scn"}));
    assert_has(&timers, json!({"results": [{"scene": "res://packed.scn", "node_path": "Clock"}]}));
}
