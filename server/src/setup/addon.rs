//! The files that make up the addon, and those that a project holds in its place.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use godot_mcp_project::Project;
use godot_mcp_project::config::Config;
use include_dir::{Dir, DirEntry, include_dir};

use crate::project::ADDON_FOLDER;

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../addons/godot_mcp");
/// Empty unless `cargo install` made this binary; see `build.rs`.
static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));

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

/// The version of the addon that `project` holds.
pub fn version(project: &Project) -> Option<String> {
    let text = fs::read_to_string(project.root().join(ADDON_FOLDER).join("plugin.cfg")).ok()?;
    Some(Config::parse(&text).ok()?.get("plugin", "version")?.value.trim_matches('"').to_owned())
}

/// From this binary, from beside it as in a build folder, or from the addon in the archive.
fn library(server: &Path) -> Result<Vec<u8>> {
    let packed = server.with_file_name(ADDON_FOLDER).join(library_path());
    let embedded = (!LIBRARY.is_empty()).then(|| LIBRARY.to_vec());
    let found = embedded.or_else(|| fs::read(server.with_file_name(library_name())).ok());
    found.map_or_else(|| fs::read(&packed), Ok).with_context(|| {
        format!(
            "The editor library must lie beside godot-mcp: keep the unpacked archive together, \
             and link to the program instead of moving it. Could not read {}",
            packed.display()
        )
    })
}

/// Relative to the addon's folder. The library is first: Windows refuses to replace a loaded one,
/// and then nothing else should have changed.
pub fn files(server: &Path) -> Result<Vec<File>> {
    let gitignore = Path::new(LIBRARY_FOLDER).join(".gitignore");
    let mut files = vec![(library_path(), library(server)?), (gitignore, GITIGNORE.into())];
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
