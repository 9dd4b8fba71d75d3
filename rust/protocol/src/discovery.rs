//! The file through which an editor tells servers its port and token.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub const FORMAT: u32 = 1;
/// Never `localhost`, which may resolve to IPv6 at one end and IPv4 at the other.
pub const DEFAULT_HOST: &str = "127.0.0.1";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Instance {
    pub format: u32,
    pub port: u16,
    pub token: String,
    /// Absolute, with forward slashes and a trailing one.
    pub project_path: String,
    pub project_name: String,
    pub pid: Option<u32>,
    pub godot_version: String,
    pub plugin_version: String,
    pub started_at: String,
    /// The port was pinned, so servers reach this editor only when told to.
    pub private: bool,
}

/// `<home>/.godot-mcp/instances`.
pub fn directory() -> io::Result<PathBuf> {
    own_folder("instances")
}

/// `<home>/.godot-mcp/<name>`.
pub fn own_folder(name: &str) -> io::Result<PathBuf> {
    let home = std::env::home_dir().ok_or_else(|| io::Error::other("no home folder is set"))?;
    Ok(home.join(".godot-mcp").join(name))
}

/// The address that the editor binds and the server dials.
pub fn host() -> String {
    let host = std::env::var("GODOT_MCP_HOST").unwrap_or_default();
    if host.trim().is_empty() { DEFAULT_HOST } else { host.trim() }.to_owned()
}

/// `GODOT_MCP_PORT`, if it is a port above 0.
pub fn pinned_port() -> Option<u16> {
    std::env::var("GODOT_MCP_PORT").ok()?.trim().parse().ok().filter(|port| *port > 0)
}

pub fn url(host: &str, port: u16, token: &str) -> String {
    let is_bare_ipv6 = host.contains(':') && !host.starts_with('[');
    let host = if is_bare_ipv6 { format!("[{host}]") } else { host.to_owned() };
    format!("ws://{host}:{port}/{token}")
}

impl Instance {
    pub fn id(&self) -> String {
        hex::encode(&Sha256::digest(self.project_path.to_lowercase())[..8])
    }

    fn file(&self) -> io::Result<PathBuf> {
        Ok(directory()?.join(format!("{}.json", self.id())))
    }

    /// Writes the file whole and readable by its owner alone.
    pub fn publish(&self) -> io::Result<()> {
        let directory = directory()?;
        std::fs::create_dir_all(&directory)?;
        let mut file = tempfile::NamedTempFile::new_in(&directory)?;
        file.write_all(&serde_json::to_vec_pretty(self)?)?;
        file.persist(self.file()?)?;
        Ok(())
    }

    /// Removes the file, unless a later launch of the same project has replaced it.
    pub fn withdraw(&self) -> io::Result<()> {
        let file = self.file()?;
        let published: Self = serde_json::from_slice(&std::fs::read(&file)?)?;
        if published.token == self.token { std::fs::remove_file(file) } else { Ok(()) }
    }
}
