//! Undo and redo, among the user's steps and other clients'.

use crate::support::*;

tests! {
    shared: several_steps_across_scenes_and_files, the_users_step_is_never_undone,
        another_clients_step_is_theirs_until_it_leaves, a_file_changed_since_is_kept,
        a_snippets_step_is_the_callers, undo_goes_on_past_a_save, the_users_undo_goes_on_past_a_save,
        undo_stops_where_steps_are_lost, a_write_tells_whose_history_it_ends;
    windowed: interleaves_with_the_keyboard;
}

fn several_steps_across_scenes_and_files(t: &Stage) {
    let before = t.saved();
    t.add("A", "Node2D");
    t.file("~/a.txt", "a");
    t.set("A", "visible", json!(false));
    let after = t.saved();
    let undone = json!({"undone": ["MCP: Set Property", "MCP: Write File", "MCP: Add Node"]});
    t.gives("undo", json!({"steps": 3}), undone);
    assert_eq!((t.saved(), t.exists("~/a.txt")), (before, false));
    t.ok("redo", json!({"steps": 3}));
    assert_eq!((t.saved(), t.read("~/a.txt")), (after, "a".into()));
    t.refused("redo", json!({}), "not_found");
}

fn the_users_step_is_never_undone(t: &Stage) {
    t.add("A", "Node2D");
    t.user("user.edit('A', 'position', Vector2(7, 7))");
    assert_holds(t.refused("undo", json!({}), "conflict"), "By hand");
}

fn another_clients_step_is_theirs_until_it_leaves(t: &Stage) {
    t.add("Mine", "Node");
    let other = t.another("other");
    other.add("Theirs", "Node");
    t.refused("undo", json!({}), "conflict");
    other.client.close().unwrap();
    let clients = || t.ok("get_status", json!({}))["clients"].to_string();
    t.wait_until("the other client to leave", || !clients().contains("other"));
    t.ok("undo", json!({}));
    assert_eq!(t.children("."), json!(["Mine"]));
}

fn a_file_changed_since_is_kept(t: &Stage) {
    t.file("~/a.txt", "by tool");
    t.write_outside("~/a.txt", "by hand");
    t.refused("undo", json!({}), "conflict");
}

fn a_snippets_step_is_the_callers(t: &Stage) {
    let code = "var root := EditorInterface.get_edited_scene_root()\n\
                var steps := EditorInterface.get_editor_undo_redo()\n\
                steps.create_action('Raise', 0, root)\n\
                steps.add_do_property(root, 'z_index', 2)\n\
                steps.add_undo_property(root, 'z_index', 0)\n\
                steps.commit_action()";
    t.ok("execute_script", json!({"code": code}));
    assert_holds(t.saved(), "z_index = 2");
    t.gives("undo", json!({}), json!({"undone": ["Raise"]}));
    assert_lacks(t.saved(), "z_index");
}

fn interleaves_with_the_keyboard(t: &Stage) {
    let ctrl_z = || t.user("await user.shortcut(KEY_Z)");
    let ctrl_shift_z = || t.user("await user.shortcut(KEY_Z, true)");
    t.user("EditorInterface.set_main_screen_editor('2D')");
    let empty = t.saved();
    t.add("A", "Node2D");
    t.file("~/a.txt", "a");
    t.add("B", "Node2D");
    t.user("user.edit('B', 'z_index', 4)");
    let full = t.saved();

    ctrl_z();
    assert_eq!(t.get("B", "z_index"), 0);
    t.gives("undo", json!({}), json!({"undone": ["MCP: Add Node"]}));
    ctrl_z();
    assert_eq!((t.children("."), t.exists("~/a.txt")), (json!(["A"]), false));
    ctrl_z();
    assert_eq!(t.saved(), empty);

    t.gives("redo", json!({}), json!({"redone": ["MCP: Add Node"]}));
    ctrl_shift_z();
    assert_eq!(t.read("~/a.txt"), "a");
    t.ok("redo", json!({}));
    ctrl_shift_z();
    assert_eq!(t.saved(), full);
}

fn undo_goes_on_past_a_save(t: &Stage) {
    t.scene("Level", "~/level.tscn");
    t.add("A", "Node");
    t.ok("save_scene", json!({}));
    let undone = json!({"undone": ["MCP: Add Node", "MCP: Create Scene"]});
    t.gives("undo", json!({"steps": 2}), undone);
    assert!(!t.exists("~/level.tscn"));

    t.ok("redo", json!({}));
    let empty = t.read("~/level.tscn");
    t.open("~/level.tscn");
    t.user("user.edit('.', 'z_index', 3)");
    t.open("~/main.tscn");
    t.err("undo", json!({}), "conflict");
    assert_eq!(t.read("~/level.tscn"), empty, "the user's edit is neither saved nor dropped");
}

fn the_users_undo_goes_on_past_a_save(t: &Stage) {
    let ctrl_z = || t.user("await user.shortcut(KEY_Z)");
    t.user("EditorInterface.set_main_screen_editor('2D')");
    t.scene("Level", "~/level.tscn");
    t.add("A", "Node");
    t.ok("save_scene", json!({}));
    ctrl_z();
    assert_eq!(t.children("."), json!([]));
    ctrl_z();
    t.wait_until("the scene's file to go", || !t.exists("~/level.tscn"));
    t.gives("redo", json!({}), json!({"redone": ["MCP: Create Scene"]}));
    assert_lacks(t.read("~/level.tscn"), "\"A\"");
}

fn undo_stops_where_steps_are_lost(t: &Stage) {
    let use_new_script = |name: &str| {
        let script = format!("~/{name}.gd");
        t.file(&script, "extends Node\n");
        let node =
            json!({"parent_path": ".", "node_type": "Node", "properties": {"script": script}});
        t.ok("add_node", node);
        script
    };
    // Discarded edits need nothing.
    let script = use_new_script("discarded");
    t.ok("close_scene", json!({"discard": true}));
    t.ok("undo", json!({}));
    assert!(!t.exists(&script));

    t.open("~/main.tscn");
    let script = use_new_script("saved");
    t.reopen();
    assert_holds(t.err("undo", json!({}), "conflict"), "skip_lost");
    assert!(t.exists(&script));

    t.file("~/part.tscn", "[gd_scene format=3]\n\n[node name=\"Part\" type=\"Node2D\"]\n");
    t.ok("instantiate_scene", json!({"scene_path": "~/part.tscn", "parent_path": "."}));
    t.saved();
    t.file("~/note.txt", "a");
    t.add("Rebuilt", "Node");
    assert_holds(
        &t.ok("move_file", json!({"path": "~/part.tscn", "new_path": "~/moved.tscn"}))["reloaded"],
        "main",
    );
    assert_has(
        &t.err("undo", json!({"steps": 2}), "conflict"),
        json!({"undone": ["MCP: Move File"]}),
    );
    assert!(t.exists("~/note.txt"));
    t.ok("undo", json!({"skip_lost": true}));
    assert!(!t.exists("~/note.txt"));
}

fn a_write_tells_whose_history_it_ends(t: &Stage) {
    let save_part = || t.ok("save_scene", json!({"scene": "~/part.tscn"}))["ends_undo_of"].take();
    let has_scene_steps = || {
        t.open("~/main.tscn");
        t.user("return user.history()").to_string().contains("MCP: Add Node")
    };
    t.scene("Part", "~/part.tscn");
    t.open("~/main.tscn");
    t.add("A", "Node");
    assert_eq!((save_part(), has_scene_steps()), (Json::Null, true));

    t.ok("instantiate_scene", json!({"scene_path": "~/part.tscn", "parent_path": "."}));
    assert_eq!((save_part(), has_scene_steps()), (json!(["~/main.tscn"]), false));
    assert_eq!(save_part(), Json::Null);

    t.open("~/main.tscn");
    t.add("B", "Node");
    t.saved();
    let write =
        json!({"path": "~/main.tscn", "content": t.read("~/main.tscn") + "\n", "overwrite": true});
    t.gives("write_file", write, json!({"ends_undo_of": ["~/main.tscn"]}));
    assert!(!has_scene_steps());
}
