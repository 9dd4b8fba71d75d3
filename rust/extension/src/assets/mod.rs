//! Gathers the files of an asset, from the disk or the network. Writes nothing to the project.

pub mod libraries;
pub mod local;
pub mod web;

use std::io::{Cursor, Read};
use std::path::Path;

use godot_mcp_project::credits::ASSET_EXTENSIONS;
use godot_mcp_protocol::limits::{ASSET_BYTES, ASSET_FILES};
use godot_mcp_protocol::{Code, Error, Result};

/// Files that a model needs beside it, and that mean nothing alone.
const COMPANIONS: &[&str] = &["bin", "mtl"];

#[derive(Default)]
pub struct Bundle {
    /// Each with its path within the bundle.
    pub files: Vec<(String, Vec<u8>)>,
    /// What is not an asset, and so was left out.
    pub skipped: Vec<String>,
    bytes: usize,
}

fn ends_in(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

pub fn is_zip(name: &str) -> bool {
    ends_in(name, &["zip"])
}

/// Refuses a source that is neither an asset nor a zip.
pub fn check_kind(name: &str) -> Result<()> {
    if ends_in(name, ASSET_EXTENSIONS) || is_zip(name) {
        return Ok(());
    }
    Err(Error::new(Code::Unsupported, format!("'{name:.200}' is not an asset that Godot imports."))
        .hint(format!("Use one of: {}, zip.", ASSET_EXTENSIONS.join(", "))))
}

pub fn too_large() -> Error {
    let message =
        format!("One import takes at most {} MB and {ASSET_FILES} files.", ASSET_BYTES >> 20);
    Error::new(Code::TooLarge, message).hint("Choose a smaller asset, or a lower resolution.")
}

impl Bundle {
    /// How many more bytes it takes.
    pub fn room(&self) -> usize {
        ASSET_BYTES - self.bytes
    }

    /// `name` with forward slashes, if that is a file to take. A name that leads outside is an error.
    pub fn admit(&mut self, name: &str) -> Result<Option<String>> {
        let name = name.replace('\\', "/");
        let name = name.trim_start_matches("./");
        if name.starts_with('/')
            || name.contains(':')
            || name.split('/').any(|part| part.trim() == "..")
        {
            return Err(Error::new(
                Code::InvalidPath,
                format!("'{name:.200}' would land outside the asset's folder."),
            )
            .hint("Nothing was imported. Do not trust this source."));
        }
        let is_hidden = name.split('/').any(|part| part.starts_with('.') || part == "__MACOSX");
        let is_wanted =
            !is_hidden && (ends_in(name, ASSET_EXTENSIONS) || ends_in(name, COMPANIONS));
        self.skipped.extend(
            (!is_wanted && !is_hidden && self.skipped.len() < 20).then(|| format!("{name:.200}")),
        );
        Ok(is_wanted.then(|| name.to_owned()))
    }

    /// Counts what it reads, since a stated size may be false.
    pub fn add(&mut self, name: String, contents: impl Read) -> Result<()> {
        let mut bytes = Vec::new();
        let read = contents.take(self.room() as u64 + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| Error::io(format!("read {name:.200}"), cause))? > self.room()
            || self.files.len() == ASSET_FILES
        {
            return Err(too_large());
        }
        self.bytes += bytes.len();
        self.files.push((name, bytes));
        Ok(())
    }

    /// Models last: the editor may import a file as soon as it is written, and they need the rest.
    pub fn in_import_order(mut self) -> Self {
        self.files.sort_by_key(|(name, _)| ends_in(name, &["gltf", "glb", "obj", "fbx", "dae"]));
        self
    }

    /// Puts the assets in a zip in its place. Any other bundle stays as it is.
    pub fn unpacked(self) -> Result<Self> {
        let [(name, bytes)] = &self.files[..] else { return Ok(self) };
        if !is_zip(name) {
            return Ok(self);
        }
        let broken = |cause| {
            Error::io(format!("unpack {name}"), cause)
                .hint("See that it is a whole, unencrypted zip.")
        };
        let (mut archive, mut bundle) =
            (zip::ZipArchive::new(Cursor::new(bytes)).map_err(broken)?, Self::default());
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(broken)?;
            match entry.is_file().then(|| bundle.admit(entry.name())).transpose()?.flatten() {
                Some(_) if entry.size() > bundle.room() as u64 => return Err(too_large()),
                Some(name) => bundle.add(name, entry)?,
                None => {}
            }
        }
        Ok(bundle)
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
