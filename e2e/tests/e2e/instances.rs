//! Scenes inside scenes, where an edit is most easily lost on saving.

use crate::support::*;

tests! {
    shared: instantiates_a_scene, a_scene_cannot_hold_itself, an_inner_property_survives,
        an_inner_connection_survives, an_inner_child_and_group_survive,
        inherited_nodes_keep_their_place, a_duplicate_stays_an_instance, a_missing_instance_is_kept,
        an_instance_follows_its_rewritten_file;
}

/// Gives the arguments that put `~/foe.tscn`, which has a child `Eye`, in the main scene.
fn foe(t: &Stage) -> Json {
    t.scene("Foe", "~/foe.tscn");
    t.add("Eye", "Sprite2D");
    t.ok("close_scene", json!({"save": true}));
    t.open("~/main.tscn");
    json!({"scene_path": "~/foe.tscn", "parent_path": ".", "node_name": "Foe"})
}

fn instantiates_a_scene(t: &Stage) {
    let mut args = foe(t);
    args["properties"] = json!({"position": [5, 6]});
    assert_has(&t.edit("instantiate_scene", args), json!({"node_path": "Foe"}));
    let text = t.saved();
    assert_holds(&text, "[node name=\"Foe\" parent=\".\" instance=ExtResource(");
    assert_holds(&text, "position = Vector2(5, 6)");
    assert_lacks(&text, "Eye");
}

fn a_scene_cannot_hold_itself(t: &Stage) {
    t.ok("instantiate_scene", foe(t));
    let mut main = json!({"scene_path": "~/main.tscn", "parent_path": "."});
    t.refused("instantiate_scene", main.clone(), "invalid_argument");
    main["scene"] = json!("~/foe.tscn");
    t.err("instantiate_scene", main, "invalid_argument");
}

fn an_inner_property_survives(t: &Stage) {
    t.ok("instantiate_scene", foe(t));
    let flip = json!({"node_path": "Foe/Eye", "property": "flip_h", "value": true});
    assert_has(&t.edit("set_node_property", flip), json!({"editable_children": ["Foe"]}));
    t.reopen();
    assert_eq!(t.get("Foe/Eye", "flip_h"), true);
    assert_lacks(t.read("~/foe.tscn"), "flip_h");
}

fn an_inner_connection_survives(t: &Stage) {
    t.ok("instantiate_scene", foe(t));
    let link = json!({
        "source_node_path": "Foe/Eye", "signal_name": "hidden",
        "target_node_path": ".", "callback_name": "hide",
    });
    assert_has(&t.edit("connect_signal", link), json!({"editable_children": ["Foe"]}));
    t.reopen();
    assert_eq!(
        t.user("return user.node('Foe/Eye').hidden.is_connected(user.node('.').hide)"),
        true
    );
}

fn an_inner_child_and_group_survive(t: &Stage) {
    t.ok("instantiate_scene", foe(t));
    t.edit("add_node", json!({"parent_path": "Foe/Eye", "node_type": "Timer"}));
    t.edit("add_to_group", json!({"node_path": "Foe/Eye", "group_name": "eyes"}));
    t.reopen();
    assert_eq!(t.children("Foe/Eye"), json!(["Timer"]));
    t.gives("get_node_groups", json!({"node_path": "Foe/Eye"}), json!({"groups": ["eyes"]}));
}

fn inherited_nodes_keep_their_place(t: &Stage) {
    t.ok("instantiate_scene", foe(t));
    t.refused("delete_node", json!({"node_path": "Foe/Eye"}), "not_editable");
    t.refused("rename_node", json!({"node_path": "Foe/Eye", "new_name": "Ear"}), "not_editable");
    t.refused("move_node", json!({"node_path": "Foe/Eye", "new_parent_path": "."}), "not_editable");
    t.set("Foe/Eye", "flip_h", json!(true));
    t.edit("delete_node", json!({"node_path": "Foe"}));
}

fn a_duplicate_stays_an_instance(t: &Stage) {
    t.ok("instantiate_scene", foe(t));
    t.set("Foe/Eye", "flip_h", json!(true));
    t.edit("duplicate_node", json!({"node_path": "Foe"}));
    assert_holds(t.saved(), "[node name=\"Foe2\" parent=\".\" instance=ExtResource(");
    t.reopen();
    assert_eq!(t.children("Foe2"), json!(["Eye"]));
    assert_eq!(t.get("Foe2/Eye", "flip_h"), true);
}

/// For a scene that is closed and for one that is open when its instance goes.
fn a_missing_instance_is_kept(t: &Stage) {
    t.file("~/part.tscn", "[gd_scene format=3]\n\n[node name=\"Part\" type=\"Node2D\"]\n");
    t.ok(
        "instantiate_scene",
        json!({"scene_path": "~/part.tscn", "parent_path": ".", "properties": {"z_index": 4}}),
    );
    t.saved();
    let text = t.read("~/main.tscn");
    std::fs::remove_file(t.editor.sandbox().path(&t.expand("~/part.tscn"))).unwrap();
    t.add("A", "Node");
    assert_holds(t.err("save_scene", json!({}), "file_not_found"), "~/part.tscn");
    ["part.tscn", "Returning: err"].iter().for_each(|part| t.editor.expect_error(part));
    let found = t.ok("find_by_node_type", json!({"node_type": "Node"}));
    assert_holds(&found["unreadable"], "~/main.tscn");
    assert_holds(t.ok("close_scene", json!({"discard": true})), "no backup");
    let add = json!({"scene": "~/main.tscn", "parent_path": ".", "node_type": "Node"});
    assert_has(&t.err("add_node", add, "file_not_found"), json!({"open_dialog": null}));
    assert_eq!(t.read("~/main.tscn"), text);
}

fn an_instance_follows_its_rewritten_file(t: &Stage) {
    t.ok("instantiate_scene", foe(t));
    for name in ["Ear", "Nose"] {
        let text = t.read("~/foe.tscn");
        let old = if name == "Ear" { "Eye" } else { "Ear" };
        t.file("~/foe.tscn", &text.replace(old, name));
        assert_eq!(t.children("Foe"), json!([name]));
    }
    t.ok("undo", json!({}));
    assert_eq!(t.children("Foe"), json!(["Ear"]));
    let text = t.read("~/foe.tscn");
    for z_index in [3, 4] {
        t.write_outside("~/foe.tscn", &format!("{text}z_index = {z_index}\n"));
        assert_eq!(t.get("Foe/Ear", "z_index"), z_index);
    }
    assert_lacks(t.saved(), "z_index");
}
