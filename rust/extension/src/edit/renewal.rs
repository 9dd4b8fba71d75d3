//! Brings the scene tabs in line once a refactoring has changed scene files.

use godot_mcp_protocol::Result;

use crate::dispatch::next_frame;
use crate::editor::{Scene, interface, quirks, tabs};
use crate::engine::project;

/// Paths are those after the change.
#[derive(Default)]
pub(super) struct Renewal {
    /// Every scene file that was written or moved.
    pub changed: Vec<String>,
    /// Those that did not follow in memory.
    pub stale: Vec<String>,
    /// Those that changed in memory while their files could not.
    pub to_save: Vec<String>,
    /// Open scenes whose root has been given a new path.
    pub moved: Vec<String>,
}

/// The first of `files` that the scene instances or inherits.
pub(super) fn source_among(scene: &Scene, is_among: impl Fn(&str) -> bool) -> Option<String> {
    let mut sources = scene.instanced_files().into_iter().chain(scene.inherited_files());
    sources.find(|source| is_among(source))
}

impl Renewal {
    /// Calls `rebuilt` before anything is saved.
    pub async fn run(self, rebuilt: impl FnOnce()) -> Result<()> {
        let has_path = |scene: &Scene| !scene.path.is_empty();
        let is_open = |path: &&String| tabs::find(path).is_some();
        let (active, unsaved) = (tabs::active().filter(has_path), tabs::unsaved());
        for path in self.stale.iter().filter(is_open) {
            tabs::reload(&project().resolve(path)?).await?;
        }
        for path in self.moved.iter().filter(is_open).filter(|path| !self.stale.contains(path)) {
            quirks::take_path_from_root(&tabs::activate(path).await?.root);
            tabs::adopt_own_write(&project().resolve(path)?);
        }
        for scene in tabs::all().into_iter().filter(has_path).filter(|_| !self.changed.is_empty()) {
            let is_changed = |file: &str| self.changed.iter().any(|changed| changed == file);
            let Some(source) =
                tabs::find(&scene.path).and_then(|now| source_among(&now, is_changed))
            else {
                continue;
            };
            rebuild(&scene.path, &source).await?;
            if unsaved.iter().any(|other| other.path == scene.path) {
                interface().mark_scene_as_unsaved();
            }
        }
        rebuilt();
        // A scene with other edits is for the user to save or discard.
        for path in self.to_save.iter().filter(is_open).filter(|path| !tabs::is_unsaved(path)) {
            tabs::save(path, &project().resolve(path)?).await?;
        }
        if let Some(active) = active {
            tabs::activate(&active.path).await?;
        }
        Ok(())
    }
}

/// Rebuilds each open scene that instances or inherits one of the `changed` files.
pub async fn renew_instances_of(changed: Vec<String>) -> Result<()> {
    Renewal { changed, ..Renewal::default() }.run(|| ()).await
}

/// The editor rebuilds a scene's instances only on switching to its tab.
async fn rebuild(path: &str, source: &str) -> Result<()> {
    if tabs::active().is_some_and(|active| *active.path == *path) {
        let other = tabs::all().into_iter().find(|tab| *tab.path != *path && !tab.path.is_empty());
        tabs::activate(other.as_ref().map_or(source, |other| &other.path)).await?;
        if other.is_none() {
            interface().close_scene();
            next_frame().await;
        }
    }
    tabs::activate(path).await.map(drop)
}
