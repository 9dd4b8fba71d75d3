//! `godot-mcp setup --client`.

use std::fs;
use std::path::PathBuf;

use godot_mcp_protocol::{Json, json};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Installer, files};
use crate::support::{Client, Home, Ran, assert_says, run, write};

struct User {
    home: Home,
    installer: Installer,
    project: PathBuf,
}

impl User {
    fn new() -> Self {
        let home = Home::new();
        Self { project: home.project("Mön game"), home, installer: Installer::new() }
    }

    #[track_caller]
    fn setup(&self, client: &str, more: &[&str], code: i32) -> Ran {
        let mut command = self.installer.command(&self.home);
        run(command.arg("setup").arg(&self.project).args(["--client", client]).args(more), code)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.project.join(file)).unwrap()
    }

    /// The entry `godot`, as a client reads it.
    fn entry(&self, file: &str, section: &str) -> Json {
        let text = self.read(file);
        let text = text.trim_start_matches('\u{feff}');
        if !file.ends_with(".toml") {
            let tree = jsonc_parser::cst::CstRootNode::parse(text, &Default::default()).unwrap();
            return tree.to_serde_value().unwrap()[section]["godot"].take();
        }
        let entry = &text.parse::<toml_edit::DocumentMut>().unwrap()[section]["godot"];
        let args = entry["args"].as_array().unwrap().iter().map(|it| it.as_str());
        let env = json!({"GODOT_MCP_PROFILE": entry["env"]["GODOT_MCP_PROFILE"].as_str()});
        json!({"command": entry["command"].as_str(), "args": args.collect::<Json>(), "env": env})
    }
}

const DESKTOP: &str = match cfg!(target_os = "macos") {
    true => "../Library/Application Support/Claude/claude_desktop_config.json",
    false => "../.config/Claude/claude_desktop_config.json",
};

#[test]
fn each_client_gets_an_entry_that_starts_a_server_within_its_tool_limit() {
    let user = User::new();
    for (client, file, section, most_tools) in [
        ("claude-code", ".mcp.json", "mcpServers", 512),
        ("claude-desktop", DESKTOP, "mcpServers", 512),
        ("codex", ".codex/config.toml", "mcp_servers", 512),
        ("cursor", ".cursor/mcp.json", "mcpServers", 40),
        ("VSCode", ".vscode/mcp.json", "servers", 100),
        ("windsurf", "../.codeium/windsurf/mcp_config.json", "mcpServers", 100),
        ("gemini", ".gemini/settings.json", "mcpServers", 512),
        ("zed", ".zed/settings.json", "context_servers", 100),
    ] {
        // Windows tells where this file lies, whatever the environment says: it is the real one.
        if cfg!(windows) && file == DESKTOP {
            continue;
        }
        user.setup(client, &[], 0);
        let entry = user.entry(file, section);
        let mut server = user.home.command(entry["command"].as_str().unwrap());
        server.args(entry["args"].as_array().unwrap().iter().filter_map(Json::as_str));
        server.env("GODOT_MCP_PROFILE", entry["env"]["GODOT_MCP_PROFILE"].as_str().unwrap());
        let mut server = Client::start(&mut server);
        assert!(server.tool_names().len() <= most_tools, "{client}");
        assert_eq!(server.status()["project_path"], user.project.to_str().unwrap());

        let before = files(&user.home.path);
        assert_says(user.setup(client, &[], 0).said, &["already."]);
        assert_eq!(files(&user.home.path), before);
    }
    for folder in [".claude", ".agents"] {
        let skill = user.read(&format!("{folder}/skills/godot-mcp/SKILL.md"));
        assert_says(skill, &["name: godot-mcp", "skills_list", "skills_get"]);
    }
}

const JSON: &str = r#"// My servers
{
	"mcpServers": {
		/* keep */ "other": {"command": "npx", "args": ["é"]}, // why
	},
	"theme": "dark"
}
"#;
const TOML: &str =
    "# My servers\nmodel = 'x' # why\n\n[mcp_servers.other]\ncommand = \"é\"\n\n[tui]\na = 1\n";

/// Whether `part` is `whole` with some characters left out.
fn is_within(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|wanted| rest.any(|next| next == wanted))
}

#[test]
fn comments_a_bom_line_ends_and_other_servers_stay() {
    for (client, file, section, text) in [
        ("claude-code", ".mcp.json", "mcpServers", JSON),
        ("codex", ".codex/config.toml", "mcp_servers", TOML),
    ] {
        for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let (user, old) = (User::new(), format!("{start}{text}").replace('\n', newline));
            write(&user.project.join(file), &old);
            let said = user.setup(client, &[], 0).said;
            let new = user.read(file);
            assert!(is_within(&old, &new) && new.starts_with(start), "{new}");
            assert_eq!(new.matches('\n').count(), new.matches(newline).count());
            assert_eq!(user.entry(file, section)["command"], json!(user.installer.server));
            let backup = said.trim_end().trim_end_matches('.').rsplit("kept in ").next().unwrap();
            assert_eq!(fs::read_to_string(PathBuf::from(backup).join(file)).unwrap(), old);

            for _ in 0..2 {
                user.setup(client, &["--remove"], 0);
                assert_eq!(user.read(file), old);
            }
            assert!(!files(&user.project).keys().any(|path| path.ends_with("SKILL.md")));
            assert!(user.project.join("addons/godot_mcp/plugin.cfg").exists());
        }
    }
}

#[test]
fn json_on_one_line_stays_on_one() {
    for old in [
        r#"{"mcpServers": {"other": {"command": "npx"}}, "a": [1, 2]}"#,
        r#"{"a":1,"mcpServers":{}}"#,
        "{\n  \"mcpServers\": { \"other\": {} }\n}\n",
    ] {
        let user = User::new();
        write(&user.project.join(".mcp.json"), old);
        user.setup("claude-code", &[], 0);
        let new = user.read(".mcp.json");
        assert!(is_within(old, &new) && new.lines().count() == old.lines().count(), "{new}");
        assert_eq!(user.entry(".mcp.json", "mcpServers")["env"]["GODOT_MCP_PROFILE"], "full");
        user.setup("claude-code", &["--remove"], 0);
        assert_eq!(user.read(".mcp.json"), old);
    }
}

#[test]
fn the_users_own_settings_in_the_entry_stay() {
    let user = User::new();
    let env = json!({"GODOT_MCP_READ_ONLY": "1", "GODOT_MCP_PROFILE": "core"});
    let old = json!({"command": "C:\\old\\godot-mcp.exe", "env": env, "timeout": 5});
    write(&user.project.join(".mcp.json"), json!({"mcpServers": {"godot": old}}).to_string());
    user.setup("claude-code", &[], 0);
    let entry = user.entry(".mcp.json", "mcpServers");
    assert_eq!([&entry["env"], &entry["timeout"]], [&env, &json!(5)]);
    assert_eq!(entry["command"], json!(user.installer.server));
    user.setup("claude-code", &["--profile", "lean"], 0);
    assert_eq!(user.entry(".mcp.json", "mcpServers")["env"]["GODOT_MCP_PROFILE"], "lean");
}

#[test]
fn a_dry_run_names_every_file_and_writes_none() {
    let user = User::new();
    let before = files(&user.home.path);
    let told = user.setup("codex,zed", &["--dry-run"], 0).out;
    assert_eq!(files(&user.home.path), before);
    assert_says(&told, &["[mcp_servers.godot]", "context_servers"]);
    user.setup("codex,zed", &[], 0);
    let after = files(&user.home.path);
    assert_eq!(told.matches("Would ").count(), after.len(), "{told}");
    assert_says(user.setup("codex", &["--dry-run", "--remove"], 0).out, &["Would remove"]);
    assert_eq!(files(&user.home.path), after);
}

#[test]
fn a_file_that_cannot_be_edited_is_left_alone_and_the_entry_printed() {
    let user = User::new();
    let taken = br#"{"mcpServers": {"godot": {"command": "npx"}}}"#;
    for (client, file, text, reason) in [
        ("codex", ".codex/config.toml", &b"[a\n"[..], "line 1"),
        ("codex", ".codex/config.toml", b"mcp_servers = 3", "not a table"),
        ("claude-code", ".mcp.json", b"{\"a\": 1\n\"b\": 2}", "line"),
        ("claude-code", ".mcp.json", b"[]", "not a table"),
        ("claude-code", ".mcp.json", b"\xff\xfe{\0}\0", "UTF-8"),
        ("claude-code", ".mcp.json", taken, "--name"),
    ] {
        write(&user.project.join(file), text);
        let before = files(&user.home.path);
        assert_says(user.setup(client, &[], 1).said, &[reason, "entry to add", "--project"]);
        assert_eq!(files(&user.home.path), before);
    }
    user.setup("claude-code", &["--remove"], 1);
    user.setup("claude-code", &["--name", "godot2"], 0);
    assert_eq!(user.entry(".mcp.json", "mcpServers"), json!({"command": "npx"}));
    assert_says(user.read(".mcp.json"), &["\"godot2\""]);
}

#[cfg(unix)]
proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_folder_name_stays_text(name in "x[a\"'\\\\#=\\[\\]{}\n\t é😀]{1,12}") {
        let mut user = User::new();
        user.project = user.home.project(&name);
        user.setup("codex,cursor", &[], 0);
        for (file, section) in [(".codex/config.toml", "mcp_servers"), (".cursor/mcp.json", "mcpServers")] {
            assert_eq!(user.entry(file, section)["args"], json!(["--project", user.project]));
        }
    }
}
