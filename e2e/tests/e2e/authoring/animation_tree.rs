//! State machines, blend trees and blend spaces.

use super::*;

tests! {
    shared: a_state_machine_changes_state, a_blend_tree_blends, edits_blend_spaces,
        a_root_that_undo_gave_back_can_be_changed;
}

/// Clips that each hold `Hero` at one x, and a tree with a root of `kind`.
fn rig(t: &Stage, kind: &str) -> Json {
    t.add("Player", "AnimationPlayer");
    t.add("Hero", "Node2D");
    for (name, x) in [("RESET", 0), ("idle", 0), ("run", 100)] {
        let tracks = json!([{"target_path": "Hero:position", "keys": [[0, [x, 0]]]}]);
        t.ok(
            "create_animation",
            json!({"node_path": "Player", "animation_name": name, "tracks": tracks}),
        );
    }
    t.edit("create_animation_tree", json!({"node_name": "Tree", "tree_root_type": kind}))
}

fn edit(t: &Stage, tool: &str, mut args: Json) -> Json {
    args["node_path"] = "Tree".into();
    t.edit(tool, args)
}

fn info(t: &Stage) -> Json {
    t.reopen();
    t.ok("get_state_machine_info", json!({"node_path": "Tree"}))
}

fn a_state_machine_changes_state(t: &Stage) {
    let made = rig(t, "StateMachine");
    assert_has(&made, json!({"anim_player_path": "Player", "tree_root_type": "state_machine"}));
    assert_holds(&made["warnings"], "inactive");
    let states = json!([{"name": "Start"}, {"name": "idle"}, {"name": "go", "animation": "run"}]);
    assert_has(
        &edit(t, "create_state_machine", json!({"states": states})),
        json!({"states_added": ["idle", "go"]}),
    );
    let more =
        edit(t, "create_state_machine", json!({"states": [{"name": "fly"}], "extend": true}));
    assert_holds(&more["warnings"], "plays 'fly'");
    let link = json!({"node_path": "Tree", "from_state": "idle", "to_state": "go", "advance_condition": "moving"});
    t.edit("add_transition", link.clone());
    t.refused("add_transition", link, "already_exists");
    t.refused(
        "add_transition",
        json!({"node_path": "Tree", "from_state": "idle", "to_state": "og"}),
        "not_found",
    );
    edit(
        t,
        "add_transition",
        json!({"from_state": "go", "to_state": "fly", "switch_mode": "at_end"}),
    );
    edit(t, "set_active_state", json!({"state_name": "go"}));
    edit(t, "delete_animation_tree_node", json!({"state_name": "fly"}));
    let started = edit(t, "set_active_state", json!({"state_name": "idle", "active": true}));
    assert_has(&started, json!({"active": true, "initial_state": "idle", "warnings": null}));
    let transitions = json!([{"from": "idle", "to": "go", "advance_condition": "moving"}, {"from": "Start", "to": "idle"}]);
    assert_has(&info(t), json!({"active": true, "state_count": 4, "transitions": transitions}));
    let seen = in_game(
        t,
        "var seen := []
for moving in [false, true]:
\t$Tree['parameters/conditions/moving'] = moving
\tfor frame in 5:
\t\tawait get_tree().process_frame
\tseen.append_array([$Tree['parameters/playback'].get_current_node(), $Hero.position.x])
return seen",
    );
    assert_has(&seen, json!(["idle", 0, "go", 100]));
    assert_has(
        &edit(t, "delete_animation_tree_node", json!({})),
        json!({"deleted": "animation_tree"}),
    );
    assert_lacks(t.saved(), "AnimationTree");
}

fn a_blend_tree_blends(t: &Stage) {
    rig(t, "state_machine");
    let nodes = json!([{"name": "idle"}, {"name": "fast", "animation": "run"}, {"name": "mix", "type": "blend2"}]);
    let connections = json!([{"from": "idle", "to": "mix"}, {"from": "fast", "to": "mix"}]);
    let made = edit(t, "add_blend_tree", json!({"nodes": nodes, "connections": connections}));
    assert_holds(&made["warnings"], "nothing connected to output");
    let nodes = json!([{"name": "pick", "type": "transition", "inputs": ["a", "b"]}]);
    let connections = json!([{"from": "mix", "to": "pick", "port": "b"}]);
    edit(t, "add_blend_tree", json!({"extend": true, "nodes": nodes, "connections": connections}));
    let looped = json!({"node_path": "Tree", "extend": true, "connections": [{"from": "pick", "to": "mix", "port": 0}]});
    t.refused("add_blend_tree", looped, "invalid_argument");
    t.set("Tree", "parameters/mix/blend_amount", json!(0.25));
    edit(t, "delete_animation_tree_node", json!({"state_name": "mix"}));
    t.ok("undo", json!({}));
    edit(t, "delete_animation_tree_node", json!({"state_name": "pick"}));
    edit(
        t,
        "add_blend_tree",
        json!({"extend": true, "connections": [{"from": "mix", "to": "output"}]}),
    );
    t.ok("set_active_state", json!({"node_path": "Tree", "active": true}));
    assert_has(&info(t), json!({"node_count": 4, "connection_count": 3}));
    let seen =
        in_game(t, "for frame in 5:\n\tawait get_tree().process_frame\nreturn $Hero.position.x");
    assert_near(&seen, 25.0, 0.01);
}

fn edits_blend_spaces(t: &Stage) {
    rig(t, "blend_space_1d");
    edit(t, "edit_blend_space", json!({"action": "add_point", "animation": "idle"}));
    edit(t, "edit_blend_space", json!({"action": "add_point", "animation": "idle", "pos": 3}));
    edit(t, "edit_blend_space", json!({"action": "set_point", "index": 1, "animation": "run"}));
    edit(t, "edit_blend_space", json!({"action": "remove_point", "index": 0}));
    assert_has(&info(t), json!({"blend_points": [{"index": 0, "pos": 3, "animation": "run"}]}));
    assert_has(&t.get("Tree", "tree_root:max_space"), json!(3));
    t.refused(
        "edit_blend_space",
        json!({"node_path": "Tree", "action": "remove_point", "index": 1}),
        "invalid_argument",
    );

    t.ok("delete_animation_tree_node", json!({"node_path": "Tree"}));
    t.ok("create_animation_tree", json!({"node_name": "Tree", "tree_root_type": "blend_space_2d"}));
    t.set("Tree", "tree_root:sync", json!(true));
    edit(
        t,
        "edit_blend_space",
        json!({"action": "add_point", "animation": "run", "x": 1, "y": -2}),
    );
    edit(t, "edit_blend_space", json!({"action": "set_point", "index": 0, "x": 0.5}));
    t.reopen();
    t.gives(
        "edit_blend_space",
        json!({"node_path": "Tree"}),
        json!({"count": 1, "points": [{"x": 0.5, "y": -2}]}),
    );
}

/// With no save in between, which would bring the tree up to date.
fn a_root_that_undo_gave_back_can_be_changed(t: &Stage) {
    rig(t, "blend_space_1d");
    let point = json!({"node_path": "Tree", "action": "add_point", "animation": "idle"});
    t.ok("edit_blend_space", point.clone());
    let tree = || json!({"node_path": "Tree"});
    for (tool, args) in
        [("create_state_machine", tree()), ("add_blend_tree", tree()), ("edit_blend_space", point)]
    {
        t.ok(tool, args);
        t.gives("undo", json!({}), json!({"engine_errors": null}));
    }
    assert_has(&info(t), json!({"blend_point_count": 1}));
}
