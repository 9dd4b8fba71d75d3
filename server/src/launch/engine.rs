//! Finds Godot, and makes sure that it can open a project without harm.

use std::process::Stdio;
use std::time::Duration;

use godot_mcp_project::Project;
use godot_mcp_project::config::Config;
use godot_mcp_project::godot::Godot;
use godot_mcp_protocol::catalog::editor::GetStatus;
use godot_mcp_protocol::catalog::{GodotVersion, Tool};
use godot_mcp_protocol::{Code, Error, Result};

use crate::project;

const ANSWER_TIME: Duration = Duration::from_secs(30);

/// Gives Godot and its version in full.
pub async fn find(project: &Project) -> Result<(Godot, String)> {
    let godot = Godot::find(project).map_err(|_| {
        Error::new(Code::NotFound, "GODOT is not set, and no godot or godot4 is on PATH.")
            .hint("Set GODOT to the executable of Godot 4.5 or later.")
    })?;
    let unfit = |fault: String| {
        Error::new(Code::Unsupported, format!("{} {fault}.", godot.executable.display()))
    };
    let wrong = |fault| unfit(fault).hint("Set GODOT to the executable of Godot 4.5 or later.");

    let mut command = godot.command(&std::env::temp_dir());
    let asking = move || command.arg("--version").stdin(Stdio::null()).output();
    let printed = match tokio::time::timeout(ANSWER_TIME, tokio::task::spawn_blocking(asking)).await
    {
        Ok(Ok(Ok(output))) => String::from_utf8_lossy(&output.stdout).into_owned(),
        Ok(Ok(Err(cause))) => return Err(wrong(format!("could not be started: {cause}"))),
        _ => String::new(),
    };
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
    Ok((godot, text))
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
