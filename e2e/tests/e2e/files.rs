//! Listing, searching, reading and writing the project's files.

use crate::support::*;

tests! {
    shared: lists_and_searches, writes_and_reads_text, imports_what_it_writes,
        stays_inside_the_project, megabytes_pass_and_more_is_refused, a_folder_is_copied_whole;
}

fn lists_and_searches(t: &Stage) {
    t.file("~/data/Quokka.json", "{\"animal\": \"Wombat\"}");
    t.file("~/data/notes.txt", "wombat");
    let listed = json!({"files": ["~/data/Quokka.json"], "total": 1});
    t.gives("list_project_files", json!({"path": "~/", "filter": ".json"}), listed);
    let cut = json!({"total": 3, "truncated": true});
    t.gives("list_project_files", json!({"path": "~/", "max_results": 1}), cut);
    let found = json!({"results": [{"path": "~/data/Quokka.json", "name": "Quokka.json"}]});
    t.gives("search_files", json!({"query": "quokka"}), found.clone());
    t.gives("search_files", json!({"query": "Wombat", "type": "content"}), found);
}

fn writes_and_reads_text(t: &Stage) {
    let (path, content) = ("~/new é/deep/a.json", "{\n\"é\": \"\\\\\"\n}\n");
    t.edit("write_file", json!({"path": path, "content": content}));
    assert_eq!(t.read(path), content);
    t.gives("read_file", json!({"path": path}), json!({"content": content}));
    t.gives("read_file", json!({"path": path, "start_line": 3}), json!({"content": "}\n"}));
    t.refused("write_file", json!({"path": path, "content": "{}"}), "already_exists");
    t.edit("write_file", json!({"path": path, "content": "{}", "overwrite": true}));
    assert_eq!(t.read(path), "{}");
    let error = t.err("read_file", json!({"path": "~/new é/deep/b.json"}), "file_not_found");
    assert_holds(&error["hint"], path);
}

fn imports_what_it_writes(t: &Stage) {
    t.add("Sprite", "Sprite2D");
    t.edit("write_file", json!({"path": "~/art/dot.svg", "content": square_svg(8)}));
    t.set("Sprite", "texture", json!("~/art/dot.svg"));
    let width = "return user.node('Sprite').texture.get_width()";
    assert_eq!(t.user(width), 8);
    t.file("~/art/dot.svg", &square_svg(12));
    assert_eq!(t.user(width), 12);
    assert_holds(t.saved(), "path=\"~/art/dot.svg\"");
}

fn stays_inside_the_project(t: &Stage) {
    for path in ["res://../out.txt", "res://addons/godot_mcp/plugin.gd", "res://.godot/a.txt"] {
        let args = json!({"path": path, "content": "", "overwrite": true});
        t.refused("write_file", args, "invalid_path");
    }
    assert!(!t.exists("../out.txt"));
}

fn megabytes_pass_and_more_is_refused(t: &Stage) {
    let content = format!("{}\n", "é".repeat(500)).repeat(5_000);
    t.file("~/big.txt", &content);
    let whole = t.ok("read_file", json!({"path": "~/big.txt", "end_line": 5_000}));
    assert!(whole["content"] == content);
    let cut = t.ok("read_file", json!({"path": "~/big.txt"}));
    assert!(cut["truncated"] == true && cut.to_string().len() < 30_000);
    let huge = json!({"path": "~/huge.txt", "content": "a".repeat(17 << 20)});
    t.client.err("write_file", t.args(huge), "too_large");
    assert!(!t.exists("~/huge.txt"));
    t.gives("get_status", json!({}), json!({"connected": true}));
}

fn a_folder_is_copied_whole(t: &Stage) {
    let names = [
        "a.txt",
        ".hidden",
        "raw/.gdignore",
        "raw/-sketch.svg",
        "raw/b.png.import",
        "own/a.svg",
        "own/project.godot",
    ];
    names.iter().rev().for_each(|name| t.write_outside(&format!("~/from/{name}"), name));
    let reply = t.edit("copy_file", json!({"path": "~/from", "new_path": "~/to"}));
    assert_has(&reply, json!({"warnings": null}));
    names.iter().for_each(|name| assert_eq!(t.read(&format!("~/to/{name}")), *name));
    assert!(!t.exists("~/to/raw/-sketch.svg.import") && !t.exists("~/to/own/a.svg.import"));
}
