//! Finds the project that a user names, and reads which plugins it enables.

use std::path::{Path, PathBuf};

use godot_mcp_project::Project;
use godot_mcp_project::config::Config;
use godot_mcp_protocol::value::Literal;
use godot_mcp_protocol::{Code, Error, Json, Result};

pub const ADDON_FOLDER: &str = "addons/godot_mcp";
/// What Godot 4 writes as `config_version`.
pub const CONFIG_VERSION: u32 = 5;
const PLUGIN: &str = "res://addons/godot_mcp/plugin.cfg";
const PLUGINS_SECTION: &str = "editor_plugins";
const PLUGINS_KEY: &str = "enabled";

/// One spelling for each place, so that paths can be compared.
pub fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| {
        // What does not exist yet must keep its spelling once it does.
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let parts = path.parent().zip(path.file_name());
        parts.map_or_else(|| path.clone(), |(folder, name)| canonical(folder).join(name))
    })
}

/// The project whose folder or `project.godot` is `path`. It need not exist.
pub fn named(path: &Path) -> Project {
    let is_file = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(Project::FILE));
    let folder = if is_file { &path.with_file_name(".") } else { path };
    Project::new(canonical(folder))
}

pub fn exists(project: &Project) -> bool {
    project.root().join(Project::FILE).is_file()
}

pub fn check_exists(project: &Project) -> Result<()> {
    if exists(project) {
        return Ok(());
    }
    let root = project.root().display();
    let message = format!("{root} is not a Godot project: it has no {}.", Project::FILE);
    Err(Error::new(Code::FileNotFound, message).hint(match Project::containing(project.root()) {
        Some(outer) => format!("Did you mean {}?", outer.root().display()),
        None => format!("Name the folder that holds {}.", Project::FILE),
    }))
}

pub fn settings(project: &Project) -> Result<String> {
    let file = project.root().join(Project::FILE);
    std::fs::read_to_string(&file)
        .map_err(|cause| Error::io(format_args!("read {}", file.display()), cause))
}

/// The `project.godot` of a new project, named after its folder.
pub fn first_settings(project: &Project) -> String {
    let name = Json::from(project.root().file_name().unwrap_or_default().to_string_lossy());
    format!("config_version={CONFIG_VERSION}\n\n[application]\n\nconfig/name={name}\n")
}

/// Godot takes all that is in a project's folder for assets, so a new one starts out bare.
pub fn check_room(project: &Project) -> Result<()> {
    let root = project.root();
    let entries = std::fs::read_dir(root).into_iter().flatten().flatten();
    let mut names = entries.map(|entry| entry.file_name().to_string_lossy().to_lowercase());
    let is_harmless = |name: &String| {
        name.starts_with('.') || name.starts_with("license") || name.ends_with(".md")
    };
    if !root.is_file() && names.all(|name| is_harmless(&name)) {
        return Ok(());
    }
    Err(Error::new(Code::AlreadyExists, format!("{} exists and is not empty.", root.display()))
        .hint("Name a new or empty folder for a new project."))
}

/// `settings` with the plugin on or off, which is the same text if it was so already.
pub fn with_plugin(settings: &str, is_on: bool) -> Result<String> {
    let config = Config::parse(settings)?;
    let list = config.get(PLUGINS_SECTION, PLUGINS_KEY);
    let list = list.map_or("PackedStringArray()", |entry| entry.value);
    let (Some(Literal::Call(_, mut plugins) | Literal::List(mut plugins)), Some(end)) =
        (Literal::parse(list), list.rfind([')', ']']))
    else {
        let message = format!("{PLUGINS_SECTION}/{PLUGINS_KEY} is not a list of plugins.");
        return Err(Error::new(Code::InvalidValue, message).hint("Mend that line by hand."));
    };
    let ours = Literal::Plain(PLUGIN.into());
    if plugins.contains(&ours) == is_on {
        return Ok(settings.to_owned());
    }
    let start = list[..end].find(['(', '[']).map_or(end, |bracket| bracket + 1);
    let items = if is_on {
        // Put first, the entry needs no care for a trailing comma or comment.
        let separator = if plugins.is_empty() { "" } else { ", " };
        format!("\"{PLUGIN}\"{separator}{}", &list[start..end])
    } else {
        plugins.retain(|plugin| *plugin != ours);
        Vec::from_iter(plugins.into_iter().map(|it| it.into_json().to_string())).join(", ")
    };
    let list = [&list[..start], &items, &list[end..]].concat();
    Ok(config.with(PLUGINS_SECTION, PLUGINS_KEY, &list))
}
