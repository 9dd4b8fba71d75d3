//! The MCP clients that `setup` knows: where each keeps its servers, and how many tools it takes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use godot_mcp_project::Project;
use godot_mcp_protocol::{Json, json};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Windsurf,
    #[value(alias = "gemini-cli")]
    Gemini,
    Zed,
}

impl Client {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Windsurf => "Windsurf",
            Self::Gemini => "Gemini CLI",
            Self::Zed => "Zed",
        }
    }

    /// The project's own file, for each client that has one.
    pub fn file(self, project: &Project) -> Result<PathBuf> {
        let own = || Some(project.root().to_owned());
        let (folder, file) = match self {
            Self::ClaudeCode => (own(), ".mcp.json"),
            Self::ClaudeDesktop => (dirs::config_dir(), "Claude/claude_desktop_config.json"),
            Self::Codex => (own(), ".codex/config.toml"),
            Self::Cursor => (own(), ".cursor/mcp.json"),
            Self::Vscode => (own(), ".vscode/mcp.json"),
            Self::Windsurf => (std::env::home_dir(), ".codeium/windsurf/mcp_config.json"),
            Self::Gemini => (own(), ".gemini/settings.json"),
            Self::Zed => (own(), ".zed/settings.json"),
        };
        Ok(folder.context("No home folder is set")?.join(file))
    }

    /// The key that holds the servers.
    pub fn section(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
            Self::Zed => "context_servers",
            _ => "mcpServers",
        }
    }

    /// Windsurf takes 100 tools and Cursor works best under 40. VS Code takes 128 with its own
    /// counted in, as do some of Zed's model providers, so `core` leaves them no room.
    pub fn profile(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::ClaudeDesktop | Self::Codex | Self::Gemini => "full",
            Self::Cursor | Self::Vscode | Self::Windsurf | Self::Zed => "lean",
        }
    }

    /// Further fields of a new entry.
    pub fn extras(self) -> Vec<(&'static str, Json)> {
        match self {
            Self::ClaudeCode | Self::Cursor | Self::Vscode => vec![("type", json!("stdio"))],
            // It ends calls after a minute, and hides the variables that a window needs.
            Self::Codex => vec![
                ("tool_timeout_sec", json!(660)),
                (
                    "env_vars",
                    json!(["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"]),
                ),
            ],
            _ => Vec::new(),
        }
    }

    /// Where it looks for the skill that points to the server's own.
    pub fn skill(self, project: &Project) -> Option<PathBuf> {
        let folder = match self {
            Self::ClaudeCode => ".claude",
            Self::Codex => ".agents",
            _ => return None,
        };
        Some(project.root().join(folder).join("skills/godot-mcp/SKILL.md"))
    }

    pub fn next_step(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Start it in the project's folder, and approve the server.",
            Self::Codex | Self::Gemini => "Start it in the project's folder, and trust the folder.",
            Self::Cursor | Self::Vscode | Self::Zed => {
                "Open the project's folder in it, and allow the server."
            }
            Self::ClaudeDesktop | Self::Windsurf => "Quit it and start it again.",
        }
    }
}
