//! A project with a private home, so that its editors and servers meet no others.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use godot_mcp_protocol::discovery::Instance;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::Client;

/// The Godot binary that `GODOT` names.
pub fn godot() -> Result<PathBuf> {
    let path = std::env::var_os("GODOT").filter(|path| !path.is_empty());
    path.map(PathBuf::from).context("Set GODOT to a Godot binary, or run `cargo xtask test`.")
}

/// The server in the profile folder of the running program, which may be a test in `deps`.
fn built_server() -> Result<PathBuf> {
    let mut folder = std::env::current_exe()?;
    folder.pop();
    if folder.ends_with("deps") {
        folder.pop();
    }
    Ok(folder.join(format!("godot-mcp{}", std::env::consts::EXE_SUFFIX)))
}

pub struct Sandbox {
    root: TempDir,
    project: PathBuf,
    server: PathBuf,
    godot: Option<PathBuf>,
}

impl Sandbox {
    /// An empty project folder, whose path has a space and an accent.
    pub fn new() -> Result<Self> {
        let root = tempfile::Builder::new().prefix("godot-mcp é ").tempdir()?;
        let project = root.path().join("my game");
        let server = std::env::var_os("E2E_SERVER").map_or_else(built_server, |s| Ok(s.into()))?;
        let sandbox = Self { root, project, server, godot: None };
        fs::create_dir(&sandbox.project)?;
        fs::create_dir(sandbox.home())?;
        Ok(sandbox)
    }

    /// Works on a copy of a project.
    pub fn copy_of(project: impl AsRef<Path>) -> Result<Self> {
        let sandbox = Self::new()?;
        sandbox.copy_in(project, "")?;
        Ok(sandbox)
    }

    /// Works on a project where it is, and leaves it there.
    pub fn at(project: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { project: std::path::absolute(project)?, ..Self::new()? })
    }

    /// Replaces the server that `E2E_SERVER` names, or else the one built beside this program.
    pub fn with_server(self, server: impl Into<PathBuf>) -> Self {
        Self { server: server.into(), ..self }
    }

    /// Replaces the Godot that `GODOT` names.
    pub fn with_godot(self, godot: impl Into<PathBuf>) -> Self {
        Self { godot: Some(godot.into()), ..self }
    }

    pub fn project(&self) -> &Path {
        &self.project
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// Where a `res://` path, or one relative to the project, lies.
    pub fn path(&self, path: &str) -> PathBuf {
        self.project.join(path.strip_prefix("res://").unwrap_or(path))
    }

    pub fn read(&self, path: &str) -> Result<String> {
        fs::read_to_string(self.path(path)).with_context(|| format!("Could not read {path}"))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        write(&self.path(path), content)
    }

    /// Copies the files under `folder` to `to` in the project.
    pub fn copy_in(&self, folder: impl AsRef<Path>, to: &str) -> Result<()> {
        for entry in WalkDir::new(&folder) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let target = self.path(to).join(entry.path().strip_prefix(&folder)?);
                write(&target, fs::read(entry.path())?)?;
            }
        }
        Ok(())
    }

    /// Installs the addon with the real `godot-mcp setup`, and gives what that printed.
    pub fn setup(&self) -> Result<String> {
        let output = self.server().arg("setup").arg(&self.project).output().with_context(|| {
            let server = self.server.display();
            format!("Could not run {server}. Try `cargo build -p godot-mcp -p godot-mcp-extension`")
        })?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
        ensure!(output.status.success(), "setup failed: {printed}");
        Ok(printed)
    }

    /// A command that runs in the project with the private home, and no inherited `GODOT_MCP_*`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).stdin(Stdio::null());
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("GODOT_MCP_") {
                command.env_remove(name);
            }
        }
        let home = self.home();
        command.env("HOME", &home).env("USERPROFILE", &home);
        for (name, folder) in [
            ("XDG_CONFIG_HOME", ".config"),
            ("APPDATA", ".config"),
            ("XDG_DATA_HOME", ".local/share"),
            ("XDG_CACHE_HOME", ".cache"),
            ("LOCALAPPDATA", ".cache"),
        ] {
            command.env(name, home.join(folder));
        }
        command
    }

    pub fn server(&self) -> Command {
        self.command(&self.server)
    }

    /// Godot on this project, to which a caller adds `--editor`, `--import` or the like.
    pub fn godot(&self) -> Result<Command> {
        let mut command = self.command(self.godot.clone().map_or_else(godot, Ok)?);
        command.arg("--path").arg(&self.project);
        Ok(command)
    }

    /// A client with a server of its own.
    pub fn client(&self, name: &str) -> Result<Client> {
        Client::start(self.server(), name)
    }

    /// As [`Self::client`], with an environment variable for its server.
    pub fn client_with(&self, name: &str, variable: &str, value: &str) -> Result<Client> {
        let mut server = self.server();
        server.env(variable, value);
        Client::start(server, name)
    }

    /// The discovery files in the private home.
    pub fn instances(&self) -> Vec<Instance> {
        let files = fs::read_dir(self.home().join(".godot-mcp/instances")).into_iter().flatten();
        files
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|end| end == "json"))
            .filter_map(|file| serde_json::from_slice(&fs::read(file.path()).ok()?).ok())
            .collect()
    }
}

/// Writes a file, making its folders.
pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("A file needs a folder")?)?;
    fs::write(path, content).with_context(|| format!("Could not write {}", path.display()))
}
