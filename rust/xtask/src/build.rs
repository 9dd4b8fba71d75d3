//! Builds the server and the library.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use godot_mcp_protocol::Json;

use crate::host;

/// Cargo unifies features over the packages that it is given, so each debug build names the same
/// ones and gdext is compiled once. xtask is left out: Windows cannot replace a running program.
pub const PRODUCT: [&str; 3] = ["--workspace", "--exclude", "xtask"];

/// Selects the end-to-end tests.
pub const END_TO_END: [&str; 2] = ["--test", "*"];

pub fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(host::repository()).arg(subcommand);
    command
}

/// Cargo's output folder, wherever `CARGO_TARGET_DIR` or a config file has put it.
pub fn target_dir() -> Result<PathBuf> {
    let metadata = host::read(cargo("metadata").args(["--no-deps", "--format-version=1"]))?;
    let metadata: Json = serde_json::from_str(&metadata)?;
    Ok(metadata["target_directory"].as_str().context("Cargo named no target folder")?.into())
}

pub fn server_name() -> String {
    format!("godot-mcp{EXE_SUFFIX}")
}

/// Makes a debug build, and gives the server's path.
pub fn debug() -> Result<PathBuf> {
    // Naming a test turns on the features of dev-dependencies, as `cargo test` will.
    host::run(cargo("build").args(PRODUCT).args(["--lib", "--bins"]).args(END_TO_END))?;
    Ok(target_dir()?.join("debug").join(server_name()))
}

/// The build to measure.
#[derive(clap::Args)]
pub struct Measured {
    /// Time this godot-mcp, which has its library beside it, instead of making a release build
    #[arg(long, value_name = "PATH")]
    server: Option<PathBuf>,
}

impl Measured {
    pub fn server(&self) -> Result<PathBuf> {
        self.server.as_ref().map_or_else(dist, |server| Ok(std::path::absolute(server)?))
    }
}

/// Puts a release build of the server in `dist`, with the library beside it, and gives its path.
pub fn dist() -> Result<PathBuf> {
    host::run(cargo("build").args(["--release", "-p", "godot-mcp", "-p", "godot-mcp-extension"]))?;
    let target = target_dir()?;
    let dist = target.join("dist");
    // Removing first spares a server that still runs from the old file.
    if dist.exists() {
        fs::remove_dir_all(&dist).with_context(|| format!("Cannot replace {}", dist.display()))?;
    }
    fs::create_dir(&dist)?;
    for name in [server_name(), format!("{DLL_PREFIX}godot_mcp{DLL_SUFFIX}")] {
        fs::copy(target.join("release").join(&name), dist.join(&name))
            .with_context(|| format!("Cannot copy {name} to {}", dist.display()))?;
    }
    Ok(dist.join(server_name()))
}
