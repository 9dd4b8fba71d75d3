//! Godot as a child process, for what only the engine knows. Every call here blocks.

mod compile;
pub mod reference;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use godot_mcp_protocol::{Code, Error, Result};

use crate::Project;
use crate::child::Child;

pub struct Godot {
    pub executable: PathBuf,
    project: Project,
}

impl Godot {
    /// That of the editor which has `project` open, or else `GODOT`, or else one on `PATH`.
    pub fn find(project: &Project) -> Result<Self> {
        let chosen = env::var_os("GODOT").filter(|path| !path.is_empty()).map(PathBuf::from);
        // The child starts in another folder.
        let chosen =
            chosen.map(|it| std::path::absolute(&it).ok().filter(|it| it.is_file()).unwrap_or(it));
        let on_path = || {
            let named = ["godot", "godot4"].into_iter().flat_map(which::which_all_global);
            // A relative folder on PATH may be a project that somebody else wrote.
            named.flatten().find(|file| file.is_absolute())
        };
        let executable = project.editor.executable.clone().or(chosen).or_else(on_path);
        executable.map(|executable| Self { executable, project: project.clone() }).ok_or_else(
            || {
                Error::new(Code::NoEditor, "No editor is open, and no Godot is on PATH.")
                    .hint("Open the project in Godot, or set GODOT to the path of its executable.")
            },
        )
    }

    /// A headless engine that starts in `folder`.
    pub fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.executable);
        command.current_dir(folder).arg("--headless");
        command
    }

    /// What `--version` prints.
    pub fn version(&self) -> Result<String> {
        let mut command = self.command(&env::temp_dir());
        command.arg("--version");
        self.run(command, "tell its version", Duration::from_secs(60))
    }

    /// Runs `command` to its end, and gives the last of what it printed. `task` completes
    /// "Godot did not ...".
    fn run(&self, command: Command, task: &str, limit: Duration) -> Result<String> {
        const KEPT: usize = 1_500;
        let mut child = Child::spawn(command).map_err(|cause| {
            Error::new(
                Code::Io,
                format!("{} could not be started: {cause}.", self.executable.display()),
            )
            .hint("GODOT, if set, must be the executable of Godot 4.5 or later.")
        })?;
        let deadline = Instant::now() + limit;
        child.wait(|| {
            if Instant::now() < deadline {
                return self.project.check_wanted();
            }
            let message = format!("Godot did not {task} within {} seconds.", limit.as_secs());
            Err(Error::new(Code::Timeout, message)
                .hint("Look for an endless loop in a static initialiser or a tool script."))
        })?;
        let printed = child.output();
        Ok(printed[printed.ceil_char_boundary(printed.len().saturating_sub(KEPT))..].trim().into())
    }

    /// As [`Self::run`], and gives the JSON file that the engine was to write.
    fn answer<T: serde::de::DeserializeOwned>(
        &self,
        command: Command,
        task: &str,
        file: &Path,
    ) -> Result<T> {
        let printed = self.run(command, task, Duration::from_secs(240))?;
        serde_json::from_slice(&std::fs::read(file).unwrap_or_default()).map_err(|_| {
            Error::new(Code::Failed, format!("Godot ended before it could {task}: {printed}"))
                .hint("It must be an editor build of Godot 4.5 or later.")
        })
    }
}

fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|cause| Error::io("make a temporary folder", cause))
}
