//! The editor's state, selection, settings and log.

use crate::support::*;

tests! {
    shared: gives_its_status, gives_its_version_and_settings, selects_nodes, keeps_a_log,
        has_no_picture_without_a_window;
}

fn gives_its_status(t: &Stage) {
    t.add("A", "Node");
    let status = t.status();
    assert_has(&status, json!({"connected": true, "unsaved": ["~/main.tscn"]}));
    assert_holds(&status["clients"], "tester");
    t.saved();
    assert_has(&t.status(), json!({"unsaved": []}));
}

fn gives_its_version_and_settings(t: &Stage) {
    let engine = t.user("return Engine.get_version_info()");
    let parts = ["major", "minor", "patch", "string"].map(|key| (key, engine[key].clone()));
    t.gives("get_editor_version", json!({}), parts.into_iter().collect());
    let size = "text_editor/behavior/indent/size";
    let settings = json!({"settings": {size: 4}, "count": 1});
    t.gives("open_editor_settings", json!({"prefix": size}), settings);
    assert!(t.ok("open_editor_settings", json!({})).to_string().len() < 30_000);
}

fn selects_nodes(t: &Stage) {
    ["A", "B", "C"].into_iter().for_each(|path| t.add(path, "Node2D"));
    t.ok("select_node_in_editor", json!({"node_path": "C"}));
    let both = json!({"node_path": "A", "additional_paths": ["B"]});
    t.gives("select_node_in_editor", both, json!({"selected": ["A", "B"]}));
    t.refused("select_node_in_editor", json!({"node_path": "D"}), "node_not_found");
    let names = "await user.frames()\n\
                 return EditorInterface.get_selection().get_selected_nodes()\
                 .map(func(n): return n.name)";
    assert_eq!(t.user(names), json!(["A", "B"]));
    let selected = json!([{"path": "A", "type": "Node2D"}, {"path": "B"}]);
    let state =
        json!({"active_scene": "~/main.tscn", "selected_nodes": selected, "has_open_scene": true});
    t.gives("get_editor_state", json!({}), state);
}

fn keeps_a_log(t: &Stage) {
    t.editor.expect_error("loud");
    let since = t.ok("get_error_log", json!({}))["cursor"].clone();
    t.user("print('calm')\npush_warning('odd')\nfor i in 3:\n\tpush_error('loud')");
    let log = t.ok("get_error_log", json!({"since": since}));
    let loud = json!({"source": "editor", "level": "error", "message": "loud", "count": 3});
    assert_has(&log, json!({"problems": [{"level": "warning", "message": "odd"}, loud]}));
    assert_eq!(log["lines"][0], "[editor] calm");
    let last = json!({"lines": [log["lines"][2]]});
    t.gives("get_error_log", json!({"since": since, "filter": "errors"}), last.clone());
    t.gives("get_error_log", json!({"last_n_lines": 1}), last);
    t.gives("get_error_log", json!({"since": log["cursor"]}), json!({"total": 0}));
}

fn has_no_picture_without_a_window(t: &Stage) {
    t.refused("take_screenshot", json!({"save_path": "~/a.png"}), "no_display");
}
