//! Adding, arranging, grouping and connecting nodes.

use crate::support::*;

tests! {
    shared: a_rename_lists_the_playtests_that_it_may_break, adds_a_subtree, a_bad_child_adds_nothing, deletes_nodes, duplicates_a_subtree,
        moves_and_reorders, renames, references_follow_a_renamed_or_moved_node,
        knows_parents_and_children, takes_every_spelling_of_a_path, joins_and_leaves_groups,
        connects_and_disconnects;
}

/// `A` with `A/Inner`, then `B` and `C`.
fn family(t: &Stage) {
    ["A", "A/Inner", "B", "C"].into_iter().for_each(|path| t.add(path, "Node2D"));
}

fn connection(source: &str, target: &str) -> Json {
    json!({
        "source_node_path": source, "signal_name": "hidden",
        "target_node_path": target, "callback_name": "queue_redraw",
    })
}

fn adds_a_subtree(t: &Stage) {
    let shape = json!({
        "node_type": "CollisionShape2D", "node_name": "Shape",
        "properties": {"shape": {"class": "CircleShape2D", "radius": 8}},
        "children": [{"node_type": "Timer"}],
    });
    let area = json!({
        "parent_path": ".", "node_type": "Area2D", "node_name": "Épée",
        "properties": {"position": [1, 2]}, "children": [shape],
    });
    let reply = t.edit("add_node", area.clone());
    assert_has(&reply, json!({"node_path": "Épée", "scene": "~/main.tscn"}));
    let text = t.saved();
    assert_holds(&text, "name=\"Épée\" type=\"Area2D\" parent=\".\"]\nposition = Vector2(1, 2)");
    assert_holds(&text, "[node name=\"Timer\" type=\"Timer\" parent=\"Épée/Shape\"]");
    assert_holds(&text, "radius = 8.0");
    t.gives("add_node", area, json!({"node_path": "Épée2"}));
}

fn a_bad_child_adds_nothing(t: &Stage) {
    let with = |child: Json| json!({"parent_path": ".", "node_type": "Node", "children": [child]});
    let error = t.refused("add_node", with(json!({"node_type": "Sprit2D"})), "not_found");
    assert_holds(&error["hint"], "Sprite2D");
    let child = json!({"node_type": "Node2D", "properties": {"position": "banana"}});
    t.refused("add_node", with(child), "invalid_value");
    t.refused("add_node", with(json!({"node_type": "Resource"})), "not_found");
    t.refused("add_node", with(json!({"node_type": "CanvasItem"})), "invalid_argument");
}

fn deletes_nodes(t: &Stage) {
    family(t);
    t.ok("connect_signal", connection("A/Inner", "C"));
    t.ok("connect_signal", connection("C", "A"));
    t.refused("delete_node", json!({"node_path": "."}), "not_editable");
    t.refused("delete_node", json!({"node_paths": ["B", "Nobody"]}), "node_not_found");
    assert_has(&t.edit("delete_node", json!({"node_path": "B"})), json!({"deleted_path": "B"}));
    t.ok("undo", json!({}));
    t.edit("delete_node", json!({"node_paths": ["A/Inner", "B", "A"]}));
    assert_lacks(t.saved(), "[connection");
    t.reopen();
    assert_eq!(t.children("."), json!(["C"]));
}

fn duplicates_a_subtree(t: &Stage) {
    family(t);
    t.set("A/Inner", "position", json!([3, 4]));
    let reply = t.edit("duplicate_node", json!({"node_path": "A", "new_name": "Twin"}));
    assert_has(&reply, json!({"new_node_path": "Twin", "new_name": "Twin"}));
    t.gives("duplicate_node", json!({"node_path": "C"}), json!({"new_name": "C2"}));
    assert_holds(t.saved(), "parent=\"Twin\"]\nposition = Vector2(3, 4)");
    t.reopen();
    assert_eq!(t.children("."), json!(["A", "Twin", "B", "C", "C2"]));
}

fn moves_and_reorders(t: &Stage) {
    family(t);
    let looped = json!({"node_path": "A", "new_parent_path": "A/Inner"});
    t.refused("move_node", looped, "invalid_argument");
    let reply = t.edit("move_node", json!({"node_path": "A", "new_parent_path": "B"}));
    assert_has(&reply, json!({"new_path": "B/A"}));
    t.edit("move_node", json!({"node_path": "C", "new_parent_path": ".", "index": 0}));
    t.reopen();
    assert_eq!(t.children("."), json!(["C", "B"]));
    assert_eq!(t.children("B/A"), json!(["Inner"]));
}

fn renames(t: &Stage) {
    family(t);
    let reply = t.edit("rename_node", json!({"node_path": "A", "new_name": "Héro"}));
    assert_has(&reply, json!({"old_name": "A", "new_name": "Héro", "new_path": "Héro"}));
    assert_holds(t.saved(), "[node name=\"Inner\" type=\"Node2D\" parent=\"Héro\"]");
    t.refused("rename_node", json!({"node_path": "B", "new_name": "a/b"}), "invalid_argument");
}

fn references_follow_a_renamed_or_moved_node(t: &Stage) {
    family(t);
    t.add("Remote", "RemoteTransform2D");
    t.set("Remote", "remote_path", json!("../A/Inner"));
    t.script("C", "~/c.gd", "extends Node2D\n@export var route: Array[NodePath]\n");
    t.set("C", "route", json!(["../A:position:x", "../Nobody"]));
    t.add("Player", "AnimationPlayer");
    t.user(
        "var clip := Animation.new()\nvar clips := AnimationLibrary.new()\n\
         clip.track_set_path(clip.add_track(Animation.TYPE_VALUE), 'A/Inner:position')\n\
         clips.add_animation('walk', clip)\nuser.node('Player').add_animation_library('', clips)",
    );
    t.ok("connect_signal", connection("A/Inner", "C"));
    t.edit("rename_node", json!({"node_path": "A", "new_name": "Z"}));
    t.edit("move_node", json!({"node_path": "Z", "new_parent_path": "B"}));
    t.edit("move_node", json!({"node_path": "Remote", "new_parent_path": "B"}));
    for line in [
        "from=\"B/Z/Inner\" to=\"C\"",
        "remote_path = NodePath(\"../Z/Inner\")",
        "[NodePath(\"../B/Z:position:x\"), NodePath(\"../Nobody\")]",
        "tracks/0/path = NodePath(\"B/Z/Inner:position\")",
    ] {
        assert_holds(t.saved(), line);
    }
}

fn knows_parents_and_children(t: &Stage) {
    family(t);
    let a = json!({"name": "A", "type": "Node2D", "path": "A"});
    t.gives("get_node_parent", json!({"node_path": "A/Inner"}), json!({"parent": a}));
    t.gives("get_node_parent", json!({"node_path": "."}), json!({"parent": null, "is_root": true}));
    let page = json!({"children": [a], "total": 3, "truncated": true});
    t.gives("get_node_children", json!({"node_path": ".", "max_results": 1}), page);
}

fn takes_every_spelling_of_a_path(t: &Stage) {
    family(t);
    t.set("A/Inner", "unique_name_in_owner", json!(true));
    for (spelling, path) in
        [("Main", "."), ("/root/Main", "."), ("/root/Main/A", "A"), ("%Inner", "A/Inner")]
    {
        t.gives("get_node_groups", json!({"node_path": spelling}), json!({"node_path": path}));
    }
    for outside in ["..", "/root"] {
        t.err("get_node_groups", json!({"node_path": outside}), "node_not_found");
    }
    let error = t.err("get_node_groups", json!({"node_path": "A/Iner"}), "node_not_found");
    assert_holds(&error["hint"], "A/Inner");
}

fn joins_and_leaves_groups(t: &Stage) {
    let member = json!({"node_path": ".", "group_name": "foes"});
    t.edit("add_to_group", member.clone());
    assert_holds(t.saved(), "groups=[\"foes\"]");
    t.refused("add_to_group", member.clone(), "already_exists");
    t.reopen();
    t.gives("get_node_groups", json!({"node_path": "."}), json!({"groups": ["foes"]}));
    t.edit("remove_from_group", member.clone());
    assert_lacks(t.saved(), "foes");
    t.refused("remove_from_group", member, "not_found");
}

fn connects_and_disconnects(t: &Stage) {
    family(t);
    let link = connection("A", "B");
    for key in ["signal_name", "callback_name"] {
        let mut wrong = link.clone();
        wrong[key] = json!("nothing");
        t.refused("connect_signal", wrong, "not_found");
    }
    t.edit("connect_signal", link.clone());
    let line = "[connection signal=\"hidden\" from=\"A\" to=\"B\" method=\"queue_redraw\"]";
    assert_holds(t.saved(), line);
    t.refused("connect_signal", link.clone(), "already_exists");
    t.reopen();
    let signals = t.ok("get_node_signals", json!({"node_path": "A"}));
    let listeners = json!({"connections": [{"target": "B", "method": "queue_redraw"}]});
    assert_has(entry(&signals["signals"], "name", "hidden"), listeners);
    assert_lacks(signals, "Editor");
    t.edit("disconnect_signal", link.clone());
    assert_lacks(t.saved(), "[connection");
    t.refused("disconnect_signal", link, "not_found");
}

fn a_rename_lists_the_playtests_that_it_may_break(t: &Stage) {
    t.add("Thorns", "Node2D");
    t.script("Thorns", "~/thorns.gd", "extends Node2D\nvar pricks := 0\n");
    t.file("~/a.playtest.json", r#"{"version": 1, "assertions": [{"expect": "$Thorns.pricks"}]}"#);
    let listed = || json!({"playtests_to_check": ["~/a.playtest.json"]});
    let symbol = json!({"script_path": "~/thorns.gd", "symbol": "pricks", "new_name": "stabs"});
    t.gives("rename_symbol", symbol, listed());
    t.gives("rename_node", json!({"node_path": "Thorns", "new_name": "Briar"}), listed());
    let back = json!({"node_path": "Briar", "new_name": "Thorns"});
    t.gives("rename_node", back, json!({"playtests_to_check": null}));
    t.gives("bulk_rename", json!({"match": "Thorns", "replacement": "Briar"}), listed());
    // Other tests in this editor run every playtest that they find.
    t.ok("delete_file", json!({"path": "~/a.playtest.json"}));
}
