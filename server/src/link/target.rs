//! Chooses the editor to dial, from the flag, the environment and the discovery files.

use std::path::{Path, PathBuf};

use godot_mcp_project::Project;
use godot_mcp_protocol::Result;
use godot_mcp_protocol::discovery::{self, Instance};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::no_editor;
use crate::project;

const NONE_FOUND: &str = "No running Godot editor found";

#[derive(Clone)]
pub struct Endpoint {
    pub port: u16,
    pub token: String,
}

#[derive(Clone)]
pub struct Target {
    pub host: String,
    /// Skips discovery.
    pub pinned: Option<Endpoint>,
    pub project: Option<Project>,
    pub working_directory: Option<PathBuf>,
}

impl Target {
    pub fn from_environment(project: Option<PathBuf>) -> Self {
        let token = variable("GODOT_MCP_TOKEN");
        Self {
            host: discovery::host(),
            pinned: discovery::pinned_port().map(|port| Endpoint { port, token }),
            project: project.as_deref().map(project::named),
            working_directory: std::env::current_dir().ok().as_deref().map(project::canonical),
        }
    }

    /// The variables that are set and yet have no effect.
    pub(crate) fn environment_mistakes() -> Vec<String> {
        let mut mistakes = Vec::new();
        if discovery::pinned_port().is_none() {
            if !["", "0"].contains(&variable("GODOT_MCP_PORT").as_str()) {
                mistakes.push("GODOT_MCP_PORT is ignored: it is not from 1 to 65535.".into());
            }
            if !variable("GODOT_MCP_TOKEN").is_empty() {
                mistakes.push("GODOT_MCP_TOKEN is ignored without GODOT_MCP_PORT.".into());
            }
        }
        mistakes
    }

    /// Looked up each time, since an assistant may create the project after the server starts.
    pub(super) fn project(&self) -> Option<Project> {
        self.project.clone().or_else(|| Project::containing(self.working_directory.as_ref()?))
    }

    /// Where the editor on `wanted` listens, or else the only likely editor, and its project.
    pub(super) fn locate(&self, wanted: Option<Project>) -> Result<(Endpoint, Option<Project>)> {
        if let Some(endpoint) = &self.pinned {
            return Ok((endpoint.clone(), None));
        }
        let (private, public): (Vec<_>, Vec<_>) = running().partition(|editor| editor.private);
        let is_wanted = |editor: &&Instance| match (&wanted, &self.working_directory) {
            (Some(wanted), _) => project_of(editor) == *wanted,
            (None, Some(here)) if public.len() > 1 => {
                let project = project_of(editor);
                project.root().starts_with(here) || here.starts_with(project.root())
            }
            _ => true,
        };
        let matching: Vec<_> = public.iter().filter(is_wanted).collect();
        if let [editor] = matching[..] {
            let endpoint = Endpoint { port: editor.port, token: editor.token.clone() };
            return Ok((endpoint, Some(project_of(editor))));
        }

        let open = listed(&public);
        if matching.len() > 1 || (wanted.is_none() && !public.is_empty()) {
            return Err(no_editor(format!("Several Godot editors are running ({open})"))
                .hint("Start the server with --project PATH, or close the other editors."));
        }
        let private = listed(private.iter().filter(is_wanted));
        if !private.is_empty() {
            return Err(no_editor(format!("{NONE_FOUND} that is not private ({private})")).hint(
                "Give the server GODOT_MCP_PORT and GODOT_MCP_TOKEN, \
                 or start the editor without a pinned port.",
            ));
        }
        let absence = match wanted {
            Some(wanted) => no_editor(format!("{NONE_FOUND} for {}", wanted.root().display())),
            None => no_editor(NONE_FOUND),
        };
        Err(absence.hint(if public.is_empty() {
            "Call launch_editor, or open the project in Godot with the Godot MCP plugin enabled."
                .into()
        } else {
            format!(
                "Call launch_editor, or open that project in Godot. A different project is open ({open}); \
                 to work on it instead, restart the server with --project PATH."
            )
        }))
    }
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default().trim().to_owned()
}

fn project_of(editor: &Instance) -> Project {
    project::named(Path::new(&editor.project_path))
}

fn listed<'a>(editors: impl IntoIterator<Item = &'a Instance>) -> String {
    let describe = |Instance { project_name, port, project_path, .. }: &Instance| {
        format!("'{project_name}' on port {port} at {project_path}")
    };
    let mut editors: Vec<_> = editors.into_iter().map(describe).collect();
    editors.sort();
    editors.join("; ")
}

/// The editor that has `project` open.
pub(crate) fn editor_on(project: &Project) -> Option<Instance> {
    running().find(|editor| project_of(editor) == *project)
}

pub(crate) fn running() -> impl Iterator<Item = Instance> {
    let files = discovery::directory().and_then(std::fs::read_dir).into_iter().flatten().flatten();
    files
        .map(|file| file.path())
        .filter(|file| file.extension().is_some_and(|extension| extension == "json"))
        .filter_map(|file| serde_json::from_slice::<Instance>(&std::fs::read(file).ok()?).ok())
        .filter(|editor| editor.port > 0 && !editor.token.is_empty())
        .filter(|editor| editor.pid.is_none_or(is_alive))
}

/// In a container nobody may reap an editor that has ended, so a zombie counts as gone.
pub(crate) fn is_alive(pid: u32) -> bool {
    let (mut system, pid) = (System::new(), Pid::from_u32(pid));
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, nothing);
    system.process(pid).is_some_and(|process| process.status() != ProcessStatus::Zombie)
}
