//! Moves a file or folder, and gives all that is loaded from it the new path.

use std::io;
use std::path::PathBuf;

use godot::classes::ResourceUid;
use godot::prelude::*;
use godot_mcp_project::refactor::files::Move;
use godot_mcp_project::{ResPath, disk};
use godot_mcp_protocol::{Code, Error, Result};

use super::files::{SIDECARS, remove_empty};
use super::loaded::{built_in_resources, cached};
use super::renewal::Renewal;
use super::settle;
use crate::editor::quirks::{ChangedFolder, Vacated};
use crate::editor::{Cx, files, outside, tabs};
use crate::engine::project;
use crate::{log, nodes};

pub struct Moving {
    pub(super) change: Move,
    /// Those that move, or use what does.
    scripts: Vec<String>,
    /// Made for the new path.
    folders: Vec<PathBuf>,
}

impl Moving {
    pub fn new(change: Move, scripts: Vec<String>) -> Self {
        Self { change, scripts, folders: Vec::new() }
    }

    fn towards(&self, is_forward: bool) -> Move {
        if is_forward { self.change.clone() } else { self.change.reversed() }
    }

    pub(super) fn rename(&mut self, is_applied: bool) -> Result<()> {
        let change = self.towards(!is_applied);
        let (from, to) = (project().resolve(&change.from)?, project().resolve(&change.to)?);
        if disk::is_taken(to.absolute(), from.absolute()) {
            return Err(Error::new(Code::AlreadyExists, format!("{to} already exists."))
                .hint("Choose another path, or delete that first."));
        }
        let mut rename = || -> io::Result<()> {
            self.folders.extend(disk::make_parents(to.absolute())?);
            std::fs::rename(from.absolute(), to.absolute())?;
            let sidecars = SIDECARS.map(|suffix| (from.sidecar(suffix), to.sidecar(suffix)));
            let mut present = sidecars.iter().filter(|(old, _)| old.exists());
            present
                .try_for_each(|(old, new)| std::fs::rename(old.absolute(), new.absolute()))
                .inspect_err(|_| {
                    drop(std::fs::rename(to.absolute(), from.absolute()));
                })
        };
        let outcome = rename();
        if is_applied || outcome.is_err() {
            remove_empty(&mut self.folders);
        }
        outcome.map_err(|cause| {
            Error::io(format!("move {from} to {to}"), cause).hint("Check its permissions.")
        })
    }

    /// Call after [`Self::rename`]. Gives the scripts to compile again, and the paths that they left.
    pub(super) fn announce(
        &self,
        is_applied: bool,
        renewal: &mut Renewal,
    ) -> Result<(Vec<ResPath>, Vec<Vacated>)> {
        let (change, back) = (self.towards(is_applied), self.towards(!is_applied));
        let to = project().resolve(&change.to)?;
        let is_folder = !to.exists();
        let moved = if is_folder { project().files(&to) } else { vec![to] };
        let moved = moved.into_iter().filter(|new| !new.has_extension(&["uid", "import"]));
        let moved: Vec<(ResPath, ResPath)> = moved
            .filter_map(|new| Some((project().resolve(&back.apply(new.as_str())?).ok()?, new)))
            .collect();

        for (old, new) in &moved {
            [old, new].into_iter().for_each(outside::note_known);
            if let Some(mut resource) = cached(old.as_str()) {
                repath_built_in(vec![resource.clone().upcast()], old.as_str(), new.as_str());
                resource.take_over_path(new.as_str());
            }
        }
        let left = moved.iter().map(|(old, _)| old).filter(|old| old.has_extension(&["gd"]));
        let vacated = left.map(|old| Vacated::new(old.as_str())).collect();
        follow_in_tabs(&change, renewal);
        let scenes =
            moved.iter().map(|(_, new)| new).filter(|new| new.has_extension(tabs::EXTENSIONS));
        renewal.changed.extend(scenes.map(ResPath::to_string));
        // A scan for the new folder would otherwise look for one that is gone.
        let from = project().resolve(&change.from)?;
        let _left = from
            .absolute()
            .ancestors()
            .skip(1)
            .find(|folder| folder.exists())
            .map(ChangedFolder::new);
        // Indexing compiles scripts, which fail until all that they need has been indexed too.
        log::capture(|| {
            let uids: Vec<_> = moved.iter().map(|(_, new)| uid_of(new)).collect();
            moved.iter().for_each(|(old, _)| files::update_index(old));
            for ((_, new), uid) in moved.iter().zip(uids) {
                uid.into_iter().for_each(|uid| register(uid, new));
            }
            moved.iter().for_each(|(_, new)| files::update_index(new));
        });
        for (_, new) in moved.iter().filter(|(_, new)| new.sidecar(".import").exists()) {
            files::refresh(new);
        }
        if is_folder || !is_applied {
            settle::rescan_later();
        }
        let now = |path: &String| {
            self.change.apply(path).filter(|_| is_applied).unwrap_or_else(|| path.clone())
        };
        let loaded = self.scripts.iter().map(now).filter(|path| cached(path).is_some());
        Ok((loaded.filter_map(|path| project().resolve(&path).ok()).collect(), vacated))
    }
}

fn uid_of(path: &ResPath) -> Option<i64> {
    let uid = ResourceUid::path_to_uid(path.as_str());
    uid.begins_with("uid://").then(|| ResourceUid::singleton().text_to_id(&uid))
}

fn register(uid: i64, path: &ResPath) {
    let mut uids = ResourceUid::singleton();
    if uids.has_id(uid) { uids.set_id(uid, path.as_str()) } else { uids.add_id(uid, path.as_str()) }
}

fn repath_built_in(holders: Vec<Gd<Object>>, old: &str, new: &str) {
    for mut resource in built_in_resources(holders, old) {
        if let Some(id) = resource.get_path().to_string().strip_prefix(old) {
            resource.take_over_path(&format!("{new}{id}"));
        }
    }
}

/// Open scenes that have moved, and instances of scenes that have.
fn follow_in_tabs(change: &Move, renewal: &mut Renewal) {
    for scene in tabs::all() {
        let nodes = nodes::subtree(&scene.root);
        for mut node in nodes.iter().cloned() {
            if let Some(new) = change.apply(&node.get_scene_file_path().to_string()) {
                node.set_scene_file_path(&new);
            }
        }
        let Some(new) = change.apply(&scene.path) else { continue };
        repath_built_in(nodes.into_iter().map(Gd::upcast).collect(), &scene.path, &new);
        Cx::follow_move(&scene.path, &new);
        renewal.moved.push(new);
    }
}
