//! Finds a Godot to run, fetching one if the machine has none.

mod debian;
mod official;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use godot_mcp_protocol::catalog::GodotVersion;

use crate::host;
use official::{Release, Unreachable};

pub const OLDEST: GodotVersion = (4, 5);

pub struct Godot {
    pub executable: PathBuf,
    /// As `--version` prints it: `4.6.3.stable.official.abcdef012`.
    pub version: String,
}

/// Tries `GODOT`, `PATH`, the cache, the official download and Debian's build, in that order.
pub fn find() -> Result<Godot> {
    if let Some(chosen) = env::var_os("GODOT").filter(|chosen| !chosen.is_empty()) {
        let found = which::which(&chosen).map_err(Into::into).and_then(Godot::at);
        return found.with_context(|| format!("GODOT is {}, which won't do", chosen.display()));
    }
    for on_path in ["godot", "godot4"].into_iter().filter_map(|name| which::which(name).ok()) {
        match Godot::at(on_path) {
            Ok(godot) => return Ok(godot),
            Err(error) => eprintln!("Passing over a Godot on PATH: {error}"),
        }
    }
    let fetched = fetch(&host::cache()?);
    Godot::at(fetched.context("Found no Godot. Install 4.5 or later, and set GODOT to its path.")?)
}

fn fetch(cache: &Path) -> Result<PathBuf> {
    let release = Release::for_this_machine(cache)?;
    if let Some(cached) = release.cached().or_else(|| debian::cached(cache)) {
        return Ok(cached);
    }
    match release.download() {
        // Only a site that cannot be reached is passed over. A bad download must be seen.
        Err(error) if error.is::<Unreachable>() && host::is_debian() => {
            eprintln!("{error:#}\nUnpacking Debian's build of Godot instead");
            debian::unpack(cache)
        }
        outcome => outcome,
    }
}

impl Godot {
    fn at(executable: PathBuf) -> Result<Self> {
        let printed = host::read(Command::new(&executable).arg("--version"))?;
        let version = printed.lines().last().unwrap_or_default().to_owned();
        let shown = executable.display();
        ensure!(is_supported(&version), "{shown} is version '{version}', not Godot 4.5 or later.");
        Ok(Self { executable, version })
    }

    /// `GODOT`, and `GODOT_TEMPLATE_DEBUG` and `GODOT_TEMPLATE_RELEASE` where this machine has
    /// export templates. They suit a preset's `custom_template`.
    pub fn environment(&self) -> Vec<(String, PathBuf)> {
        let templates = ["debug", "release"].into_iter().filter_map(|kind| {
            let name = format!("GODOT_TEMPLATE_{}", kind.to_uppercase());
            let path = env::var_os(&name).map(PathBuf::from).or_else(|| self.template(kind))?;
            Some((name, path))
        });
        templates.chain([("GODOT".to_owned(), self.executable.clone())]).collect()
    }

    /// Debian's template beside the editor, or the one that the editor has installed.
    fn template(&self, kind: &str) -> Option<PathBuf> {
        let beside = self.executable.with_file_name(format!("godot-template-{kind}"));
        let installed = || official::installed_template(&self.version, kind);
        Some(beside).filter(|path| path.is_file()).or_else(installed)
    }
}

fn is_supported(version: &str) -> bool {
    let mut numbers = version.split('.').map_while(|part| part.parse().ok());
    numbers.next().zip(numbers.next()).is_some_and(|found| found >= OLDEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        for version in ["4.5.stable.official.876b29033", "4.6.3.stable.debian", "4.10.dev1"] {
            assert!(is_supported(version), "{version}");
        }
        for version in ["4.4.1.stable", "3.6.stable", "4", "", "cargo 4.6"] {
            assert!(!is_supported(version), "{version}");
        }
    }
}
