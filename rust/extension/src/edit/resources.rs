//! Changes a resource wherever it lives: inside a scene, or in a file of its own.

use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::Result;

use super::{Change, Edit, not_editable};
use crate::editor::{Scene, resources};
use crate::engine::project;
use crate::value::Snapshot;

struct State {
    other: Snapshot,
    /// Its file changes in the same step, so the editor has nothing left to save.
    is_in_file: bool,
}

impl Change for State {
    fn swap(&mut self) -> Result<()> {
        self.other = self.other.restore();
        if self.is_in_file {
            resources::mark_saved(self.other.root());
        }
        Ok(())
    }
}

impl Edit {
    /// Runs `work`, which may change `resource` and all that is built into it, by any of their
    /// methods. If it lives in a file of its own, that file is read first and saved afterwards.
    /// Otherwise it belongs to `scene`; get it with [`Self::own_resource`].
    pub fn change_resource<T: Inherits<Resource>, R>(
        &mut self,
        scene: Option<&Scene>,
        resource: &Gd<T>,
        work: impl FnOnce(&mut Gd<T>) -> Result<R>,
    ) -> Result<R> {
        let mut root: Gd<Resource> = resource.clone().upcast();
        let file = own_file(scene, &root)?;
        if let Some(file) = &file {
            resources::catch_up(file)?;
            root = crate::value::load_resource(file.as_str())?;
            if !Snapshot::parts_of(&root).contains(&resource.clone().upcast()) {
                let message = format!("This {} is no longer part of {file}.", T::class_id());
                return Err(not_editable(message, "Read the file again, then repeat the call."));
            }
        }
        // One snapshot undoes all that follows it, which keeps a long batch linear.
        let is_covered = self.snapshots.contains(&root.instance_id());
        let before = (!is_covered).then(|| Snapshot::of(&root));
        let outcome = work(&mut resource.clone());
        if let Some(other) = before {
            if other.is_current() {
                return outcome;
            }
            self.snapshots.push(root.instance_id());
            self.record(
                scene.filter(|_| file.is_none()),
                State { other, is_in_file: file.is_some() },
            );
        }
        if let Some(file) = file.filter(|_| outcome.is_ok()) {
            self.save_resource(&root, &file)?;
            if scene.is_some() {
                self.remark("saved_resources", file.as_str());
            }
        }
        outcome
    }

    /// As [`Self::own_resource`], for one that `node` holds other than in a property. The caller
    /// puts a copy in its place.
    pub fn savable<T: Inherits<Resource>>(
        &mut self,
        scene: &Scene,
        node: &Gd<Node>,
        held: &Gd<T>,
    ) -> Result<Gd<T>> {
        let mut resource: Gd<Resource> = held.clone().upcast();
        match own_file(Some(scene), &resource) {
            Ok(Some(file)) => resources::catch_up(&file)?,
            Ok(None) => self.make_editable(scene, node)?,
            Err(_) => {
                self.remark("made_unique", resource.get_class().to_string());
                resource = resources::deep_copy(&resource);
            }
        }
        Ok(resource.cast())
    }

    /// The `T` that a node holds at a property path, ready for [`Self::change_resource`]. One that
    /// neither this scene nor a file of its own would save is first replaced by a copy.
    pub fn own_resource<T: Inherits<Resource>>(
        &mut self,
        scene: &Scene,
        node: &Gd<Node>,
        path: &str,
    ) -> Result<Option<Gd<T>>> {
        let codec = scene.codec();
        let slot = || codec.slot(&node.clone().upcast(), path);
        let Ok(held) = slot()?.get().try_to::<Gd<T>>() else { return Ok(None) };
        match own_file(Some(scene), &held.upcast()) {
            Ok(Some(file)) => resources::catch_up(&file)?,
            _ => {
                self.make_editable(scene, node)?;
                let route: Vec<String> = path.split(':').map(String::from).collect();
                self.own_resources(scene, &codec, node, &route)?;
            }
        }
        Ok(slot()?.get().try_to().ok())
    }
}

/// The resource file that `resource` is saved in, or `None` if it is saved with `scene`.
pub(super) fn own_file(scene: Option<&Scene>, resource: &Gd<Resource>) -> Result<Option<ResPath>> {
    let file = Snapshot::file_of(resource);
    if file.is_empty() || scene.is_some_and(|scene| *scene.path == *file) {
        return Ok(None);
    }
    match project().writable(&file)? {
        file if resources::is_resource_file(&file) => Ok(Some(file)),
        _ => Err(not_editable(
            format!(
                "This {} comes from {file}, so a change would not be saved.",
                resource.get_class()
            ),
            "Change it there, or copy it to a .tres file with save_resource.",
        )),
    }
}
