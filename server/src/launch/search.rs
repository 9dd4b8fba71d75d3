//! Finds an editor among the running processes, for when it has not announced itself.

use std::ffi::OsString;
use std::path::Path;

use godot_mcp_project::Project;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::project;

/// Ends the command line of each editor that `launch_editor` starts, so any server can tell it.
pub const MARK: &str = "--launched-by-godot-mcp";

pub struct Found {
    pub pid: u32,
    pub is_launched: bool,
}

pub fn editors_on(project: &Project) -> Vec<Found> {
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().without_tasks();
    let wanted = wanted.with_cmd(UpdateKind::Always).with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let editors = system.processes().values().filter(|process| edits(process, project));
    editors.map(|it| Found { pid: it.pid().as_u32(), is_launched: has(it, MARK) }).collect()
}

fn has(process: &Process, flag: &str) -> bool {
    process.cmd().iter().any(|word| word == flag)
}

fn edits(process: &Process, project: &Project) -> bool {
    let name = process.name().to_string_lossy().to_lowercase();
    let is_godot = name.contains("godot") && !name.starts_with(env!("CARGO_PKG_NAME"));
    let opens_file = process.cmd().iter().any(|word| Path::new(word).ends_with(Project::FILE));
    let is_editor = has(process, "--editor") || has(process, "-e") || opens_file;
    let is_project = |path: &Path| path.is_absolute() && project::named(path) == *project;
    let mut places = process.cmd().iter().map(OsString::as_ref).chain(process.cwd());
    // Godot moves into the project's folder, whichever way that was named.
    (has(process, MARK) || is_godot && is_editor) && places.any(is_project)
}
