//! Finds Godot, and makes sure that it can open a project without harm.

use std::path::PathBuf;

use godot_mcp_project::Project;
use godot_mcp_project::config::Config;
use godot_mcp_project::godot::Godot;
use godot_mcp_protocol::catalog::editor::GetStatus;
use godot_mcp_protocol::catalog::{GodotVersion, Tool};
use godot_mcp_protocol::{Code, Error, Result};

use crate::project;

/// Gives Godot's executable and its version in full.
pub async fn find(project: &Project) -> Result<(PathBuf, String)> {
    const CURE: &str = "Set GODOT to the executable of Godot 4.5 or later.";
    // The child ends with this call.
    let (asker, _wanted) = project.cancellable();
    let godot = Godot::find(&asker).map_err(|_| {
        Error::new(Code::NotFound, "GODOT is not set, and no godot or godot4 is on PATH.")
            .hint(CURE)
    })?;
    let asking = tokio::task::spawn_blocking(move || Ok((godot.version()?, godot.executable)));
    let answer = asking.await.map_err(|panic| Error::new(Code::Internal, panic.to_string()))?;
    let (printed, executable) = answer.map_err(|error: Error| error.hint(CURE))?;
    let unfit =
        |fault: String| Error::new(Code::Unsupported, format!("{} {fault}.", executable.display()));
    let wrong = |fault| unfit(fault).hint(CURE);
    let found = printed.lines().find_map(|line| Some((line.trim().to_owned(), version(line)?)));
    let (text, running) = found.ok_or_else(|| wrong("gave no Godot version".into()))?;
    if GetStatus::spec().check_version(running).is_err() {
        return Err(wrong(format!("is Godot {text}")));
    }
    // An older editor drops what it does not know from each file that it saves.
    if let Some((major, minor)) = last_saved_with(project).filter(|saved| *saved > running) {
        return Err(unfit(format!(
            "is Godot {text}, and the project was made with {major}.{minor}"
        ))
        .hint(format!("Set GODOT to Godot {major}.{minor} or later.")));
    }
    Ok((executable, text))
}

fn version(text: &str) -> Option<GodotVersion> {
    let mut numbers = text.trim().split('.').map(str::parse);
    numbers.next()?.ok().zip(numbers.next()?.ok())
}

fn last_saved_with(project: &Project) -> Option<GodotVersion> {
    let settings = project::settings(project).ok()?;
    let config = Config::parse(&settings).ok()?;
    config.get("application", "config/features")?.value.split('"').find_map(version)
}
