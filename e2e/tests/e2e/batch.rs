//! Many calls as one step.

use crate::support::*;

tests! {
    shared: is_one_step, a_failure_reverts_only_the_batch, a_failure_reverts_saves_and_new_scenes,
        a_failure_keeps_what_can_be_redone, builds_a_whole_scene, refuses_what_it_cannot_revert,
        a_long_batch_replies_briefly, a_long_call_is_checked_as_a_short_one,
        goes_on_in_scenes_that_the_editor_rebuilt, a_long_batch_tells_of_damage,
        an_open_scene_is_neither_moved_under_its_edits_nor_broken;
}

fn failing() -> Json {
    json!(["delete_node", {"node_path": "Nobody"}])
}

fn is_one_step(t: &Stage) {
    let source = "extends Node\n@export var lives := 1\n";
    let calls = json!([
        ["create_script", {"script_path": "~/a.gd", "content": source}],
        ["add_node", {"parent_path": ".", "node_type": "Node", "node_name": "A"}],
        ["attach_script", {"node_path": "A", "script_path": "~/a.gd"}],
        ["set_node_property", {"node_path": "A", "property": "lives", "value": 3}],
        ["rename_node", {"node_path": "A", "new_name": "B"}],
        ["get_node_children", {"node_path": "."}],
    ]);
    let results = json!([{}, {"node_path": "A"}, {}, {"new_value": 3}, {}, {"total": 1}]);
    assert_has(&t.edit("batch", batch(calls))["results"], results);
    t.reopen();
    assert_eq!(t.get("B", "lives"), 3);
}

fn a_failure_reverts_only_the_batch(t: &Stage) {
    t.add("A", "Node2D");
    t.add("B", "Node2D");
    t.file("~/old.gd", "extends Node\n");
    t.user("user.edit('A', 'position', Vector2(7, 7))");
    let calls = json!([
        ["set_node_property", {"node_path": "A", "property": "position", "value": [1, 1]}],
        ["delete_node", {"node_path": "B"}],
        ["write_file", {"path": "~/new/a.txt", "content": "a"}],
        ["edit_script", {"script_path": "~/old.gd", "content": "extends Timer\n"}],
        ["set_project_setting", {"setting_path": "game/doomed", "value": 1}],
        failing(),
    ]);
    let error = t.refused("batch", batch(calls), "node_not_found");
    assert_has(&error, json!({"step": 5, "tool": "delete_node"}));
    assert_holds(t.saved(), "position = Vector2(7, 7)");
    assert!(!t.exists("~/new"));
    let live = "return [load('~/old.gd').source_code, ProjectSettings.has_setting('game/doomed')]";
    assert_eq!(t.user(live), json!(["extends Node\n", false]));
}

fn a_failure_reverts_saves_and_new_scenes(t: &Stage) {
    let calls = json!([
        ["add_node", {"parent_path": ".", "node_type": "Timer"}],
        ["save_scene", {}],
        ["create_scene", {"name": "New", "root_type": "Node", "path": "~/new.tscn"}],
        ["add_node", {"parent_path": ".", "node_type": "Timer"}],
        ["save_scene", {}],
        failing(),
    ]);
    t.saved();
    let on_disk = t.read("~/main.tscn");
    t.err("batch", batch(calls), "node_not_found");
    assert_eq!((t.read("~/main.tscn"), t.exists("~/new.tscn")), (on_disk, false));
    assert_eq!(t.user("return EditorInterface.get_open_scenes()"), json!(["~/main.tscn"]));
    assert_eq!(t.children("."), json!([]));
}

fn a_failure_keeps_what_can_be_redone(t: &Stage) {
    t.add("A", "Node");
    t.ok("undo", json!({}));
    let calls = json!([["add_node", {"parent_path": ".", "node_type": "Timer"}], failing()]);
    t.refused("batch", batch(calls), "node_not_found");
    t.ok("redo", json!({}));
    assert_eq!(t.children("."), json!(["A"]));
}

fn builds_a_whole_scene(t: &Stage) {
    let calls = json!([
        ["create_scene", {"name": "Coin", "root_type": "Area2D", "path": "~/coin.tscn"}],
        ["add_node", {"parent_path": ".", "node_type": "Sprite2D"}],
        ["save_scene", {}],
        ["open_scene", {"scene_path": "~/main.tscn"}],
        ["instantiate_scene", {"scene_path": "~/coin.tscn", "parent_path": "."}],
    ]);
    t.edit("batch", batch(calls));
    t.reopen();
    assert_eq!(t.children("coin"), json!(["Sprite2D"]));
}

fn refuses_what_it_cannot_revert(t: &Stage) {
    let add = json!(["add_node", {"parent_path": ".", "node_type": "Timer"}]);
    for (tool, code) in [
        ("play_scene", "invalid_argument"),
        ("undo", "invalid_argument"),
        ("ad_node", "unknown_tool"),
    ] {
        let error = t.refused("batch", batch(json!([add, [tool, {}]])), code);
        assert_eq!(error["step"], 1);
        assert_holds(&error["message"], tool);
    }
}

fn mesh(parent: &str, name: &str) -> Json {
    json!(["add_mesh", {"parent_path": parent, "node_name": name, "position": [1, 2, 3]}])
}

fn a_long_batch_replies_briefly(t: &Stage) {
    t.add("A", "Node3D");
    let mut calls: Vec<Json> = (0..300).map(|number| mesh("A", &format!("M{number}"))).collect();
    calls.extend([
        mesh("A", "M7"),
        json!(["rename_node", {"node_path": "A", "new_name": "B"}]),
        json!(["add_node", {"parent_path": ".", "node_type": "Node3D", "node_name": "A"}]),
        mesh("A", "Late"),
        json!(["get_node_children", {"node_path": "A"}]),
    ]);
    let reply = t.edit("batch", batch(calls.into()));
    assert!(reply.to_string().len() < 2_000, "{reply}");
    assert_has(&reply["results"][10], json!({"step": 300}));
    assert_holds(&reply["results"][10]["warnings"], "'M7' was taken, so the node is 'A/M300'");
    assert_has(&reply["results"][11], json!({"step": 304, "children": [{"path": "A/Late"}]}));
    t.reopen();
    assert_eq!(
        t.ok("get_node_children", json!({"node_path": "B", "max_results": 1}))["total"],
        301
    );
    assert_has(&t.get("B/M299", "position"), json!({"x": 1.0, "y": 2.0, "z": 3.0}));
}

/// The server hands these on unread.
fn a_long_call_is_checked_as_a_short_one(t: &Stage) {
    let after_many = |last: Json| batch((0..199).map(|_| mesh(".", "M")).chain([last]).collect());
    let refused = |last, code| t.refused("batch", after_many(last), code);
    assert_eq!(refused(json!(["add_mesh", {"colour": 1}]), "invalid_argument")["step"], 199);
    assert_eq!(refused(json!(["add_mush", {}]), "unknown_tool")["step"], 199);
    assert_eq!(refused(json!(["call_tool", {"tool": "undo"}]), "invalid_argument")["step"], 199);
    t.file("~/a.tres", "[gd_resource type=\"Gradient\" format=3]\n\n[resource]\n");
    let nothing = json!({"resource_path": "~/a.tres", "properties": {"nope": 1}});
    refused(json!(["edit_resource", nothing]), "property_not_found");

    let mangled = after_many(json!(["add_mesh", "{\"nodeName\": \"Last\"}"]));
    t.edit("batch", mangled);
    assert_holds(t.saved(), "name=\"Last\"");

    let deep = (0..200).fold(json!(0), |inner, _| json!([inner]));
    let error =
        t.client.err("batch", after_many(json!(["add_mesh", {"scale": deep}])), "invalid_argument");
    assert_holds(error, "cannot be read");
}

fn goes_on_in_scenes_that_the_editor_rebuilt(t: &Stage) {
    let create = |name: &str| {
        let path = format!("~/{name}.tscn");
        json!(["create_scene", {"name": name, "root_type": "Node2D", "path": path}])
    };
    let place = |name: &str| json!(["instantiate_scene", {"scene_path": format!("~/{name}.tscn"), "parent_path": "."}]);
    let (add, save) = (
        json!(["add_node", {"parent_path": ".", "node_type": "Timer"}]),
        json!(["save_scene", {}]),
    );
    let calls = json!([
        create("a"),
        add,
        save,
        create("b"),
        add,
        save,
        create("c"),
        place("a"),
        place("b"),
        place("a"),
        save,
    ]);
    t.ok("batch", batch(calls));
    assert_eq!(t.read("~/c.tscn").matches("instance=").count(), 3);
}

fn a_long_batch_tells_of_damage(t: &Stage) {
    t.add("A", "Node3D");
    t.add("Used", "Node");
    t.script(".", "~/main.gd", "extends Node2D\n@onready var used := $Used\n");
    let mut calls: Vec<Json> = (0..101).map(|number| mesh("A", &format!("M{number}"))).collect();
    calls.push(json!(["delete_node", {"node_path": "Used"}]));
    let reply = t.ok("batch", batch(calls.into()));
    assert_has(&reply["results"][10], json!({"step": 101, "broken": [{"file": "~/main.gd"}]}));
}

fn an_open_scene_is_neither_moved_under_its_edits_nor_broken(t: &Stage) {
    let calls = json!([
        ["add_node", {"parent_path": ".", "node_type": "Node"}],
        ["move_file", {"path": "~/main.tscn", "new_path": "~/moved.tscn"}],
    ]);
    assert_holds(t.refused("batch", batch(calls), "not_editable"), "two calls");
    let text = t.read("~/main.tscn");
    let broken =
        json!({"path": "~/main.tscn", "content": format!("{text}[node"), "overwrite": true});
    t.editor.expect_error("main.tscn");
    assert_holds(t.refused("write_file", broken, "conflict"), "would no longer load");
    assert_eq!(t.read("~/main.tscn"), text);
}
