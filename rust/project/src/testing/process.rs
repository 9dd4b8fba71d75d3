//! A child engine with a `user://` of its own, which dies when it is dropped.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use godot_mcp_protocol::playtest::{Cause, Failure};
use godot_mcp_protocol::wire::GAME_VARIABLE;
use godot_mcp_protocol::{Error, Result};
use tempfile::TempDir;

use super::Runner;
use crate::child::Child;

pub struct Process {
    pub child: Child,
    /// Removed once the process has gone.
    home: TempDir,
}

impl Process {
    /// `prepare` adds to the command, given a folder that lasts as long as the process.
    pub fn start(
        runner: &Runner,
        prepare: impl FnOnce(&mut Command, &Path) -> io::Result<()>,
    ) -> Result<Self> {
        let start = || {
            let home = tempfile::tempdir()?;
            let mut command = Command::new(&runner.godot);
            command.arg("--path").arg(runner.project.root()).env_remove(GAME_VARIABLE);
            // An import runs the addon, which would otherwise take calls.
            command.env_remove("GODOT_MCP_PORT");
            // Tests must neither see nor overwrite the owner's saved games, or each other's.
            let data = match std::env::consts::OS {
                "windows" => "APPDATA",
                "macos" => "HOME",
                _ => "XDG_DATA_HOME",
            };
            prepare(command.env(data, home.path()), home.path())?;
            Ok(Self { child: Child::spawn(command)?, home })
        };
        start().map_err(|cause: io::Error| {
            Error::io(format!("start {}", runner.godot.display()), cause)
        })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn wait(&mut self, limit: &Limit) -> Result<ExitStatus, Box<Failure>> {
        self.child.wait(|| limit.check())
    }
}

/// An engine that ended before its test did.
pub fn crash(status: ExitStatus, output: &str) -> Failure {
    const SHOWN: usize = 12;
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = lines[lines.len().saturating_sub(SHOWN)..].join("\n");
    let cause = if status.success() { Cause::Quit } else { Cause::Crash };
    Failure::new(cause, format!("Godot ended before the test did ({status}).\n{last:.1500}"))
}

/// When to give up on one test.
pub struct Limit<'a> {
    runner: &'a Runner,
    allowed: Duration,
    start: Instant,
}

impl<'a> Limit<'a> {
    pub fn new(runner: &'a Runner, allowed: Duration) -> Self {
        Self { runner, allowed, start: Instant::now() }
    }

    pub fn check(&self) -> Result<(), Box<Failure>> {
        let message = if self.runner.stop.load(Ordering::Relaxed) {
            "The run ended first. Run fewer tests at once.".into()
        } else if self.start.elapsed() > self.allowed {
            let seconds = self.allowed.as_secs_f64();
            format!("It did not end within {seconds} seconds: an endless loop or await?")
        } else {
            return Ok(());
        };
        Err(Failure::new(Cause::Timeout, message).into())
    }
}
