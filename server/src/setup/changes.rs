//! Files to write and remove, all known before the first is touched, with a copy of what they displace.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use godot_mcp_project::{Project, disk};
use godot_mcp_protocol::discovery;

use super::addon::File;

#[derive(Clone, Copy, PartialEq)]
pub enum Old {
    BackedUp,
    Dropped,
}

#[derive(Default)]
pub struct Changes {
    writes: Vec<File>,
    pub removals: Vec<PathBuf>,
    backups: Vec<PathBuf>,
    /// What to tell the user once they are made.
    pub notes: Vec<String>,
}

impl Changes {
    /// Does nothing if the file is like that already.
    pub fn write(&mut self, path: PathBuf, bytes: Vec<u8>, fate: Old) -> Result<()> {
        let old = disk::read(&path).with_context(|| could_not("read", &path))?;
        if old.as_ref().is_some_and(|old| is_same(old, &bytes)) {
            return Ok(());
        }
        disk::check_writable(&path).with_context(|| could_not("write", &path))?;
        if fate == Old::BackedUp && old.is_some() {
            self.backups.push(path.clone());
        }
        self.writes.push((path, bytes));
        Ok(())
    }

    pub fn remove(&mut self, path: PathBuf, fate: Old) {
        self.backups.extend((fate == Old::BackedUp).then(|| path.clone()));
        self.removals.push(path);
    }

    pub fn count(&self) -> usize {
        self.writes.len() + self.removals.len()
    }

    /// A line for each file.
    pub fn describe(&self) -> String {
        let verb = |path: &Path| if path.exists() { "change" } else { "create" };
        let writes = self.writes.iter().map(|(path, _)| (verb(path), path));
        let all = writes.chain(self.removals.iter().map(|path| ("remove", path)));
        all.map(|(verb, path)| format!("Would {verb} {}\n", path.display())).collect()
    }

    /// Makes the changes, and gives the notes.
    pub fn apply(mut self, project: &Project) -> Result<Vec<String>> {
        if !self.backups.is_empty() {
            let backup = self.back_up(project.root());
            let backup = backup.context("Could not make a backup, so nothing was changed")?;
            let backup = backup.display();
            self.notes
                .push(format!("The files that were replaced or removed are kept in {backup}."));
        }
        for (path, bytes) in &self.writes {
            disk::write_with_folders(path, bytes).with_context(|| {
                format!("{} (if Godot has it open, close Godot)", could_not("write", path))
            })?;
        }
        for path in &self.removals {
            fs::remove_file(path).with_context(|| could_not("remove", path))?;
            // Stops at the first folder that still holds something.
            path.ancestors().skip(1).try_for_each(fs::remove_dir).ok();
        }
        Ok(self.notes)
    }

    fn back_up(&self, root: &Path) -> Result<PathBuf> {
        let backups = discovery::own_folder("backups")?;
        fs::create_dir_all(&backups)?;
        let name = format!("{}-", root.file_name().unwrap_or_default().display());
        let backup = tempfile::Builder::new().prefix(&name).tempdir_in(backups)?;
        for path in &self.backups {
            let alone = Path::new(path.file_name().unwrap_or_default());
            let copy = backup.path().join(path.strip_prefix(root).unwrap_or(alone));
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
