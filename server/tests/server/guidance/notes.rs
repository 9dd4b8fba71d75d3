//! `remember`, and what the overview shows of the notes and the owner's conventions.

use std::fs;

use godot_mcp_protocol::{Json, json, limits};

use super::{column, in_project};
use crate::support::{Client, Home, assert_says, body, write};

const NOTES: &str = ".godot-mcp/notes";

fn notes(client: &mut Client) -> Json {
    client.succeeds("remember", json!({"action": "list"}))["notes"].take()
}

#[test]
fn a_note_outlives_its_server_until_it_is_removed() {
    let home = Home::new();
    let (mut first, project) = in_project(&home, &[]);
    assert_eq!(notes(&mut first), json!([]));
    assert!(!project.join(".godot-mcp").exists());
    let text = "Jump is 420 px/s, née -->\n<!-- godot-mcp note, format 9 -->";
    let id = first.succeeds("remember", json!({"text": text}))["id"].take();
    assert_eq!(first.succeeds("remember", json!({"text": text.replace('\n', "\r\n")}))["id"], id);
    let file = project.join(NOTES).join(format!("{}.md", id.as_str().unwrap()));
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        format!("<!-- godot-mcp note, format 1 -->\n{text}\n")
    );
    first.finish();

    let (mut later, _) = in_project(&home, &[]);
    assert_eq!(notes(&mut later), json!([{"id": id, "text": text}]));
    assert_eq!(later.succeeds("get_project_overview", json!({}))["notes"], json!([text]));
    for args in [
        json!({}),
        json!({"text": "a".repeat(limits::NOTE_BYTES + 1)}),
        json!({"text": "a", "id": id}),
    ] {
        assert_eq!(later.fails("remember", args)["code"], "invalid_argument");
    }
    write(&project.join("a.md"), "");
    assert_eq!(
        later.fails("remember", json!({"action": "remove", "id": "../../a"}))["code"],
        "not_found"
    );
    assert_eq!(later.succeeds("remember", json!({"action": "remove", "id": id}))["removed"], text);
    assert!(!file.exists());
}

#[test]
fn two_servers_at_once_lose_no_note() {
    let home = Home::new();
    let mut clients = [(); 2].map(|()| in_project(&home, &[]).0);
    let texts = Vec::from_iter((0..60).map(|n| format!("The same first words {n}")));
    let mut begin =
        |n: usize, text| (n % 2, clients[n % 2].begin("remember", json!({"text": text})));
    // Both servers add each of the last 20.
    let again = texts.iter().enumerate().skip(40).map(|(n, text)| (n + 1, text));
    let calls =
        Vec::from_iter(texts.iter().enumerate().chain(again).map(|(n, text)| begin(n, text)));
    calls.into_iter().for_each(|(client, id)| drop(body(&clients[client].result(id))));
    let mut kept = column(&notes(&mut clients[0]), "text");
    kept.sort_by_key(|text| texts.iter().position(|other| other == text));
    assert_eq!(kept, texts);
}

#[test]
fn hand_edits_are_kept_and_a_newer_format_is_left_alone() {
    let home = Home::new();
    let (mut client, project) = in_project(&home, &[]);
    let id = client.succeeds("remember", json!({"text": "A"}))["id"].take();
    let folder = project.join(NOTES);
    let edited = "\u{feff}<!-- godot-mcp note, format 1 -->\r\nEdited\r\ntwice\r\n\r\n";
    write(&folder.join(format!("{}.md", id.as_str().unwrap())), edited);
    write(&folder.join("by hand é.MD"), "No header");
    write(&folder.join("newer.md"), "<!-- godot-mcp note, format 2 -->\nLater");
    client.succeeds("remember", json!({"text": "A"}));

    let listed = notes(&mut client);
    let texts = Vec::from_iter(listed.as_array().unwrap().iter().map(|note| note["text"].as_str()));
    assert_eq!(texts, [Some("Edited\ntwice"), Some("A"), Some("No header"), None]);
    let error = client.fails("remember", json!({"action": "remove", "id": "newer"}));
    for refusal in [&listed[3]["unreadable"], &error] {
        assert_says(refusal, &["newer.md", "format 2", "Update godot-mcp"]);
    }
    assert!(folder.join("newer.md").exists());
    client.succeeds("remember", json!({"action": "remove", "id": "By hand é"}));
}

#[test]
fn read_only_mode_only_lists() {
    let home = Home::new();
    let (mut client, project) = in_project(&home, &[("GODOT_MCP_READ_ONLY", "1")]);
    write(&project.join(NOTES).join("a.md"), "Kept");
    for args in [json!({"text": "b"}), json!({"action": "Remove", "id": "a"})] {
        let through = json!({"tool": "remember", "args": args});
        for error in [client.fails("remember", args), client.fails("call_tool", through)] {
            assert_says(error, &["GODOT_MCP_READ_ONLY", "action=list"]);
        }
    }
    assert_eq!(notes(&mut client), json!([{"id": "a", "text": "Kept"}]));
}

#[test]
fn the_overview_holds_the_conventions_stays_small_and_says_how_to_get_the_rest() {
    let home = Home::new();
    let (mut client, project) = in_project(&home, &[]);
    let overview = |client: &mut Client| client.succeeds("get_project_overview", json!({}));
    assert_eq!(overview(&mut client).get("owner_conventions"), None);
    let file = project.join("godot_mcp.md");
    write(&file, "\u{feff}# Rules\r\nTabs.\r\n");
    assert_eq!(overview(&mut client)["owner_conventions"], "# Rules\nTabs.\n");
    write(&file, b"\xff\xfeA\0");
    assert_says(&overview(&mut client)["owner_conventions"], &["not UTF-8"]);

    let rules: String = (1..1_000).map(|n| format!("Règle {n}\n")).collect();
    write(&file, &rules);
    for n in 0..100 {
        write(&project.join(NOTES).join(format!("{n}.md")), "A long note. ".repeat(50));
        write(&project.join(format!("folder_{n}/script.gd")), format!("class_name C{n}\n"));
        let scene = "[gd_scene format=3]\n[node name=\"A\" type=\"Node\"]\n";
        write(&project.join(format!("folder_{n}/scene.tscn")), scene);
    }
    let reply = overview(&mut client);
    assert!(reply.to_string().len() < 5_000, "{reply}");
    assert_says(&reply["more_notes"], &["remember", "list"]);
    let (shown, way) = reply["owner_conventions"].as_str().unwrap().split_once('[').unwrap();
    let line = shown.lines().count() + 1;
    assert_says(way, &["read_file", "res://godot_mcp.md", &format!("start_line={line}]")]);
    let rest = client.succeeds("read_file", json!({"path": "godot_mcp.md", "start_line": line}));
    assert_eq!(shown.to_owned() + rest["content"].as_str().unwrap(), rules);
}
