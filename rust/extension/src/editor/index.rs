//! Tells the project's index what only the editor knows: unsaved scenes, and binary files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use godot::classes::{Os, ResourceLoader};
use godot::prelude::*;
use godot_mcp_project::disk::Stamp;
use godot_mcp_project::index::{EditorView, Texts};
use godot_mcp_project::{Project, ResPath};
use godot_mcp_protocol::Result;

use super::scene::scene_text;
use super::{Cx, Scene, history};
use crate::dispatch::{next_frame, off_main_thread};
use crate::engine::{Subscription, project};
use crate::log;

/// A larger binary scene is mostly meshes, which would take seconds to write out as text.
const BINARY_SCENE_BYTES: u64 = 2 * 1024 * 1024;
/// How long to read binary files before the editor gets a frame.
const TURN: Duration = Duration::from_millis(8);

thread_local! {
    /// Unsaved scenes by their roots. Only the main thread can write one out, and a large one takes
    /// several frames' time, so queries share that until something may have changed.
    static WRITTEN_OUT: RefCell<HashMap<InstanceId, Arc<str>>> = RefCell::default();
}

/// Hears of the user's edits.
pub fn watch() -> [Subscription; 2] {
    ["history_changed", "version_changed"]
        .map(|signal| Subscription::new(&history::manager(), signal, |_| forget_unsaved_scenes()))
}

pub fn forget_unsaved_scenes() {
    WRITTEN_OUT.with_borrow_mut(HashMap::clear);
}

pub fn note_written_out(scene: &Scene, text: &Arc<str>) {
    WRITTEN_OUT.with_borrow_mut(|known| known.insert(scene.root.instance_id(), text.clone()));
}

fn text_of(cx: &Cx, scene: &Scene) -> Arc<str> {
    let known = WRITTEN_OUT.with_borrow(|known| known.get(&scene.root.instance_id()).cloned());
    known.filter(|_| cx.is_query).unwrap_or_else(|| {
        // One that cannot be written out is then reported as unreadable, and stops no other.
        let text: Arc<str> = scene.as_text().unwrap_or_else(|error| error.message).into();
        note_written_out(scene, &text);
        text
    })
}

/// The project as the editor has it. Call its `index` off the main thread.
pub async fn seen(cx: &Cx) -> Result<Project> {
    seen_over(cx, project().clone()).await
}

/// As [`seen`], for a call that has listed the project's files already.
pub async fn seen_over(cx: &Cx, project: Project) -> Result<Project> {
    let (project, files) = off_main_thread(move || {
        let listed = project.listed();
        let binaries = listed.binary_files();
        (listed, binaries)
    })
    .await?;
    let binaries = binaries(files).await;
    let with_files = cx.unsaved_scenes().into_iter().filter(|scene| !scene.path.is_empty());
    let unsaved = with_files.map(|scene| (scene.path.to_string(), text_of(cx, &scene))).collect();
    let edited_scene = cx.scene_path().ok().filter(|path| !path.is_empty());
    let (executable, state) = (executable(), super::glance::state());
    Ok(project.seen_by(EditorView { edited_scene, binaries, unsaved, executable, state }))
}

/// The project for a tool that needs none of its scenes, but may need this engine.
pub fn unseen() -> Project {
    project().seen_by(EditorView { executable: executable(), ..EditorView::default() })
}

fn executable() -> Option<PathBuf> {
    Some(Os::singleton().get_executable_path().to_string().into())
}

async fn binaries(files: Vec<(ResPath, Option<Stamp>)>) -> Texts {
    type Known = HashMap<ResPath, (Option<Stamp>, Arc<str>)>;
    thread_local!(static KNOWN: RefCell<Known> = RefCell::default());
    let (mut texts, mut turn_began) = (Texts::new(), Instant::now());
    for (path, stamp) in files {
        let known = KNOWN.with_borrow(|known| known.get(&path).cloned());
        let known = known.filter(|(old, _)| *old == stamp).map(|(_, text)| text);
        let text = known.unwrap_or_else(|| log::capture(|| describe(&path)).0);
        texts.insert(path.to_string(), text.clone());
        KNOWN.with_borrow_mut(|known| known.insert(path, (stamp, text)));
        if turn_began.elapsed() > TURN {
            next_frame().await;
            turn_began = Instant::now();
        }
    }
    texts
}

fn describe(path: &ResPath) -> Arc<str> {
    let mut loader = ResourceLoader::singleton();
    let is_small = path.absolute().metadata().is_ok_and(|file| file.len() <= BINARY_SCENE_BYTES);
    let scene = (is_small && path.has_extension(&["scn"])).then(|| loader.load(path.as_str()));
    scene.flatten().and_then(|scene| scene_text(&scene)).map(Arc::from).unwrap_or_else(|| {
        let needs = loader.get_dependencies(path.as_str());
        let lines: Vec<String> = needs.as_slice().iter().map(GString::to_string).collect();
        // Never empty, which would mean that it has not been read.
        (lines.join("\n") + "\n").into()
    })
}
