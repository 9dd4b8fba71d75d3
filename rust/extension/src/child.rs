//! Follows a child process from the main thread, which never blocks on it.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use godot_mcp_project::child::Child;

use crate::dispatch::until_or;

/// With something to drop only once the process has gone, such as the folder that it writes to.
struct Running<T: Send + 'static>(Option<(Child, T)>);

impl<T: Send + 'static> Drop for Running<T> {
    fn drop(&mut self) {
        let Some((mut child, workplace)) = self.0.take() else { return };
        if child.status().is_none() {
            child.kill();
            std::thread::spawn(move || drop((child, workplace)));
        }
    }
}

/// Hands `hear` what `command` prints, ten times a second, until it ends or the future is dropped.
pub async fn follow(
    command: Command,
    workplace: impl Send + 'static,
    mut hear: impl FnMut(Vec<String>),
) -> io::Result<ExitStatus> {
    let mut running = Running(None);
    let (child, _) = running.0.insert((Child::spawn(command)?, workplace));
    let mut rounds_after_exit = 0..10;
    loop {
        let (status, is_silent) = (child.status(), child.is_silent());
        hear(child.new_lines());
        if let Some(status) = status.filter(|_| is_silent || rounds_after_exit.next().is_none()) {
            return Ok(status);
        }
        until_or(Instant::now() + Duration::from_millis(100), || false).await;
    }
}
