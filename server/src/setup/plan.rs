//! What installing and removing the addon change in a project.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use godot_mcp_project::Project;
use godot_mcp_project::config::Config;

use super::addon::{self, LIBRARY_FOLDER};
use super::changes::{Changes, Old};
use crate::project::{self, ADDON_FOLDER, CONFIG_VERSION};

/// Also makes the project, if there is none.
pub fn install(project: &Project) -> Result<Changes> {
    let folder = project.root().join(ADDON_FOLDER);
    ensure!(!folder.is_file(), "{} is a file. Move it away first.", folder.display());
    let files = addon::files(&super::server()?)?;
    let files = Vec::from_iter(files.into_iter().map(|(path, bytes)| (folder.join(path), bytes)));

    // Libraries for other systems stay, and so do the ids that Godot gives our scripts.
    let is_ours = |path: &Path| {
        let is_id = path.extension().is_some_and(|extension| extension == "uid");
        let path = if is_id { &path.with_extension("") } else { path };
        fate(&folder, path) == Old::Dropped || files.iter().any(|(ours, _)| ours == path)
    };
    let mut changes = Changes::default();
    for path in addon::installed(&folder)?.into_iter().filter(|path| !is_ours(path)) {
        changes.remove(path, Old::BackedUp);
    }
    for (path, bytes) in files {
        let fate = fate(&folder, &path);
        changes.write(path, bytes, fate)?;
    }
    let gitignore = project.root().join(".gitignore");
    if !project::exists(project) {
        project::check_room(project)?;
        if !gitignore.exists() {
            changes.write(gitignore, ".godot/\n".into(), Old::Dropped)?;
        }
    }
    edit_settings(project, &mut changes, true).context(Project::FILE)?;
    Ok(changes)
}

pub fn uninstall(project: &Project) -> Result<Changes> {
    let folder = project.root().join(ADDON_FOLDER);
    let mut changes = Changes::default();
    for path in addon::installed(&folder)? {
        let fate = fate(&folder, &path);
        changes.remove(path, fate);
    }
    edit_settings(project, &mut changes, false).context(Project::FILE)?;
    Ok(changes)
}

/// A library is large, and holds nobody's work.
fn fate(folder: &Path, path: &Path) -> Old {
    if path.starts_with(folder.join(LIBRARY_FOLDER)) { Old::Dropped } else { Old::BackedUp }
}

/// Switches the plugin, and drops each autoload whose file goes, as it would break the game.
fn edit_settings(project: &Project, changes: &mut Changes, is_on: bool) -> Result<()> {
    let mut settings = match project::exists(project) {
        true => project::settings(project)?,
        false => project::first_settings(project),
    };
    let config = Config::parse(&settings)?;
    let version = config.get("", "config_version").and_then(|entry| entry.value.parse().ok());
    ensure!(
        version.is_none_or(|version: u32| version >= CONFIG_VERSION),
        "This is a Godot 3 project. Convert it with Godot 4.5 or later first."
    );
    // A reference is a `res://` path or a script's `uid://`.
    let is_removed = |reference: &str| {
        changes.removals.iter().any(|path| match reference.strip_prefix("res://") {
            Some(relative) => *path == project.root().join(relative),
            None => fs::read_to_string(path).is_ok_and(|id| id.trim() == reference),
        })
    };
    let autoloads = config.entries().iter().filter(|entry| entry.section == "autoload");
    let dropped = autoloads.filter(|entry| is_removed(entry.value.trim_matches(['"', '*'])));
    let dropped = Vec::from_iter(dropped.map(|entry| entry.key.clone()));
    for name in &dropped {
        settings = Config::parse(&settings)?.without("autoload", name);
        let note = format!("The autoload {name} is removed, since its file was the old addon's.");
        changes.notes.push(note);
    }
    let fate = if dropped.is_empty() { Old::Dropped } else { Old::BackedUp };
    let settings = project::with_plugin(&settings, is_on)?;
    changes.write(project.root().join(Project::FILE), settings.into(), fate)
}
