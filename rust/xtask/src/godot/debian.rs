//! Debian's build of Godot, for machines that reach a package mirror and nothing else.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::host;

const FOLDER: &str = "godot-debian";
const EDITOR: &str = "root/usr/bin/godot";
/// Written last, so that an interrupted attempt is not taken for a whole one.
const MARKER: &str = "done";

pub fn cached(cache: &Path) -> Option<PathBuf> {
    let folder = cache.join(FOLDER);
    folder.join(MARKER).exists().then(|| folder.join(EDITOR))
}

pub fn unpack(cache: &Path) -> Result<PathBuf> {
    let folder = cache.join(FOLDER);
    fs::create_dir_all(&folder)?;
    // Two checkouts may get here at once.
    let lock = File::create(folder.join("lock"))?;
    lock.lock()?;
    if cached(cache).is_none() {
        host::require("patchelf", &["patchelf"])?;
        let script = host::repository().join("rust/xtask/src/godot/debian.sh");
        host::run(Command::new("sh").arg(script).arg(&folder).stdout(std::io::stderr()))?;
        fs::write(folder.join(MARKER), "")?;
    }
    Ok(folder.join(EDITOR))
}
