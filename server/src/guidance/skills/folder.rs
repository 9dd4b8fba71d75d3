//! The files of one skill, in the binary or on disk. Nothing else can be read through it.

use std::fmt;
use std::path::{Path, PathBuf};

use godot_mcp_project::guidance::visible_names;
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::limits::SKILL_FILE_BYTES;
use godot_mcp_protocol::{Code, Error, Result};
use include_dir::{Dir, include_dir};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/skills");

/// Listing stops here, should a skill's folder be a whole repository.
const LISTED_FILES: usize = 200;

pub enum Folder {
    BuiltIn(&'static Dir<'static>),
    Disk(PathBuf),
}

impl Folder {
    pub fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.dirs().map(Self::BuiltIn)
    }

    /// The visible files, those of outer folders first. Links to folders are not followed.
    pub fn files(&self) -> Vec<String> {
        let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
        while files.len() < LISTED_FILES
            && let Some(folder) = folders.pop()
        {
            for name in self.names_in(&folder) {
                let path = format!("{folder}{name}");
                if self.has_folder(&path) { folders.push(path + "/") } else { files.push(path) }
            }
        }
        files.truncate(LISTED_FILES);
        files
    }

    fn names_in(&self, inner: &str) -> Vec<String> {
        match self {
            Self::Disk(root) => visible_names(&root.join(inner)).unwrap_or_default(),
            Self::BuiltIn(root) => {
                let entries =
                    BUILT_IN.get_dir(root.path().join(inner)).map_or(&[][..], Dir::entries);
                let names = entries.iter().filter_map(|entry| entry.path().file_name()?.to_str());
                names.filter(|name| !name.starts_with('.')).map(str::to_owned).collect()
            }
        }
    }

    fn has_folder(&self, path: &str) -> bool {
        match self {
            Self::Disk(root) => root.join(path).symlink_metadata().is_ok_and(|it| it.is_dir()),
            Self::BuiltIn(root) => root.get_dir(root.path().join(path)).is_some(),
        }
    }

    /// Builds the path from names that are there, so that no spelling can lead elsewhere.
    fn locate(&self, file: &str) -> Result<String> {
        let parts = || file.trim().split(['/', '\\']).filter(|part| *part != ".");
        if parts().any(|part| part.is_empty() || part.starts_with('.') || part.contains(':')) {
            return Err(outside(file));
        }
        let mut path = Vec::new();
        for part in parts() {
            let names = self.names_in(&path.join("/"));
            let exact = names.iter().find(|name| *name == part);
            let alike = || names.iter().find(|name| name.to_lowercase() == part.to_lowercase());
            path.push(exact.or_else(alike).cloned().ok_or_else(|| {
                Error::new(Code::FileNotFound, format!("The skill has no file {file:.200}."))
                    .suggest(file, self.files())
            })?);
        }
        Ok(path.join("/"))
    }

    /// The text of a file, with LF line ends and no BOM.
    pub fn read(&self, file: &str) -> Result<String> {
        let path = self.locate(file)?;
        let bytes = match self {
            Self::Disk(root) => read_inside(root, &path)?,
            Self::BuiltIn(root) => {
                let found = root.get_file(root.path().join(&path));
                found.ok_or_else(|| outside(file))?.contents().to_vec()
            }
        };
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        text.map(|text| TextFile::new(text).text()).ok_or_else(|| {
            Error::new(Code::Unsupported, format!("{path} is binary, or not UTF-8."))
                .hint("A skill's files are served only as UTF-8 text.")
        })
    }
}

fn read_inside(root: &Path, file: &str) -> Result<Vec<u8>> {
    let failed = |cause| Error::io(format!("read {file}"), cause);
    let real = root.join(file).canonicalize().map_err(failed)?;
    let inside = real.strip_prefix(root.canonicalize().map_err(failed)?);
    let is_visible = |path: &Path| path.iter().all(|name| name.as_encoded_bytes()[0] != b'.');
    let found = real.metadata().map_err(failed)?;
    if !inside.is_ok_and(is_visible) || !found.is_file() {
        return Err(outside(file));
    }
    if found.len() > SKILL_FILE_BYTES {
        let message = format!("{file} has {} bytes; the limit is {SKILL_FILE_BYTES}.", found.len());
        return Err(Error::new(Code::TooLarge, message).hint("Split it into several files."));
    }
    std::fs::read(real).map_err(failed)
}

fn outside(file: &str) -> Error {
    Error::new(Code::InvalidPath, format!("'{file:.200}' is not a visible file inside the skill."))
        .hint("Name one of the files that skills_get lists for it.")
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(_) => f.write_str("built-in"),
            Self::Disk(path) => path.display().fmt(f),
        }
    }
}
