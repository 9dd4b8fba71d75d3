//! The commands for people, scripts and assistants that prefer a shell.

mod arguments;
pub mod call;
pub mod doctor;
pub mod lists;

use std::path::PathBuf;

use godot_mcp_protocol::wire::COMMAND_LINE;

use crate::Session;
use crate::link::Target;

/// Runs `work` on the current-thread runtime that a [`Session`] needs.
pub fn block_on<T>(work: impl Future<Output = T>) -> std::io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // Dropping the runtime would wait for a blocked read of stdin, or for a long search.
    runtime.shutdown_background();
    Ok(outcome)
}

fn session(project: Option<PathBuf>) -> Session {
    let session = Session::new(Target::from_environment(project));
    session.link().introduce(|| COMMAND_LINE.into());
    session
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: impl std::fmt::Display) -> std::io::Result<()> {
    use std::io::{ErrorKind, Write};
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
