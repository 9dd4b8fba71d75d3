//! The only way to change a scene, resource, setting or file.
//!
//! Changes take effect at once, so later steps of a call can build on them. On success they become
//! one step in the editor's history; on failure they are swapped back.

mod adding;
mod anchor;
mod files;
mod links;
mod loaded;
mod moves;
mod nodes;
mod patch;
mod properties;
mod references;
mod renewal;
mod resources;
mod settle;
mod step;
mod tiles;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

pub use files::SIDECARS;
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result};
pub use moves::Moving;
pub use renewal::renew_instances_of;
pub use settle::{has_stale_tabs, is_unsettled, settle, settle_chore};
pub use step::{Direction, Step};
pub use warnings::{end_of, warn_anew};

use crate::bridge::Client;
use crate::editor::{Scene, tabs};

/// One reversible change. It holds the state that is not in effect.
pub trait Change {
    /// Exchanges the two states. Doing, undoing and redoing are all this.
    fn swap(&mut self) -> Result<()>;
}

type ScenePath = Rc<str>;

#[derive(Default)]
pub struct Edit {
    /// Each with the scene that it lies in.
    changes: Vec<(Option<ScenePath>, Box<dyn Change>)>,
    scenes: Vec<Rc<str>>,
    /// By `res://` path.
    files: BTreeMap<String, ResPath>,
    /// Set while nodes move whose references a refactoring has updated already.
    are_references_carried: bool,
    /// Whether a refactoring has changed any file, an open scene's included.
    spans_files: bool,
    /// Changed in part by a refactoring.
    patched: BTreeSet<ResPath>,
    /// The resources and tile layers whose earlier state is among the changes.
    snapshots: Vec<InstanceId>,
    /// Scenes to save once the step is made.
    saves: Vec<String>,
    /// Side effects that the reply should tell of.
    remarks: Fields,
    /// The nodes to look over when the call ends.
    watched: Vec<(Scene, Gd<Node>)>,
    /// Where the last change added a node, if that is what it did.
    last_parent: Option<adding::Parent>,
}

impl Edit {
    /// Makes a change to `scene`, or with `None` to something outside any scene.
    pub fn apply(
        &mut self,
        scene: Option<&Scene>,
        mut change: impl Change + 'static,
    ) -> Result<()> {
        change.swap()?;
        self.record(scene, change);
        Ok(())
    }

    /// Takes in a change that is already in effect.
    pub fn record(&mut self, scene: Option<&Scene>, change: impl Change + 'static) {
        self.last_parent = None;
        let scene = scene.map(|scene| scene.path.clone());
        self.scenes.extend(scene.clone().filter(|scene| !self.scenes.contains(scene)));
        self.changes.push((scene, Box::new(change)));
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    pub fn has_changed(&self, scene: &Scene) -> bool {
        self.scenes.contains(&scene.path)
    }

    /// Adds `item` to a list in the running tool's reply.
    pub fn remark(&mut self, list: &str, item: impl Into<Json>) {
        let item = item.into();
        if let Json::Array(items) = self.remarks.entry(list).or_insert(Json::Array(Vec::new()))
            && !items.contains(&item)
        {
            items.push(item);
        }
    }

    /// Adds fields to the running tool's reply.
    pub fn remark_all(&mut self, fields: Fields) {
        self.remarks.extend(fields);
    }

    pub fn take_remarks(&mut self) -> Fields {
        std::mem::take(&mut self.remarks)
    }

    /// Saves a scene after the commit, so that a failure leaves its file alone.
    pub fn save_afterwards(&mut self, scene: &Scene) {
        self.saves.extend(Some(scene.path.to_string()).filter(|path| !self.saves.contains(path)));
    }

    /// Whether this edit wrote the scene's file, which undoing it will take away again.
    fn wrote(&self, scene: &str) -> bool {
        self.files.contains_key(scene)
    }

    /// Writes what this edit has built in a scene that it created into that scene's file.
    pub async fn flush_if_created(&mut self, scene: &ResPath) -> Result<()> {
        if self.wrote(scene.as_str())
            && self.scenes.iter().any(|changed| **changed == *scene.as_str())
        {
            tabs::save(scene.as_str(), scene).await?;
        }
        Ok(())
    }

    /// The last part of a call that can fail and still be rolled back.
    pub async fn prepare_commit(&mut self) -> Result<()> {
        let active = tabs::active().filter(|_| !self.files.is_empty());
        let changed = self.scenes.iter().filter_map(|scene| self.files.get(&**scene).cloned());
        for file in Vec::from_iter(changed) {
            self.flush_if_created(&file).await?;
        }
        self.check_open_scenes_load().await?;
        match active {
            Some(active) if !active.path.is_empty() => tabs::activate(&active.path).await.map(drop),
            _ => Ok(()),
        }
    }

    /// A tab could not follow its file to a text that does not load.
    async fn check_open_scenes_load(&self) -> Result<()> {
        for file in self.files.values().filter(|file| tabs::has_changed_outside(file)) {
            crate::editor::files::import_pending().await;
            if !tabs::loads_afresh(file) {
                let message = format!("{file} is open in the editor, and would no longer load.");
                return Err(Error::new(Code::Conflict, message)
                    .hint("Nothing was changed. Correct its text, or call close_scene first."));
            }
        }
        Ok(())
    }

    /// Makes the changes one named step of the editor's history, and does the saves asked for.
    pub async fn commit(mut self, name: &str, author: &Arc<Client>) -> Result<()> {
        // A created scene's file holds all that was done in it, and its tab closes on undo.
        let mut changes = std::mem::take(&mut self.changes);
        changes.retain(|(scene, _)| !scene.as_ref().is_some_and(|scene| self.wrote(scene)));
        if !changes.is_empty() {
            let scenes = self
                .scenes
                .iter()
                .filter(|scene| !self.wrote(scene))
                .map(|s| s.to_string())
                .collect();
            let changes = changes.into_iter().map(|(_, change)| change).collect();
            let files: Vec<ResPath> = self.files.values().chain(&self.patched).cloned().collect();
            Step::new(changes, scenes, &files, self.spans_files).commit(name, author);
        }
        settle()
            .await
            .map_err(|error| error.within("The edits were made, but not all are shown"))?;
        for scene in self.saves.iter().filter(|scene| !self.wrote(scene)) {
            let saved =
                async { tabs::save(scene, &crate::engine::project().resolve(scene)?).await };
            saved.await.map_err(|error| error.within("The edits were made, but not saved"))?;
        }
        Ok(())
    }

    pub async fn roll_back(mut self) {
        for (_, mut change) in self.changes.drain(..).rev() {
            if let Err(error) = change.swap() {
                godot_error!("Godot MCP could not roll back a change: {error}");
            }
        }
        if let Err(error) = settle().await {
            godot_error!("Godot MCP could not tidy up after a rollback: {error}");
        }
    }
}

fn not_editable(message: String, hint: &str) -> Error {
    Error::new(Code::NotEditable, message).hint(hint)
}
