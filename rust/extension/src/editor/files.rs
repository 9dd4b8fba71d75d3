//! Tells the editor about files that changed, so that the very next call sees them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use godot::classes::resource_loader::CacheMode;
use godot::classes::{EditorFileSystem, ProjectSettings, ResourceLoader};
use godot::prelude::*;
use godot_mcp_project::disk::Stamp;
use godot_mcp_project::{Project, ResPath};
use godot_mcp_protocol::{Code, Error, Result};

use super::{interface, quirks, resources, scripts, settings, shaders, tabs};
use crate::dispatch::{frames_until, next_frame};
use crate::engine::project;

pub const EXPORT_PRESETS: &str = "export_presets.cfg";

thread_local! {
    /// Gathered, since each import shows a progress dialog and costs frames.
    static TO_IMPORT: RefCell<BTreeSet<ResPath>> = RefCell::default();
}

pub(super) fn file_system() -> Gd<EditorFileSystem> {
    interface().get_resource_filesystem().expect("the editor has a file system")
}

pub fn is_scanning() -> bool {
    file_system().is_scanning()
}

pub async fn rescan() {
    file_system().scan();
    frames_until(|| !is_scanning()).await;
}

/// The `user://` folder, with the guards that the project's own paths have.
pub fn user_folder() -> Project {
    Project::new(ProjectSettings::singleton().globalize_path("user://").to_string())
}

pub fn has_unsaved_typing(path: &ResPath) -> bool {
    shaders::has_unsaved_typing(path)
        || (path.has_extension(&["gd"]) && scripts::unsaved().iter().any(|it| it == path.as_str()))
}

/// Refuses to change a file under work that the editor has not saved.
pub fn check_unclaimed(path: &ResPath) -> Result<()> {
    let conflict = |what: &str, hint: &str| {
        Err(Error::new(Code::Conflict, format!("{path} has unsaved {what} in the editor."))
            .hint(hint)
            .detail("file", path.as_str()))
    };
    if has_unsaved_typing(path) {
        return conflict(
            "typing",
            "Ask the user to save or discard it, then read the script again.",
        );
    }
    if path.has_extension(tabs::EXTENSIONS) && tabs::is_unsaved(path.as_str()) {
        return conflict("edits", "Call save_scene, or close_scene with discard=true.");
    }
    Ok(())
}

/// Call after writing or deleting `path`. Imports wait for [`import_pending`].
pub fn refresh(path: &ResPath) {
    if path.relative() == Project::FILE {
        return settings::adopt_own_write();
    }
    if path.relative() == EXPORT_PRESETS {
        quirks::reload_export_presets();
    }
    if path.has_extension(&["gd"]) {
        return scripts::refresh(path);
    }
    if let Some(Ok(asset)) =
        path.as_str().strip_suffix(".import").map(|asset| project().resolve(asset))
    {
        return refresh(&asset);
    }
    update_index(path);
    if needs_import(path) {
        TO_IMPORT.with_borrow_mut(|files| files.insert(path.clone()));
    } else {
        reload_cached(path);
    }
}

/// Registers a file's uid and `class_name`, or drops them if it is gone.
pub fn update_index(path: &ResPath) {
    if is_indexed(path) {
        quirks::index_new_folders(&mut file_system(), path);
        file_system().update_file(path.as_str());
    }
}

pub fn is_indexed(path: &ResPath) -> bool {
    let mut folders =
        path.absolute().ancestors().skip(1).take_while(|folder| *folder != project().root());
    let is_apart = |folder: &Path| Project::APART.iter().any(|mark| folder.join(mark).exists());
    !path.as_str().contains("/.") && !folders.any(is_apart)
}

pub fn reload_cached(path: &ResPath) {
    if resources::is_resource_file(path) {
        resources::reload(path);
    } else if path.exists() && ResourceLoader::singleton().has_cached(path.as_str()) {
        let reload = || drop(resources::load_with(path, CacheMode::REPLACE));
        if path.has_extension(shaders::EXTENSIONS) {
            shaders::reload_with_tab(path, reload)
        } else if super::tabs::is_instanced(path) {
            // Reloading in place would change the state that open instances are compared with.
            resources::uncache(path)
        } else {
            reload()
        }
    }
}

fn needs_import(path: &ResPath) -> bool {
    path.exists() && (path.sidecar(".import").exists() || is_never_imported(path))
}

/// Of a kind that the engine knows, yet not loadable as it stands.
fn is_never_imported(path: &ResPath) -> bool {
    let mut loader = ResourceLoader::singleton();
    let is_known = |extension: &GString| path.has_extension(&[&extension.to_string()]);
    // One that was deleted while in use still counts as there, but has no type until its import.
    let is_only_in_memory = loader.has_cached(path.as_str())
        && !resources::is_resource_file(path)
        && !path.has_extension(tabs::EXTENSIONS)
        && file_system().get_file_type(path.as_str()).is_empty();
    (is_only_in_memory || !loader.exists(path.as_str()))
        && loader.get_recognized_extensions_for_type("").as_slice().iter().any(is_known)
        && is_indexed(path)
}

/// Catches up with a file that another program may have just put there.
pub fn prepare_to_load(path: &ResPath) {
    if path.has_extension(&["gd"]) {
        return scripts::refresh_if_stale(path);
    }
    if resources::is_resource_file(path) {
        // A conflict matters only to a caller that changes or shows the contents.
        return drop(resources::catch_up(path));
    }
    if is_never_imported(path) {
        refresh(path);
    }
    if TO_IMPORT.with_borrow(|files| files.contains(path)) {
        import_now();
    }
}

/// Imports those of `changed` that need it. The editor may have done some of them already.
pub async fn import_changed(changed: &[&ResPath]) {
    let modified = |path: &ResPath| Stamp::of(path.absolute()).map(|stamp| stamp.modified);
    let assets = changed.iter().copied().filter(|path| needs_import(path));
    let (stale, unsure): (Vec<_>, Vec<_>) =
        assets.partition(|path| modified(&path.sidecar(".import")) < modified(path));
    TO_IMPORT.with_borrow_mut(|files| files.extend(stale.into_iter().cloned()));
    import_pending().await;
    // A checkout writes an asset and its `.import` alike. A scan compares their contents.
    if !unsure.is_empty() {
        file_system().scan_sources();
        frames_until(|| !is_scanning()).await;
    }
}

pub fn has_pending_imports() -> bool {
    TO_IMPORT.with_borrow(|files| !files.is_empty())
}

pub async fn import_pending() {
    if has_pending_imports() {
        import_now();
        next_frame().await;
    }
}

fn import_now() {
    let files = TO_IMPORT.take();
    let files: PackedStringArray =
        files.iter().filter(|file| file.exists()).map(|file| file.as_str().into()).collect();
    if !files.is_empty() {
        file_system().reimport_files(&files);
    }
}
