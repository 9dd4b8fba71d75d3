//! What each profile lists and costs, and that limits hold whichever way a tool is reached.

use godot_mcp_protocol::{Json, catalog, json, reply};

use super::{column, in_project};
use crate::support::{Client, Home, assert_says, body};

const PROFILE: &str = "GODOT_MCP_PROFILE";
const LEAN: (&str, &str) = (PROFILE, "lean");

fn through(tool: &str, args: Json) -> Json {
    json!({"tool": tool, "args": args})
}

/// The names that a profile lists, once its size is checked.
fn listed(profile: &str, most_bytes: usize) -> Vec<String> {
    let home = Home::new();
    let (mut client, _) = in_project(&home, &[(PROFILE, profile)]);
    let listing = client.request("tools/list", json!({}));
    let (names, bytes) = (column(&listing["tools"], "name"), reply::size(&listing));
    println!("'{profile}': {} tools, {bytes} bytes", names.len());
    assert!(bytes <= most_bytes, "{profile} takes {bytes} bytes");
    assert_eq!(client.finish(), "");
    names
}

#[test]
fn full_is_the_default_and_lists_every_tool_in_110_kb() {
    for profile in ["", "full", "All"] {
        assert_eq!(listed(profile, 110_000), Vec::from_iter(catalog::all().map(|it| it.name)));
    }
}

#[test]
fn core_lists_the_115_of_version_1_and_13_more_in_65_kb() {
    let old = Vec::from_iter(include_str!("core.txt").split_whitespace());
    let (kept, new): (Vec<_>, Vec<_>) =
        listed("core", 65_000).into_iter().partition(|name| old.contains(&name.as_str()));
    assert_eq!((old.len(), kept.len(), new.len()), (115, 115, 13), "{new:?}");
    assert_says(new.join(" "), &["find_tools", "call_tool", "skills_get"]);
}

#[test]
fn lean_lists_at_most_30_tools_in_16_kb() {
    let names = listed("lean", 16_000);
    assert!(names.len() <= 30);
    assert_says(names.join(" "), &["find_tools", "call_tool", "skills_get", "batch"]);
}

#[test]
fn core_reaches_the_rest_of_its_categories_and_no_others() {
    let home = Home::new();
    let (mut client, _) = in_project(&home, &[(PROFILE, "core")]);
    assert_eq!(client.fails("call_tool", through("redo", json!({})))["code"], "no_editor");
    let error = client.fails("call_tool", through("list_export_presets", json!({})));
    assert_says(error, &["unknown_tool", PROFILE, "'export'"]);
}

#[test]
fn lean_runs_an_unlisted_tool_by_call_tool_directly_and_in_a_batch() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = Client::start(home.server().env(PROFILE, "lean"));
    let listed = client.tool_names();
    assert!(!listed.contains(&"add_light".into()));
    let mut connection = editor.serves(&mut client);

    let (sent, meant) = (json!({"parentPath": "A"}), json!({"parent_path": "A"}));
    for (tool, args) in [
        ("add_light", sent.clone()),
        ("call_tool", through("add_light", sent.clone())),
        ("call_tool", through("add_light", sent.to_string().into())),
    ] {
        let id = client.begin(tool, args);
        let call = connection.answer(json!({"success": true}));
        assert_eq!((&call["tool"], &call["args"]), (&json!("add_light"), &meant));
        assert_eq!(body(&client.result(id)), json!({"success": true}));
    }
    let steps = json!({"calls": [through("add_light", meant)]});
    client.begin("call_tool", through("batch", steps.clone()));
    assert_eq!(connection.answer(json!({}))["args"], steps);

    let nested = through("call_tool", through("undo", json!({})));
    assert_says(client.fails("call_tool", nested.clone()), &["cannot call itself"]);
    assert_says(client.fails("batch", json!({"calls": [nested]})), &["Name the tools themselves"]);
    assert_says(client.fails("call_tool", through("add_lihgt", json!({}))), &["'add_light'"]);
    assert_eq!(client.tool_names(), listed);
}

#[test]
fn call_tool_keeps_the_order_and_counts_as_one_call() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = Client::start(home.server().env("GODOT_MCP_RATE_LIMIT", "100"));
    for n in 0..100 {
        match json!({"steps": n}) {
            args if n % 2 == 0 => client.begin("call_tool", through("undo", args)),
            args => client.begin("undo", args),
        };
    }
    let mut connection = editor.accept();
    (0..100).for_each(|n| assert_eq!(connection.next()["args"]["steps"], n));
}

/// Checks every way to `write_file`, and gives the tools that `find_tools` offers.
fn is_out_of_reach(limit: (&str, &str)) -> Vec<String> {
    let home = Home::new();
    let editor = home.editor("jeu é");
    let (mut client, _) = in_project(&home, &[LEAN, limit]);
    let write = through("write_file", json!({"path": "a.txt", "content": ""}));
    let steps = json!({"calls": [write]});
    for (tool, args) in [
        ("write_file", write["args"].clone()),
        ("call_tool", write.clone()),
        ("batch", steps.clone()),
        ("call_tool", through("batch", steps.clone())),
        ("call_tool", json!({"Tool": "batch", "Args": steps.to_string()})),
    ] {
        assert_says(client.fails(tool, args), &["Tool not found: write_file", limit.0]);
    }
    for nested in [through("call_tool", write), through("batch", steps)] {
        assert_eq!(client.fails("batch", json!({"calls": [nested]}))["code"], "invalid_argument");
    }
    assert!(!editor.was_dialled());
    assert!(!client.tool_names().contains(&"write_file".into()));
    assert!(
        !client.succeeds("find_tools", json!({"query": "zzz"})).to_string().contains("write_file")
    );
    let question = json!({"query": "write_file scene", "max_results": 30});
    let found = column(&client.succeeds("find_tools", question)["tools"], "name");
    assert!(found.len() > 5);
    found
}

#[test]
fn categories_hold_through_find_tools_call_tool_and_batch() {
    for name in is_out_of_reach(("GODOT_MCP_CATEGORIES", "scene,editor")) {
        let is_gateway = ["find_tools", "call_tool"].contains(&name.as_str());
        assert!(
            is_gateway || ["scene", "editor"].contains(&catalog::find(&name).unwrap().category)
        );
    }
}

#[test]
fn read_only_mode_holds_through_find_tools_call_tool_and_batch() {
    for name in is_out_of_reach(("GODOT_MCP_READ_ONLY", "1")) {
        let is_checked = ["batch", "call_tool", "remember"].contains(&name.as_str());
        assert!(is_checked || catalog::find(&name).unwrap().is_read_only(), "{name}");
    }
}

#[test]
fn advice_says_how_to_reach_a_tool_that_is_not_listed() {
    const WAY: &str = "Reach launch_editor through call_tool.";
    for (profile, is_said) in [("lean", true), ("full", false)] {
        let home = Home::new();
        let (mut client, _) = in_project(&home, &[(PROFILE, profile)]);
        let refusal = client.call("get_scene_tree", json!({}));
        for advice in [refusal, client.status()] {
            assert_eq!(advice.to_string().contains(WAY), is_said, "{advice}");
        }
    }
}
