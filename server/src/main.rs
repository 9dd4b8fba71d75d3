//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use godot_mcp_protocol::catalog;
use godot_mcp_server::link::Target;
use godot_mcp_server::{Session, check, cli, mcp, setup, testing};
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
    /// Install or upgrade the addon, enable it, and configure MCP clients
    Setup(setup::Options),
    /// Check each link from Godot to a round trip. Exits with 1 if one fails
    Doctor {
        /// The project's folder or its project.godot
        project: Option<PathBuf>,
        /// Print JSON instead of lines
        #[arg(long)]
        json: bool,
    },
    /// Call one tool, and print its reply as JSON
    Call(cli::call::Options),
    /// List the tools, or explain one
    Tools {
        /// The tool to explain
        tool: Option<String>,
        /// List only this category
        #[arg(long, conflicts_with = "tool")]
        category: Option<String>,
        /// Print JSON, with schemas
        #[arg(long)]
        json: bool,
    },
    /// List the running editors
    Instances {
        /// Print JSON instead of lines
        #[arg(long)]
        json: bool,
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
    /// Print a script with which a shell completes commands, options and tool names
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let is_server = arguments.command.is_none();
    let own = if is_server { Level::INFO } else { Level::WARN };
    let levels = Targets::new().with_default(Level::WARN).with_target("godot_mcp", own);
    // Reporting that stderr is closed would panic on that same stderr.
    let log =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    tracing_subscriber::registry().with(log).with(levels).init();

    match arguments.command {
        Some(Command::Setup(options)) => setup::run(&options)?,
        Some(Command::Doctor { project, json }) => return cli::doctor::run(project, json),
        Some(Command::Call(options)) => return cli::call::run(&options),
        Some(Command::Tools { tool: Some(tool), json, .. }) => cli::lists::tool(&tool, json)?,
        Some(Command::Tools { category, json, .. }) => {
            cli::lists::tools(category.as_deref(), json)?
        }
        Some(Command::Instances { json }) => cli::lists::instances(json)?,
        Some(Command::Check { project, json }) => return Ok(check::run(&project, json)),
        Some(Command::Test(options)) => return Ok(testing::run(&options)),
        Some(Command::Completions { shell }) => cli::print(completions(shell))?,
        None => cli::block_on(async {
            let session = Session::new(Target::from_environment(arguments.project));
            mcp::serve(session.for_game(arguments.game_pid)).await
        })??,
    }
    Ok(ExitCode::SUCCESS)
}

/// Only here does clap know the tools' names: for a wrong one, the catalog has the better error.
fn completions(shell: Shell) -> String {
    let with_names = |command: clap::Command| {
        let names = PossibleValuesParser::new(catalog::all().map(|spec| spec.name));
        command
            .mut_args(|it| if it.get_id() == "tool" { it.value_parser(names.clone()) } else { it })
    };
    let mut command =
        Arguments::command().mut_subcommand("call", with_names).mut_subcommand("tools", with_names);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    let script = String::from_utf8_lossy(&script);
    match shell {
        // clap_complete 4.6 spells a hyphen in two ways, so that no subcommand's case matches.
        Shell::Bash => script.replace("godot__subcmd__mcp", "godot__mcp"),
        // It leaves out the values of positional arguments.
        Shell::Fish => {
            let names = Vec::from_iter(catalog::all().map(|spec| spec.name)).join(" ");
            let when = "__fish_seen_subcommand_from call tools";
            format!("{script}complete -c godot-mcp -n '{when}' -f -a '{names}'")
        }
        _ => script.into(),
    }
}
