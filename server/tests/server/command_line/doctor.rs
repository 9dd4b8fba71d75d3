//! `godot-mcp doctor`, on an installation that is mended one link at a time.

use godot_mcp_protocol::{Json, json};

use super::launch::engine;
use super::{CALLER, finish, start};
use crate::setup::Installer;
use crate::support::{Home, assert_says, run, write};

/// The status and message of each check of that name.
fn finding(report: &Json, check: &str) -> String {
    let checks = report["checks"].as_array().unwrap().iter().filter(|it| it["check"] == check);
    checks.map(|it| format!("{} {}", it["status"], it["message"])).collect()
}

#[test]
fn each_broken_link_is_named_with_its_fix() {
    let (home, installer) = (Home::new(), Installer::new());
    let command = || {
        let mut command = installer.command(&home);
        command.env("GODOT", home.path.join("engine")).args(["doctor", "game", "--json"]);
        command
    };
    let says =
        |check, parts: &[&str]| assert_says(finding(&run(&mut command(), 1).json(), check), parts);
    engine(&home, "4.2.stable", "");
    says("godot", &["fail", "4.2", "Set GODOT"]);
    engine(&home, "4.6.stable", "");
    says("project", &["fail", "not a Godot project"]);
    let project = home.project("game");
    says("addon", &["fail", "not installed", "godot-mcp setup"]);
    installer.install(&home, &project);
    write(&project.join("addons/godot_mcp/plugin.gd"), "");
    says("addon", &["warn", "differ"]);
    write(&project.join("addons/godot_mcp/plugin.cfg"), "[plugin]\nversion=\"99.0.0\"\n");
    says("addon", &["fail", "Update the godot-mcp server"]);
    says("client", &["warn", "setup --client NAME"]);
    let gone = json!({"mcpServers": {"godot": {"command": home.path.join("godot-mcp")}}});
    write(&project.join(".cursor/mcp.json"), gone.to_string());
    says("client", &["fail", "is gone", "--client cursor"]);
    says("editor", &["fail", "launch_editor"]);
    std::fs::remove_dir(home.path.join(".godot-mcp/instances")).unwrap();
    write(&home.path.join(".godot-mcp/instances"), "");
    says("home", &["fail", "Could not write"]);
    std::fs::remove_file(home.path.join(".godot-mcp/instances")).unwrap();

    let mut editor = home.editor("game");
    run(installer.command(&home).args(["setup", "game", "--client", "cursor"]), 0);
    for (code, expected) in [(0, "with addon"), (1, "Reload Current Project")] {
        let child = start(&mut command());
        let mut connection = editor.accept_from(CALLER);
        connection.answer(json!({}));
        connection.answer(json!({}));
        let report = finish(child, code).json();
        assert_says(finding(&report, "editor"), &[expected]);
        assert_says(finding(&report, "round trip"), &["ok", " ms"]);
        assert!(!report.to_string().contains("\"warn\""), "{report}");
        editor.instance.plugin_version = "1.0.0".into();
    }
}
