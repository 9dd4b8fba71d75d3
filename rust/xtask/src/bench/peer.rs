//! The MCP server that we are measured against, installed from npm into the user's cache.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use godot_mcp_e2e::Sandbox;

use crate::host;

pub const PACKAGE: &str = "@satelliteoflove/godot-mcp";
pub const VERSION: &str = "4.1.11";
/// Where its addon listens.
const ADDRESS: &str = "127.0.0.1:6550";

pub struct Peer {
    node: PathBuf,
    package: PathBuf,
}

impl Peer {
    pub fn install() -> Result<Self> {
        let (node, npm) = host::require_node()?;
        let folder = host::cache()?.join("godot-mcp").join(format!("peer-{VERSION}"));
        // npm writes its lock file last.
        if !folder.join("package-lock.json").exists() {
            std::fs::create_dir_all(&folder)?;
            let mut install = Command::new(npm);
            install.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]);
            host::read(install.arg(&folder).arg(format!("{PACKAGE}@{VERSION}")))?;
        }
        Ok(Self { node, package: folder.join("node_modules").join(PACKAGE) })
    }

    pub fn addon(&self) -> PathBuf {
        self.package.join("addon")
    }

    /// Its server. Fails if the port is taken, since that would be somebody else's editor.
    pub fn server(&self, sandbox: &Sandbox) -> Result<Command> {
        TcpListener::bind(ADDRESS).with_context(|| {
            format!("The peer needs {ADDRESS}. Close the editor that holds it.")
        })?;
        let mut command = sandbox.command(&self.node);
        command.arg(self.package.join("dist/cli.js")).env_remove("GODOT_PORT");
        command.env("GODOT_HOST", "127.0.0.1").env("GODOT_MCP_USAGE_LOG", "0");
        Ok(command)
    }
}
