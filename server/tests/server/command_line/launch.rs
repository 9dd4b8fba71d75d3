//! What `launch_editor` does when Godot, played by a shell script, lets it down.

use std::path::PathBuf;

use crate::setup::{Installer, files};
use crate::support::{Home, assert_says, run, write};

/// An engine of that version, which runs `script` in place of an editor.
pub fn engine(home: &Home, version: &str, script: &str) -> PathBuf {
    let text = format!("#!/bin/sh\n[ \"$2\" = --version ] && echo {version} && exit\n{script}\n");
    let [source, file] = ["engine.sh", "engine"].map(|name| home.path.join(name));
    write(&source, text);
    // A file that this process writes cannot be run while another test's fork holds it open.
    run(home.command("install").arg(source).arg(&file), 0);
    file
}

#[test]
fn it_says_why_the_editor_will_not_come() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("game");
    let failure = |godot: &PathBuf, words: &[&str]| {
        let mut command = installer.command(&home);
        command.env("GODOT", godot).args(["call", "launch_editor"]).args(words);
        run(&mut command, 1).out
    };
    let launch = |godot: &PathBuf| failure(godot, &["project=game"]);
    assert_says(launch(&PathBuf::new()), &["GODOT is not set"]);
    assert_says(launch(&home.path.join("missing")), &["could not be started"]);
    assert_says(launch(&engine(&home, "4.4.1.stable", "")), &["is Godot 4.4.1", "4.5 or later"]);
    assert_says(launch(&engine(&home, "hello", "")), &["gave no Godot version"]);
    let godot = engine(&home, "4.6.stable", "echo 'ERROR: No display' >&2; exit 7");
    assert_says(failure(&godot, &["project=none"]), &["not a Godot project", "pass create"]);
    assert_says(failure(&godot, &["project=game", "create=true"]), &["already_exists"]);
    assert_says(failure(&godot, &["project=a", "--project", "game"]), &["works only on"]);
    let mut read_only = installer.command(&home);
    read_only.env("GODOT", &godot).env("GODOT_MCP_READ_ONLY", "1").current_dir(&project);
    assert_says(run(read_only.args(["call", "get_status", "--launch"]), 2).out, &["READ_ONLY"]);
    assert_eq!(files(&project).len(), 1);

    assert_says(launch(&godot), &["ended before", "7", "ERROR: No display"]);
    let stuck = "echo 'ERROR: Godot MCP: it did not load.'; exec /bin/sleep 120";
    assert_says(launch(&engine(&home, "4.6.stable", stuck)), &["addon did not start", "not load"]);
    let newer = "[application]\nconfig/features=PackedStringArray(\"4.10\", \"Mobile\")\n";
    write(&project.join("project.godot"), newer);
    assert_says(launch(&godot), &["made with 4.10"]);
}

#[test]
fn a_start_that_outlasts_its_call_is_not_repeated() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("game");
    let slow = "echo >> starts; while [ -f project.godot ]; do /bin/sleep 0.1; done";
    let godot = engine(&home, "4.6.stable", slow);
    let starts = || std::fs::read_to_string(project.join("starts")).unwrap_or_default();
    let mut calls = 0;
    while calls < 3 || starts().is_empty() {
        let mut command = installer.command(&home);
        command.env("GODOT", &godot).args(["call", "launch_editor", "project=game", "timeout=0.3"]);
        assert_says(run(&mut command, 1).out, &["did not get ready", "Call again"]);
        calls += 1;
    }
    assert_eq!(starts(), "\n");
}

#[test]
fn an_autoload_by_uid_gets_an_import_first_unless_there_is_a_cache() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("game");
    write(&project.join("project.godot"), "config_version=5\n[autoload]\nA=\"*uid://b\"\n");
    let godot = engine(&home, "4.6.stable", "echo \"$*\" >> starts; exit 7");
    for _ in 0..2 {
        let mut command = installer.command(&home);
        run(command.env("GODOT", &godot).args(["call", "launch_editor", "project=game"]), 1);
        write(&project.join(".godot/uid_cache.bin"), "");
    }
    let starts = std::fs::read_to_string(project.join("starts")).unwrap();
    let imports = Vec::from_iter(starts.lines().map(|line| line.contains("--import")));
    assert_eq!(imports, [true, false, false]);
}
