//! Follows each built-in skill to the letter, in a new project and with the lean profile.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::support::*;

const SKILLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/skills");

pub fn tests() -> Vec<Trial> {
    let folders = fs::read_dir(SKILLS).unwrap().map(|entry| entry.unwrap().path());
    let trial = |folder: std::path::PathBuf| {
        let name = format!("skills::{}", folder.file_name().unwrap().display());
        Trial::test(name, move || follow(&folder).map_err(|why| format!("{why:#}").into()))
    };
    folders.map(trial).collect()
}

fn follow(folder: &Path) -> Result<()> {
    let steps = steps_of(&fs::read_to_string(folder.join("SKILL.md"))?)?;
    let checks = |step: &Step| step.shown != json!({}) && step.tool != "create_script";
    ensure!(steps.iter().any(checks), "No `->` line shows that its calls have an effect.");

    let sandbox = blank_project()?;
    let needs_window = steps.iter().any(|step| step.tool == "take_screenshot");
    let launch = if needs_window { Launch::windowed() } else { Launch::headless() };
    let editor = launch.with_user().start(&sandbox)?;
    let mut client = LeanClient::start(&sandbox)?;
    steps.iter().try_for_each(|step| client.follow(step).map(drop))?;
    editor.quit()
}
