//! The scene tabs: finding, opening and closing them.

mod loading;
mod saving;
mod sources;

use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::{Code, Error, Result};

use self::loading::load;
pub use self::loading::{instantiate, loads_afresh};
pub use self::saving::{check_savable, file_of, outlast_timestamp, save};
pub use self::sources::{
    adopt_own_write, has_changed_outside, in_step_with_file, is_in_step, reload, watch,
};
use super::{Scene, interface, quirks};
use crate::dispatch::next_frame;
use crate::engine::project;
use crate::value::resolve_uid;

pub const EXTENSIONS: &[&str] = &["tscn", "scn"];

pub fn all() -> Vec<Scene> {
    interface().get_open_scene_roots().iter_shared().map(Scene::new).collect()
}

pub fn active() -> Option<Scene> {
    interface().get_edited_scene_root().map(Scene::new)
}

/// The nodes that are selected, which lie in the active tab.
pub fn selected() -> Array<Gd<Node>> {
    interface().get_selection().map(|selection| selection.get_selected_nodes()).unwrap_or_default()
}

pub fn find(path: &str) -> Option<Scene> {
    let is_it = |scene: &Scene| *scene.path == *path;
    active().filter(is_it).or_else(|| all().into_iter().find(is_it))
}

/// Whether an open scene instances or inherits `file`.
pub fn is_instanced(file: &ResPath) -> bool {
    file.has_extension(EXTENSIONS) && all().iter().any(|scene| scene.is_built_from(file.as_str()))
}

pub fn unsaved() -> Vec<Scene> {
    all()
        .into_iter()
        .zip(quirks::unsaved_tabs())
        .filter_map(|(scene, unsaved)| unsaved.then_some(scene))
        .collect()
}

pub fn is_unsaved(path: &str) -> bool {
    // Asking renews every tab, which adds up over thousands of closed files.
    find(path).is_some() && unsaved().iter().any(|scene| *scene.path == *path)
}

/// The scene file, open or on disk, that a caller means by `typed`.
pub fn resolve(typed: &str) -> Result<ResPath> {
    let typed = resolve_uid(typed)?;
    let path = project().resolve(&typed)?;
    if find(path.as_str()).is_some() { Ok(path) } else { project().existing(&typed) }
}

/// Makes a scene the active tab, opening it if need be, and returns once the editor has switched.
pub async fn activate(path: &str) -> Result<Scene> {
    let is_it = |scene: &Scene| *scene.path == *path;
    if let Some(scene) = active().filter(is_it) {
        return Ok(scene);
    }
    let loaded = match find(path) {
        Some(_) => None,
        None => Some(load(
            &project().existing(path)?.expect("a scene that can be edited", EXTENSIONS)?,
        )?),
    };
    let was_unsaved = loaded.is_none() && is_unsaved(path);
    interface().open_scene_from_path(path);
    next_frame().await;
    // The editor drops the mark if it rebuilds the scene because one inside it has changed.
    if was_unsaved && active().is_some_and(|scene| is_it(&scene)) && !is_unsaved(path) {
        interface().mark_scene_as_unsaved();
    }
    active().filter(is_it).ok_or_else(|| {
        Error::new(Code::Failed, format!("The editor did not switch to {path}."))
            .hint("Close any dialog in the editor, and see get_error_log.")
    })
}

/// Closes a tab, unsaved edits and all.
pub async fn close(path: &str) -> Result<()> {
    let previous = active()
        .map(|scene| scene.path)
        .filter(|previous| **previous != *path && !previous.is_empty());
    activate(path).await?;
    interface().close_scene();
    next_frame().await;
    if let Some(previous) = previous {
        activate(&previous).await?;
    }
    Ok(())
}
