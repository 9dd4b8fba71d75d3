//! Keeps loaded resources in step with their files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::sync::LazyLock;
use std::time::SystemTime;

use godot::classes::resource_loader::CacheMode;
use godot::classes::{ResourceLoader, ResourceSaver};
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_project::disk::{Fingerprint, Stamp};
use godot_mcp_protocol::log::Entry;
use godot_mcp_protocol::{Code, Error, Result};

use super::interface;
use crate::engine::project;
use crate::log;
use crate::value::{Codec, Snapshot};

/// The formats that hold a resource as its properties.
pub const EXTENSIONS: &[&str] = &["tres", "res", "material", "theme", "anim", "meshlib"];

static STARTED: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);

thread_local! {
    /// Each file as it was when its loaded resource last matched it.
    static IN_STEP: RefCell<HashMap<String, Fingerprint>> = RefCell::default();
}

pub fn start_watching() {
    LazyLock::force(&STARTED);
}

pub fn is_resource_file(path: &ResPath) -> bool {
    path.has_extension(EXTENSIONS)
}

pub fn note_in_step(path: &ResPath) {
    let file = Fingerprint::of(path.absolute());
    IN_STEP.with_borrow_mut(|known| known.insert(path.to_string(), file));
}

/// Takes in what another program has written, unless the editor has unsaved changes of its own.
pub fn catch_up(path: &ResPath) -> Result<()> {
    if !ResourceLoader::singleton().has_cached(path.as_str()) {
        note_in_step(path);
        return Ok(());
    }
    let known = IN_STEP.with_borrow_mut(|known| {
        known.get_mut(path.as_str()).map(|file| file.has_changed(path.absolute()))
    });
    let is_recent = || Stamp::of(path.absolute()).is_some_and(|file| file.modified >= *STARTED);
    if !known.unwrap_or_else(is_recent) {
        return Ok(());
    }
    if is_edited(path) {
        let message = format!("{path} changed on disk, and has unsaved edits in the editor.");
        return Err(Error::new(Code::Conflict, message).hint(
            "Both are kept. save_resource picks the editor's; write_file the text you give.",
        ));
    }
    if reload(path) {
        return Ok(());
    }
    Err(Error::new(Code::Conflict, format!("{path} changed on disk, and no longer loads."))
        .hint("Mend the file, or write the editor's copy over it with save_resource."))
}

/// Whether the file's loaded resource has changes that the next scene save would write.
pub fn is_edited(path: &ResPath) -> bool {
    // Only the root tells: the engine leaves the mark on every part that it loads from text.
    let cached = ResourceLoader::singleton().get_cached_ref(path.as_str());
    cached.is_some_and(|root| edited_mark("is_object_edited", &[root.to_variant()]).booleanize())
}

/// As [`is_edited`], at the cost of a load, but also of built-in parts and in Godot 4.5.
pub fn differs_from_file(path: &ResPath) -> bool {
    let cached = ResourceLoader::singleton().get_cached_ref(path.as_str());
    cached.filter(|_| is_resource_file(path) && path.exists()).is_some_and(|cached| {
        let is_alike = |fresh: Gd<Resource>| Codec::default().store_alike([&fresh, &cached]);
        is_edited(path) || !load_afresh(path).0.is_some_and(is_alike)
    })
}

/// The project's resource files.
pub fn all() -> Vec<ResPath> {
    let mut files = project().folder(None).map_or(Vec::new(), |root| project().files(&root));
    files.retain(is_resource_file);
    files
}

/// The files for which [`is_edited`] holds.
pub fn edited() -> Vec<ResPath> {
    all().into_iter().filter(is_edited).collect()
}

/// What saving the loaded resource would write. It stays unsaved.
pub fn unsaved_contents(path: &ResPath) -> io::Result<Vec<u8>> {
    let loader = ResourceLoader::singleton();
    let loaded = loader.get_cached_ref(path.as_str()).ok_or(io::ErrorKind::NotFound)?;
    let uid = Some(loader.get_resource_uid(path.as_str())).filter(|uid| *uid >= 0);
    written_out(&deep_copy(&loaded), path.file_name(), uid)
}

/// A resource as a file of that name would hold it. The engine writes one only to a file.
pub fn written_out(resource: &Gd<Resource>, name: &str, uid: Option<i64>) -> io::Result<Vec<u8>> {
    let (folder, mut saver) = (tempfile::tempdir()?, ResourceSaver::singleton());
    let file = folder.path().join(name).to_string_lossy().replace('\\', "/");
    let status = saver.save_ex(resource).path(&file).done();
    if status != godot::global::Error::OK {
        return Err(io::Error::other(format!("the engine gave {status:?}")));
    }
    uid.map(|uid| saver.set_uid(&file, uid));
    std::fs::read(file)
}

/// What the file holds, as opposed to the loaded copy, and what the engine had to say about it.
pub fn load_afresh(path: &ResPath) -> (Option<Gd<Resource>>, Vec<Entry>) {
    log::capture(|| load_with(path, CacheMode::IGNORE))
}

pub(super) fn load_with(path: &ResPath, mode: CacheMode) -> Option<Gd<Resource>> {
    ResourceLoader::singleton().load_ex(path.as_str()).cache_mode(mode).done()
}

/// With the parts that are built into it.
pub fn deep_copy<T: Inherits<Resource>>(resource: &Gd<T>) -> Gd<T> {
    resource.clone().upcast::<Resource>().call("duplicate", vslice![true]).to()
}

/// Makes the loaded resource, if there is one, match its file. Says whether it does.
pub fn reload(path: &ResPath) -> bool {
    let cached = ResourceLoader::singleton().get_cached_ref(path.as_str());
    if let Some(cached) = cached.filter(|_| path.exists()) {
        let Some(fresh) = load_afresh(path).0 else { return false };
        if fresh.get_class() == cached.get_class() {
            // The editor's own saves change the file too, and a theme restyles every control.
            if !(cached.is_class("Theme") && Codec::default().store_alike([&fresh, &cached])) {
                let replace = || drop(load_with(path, CacheMode::REPLACE));
                as_one_change(&cached, || Snapshot::of(&fresh).complete_reload(&cached, replace));
            }
            mark_saved(&cached);
        } else {
            uncache(path);
        }
    }
    note_in_step(path);
    true
}

/// Has the next load read the file. Those that hold the old copy still save it as a reference.
pub fn uncache(path: &ResPath) {
    if let Some(mut cached) = ResourceLoader::singleton().get_cached_ref(path.as_str()) {
        cached.set_path("");
        cached.set_path_cache(path.as_str());
    }
}

/// A theme tells every control of each value that is set, which takes a minute in a large scene.
fn as_one_change(resource: &Gd<Resource>, change: impl FnOnce()) {
    let mut theme = resource.is_class("Theme").then(|| resource.clone());
    theme.iter_mut().for_each(|theme| theme.set_block_signals(true));
    change();
    if let Some(mut theme) = theme {
        theme.set_block_signals(false);
        theme.notify_property_list_changed();
        theme.emit_changed();
    }
}

/// Keeps the next scene save from writing the resource's file again.
pub fn mark_saved(root: &Gd<Resource>) {
    for part in Snapshot::parts_of(root) {
        edited_mark("set_object_edited", &[part.to_variant(), false.to_variant()]);
    }
}

/// Runs `work`, whose change to `object` its file has been given too.
pub fn keeping_edited_mark(object: &Gd<Object>, work: impl FnOnce()) {
    let was_edited = edited_mark("is_object_edited", &[object.to_variant()]);
    work();
    edited_mark("set_object_edited", &[object.to_variant(), was_edited]);
}

/// Godot 4.5 does not show the mark.
fn edited_mark(method: &str, arguments: &[Variant]) -> Variant {
    if crate::engine::version() < (4, 6) {
        Variant::nil()
    } else {
        interface().call(method, arguments)
    }
}
