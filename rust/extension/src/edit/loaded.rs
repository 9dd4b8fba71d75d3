//! Makes a refactoring's changes to the nodes and resources that are in memory.

use std::collections::HashMap;

use godot::classes::object::ConnectFlags;
use godot::classes::{ClassDb, ResourceLoader};
use godot::global::str_to_var;
use godot::prelude::*;
use godot_mcp_project::refactor::changes::{Change, Holder};

use super::anchor::Anchor;
use super::properties::{Target, stored_values};
use crate::editor::{Scene, resources, tabs};
use crate::signals::Connection;
use crate::value::{Snapshot, built_ins};

/// Found while the scripts have their old names, and made once they have their new ones.
#[derive(Default)]
pub(super) struct Alterations {
    values: Vec<(Target, String, Variant)>,
    /// Each with the signal and the callable that take its place.
    connections: Vec<(Connection, String, Callable)>,
}

impl Alterations {
    /// The nodes of an open scene count only if it `is_live`.
    pub fn find(&mut self, path: &str, is_live: bool, changes: &[Change], is_forward: bool) {
        let scene = is_live.then(|| tabs::find(path)).flatten();
        let node = |path: &str| scene.as_ref()?.root.get_node_or_null(path);
        let mut by_id = None;
        let mut target = |holder: &Holder| match holder {
            Holder::Node(path) => Some(Target::Node(Anchor::new(scene.as_ref()?, &node(path)?))),
            Holder::Resource => cached(path).map(|resource| Target::Other(resource.upcast())),
            Holder::SubResource(id) => {
                // One that was made since the last save has an id, but no path yet.
                let own = || {
                    by_id.get_or_insert_with(|| resources_by_id(scene.as_ref())).get(id).cloned()
                };
                cached(&format!("{path}::{id}"))
                    .or_else(own)
                    .map(|resource| Target::Other(resource.upcast()))
            }
        };
        let (old, new) = (usize::from(!is_forward), usize::from(is_forward));
        for change in changes {
            match change {
                Change::Set { holder, key, value } => {
                    let found =
                        target(holder).and_then(|target| Some((target.object().ok()?, target)));
                    self.values.extend(found.map(|(object, target)| {
                        let class = StringName::from(&object.get_class());
                        let unset =
                            || ClassDb::singleton().class_get_property_default_value(&class, key);
                        (target, key.clone(), value[new].as_ref().map_or_else(unset, str_to_var))
                    }));
                }
                Change::Rekey { holder, key } => {
                    let found =
                        target(holder).and_then(|target| Some((target.object().ok()?, target)));
                    self.values.extend(
                        found.map(|(object, target)| {
                            (target, key[new].clone(), object.get(&key[old]))
                        }),
                    );
                }
                Change::Reconnect { from, to, signal, method } => {
                    let Some((source, target)) = node(from).zip(node(to)) else { continue };
                    let is_it = |c: &Connection| {
                        c.is_saved()
                            && c.target().as_ref() == Some(&target)
                            && c.method() == method[old]
                    };
                    let found = Connection::of(&source, &signal[old]).into_iter().find(is_it);
                    self.connections.extend(found.map(|connection| {
                        let (bound, unbound) = connection.bindings();
                        let callable =
                            crate::signals::bind(target.callable(&method[new]), &bound, unbound);
                        (connection, signal[new].clone(), callable)
                    }));
                }
            }
        }
    }

    pub fn detach(&self) {
        self.connections.iter().for_each(|(old, ..)| old.signal.disconnect(&old.callable));
    }

    pub fn attach(&self) {
        for (old, signal, callable) in &self.connections {
            if let Some(mut source) = old.source() {
                source.connect_flags(signal, callable, ConnectFlags::from_ord(old.flags));
            }
        }
        self.set_again();
    }

    /// Rebuilding a scene drops an override that it takes for the default.
    pub fn set_again(&self) {
        for (target, key, value) in &self.values {
            if let Some(object) = target.object().ok().filter(|object| object.get(key) != *value) {
                resources::keeping_edited_mark(&object, || object.clone().set(key, value));
            }
        }
    }
}

pub(super) fn cached(path: &str) -> Option<Gd<Resource>> {
    ResourceLoader::singleton().get_cached_ref(path)
}

/// The resources that `holders` lead to and that are saved inside `file`, or have no file yet.
pub(super) fn built_in_resources(holders: Vec<Gd<Object>>, file: &str) -> Vec<Gd<Resource>> {
    let values = holders.iter().flat_map(stored_values);
    let held = values.flat_map(|(_, value)| built_ins(&value));
    let own = held.filter(|resource| ["", file].contains(&&*Snapshot::file_of(resource)));
    own.flat_map(|resource| Snapshot::parts_of(&resource)).collect()
}

fn resources_by_id(scene: Option<&Scene>) -> HashMap<String, Gd<Resource>> {
    let own = |scene: &Scene| {
        let nodes = crate::nodes::subtree(&scene.root).into_iter().map(Gd::upcast).collect();
        built_in_resources(nodes, &scene.path)
    };
    scene
        .into_iter()
        .flat_map(own)
        .map(|resource| (resource.get_scene_unique_id().to_string(), resource))
        .collect()
}
