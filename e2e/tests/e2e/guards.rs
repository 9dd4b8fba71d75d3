//! What keeps the editor alive and the project whole when a call goes wrong.

use godot_mcp_e2e::Client;

use crate::support::*;

tests! {
    shared: every_kind_of_endless_code_ends, a_panic_is_an_error_and_rolls_back,
        status_names_a_busy_main_thread, a_dialog_is_named_and_blocks_no_call,
        read_only_mode_changes_nothing, the_rate_limit_refuses_a_flood,
        secrets_stay_secret, text_stays_text;
}

fn every_kind_of_endless_code_ends(t: &Stage) {
    t.editor.expect_error("mcp_out_of_time");
    t.editor.expect_error("Stack overflow");
    t.editor.expect_error("Stack underflow");
    let endless = [
        "var list := [1]\nfor item: int in list:\n\tif item > 0:\n\t\tlist.append(item)",
        "pass\n\nfor i in 1 << 60: pass",
        "func _run():\n\ttwice(90)\nfunc twice(n): if n > 0: twice(n - 1); twice(n - 1)",
    ];
    for code in endless {
        let error = t.err("execute_script", json!({"code": code, "timeout": 1}), "timeout");
        assert_eq!(error["line"], 3, "{error}");
    }
    let error = t.err("execute_script", json!({"code": "func _run():\n\t_run()"}), "script_error");
    assert_holds(error, "Stack overflow");
    let finite = "var twice := func(n): return 2 * n\nvar sum := 0\nfor n in [1, 2].map(func(n): return n + 1):\n\tmatch n:\n\t\t2: sum += twice.call(n)\nreturn sum";
    t.gives("execute_script", json!({"code": finite}), json!({"result": 4}));
}

fn a_panic_is_an_error_and_rolls_back(t: &Stage) {
    t.editor.expect_error("panic");
    // The setter frees a node that the handler still means to use.
    t.file("~/a.gd", "@tool\nextends Node\n@export var wreck := false:\n\tset(value):\n\t\twreck = value\n\t\tif value: get_child(0).free()\n");
    let child = json!({"node_type": "Timer", "properties": {"one_shot": true}});
    let wrecker = json!({"parent_path": ".", "node_type": "Node", "properties": {"script": "~/a.gd", "wreck": true}, "children": [child]});
    let calls = json!([{"tool": "write_file", "args": {"path": "~/b.txt", "content": ""}}, {"tool": "add_node", "args": wrecker}]);
    t.refused("batch", json!({"calls": calls}), "internal");
    t.edit("add_node", json!({"parent_path": ".", "node_type": "Node"}));
}

fn status_names_a_busy_main_thread(t: &Stage) {
    let other = t.another("hog");
    let call = block_the_editor(&other);
    t.gives(
        "get_status",
        json!({}),
        json!({"connected": true, "busy": "running execute_script for 'hog'"}),
    );
    t.write_outside("~/go", "");
    other.client.receive(call).unwrap();
}

fn a_dialog_is_named_and_blocks_no_call(t: &Stage) {
    t.user("var dialog := AcceptDialog.new()\ndialog.title = 'Question'\nuser.set_meta('dialog', dialog)\nEditorInterface.popup_dialog_centered(dialog)");
    t.gives(
        "add_node",
        json!({"parent_path": ".", "node_type": "Node"}),
        json!({"open_dialog": "Question"}),
    );
    t.user(
        "user.get_meta('dialog').hide()\nuser.get_meta('dialog').queue_free()\nawait user.frames()",
    );
    t.gives("get_editor_state", json!({}), json!({"open_dialog": null}));
}

fn client_with(t: &Stage, variable: &str, value: &str) -> Client {
    t.editor.sandbox().client_with(variable, variable, value).unwrap()
}

fn read_only_mode_changes_nothing(t: &Stage) {
    let client = client_with(t, "GODOT_MCP_READ_ONLY", "1");
    let listed = client.request("tools/list", json!({})).unwrap();
    let listed = column(&listed["tools"], "name");
    let checked_by_arguments = ["batch", "call_tool", "remember"];
    for spec in
        godot_mcp_protocol::catalog::all().filter(|it| !checked_by_arguments.contains(&it.name))
    {
        assert_eq!(listed.as_array().unwrap().contains(&json!(spec.name)), spec.is_read_only());
        if !spec.is_read_only() {
            assert_holds(client.err(spec.name, json!({}), "unknown_tool"), "READ_ONLY");
        }
    }
    let add = json!({"tool": "add_node", "args": {"parent_path": ".", "node_type": "Node"}});
    client.err("batch", json!({"calls": json!([add]).to_string()}), "unknown_tool");
    client.ok("batch", json!({"calls": [{"tool": "get_scene_tree"}]}));
    assert_eq!(t.children("."), json!([]));
}

fn the_rate_limit_refuses_a_flood(t: &Stage) {
    let client = client_with(t, "GODOT_MCP_RATE_LIMIT", "5");
    let sent: Vec<_> = (0..200)
        .map(|_| client.send("add_node", json!({"parent_path": ".", "node_type": "Node"})))
        .collect();
    let done = sent.into_iter().filter_map(|call| client.receive(call).ok()).count();
    assert!((5..200).contains(&done), "{done}");
    assert_eq!(t.children(".").as_array().unwrap().len(), done);
}

fn secrets_stay_secret(t: &Stage) {
    const SECRET: &str = "swordfish";
    let mut files = vec!["~/release.keystore", "~/export_credentials.cfg"];
    files.iter().for_each(|file| t.write_outside(file, &format!("password=\"{SECRET}\"\n")));
    #[cfg(unix)]
    {
        let link = t.editor.sandbox().path(&t.expand("~/link.cfg"));
        std::os::unix::fs::symlink("export_credentials.cfg", link).unwrap();
        files.push("~/link.cfg");
    }
    for path in &mut files {
        t.err("read_file", json!({"path": path}), "invalid_path");
        t.err("copy_file", json!({"path": path, "new_path": "~/copy.cfg"}), "invalid_path");
        let edits = json!([{"old_text": "passwrd=", "new_text": ""}]);
        for (tool, args) in [
            ("read_script", json!({"script_path": path})),
            ("patch_script", json!({"script_path": path, "edits": edits})),
            ("execute_script", json!({"script_path": path})),
        ] {
            assert_lacks(t.client.call(tool, t.args(args)).unwrap_err(), SECRET);
        }
    }
    t.gives("search_files", json!({"query": SECRET, "type": "content"}), json!({"results": []}));
    t.file(files[0], "replaced");
    let id = t.ok("restore_backup", json!({"path": files[0]}))["backups"][0]["id"].take();
    t.err("restore_backup", json!({"id": id, "path": "~/plain.txt"}), "invalid_path");

    let setting = "export/android/debug_keystore_pass";
    let hidden = json!({"settings": {setting: "<hidden>"}});
    t.gives("open_editor_settings", json!({"prefix": setting}), hidden);

    t.ok("play_scene", json!({}));
    let arguments = t.eval("[OS.get_cmdline_args(), OS.get_cmdline_user_args()]").to_string();
    assert_lacks(&arguments, "ws://");
    let replies = ["get_status", "get_error_log"].map(|tool| t.ok(tool, json!({})).to_string());
    let said = [t.editor.output(), t.client.stderr(), arguments, replies.concat()].concat();
    assert_lacks(said, &t.editor.sandbox().instances()[0].token);
}

fn text_stays_text(t: &Stage) {
    let text = "a\"]\n[node name=\"x\\\r\t; é漢\u{202e} %s $1 {}";
    let name = "é 漢 [x] = 'y' \\";
    let label = json!({"parent_path": ".", "node_type": "Label", "node_name": name, "properties": {"text": text}});
    t.edit("add_node", label);
    t.edit("add_to_group", json!({"node_path": name, "group_name": "g \"h\" \\ é"}));
    t.edit("set_project_setting", json!({"setting_path": "odd/text", "value": text}));
    t.reopen();
    assert_eq!((t.children("."), t.get(name, "text")), (json!([name]), json!(text)));
    let afresh = "var file := ConfigFile.new()\nfile.load('res://project.godot')\n\
                  return [file.get_value('odd', 'text'), user.node('.').get_child(0).get_groups().filter(func(g): return g.begins_with('g'))]";
    assert_eq!(t.user(afresh), json!([text, ["g \"h\" \\ é"]]));
}
