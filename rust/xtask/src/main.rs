//! `cargo xtask`: builds, tests, demonstrates and measures Godot MCP.

mod bench;
mod build;
mod demo;
mod dist;
mod docs;
mod godot;
mod host;
mod recall;
mod sweep;
mod test;
mod typecheck;

use std::path::PathBuf;

use clap::Parser;

/// A benchmark's times include parsing the reply, on both sides, so that should add little.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Builds, tests, demonstrates and measures Godot MCP.
///
/// Godot is taken from GODOT, then PATH, and is otherwise fetched into your cache folder.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build, save, play and undo a small scene in a new project, as an assistant would
    Demo,
    /// Run every check and test, installing what they need
    Test {
        /// Skip the checks, and run only the end-to-end tests whose name holds this
        filter: Option<String>,
    },
    /// Measure a release build beside another MCP server for Godot
    Bench(bench::Options),
    /// Time every tool, through MCP and the command line, in projects of three sizes
    Sweep(sweep::Options),
    /// Measure how well search_code answers 30 questions, by words and with the model
    Recall {
        /// A checkout of godotengine/godot-demo-projects at b4eff8de
        demos: PathBuf,
    },
    /// Run the long reliability tests whole, which takes about 45 minutes
    Soak {
        /// Only the tests whose name starts with this
        filter: Option<String>,
    },
    /// Leave a release build and its archive in target/dist
    Dist(dist::Options),
    /// Write docs/tools.md from the tool catalog
    Docs,
    /// Print the path of the Godot that the other tasks use
    Godot,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Bench(options) => bench::run(options),
        Task::Sweep(options) => sweep::run(&options),
        Task::Test { filter } => test::run(filter.as_deref()),
        Task::Recall { demos } => recall::run(&demos),
        Task::Soak { filter } => test::soak(&filter.unwrap_or_default()),
        Task::Dist(options) => dist::run(&options),
        Task::Docs => docs::write(),
        Task::Godot => godot::find().map(|godot| println!("{}", godot.executable.display())),
    }
}
