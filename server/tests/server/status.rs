//! What the server adds to `get_status`.

use godot_mcp_protocol::{Json, VERSION, json};

use crate::support::{Client, Home, assert_says, body, failure, write};

fn status_from(plugin_version: &str, mut answer: Json) -> Json {
    let home = Home::new();
    let mut editor = home.editor("game");
    editor.instance.plugin_version = plugin_version.into();
    let mut client = home.client();
    let id = client.begin("get_status", json!({}));
    let mut connection = editor.accept();
    answer["type"] = "tool_result".into();
    answer["id"] = connection.next()["id"].take();
    connection.send(answer);
    body(&client.result(id))
}

#[test]
fn a_sound_connection_has_no_problems() {
    let mut status = status_from(VERSION, json!({"result": {"unsaved": ["res://a.tscn"]}}));
    assert_says(status.as_object_mut().unwrap().remove("project_path").unwrap(), &["game"]);
    let expected = json!({
        "connected": true, "server_version": VERSION, "unsaved": ["res://a.tscn"],
        "godot_version": "4.6", "plugin_version": VERSION,
    });
    assert_eq!(status, expected);
}

#[test]
fn a_version_mismatch_says_which_side_to_update() {
    let status = status_from("1.0.0", json!({"error": "Unknown tool: get_status"}));
    assert_eq!(status["connected"], true);
    assert_says(&status["problems"], &["Unknown tool", "1.0.0", "Update the addon"]);
    let status = status_from("100.0.0", json!({"result": {"problems": ["The editor's own."]}}));
    assert_says(&status["problems"], &["The editor's own.", "Update the godot-mcp server"]);
}

#[test]
fn with_no_editor_it_says_what_the_project_lacks() {
    let home = Home::new();
    let mut client = Client::start(home.server().args(["--project", "game"]));
    assert_says(&client.status()["problems"], &["is not a Godot project", "create=true"]);
    let project = home.project("game");
    let status = client.status();
    assert_eq!(status["connected"], false);
    assert_eq!(status["project_path"], project.to_str().unwrap());
    assert_says(&status["problems"], &["No running Godot editor found", "not installed"]);

    write(&project.join("addons/godot_mcp/plugin.cfg"), "");
    assert_says(&client.status()["problems"], &["lacks its library"]);
    crate::setup::Installer::new().install(&home, &project);
    assert_eq!(client.status()["problems"].as_array().unwrap().len(), 1);
    home.project("game");
    assert_says(&client.status()["problems"], &["not enabled"]);
}

#[test]
fn a_call_that_an_old_addon_lacks_says_what_to_update() {
    let home = Home::new();
    let mut editor = home.editor("game");
    editor.instance.plugin_version = "1.0.0".into();
    let mut client = home.client();
    let mut id = client.begin("undo", json!({}));
    let mut connection = editor.accept();
    for cure in ["Update the addon", "has the right addon already"] {
        let call = connection.next();
        connection.send(json!({"type": "tool_result", "id": call["id"], "error": "Unknown tool"}));
        assert_says(&failure(&client.result(id))["version_mismatch"], &["1.0.0", cure]);
        crate::setup::Installer::new().install(&home, &home.project("game"));
        id = client.begin("undo", json!({}));
    }
}
