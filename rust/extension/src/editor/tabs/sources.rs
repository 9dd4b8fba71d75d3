//! Keeps each tab in step with its file.

use std::cell::RefCell;
use std::collections::HashMap;

use godot::classes::EditorPlugin;
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_project::disk::{self, Fingerprint};
use godot_mcp_protocol::{Code, Error, Result};

use super::loading::{check_dependencies, loads_afresh};
use super::{all, find, is_unsaved};
use crate::dispatch::next_frame;
use crate::editor::{Scene, backups, dropped, history, interface};
use crate::engine::{Subscription, project};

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

pub(super) fn note_source(path: &str, history: Option<i32>) {
    if let Ok(file) = project().resolve(path) {
        disk::note_date(file.absolute());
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

/// Whether `file` has a tab, and is as that tab last read or wrote it.
pub fn is_in_step(file: &ResPath) -> bool {
    let is_same = |source: &mut Source| !source.file.has_changed(file.absolute());
    SOURCES.with_borrow_mut(|sources| sources.get_mut(file.as_str()).is_some_and(is_same))
        && find(file.as_str()).is_some()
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
