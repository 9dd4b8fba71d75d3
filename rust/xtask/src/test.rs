//! `cargo xtask test`: every check and test, on a machine that may have nothing but Rust.

#[cfg(test)]
mod invariants;

use std::process::Command;

use anyhow::{Result, ensure};

use crate::build::{self, END_TO_END, PRODUCT, cargo};
use crate::{godot, host, typecheck};

pub fn run(filter: Option<&str>) -> Result<()> {
    let godot = godot::find()?;
    host::require_node()?;
    host::require_python()?;
    host::require_xvfb()?;

    let test = || {
        let mut command = cargo("test");
        command.envs(godot.environment());
        command
    };

    if let Some(filter) = filter {
        build::debug()?;
        let matching = || {
            let mut command = test();
            command.args(PRODUCT).args(END_TO_END).args(["--", filter]);
            command
        };
        // Cargo calls a run of no tests a success.
        let listed = host::read(matching().arg("--list"))?;
        ensure!(listed.contains(": test"), "No end-to-end test has '{filter}' in its name.");
        return host::run(&mut matching());
    }

    host::run(component("fmt", "rustfmt")?.args(["--all", "--check"]))?;
    let strict = ["--workspace", "--all-targets", "--", "-D", "warnings"];
    host::run(component("clippy", "clippy")?.args(strict))?;
    for folder in [typecheck::ADDON, "rust/project/src/godot", typecheck::TEMPLATES] {
        typecheck::check(&godot.executable, &host::repository().join(folder))?;
    }
    build::debug()?;
    host::run(test().args(["--package", "xtask"]))?;
    host::run(test().args(PRODUCT).arg("--no-fail-fast"))
}

/// A cargo subcommand that comes as a rustup component, which a minimal toolchain lacks.
fn component(subcommand: &str, name: &str) -> Result<Command> {
    if host::read(cargo(subcommand).arg("--version")).is_err() {
        host::run(Command::new("rustup").args(["component", "add", name]))?;
    }
    Ok(cargo(subcommand))
}

pub fn soak(filter: &str) -> Result<()> {
    let godot = godot::find()?;
    build::debug()?;
    let mut command = cargo("test");
    command.envs(godot.environment()).env("GODOT_MCP_SOAK", "1").args(PRODUCT).args(END_TO_END);
    host::run(command.args(["--", "--nocapture", &format!("soak::{filter}")]))
}
