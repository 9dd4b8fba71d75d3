//! The server's half of `get_status`: whether it is connected, what is off, and what to do.

use std::path::Path;

use godot_mcp_project::Project;
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Json, Object, Result, VERSION};

use crate::Session;
use crate::project::{self, ADDON_FOLDER};
use crate::setup::addon;

/// Adds to the editor's `answer`, or stands in for it.
pub fn complete(answer: Result<Output>, session: &Session, mistakes: &[String]) -> Output {
    let link = session.link();
    let is_connected = !answer
        .as_ref()
        .is_err_and(|error| matches!(error.code, Code::NoEditor | Code::Disconnected));
    let mut status = Object::new();
    status.insert("connected".into(), is_connected.into());
    status.insert("server_version".into(), VERSION.into());

    let mut problems = Vec::new();
    match answer {
        Ok(output) => {
            status.extend(serde_json::from_str::<Object>(output.json.get()).unwrap_or_default());
        }
        Err(error) => problems.push(error.to_string()),
    }
    if let Some(Json::Array(editors_own)) = status.shift_remove("problems") {
        problems.extend(editors_own.iter().filter_map(Json::as_str).map(str::to_owned));
    }
    if let Some(editor) = link.editor().filter(|_| is_connected) {
        problems.extend(link.version_problem());
        status.entry("godot_version").or_insert(editor.godot_version.into());
        status.entry("plugin_version").or_insert(editor.plugin_version.into());
    }
    if let Some(project) = link.project() {
        let open = status.entry("project_path").or_insert(project.root().to_string_lossy().into());
        let open = project::named(Path::new(open.as_str().unwrap_or_default()));
        if open != project {
            problems.push(format!(
                "GODOT_MCP_PORT leads to an editor on {}, not on {}. Unset it if that is wrong.",
                open.root().display(),
                project.root().display()
            ));
        }
        if !is_connected {
            problems.extend(install_problem(&project).unwrap_or_else(|e| Some(e.to_string())));
            if !project::exists(&project) && project::check_room(&project).is_ok() {
                problems.push("launch_editor with create=true makes a project there.".into());
            }
        }
    }
    problems.extend_from_slice(mistakes);
    if !problems.is_empty() {
        let problems = problems.into_iter().map(|problem| session.with_way_to_tools(problem));
        status.insert("problems".into(), problems.collect());
    }
    Output::new(&status.into(), Vec::new())
}

/// What to do about an addon whose version is not the server's.
pub fn mismatch(addon: &str, project: Option<&Project>) -> String {
    let numbers = |version: &str| -> Vec<u32> {
        version.split(['.', '-']).map_while(|number| number.parse().ok()).collect()
    };
    let cure = if project.and_then(addon::version).is_some_and(|on_disk| on_disk == VERSION) {
        "The project has the right addon already: use Project > Reload Current Project."
    } else if numbers(addon) > numbers(VERSION) {
        "Update the godot-mcp server and restart the MCP client."
    } else {
        "Update the addon: run `godot-mcp setup` on the project, then reload the project."
    };
    format!("The addon is {addon} and the server {VERSION}. {cure}")
}

/// Why opening `project` in Godot would not be enough.
pub fn install_problem(project: &Project) -> Result<Option<String>> {
    project::check_exists(project)?;
    let folder = project.root().join(ADDON_FOLDER);
    let settings = project::settings(project)?;
    let fault = if !folder.join("plugin.cfg").is_file() {
        "The addon is not installed"
    } else if !folder.join(addon::library_path()).is_file() {
        "The addon lacks its library for this system"
    } else if project::with_plugin(&settings, true)? != settings {
        "The addon is not enabled"
    } else {
        return Ok(None);
    };
    Ok(Some(format!("{fault}. Run `godot-mcp setup` on {}.", project.root().display())))
}
