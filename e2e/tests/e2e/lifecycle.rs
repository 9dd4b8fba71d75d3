//! Editors that start, stop, crash, or should stay silent.

use std::process::Command;
use std::sync::Arc;

use anyhow::Result;
use godot_mcp_e2e::Sandbox;
use godot_mcp_e2e::process::{is_running, wait_for};

use crate::support::*;

tests! {
    own: the_plugin_switches_off_and_on;
    alone: a_client_outlives_editors, a_crash_fails_the_call_and_ends_the_game,
        a_missing_library_gets_one_message, an_older_godot_gets_one_message, a_headless_editor_has_no_bridge_unasked,
        an_import_or_export_leaves_the_live_editor_alone, a_resting_editor_serves_a_call;
}

fn the_plugin_switches_off_and_on(t: &Stage) {
    let sandbox = t.editor.sandbox();
    let switch = |on: bool| {
        t.user(&format!(
            "EditorInterface.set_plugin_enabled('godot_mcp', {on})\nawait user.frames()"
        ))
    };
    for round in 0..8 {
        let token = sandbox.instances().remove(0).token;
        switch(false);
        assert_eq!(sandbox.instances(), []);
        let is_connected = || t.ok("get_status", json!({}))["connected"] == true;
        t.wait_until("the connection to close", || !is_connected());
        t.err("get_editor_version", json!({}), "no_editor");
        switch(true);
        t.wait_until("a new token", || sandbox.instances().iter().any(|new| new.token != token));
        t.edit("add_node", json!({"parent_path": ".", "node_type": "Timer"}));
        assert_eq!(t.saved().matches("type=\"Timer\"").count(), round + 1);
    }
    t.ok("play_scene", json!({}));
}

/// The first editor finds no `.godot` folder, and has no plugin but the product's.
fn a_client_outlives_editors(sandbox: &Arc<Sandbox>) -> Result<()> {
    let client = sandbox.client("patient")?;
    assert_ne!(client.ok("get_status", json!({}))["connected"], true);
    assert_holds(client.err("get_scene_tree", json!({}), "no_editor"), "No running Godot editor");
    assert!(!sandbox.path(".godot").exists());
    let editor = Launch::headless().start(sandbox)?;
    client.ok("create_scene", json!({"name": "Kept", "root_type": "Node"}));
    editor.quit()?;
    assert_eq!(sandbox.instances(), []);
    client.err("get_editor_version", json!({}), "no_editor");
    assert_holds(client.ok("list_project_files", json!({})), "res://Kept.tscn");

    let editor = Launch::headless().start(sandbox)?;
    client.ok("open_scene", json!({"scene_path": "res://Kept.tscn"}));
    assert_eq!(client.ok("get_scene_tree", json!({}))["root"]["name"], "Kept");
    editor.quit()
}

fn a_crash_fails_the_call_and_ends_the_game(sandbox: &Arc<Sandbox>) -> Result<()> {
    let editor = Launch::headless().start(sandbox)?;
    let t = Stage::new(&editor, "crash");
    let game = serde_json::from_value(t.ok("play_scene", json!({}))["game_pid"].take())?;
    let call = begin_long_call(&t);
    assert!(is_running(game));
    editor.crash()?;
    let error = t.client.receive(call).unwrap_err();
    assert_eq!(error["code"], "disconnected");
    assert_holds(error, "unknown");
    wait_for("the game to end", || Ok((!is_running(game)).then_some(())))?;
    t.err("get_editor_version", json!({}), "no_editor");

    let editor = Launch::headless().start(sandbox)?;
    t.open("~/main.tscn");
    editor.quit()
}

fn a_missing_library_gets_one_message(sandbox: &Arc<Sandbox>) -> Result<()> {
    std::fs::remove_dir_all(sandbox.path("addons/godot_mcp/bin"))?;
    gets_one_message(sandbox, "is missing. Run `godot-mcp setup`")
}

/// With the oldest version raised above the one that runs.
fn an_older_godot_gets_one_message(sandbox: &Arc<Sandbox>) -> Result<()> {
    let loader = "addons/godot_mcp/library.gd";
    sandbox.write(loader, sandbox.read(loader)?.replace("0x040500", "0x04ff00"))?;
    gets_one_message(sandbox, "Open the project in Godot 4.5 or later.")
}

fn gets_one_message(sandbox: &Arc<Sandbox>, message: &str) -> Result<()> {
    let editor = Launch::headless().with_user().without_bridge().start(sandbox)?;
    assert_eq!(editor.user("return GDExtensionManager.get_loaded_extensions().size()")?, 0);
    let output = editor.output();
    assert_eq!(output.matches("ERROR:").count(), 1, "{output}");
    assert_holds(output, message);
    editor.expect_error("Godot MCP:");
    editor.quit()
}

fn a_headless_editor_has_no_bridge_unasked(sandbox: &Arc<Sandbox>) -> Result<()> {
    let launch = Launch::headless().env("GODOT_MCP_PORT", "");
    let editor = launch.with_user().without_bridge().start(sandbox)?;
    assert_eq!(editor.user("return EditorInterface.is_plugin_enabled('godot_mcp')")?, true);
    assert_eq!(sandbox.instances(), []);
    editor.quit()
}

fn run_cleanly(command: &mut Command) -> Result<()> {
    let output = command.arg("--headless").output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} ended with {}: {errors}", output.status);
    assert_lacks(errors, "ERROR");
    Ok(())
}

/// A second bridge would replace the live editor's discovery file.
fn an_import_or_export_leaves_the_live_editor_alone(sandbox: &Arc<Sandbox>) -> Result<()> {
    let presets = "[preset.0]\nname=\"Pack\"\nplatform=\"Linux\"\nexport_filter=\"all_resources\"\n\
                   include_filter=\"\"\nexclude_filter=\"\"\nrunnable=true\n[preset.0.options]\n\
                   binary_format/embed_pck=false\n";
    sandbox.write("export_presets.cfg", presets)?;
    let editor = Launch::headless().start(sandbox)?;
    let t = Stage::new(&editor, "shipped");
    let before = (sandbox.instances(), t.read("project.godot"));
    let pack = sandbox.home().join("game.pck");
    run_cleanly(sandbox.godot()?.arg("--import"))?;
    let mut export = sandbox.godot()?;
    run_cleanly(export.env("GODOT_MCP_PORT", "0").args(["--export-pack", "Pack"]).arg(&pack))?;
    assert_eq!((sandbox.instances(), t.read("project.godot")), before);
    // The packed settings name the enabled plugin, and nothing else may.
    let packed = String::from_utf8_lossy(&std::fs::read(pack)?).replace("godot_mcp/plugin.cfg", "");
    assert!(packed.contains("shipped/main.tscn") && !packed.contains("godot_mcp"));
    t.add("A", "Node");
    editor.quit()
}

fn a_resting_editor_serves_a_call(sandbox: &Arc<Sandbox>) -> Result<()> {
    let launch = godot_mcp_e2e::Launch::headless().frame_sleep(100_000);
    let editor = launch.with_user().start(sandbox)?;
    editor.user("await user.get_tree().create_timer(4).timeout")?;
    sandbox.write("late.gd", "class_name Late\nextends Node\n")?;
    sandbox.client("tester")?.ok("create_scene", json!({"name": "a", "root_type": "Late"}));
    assert_holds(sandbox.read("a.tscn")?, "late.gd");
    editor.quit()
}
