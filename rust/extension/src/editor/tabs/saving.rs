//! Saves a tab, and finds out whether that worked.

use std::time::SystemTime;

use godot::classes::DirAccess;
use godot_mcp_project::ResPath;
use godot_mcp_project::disk::{self, Stamp, whole_seconds};
use godot_mcp_protocol::{Error, Result};

use super::loading::missing_file;
use super::sources::note_source;
use super::{activate, is_instanced, is_unsaved};
use crate::dispatch::frames_until;
use crate::editor::{Scene, backups, dropped, interface, quirks};
use crate::engine::project;
use crate::log;

/// Finds what would make a save fail, as the editor would report that only in a dialog.
pub fn check_savable(scene: &Scene, to: &ResPath) -> Result<()> {
    dropped::restore(scene)?;
    disk::check_writable(to.absolute())
        .map_err(|cause| Error::io(format!("save {to}"), cause).hint("Make it writable."))?;
    // The engine saves edited resources and scripts along with the scene, and would cut them off.
    const SPARE_BYTES: u64 = 1024 * 1024;
    let needed = SPARE_BYTES + 2 * to.absolute().metadata().map_or(0, |file| file.len());
    if DirAccess::open("res://").is_some_and(|folder| folder.get_space_left() < needed) {
        return Err(Error::io(format!("save {to}"), "the disk is full")
            .hint("Free some space. The edits are still in the editor."));
    }
    let instanced = scene.instanced_files();
    if instanced.contains(to.as_str()) {
        return Err(Error::argument(format!("{to} is instanced in this scene."))
            .hint("Choose another path."));
    }
    match instanced.iter().find(|file| !project().resolve(file).is_ok_and(|file| file.exists())) {
        Some(missing) => Err(missing_file(scene.name(), missing)),
        None => Ok(()),
    }
}

/// The file that a scene saves to.
pub fn file_of(scene: &Scene) -> Result<ResPath> {
    if scene.path.is_empty() {
        return Err(Error::argument("An open scene has never been saved, so it has no file.")
            .hint("With its tab active, call save_scene with a scene_path."));
    }
    project().resolve(&scene.path)
}

/// Saves the open scene at `path` to `to`, whatever is there.
pub async fn save(path: &str, to: &ResPath) -> Result<()> {
    outlast_timestamp(to).await;
    let scene = activate(path).await?;
    check_savable(&scene, to)?;
    disk::make_parents(to.absolute())
        .map_err(|cause| Error::io(format!("make the folder of {to}"), cause))?;
    backups::keep_file(to)?;
    let permissions = to.absolute().metadata().map(|file| file.permissions());
    // The mark going away is the only sign of success.
    interface().mark_scene_as_unsaved();
    let dialog = quirks::top_dialog();
    let write =
        || log::capture(|| interface().save_scene_as_ex(to.as_str()).with_preview(false).done());
    let problems = match disk::guard_against_no_room(to.absolute(), write) {
        Ok(((), problems)) if is_unsaved(&Scene::new(scene.root.clone()).path) => {
            Err(log::reason(&problems))
        }
        Ok(((), problems)) => Ok(problems),
        Err(no_room) => Err(no_room.to_string()),
    };
    let problems = problems.map_err(|cause| {
        if let Some(mut alert) = quirks::top_dialog().filter(|top| Some(top) != dialog.as_ref()) {
            alert.hide();
        }
        still_unsaved(scene);
        Error::io(format!("save {to}"), cause).hint("The edits are still in the editor.")
    })?;
    // The engine saves through a new file, which has the default ones.
    let _ = permissions.and_then(|old| std::fs::set_permissions(to.absolute(), old));
    problems.into_iter().for_each(log::report);
    Ok(())
}

/// Takes back what the editor assumed of a save that failed.
fn still_unsaved(Scene { mut root, path }: Scene) {
    if root.get_scene_file_path() != &*path {
        root.set_scene_file_path(&*path);
        quirks::take_path_from_root(&root);
    }
    interface().mark_scene_as_unsaved();
    note_source(&path, None);
    backups::note_edited(&path);
}

/// The editor renews instances of a scene when its file's time differs, in whole seconds. So a
/// second write within one second would leave other open scenes with the old contents.
pub async fn outlast_timestamp(file: &ResPath) {
    let Some(written) = Stamp::of(file.absolute()) else { return };
    let written = whole_seconds(written.modified);
    let is_too_soon = || {
        // Writes that could not wait date a file ahead.
        (written.saturating_sub(1)..=written).contains(&whole_seconds(SystemTime::now()))
            || disk::clock_at(file.absolute()).is_ok_and(|now| whole_seconds(now) == written)
    };
    if is_too_soon() && is_instanced(file) {
        frames_until(|| !is_too_soon()).await;
    }
}
