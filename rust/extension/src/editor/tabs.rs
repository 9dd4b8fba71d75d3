//! The scene tabs: opening, saving and closing them, and keeping them in step with their files.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use godot::classes::packed_scene::GenEditState;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{DirAccess, EditorPlugin, PackedScene, ResourceLoader};
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_project::disk::{self, Fingerprint, Stamp};
use godot_mcp_protocol::{Code, Error, Result};

use super::{Scene, backups, dropped, history, interface, quirks};
use crate::dispatch::{frames_until, next_frame};
use crate::engine::{Subscription, project};
use crate::log;
use crate::value::{load_resource, resolve_uid};

pub const EXTENSIONS: &[&str] = &["tscn", "scn"];

/// The file that a tab was loaded from or last saved to.
struct Source {
    /// Tells a tab from an earlier one for the same file. `None` until first seen after a save.
    history: Option<i32>,
    file: Fingerprint,
}

thread_local! {
    static SOURCES: RefCell<HashMap<String, Source>> = RefCell::default();
}

pub fn watch(plugin: &Gd<EditorPlugin>) -> [Subscription; 2] {
    note_new_tabs();
    let saved = |arguments: &[&Variant]| {
        note_source(&arguments[0].to_string(), None);
        backups::note_saved(&arguments[0].to_string());
        history::note_saved(&arguments[0].to_string());
    };
    [
        Subscription::new(plugin, "scene_changed", |_| note_new_tabs()),
        Subscription::new(plugin, "scene_saved", saved),
    ]
}

fn note_source(path: &str, history: Option<i32>) {
    if let Ok(file) = project().resolve(path) {
        let source = Source { history, file: Fingerprint::of(file.absolute()) };
        SOURCES.with_borrow_mut(|sources| sources.insert(path.to_owned(), source));
    }
}

/// Call after writing to an open scene's file what its tab has been given too.
pub fn adopt_own_write(file: &ResPath) {
    if find(file.as_str()).is_some() {
        note_source(file.as_str(), None);
    }
}

fn note_new_tabs() {
    let open = all();
    dropped::note(&open);
    SOURCES.with_borrow_mut(|sources| {
        sources.retain(|path, _| open.iter().any(|scene| *scene.path == **path))
    });
    for scene in open {
        let history = history::id_of(&scene.path);
        let is_known = |source: &mut Source| *source.history.get_or_insert(history) == history;
        if !SOURCES.with_borrow_mut(|sources| sources.get_mut(&*scene.path).is_some_and(is_known)) {
            note_source(&scene.path, Some(history));
        }
    }
}

pub fn all() -> Vec<Scene> {
    interface().get_open_scene_roots().iter_shared().map(Scene::new).collect()
}

pub fn active() -> Option<Scene> {
    interface().get_edited_scene_root().map(Scene::new)
}

pub fn find(path: &str) -> Option<Scene> {
    let is_it = |scene: &Scene| *scene.path == *path;
    active().filter(is_it).or_else(|| all().into_iter().find(is_it))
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

fn check_dependencies(path: &ResPath) -> Result<()> {
    let mut seen = HashSet::from([path.to_string()]);
    let mut waiting = vec![path.to_string()];
    while let Some(user) = waiting.pop() {
        let (needs, _) = log::capture(|| ResourceLoader::singleton().get_dependencies(&user));
        for need in needs.as_slice().iter().map(GString::to_string) {
            // Either `path::type` or `uid::type::path`.
            let mut places = need
                .split("::")
                .filter(|part| part.contains("://"))
                .filter_map(|part| resolve_uid(part).ok());
            let Some(found) =
                places.find(|place| project().resolve(place).is_ok_and(|file| file.exists()))
            else {
                let missing = need.rsplit("::").find(|part| part.contains("://")).unwrap_or(&need);
                return Err(missing_file(&user, missing));
            };
            waiting.extend(seen.insert(found.clone()).then_some(found));
        }
    }
    Ok(())
}

/// Loads a scene file, failing where the editor would put up a dialog or drop nodes.
fn load(path: &ResPath) -> Result<Gd<PackedScene>> {
    check_dependencies(path)?;
    load_resource(path.as_str())?
        .try_cast()
        .map_err(|_| Error::argument(format!("{path} is not a scene.")).hint("Use a .tscn file."))
}

/// A copy of the scene as its file has it, which the caller must add to a tree or free.
pub fn instantiate(path: &ResPath, state: GenEditState) -> Result<Scene> {
    let root = load(path)?.instantiate_ex().edit_state(state).done().ok_or_else(|| {
        Error::new(Code::Failed, format!("{path} could not be instanced.")).hint("Mend the file.")
    })?;
    Ok(Scene { root, path: path.as_str().into() })
}

fn missing_file(user: &str, missing: &str) -> Error {
    Error::new(Code::FileNotFound, format!("{user} needs {missing}, which is missing."))
        .hint("Restore that file, or mend the reference. The scene was left as it is.")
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

/// Whether `file` has a tab, and is as that tab last read or wrote it.
pub fn is_in_step(file: &ResPath) -> bool {
    let is_same = |source: &mut Source| !source.file.has_changed(file.absolute());
    SOURCES.with_borrow_mut(|sources| sources.get_mut(file.as_str()).is_some_and(is_same))
        && find(file.as_str()).is_some()
}

/// Whether the file on disk, as opposed to a cached copy, would open with no dialog.
pub fn loads_afresh(file: &ResPath) -> bool {
    let afresh =
        || ResourceLoader::singleton().load_ex(file.as_str()).cache_mode(CacheMode::IGNORE).done();
    check_dependencies(file).is_ok() && log::capture(afresh).0.is_some()
}

/// Whether another program has rewritten an open scene's file.
pub fn has_changed_outside(file: &ResPath) -> bool {
    let has_changed = |source: &mut Source| source.file.has_changed(file.absolute());
    SOURCES.with_borrow_mut(|sources| sources.get_mut(file.as_str()).is_some_and(has_changed))
        && file.exists()
}

/// The scene as its file now has it, if another program has changed that file.
pub async fn in_step_with_file(scene: Scene) -> Result<Scene> {
    let Ok(file) = project().resolve(&scene.path) else { return Ok(scene) };
    if !has_changed_outside(&file) {
        return Ok(scene);
    }
    if is_unsaved(&scene.path) {
        return Err(Error::new(Code::Conflict, format!("{file} changed on disk, and has unsaved edits in the editor."))
            .hint("Both are kept. save_scene with overwrite=true picks the editor's; close_scene with discard=true the disk's."));
    }
    reload(&file).await
}

/// Replaces an open scene with what its file has, which ends its history.
pub async fn reload(file: &ResPath) -> Result<Scene> {
    if !loads_afresh(file) {
        check_dependencies(file)?;
        return Err(Error::new(
            Code::Conflict,
            format!("{file} changed on disk, and no longer loads."),
        )
        .hint(
            "Mend the file, or write the editor's copy over it: save_scene with overwrite=true.",
        ));
    }
    interface().reload_scene_from_path(file.as_str());
    next_frame().await;
    note_new_tabs();
    find(file.as_str()).ok_or_else(|| {
        Error::new(Code::Failed, format!("{file} did not reload.")).hint("See get_error_log.")
    })
}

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
    let second = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let Some(written) = Stamp::of(file.absolute()).map(|stamp| second(stamp.modified)) else {
        return;
    };
    // File times come from a coarser clock, which lags a little.
    let is_same_second = || {
        second(SystemTime::now() - Duration::from_millis(20)) <= written
            && written <= second(SystemTime::now())
    };
    if is_same_second() && all().iter().any(|scene| scene.is_built_from(file.as_str())) {
        frames_until(|| !is_same_second()).await;
    }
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
