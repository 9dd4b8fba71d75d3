//! Each MCP version, and what real clients need of the listing and of requests.

use godot_mcp_protocol::{Json, VERSION, catalog, json};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Client, Home, assert_says, body, failure};

const WITH_INITIALIZE: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];

fn check_introduction(result: &Json) {
    assert_eq!(result["capabilities"], json!({"prompts": {}, "resources": {}, "tools": {}}));
    let instructions = result["instructions"].as_str().unwrap();
    assert!(instructions.len() < 2048);
    assert_says(instructions, &["get_status", "`scene`", "batch", "save_scene"]);
}

#[test]
fn each_version_with_a_handshake_lists_and_calls() {
    let home = Home::new();
    for version in WITH_INITIALIZE {
        let mut client = Client::spawn(&mut home.server());
        let result = client.initialize(version);
        assert_eq!(result["protocolVersion"], version);
        assert_eq!(result["serverInfo"], json!({"name": "godot-mcp", "version": VERSION}));
        check_introduction(&result);
        assert_eq!(client.tool_names().len(), catalog::all().count());
        assert_eq!(client.status()["connected"], false);
        assert_eq!(client.request("ping", json!({})), json!({}));
    }
    let offered = Client::spawn(&mut home.server()).initialize("1999-01-01");
    assert_eq!(offered["protocolVersion"], "2025-11-25");
}

#[test]
fn version_2026_needs_no_handshake() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "tester", "version": "1"},
    });
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = Client::spawn(&mut home.server());
    let found = client.request("server/discover", json!({"_meta": meta}));
    check_introduction(&found);
    assert_says(&found["supportedVersions"], &[&WITH_INITIALIZE[..], &["2026-07-28"]].concat());
    let listed = client.request("tools/list", json!({"_meta": meta}));
    assert_eq!(listed["tools"].as_array().unwrap().len(), catalog::all().count());

    for arguments in [json!({}), Json::Null] {
        let mut client = Client::spawn(&mut home.server());
        let params = json!({"name": "save_scene", "arguments": arguments, "_meta": meta});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        client.write(format!("{call}\n"));
        let mut connection = editor.accept();
        connection.answer(json!({"success": true}));
        let result = client.result(1);
        assert_eq!(result["resultType"], "complete");
        assert_eq!(body(&result), json!({"success": true}));
    }
}

#[test]
fn the_listing_is_the_catalog_and_never_depends_on_the_editor() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let listed = client.request("tools/list", json!({}));
    let expected = catalog::all().map(|spec| {
        json!({
            "name": spec.name,
            "title": spec.title,
            "description": spec.description(),
            "inputSchema": spec.schema(),
            "annotations":
                {"readOnlyHint": spec.is_read_only(), "destructiveHint": spec.is_destructive()},
        })
    });
    assert_eq!(listed, json!({"tools": expected.collect::<Json>()}));
    assert!(!editor.was_dialled());

    client.begin("save_scene", json!({}));
    let _silent = editor.upgrade();
    assert_eq!(client.request("tools/list", json!({})), listed);
}

#[test]
fn mangled_arguments_are_repaired_and_others_refused() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let mut connection = editor.serves(&mut client);
    let sent = json!({"nodePath": "A", "newParentPath": ".", "index": "2", "task_progress": "x"});
    for arguments in [sent.clone(), sent.to_string().into()] {
        client.begin("move_node", arguments);
        let meant = json!({"node_path": "A", "new_parent_path": ".", "index": 2});
        assert_eq!(connection.next()["args"], meant);
    }
    let error = failure(&client.call("get_node_groups", json!({"node_pth": "A"})));
    assert_eq!(error["hint"], "Did you mean 'node_path'?");
    let error = failure(&client.call("save_scen", json!({})));
    assert_eq!(error["message"], "Tool not found: save_scen");
    assert_eq!(error["hint"], "Did you mean 'save_scene'?");
}

#[test]
fn a_request_that_cannot_be_parsed_still_gets_its_answer() {
    let home = Home::new();
    let mut client = home.client();
    let deep = format!("{{\"scene\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    let cases: [&[u8]; 5] = [
        br#"{"scene":"\ud83d"}"#,
        b"{\"scene\":\"\xe9\"}",
        b"\"{\\\"scene\\\":\\\"\xe9\\\"}\"",
        b"[]",
        deep.as_bytes(),
    ];
    for arguments in cases {
        client
            .write(r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"get_scene_tree","#);
        client.write([br#""arguments":"#, arguments, b"},\"id\":\"a\"}\r\n"].concat());
        assert_eq!(failure(&client.response("a")["result"])["code"], "invalid_argument");
    }
    client.write("\n\u{feff}{\"jsonrpc\":\"2.0\",\"id\":\"b\",\"method\":\"tools/call\"}\n");
    assert_eq!(client.response("b")["error"]["code"], -32600);
    client.write("not json\n");
    assert_eq!(client.response(Json::Null)["error"]["code"], -32600);
    assert_eq!(client.status()["connected"], false);
}

#[test]
fn any_spelling_of_a_value_is_answered() {
    let home = Home::new();
    let client = std::cell::RefCell::new(home.client());
    let values = r#""(\\ud83d|\\ude00|\\u0000|\\n|\\"|é|\u{fffd}|[{}a]){0,6}"|-?[1-9]e[0-9]{1,4}"#;
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let answered = TestRunner::new(config).run(&values, |value| {
        let mut client = client.borrow_mut();
        client.write(r#"{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"arguments":"#);
        client.write(format!("{{\"scene\":{value}}},\"name\":\"save_scene\"}}}}\n"));
        let is_valid = serde_json::from_str::<Json>(&value).is_ok();
        let code = if is_valid { "no_editor" } else { "invalid_argument" };
        assert_eq!(failure(&client.response("a")["result"])["code"], code);
        Ok(())
    });
    answered.unwrap();
}
