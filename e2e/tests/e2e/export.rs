//! Export presets, templates and builds.

use godot_mcp_e2e::process::is_running;

use crate::support::*;

tests! {
    own: presets_and_builds;
}

/// An autoload that stalls an export, once it has said which process that is.
const STALL: &str = "\
@tool
extends Node

func _ready() -> void:
\tif FileAccess.file_exists(\"res://stall.txt\"):
\t\tFileAccess.open(\"res://pid.txt\", FileAccess.WRITE).store_string(str(OS.get_process_id()))
\t\tOS.delay_msec(120000)
";

/// An autoload that says how many lines its editor's Output panel holds at the end.
const COUNT: &str = "\
@tool
extends Node

func _exit_tree() -> void:
\tvar panel: Node = get_tree().root.find_children('', 'EditorLog', true, false)[0]
\tvar texts: Array[Node] = panel.find_children('', 'RichTextLabel', true, false)
\tprint('lines=%d;' % texts.map(func(text): return text.get_paragraph_count()).max())
";

/// One editor serves all of these, since each export starts another.
fn presets_and_builds(t: &Stage) {
    presets_are_added_as_text(t);
    the_export_dialog_keeps_them(t);
    missing_templates_say_how_to_get_them(t);
    let reply = a_build_leaves_the_project_and_the_editor_alone(t);
    a_pack_backs_up_what_it_replaces_and_piles_up_no_lines(t);
    cancelling_kills_the_child_and_keeps_the_last_build(t, &reply);
}

fn presets_are_added_as_text(t: &Stage) {
    t.gives("list_export_presets", json!({}), json!({"presets": [], "count": 0}));
    t.ok(
        "create_export_preset",
        json!({"name": "Linux", "platform": "linux", "export_path": "build/linux/game.x86_64"}),
    );
    assert_holds(t.read("export_presets.cfg"), "export_path=\"build/linux/game.x86_64\"");
    t.ok("undo", json!({}));
    let name = "Bare \"é\" [x]";
    let bare = json!({"name": name, "platform": "Web", "options": {"keystore/release_password": "p", "a/b": 2}});
    t.ok("create_export_preset", bare.clone());
    t.refused("create_export_preset", bare, "already_exists");
    t.refused(
        "create_export_preset",
        json!({"name": "--script", "platform": "web"}),
        "invalid_argument",
    );
    t.edit("create_export_preset", native_preset());
    t.ok(
        "create_export_preset",
        json!({"name": name, "platform": "web", "overwrite": true, "options": {"a/b": 3}}),
    );
    let web = json!({"name": name, "platform": "Web", "export_path": "build/web/index.html", "options": {"a/b": 3, "keystore/release_password": null}});
    t.gives(
        "list_export_presets",
        json!({}),
        json!({"presets": [web, {"index": 1, "name": "Game"}]}),
    );
}

fn the_export_dialog_keeps_them(t: &Stage) {
    // What any change in the dialog leads to: the editor writes out the presets that it knows.
    let save = "await user.frames()\nvar editor = EditorInterface.get_base_control().get_parent()\n\
                editor.find_children('*', 'EditorExport', false, false)[0].get_child(0).timeout.emit()";
    let names = || column(&t.ok("list_export_presets", json!({}))["presets"], "name");
    let (made, text) = (names(), t.read("export_presets.cfg"));
    t.user(save);
    assert_ne!(t.read("export_presets.cfg"), text);
    assert_eq!(names(), made);
    t.write_outside("export_presets.cfg", &text.replace("name=\"Game\"", "name=\"Other\""));
    names();
    t.user(save);
    assert_eq!(names()[1], "Other");
    t.file("export_presets.cfg", &text);
}

fn missing_templates_say_how_to_get_them(t: &Stage) {
    assert_holds(t.err("export_project", json!({"preset_name": "Gam"}), "not_found"), "'Game'");
    t.err("export_project", json!({"preset_name": "Game"}), "no_scene");
    t.ok(
        "set_project_setting",
        json!({"setting_path": "application/run/main_scene", "value": "~/main.tscn"}),
    );
    t.err(
        "export_project",
        json!({"preset_name": "Game", "output_path": "project.godot"}),
        "invalid_path",
    );

    let info = t.ok("get_template_info", json!({}));
    assert_has(&info, json!({"templates_installed": false}));
    let folder = std::path::Path::new(info["version_dir"].as_str().unwrap());
    let error = t.err("export_project", json!({"preset_name": "Bare \"é\" [x]"}), "failed");
    assert_holds(&error["hint"], "Manage Export Templates");
    assert_holds(&error["output"], folder.file_name().unwrap().to_str().unwrap());
    assert!(!t.exists("build/web/index.html"));

    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join("web_debug.zip"), "").unwrap();
    t.gives(
        "get_template_info",
        json!({}),
        json!({"templates_installed": true, "platform_entries": ["web_debug.zip"]}),
    );
}

fn a_build_leaves_the_project_and_the_editor_alone(t: &Stage) -> Json {
    let source =
        "extends Node2D\n\nfunc _ready() -> void:\n\tprint(\"built\")\n\tget_tree().quit()\n";
    t.script(".", "~/main.gd", source);
    let sandbox = t.editor.sandbox();
    let state = || (t.read("project.godot"), t.read("export_presets.cfg"), sandbox.instances());
    let before = state();
    let call = t.client.send_watched("export_project", json!({"preset_name": "Game"})).unwrap();
    let reply = t.client.receive(call).unwrap().json;
    assert_has(
        &reply,
        json!({"success": true, "errors": null, "saved": [t.expand("~/main.tscn")]}),
    );
    assert!(state() == before);
    assert_lacks(reply["output"].as_str().unwrap().to_lowercase(), "godot-rust");
    let progress = t.client.progress();
    assert!(progress.is_sorted_by(|a, b| a["progress"].as_f64() < b["progress"].as_f64()));
    assert_holds(json!(progress), "savepack");
    assert_holds(run_build(sandbox, &reply), "built");
    reply
}

fn a_pack_backs_up_what_it_replaces_and_piles_up_no_lines(t: &Stage) {
    t.file("~/count.gd", COUNT);
    t.ok("set_autoload", json!({"name": "Count", "path": "~/count.gd"}));
    (0..200).for_each(|number| t.write_outside(&format!("~/data/{number}.json"), "1"));
    t.write_outside("~/many.pck", "the owner's");
    let pack = t.editor.sandbox().path(&t.expand("~/many.pck"));
    let reply = t.ok("export_project", json!({"preset_name": "Game", "output_path": pack}));
    assert_holds(String::from_utf8_lossy(&std::fs::read(pack).unwrap()), "data/199.json");
    t.gives(
        "restore_backup",
        json!({"path": "~/many.pck"}),
        json!({"backups": [{"reason": "overwritten"}]}),
    );
    let said = reply["output"].as_str().unwrap().split_once("lines=").unwrap().1;
    let lines: u32 = said.split(';').next().unwrap().parse().unwrap();
    assert!(lines < 100, "{lines} lines");
}

fn cancelling_kills_the_child_and_keeps_the_last_build(t: &Stage, last: &Json) {
    let output = std::path::Path::new(last["output_path"].as_str().unwrap());
    let listing = || {
        let entries = std::fs::read_dir(output.parent().unwrap()).unwrap().flatten();
        let stamp = |entry: std::fs::DirEntry| {
            (entry.file_name(), entry.metadata().and_then(|m| m.modified()).ok())
        };
        entries.map(stamp).collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = listing();
    t.file("~/stall.gd", STALL);
    t.ok("set_autoload", json!({"name": "Stall", "path": "~/stall.gd"}));
    t.write_outside("stall.txt", "");
    let call = t.client.send("export_project", json!({"preset_name": "Game"}));
    t.wait_until("the export to stall", || t.exists("pid.txt") && !t.read("pid.txt").is_empty());
    let child = t.read("pid.txt").parse().unwrap();
    t.add("Meanwhile", "Node");
    assert!(is_running(child));
    t.client.cancel(call);
    t.wait_until("the child to die", || !is_running(child));
    t.wait_until("the staging folder to go", || listing() == before);
}
