//! Writing, checking and reading scripts.

use crate::support::*;

tests! {
    shared: creates_and_reads, edits_lines_and_keeps_line_ends, attaches, reports_diagnostics,
        validates_without_writing, outlines_and_searches, the_next_call_sees_new_code,
        reloads_outside_edits, an_open_tab_follows_an_edit, unsaved_typing_is_a_conflict,
        many_classes_and_saves_at_once;
}

const BROKEN: &str = "extends Node\n\nfunc f() -> void:\n\tmissing_name()\n";

fn creates_and_reads(t: &Stage) {
    let stub = json!({"script_path": "~/a/stub.gd", "extends_type": "Area2D"});
    assert_has(&t.edit("create_script", stub.clone()), json!({"valid": true}));
    let text = t.read("~/a/stub.gd");
    assert_holds(&text, "extends Area2D");
    t.gives("read_script", json!({"script_path": "~/a/stub.gd"}), json!({"content": text}));
    assert_holds(t.refused("create_script", stub, "already_exists"), "exists");
    t.refused("create_script", json!({"script_path": "~/a.txt"}), "invalid_path");
}

fn edits_lines_and_keeps_line_ends(t: &Stage) {
    t.write_outside("~/a.gd", "extends Node\r\nvar a := 1\r\nvar b := 2\r\n");
    let lines = |first: u32, last: u32| json!({"script_path": "~/a.gd", "content": "var c := 3\nvar d := 4", "start_line": first, "end_line": last});
    t.ok("reload_scripts", json!({}));
    t.refused("edit_script", lines(8, 9), "invalid_argument");
    t.edit("edit_script", lines(2, 2));
    assert_eq!(t.read("~/a.gd"), "extends Node\r\nvar c := 3\r\nvar d := 4\r\nvar b := 2\r\n");
    t.refused("edit_script", json!({"script_path": "~/b.gd", "content": ""}), "file_not_found");
}

fn attaches(t: &Stage) {
    t.add("Clock", "Timer");
    let reply = t.edit("attach_script", json!({"node_path": "Clock", "script_path": "~/clock.gd"}));
    assert_has(&reply, json!({"created_file": true}));
    assert_holds(t.read("~/clock.gd"), "extends Timer");
    let misfit = json!({"node_path": ".", "script_path": "~/clock.gd"});
    assert_holds(t.refused("attach_script", misfit, "not_editable"), "Timer");
    t.script(".", "~/old.gd", "extends Node2D\n@export var lives := 1\n");
    t.set(".", "lives", json!(3));
    t.edit("attach_script", json!({"node_path": ".", "script_path": "~/new.gd"}));
    t.reopen();
    assert_eq!(t.user("return user.node('Clock').get_script().resource_path"), "~/clock.gd");
}

fn reports_diagnostics(t: &Stage) {
    t.editor.expect_error("missing_name");
    t.editor.expect_error("Failed to load script");
    let reply = t.ok("create_script", json!({"script_path": "~/a.gd", "content": BROKEN}));
    assert_has(&reply, json!({"valid": false, "diagnostics": [{"line": 4}]}));
    assert_holds(&reply["diagnostics"], "missing_name");
    assert_eq!(t.read("~/a.gd"), BROKEN);
    let fix = json!({"script_path": "~/a.gd", "content": "\tpass", "start_line": 4, "end_line": 4});
    t.gives("edit_script", fix, json!({"valid": true}));
}

fn validates_without_writing(t: &Stage) {
    t.editor.expect_error("missing_name");
    let error = t.refused("validate_syntax", json!({"source_code": BROKEN}), "compile_error");
    assert_holds(&error["message"], "line 4:");
    t.file("~/near.gd", "extends Node\n");
    let source = "class_name Validated\nextends Node\nconst Near := preload(\"near.gd\")\n";
    t.file("~/a.gd", source);
    let changed = format!("{source}var added := 1\n");
    for args in [
        json!({"script_path": "~/a.gd"}),
        json!({"script_path": "~/a.gd", "source_code": changed}),
        json!({"source_code": "class_name Validated\nextends Node\n"}),
    ] {
        t.gives("validate_syntax", args, json!({"valid": true}));
    }
    assert_eq!(t.read("~/a.gd"), source);
    assert_eq!(t.user("return load('~/a.gd').source_code"), source);
}

fn outlines_and_searches(t: &Stage) {
    let source = "class_name Outlined\nextends Area2D\nsignal hurt\n@export var lives: int\n\
                  func heal() -> void:\n\tlives += 1\n";
    t.file("~/a.gd", source);
    let outline = json!({
        "class_name": "Outlined", "extends": "Area2D", "methods": ["heal"], "signals": ["hurt"],
        "properties": [{"name": "lives", "type": "int"}],
    });
    t.gives("get_script_info", json!({"script_path": "~/a.gd"}), outline);
    let found = json!({"matches": [{"file": "~/a.gd", "line": 6, "text": "lives += 1"}]});
    t.gives("search_in_scripts", json!({"query": "LIVES +=", "path": "~/"}), found);
}

fn the_next_call_sees_new_code(t: &Stage) {
    t.script(".", "~/a.gd", "extends Node2D\n");
    let source = "class_name JustNamed\nextends Node2D\nsignal hurt\n@export var lives := 1\n\
                  func heal() -> void:\n\tpass\n";
    t.ok("edit_script", json!({"script_path": "~/a.gd", "content": source}));
    t.set(".", "lives", json!(3));
    let link = json!({
        "source_node_path": ".", "signal_name": "hurt",
        "target_node_path": ".", "callback_name": "heal",
    });
    t.ok("connect_signal", link);
    t.add("Named", "JustNamed");
    let heir = json!({"script_path": "~/b.gd", "content": "extends JustNamed\n"});
    t.gives("create_script", heir, json!({"valid": true}));
    t.reopen();
    assert_eq!([t.get(".", "lives"), t.get("Named", "lives")], [3, 1]);
    assert_holds(t.saved(), "[connection signal=\"hurt\"");
}

fn reloads_outside_edits(t: &Stage) {
    t.script(".", "~/a.gd", "extends Node2D\n");
    t.user("await user.script_tab('~/a.gd')");
    t.write_outside("~/a.gd", "extends Node2D\n@export var lives := 7\n");
    t.write_outside("~/b.gd", "class_name FromOutside\nextends Node\n");
    assert_holds(&t.ok("reload_scripts", json!({}))["reloaded"], "~/a.gd");
    assert_eq!(t.get(".", "lives"), 7);
    t.add("New", "FromOutside");
}

fn an_open_tab_follows_an_edit(t: &Stage) {
    let tab = "return (await user.script_tab('~/a.gd')).text";
    let says =
        |word: &str| format!("extends Node2D\n\nfunc _ready() -> void:\n\tprint(\"{word}\")\n");
    t.script(".", "~/a.gd", &says("stale words"));
    assert_eq!(t.user(tab), says("stale words"));
    t.edit("edit_script", json!({"script_path": "~/a.gd", "content": says("fresh words")}));
    t.user("EditorInterface.save_all_scenes()");
    t.ok("play_scene", json!({}));
    t.logged("fresh words");
    assert_eq!(t.read("~/a.gd"), says("fresh words"));
    assert_eq!(t.user(tab), says("fresh words"));
    assert_eq!(t.user("return load('~/a.gd').source_code"), says("fresh words"));
}

fn unsaved_typing_is_a_conflict(t: &Stage) {
    let tab = "var tab = await user.script_tab('~/a.gd')\n";
    t.file("~/a.gd", "extends Node\n");
    t.user(&format!("{tab}tab.insert_text('# typed\\n', 0, 0)\nawait user.frames()"));
    let content = "extends Timer\n";
    t.err("edit_script", json!({"script_path": "~/a.gd", "content": content}), "conflict");
    t.err(
        "write_file",
        json!({"path": "~/a.gd", "content": content, "overwrite": true}),
        "conflict",
    );
    assert_eq!(t.read("~/a.gd"), "extends Node\n");
    assert_holds(&t.status()["unsaved"], "~/a.gd");
    assert_holds(
        t.user(&format!("{tab}var typed = tab.text\ntab.undo()\nreturn typed")),
        "# typed",
    );
}

fn many_classes_and_saves_at_once(t: &Stage) {
    let calls = (0..20).flat_map(|n| {
        let class = format!("Queued{n}");
        [
            ("create_script", json!({"script_path": format!("~/{n}.gd"), "class_name_str": class})),
            ("add_node", json!({"parent_path": ".", "node_type": class})),
            ("save_scene", json!({})),
        ]
    });
    t.pipeline(calls);
    assert_eq!(t.read("~/main.tscn").matches("script = ").count(), 20);
}
