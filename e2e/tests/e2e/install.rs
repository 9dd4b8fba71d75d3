//! The command line, launching and quitting editors, and upgrading under a running one.

use std::fs;
use std::sync::Arc;

use anyhow::Result;
use godot_mcp_e2e::process::is_running;
use godot_mcp_e2e::{Client, Display, Sandbox, seed_script_docs};

use crate::support::*;

tests! {
    shared: command_line_calls_are_one_client;
    alone: a_new_project_is_made_launched_and_quit, a_plugins_autoload_keeps_no_editor_open, a_launched_editor_outlives_each_command,
        an_editor_without_the_bridge_is_not_doubled, with_a_display_it_opens_a_window,
        upgrading_spares_a_running_editor;
}

/// Runs `godot-mcp` to its end, with nobody at a desktop. It must exit with `code`.
#[track_caller]
fn command(sandbox: &Sandbox, line: &str, code: i32) -> Json {
    let mut server = sandbox.server();
    server.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = server.args(line.split(' ')).output().unwrap();
    let [out, said] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert_eq!(output.status.code(), Some(code), "{line}: {out}{said}");
    out.parse().unwrap()
}

fn command_line_calls_are_one_client(t: &Stage) {
    let call =
        |line: &str, code| command(t.editor.sandbox(), &t.expand(&format!("call {line}")), code);
    let add = |name| call(&format!("add_node parent_path=. node_type=Node node_name={name}"), 0);
    call("create_scene name=Own root_type=Node path=~/own.tscn", 0);
    t.open("~/main.tscn");
    assert_holds(&add("A")["scene"], "own.tscn");
    t.open("~/main.tscn");
    // A later step, which is anyone's to undo once its client has left.
    t.another("other").add("Theirs", "Node");
    t.wait_until("the other client has left", || {
        !t.ok("get_status", json!({}))["clients"].to_string().contains("other")
    });
    call("undo", 0);
    assert_eq!(t.children("."), json!(["Theirs"]));
    assert_eq!(column(&call("get_node_children node_path=.", 0)["children"], "name"), json!([]));

    add("B");
    t.open("~/own.tscn");
    t.add("OnTop", "Node");
    assert_holds(&call("undo", 1)["error"]["message"], "the client 'tester'");
    call("close_scene save=true", 0);
    assert_holds(t.read("~/own.tscn"), "name=\"B\"");
}

fn a_new_project_is_made_launched_and_quit(sandbox: &Arc<Sandbox>) -> Result<()> {
    let _sweeper = Sweeper(sandbox);
    let client = sandbox.client("tester")?;
    let first = client.ok("launch_editor", json!({"headless": true}));
    assert_has(&client.status(), json!({"project_name": "Fixture é"}));

    let folder = sandbox.home().join("new/Spiel für 2");
    let args = json!({"project": folder, "create": true, "headless": true});
    let second = client.ok("launch_editor", args);
    assert_has(&second, json!({"created": true, "headless": true}));
    assert_has(&client.status(), json!({"project_name": "Spiel für 2"}));
    client.ok("create_scene", json!({"name": "main", "root_type": "Node2D"}));
    client.ok(
        "set_project_setting",
        json!({"setting_path": "application/config/version", "value": "3"}),
    );
    client.ok("create_script", json!({"script_path": "res://a.gd", "content": "extends Node\n"}));
    client.ok("play_scene", json!({}));
    client.ok("add_node", json!({"parent_path": ".", "node_type": "Node", "node_name": "Unsaved"}));

    let tab = "EditorInterface.edit_script(load('res://a.gd'))
var tab = EditorInterface.get_script_editor().get_current_editor().get_base_editor()";
    client
        .ok("execute_script", json!({"code": format!("{tab}\ntab.insert_text('# typed', 1, 0)")}));
    assert_holds(client.err("launch_editor", json!({"quit": true}), "conflict"), "res://a.gd");
    assert_lacks(fs::read_to_string(folder.join("a.gd"))?, "typed");
    client.ok("execute_script", json!({"code": format!("{tab}\ntab.undo()")}));

    let quit = client.ok("launch_editor", json!({"quit": true}));
    assert_has(&quit, json!({"saved": ["res://main.tscn"]}));
    assert_holds(fs::read_to_string(folder.join("main.tscn"))?, "Unsaved");
    assert_ended_cleanly(&second);

    let back = client.ok("launch_editor", json!({"project": sandbox.project()}));
    assert_has(&back, json!({"reused": true, "pid": first["pid"]}));
    // Work that only the editor itself knows to be unsaved keeps it open.
    let by_hand = "var history := EditorInterface.get_editor_undo_redo()
history.create_action('By hand')
history.add_do_property(ProjectSettings, 'a/b', 1)
history.commit_action()";
    client.ok("execute_script", json!({"code": by_hand}));
    let refusal = client.err("launch_editor", json!({"quit": true}), "conflict");
    assert_holds(&refusal["message"], "Save modified resources");
    assert_holds(&refusal["message"], "By hand");
    let saved =
        "[gd_resource type=\"Gradient\" format=3 uid=\"uid://bq5k8x2m1n7c3\"]\n\n[resource]\n";
    client.ok("write_file", json!({"path": "res://fade.tres", "content": saved}));
    let unsaved = "var fade := load('res://fade.tres')
EditorInterface.get_base_control().set_meta('held', fade)
fade.interpolation_mode = 2";
    client.ok("execute_script", json!({"code": unsaved}));
    client.ok("launch_editor", json!({"quit": true, "discard": true}));
    assert_ended_cleanly(&first);
    assert_eq!(sandbox.read("fade.tres")?, saved);

    let third = client.ok("launch_editor", json!({"headless": true}));
    let listed = client.ok("restore_backup", json!({"path": "res://fade.tres"}));
    client.ok("restore_backup", json!({"id": listed["backups"][0]["id"]}));
    assert_holds(sandbox.read("fade.tres")?, "interpolation_mode = 2");
    assert_holds(sandbox.read("fade.tres")?, "uid://bq5k8x2m1n7c3");
    client.ok("launch_editor", json!({"quit": true}));
    assert_ended_cleanly(&third);
    Ok(())
}

/// Adding it leaves the editor's global history unsaved from the start.
fn a_plugins_autoload_keeps_no_editor_open(sandbox: &Arc<Sandbox>) -> Result<()> {
    let _sweeper = Sweeper(sandbox);
    let plugin = "@tool\nextends EditorPlugin\nfunc _enter_tree(): add_autoload_singleton('Own', 'res://own.gd')\n";
    let config = "[plugin]\nname=\"Own\"\ndescription=\"\"\nauthor=\"\"\nversion=\"1\"\nscript=\"plugin.gd\"\n";
    sandbox.write("own.gd", "extends Node\n")?;
    sandbox.write("addons/own/plugin.gd", plugin)?;
    sandbox.write("addons/own/plugin.cfg", config)?;
    let both = "PackedStringArray(\"res://addons/own/plugin.cfg\", \"res://addons/godot_mcp";
    let settings = sandbox.read("project.godot")?;
    sandbox.write(
        "project.godot",
        settings.replace("PackedStringArray(\"res://addons/godot_mcp", both),
    )?;
    let client = sandbox.client("tester")?;
    let editor = client.ok("launch_editor", json!({"headless": true}));
    let last = "return EditorInterface.get_editor_undo_redo().get_history_undo_redo(0).get_current_action_name()";
    assert_holds(client.ok("execute_script", json!({"code": last})), "Add Autoload");
    client.ok("write_file", json!({"path": "res://a.txt", "content": "a"}));
    client.ok("launch_editor", json!({"quit": true}));
    assert_ended_cleanly(&editor);
    Ok(())
}

/// Each command's output is read to its end, so this hangs if the editor holds their pipes.
fn a_launched_editor_outlives_each_command(sandbox: &Arc<Sandbox>) -> Result<()> {
    let _sweeper = Sweeper(sandbox);
    // As in a fresh clone.
    fs::remove_dir_all(sandbox.path("addons/godot_mcp/bin"))?;
    sandbox.write("main.tscn", "[gd_scene format=3]\n\n[node name=\"Main\" type=\"Node\"]\n")?;
    let launch = || command(sandbox, "call launch_editor headless=true", 0);
    let mut replies = std::thread::scope(|scope| {
        [scope.spawn(launch), scope.spawn(launch)].map(|thread| thread.join().unwrap())
    });
    replies.sort_by_key(|reply| reply["reused"] == true);
    let [launched, reused] = replies;
    assert_has(&launched, json!({"installed_addon": true}));
    assert_has(&reused, json!({"reused": true, "pid": launched["pid"]}));
    assert_eq!(column(&command(sandbox, "instances --json", 0), "pid"), json!([launched["pid"]]));
    let report = command(sandbox, "doctor --json", 0);
    assert_eq!(entry(&report["checks"], "check", "round trip")["status"], "ok");

    command(sandbox, "call add_node --launch scene=main.tscn parent_path=. node_type=Timer", 0);
    command(sandbox, "call launch_editor quit=true", 0);
    assert_holds(sandbox.read("main.tscn")?, "Timer");
    assert_ended_cleanly(&launched);
    command(sandbox, "call launch_editor quit=true", 3);
    Ok(())
}

fn with_a_display_it_opens_a_window(sandbox: &Arc<Sandbox>) -> Result<()> {
    let display = cfg!(target_os = "linux").then(Display::start).transpose()?;
    let _sweeper = Sweeper(sandbox);
    seed_script_docs(sandbox)?;
    let mut server = sandbox.server();
    server.env_remove("WAYLAND_DISPLAY").envs(display.iter().map(|it| ("DISPLAY", &it.name)));
    let client = Client::start(server, "tester")?;
    let launched = client.ok("launch_editor", json!({"timeout": 600}));
    assert_has(&launched, json!({"headless": null}));
    assert!(client.close()?.success());

    let shot = command(sandbox, "call take_screenshot --images .godot/shots", 0);
    assert!(fs::read(shot["image_files"][0].as_str().unwrap())?.starts_with(b"\x89PNG"));
    command(sandbox, "call launch_editor quit=true", 0);
    assert!(!is_running(launched["pid"].as_u64().unwrap() as u32));
    // A machine with no sound card or Vulkan driver makes Godot log errors of its own.
    assert_lacks(fs::read_to_string(launched["log"].as_str().unwrap())?, "crashed");
    Ok(())
}

fn an_editor_without_the_bridge_is_not_doubled(sandbox: &Arc<Sandbox>) -> Result<()> {
    let _sweeper = Sweeper(sandbox);
    let editor = Launch::default().without_bridge().with_user().start(sandbox)?;
    let refusal = command(sandbox, "call launch_editor", 1);
    assert_holds(&refusal["error"]["message"], &format!("pid {}", editor.pid()));
    editor.quit()
}

fn upgrading_spares_a_running_editor(sandbox: &Arc<Sandbox>) -> Result<()> {
    // Windows refuses the upgrade instead.
    if cfg!(windows) {
        return Ok(());
    }
    let library = fs::read_dir(sandbox.path("addons/godot_mcp/bin"))?.flatten().map(|it| it.path());
    let library = library.max_by_key(|path| path.extension().is_some()).unwrap();
    let current = fs::read(&library)?;
    fs::write(&library, [&current[..], b"older"].concat())?;
    for script in ["plugin.gd", "library.gd", "logger.gd"] {
        let path = format!("addons/godot_mcp/{script}");
        sandbox.write(&path, sandbox.read(&path)? + "# older\n")?;
    }
    let editor = Launch::headless().start(sandbox)?;
    let client = sandbox.client("tester")?;
    client.ok("create_scene", json!({"name": "main", "root_type": "Node2D"}));
    client.ok("add_node", json!({"parent_path": ".", "node_type": "Timer"}));

    assert_holds(sandbox.setup()?, "The open editor keeps running the old addon");
    assert!(fs::read(&library)? == current);
    client.ok("play_scene", json!({}));
    client.ok("stop_scene", json!({}));
    assert_holds(sandbox.read("main.tscn")?, "Timer");
    let refusal = client.err("launch_editor", json!({"quit": true}), "conflict");
    assert_holds(&refusal["message"], "did not start this editor");
    editor.quit()
}
