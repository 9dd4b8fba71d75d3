//! `cargo xtask bench`: measures a release build and a peer in the same run.
//!
//! Each area has a file with its `ROWS`, named in [`AREAS`].

mod authoring;
mod editor;
mod game;
pub mod generated;
mod index;
mod peer;
pub mod row;
pub mod scenes;
mod server;
pub mod session;
mod tiles;
mod unused;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::{build, host};
use row::Row;
use session::Bench;

const AREAS: &[&[Row]] = &[
    server::ROWS,
    editor::ROWS,
    authoring::ROWS,
    game::ROWS,
    tiles::ROWS,
    index::ROWS,
    unused::ROWS,
];

pub fn run(filter: &str, project: Option<PathBuf>) -> Result<()> {
    let filter = filter.to_lowercase();
    let is_chosen =
        |row: &&Row| filter.split('|').any(|part| row.name.to_lowercase().contains(part));
    let rows: Vec<&Row> = AREAS.iter().copied().flatten().filter(is_chosen).collect();
    ensure!(!rows.is_empty(), "No row has '{filter}' in its name.");
    if let Some(project) = &project {
        ensure!(
            project.join("project.godot").is_file(),
            "{} has no project.godot.",
            project.display()
        );
    }
    // A debug client takes longer to parse a large reply than either server takes to make it.
    if cfg!(debug_assertions) {
        let mut optimised = build::cargo("run");
        optimised
            .args(["--release", "--package", "xtask", "--example", "xtask", "--"])
            .args(std::env::args_os().skip(1));
        return host::run(optimised.current_dir(std::env::current_dir()?));
    }

    let bench = Bench::prepare(project)?;
    println!("{}\n\n{}", bench.conditions()?, row::HEADER);
    let mut failures = 0;
    for row in rows {
        match row.run(&bench).context(row.name) {
            Ok(line) => println!("{line}"),
            Err(error) => {
                eprintln!("{error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} of the rows could not be measured.");
    Ok(())
}
