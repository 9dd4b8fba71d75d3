//! `godot-mcp setup`: installs and enables the addon, and configures MCP clients.

pub(crate) mod addon;
mod changes;
pub(crate) mod clients;
mod document;
pub(crate) mod entry;
pub(crate) mod plan;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use changes::Changes;
use clap::ValueEnum;
use clients::Client;
use entry::Entry;
use godot_mcp_project::Project;
use godot_mcp_protocol::VERSION;

use crate::project::{self, ADDON_FOLDER};
use crate::{link, semantic};

#[derive(clap::Args)]
pub struct Options {
    /// The project's folder or its project.godot [default: the working directory]
    project: Option<PathBuf>,
    /// Also configure these MCP clients
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    client: Vec<Client>,
    /// Make a new project there, unless there is one
    #[arg(long, conflicts_with = "remove")]
    new: bool,
    /// Which tools the client is offered [default: as many as it takes]
    #[arg(long, value_parser = ["full", "core", "lean"], conflicts_with = "remove")]
    profile: Option<String>,
    /// The server's name in the client's configuration
    #[arg(long, default_value = entry::DEFAULT_NAME)]
    name: String,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the server out of the clients named. With no --client, take the addon out
    #[arg(long)]
    remove: bool,
    /// Also download a 91 MB model, with which search_code ranks by meaning
    #[arg(long, conflicts_with_all = ["dry_run", "remove"])]
    semantic: bool,
    /// Take the model from this copy of all-MiniLM-L6-v2
    #[arg(long, requires = "semantic", value_name = "DIR")]
    model_folder: Option<PathBuf>,
}

/// This program, behind any link to it.
pub(crate) fn server() -> Result<PathBuf> {
    Ok(project::canonical(&std::env::current_exe().context("Could not find godot-mcp")?))
}

pub fn run(options: &Options) -> Result<()> {
    let is_for_project = options.project.is_some() || options.new || !options.client.is_empty();
    if is_for_project || !options.semantic {
        set_up(options)?;
    }
    if options.semantic { semantic::install(options.model_folder.as_deref()) } else { Ok(()) }
}

/// Messages go to stderr, so that the configuration on stdout can be sent to a file.
fn set_up(options: &Options) -> Result<()> {
    let project = project::named(options.project.as_deref().unwrap_or(Path::new(".")));
    let spares_addon = options.remove && !options.client.is_empty();
    if !options.new && !spares_addon {
        project::check_exists(&project)?;
    }
    let entry =
        Entry { project: &project, name: &options.name, profile: options.profile.as_deref() };
    let clients = Client::value_variants().iter().filter(|it| options.client.contains(it));
    let mut changes = match (spares_addon, options.remove) {
        (true, _) => Changes::default(),
        (false, true) => announced(plan::uninstall(&project)?, &project, false),
        (false, false) => announced(plan::install(&project)?, &project, true),
    };
    let mut entries = String::new();
    for &client in clients {
        if options.remove {
            entry.remove(client, &mut changes)?;
        } else {
            entry.add(client, &mut changes)?;
            entries += &format!("\nThe entry for {}:\n{}", client.title(), entry.fresh(client)?);
        }
    }

    let mut out = std::io::stdout();
    if options.dry_run {
        let nothing = if changes.count() == 0 { "Nothing would change.\n" } else { "" };
        return Ok(write!(out, "{nothing}{}{entries}", changes.describe())?);
    }
    changes.apply(&project)?.iter().for_each(|note| eprintln!("{note}"));
    if options.client.is_empty() && !options.remove {
        eprintln!("Add this to your MCP client's configuration, or let --client NAME do it:");
        writeln!(out, "{:#}", entry.generic()?)?;
    }
    Ok(())
}

/// Adds the notes on what `changes` do to the addon.
fn announced(mut changes: Changes, project: &Project, installs: bool) -> Changes {
    let (root, is_news) = (project.root().display(), changes.count() > 0);
    let headline = match (installs, is_news) {
        (true, true) => format!("Godot MCP {VERSION} is installed and enabled in {root}."),
        (true, false) => format!("Godot MCP {VERSION} is already installed and enabled in {root}."),
        (false, true) => format!("Godot MCP is removed from {root}."),
        (false, false) => format!("Godot MCP is not installed in {root}."),
    };
    changes.notes.insert(0, headline);
    if installs && is_news {
        let note =
            format!("Git ignores the library in {ADDON_FOLDER}/bin, so run setup in each clone.");
        changes.notes.push(note);
    }
    if is_news && project::exists(project) {
        let when = match link::editor_on(project) {
            Some(_) => "The open editor keeps running the old addon, so",
            None => "If the project is open in Godot,",
        };
        changes.notes.push(format!("{when} use Project > Reload Current Project."));
    }
    changes
}
