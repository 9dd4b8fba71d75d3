//! What follows a change but takes frames: imports, and bringing tabs in line with their files.
//! Undo and redo must return at once, so they only note what is left to do.

use std::cell::RefCell;
use std::collections::BTreeSet;

use futures_util::future::LocalBoxFuture;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Json, Result};

use crate::dispatch::Work;
use crate::editor::{files, interface, tabs};

#[derive(Default)]
struct Pending {
    scene_files: BTreeSet<ResPath>,
    /// Changed by a step of the global history, which marks no tab as unsaved by itself.
    scenes: BTreeSet<String>,
    later: Vec<LocalBoxFuture<'static, Result<()>>>,
}

thread_local! {
    static PENDING: RefCell<Pending> = RefCell::default();
    /// Closed because their file went away. They open again if it comes back.
    static CLOSED: RefCell<BTreeSet<ResPath>> = RefCell::default();
}

pub(super) fn file_changed(path: &ResPath) {
    if path.has_extension(tabs::EXTENSIONS) {
        PENDING.with_borrow_mut(|pending| pending.scene_files.insert(path.clone()));
    }
}

pub(super) fn scenes_changed(scenes: &[String]) {
    PENDING.with_borrow_mut(|pending| pending.scenes.extend(scenes.iter().cloned()));
}

/// Runs `work` once the tabs are in line with their files.
pub(super) fn later(work: impl Future<Output = Result<()>> + 'static) {
    PENDING.with_borrow_mut(|pending| pending.later.push(Box::pin(work)));
}

/// Only a scan drops a folder from the FileSystem dock.
pub(super) fn rescan_later() {
    later(async {
        files::rescan().await;
        Ok(())
    });
}

/// Whether a refactoring has left tabs that do not show its result yet.
pub fn has_stale_tabs() -> bool {
    PENDING.with_borrow(|pending| !pending.later.is_empty())
}

pub fn is_unsettled() -> bool {
    files::has_pending_imports()
        || PENDING.with_borrow(|p| {
            !p.scene_files.is_empty() || !p.scenes.is_empty() || !p.later.is_empty()
        })
}

/// Does all that is left, even if a part fails, and gives the first failure.
pub async fn settle() -> Result<()> {
    files::import_pending().await;
    let Pending { scene_files, scenes, later } = PENDING.take();
    let mut outcome = if scenes.is_empty() { Ok(()) } else { mark_unsaved(scenes).await };
    for file in scene_files {
        outcome = outcome.and(align_tab(file).await);
    }
    for work in later {
        outcome = outcome.and(work.await);
    }
    outcome
}

async fn mark_unsaved(scenes: BTreeSet<String>) -> Result<()> {
    let active = tabs::active();
    for scene in scenes.iter().filter(|scene| tabs::find(scene).is_some()) {
        tabs::activate(scene).await?;
        interface().mark_scene_as_unsaved();
    }
    if let Some(active) = active {
        tabs::activate(&active.path).await?;
    }
    Ok(())
}

async fn align_tab(file: ResPath) -> Result<()> {
    let was_closed = CLOSED.with_borrow_mut(|closed| file.exists() && closed.remove(&file));
    match tabs::find(file.as_str()) {
        Some(scene) if file.exists() => drop(tabs::in_step_with_file(scene).await?),
        Some(_) => {
            tabs::close(file.as_str()).await?;
            CLOSED.with_borrow_mut(|closed| closed.insert(file));
        }
        None if was_closed => drop(tabs::activate(file.as_str()).await?),
        None => {}
    }
    Ok(())
}

/// Settles after the user's own Undo or Redo.
pub fn settle_chore() -> Work {
    Box::pin(async {
        settle().await.inspect_err(|error| godot::global::godot_warn!("Godot MCP: {error}"))?;
        Ok(Output::new(&Json::Null, Vec::new()))
    })
}
