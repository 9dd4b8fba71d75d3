//! What can be had back after an overwrite, a deletion or a crash.

use std::sync::Arc;

use anyhow::Result;
use godot_mcp_e2e::Sandbox;

use crate::support::*;

tests! {
    shared: an_overwritten_file_is_restored_as_one_step, discarded_edits_can_be_had_back,
        a_read_only_file_stays_and_permissions_survive, a_copy_leaves_the_uid_to_its_original,
        a_deleted_file_comes_back_with_its_sidecars, a_replaced_resources_edits_are_kept;
    alone: unsaved_edits_and_backups_outlive_a_crash, a_full_disk_leaves_the_old_file_whole;
}

fn newest(t: &Stage, path: &str) -> Json {
    t.ok("restore_backup", json!({"path": path}))["backups"][0].clone()
}

fn an_overwritten_file_is_restored_as_one_step(t: &Stage) {
    t.write_outside("~/notes.txt", "\u{feff}the owner's\r\n");
    t.file("~/notes.txt", "the tool's\n");
    let backup = newest(t, "~/notes.txt");
    assert_has(&backup, json!({"path": "~/notes.txt", "reason": "overwritten"}));
    t.edit("restore_backup", json!({"id": backup["id"]}));
    assert_eq!(t.read("~/notes.txt"), "\u{feff}the owner's\r\n");
    t.refused("restore_backup", json!({"id": "../1"}), "not_found");
}

fn discarded_edits_can_be_had_back(t: &Stage) {
    t.add("Dropped", "Timer");
    t.ok("close_scene", json!({"discard": true}));
    t.ok("restore_backup", json!({"id": newest(t, "~/main.tscn")["id"]}));
    t.open("~/main.tscn");
    assert_eq!(t.children("."), json!(["Dropped"]));
}

fn a_read_only_file_stays_and_permissions_survive(t: &Stage) {
    t.file("~/a.txt", "a");
    let files = ["~/a.txt", "~/main.tscn"].map(|file| t.editor.sandbox().path(&t.expand(file)));
    let permissions = || files.each_ref().map(|file| file.metadata().unwrap().permissions());
    let set = |all: [std::fs::Permissions; 2]| {
        files.iter().zip(all).for_each(|(file, p)| std::fs::set_permissions(file, p).unwrap())
    };
    #[cfg(unix)]
    set([0o750, 0o640].map(std::os::unix::fs::PermissionsExt::from_mode));
    let own = permissions();
    t.file("~/a.txt", "b");
    t.add("A", "Node");
    let saved = t.saved();
    assert_eq!(permissions(), own);

    set(own.clone().map(|mut locked| {
        locked.set_readonly(true);
        locked
    }));
    t.add("B", "Node");
    assert_holds(t.err("save_scene", json!({}), "io"), "read-only");
    t.err("write_file", json!({"path": "~/a.txt", "content": "c", "overwrite": true}), "io");
    assert_eq!(t.read("~/a.txt"), "b");
    assert_lacks(t.read("~/main.tscn"), "name=\"B\"");
    set(own);
    assert_ne!(t.saved(), saved);
}

fn unsaved_edits_and_backups_outlive_a_crash(sandbox: &Arc<Sandbox>) -> Result<()> {
    let editor = Launch::headless().start(sandbox)?;
    let client = sandbox.client("tester")?;
    let backups = |path| client.ok("restore_backup", json!({"path": path}))["backups"].clone();
    client.ok("create_scene", json!({"name": "Gone", "root_type": "Node"}));
    client.ok("delete_scene", json!({"scene_path": "res://Gone.tscn"}));
    client.ok("create_scene", json!({"name": "Main", "root_type": "Node"}));
    let header = sandbox.read("Main.tscn")?.lines().next().map(String::from);
    client.ok("add_node", json!({"parent_path": ".", "node_type": "Timer"}));
    let copy =
        editor.wait_for("a copy of the scene", || Ok(backups("Main.tscn").get(0).cloned()))?;
    assert_has(&client.status(), json!({"problems": null}));
    for number in 0..60 {
        let note = json!({"path": "note.txt", "content": number.to_string(), "overwrite": true});
        client.ok("write_file", note);
    }
    editor.crash()?;

    let editor = Launch::headless().start(sandbox)?;
    let deleted = editor.wait_for("the editor", || {
        Ok(client.call("restore_backup", json!({"path": "Gone.tscn"})).ok())
    })?;
    assert_holds(&client.status()["problems"], copy["id"].as_str().unwrap());
    for id in [&copy["id"], &deleted["backups"][0]["id"]] {
        client.ok("restore_backup", json!({"id": id}));
    }
    assert_holds(sandbox.read("Main.tscn")?, "type=\"Timer\"");
    assert_eq!(sandbox.read("Main.tscn")?.lines().next(), header.as_deref());
    assert_holds(sandbox.read("Gone.tscn")?, "name=\"Gone\"");
    editor.quit()
}

/// A limit on the size of the editor's files cuts a write short as a full disk does. Windows has none.
fn a_full_disk_leaves_the_old_file_whole(blank: &Arc<Sandbox>) -> Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    let limited = blank.home().join("limited godot");
    // Four megabytes, in blocks of 512 bytes.
    std::fs::write(&limited, "#!/bin/sh\ntrap '' XFSZ\nulimit -f 8192\nexec \"$GODOT\" \"$@\"\n")?;
    assert!(blank.command("chmod").arg("+x").arg(&limited).status()?.success());
    let sandbox = Arc::new(Sandbox::at(blank.project())?.with_godot(limited));
    let editor = Launch::headless().with_user().start(&sandbox)?;
    let t = Stage::new(&editor, "full");
    let huge = "x".repeat(5 << 20);
    t.file("~/a.txt", "old");
    t.ok("create_resource", json!({"resource_class": "Resource", "resource_path": "~/a.tres"}));
    t.refused("write_file", json!({"path": "~/a.txt", "content": huge, "overwrite": true}), "io");
    t.refused("write_file", json!({"path": "~/new/b.txt", "content": huge}), "io");
    let renamed = json!({"resource_path": "~/a.tres", "properties": {"resource_name": huge}});
    t.refused("edit_resource", renamed, "io");

    let (files, old) = (t.saved_files(), t.read("~/main.tscn"));
    t.set(".", "editor_description", json!(huge));
    for args in [json!({}), json!({"scene_path": "~/copy.tscn"})] {
        assert_has(&t.err("save_scene", args, "io"), json!({"open_dialog": null}));
        assert!(t.read("~/main.tscn") == old && !t.exists("~/copy.tscn"));
        assert_has(&t.status(), json!({"unsaved": ["~/main.tscn"]}));
    }
    t.ok("undo", json!({}));
    assert!(t.saved_files() == files, "no draft is left behind");
    editor.quit()
}

fn a_copy_leaves_the_uid_to_its_original(t: &Stage) {
    const UID: &str = "uid://cw4j6y1p0l5d2";
    let first = format!("[gd_resource type=\"Gradient\" format=3 uid=\"{UID}\"]\n\n[resource]\n");
    t.file("~/fade.tres", &first);
    t.file("~/fade.tres", &format!("{first}interpolation_mode = 2\n"));
    t.ok("restore_backup", json!({"id": newest(t, "~/fade.tres")["id"], "path": "~/old.tres"}));
    assert_eq!(t.user(&format!("return ResourceUID.uid_to_path('{UID}')")), "~/fade.tres");
    assert_eq!(t.user("return load('~/old.tres').interpolation_mode"), 0);
}

fn a_deleted_file_comes_back_with_its_sidecars(t: &Stage) {
    t.script(".", "~/a.gd", "extends Node2D\n");
    t.file("~/a.svg", &square_svg(8));
    t.file("~/a.svg.import", &t.read("~/a.svg.import").replace("svg/scale=1.0", "svg/scale=2.0"));
    t.add_with(".", "Sprite2D", json!({"texture": "~/a.svg"}));
    for (path, sidecar) in [("~/a.gd", "~/a.gd.uid"), ("~/a.svg", "~/a.svg.import")] {
        let before = t.read(sidecar);
        t.ok("delete_file", json!({"path": path, "force": true}));
        assert!(!t.exists(sidecar));
        t.ok("restore_backup", json!({"id": newest(t, path)["id"]}));
        assert_eq!(t.read(sidecar), before);
    }
    let afresh =
        "return ResourceLoader.load('~/a.svg', '', ResourceLoader.CACHE_MODE_IGNORE).get_width()";
    assert_eq!(t.user(afresh), 16);
    t.ok("delete_file", json!({"path": "~/a.svg", "force": true}));
    t.file("~/a.svg", &square_svg(24));
    assert_eq!(t.user(afresh), 24);
}

fn a_replaced_resources_edits_are_kept(t: &Stage) {
    let text = "[gd_resource type=\"GradientTexture1D\" format=3]\n[sub_resource type=\"Gradient\" id=\"a\"]\n\
                [resource]\ngradient = SubResource(\"a\")\n";
    t.file("~/fade.tres", text);
    t.add_with(".", "Sprite2D", json!({"texture": "~/fade.tres"}));
    t.user("user.node('Sprite2D').texture.gradient.interpolation_mode = 2");
    t.file("~/fade.tres", &format!("{text}width = 8\n"));
    let listed = t.ok("restore_backup", json!({"path": "~/fade.tres"}));
    t.ok("restore_backup", json!({"id": entry(&listed["backups"], "reason", "deleted")["id"]}));
    assert_holds(t.read("~/fade.tres"), "interpolation_mode = 2");
}
