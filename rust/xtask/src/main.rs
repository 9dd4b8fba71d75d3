//! `cargo xtask`: builds, tests, demonstrates and measures Godot MCP.

mod build;
mod docs;
mod godot;
mod host;
mod test;
mod typecheck;

use clap::Parser;

/// Builds, tests, demonstrates and measures Godot MCP.
///
/// Godot is taken from GODOT, then PATH, and is otherwise fetched into your cache folder.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every check and test, installing what they need
    Test {
        /// Skip the checks, and run only the end-to-end tests whose name holds this
        filter: Option<String>,
    },
    /// Leave a release build in target/dist
    Dist,
    /// Write docs/tools.md from the tool catalog
    Docs,
    /// Print the path of the Godot that the other tasks use
    Godot,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test { filter } => test::run(filter.as_deref()),
        Task::Dist => build::dist().map(|server| println!("{}", server.display())),
        Task::Docs => docs::write(),
        Task::Godot => godot::find().map(|godot| println!("{}", godot.executable.display())),
    }
}
