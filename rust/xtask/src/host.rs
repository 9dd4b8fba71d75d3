//! The machine: its folders, running programs on it, and installing those that it lacks.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is two folders deep")
}

pub fn cache() -> Result<PathBuf> {
    dirs::cache_dir().context("This user has no cache folder. Set HOME.")
}

/// Runs a command with its output shown, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("Cannot start `{}`", line(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", line(command));
    Ok(())
}

/// What a command prints. If it fails, the error holds what it said.
pub fn read(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("Cannot start `{}`", line(command)))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{}` failed: {}", line(command), said.trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

pub fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Debian, or a system derived from it.
pub fn is_debian() -> bool {
    Path::new("/etc/debian_version").exists()
}

/// The path of `program`. Where it is missing and there is apt, `packages` are installed first.
pub fn require(program: &str, packages: &[&str]) -> Result<PathBuf> {
    obtain(program, packages, || Ok(which::which(program)?))
}

fn obtain<T>(what: &str, packages: &[&str], find: impl Fn() -> Result<T>) -> Result<T> {
    let advice = || format!("{what} is needed. Install {} and try again.", packages.join(", "));
    if find().is_err() && is_debian() {
        eprintln!("Installing {}", packages.join(", "));
        run(apt()?.arg("update")).with_context(advice)?;
        run(apt()?.args(["install", "--yes"]).args(packages)).with_context(advice)?;
    }
    find().with_context(advice)
}

/// Debian's Python comes without the part of `venv` that installs pip.
pub fn require_python() -> Result<()> {
    let python = if cfg!(windows) { "python" } else { "python3" };
    let find = || read(Command::new(python).args(["-c", "import ensurepip"]));
    obtain("Python with venv", &["python3-venv"], find).map(drop)
}

fn apt() -> Result<Command> {
    let is_root = read(Command::new("id").arg("-u"))? == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    command.stdout(Stdio::from(std::io::stderr()));
    Ok(command)
}

/// The paths of Node.js and npm.
pub fn require_node() -> Result<(PathBuf, PathBuf)> {
    Ok((require("node", &["nodejs"])?, require("npm", &["npm"])?))
}

/// On Linux, a windowed editor gets a virtual display of its own.
pub fn require_xvfb() -> Result<()> {
    if cfg!(target_os = "linux") {
        require("Xvfb", &["xvfb"])?;
    }
    Ok(())
}
