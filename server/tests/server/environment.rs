//! Each `GODOT_MCP_*` variable.

use godot_mcp_protocol::{catalog, json};

use crate::support::{Client, Home, TOKEN, assert_says, failure};

fn names_in(is_kept: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let always = ["get_status", "read_more"];
    let kept = catalog::all().filter(|it| is_kept(it.category) || always.contains(&it.name));
    kept.map(|spec| spec.name).collect()
}

#[test]
fn categories_beat_the_profile_and_a_typo_is_reported() {
    let home = Home::new();
    let variables =
        [("GODOT_MCP_CATEGORIES", " Scene, NODE,scrpt,"), ("GODOT_MCP_PROFILE", "core")];
    let mut client = Client::start(home.server().envs(variables));
    assert_eq!(client.tool_names(), names_in(|category| ["scene", "node"].contains(&category)));
    let error = failure(&client.call("read_script", json!({"script_path": "a.gd"})));
    assert_eq!(error["message"], "Tool not found: read_script");
    assert_says(&error["hint"], &["GODOT_MCP_CATEGORIES", "'script'"]);
    assert_says(&client.status()["problems"], &["'scrpt'", "script, editor"]);
    assert_says(client.finish(), &["'scrpt'", "script, editor"]);
}

#[test]
fn a_filter_that_names_nothing_valid_keeps_every_tool() {
    let home = Home::new();
    for variable in ["GODOT_MCP_CATEGORIES", "GODOT_MCP_PROFILE"] {
        let mut client = Client::start(home.server().env(variable, "cor"));
        assert_eq!(client.tool_names(), names_in(|_| true));
        assert_says(&client.status()["problems"], &[variable, "'cor'", "Valid: "]);
    }
    let mut client = Client::start(home.server().env("GODOT_MCP_PROFILE", " CORE "));
    assert_eq!(client.tool_names().len(), 128);
    assert_eq!(client.finish(), "");
}

#[test]
fn a_batch_cannot_reach_a_hidden_tool() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = Client::start(home.server().env("GODOT_MCP_CATEGORIES", "editor,scene"));
    let [allowed, hidden] = ["save_scene", "write_file"].map(|tool| json!({"tool": tool}));
    let calls = json!([allowed, hidden]);
    let respelled = json!([allowed.to_string(), {"Tool": "write_file"}]);
    for args in
        [json!({"calls": calls}), json!({"calls": calls.to_string()}), json!({"Calls": respelled})]
    {
        let error = failure(&client.call("batch", args));
        assert_says(&error["message"], &["Step 1", "Tool not found: write_file"]);
    }
    assert!(!editor.was_dialled());
    client.begin("batch", json!({"calls": [allowed]}));
    assert_eq!(editor.accept().next()["args"], json!({"calls": [allowed]}));
}

#[test]
fn pretty_indents_only_when_it_is_1() {
    let home = Home::new();
    for (value, start) in [("1", "{\n  \"connected\": false,"), ("true", "{\"connected\":false,")] {
        let mut client = Client::start(home.server().env("GODOT_MCP_PRETTY", value));
        let result = client.call("get_status", json!({}));
        assert!(result["content"][0]["text"].as_str().unwrap().starts_with(start), "{result}");
    }
}

#[test]
fn a_pinned_port_skips_discovery_and_a_refused_token_is_never_shown() {
    let home = Home::new();
    let [public, pinned] = ["public", "pinned"].map(|name| home.editor(name));
    pinned.publish(&home, |instance| instance.private = true);
    let port = pinned.instance.port.to_string();
    let variables = [("GODOT_MCP_PORT", port.as_str()), ("GODOT_MCP_TOKEN", TOKEN)];
    let mut client = Client::start(home.server().envs(variables));

    let id = client.begin("undo", json!({}));
    let mut refusing = pinned.upgrade();
    refusing.refuse_token();
    let error = failure(&client.result(id)).to_string();
    assert_says(&error, &["refused the token", "not connected", "GODOT_MCP_TOKEN"]);
    pinned.serves(&mut client);
    assert!(!(error + &client.finish()).contains(TOKEN));
    assert!(!public.was_dialled());
}

#[test]
fn a_pinned_port_with_no_listener_says_so() {
    // Bound but not listening, so that no other program can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = socket.local_addr().unwrap().port().to_string();
    let home = Home::new();
    let mut client = Client::start(home.server().env("GODOT_MCP_PORT", &port));
    assert_says(client.refusal(), &["No running Godot editor found", &port]);
}

#[test]
fn a_port_that_is_none_is_ignored_and_reported() {
    let home = Home::new();
    let variables = [("GODOT_MCP_PORT", "70000"), ("GODOT_MCP_TOKEN", "other")];
    let mut client = Client::start(home.server().envs(variables));
    assert_says(&client.status()["problems"], &["GODOT_MCP_PORT is ig", "GODOT_MCP_TOKEN is ig"]);
    home.editor("game").serves(&mut client);
}

/// Other systems have only one loopback address.
#[cfg(target_os = "linux")]
#[test]
fn the_host_is_dialled() {
    let home = Home::new();
    let editor = crate::support::Editor::listen("127.0.0.2", &home.project("game"));
    editor.publish(&home, |_| {});
    editor.serves(&mut Client::start(home.server().env("GODOT_MCP_HOST", "127.0.0.2")));
}
