//! Files that other programs write while the editor has them loaded.

use crate::support::*;

tests! {
    shared: a_checkout_of_many_files_is_seen_by_the_next_call, a_loaded_resource_follows_its_file,
        an_instance_follows_its_file_under_unsaved_edits, a_broken_scene_file_leaves_the_tab_alone,
        saving_never_puts_typing_over_an_outside_edit, an_instance_under_an_instance_survives_changes_to_both, a_new_image_can_be_used_at_once,
        a_theme_is_reloaded_only_if_it_differs_and_as_one_change;
}

fn a_checkout_of_many_files_is_seen_by_the_next_call(t: &Stage) {
    t.add("A", "Node2D");
    t.script("A", "~/a.gd", "extends Node2D\n@export var old := 1\n");
    let scene = t.saved();
    for number in 0..200 {
        t.write_outside(&format!("~/new/{}/s{number}.gd", number % 9), "extends Node\n");
    }
    // The script sorts before the base that it needs, and the scene before both.
    t.write_outside("~/main.tscn", &format!("{scene}speed = 7\n"));
    t.write_outside("~/a.gd", "extends CheckedOutBase\n@export var speed := 1\n");
    t.write_outside(
        "~/z/base.gd",
        "class_name CheckedOutBase\nextends Node2D\n@export var armor := 3\n",
    );
    t.editor.expect_error("CheckedOutBase");
    t.editor.expect_error("Failed to load script");
    assert_eq!((t.get("A", "speed"), t.get("A", "armor")), (json!(7), json!(3)));
    assert!(t.exists("~/new/1/s199.gd.uid"));
}

fn a_loaded_resource_follows_its_file(t: &Stage) {
    let circle =
        |lines| format!("[gd_resource type=\"CircleShape2D\" format=3]\n\n[resource]\n{lines}");
    t.file("~/shape.tres", &circle("radius = 4.0\n"));
    t.add("A", "CollisionShape2D");
    t.set("A", "shape", json!("~/shape.tres"));
    for (lines, radius) in [("radius = 5.0\n", 5.0), ("", 10.0)] {
        t.write_outside("~/shape.tres", &circle(lines));
        assert_eq!(t.get("A", "shape:radius"), radius);
        t.saved();
        assert_eq!(t.read("~/shape.tres"), circle(lines));
    }

    t.user("user.node('A').shape.set('radius', 2.0)");
    t.write_outside("~/shape.tres", &circle("radius = 6.0\n"));
    assert_holds(t.err("save_scene", json!({}), "conflict"), "~/shape.tres");
    assert_holds(&t.status()["problems"], "~/shape.tres");
    assert_holds(t.read("~/shape.tres"), "6.0");
    t.ok("save_scene", json!({"overwrite": true}));
    assert_holds(t.read("~/shape.tres"), "radius = 2.0");
    let backups = t.ok("restore_backup", json!({"path": "~/shape.tres"}));
    t.ok("restore_backup", json!({"id": backups["backups"][0]["id"]}));
    assert_eq!(t.get("A", "shape:radius"), 6.0);
}

fn an_instance_follows_its_file_under_unsaved_edits(t: &Stage) {
    let part = "[gd_scene format=3]\n\n[node name=\"Part\" type=\"Node2D\"]\n";
    t.file("~/part.tscn", part);
    let args = json!({"scene_path": "~/part.tscn", "parent_path": ".", "node_name": "P", "properties": {"z_index": 4}});
    t.ok("instantiate_scene", args);
    t.write_outside(
        "~/part.tscn",
        &format!("{part}\n[node name=\"New\" type=\"Timer\" parent=\".\"]\n"),
    );
    assert_eq!(t.children("P"), json!(["New"]));
    assert_holds(&t.status()["unsaved"], "~/main.tscn");
    let saved = t.saved();
    assert_holds(&saved, "z_index = 4");
    assert_lacks(&saved, "Timer");
}

fn a_broken_scene_file_leaves_the_tab_alone(t: &Stage) {
    t.add("A", "Timer");
    let good = t.saved();
    t.editor.expect_error("main.tscn");
    t.editor.expect_error("Parse Error");
    t.editor.expect_error("Condition");
    t.write_outside(
        "~/main.tscn",
        &good.replace("[node name=\"A\"", "<<<<<<< ours\n[node name=\"A"),
    );
    let error = t.err("get_scene_tree", json!({}), "conflict");
    assert_has(&error, json!({"open_dialog": null}));
    t.write_outside("~/main.tscn", &good.replace("\"A\"", "\"B\""));
    assert_eq!(t.children("."), json!(["B"]));
}

fn saving_never_puts_typing_over_an_outside_edit(t: &Stage) {
    t.script(".", "~/a.gd", "extends Node2D\n");
    t.user("(await user.script_tab('~/a.gd')).insert_text('# typed\\n', 1, 0)");
    t.write_outside("~/a.gd", "extends Node2D\n# outside\n");
    for tool in ["save_scene", "play_scene"] {
        assert_holds(t.err(tool, json!({}), "conflict"), "~/a.gd");
    }
    assert_holds(t.read("~/a.gd"), "# outside");
    t.ok("save_scene", json!({"overwrite": true}));
    assert_holds(t.read("~/a.gd"), "# typed");
    let backups = t.ok("restore_backup", json!({"path": "~/a.gd"}));
    t.ok("restore_backup", json!({"id": backups["backups"][0]["id"], "path": "~/theirs.txt"}));
    assert_holds(t.read("~/theirs.txt"), "# outside");
}

fn a_new_image_can_be_used_at_once(t: &Stage) {
    t.add("A", "Sprite2D");
    for side in [8, 24] {
        t.write_outside("~/art/a.svg", &square_svg(side));
        t.set("A", "texture", json!("~/art/a.svg"));
        assert_eq!(t.user("return user.node('A').texture.get_width()"), side);
    }
}

fn an_instance_under_an_instance_survives_changes_to_both(t: &Stage) {
    let scene = |name| format!("[gd_scene format=3]\n\n[node name=\"{name}\" type=\"Node2D\"]\n");
    t.file("~/gun.gd", "extends Node2D\n");
    t.file("~/level.tscn", &scene("Level"));
    let script = "\n[ext_resource type=\"Script\" path=\"~/gun.gd\" id=\"1\"]\n\n[node";
    t.file(
        "~/player.tscn",
        &(scene("Player").replace("\n[node", script) + "script = ExtResource(\"1\")\n"),
    );
    t.ok("instantiate_scene", json!({"scene_path": "~/level.tscn", "parent_path": "."}));
    t.ok("instantiate_scene", json!({"scene_path": "~/player.tscn", "parent_path": "level", "properties": {"z_index": 4}}));
    let saved = t.saved();
    for file in ["~/level.tscn", "~/player.tscn"] {
        t.write_outside(file, &format!("{}visible = false\n", t.read(file)));
    }
    assert_eq!([t.get("level", "visible"), t.get("level/player", "visible")], [false, false]);
    assert_eq!(t.saved(), saved);
    t.ok("move_file", json!({"path": "~/gun.gd", "new_path": "~/weapons/weapon.gd"}));
    assert_eq!(t.saved(), saved);
}

fn a_theme_is_reloaded_only_if_it_differs_and_as_one_change(t: &Stage) {
    let theme = |size: u32| {
        let sizes = ["A", "B", "C"].map(|it| format!("{it}/font_sizes/font_size = {size}\n"));
        format!("[gd_resource type=\"Theme\" format=3]\n[resource]\n{}", sizes.concat())
    };
    t.file("~/a.tres", &theme(7));
    t.add("Panel", "Panel");
    t.set("Panel", "theme", json!("~/a.tres"));
    t.user("user.set_meta('changes', [])\nuser.node('Panel').theme.changed.connect(user.get_meta('changes').append.bind(1))");
    let seen = || {
        t.status();
        t.user("return [user.get_meta('changes').size(), user.node('Panel').theme.get_font_size('font_size', 'C')]")
    };
    t.user("ResourceSaver.save(user.node('Panel').theme)");
    assert_eq!(seen(), json!([0, 7]));
    t.write_outside("~/a.tres", &theme(9));
    assert_eq!(seen(), json!([1, 9]));
}
