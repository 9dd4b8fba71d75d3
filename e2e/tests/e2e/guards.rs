//! What keeps the editor alive and the project whole when a call goes wrong.

use godot_mcp_e2e::Client;

use crate::support::*;

tests! {
    shared: every_kind_of_endless_code_ends, a_panic_is_an_error_and_rolls_back,
        status_names_a_busy_main_thread, a_dialog_is_named_and_blocks_no_call,
        read_only_mode_changes_nothing, the_rate_limit_refuses_a_flood;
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
        let error = t.err("execute_script", json!({"code": code, "timeout": 0.2}), "timeout");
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
    let code = "FileAccess.open('~/begun', FileAccess.WRITE).close()\nwhile not FileAccess.file_exists('~/go'): OS.delay_msec(5)";
    let call = other.client.send("execute_script", t.args(json!({"code": code, "timeout": 60})));
    t.wait_until("the call to begin", || t.exists("~/begun"));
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
    let mut server = t.editor.sandbox().server();
    server.env(variable, value);
    Client::start(server, variable).unwrap()
}

fn read_only_mode_changes_nothing(t: &Stage) {
    let client = client_with(t, "GODOT_MCP_READ_ONLY", "1");
    let listed = client.request("tools/list", json!({})).unwrap();
    let listed = column(&listed["tools"], "name");
    for spec in godot_mcp_protocol::catalog::all().filter(|spec| spec.name != "batch") {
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
