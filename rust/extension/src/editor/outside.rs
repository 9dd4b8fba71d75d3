//! Takes in what other programs write, which the editor itself notices only when it gains focus.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use filetime::FileTime;
use godot::classes::ResourceLoader;
use godot::prelude::*;
use godot_mcp_project::disk::{self, Stamp};
use godot_mcp_project::watch::Watcher;
use godot_mcp_project::{Project, ResPath};
use godot_mcp_protocol::{Code, Error, Result};

use super::{Scene, backups, files, index, resources, scripts, settings, tabs};
use crate::engine::project;
use crate::{edit, log};

#[derive(Default)]
struct Changes {
    watcher: Option<Watcher>,
    /// Each file as the editor last took it in.
    known: HashMap<ResPath, Option<Stamp>>,
    waiting: BTreeSet<ResPath>,
    /// Changed while the editor had unsaved work in them. Scenes are looked after by their tabs.
    contested: BTreeSet<ResPath>,
}

thread_local! {
    static CHANGES: RefCell<Changes> = RefCell::default();
}

pub fn start() {
    let watcher = Watcher::start(project()).inspect_err(|error| {
        godot_warn!("Godot MCP cannot watch the project's files ({error}), so it sees outside edits only in the files that a call names.");
    });
    CHANGES.set(Changes { watcher: watcher.ok(), ..Changes::default() });
}

pub fn stop() {
    CHANGES.take();
}

/// Call when the editor has the file as it is now.
pub fn note_known(path: &ResPath) {
    CHANGES
        .with_borrow_mut(|changes| changes.known.insert(path.clone(), Stamp::of(path.absolute())));
}

fn has_unsaved_work(path: &ResPath) -> bool {
    files::has_unsaved_typing(path)
        || (resources::is_resource_file(path) && resources::is_edited(path))
}

/// Call every frame. The editor's own saves raise events too, and only now can they be told
/// apart: a file that was just saved has no unsaved work.
pub fn listen() {
    let heard = CHANGES.with_borrow_mut(|changes| changes.watcher.as_mut().map(Watcher::take));
    let Some(mut changed) = heard.filter(|changed| !changed.is_empty()) else { return };
    changed.retain(|path| {
        !path.has_extension(&["uid", "import", "tmp"])
            && CHANGES.with_borrow(|it| it.known.get(path) != Some(&Stamp::of(path.absolute())))
    });
    let (contested, waiting): (Vec<_>, Vec<_>) =
        changed.into_iter().partition(|path| path.exists() && has_unsaved_work(path));
    CHANGES.with_borrow_mut(|changes| {
        changes.contested.extend(contested);
        changes.waiting.extend(waiting);
    });
}

/// Brings the editor up to date with the disk. Scripts go first, as the rest may need them.
pub async fn take_in() {
    CHANGES.with_borrow_mut(|changes| changes.watcher.iter_mut().for_each(Watcher::catch_up));
    listen();
    settings::take_in_outside_edits();
    let mut changed = CHANGES.with_borrow_mut(|changes| std::mem::take(&mut changes.waiting));
    for path in &changed {
        if path.has_extension(tabs::EXTENSIONS) && tabs::find(path.as_str()).is_none() {
            leave_last_second(path);
        }
        // With a dialog open, the change may be the Export dialog's own, with more to come.
        if path.relative() == files::EXPORT_PRESETS && super::open_dialog().is_none() {
            super::quirks::reload_export_presets();
        }
        note_known(path);
    }
    changed.retain(|path| {
        path.relative() != Project::FILE && files::is_indexed(path) && !tabs::is_in_step(path)
    });
    if changed.is_empty() {
        return;
    }
    index::forget_unsaved_scenes();
    // What is wrong with a file belongs to the call that uses it.
    log::capture(|| changed.iter().for_each(files::update_index));
    let is_loaded =
        |path: &&ResPath| path.exists() && ResourceLoader::singleton().has_cached(path.as_str());
    let (gdscripts, others): (Vec<_>, Vec<_>) =
        changed.iter().partition(|path| path.has_extension(&["gd"]));
    // Twice, since one that fails may need another that comes after it.
    for _ in 0..2 {
        gdscripts.iter().copied().filter(is_loaded).for_each(scripts::refresh_if_stale);
    }

    let (scenes, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|path| path.has_extension(tabs::EXTENSIONS));
    files::import_changed(&others).await;
    for path in
        others.into_iter().filter(is_loaded).filter(|path| !path.sidecar(".import").exists())
    {
        if has_unsaved_work(path) {
            // The work began after the file changed, so the change was the editor's own save.
            resources::note_in_step(path);
        } else if resources::is_resource_file(path) {
            drop(resources::catch_up(path));
        } else {
            files::reload_cached(path);
        }
    }
    take_in_scenes(scenes.into_iter().filter(|path| path.exists()).collect()).await;
}

/// The editor renews a scene's instances only if its file's time differs in whole seconds.
fn leave_last_second(path: &ResPath) {
    let before = CHANGES.with_borrow(|changes| changes.known.get(path).copied().flatten());
    let seconds = |stamp: Stamp| disk::whole_seconds(stamp.modified) as i64;
    let now = Stamp::of(path.absolute()).filter(|now| Some(*now) != before).map(seconds);
    if let Some(second) = now.filter(|now| Some(*now) == before.map(seconds)) {
        let _ = filetime::set_file_mtime(path.absolute(), FileTime::from_unix_time(second + 1, 0));
    }
}

async fn take_in_scenes(mut scenes: Vec<&ResPath>) {
    // One that is broken, or in conflict with its tab, is reported to the call that uses it.
    scenes.retain(|path| !tabs::is_unsaved(path.as_str()));
    let active = tabs::active().map(|scene| scene.path);
    let closed: Vec<&ResPath> =
        scenes.iter().copied().filter(|path| tabs::find(path.as_str()).is_none()).collect();
    let any_closed = !closed.is_empty();
    let in_use: HashSet<String> =
        tabs::all().iter().filter(|_| any_closed).flat_map(Scene::source_files).collect();
    let is_in_use = |path: &&ResPath| in_use.contains(path.as_str());
    let instanced =
        closed.iter().copied().filter(is_in_use).filter(|path| tabs::loads_afresh(path));
    let instanced: Vec<String> = instanced.map(ResPath::to_string).collect();
    closed.iter().copied().for_each(files::reload_cached);
    // Not by the editor's reimport signals, which drop nodes that were added under an instance.
    drop(edit::renew_instances_of(instanced).await);
    for scene in scenes
        .iter()
        .filter_map(|path| tabs::find(path.as_str()))
        .map(|scene| scene.path)
        .collect::<Vec<_>>()
    {
        if let Some(scene) = tabs::find(&scene) {
            drop(tabs::in_step_with_file(scene).await);
        }
    }
    if let Some(active) = active.filter(|path| tabs::find(path).is_some()) {
        drop(tabs::activate(&active).await);
    }
}

/// The scripts and resources that changed on disk under unsaved work in the editor.
pub fn contested() -> Vec<ResPath> {
    let mut files = CHANGES.with_borrow_mut(|changes| std::mem::take(&mut changes.contested));
    files.retain(has_unsaved_work);
    CHANGES.with_borrow_mut(|changes| changes.contested.clone_from(&files));
    files.into_iter().collect()
}

/// Saving any scene also saves every edited script and resource, over whatever is on disk.
pub fn check_before_saving(overwrite: bool) -> Result<()> {
    match &contested()[..] {
        [file, ..] if !overwrite => Err(Error::new(Code::Conflict, format!("{file} changed on disk, and has unsaved edits in the editor, which this would save over it."))
            .hint("Both are kept. save_scene with overwrite=true picks the editor's. For the disk's, the user reloads the file in the editor.")),
        files => files.iter().try_for_each(backups::keep_file),
    }
}
