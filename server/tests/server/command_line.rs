//! `godot-mcp call`, `tools`, `instances` and `completions`.

#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod launch;

use std::io::Write;
use std::process::{Child, Command, Stdio};

use godot_mcp_protocol::wire::COMMAND_LINE as CALLER;
use godot_mcp_protocol::{Json, catalog, json};

use crate::support::{Home, Ran, TOKEN, assert_says, run, write};

fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[track_caller]
fn finish(child: Child, code: i32) -> Ran {
    Ran::of(child.wait_with_output().unwrap(), code)
}

#[test]
fn every_form_of_argument_reaches_the_editor_with_its_type() {
    let home = Home::new();
    let editor = home.editor("game");
    write(&home.path.join("a=é.gd"), "\u{feff}@tool\r\nextends Node\r\n");
    let set = |value: Json| json!({"node_path": "7", "property": "a", "value": value});
    let cases: [(&[&str], Json); 9] = [
        (&["set_node_property", "node_path=7", "property=a", "value=2.5"], set(json!(2.5))),
        (&["set_node_property", "nodePath=7", "property=a", "value=1.10"], set(json!("1.10"))),
        (&["set_node_property", "node_path=7", "property=a", "value=[1, 2]"], set(json!([1, 2]))),
        (
            &["set_node_property", r#"{"node_path":"7","property":"a"}"#, "value=@a=b"],
            set(json!("@a=b")),
        ),
        (&["set_node_property", "-", "property=a", "value="], set(json!(""))),
        (&["undo", "steps=2"], json!({"steps": 2})),
        (&["execute_script", "code@a=é.gd"], json!({"code": "@tool\nextends Node\n"})),
        (&["execute_script", "code=true"], json!({"code": "true"})),
        (
            &["get_node_properties", "node_path=.", "names=a", "names=b"],
            json!({"node_path": ".", "names": ["a", "b"]}),
        ),
    ];
    for (words, expected) in cases {
        let mut child = start(home.server().arg("call").args(words));
        child.stdin.take().unwrap().write_all(b"{\"node_path\": \"7\"}").unwrap();
        let mut connection = editor.accept_from(CALLER);
        assert_eq!(connection.answer(json!({"a": "é"}))["args"], expected);
        let ran = finish(child, 0);
        assert_eq!([ran.out, ran.said], ["{\"a\":\"é\"}\n", ""]);
    }
}

#[test]
fn the_exit_code_tells_the_kind_of_failure() {
    let home = Home::new();
    let error = |words: &[&str], code| run(home.server().arg("call").args(words), code).json();
    assert_says(error(&["ad_node"], 2), &["unknown_tool", "Did you mean 'add_node'"]);
    assert_says(error(&["undo", "step=1"], 2), &["Did you mean 'steps'"]);
    assert_says(error(&["undo", "steps"], 2), &["key=value"]);
    assert_says(error(&["undo", "steps=1", "steps=2"], 2), &["twice"]);
    assert_says(error(&["undo", "{steps"], 2), &["not a JSON object"]);
    assert_says(error(&["undo", "steps@missing"], 2), &["Could not read missing"]);
    assert_says(error(&["undo"], 3), &["no_editor", "launch_editor"]);
    write(&home.path.join("huge"), vec![b'1'; 17 << 20]);
    assert_says(error(&["undo", "steps@huge"], 1), &["too_large"]);

    let editor = home.editor("game");
    let child = start(home.server().args(["call", "undo"]));
    let mut connection = editor.accept_from(CALLER);
    let id = connection.next()["id"].take();
    connection.send(json!({"type": "tool_result", "id": id, "error": "No."}));
    assert_eq!(finish(child, 1).json(), json!({"error": {"code": "failed", "message": "No."}}));

    let child = start(home.server().args(["call", "undo"]));
    editor.accept_from(CALLER).next();
    assert_eq!(finish(child, 4).json()["error"]["code"], "disconnected");
}

#[test]
fn images_become_files() {
    let home = Home::new();
    let editor = home.editor("game");
    let child = start(home.server().args(["call", "take_screenshot", "--images", "shots/é"]));
    let mut connection = editor.accept_from(CALLER);
    let id = connection.next()["id"].take();
    let images = ["b25l", "dHdv"].map(|data| json!({"mime_type": "image/png", "data": data}));
    connection.send(json!({"type": "tool_result", "id": id, "result": {}, "images": images}));
    let reply = finish(child, 0).json();
    for (at, content) in ["one", "two"].into_iter().enumerate() {
        let file = std::path::Path::new(reply["image_files"][at].as_str().unwrap());
        assert!(file.starts_with(home.path.join("shots/é")) && file.extension().unwrap() == "png");
        assert_eq!(std::fs::read_to_string(file).unwrap(), content);
    }
}

#[test]
fn tools_and_completions_follow_the_catalog() {
    let home = Home::new();
    let printed = |words: &[&str]| run(home.server().args(words), 0);
    let names = Vec::from_iter(catalog::all().map(|spec| spec.name));
    assert_says(printed(&["tools"]).out, &names);
    assert_eq!(printed(&["tools", "--json"]).json().as_array().unwrap().len(), names.len());
    let category = printed(&["tools", "--category", "Audio"]).out;
    assert!(category.contains("configure_bus") && !category.contains("add_node"), "{category}");
    let help = printed(&["tools", "search_files"]).out;
    assert_says(help, &["call search_files query=...", "<name|content>", "max_results <integer>"]);
    assert_says(printed(&["tools", "batch"]).out, &["calls <object...>", "    tool <string>"]);
    let schema = printed(&["tools", "undo", "--json"]).json()["input_schema"].take();
    assert_eq!(&schema, catalog::find("undo").unwrap().schema());
    assert_says(run(home.server().args(["tools", "undoo"]), 1).said, &["Did you mean 'undo'"]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_says(printed(&["completions", shell]).out, &["doctor", "dry-run"]);
    }
    #[cfg(unix)]
    {
        let ask = "COMP_WORDS=(godot-mcp call add_nod); COMP_CWORD=2
            _godot__mcp godot-mcp add_nod call; echo ${COMPREPLY[@]}";
        write(&home.path.join("ask"), printed(&["completions", "bash"]).out + ask);
        assert_eq!(run(home.command("bash").arg("ask"), 0).out, "add_node\n");
    }
}

#[test]
fn instances_lists_the_editors_and_no_token() {
    let home = Home::new();
    assert_eq!(run(home.server().args(["instances", "--json"]), 0).json(), json!([]));
    let editors = ["a", "b"].map(|name| home.editor(name));
    let [text, listed] = [&["instances"][..], &["instances", "--json"]]
        .map(|words| run(home.server().args(words), 0));
    assert!(!text.out.contains(TOKEN) && !listed.out.contains(TOKEN));
    for (at, editor) in editors.iter().enumerate() {
        assert_eq!(listed.json()[at]["port"], editor.instance.port);
        assert_says(text.out.lines().nth(at).unwrap(), &[&editor.instance.project_path]);
    }
}
