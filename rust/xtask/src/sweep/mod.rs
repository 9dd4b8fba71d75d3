//! `cargo xtask sweep`: times every tool, through MCP and the command line, at three sizes.
//!
//! The calls are in `calls`, and what they work on is in `fixture`.

mod library;
mod project;
mod rig;
mod script;
mod table;

use anyhow::{Context, Result, ensure};

use crate::{build, godot};
use project::{Project, Size};
use rig::Rig;
use script::Script;
use table::Table;

#[derive(clap::Args)]
pub struct Options {
    /// Only the rows whose name holds this, or one of several as in "tile|theme"
    filter: Option<String>,
    /// Which projects, separated by commas
    #[arg(long, value_delimiter = ',', default_value = "small,large,tenfold")]
    sizes: Vec<Size>,
    #[command(flatten)]
    build: build::Measured,
    /// How often each call is made each way. The best time counts, and slow calls are made once
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let filter = options.filter.as_deref().unwrap_or_default().to_lowercase();
    let mut scripts = script::all()?;
    scripts.retain_mut(|script| script.narrow(&filter));
    ensure!(!scripts.is_empty(), "No row has '{filter}' in its name.");
    let godot = godot::find()?;
    let server = options.build.server()?;

    let mut table = Table::new(&options.sizes, &scripts);
    for &size in &options.sizes {
        let swept = Project::write(size, &godot, &server).and_then(|project| {
            let mut parts = scripts.chunk_by(|a, b| a.needs_window == b.needs_window);
            parts.try_for_each(|part| sweep(&project, part, options.rounds, &mut table))
        });
        if let Err(error) = swept {
            eprintln!("The {size} sweep ended early: {error:#}");
        }
    }
    let cores = std::thread::available_parallelism()?;
    println!("Godot {}, unfocused, on {cores} cores. Times are in ms.\n\n{table}", godot.version);
    ensure!(table.gaps() == 0, "{} of the rows could not be measured.", table.gaps());
    Ok(())
}

/// Follows scripts that can share one editor.
fn sweep(project: &Project, scripts: &[Script], rounds: u32, table: &mut Table) -> Result<()> {
    let rig = Rig::start(project, scripts[0].needs_window)?;
    for step in scripts.iter().flat_map(|script| &script.steps) {
        if !step.is_timed {
            rig.prepare(&step.call)?;
            continue;
        }
        let outcome = rig.measure(step, rounds);
        let progress = match &outcome {
            Ok(times) => format!("{:.1} ms", times.mcp),
            Err(error) => format!("{error:#}"),
        };
        eprintln!("{}, {}: {progress}", project.size, step.name);
        let has_failed = outcome.is_err();
        table.record(&step.name, project.size, outcome);
        if has_failed {
            rig.recover().with_context(|| format!("After {}", step.name))?;
        }
    }
    Ok(())
}
