//! Scene files and their tabs.

use crate::support::*;

tests! {
    shared: creates_a_scene, shows_the_tree, reads_a_closed_scene, saves_as_and_saves_all,
        closing_never_drops_edits_unasked, deletes_a_scene, calls_follow_the_scene_just_opened,
        calls_ignore_the_users_tab_switch, an_outside_edit_is_picked_up,
        an_outside_edit_conflicts_with_unsaved_ones, a_broken_script_costs_no_connection,
        a_list_of_properties_can_leave_out_defaults;
    own: playing_rewrites_no_saved_scene;
}

fn creates_a_scene(t: &Stage) {
    let path = "~/levels é/one.tscn";
    let args =
        json!({"name": "One", "root_type": "Node3D", "path": path, "open_after_create": false});
    assert_has(&t.edit("create_scene", args.clone()), json!({"scene_path": path}));
    assert_holds(t.read(path), "[node name=\"One\" type=\"Node3D\"");
    assert_holds(t.refused("create_scene", args, "already_exists"), "exists");
    let slip = json!({"name": "Two", "root_type": "Nod3D", "path": "~/two.tscn"});
    assert_holds(&t.refused("create_scene", slip, "not_found")["hint"], "Node3D");
    t.open(path);
    assert_eq!(t.user("return user.node('.').get_class()"), "Node3D");
}

fn shows_the_tree(t: &Stage) {
    t.add("A", "Node2D");
    t.add("A/B", "Timer");
    let b = json!({"name": "B", "type": "Timer", "path": "A/B"});
    let root = json!({"name": "Main", "path": ".", "children": [{"path": "A", "children": [b]}]});
    let tree = json!({"scene_path": "~/main.tscn", "root": root, "node_count": 3});
    t.gives("get_scene_tree", json!({}), tree);
    t.gives("get_scene_tree", json!({"node_path": "A/B"}), json!({"root": b}));
    let shallow = json!({"root": {"children": [{"name": "A", "children": null}]}});
    t.gives("get_scene_tree", json!({"max_depth": 1}), shallow);
    t.gives("get_scene_tree", json!({"name": "B*"}), json!({"nodes": [b], "node_count": 1}));
    let cut = t.ok("get_scene_tree", json!({"max_results": 2}));
    assert_eq!(cut["truncated"], true);
    assert_holds(&cut["note"], "max_results");
}

fn reads_a_closed_scene(t: &Stage) {
    let main = json!({"scene_path": "~/main.tscn"});
    t.add("A", "Timer");
    t.script(".", "~/main.gd", "extends Node2D\n");
    t.ok("close_scene", json!({"save": true}));
    t.gives("get_scene_tree", main.clone(), json!({"root": {"children": [{"type": "Timer"}]}}));
    let info = t.ok("get_scene_info", main.clone());
    assert_has(&info, json!({"root_type": "Node2D", "root_script": "~/main.gd", "node_count": 2}));
    assert_ne!(info["is_open"], true);
    assert_holds(t.err("get_node_children", json!({"node_path": "."}), "no_scene"), "scene");
    t.open("~/main.tscn");
    t.gives("get_scene_info", main, json!({"is_open": true}));
}

fn saves_as_and_saves_all(t: &Stage) {
    t.add("InMain", "Node");
    t.scene("Other", "~/other.tscn");
    t.add("InOther", "Node");
    let tabs = t.ok("list_open_scenes", json!({}))["open_scenes"].clone();
    assert_has(entry(&tabs, "path", "~/main.tscn"), json!({"unsaved": true}));
    assert_has(entry(&tabs, "path", "~/other.tscn"), json!({"unsaved": true, "is_active": true}));
    assert_lacks(t.read("~/main.tscn"), "InMain");
    t.ok("save_scene", json!({"all": true}));
    assert_holds(t.read("~/main.tscn"), "InMain");
    assert_holds(t.read("~/other.tscn"), "InOther");
    assert_lacks(t.ok("list_open_scenes", json!({})), "\"unsaved\":true");

    t.err("save_scene", json!({"scene_path": "~/main.tscn"}), "already_exists");
    assert_holds(t.read("~/main.tscn"), "InMain");
    let copy = json!({"scene_path": "~/copies/copy.tscn"});
    t.gives("save_scene", copy.clone(), copy);
    t.add("InCopy", "Node");
    t.ok("save_scene", json!({}));
    assert_holds(t.read("~/copies/copy.tscn"), "InCopy");
    assert_lacks(t.read("~/other.tscn"), "InCopy");
}

fn closing_never_drops_edits_unasked(t: &Stage) {
    t.add("Kept", "Node");
    t.err("close_scene", json!({}), "conflict");
    t.reopen();
    t.add("Dropped", "Node");
    t.ok("close_scene", json!({"discard": true}));
    assert_lacks(t.user("return EditorInterface.get_open_scenes()"), "main.tscn");
    t.open("~/main.tscn");
    assert_eq!(t.children("."), json!(["Kept"]));
}

fn deletes_a_scene(t: &Stage) {
    let old = json!({"scene_path": "~/old.tscn"});
    t.scene("Old", "~/old.tscn");
    let text = t.read("~/old.tscn");
    t.gives("delete_scene", old.clone(), json!({"deleted_path": "~/old.tscn"}));
    assert!(!t.exists("~/old.tscn"));
    assert_lacks(t.user("return EditorInterface.get_open_scenes()"), "old.tscn");
    t.ok("undo", json!({}));
    assert_eq!(t.read("~/old.tscn"), text);
    t.open("~/main.tscn");
    t.edit("delete_scene", old.clone());
    t.refused("delete_scene", old, "file_not_found");
}

/// With no wait between the calls.
fn calls_follow_the_scene_just_opened(t: &Stage) {
    t.scene("Other", "~/other.tscn");
    let calls = ["main", "other", "main", "other"].into_iter().flat_map(|scene| {
        let name = format!("in_{scene}");
        [
            ("open_scene", json!({"scene_path": format!("~/{scene}.tscn")})),
            ("add_node", json!({"parent_path": ".", "node_type": "Node", "node_name": name})),
            ("save_scene", json!({})),
        ]
    });
    t.pipeline(calls);
    for (scene, foreign) in [("main", "in_other"), ("other", "in_main")] {
        let text = t.read(&format!("~/{scene}.tscn"));
        assert_eq!(text.matches(&format!("in_{scene}")).count(), 2, "{text}");
        assert_lacks(text, foreign);
    }
}

fn calls_ignore_the_users_tab_switch(t: &Stage) {
    t.scene("Other", "~/other.tscn");
    t.user("EditorInterface.open_scene_from_path('~/main.tscn')\nawait user.frames()");
    let timer = json!({"parent_path": ".", "node_type": "Timer"});
    t.gives("add_node", timer, json!({"scene": "~/other.tscn"}));
    let label = json!({"parent_path": ".", "node_type": "Label", "scene": "~/main.tscn"});
    t.gives("add_node", label, json!({"scene": "~/main.tscn"}));
    t.gives("save_scene", json!({}), json!({"scene_path": "~/other.tscn"}));
    assert_holds(t.read("~/other.tscn"), "Timer");
    assert_lacks(t.read("~/other.tscn"), "Label");
    assert_lacks(t.saved(), "Timer");
}

fn add_a_node_outside(t: &Stage) {
    let node = "\n[node name=\"Outside\" type=\"Node\" parent=\".\"]\n";
    t.write_outside("~/main.tscn", &(t.read("~/main.tscn") + node));
}

fn an_outside_edit_is_picked_up(t: &Stage) {
    add_a_node_outside(t);
    t.add("Inside", "Node");
    t.reopen();
    assert_eq!(t.children("."), json!(["Outside", "Inside"]));
}

fn an_outside_edit_conflicts_with_unsaved_ones(t: &Stage) {
    t.add("Inside", "Node");
    add_a_node_outside(t);
    t.err("save_scene", json!({}), "conflict");
    assert_holds(&t.status()["problems"], "~/main.tscn changed on disk");
    assert_holds(t.read("~/main.tscn"), "Outside");
    assert_eq!(t.user("return user.node('Inside').name"), "Inside");
}

const BOUND: &str = r#"[gd_scene format=3]
[ext_resource type="Script" path="~/bound.gd" id="1"]
[node name="Bound" type="Node2D"]
script = ExtResource("1")
[connection signal="hidden" from="." to="." method="count" binds= [7]]
"#;

fn a_broken_script_costs_no_connection(t: &Stage) {
    for part in ["Parse Error", "Parse error", "Cannot connect"] {
        t.editor.expect_error(part);
    }
    let source = "extends Node2D\nfunc count(_n: int) -> void:\n\tpass\n";
    t.write_outside("~/bound.gd", &format!("{source}oops\n"));
    t.write_outside("~/bound.tscn", BOUND);
    t.open("~/bound.tscn");
    t.add("A", "Timer");
    assert_holds(t.err("save_scene", json!({}), "script_error"), "~/bound.gd does not compile");
    assert_eq!(t.read("~/bound.tscn"), BOUND);

    t.file("~/bound.gd", source);
    t.ok("save_scene", json!({}));
    assert_holds(t.read("~/bound.tscn"), r#"method="count" binds= [7]]"#);
    let link = json!({"source_node_path": ".", "signal_name": "hidden", "target_node_path": ".", "callback_name": "count"});
    t.ok("instantiate_scene", json!({"scene_path": "~/main.tscn", "parent_path": "."}));
    t.ok("disconnect_signal", link);
    // Saving its instance rebuilds the tab, whose file still has the connection.
    t.ok("save_scene", json!({"scene": "~/main.tscn"}));
    t.open("~/bound.tscn");
    t.ok("save_scene", json!({}));
    assert_lacks(t.read("~/bound.tscn"), "[connection");
}

fn playing_rewrites_no_saved_scene(t: &Stage) {
    let by_hand = "[gd_scene format=3]\n; kept\n[node name=\"Hand\" type=\"Node2D\"]\n";
    t.write_outside("~/hand.tscn", by_hand);
    t.open("~/hand.tscn");
    t.user("user.get_undo_redo().create_action('A setting', 0, ProjectSettings)\nuser.get_undo_redo().commit_action()");
    t.gives("play_scene", json!({}), json!({"scene_path": "~/hand.tscn", "saved": null}));
    assert_eq!(t.read("~/hand.tscn"), by_hand);
    assert_has(&t.status(), json!({"current_scene": "~/hand.tscn"}));

    t.file("~/a.tres", "[gd_resource type=\"CircleShape2D\" format=3]\n[resource]\n");
    t.user("user.set_meta('shape', load('~/a.tres'))\nload('~/a.tres').radius = 3\nEditorInterface.set_object_edited(load('~/a.tres'), true)");
    // The editor's own save draws a preview, which a headless one cannot.
    t.editor.expect_error("Parameter \"t\" is null");
    t.ok("play_scene", json!({}));
    assert_holds(t.read("~/a.tres"), "radius = 3");
    // Or the editor would ask about that step as it quits.
    t.user("user.get_undo_redo().clear_history()");
}

fn a_list_of_properties_can_leave_out_defaults(t: &Stage) {
    t.script(".", "~/a.gd", "extends Node2D\n@export var lives := 3\n@export var coins := 0\n");
    t.ok("set_node_property", json!({"node_path": ".", "properties": {"coins": 2, "z_index": 1}}));
    let mut server = t.editor.sandbox().server();
    server.env("GODOT_MCP_PROFILE", "lean");
    let lean = godot_mcp_e2e::Client::start(server, "lean").unwrap();
    let short = lean.ok("get_node_properties", json!({"node_path": "."}));
    assert_eq!(column(&short["properties"], "name"), json!(["z_index", "script", "coins"]));
    assert_holds(&short["note"], "changed_only=false");
    let whole = lean.ok("get_node_properties", json!({"node_path": ".", "changed_only": false}));
    assert_eq!(entry(&whole["properties"], "name", "lives")["value"], 3);
    assert_eq!(whole, t.client.ok("get_node_properties", json!({"node_path": "."})));
}
