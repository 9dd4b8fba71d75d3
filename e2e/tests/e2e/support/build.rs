//! Exporting a project with the real templates, and running what comes out.

use std::path::Path;

use godot_mcp_e2e::Sandbox;

use super::{Json, assert_lacks, json};

/// Arguments for `create_export_preset`: `Game`, for this machine.
pub fn native_preset() -> Json {
    let template = |kind: &str| {
        std::env::var(format!("GODOT_TEMPLATE_{kind}")).expect("export templates are installed")
    };
    let options = json!({"custom_template/debug": template("DEBUG"), "custom_template/release": template("RELEASE")});
    let mut preset = json!({"name": "Game", "platform": std::env::consts::OS, "options": options});
    if cfg!(target_os = "macos") {
        preset["export_path"] = json!("build/game.app");
        preset["options"]["application/bundle_identifier"] = json!("org.example.game");
    }
    preset
}

/// Runs the build that `export_project` replied with until it quits, and gives what it printed.
/// Fails on any error or warning, and on any trace of the addon in the files.
#[track_caller]
pub fn run_build(sandbox: &Sandbox, reply: &Json) -> String {
    let output = Path::new(reply["output_path"].as_str().unwrap());
    let files = walkdir::WalkDir::new(output.parent().unwrap()).into_iter().map(Result::unwrap);
    let files: Vec<_> =
        files.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect();
    let mut packs =
        files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "pck"));
    assert_lacks(
        String::from_utf8_lossy(&std::fs::read(packs.next().unwrap()).unwrap()),
        "godot_mcp",
    );
    files.iter().for_each(|file| assert_lacks(file.file_name().unwrap().display(), "godot_mcp"));

    let in_bundle = files.iter().find(|file| file.parent().unwrap().ends_with("MacOS"));
    let mut game = sandbox.command(in_bundle.map_or(output, |file| file));
    game.current_dir(sandbox.home()).args([
        "--headless",
        "--fixed-fps",
        "60",
        "--quit-after",
        "3000",
    ]);
    let ended = game.output().unwrap();
    let complaints = String::from_utf8_lossy(&ended.stderr);
    assert!(ended.status.success() && complaints.is_empty(), "{}: {complaints}", ended.status);
    String::from_utf8_lossy(&ended.stdout).into_owned()
}
