//! `godot-mcp setup`: installs the addon, enables it, and says how to configure a client.

pub(crate) mod addon;
mod plan;

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use godot_mcp_protocol::{VERSION, json};

pub(crate) use addon::library_path;
use plan::Plan;

use crate::project::{self, ADDON_FOLDER};

/// Only the client configuration goes to stdout, so that it can be sent to a file.
pub fn run(path: &Path) -> anyhow::Result<()> {
    let project = project::named(path);
    project::check_exists(&project)?;
    let server = project::canonical(&std::env::current_exe().context("Could not find godot-mcp")?);
    let plan = Plan::new(&project, addon::files(&server)?)?;
    let backup = plan.apply()?;

    let root = project.root().display();
    if plan.is_empty() {
        eprintln!("Godot MCP {VERSION} is already installed and enabled in {root}.");
    } else {
        eprintln!("Godot MCP {VERSION} is installed and enabled in {root}.");
        eprintln!("Git ignores the library in {ADDON_FOLDER}/bin, so run setup in each clone.");
        for name in &plan.dropped_autoloads {
            eprintln!("The autoload {name} is removed, since its file was the old addon's.");
        }
        if let Some(backup) = backup {
            eprintln!("The files that were replaced or removed are kept in {}.", backup.display());
        }
        eprintln!("If the project is open in Godot, use Project > Reload Current Project.");
    }
    eprintln!("Add this to your MCP client's configuration:");
    let launch = json!({
        "command": server.to_string_lossy(),
        "args": ["--project", project.root().to_string_lossy()],
    });
    Ok(writeln!(std::io::stdout(), "{:#}", json!({"mcpServers": {"godot": launch}}))?)
}
