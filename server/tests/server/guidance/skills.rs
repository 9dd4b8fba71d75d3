//! Where skills come from, what is skipped, and what may be read of them.

use std::fs;
use std::path::Path;

use godot_mcp_protocol::{Json, json, limits};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{column, in_project};
use crate::support::{Client, Home, assert_says, body, write};

const OWN: &str = ".godot-mcp/skills";

fn skill(parent: &Path, name: &str, text: &str) {
    let file = format!("---\nname: {name}\ndescription: About {name}.\n---\n{text}");
    write(&parent.join(name).join("SKILL.md"), file);
}

fn named<'a>(listing: &'a Json, name: &str) -> &'a Json {
    listing["skills"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[test]
fn built_in_skills_need_no_project_and_are_named_in_the_instructions() {
    let home = Home::new();
    let mut client = Client::spawn(&mut home.server());
    let instructions = client.initialize("2025-11-25")["instructions"].take();
    let listing = client.succeeds("skills_list", json!({}));
    assert_eq!(listing.get("skipped"), None);
    assert_eq!(client.succeeds("skills_get", json!({})), listing);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("skills");
    let names = column(&listing["skills"], "name");
    assert_eq!(names.len(), fs::read_dir(&folder).unwrap().count());
    for name in names {
        assert_says(&instructions, &["skills_get", &name]);
        let reply = client.succeeds("skills_get", json!({"name": name.to_uppercase()}));
        let file = fs::read_to_string(folder.join(&name).join("SKILL.md")).unwrap();
        let content = reply["content"].as_str().unwrap();
        assert!(content.starts_with('#') && file.replace("\r\n", "\n").ends_with(content));
        for file in reply["files"].as_array().into_iter().flatten() {
            client.succeeds("skills_get", json!({"name": name, "file": file}));
        }
    }
}

#[test]
fn later_folders_replace_a_skill_whole_and_each_call_looks_again() {
    let home = Home::new();
    let [first, second] = ["first", "second"].map(|name| home.path.join(name));
    let folders = std::env::join_paths([&*first, Path::new("~/second")]).unwrap();
    let (mut client, project) =
        in_project(&home, &[("GODOT_MCP_SKILL_DIRS", folders.to_str().unwrap())]);
    let listing = client.succeeds("skills_list", json!({}));
    assert_eq!(
        column(&listing["skipped"], "path"),
        [&first, &second].map(|it| it.display().to_string())
    );
    let name = listing["skills"][0]["name"].as_str().unwrap();

    let mut replaced = vec![json!("built-in")];
    for (parent, file) in
        [(project.join(".godot-mcp").join("skills"), "a.md"), (first, "b.md"), (second, "c.md")]
    {
        skill(&parent, name, file);
        write(&parent.join(name).join(file), "");
        let reply = client.succeeds("skills_get", json!({"name": name}));
        assert_eq!(reply, json!({"name": name, "content": file, "files": [file]}));
        let listing = client.succeeds("skills_list", json!({}));
        assert_eq!(named(&listing, name)["overrides"], json!(replaced));
        replaced.push(json!(parent.join(name)));
        assert_eq!(Some(&named(&listing, name)["source"]), replaced.last());
    }
    let error = client.fails("skills_get", json!({"name": name, "file": "a.md"}));
    assert_eq!(error["code"], "file_not_found");
    fs::remove_dir_all(home.path.join("second")).unwrap();
    assert_eq!(client.succeeds("skills_get", json!({"name": name}))["content"], "b.md");
}

#[test]
fn the_list_says_why_each_was_skipped() {
    let home = Home::new();
    let (mut client, project) = in_project(&home, &[]);
    skill(&project.join(OWN), "a", "");
    let huge = "x".repeat(limits::SKILL_FILE_BYTES as usize + 1);
    let cases: [(&str, &[u8], &str); 10] = [
        ("0.md", b"", "is a folder"),
        ("b/README.md", b"", "no file SKILL.md"),
        ("c/SKILL.md", b"# Title", "is missing"),
        ("d/SKILL.md", b"---\nname: d\n", "has no end"),
        ("e/SKILL.md", b"---\nname: e\n---\n", "description"),
        ("f/SKILL.md", b"---\nname: f\ndescription: Use: this\n---\n", "line 3"),
        ("g/SKILL.md", b"---\nname: ../g\ndescription: G\n---\n", "letters, digits"),
        ("h/SKILL.md", b"---\nname: A\ndescription: H\n---\n", "already has the name a"),
        ("i/SKILL.md", b"\xff\xfe-\0", "not UTF-8"),
        ("j/SKILL.md", huge.as_bytes(), "the limit is"),
    ];
    cases.iter().for_each(|(file, bytes, _)| write(&project.join(OWN).join(file), bytes));
    let reasons = column(&client.succeeds("skills_list", json!({}))["skipped"], "reason");
    assert_eq!(reasons.len(), cases.len());
    reasons.iter().zip(cases).for_each(|(reason, (.., part))| assert_says(reason, &[part]));
    assert_says(client.fails("skills_get", json!({"name": "c"})), &["not_found", "skipped"]);
}

#[test]
fn a_skill_reads_the_same_however_it_was_saved() {
    let home = Home::new();
    let (mut client, project) = in_project(&home, &[]);
    let clean = "---\nname: épée\ndescription: Cuts things.\n---\n# A\n\n---\nb\n";
    for (folder, file, text) in [
        ("a", "SKILL.md", clean.to_owned()),
        ("b c", "skill.md", format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        ("d", "SKILL.MD", format!("\n{}", clean.replacen("---\n", "--- \n", 2))),
        ("e", "SKILL.md", clean.replace("Cuts things.", ">\n  Cuts\n  things.\nmore: [1]")),
    ] {
        let folder = project.join(OWN).join(folder);
        write(&folder.join(file), text);
        let listing = client.succeeds("skills_list", json!({}));
        assert_eq!(named(&listing, "épée")["description"], "Cuts things.");
        let reply = client.succeeds("skills_get", json!({"name": "Épée"}));
        assert_eq!(reply, json!({"name": "épée", "content": "# A\n\n---\nb\n"}));
        fs::remove_dir_all(folder).unwrap();
    }
}

#[test]
fn any_front_matter_is_listed_or_skipped() {
    let home = Home::new();
    let (client, project) = in_project(&home, &[]);
    let client = std::cell::RefCell::new(client);
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        cases: 100,
        failure_persistence: None,
        ..Config::default()
    };
    let texts = "(---\n)?(name: a\n|description: |---|\r?\n|[\\[{&*!é' ]|a){0,12}";
    let outcome = TestRunner::new(config).run(&texts, |text| {
        write(&project.join(OWN).join("fuzzed/SKILL.md"), text);
        assert_says(client.borrow_mut().succeeds("skills_list", json!({})), &["fuzzed"]);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn only_visible_text_inside_the_skill_is_served() {
    let home = Home::new();
    let (mut client, project) = in_project(&home, &[]);
    skill(&project.join(OWN), "a", "");
    let folder = project.join(OWN).join("a");
    write(&folder.join("more/é b.gd"), "\u{feff}pass\r\n");
    write(&folder.join("more/.env"), "hidden");
    write(&folder.join("icon.png"), b"PNG\0");
    write(&folder.join("huge.md"), "x".repeat(limits::SKILL_FILE_BYTES as usize + 1));
    let files = client.succeeds("skills_get", json!({"name": "a"}))["files"].take();
    assert_eq!(files, json!(["huge.md", "icon.png", "more/é b.gd"]));
    for file in ["more/é b.gd", ".\\More\\É b.gd"] {
        assert_eq!(
            client.succeeds("skills_get", json!({"name": "a", "file": file}))["content"],
            "pass\n"
        );
    }

    let absolute = project.join("project.godot");
    let mut refused = vec![
        ("../../../project.godot", "invalid_path"),
        ("more\\..\\SKILL.md", "invalid_path"),
        (absolute.to_str().unwrap(), "invalid_path"),
        ("more/.env", "invalid_path"),
        ("more", "invalid_path"),
        (".", "invalid_path"),
        ("icon.png", "unsupported"),
        ("huge.md", "too_large"),
    ];
    #[cfg(unix)]
    for (link, target, file) in
        [("out", &*project, "out/project.godot"), ("env", Path::new("more/.env"), "env")]
    {
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
        refused.push((file, "invalid_path"));
    }
    for (file, code) in refused {
        assert_eq!(
            client.fails("skills_get", json!({"name": "a", "file": file}))["code"],
            code,
            "{file}"
        );
    }
}

#[test]
fn the_project_of_the_one_running_editor_counts() {
    let home = Home::new();
    let editor = home.editor("game");
    skill(&home.path.join("game").join(OWN), "ours", "text");
    let mut client = home.client();
    client.request("prompts/list", json!({}));
    assert!(!editor.was_dialled());
    let id = client.begin("skills_get", json!({"name": "ours"}));
    let mut connection = editor.accept();
    connection.answer(json!({}));
    assert_eq!(body(&client.result(id))["content"], "text");
}

#[test]
fn skills_are_prompts_and_any_number_fits_the_instructions() {
    let home = Home::new();
    let project = home.project("game");
    (0..300).for_each(|n| skill(&project.join(OWN), &format!("a-skill-{n}"), "Do this."));
    write(&project.join(OWN).join("a-skill-0/part.gd"), "");
    let mut client =
        Client::spawn(home.server().current_dir(&project).env("GODOT_MCP_PROFILE", "lean"));
    let instructions = client.initialize("2025-11-25")["instructions"].take();
    assert!(instructions.as_str().unwrap().len() < 2_048);
    assert_says(instructions, &["find_tools", "a-skill-0,", "and more."]);

    let prompts = client.request("prompts/list", json!({}))["prompts"].take();
    assert_eq!(prompts[0], json!({"name": "a-skill-0", "description": "About a-skill-0."}));
    assert!(prompts.as_array().unwrap().len() > 300);
    let prompt = client.request("prompts/get", json!({"name": "a-skill-0"}));
    assert_says(&prompt["messages"][0]["content"]["text"], &["Do this.", "skills_get", "part.gd"]);
    assert_eq!(client.rejects("prompts/get", json!({"name": "none"}))["code"], -32602);
}
