//! `cargo xtask bench`: measures a release build and a peer in the same run.
//!
//! Each area has a file, whose `rows` adds to the table.

mod authoring;
mod chart;
mod editor;
mod game;
pub mod generated;
mod index;
mod peer;
pub mod row;
pub mod scenes;
mod server;
pub mod session;
mod table;
mod unused;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{build, host};
use session::Bench;
use table::Table;

#[derive(clap::Args)]
pub struct Options {
    /// Only the rows whose name holds this
    filter: Option<String>,
    /// Measure in copies of this project instead of an empty one
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    build: build::Measured,
}

pub fn run(Options { filter, project, build }: Options) -> Result<()> {
    let filter = &filter.unwrap_or_default();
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

    let bench = Bench::prepare(project, build.server()?)?;
    println!("{}\n\n{}", bench.conditions()?, table::HEADER);
    let mut table = Table::new(filter);
    for rows in [server::rows, editor::rows, authoring::rows, game::rows, index::rows, unused::rows]
    {
        rows(&bench, &mut table);
    }
    let chart = build::target_dir()?.join("performance.svg");
    std::fs::write(&chart, chart::svg(&table.lines))?;
    println!("\nThe chart is {}.", chart.display());
    ensure!(table.failures == 0, "{} of the rows could not be measured.", table.failures);
    ensure!(!table.lines.is_empty(), "No row has '{filter}' in its name.");
    Ok(())
}
