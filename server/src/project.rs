//! Finds the project that a user names, and reads which plugins it enables.

use std::path::{Path, PathBuf};

use godot_mcp_project::Project;
use godot_mcp_project::config::Config;
use godot_mcp_protocol::value::Literal;
use godot_mcp_protocol::{Code, Error, Result};

pub const ADDON_FOLDER: &str = "addons/godot_mcp";
const PLUGIN: &str = "res://addons/godot_mcp/plugin.cfg";
const PLUGINS_SECTION: &str = "editor_plugins";
const PLUGINS_KEY: &str = "enabled";

/// One spelling for each place, so that paths can be compared.
pub fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

/// The project whose folder or `project.godot` is `path`. It need not exist.
pub fn named(path: &Path) -> Project {
    let is_file = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(Project::FILE));
    let folder = if is_file { &path.with_file_name(".") } else { path };
    Project::new(canonical(folder))
}

pub fn check_exists(project: &Project) -> Result<()> {
    if project.root().join(Project::FILE).is_file() {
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

/// `settings` with the plugin enabled, which is the same text if it was already.
pub fn with_plugin_enabled(settings: &str) -> Result<String> {
    let config = Config::parse(settings)?;
    let list = config.get(PLUGINS_SECTION, PLUGINS_KEY);
    let list = list.map_or("PackedStringArray()", |entry| entry.value);
    let (Some(Literal::Call(_, plugins) | Literal::List(plugins)), Some(end)) =
        (Literal::parse(list), list.rfind([')', ']']))
    else {
        let message = format!("{PLUGINS_SECTION}/{PLUGINS_KEY} is not a list of plugins.");
        return Err(Error::new(Code::InvalidValue, message).hint("Mend that line by hand."));
    };
    if plugins.contains(&Literal::Plain(PLUGIN.into())) {
        return Ok(settings.to_owned());
    }
    // Put first, the entry needs no care for a trailing comma or comment.
    let start = list[..end].find(['(', '[']).map_or(end, |bracket| bracket + 1);
    let separator = if plugins.is_empty() { "" } else { ", " };
    let list = format!("{}\"{PLUGIN}\"{separator}{}", &list[..start], &list[start..]);
    Ok(config.with(PLUGINS_SECTION, PLUGINS_KEY, &list))
}
