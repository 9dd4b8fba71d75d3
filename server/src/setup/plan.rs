//! Works out every change before making the first, and keeps a copy of what it displaces.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use godot_mcp_project::config::Config;
use godot_mcp_project::{Project, disk};
use godot_mcp_protocol::discovery;

use super::addon::{self, File, LIBRARY_FOLDER};
use crate::project::{self, ADDON_FOLDER};

/// What Godot 4 writes as `config_version`.
const CONFIG_VERSION: u32 = 5;

pub struct Plan {
    root: PathBuf,
    writes: Vec<File>,
    removals: Vec<PathBuf>,
    backups: Vec<PathBuf>,
    pub dropped_autoloads: Vec<String>,
}

impl Plan {
    pub fn new(project: &Project, files: Vec<File>) -> Result<Self> {
        let folder = project.root().join(ADDON_FOLDER);
        let libraries = folder.join(LIBRARY_FOLDER);
        ensure!(!folder.is_file(), "{} is a file. Move it away first.", folder.display());
        let files: Vec<File> =
            files.into_iter().map(|(path, bytes)| (folder.join(path), bytes)).collect();

        // Libraries for other systems stay, and so do the ids that Godot gives our scripts.
        let is_ours = |path: &Path| {
            let is_id = path.extension().is_some_and(|extension| extension == "uid");
            let path = if is_id { &path.with_extension("") } else { path };
            path.starts_with(&libraries) || files.iter().any(|(ours, _)| ours == path)
        };
        let mut removals = addon::installed(&folder)?;
        removals.retain(|path| !is_ours(path));

        let mut plan = Self {
            root: project.root().to_owned(),
            writes: Vec::new(),
            backups: removals.clone(),
            removals,
            dropped_autoloads: Vec::new(),
        };
        for (path, bytes) in files {
            let is_worth_keeping = !path.starts_with(&libraries);
            plan.write(path, bytes, is_worth_keeping)?;
        }
        let settings = plan.settings(project).context(Project::FILE)?;
        let loses_lines = !plan.dropped_autoloads.is_empty();
        plan.write(plan.root.join(Project::FILE), settings.into(), loses_lines)?;
        Ok(plan)
    }

    fn write(&mut self, path: PathBuf, bytes: Vec<u8>, keep_old: bool) -> Result<()> {
        let old = disk::read(&path).with_context(|| could_not("read", &path))?;
        if old.as_ref().is_some_and(|old| is_same(old, &bytes)) {
            return Ok(());
        }
        disk::check_writable(&path).with_context(|| could_not("write", &path))?;
        if keep_old && old.is_some() {
            self.backups.push(path.clone());
        }
        self.writes.push((path, bytes));
        Ok(())
    }

    /// The new `project.godot`. An autoload whose file is gone would break the game.
    fn settings(&mut self, project: &Project) -> Result<String> {
        let mut settings = project::settings(project)?;
        let config = Config::parse(&settings)?;
        let version = config.get("", "config_version").and_then(|entry| entry.value.parse().ok());
        ensure!(
            version.is_none_or(|version: u32| version >= CONFIG_VERSION),
            "This is a Godot 3 project. Convert it with Godot 4.5 or later first."
        );
        let autoloads = config.entries().iter().filter(|entry| entry.section == "autoload");
        self.dropped_autoloads = autoloads
            .filter(|entry| self.removes(project, entry.value.trim_matches(['"', '*'])))
            .map(|entry| entry.key.clone())
            .collect();
        for name in &self.dropped_autoloads {
            settings = Config::parse(&settings)?.without("autoload", name);
        }
        Ok(project::with_plugin_enabled(&settings)?)
    }

    /// `reference` is a `res://` path or a script's `uid://`.
    fn removes(&self, project: &Project, reference: &str) -> bool {
        self.removals.iter().any(|path| match reference.strip_prefix("res://") {
            Some(relative) => *path == project.root().join(relative),
            None => fs::read_to_string(path).is_ok_and(|id| id.trim() == reference),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.removals.is_empty()
    }

    /// Gives the backup folder, if one was needed.
    pub fn apply(&self) -> Result<Option<PathBuf>> {
        let backup = (!self.backups.is_empty()).then(|| self.back_up()).transpose();
        let backup = backup.context("Could not back up the old addon, so nothing was changed")?;
        for (path, bytes) in &self.writes {
            disk::make_parents(path).and_then(|_| disk::write(path, bytes)).with_context(|| {
                format!("{} (if Godot has it open, close Godot)", could_not("write", path))
            })?;
        }
        for path in &self.removals {
            fs::remove_file(path).with_context(|| could_not("remove", path))?;
            // Stops at the first folder that still holds something.
            path.ancestors().skip(1).try_for_each(fs::remove_dir).ok();
        }
        Ok(backup)
    }

    fn back_up(&self) -> Result<PathBuf> {
        let backups = discovery::directory()?.with_file_name("backups");
        fs::create_dir_all(&backups)?;
        let name = format!("{}-", self.root.file_name().unwrap_or_default().display());
        let backup = tempfile::Builder::new().prefix(&name).tempdir_in(backups)?;
        for path in &self.backups {
            let copy = backup.path().join(path.strip_prefix(&self.root)?);
            disk::make_parents(&copy)?;
            fs::copy(path, copy).with_context(|| could_not("copy", path))?;
        }
        Ok(backup.keep())
    }
}

/// Git on Windows checks text out with CRLF, which is no reason to write it again.
fn is_same(old: &[u8], new: &[u8]) -> bool {
    old == new || str::from_utf8(old).is_ok_and(|old| old.replace("\r\n", "\n").as_bytes() == new)
}

fn could_not(action: &str, path: &Path) -> String {
    format!("Could not {action} {}", path.display())
}
