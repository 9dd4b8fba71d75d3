//! Changes properties, and whatever else their setters change along with them.

use std::collections::HashSet;

use godot::prelude::*;
use godot_mcp_protocol::{Json, Result};

use super::anchor::Anchor;
use super::resources::own_file;
use super::{Change, Edit};
use crate::editor::{Scene, quirks, resources};
use crate::value::{Codec, Property, Slot, Values, detached, is_same, store};

pub(super) enum Target {
    Node(Anchor),
    Other(Gd<Object>),
}

impl Target {
    pub fn object(&self) -> Result<Gd<Object>> {
        Ok(match self {
            Self::Node(anchor) => anchor.node()?.upcast(),
            Self::Other(object) => object.clone(),
        })
    }
}

struct Properties {
    target: Target,
    other: Values,
}

impl Change for Properties {
    fn swap(&mut self) -> Result<()> {
        let mut object = self.target.object()?;
        let current = self.other.iter().map(|(name, _)| (name.clone(), object.get(name))).collect();
        let changed: HashSet<&StringName> = self.other.iter().map(|(name, _)| name).collect();
        let mut bystanders = stored_values(&object);
        bystanders.retain(|(name, _)| !changed.contains(name));
        // Setters move each other's values, as anchors do offsets, so go on until all hold.
        for _ in 0..3 {
            let mut all_held = true;
            for (name, value) in self.other.iter().chain(&bystanders) {
                if !is_same(&object.get(name), value) {
                    store(&mut object, &name.to_string(), value);
                    all_held = false;
                }
            }
            if all_held {
                break;
            }
        }
        quirks::list_tree_parameters(&object);
        self.other = current;
        Ok(())
    }
}

/// State of a node that plain properties cannot put back.
struct Exchange<S> {
    node: Anchor,
    other: S,
    swap: fn(Gd<Node>, &mut S),
}

impl<S> Change for Exchange<S> {
    fn swap(&mut self) -> Result<()> {
        (self.swap)(self.node.node()?, &mut self.other);
        Ok(())
    }
}

/// All that is saved of an object, or would be if other properties were different.
pub(super) fn stored_values(object: &Gd<Object>) -> Values {
    values_of(object, Property::all(object))
}

/// Whether setting `name` can move only what the object's class declares. Listing the rest, such
/// as theme overrides and shader parameters, takes the engine as long as all else in a call.
fn is_plain(object: &Gd<Object>, name: &str) -> bool {
    const PLAIN: [&str; 8] = [
        "position",
        "rotation",
        "rotation_degrees",
        "scale",
        "transform",
        "visible",
        "modulate",
        "z_index",
    ];
    PLAIN.contains(&name)
        && ["CanvasItem", "Node3D"].iter().any(|class| object.is_class(*class))
        && object.get_script().is_none_or(|script| !script.is_tool())
}

/// Those of the class, after any that the object has `now`.
fn values_of(object: &Gd<Object>, now: Vec<Property>) -> Values {
    // A class declares all that there can be of these, and logs an error for each that is not there.
    const NUMBERED: [&str; 2] = ["blend_point_", "draw_pass_"];
    let of_class = Property::of_class(&object.get_class().to_string());
    let mut seen = HashSet::new();
    let stored = now
        .iter()
        .chain(of_class.iter().filter(|p| !NUMBERED.iter().any(|name| p.name.starts_with(name))))
        .filter(|p| (p.is_stored() || p.is_optional()) && seen.insert(&p.name));
    let value = |name: StringName| (name.clone(), detached(object.get(&name)));
    stored.map(|property| value(property.name.as_str().into())).collect()
}

/// A property before and after a write.
pub struct Written {
    pub slot: Slot,
    pub old: Variant,
    pub new: Variant,
}

impl Edit {
    /// Runs `work` on `object`, and records how its stored properties and `named` ones changed.
    /// Says whether a stored one did. What `work` changed before it failed is recorded too.
    pub fn mutate(
        &mut self,
        scene: Option<&Scene>,
        object: &Gd<Object>,
        named: &[&str],
        work: impl FnOnce() -> Result<()>,
    ) -> Result<bool> {
        let target = match scene.zip(object.clone().try_cast::<Node>().ok()) {
            Some((scene, node)) => Target::Node(Anchor::new(scene, &node)),
            None => Target::Other(object.clone()),
        };
        let mut other: Values =
            named.iter().map(|name| ((*name).into(), detached(object.get(*name)))).collect();
        let mut stored = match named {
            [name] if is_plain(object, name) => values_of(object, Vec::new()),
            _ => stored_values(object),
        };
        let outcome = work();

        let has_changed =
            |(name, value): &(StringName, Variant)| !is_same(&object.get(name), value);
        other.retain(has_changed);
        stored.retain(has_changed);
        let stored_changed = !stored.is_empty();
        stored.retain(|(name, _)| !named.iter().any(|named| name == named));
        other.append(&mut stored);
        if !other.is_empty() {
            self.record(scene, Properties { target, other });
        }
        outcome.map(|()| stored_changed)
    }

    /// Gives `node` a new state by `swap`, which leaves the old one in its place.
    pub fn exchange<S: 'static>(
        &mut self,
        scene: &Scene,
        node: &Gd<Node>,
        other: S,
        swap: fn(Gd<Node>, &mut S),
    ) -> Result<()> {
        self.make_editable(scene, node)?;
        self.apply(Some(scene), Exchange { node: Anchor::new(scene, node), other, swap })
    }

    /// Sets a property to a value that is known to fit.
    pub fn assign(
        &mut self,
        scene: Option<&Scene>,
        object: &Gd<Object>,
        name: &str,
        value: &Variant,
    ) -> Result<()> {
        let set = || {
            object.clone().set(name, value);
            Ok(())
        };
        self.mutate(scene, object, &[name], set).map(drop)
    }

    /// Sets a property of a node, or a part of one, from a caller's value.
    pub fn set(
        &mut self,
        scene: &Scene,
        node: &Gd<Node>,
        path: &str,
        json: &Json,
    ) -> Result<Written> {
        let codec = scene.codec();
        let mut slot = codec.slot(&node.clone().upcast(), path)?;
        let (old, value) = (slot.get(), slot.decode(json)?);
        if !is_same(&old, &value) {
            self.make_editable(scene, node)?;
            if !slot.route.is_empty() {
                self.own_resources(scene, &codec, node, &slot.route)?;
                slot = codec.slot(&node.clone().upcast(), path)?;
            }
            let name = slot.property.name.as_str();
            let is_saved =
                self.mutate(Some(scene), &slot.holder, &[name], || slot.write(&value))?;
            if !is_saved && !slot.property.is_stored() {
                self.remark("warnings", format!("{name} is not saved with the scene."));
            }
        }
        Ok(Written { new: slot.get(), old, slot })
    }

    /// Sets properties of a node that this edit has added. Only what they reach beyond it is recorded.
    pub fn set_on_new(
        &mut self,
        scene: &Scene,
        node: &Gd<Node>,
        properties: &godot_mcp_protocol::Object,
    ) -> Result<()> {
        for (path, json) in Codec::script_first(properties) {
            let mut set = || {
                let slot = scene.codec().slot(&node.clone().upcast(), path)?;
                if slot.route.is_empty() {
                    slot.write(&slot.decode(json)?)
                } else {
                    self.set(scene, node, path, json).map(drop)
                }
            };
            set().map_err(|error| error.within(path))?;
        }
        Ok(())
    }

    /// Copies each resource along `route` that saving this scene would not save: one that is built
    /// into another scene, or imported.
    pub(super) fn own_resources(
        &mut self,
        scene: &Scene,
        codec: &Codec,
        node: &Gd<Node>,
        route: &[String],
    ) -> Result<()> {
        for end in 1..=route.len() {
            let path = route[..end].join(":");
            let slot = codec.slot(&node.clone().upcast(), &path)?;
            if let Ok(other) = slot.get().try_to::<Gd<Node>>() {
                self.make_editable(scene, &other)?;
            }
            let Ok(resource) = slot.get().try_to::<Gd<Resource>>() else { continue };
            if let Ok(file) = own_file(Some(scene), &resource) {
                if let Some(file) = file {
                    resources::catch_up(&file)?;
                    self.remark("shared_resources", file.as_str());
                }
                continue;
            }
            // Deep, since some parts can have only one holder, as a tile set's sources do.
            let copy = resources::deep_copy(&resource).to_variant();
            self.mutate(Some(scene), &slot.holder, &[&slot.property.name], || slot.write(&copy))?;
            self.remark("made_unique", path);
        }
        Ok(())
    }
}
