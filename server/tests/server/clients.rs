//! What real MCP clients need beyond the protocol, in every profile.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use godot_mcp_protocol::{Json, json};

use crate::support::{Client, Home, assert_says, body};

const PROFILES: [&str; 3] = ["full", "core", "lean"];

/// Clients of 2026-07-28 may never read the instructions.
#[test]
fn the_listed_tools_say_all_that_the_instructions_do() {
    let home = Home::new();
    for profile in PROFILES {
        let mut client = Client::start(home.server().env("GODOT_MCP_PROFILE", profile));
        let listed = client.request("tools/list", json!({}));
        let tools = listed["tools"].as_array().unwrap();
        for (name, essential) in [
            ("get_status", "Call this first"),
            ("get_project_overview", "conventions, notes"),
            ("open_scene", "`scene`"),
            ("add_node", "relative to the scene's root"),
            ("batch", "one undo step"),
            ("save_scene", "only in the editor until then"),
            ("skills_get", "With no name, lists them"),
            ("find_tools", "listed or not"),
        ] {
            let tool = tools.iter().find(|tool| tool["name"] == name).unwrap();
            assert_says(&tool["description"], &[essential]);
        }
    }
}

/// Reads the server's output line by line, so that a request for roots or a notice would show.
#[test]
fn no_call_changes_the_list_and_roots_are_never_asked_for() {
    let home = Home::new();
    let project = home.project("game");
    let offers = json!({"roots": {"listChanged": true}});
    let me = json!({"name": "tester", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": offers, "clientInfo": me});
    let unlisted = json!({"tool": "search_files", "args": {"query": "project"}});
    let requests = [
        ("initialize", hello),
        ("tools/list", json!({})),
        ("tools/call", json!({"name": "find_tools", "arguments": {"query": "search files"}})),
        ("tools/call", json!({"name": "call_tool", "arguments": unlisted})),
        ("tools/list", json!({})),
    ];
    for profile in PROFILES {
        let mut server = home.server();
        let server = server.current_dir(&project).env("GODOT_MCP_PROFILE", profile);
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = server.stdin.take().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let ask = |(id, (method, params)): (usize, &(&str, Json))| {
            let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
            writeln!(input, "{request}").unwrap();
            if id == 0 {
                let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
                writeln!(input, "{ready}").unwrap();
            }
            let mut message: Json = lines.next().unwrap().unwrap().parse().unwrap();
            assert_eq!((&message["id"], message.get("method")), (&json!(id), None));
            message["result"].take()
        };
        let results = Vec::from_iter(requests.iter().enumerate().map(ask));
        assert_eq!(body(&results[3])["results"][0]["path"], "res://project.godot");
        assert!(results[1] == results[4]);
        drop(input);
        assert!(lines.next().is_none() && server.wait().unwrap().success());
    }
}
