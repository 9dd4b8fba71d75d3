//! `cargo xtask recall`: how often `search_code` has a right answer among its first five.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use godot_mcp_e2e::{Json, Sandbox, json};

use crate::build;

/// Joined into one project, so that each question has more wrong answers to beat.
const DEMOS: [&str; 5] = [
    "2d/platformer",
    "2d/role_playing_game",
    "3d/voxel",
    "3d/truck_town",
    "networking/multiplayer_bomber",
];

/// Model-labelled. Each line is a question, a tab, and the right answers as `path's end:function`.
const QUESTIONS: &str = include_str!("recall.tsv");

pub fn run(demos: &Path) -> Result<()> {
    let sandbox = Sandbox::new()?.with_server(build::debug()?);
    sandbox.write("project.godot", "config_version=5\n")?;
    for demo in DEMOS {
        sandbox.copy_in(demos.join(demo), demo)?;
        fs::remove_file(sandbox.path(demo).join("project.godot"))?;
    }
    measure(&sandbox)?;
    ensure!(sandbox.server().args(["setup", "--semantic"]).status()?.success(), "Setup failed.");
    measure(&sandbox)
}

fn measure(sandbox: &Sandbox) -> Result<()> {
    let client = sandbox.client("recall")?;
    let search =
        |question: &str| client.ok("search_code", json!({"query": question, "max_results": 5}));
    // The note says that the model has more to read.
    while search("anything").get("note").is_some() {}
    let questions: Vec<_> = QUESTIONS.lines().filter_map(|line| line.split_once('\t')).collect();
    let (mut first, mut in_five) = (0, 0);
    for (question, answers) in &questions {
        let is_right = |result: &Json| {
            let [file, function] =
                ["file", "function"].map(|key| result[key].as_str().unwrap_or(""));
            answers
                .split(' ')
                .any(|answer| format!("{file}:{function}").ends_with(&format!("/{answer}")))
        };
        match search(question)["results"].as_array().into_iter().flatten().position(is_right) {
            Some(rank) => (first, in_five) = (first + usize::from(rank == 0), in_five + 1),
            None => println!("missed: {question}"),
        }
    }
    let (ranking, count) = (&search("anything")["ranking"], questions.len());
    println!("{ranking}: {in_five} of {count} in the first five, {first} first\n");
    Ok(())
}
