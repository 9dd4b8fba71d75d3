//! The toolbar light and the dock, in a real window with real clicks.

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use godot_mcp_e2e::{Editor, Sandbox};

use crate::support::*;

tests! {
    shared: a_headless_editor_has_neither;
    alone: shows_and_steers_the_calls, says_why_it_is_off;
}

/// Gives the user's statements `light`, `dock`, `calls`, and `click`, which takes a point in a control.
const PRELUDE: &str = "\
var base := EditorInterface.get_base_control()
var light: Button = base.find_child('McpLight', true, false)
var calls: Tree = base.find_child('Calls', true, false)
var dock: Control = calls.get_parent() if calls else null
var click := func(control: Control, at := Vector2.INF) -> void:
\tfor pressed in [true, false]:
\t\tvar event := InputEventMouseButton.new()
\t\tevent.position = control.global_position + (at if at.is_finite() else control.size / 2)
\t\tevent.global_position = event.position
\t\tevent.button_index = MOUSE_BUTTON_LEFT
\t\tevent.pressed = pressed
\t\tInput.parse_input_event(event)
\t\tawait user.frames()
";

fn ui(editor: &Editor, statements: &str) -> Json {
    editor.user(&format!("{PRELUDE}{statements}")).unwrap()
}

/// Waits until an expression over the widgets, as text, holds `part`.
#[track_caller]
fn shows(editor: &Editor, expression: &str, part: &str) {
    let mut last = Json::Null;
    let holds = || {
        last = ui(editor, &format!("return str({expression})"));
        Ok(last.as_str().unwrap().contains(part).then_some(()))
    };
    let outcome = editor.wait_for(part, holds);
    assert!(outcome.is_ok(), "{expression} is {last}, without {part:?}");
}

fn press(t: &Stage, name: &str) {
    ui(t.editor, &format!("await click.call(dock.find_child('{name}', true, false))"));
}

const TOP: &str = "calls.get_root().get_child(0)";

fn click_newest(t: &Stage, text: &str) {
    shows(
        t.editor,
        &format!("{TOP}.get_text(0) + {TOP}.get_text(1).get_slice('\\n', 0).right(1)"),
        &format!("{text}s"),
    );
    ui(
        t.editor,
        &format!("await click.call(calls, calls.get_item_area_rect({TOP}, 0).get_center())"),
    );
}

fn a_headless_editor_has_neither(t: &Stage) {
    assert_eq!(ui(t.editor, "return light == null and dock == null"), true);
}

/// In an editor of its own, since it counts the clients, the redraws and the nodes.
fn shows_and_steers_the_calls(sandbox: &Arc<Sandbox>) -> Result<()> {
    let editor = Launch::windowed().with_user().start(sandbox)?;
    shows(&editor, "light.tooltip_text", "Listening on 127.0.0.1:");
    let t = &Stage::new(&editor, "dock");
    a_hidden_dock_draws_nothing(t);
    ui(&editor, "await click.call(light)");
    names_clients_and_outcomes(t);
    clicks_lead_to_nodes_and_files(t);
    the_switches_bind_every_route(t);
    copies_a_configuration_that_works(t)?;
    comes_and_goes_without_a_trace(t);
    editor.quit()
}

/// Waits for a second in which none of our controls is drawn, whatever `meanwhile` does.
fn comes_to_rest(t: &Stage, meanwhile: impl Fn()) {
    ui(
        t.editor,
        "for control in dock.find_children('*', 'Control', true, false) + [light]:\n\
        \tcontrol.draw.connect(user.set_meta.bind('drawn', true), CONNECT_REFERENCE_COUNTED)",
    );
    t.wait_until("the drawing to end", || {
        t.user("user.set_meta('drawn', false)");
        meanwhile();
        t.user("await user.get_tree().create_timer(1).timeout\nreturn user.get_meta('drawn')")
            == false
    });
}

fn a_hidden_dock_draws_nothing(t: &Stage) {
    shows(t.editor, "light.tooltip_text", "Connected\ntester");
    comes_to_rest(t, || drop(t.ok("get_editor_version", json!({}))));
    assert_eq!(
        ui(t.editor, "return [dock.is_visible_in_tree(), calls.get_root() != null]"),
        json!([false, false])
    );
}

fn names_clients_and_outcomes(t: &Stage) {
    let other = t.another("[b]é");
    let long = begin_long_call(&other);
    shows(t.editor, "dock.get_node('Clients').text", "tester, [b]é");
    shows(t.editor, "light.tooltip_text", "Busy");
    shows(t.editor, &format!("{TOP}.get_tooltip_text(1)"), "By [b]é\nRunning");
    other.client.cancel(long);
    shows(t.editor, &format!("{TOP}.get_tooltip_text(1)"), "cancelled");
    other.client.close().unwrap();
    shows(
        t.editor,
        "dock.get_node('Clients').text + dock.get_node('Top/Headline').text",
        "testerConnected",
    );

    (0..10).for_each(|_| t.pipeline((0..21).map(|_| ("get_editor_version", json!({})))));
    t.err("delete_node", json!({"node_path": "Nobody"}), "node_not_found");
    shows(t.editor, &format!("{TOP}.get_tooltip_text(1)"), "By tester\nNo node 'Nobody'");
    assert_eq!(ui(t.editor, "return calls.get_root().get_child_count()"), 200);
    comes_to_rest(t, || {});
}

fn clicks_lead_to_nodes_and_files(t: &Stage) {
    t.another("other").scene("Other", "~/other.tscn");
    t.add("Lantern", "Node2D");
    t.user("EditorInterface.open_scene_from_path('~/other.tscn')\nawait user.frames()");
    click_newest(t, "add_node\nLantern");
    shows(t.editor, "EditorInterface.get_selection().get_selected_nodes()", "[Lantern:");
    assert_eq!(ui(t.editor, "return dock.is_visible_in_tree()"), true);

    t.ok("create_script", json!({"script_path": "~/lantern.gd", "content": "extends Node2D\n"}));
    click_newest(t, "create_script\nlantern.gd");
    shows(
        t.editor,
        "EditorInterface.get_script_editor().get_open_scripts().map(func(it): return it.resource_path)",
        "lantern.gd",
    );
    t.user("EditorInterface.set_main_screen_editor('2D')");
    t.file("~/notes.txt", "");
    click_newest(t, "write_file\nnotes.txt");
    shows(t.editor, "EditorInterface.get_selected_paths()", "notes.txt");
}

fn the_switches_bind_every_route(t: &Stage) {
    let add = json!({"parent_path": ".", "node_type": "Timer"});
    let batch = |tool: &str, args: &Json| json!({"calls": [{"tool": tool, "args": args}]});
    t.ok("play_scene", json!({"headless": true, "mode": "lockstep"}));
    t.step(json!({}));
    shows(t.editor, &format!("{TOP}.get_tooltip_text(1)"), "step_game \nBy tester\nDone");

    let other = t.another("other");
    // The second of these is waiting its turn when the switch is thrown.
    let code = "while not FileAccess.file_exists('~/go'): OS.delay_msec(5)";
    let long = t.client.send("eval_in_game", t.args(json!({"code": code, "timeout": 60})));
    let queued = t.client.send("add_node", add.clone());
    shows(t.editor, &format!("{TOP}.get_text(0)"), "add_node");
    press(t, "Read-only");
    t.write_outside("~/go", "");
    t.client.receive(long).unwrap();
    assert_eq!(t.client.receive(queued).unwrap_err()["code"], "not_allowed");

    assert_holds(
        t.err("add_node", add.clone(), "not_allowed"),
        "Only the user can switch Read-only off",
    );
    t.err("batch", batch("add_node", &add), "not_allowed");
    t.err("execute_script", json!({"code": "pass"}), "not_allowed");
    t.ok("remember", json!({"action": "list"}));
    t.err("eval_in_game", json!({"code": "pass"}), "not_allowed");
    t.ok("batch", batch("get_scene_tree", &json!({})));
    t.ok("inspect_node_at_runtime", json!({"node_path": "Lantern"}));
    t.gives("get_status", json!({}), json!({"read_only": true, "paused": null}));
    shows(t.editor, "light.tooltip_text", "Read-only");
    press(t, "Read-only");

    press(t, "Pause");
    assert_holds(t.err("get_scene_tree", json!({}), "not_allowed"), "switch Pause off");
    t.err("inspect_node_at_runtime", json!({"node_path": "Lantern"}), "not_allowed");
    other.err("list_project_files", json!({}), "not_allowed");
    t.gives("get_status", json!({}), json!({"connected": true, "read_only": null, "paused": true}));
    press(t, "Pause");
    assert_eq!(t.children("."), json!(["Lantern"]));
    t.ok("stop_scene", json!({}));
}

fn copies_a_configuration_that_works(t: &Stage) -> Result<()> {
    press(t, "Copy");
    let copied: Json = t.user("return DisplayServer.clipboard_get()").as_str().unwrap().parse()?;
    let (launch, sandbox) = (&copied["mcpServers"]["godot"], t.editor.sandbox());
    let mut server = sandbox.command(launch["command"].as_str().unwrap());
    server.args(launch["args"].as_array().unwrap().iter().filter_map(Json::as_str));
    server.current_dir(sandbox.home());
    let pasted = godot_mcp_e2e::Client::start(server, "pasted")?;
    assert_holds(&pasted.ok("get_status", json!({}))["clients"], "tester");
    Ok(())
}

fn comes_and_goes_without_a_trace(t: &Stage) {
    const COUNT: &str = "return [dock != null, light != null, Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)]";
    let switch = |on: bool| {
        t.user(&format!(
            "EditorInterface.set_plugin_enabled('godot_mcp', {on})\nawait user.frames(4)"
        ));
        ui(t.editor, COUNT)
    };
    press(t, "Pause");
    let without = switch(false);
    assert!(without[0] == false && without[1] == false, "{without}");
    switch(true);
    assert_eq!(switch(false), without);
    switch(true);
    t.wait_until("a call to pass", || t.client.call("get_editor_version", json!({})).is_ok());
}

fn says_why_it_is_off(sandbox: &Arc<Sandbox>) -> Result<()> {
    let taken = TcpListener::bind("127.0.0.1:0")?;
    let launch = Launch::windowed().env("GODOT_MCP_PORT", &taken.local_addr()?.port().to_string());
    let editor = launch.with_user().without_bridge().start(sandbox)?;
    editor.expect_error("Godot MCP could not start");
    shows(&editor, "light.tooltip_text", "Off");
    ui(&editor, "await click.call(light)");
    shows(&editor, "dock.get_node('Problem').text", "Check GODOT_MCP_PORT");
    ui(&editor, "await click.call(dock.get_node('Copy'))");
    shows(&editor, "DisplayServer.clipboard_get()", "\"command\": \"godot-mcp\"");
    editor.quit()
}
