//! Waiting for things, and child processes that leave no orphans.

use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// How long anything may take. Only a hang reaches it, even on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `probe` gives a value. `what` completes "Gave up waiting for ...".
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(found) = probe()? {
            return Ok(found);
        }
        ensure!(start.elapsed() < PATIENCE, "Gave up waiting for {what}.");
        let pause = start.elapsed() / 8;
        std::thread::sleep(pause.clamp(Duration::from_millis(2), Duration::from_millis(200)));
    }
}

fn snapshot(which: ProcessesToUpdate) -> System {
    let mut system = System::new();
    system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks());
    system
}

pub fn is_running(pid: u32) -> bool {
    let pid = Pid::from_u32(pid);
    let system = snapshot(ProcessesToUpdate::Some(&[pid]));
    system.process(pid).is_some_and(|process| process.status() != ProcessStatus::Zombie)
}

/// Ends a process at once, as a crash would.
pub fn kill(pid: u32) {
    let pid = Pid::from_u32(pid);
    snapshot(ProcessesToUpdate::Some(&[pid])).process(pid).map(sysinfo::Process::kill);
}

/// A child that is killed on drop, with its own children.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let child = command.spawn();
        Ok(Self(child.with_context(|| format!("Could not start {:?}", command.get_program()))?))
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        wait_for("a process to exit", || Ok(self.0.try_wait()?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !matches!(self.0.try_wait(), Ok(None)) {
            return;
        }
        // Godot starts a game in a session of its own, so a process group would miss it.
        let parent = Some(Pid::from_u32(self.0.id()));
        for process in snapshot(ProcessesToUpdate::All).processes().values() {
            if process.parent() == parent {
                process.kill();
            }
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
