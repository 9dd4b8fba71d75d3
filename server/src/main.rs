//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use godot_mcp_server::link::Target;
use godot_mcp_server::{Session, check, mcp, semantic, setup, testing};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lets an AI assistant work in the Godot editor. With no command, serves MCP over stdio.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// Work only on this project: its folder or its project.godot
    #[arg(long)]
    project: Option<PathBuf>,
    /// Send game tools to this game when a call names none
    #[arg(long)]
    game_pid: Option<u32>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Install or upgrade the addon, enable it, and print the MCP client configuration
    Setup {
        /// The project's folder or its project.godot
        #[arg(required_unless_present = "semantic")]
        project: Option<PathBuf>,
        /// Also download a 91 MB model, with which search_code ranks by meaning
        #[arg(long)]
        semantic: bool,
        /// Take the model from this copy of all-MiniLM-L6-v2
        #[arg(long, requires = "semantic", value_name = "DIR")]
        model_folder: Option<PathBuf>,
    },
    /// Compile and check a project with no editor. Exits with 1 on errors, 2 if it cannot check
    Check {
        /// The project's folder or its project.godot
        #[arg(default_value = ".")]
        project: PathBuf,
        /// Print check_project's reply instead of lines
        #[arg(long)]
        json: bool,
    },
    /// Run playtests and test suites with no editor. Exits with 1 on failures, 2 if it cannot run
    Test(testing::Options),
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        Some(Command::Setup { project, semantic, model_folder }) => {
            let model =
                || if semantic { semantic::install(model_folder.as_deref()) } else { Ok(()) };
            project.as_deref().map_or(Ok(()), setup::run).and_then(|()| model())
        }
        Some(Command::Check { project, json }) => return check::run(&project, json),
        Some(Command::Test(options)) => return testing::run(&options),
        None => serve(arguments.project, arguments.game_pid),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn serve(project: Option<PathBuf>, game_pid: Option<u32>) -> anyhow::Result<()> {
    let levels = Targets::new().with_default(Level::WARN).with_target("godot_mcp", Level::INFO);
    // Reporting that stderr is closed would panic on that same stderr.
    let log =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    tracing_subscriber::registry().with(log).with(levels).init();

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        mcp::serve(Session::new(Target::from_environment(project)).for_game(game_pid)).await
    });
    // Dropping the runtime would wait for a blocked read of stdin, or for a long search.
    runtime.shutdown_background();
    outcome
}
