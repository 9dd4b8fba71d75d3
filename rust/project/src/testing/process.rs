//! A child engine with a `user://` of its own, which dies when it is dropped.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use godot_mcp_protocol::playtest::{Cause, Failure};
use godot_mcp_protocol::wire::GAME_VARIABLE;
use godot_mcp_protocol::{Error, Result};
use tempfile::TempDir;

use super::Runner;

pub const POLL: Duration = Duration::from_millis(10);
const KEPT_OUTPUT: usize = 64 * 1024;

pub struct Process {
    child: Child,
    output: Receiver<String>,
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
            // Tests must neither see nor overwrite the owner's saved games, or each other's.
            let data = match std::env::consts::OS {
                "windows" => "APPDATA",
                "macos" => "HOME",
                _ => "XDG_DATA_HOME",
            };
            prepare(command.env(data, home.path()), home.path())?;
            let (pipe, sink) = io::pipe()?;
            let child =
                command.stdin(Stdio::null()).stdout(sink.try_clone()?).stderr(sink).spawn()?;
            let (sender, output) = mpsc::channel();
            std::thread::spawn(move || sender.send(tail(pipe)));
            Ok(Self { child, output, home })
        };
        start().map_err(|cause: io::Error| {
            Error::io(format!("start {}", runner.godot.display()), cause)
        })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    pub fn wait(&mut self, limit: &Limit) -> Result<ExitStatus, Box<Failure>> {
        loop {
            if let Some(status) = self.status() {
                return Ok(status);
            }
            limit.check()?;
            std::thread::sleep(POLL);
        }
    }

    /// Ends the process, and gives the last of what it printed.
    pub fn output(&mut self) -> String {
        let _ = self.child.kill();
        // A program that it started may hold the pipe open for good.
        self.output.recv_timeout(Duration::from_secs(2)).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn tail(mut pipe: impl Read) -> String {
    let mut kept = Vec::new();
    while pipe.by_ref().take(KEPT_OUTPUT as u64).read_to_end(&mut kept).is_ok_and(|n| n > 0) {
        kept.drain(..kept.len().saturating_sub(KEPT_OUTPUT));
    }
    String::from_utf8_lossy(&kept).into_owned()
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
