//! The files that make up the addon, and those that a project holds in its place.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, DirEntry, include_dir};

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../addons/godot_mcp");

pub const LIBRARY_FOLDER: &str = "bin";
const GITIGNORE: &str = "# Built for one system. `godot-mcp setup` installs it again.\n*\n";

/// A path, and the bytes that belong there.
pub type File = (PathBuf, Vec<u8>);

fn library_name() -> String {
    format!("{DLL_PREFIX}godot_mcp{DLL_SUFFIX}")
}

/// Relative to the addon's folder.
pub fn library_path() -> PathBuf {
    Path::new(LIBRARY_FOLDER).join(library_name())
}

/// Relative to the addon's folder. The library is first: Windows refuses to replace a loaded one,
/// and then nothing else should have changed.
pub fn files(server: &Path) -> Result<Vec<File>> {
    let source = server.with_file_name(library_name());
    let library = fs::read(&source).with_context(|| {
        let source = source.display();
        format!("The editor library must lie beside godot-mcp, as `cargo xtask dist` leaves it. Could not read {source}")
    })?;
    let gitignore = Path::new(LIBRARY_FOLDER).join(".gitignore");
    let mut files = vec![(library_path(), library), (gitignore, GITIGNORE.into())];
    let mut entries: Vec<&DirEntry> = SCRIPTS.entries().iter().collect();
    while let Some(entry) = entries.pop() {
        match entry {
            DirEntry::Dir(folder) if folder.path() == Path::new(LIBRARY_FOLDER) => {}
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) => files.push((file.path().into(), file.contents().into())),
        }
    }
    Ok(files)
}

/// Every file at or under `path`, but for a Git checkout's own.
pub fn installed(path: &Path) -> Result<Vec<PathBuf>> {
    let shown = path.display();
    ensure!(
        !path.is_symlink(),
        "{shown} is a link, and setup would change what it leads to. Remove the link first."
    );
    if !path.is_dir() {
        return Ok(path.exists().then(|| path.to_owned()).into_iter().collect());
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path).with_context(|| format!("Could not read {shown}"))? {
        let entry = entry?;
        if entry.file_name() != ".git" {
            files.extend(installed(&entry.path())?);
        }
    }
    Ok(files)
}
