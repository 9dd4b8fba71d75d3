//! Finding tools, skills, notes, the size of replies, and the official MCP clients.

mod clients;
mod sizes;

use clients::{the_inspector, the_python_client, the_typescript_client};
use sizes::default_replies_are_short_on_a_large_project;

use crate::support::*;

tests! {
    shared: a_lean_client_reaches_every_tool, a_huge_result_comes_in_parts;
    own: notes_and_skills_are_used_and_not_exported;
    alone: default_replies_are_short_on_a_large_project;
    windowed: the_typescript_client, the_python_client, the_inspector;
}

fn a_lean_client_reaches_every_tool(t: &Stage) {
    let lean = t.editor.sandbox().client_with("lean", "GODOT_MCP_PROFILE", "lean").unwrap();
    let found = lean.ok("find_tools", json!({"query": "put a node in a group"}));
    let tool = &entry(&found["tools"], "name", "add_to_group")["name"];
    let call = |group: &str| json!({"tool": tool, "args": {"node_path": ".", "group_name": group}});
    lean.ok("call_tool", call("a"));
    lean.ok("batch", json!({"calls": [call("b")]}));
    assert_holds(t.saved(), r#"groups=["a", "b"]"#);
    lean.ok("undo", json!({}));
    assert_holds(t.saved(), r#"groups=["a"]"#);
}

fn a_huge_result_comes_in_parts(t: &Stage) {
    let mut part = t.ok("execute_script", json!({"code": "return 'ab'.repeat(40000)"}));
    let mut read = String::new();
    loop {
        assert!(part.to_string().len() < 30_000);
        read += part["result"].as_str().unwrap();
        let Some(cut) = part.get("cut") else { break };
        part = t.ok("read_more", json!({"cursor": cut["cursor"]}));
    }
    assert!(read == "ab".repeat(40_000));
}

fn notes_and_skills_are_used_and_not_exported(t: &Stage) {
    let skill = "---\nname: levels\ndescription: Build a level.\n---\nUse the grid.\n";
    t.write_outside("res://.godot-mcp/skills/levels/SKILL.md", skill);
    t.write_outside("res://GODOT_MCP.md", "Type everything.\n");
    t.write_outside("res://shipped.md", "");
    entry(&t.ok("skills_list", json!({}))["skills"], "name", "levels");
    t.gives("skills_get", json!({"name": "levels"}), json!({"content": "Use the grid.\n"}));
    let note = "The player jumps 3 tiles high.";
    let id = t.ok("remember", json!({"text": note}))["id"].take();
    let expected = json!({"owner_conventions": "Type everything.\n", "notes": [note]});
    t.another("later").gives("get_project_overview", json!({}), expected);

    let preset = json!({"name": "All", "platform": "linux", "include_filter": "*.md"});
    t.ok("create_export_preset", preset);
    let built = t.ok("export_project", json!({"preset_name": "All", "output_path": "build/a.pck"}));
    let pack = std::fs::read(built["output_path"].as_str().unwrap()).unwrap();
    let holds = |part: &str| String::from_utf8_lossy(&pack).contains(part);
    assert!(holds("shipped.md") && !holds(note) && !holds("SKILL.md"));

    t.ok("remember", json!({"action": "remove", "id": id}));
    t.gives("get_project_overview", json!({}), json!({"notes": null}));
}
