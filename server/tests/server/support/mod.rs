//! A private machine for each test: a home folder, projects, editors and servers.

mod client;
mod editor;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

pub use client::{Client, body, failure};
pub use editor::{Editor, TOKEN};
use godot_mcp_protocol::Json;
use tempfile::TempDir;

pub const SERVER: &str = env!("CARGO_BIN_EXE_godot-mcp");
/// Turns a hang into a failure. Nothing that passes comes near it.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Home {
    pub path: PathBuf,
    _folder: TempDir,
}

impl Home {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { path: dunce::canonicalize(folder.path()).unwrap(), _folder: folder }
    }

    pub fn project(&self, name: &str) -> PathBuf {
        let root = self.path.join(name);
        write(&root.join("project.godot"), "config_version=5\n");
        root
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.path).env("HOME", &self.path).env("USERPROFILE", &self.path);
        command.env("XDG_CONFIG_HOME", self.path.join(".config"));
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("GODOT_MCP_") {
                command.env_remove(name);
            }
        }
        command
    }

    pub fn server(&self) -> Command {
        self.command(SERVER)
    }

    pub fn client(&self) -> Client {
        Client::start(&mut self.server())
    }

    /// A published editor on the project `name`.
    pub fn editor(&self, name: &str) -> Editor {
        let editor = Editor::listen("127.0.0.1", &self.project(name));
        editor.publish(self, |_| {});
        editor
    }
}

pub fn write(file: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, bytes).unwrap();
}

#[track_caller]
pub fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "no '{part}' in {text}");
    }
}

/// What a command printed on stdout and on stderr.
pub struct Ran {
    pub out: String,
    pub said: String,
}

impl Ran {
    #[track_caller]
    pub fn of(output: Output, code: i32) -> Self {
        let [out, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(code), "{out}{said}");
        Self { out, said }
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        self.out.parse().unwrap()
    }
}

/// Runs a command that must exit with `code`.
#[track_caller]
pub fn run(command: &mut Command, code: i32) -> Ran {
    Ran::of(command.output().unwrap(), code)
}
