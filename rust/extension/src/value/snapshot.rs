//! All that is saved of a resource and of those built into it, to compare with or go back to.

use std::collections::{HashMap, HashSet};

use godot::classes::{Script, VisualShader, visual_shader};
use godot::prelude::*;

use super::{Property, store};

pub type Values = Vec<(StringName, Variant)>;

/// Each part comes after the parts that it holds, as in a file, so the root is last.
pub struct Snapshot(Vec<Part>);

struct Part {
    resource: Gd<Resource>,
    values: Values,
    holds: Vec<InstanceId>,
}

impl Snapshot {
    pub fn of(root: &Gd<Resource>) -> Self {
        let mut snapshot = Self(Vec::new());
        snapshot.add(root, &Self::file_of(root), &mut HashSet::from([root.instance_id()]));
        snapshot
    }

    pub fn parts_of(root: &Gd<Resource>) -> Vec<Gd<Resource>> {
        Self::of(root).0.into_iter().map(|part| part.resource).collect()
    }

    /// The file that a resource is, or is built into. Empty if it has never been saved.
    pub fn file_of(resource: &Gd<Resource>) -> String {
        resource.get_path().to_string().split("::").next().unwrap_or_default().to_owned()
    }

    fn add(&mut self, resource: &Gd<Resource>, file: &str, seen: &mut HashSet<InstanceId>) {
        let values = saved_values(resource);
        let mut held: Vec<_> = values.iter().flat_map(|(_, value)| built_ins(value)).collect();
        held.retain(|inner| ["", file].contains(&&*Self::file_of(inner)));
        for inner in &held {
            if seen.insert(inner.instance_id()) {
                self.add(inner, file, seen);
            }
        }
        let holds = held.iter().map(Gd::instance_id).collect();
        self.0.push(Part { resource: resource.clone(), values, holds });
    }

    pub fn root(&self) -> &Gd<Resource> {
        &self.0.last().expect("a snapshot holds its root").resource
    }

    pub fn is_current(&self) -> bool {
        self.0.iter().all(Part::is_current)
    }

    /// Puts the same objects back as they were, and gives the state that this replaced.
    pub fn restore(&self) -> Self {
        let replaced = Self::of(self.root());
        let mut stale = HashSet::new();
        for part in &self.0 {
            // A holder is rebuilt too, since resetting a part cuts its link to the holder.
            if part.holds.iter().any(|id| stale.contains(id)) || !part.is_current() {
                stale.insert(part.resource.instance_id());
            }
        }
        let stale = || self.0.iter().filter(|part| stale.contains(&part.resource.instance_id()));
        stale().rev().for_each(|part| clear(&part.resource));
        stale().for_each(Part::fill);
        replaced
    }

    /// Runs `reload`, which reads the root's file into the `cached` objects, and then resets what
    /// the file leaves out for being a default. This snapshot is of a fresh copy of that file.
    pub fn complete_reload(&self, cached: &Gd<Resource>, reload: impl FnOnce()) {
        Self::parts_of(cached).iter().for_each(clear_graph);
        reload();
        let fresh: HashMap<GString, &Part> =
            self.0.iter().map(|part| (part.resource.get_path(), part)).collect();
        for Part { mut resource, values, .. } in Self::of(cached).0 {
            let Some(fresh) = fresh.get(&resource.get_path()) else { continue };
            let wanted: HashMap<&StringName, &Variant> =
                fresh.values.iter().map(|(name, value)| (name, value)).collect();
            for (name, value) in &values {
                match wanted.get(name) {
                    Some(wanted) if !is_same(value, wanted) && built_ins(wanted).is_empty() => {
                        resource.set(name, wanted)
                    }
                    Some(_) => {}
                    None => unset(&mut resource, name),
                }
            }
        }
    }
}

impl Part {
    fn is_current(&self) -> bool {
        let now = saved_values(&self.resource);
        now.len() == self.values.len()
            && now.iter().zip(&self.values).all(|(a, b)| a.0 == b.0 && is_same(&a.1, &b.1))
    }

    fn fill(&self) {
        let mut resource = self.resource.clone();
        let now: HashMap<StringName, Variant> = saved_values(&resource).into_iter().collect();
        let kept: HashSet<&StringName> = self.values.iter().map(|(name, _)| name).collect();
        for name in now.keys().filter(|name| !kept.contains(name)) {
            unset(&mut resource, name);
        }
        for (name, value) in &self.values {
            // An earlier setter may have moved a value that held at first.
            if !now.contains_key(name) || !is_same(&resource.get(name), value) {
                resource.set(name, &detached(value.clone()));
            }
        }
        resource.emit_changed();
    }
}

/// Takes away a property that exists only while it has a value.
fn unset(resource: &mut Gd<Resource>, name: &StringName) {
    if name.begins_with("metadata/") || name.begins_with("shader_parameter/") {
        store(&mut resource.clone().upcast(), &name.to_string(), &Variant::nil());
    }
}

fn saved_values(resource: &Gd<Resource>) -> Values {
    let properties = Property::all(&resource.clone().upcast());
    let names = properties.iter().filter(|p| p.is_stored()).map(|p| StringName::from(&p.name));
    names.map(|name| (name.clone(), detached(resource.get(&name)))).collect()
}

/// The resources in `value` that have no file of their own.
pub fn built_ins(value: &Variant) -> Vec<Gd<Resource>> {
    let within = |items: AnyArray| items.iter_shared().flat_map(|item| built_ins(&item)).collect();
    match value.get_type() {
        VariantType::ARRAY => within(value.to()),
        VariantType::DICTIONARY => within(value.call("values", &[]).to()),
        VariantType::OBJECT if value.try_to::<Gd<Script>>().is_err() => {
            value.try_to::<Gd<Resource>>().into_iter().filter(|held| held.is_built_in()).collect()
        }
        _ => Vec::new(),
    }
}

/// Empties the lists that setting properties only ever adds to.
fn clear(resource: &Gd<Resource>) {
    resource.clone().reset_state();
    clear_graph(resource);
}

/// What the engine's `reset_state` forgets.
fn clear_graph(resource: &Gd<Resource>) {
    let mut resource = resource.clone();
    if resource.has_method("remove_blend_point") {
        for point in (0..resource.call("get_blend_point_count", &[]).to::<i32>()).rev() {
            resource.call("remove_blend_point", &[point.to_variant()]);
        }
    }
    if let Ok(mut shader) = resource.try_cast::<VisualShader>() {
        for stage in (0..visual_shader::Type::MAX.ord()).map(visual_shader::Type::from_ord) {
            let ids = shader.get_node_list(stage);
            let added = ids.as_slice().iter().filter(|id| **id != VisualShader::NODE_ID_OUTPUT);
            added.for_each(|id| shader.remove_node(stage, *id));
        }
    }
}

/// Arrays and dictionaries are shared, so a kept value would follow later changes.
pub fn detached(value: Variant) -> Variant {
    let is_shared = matches!(value.get_type(), VariantType::ARRAY | VariantType::DICTIONARY);
    if is_shared { value.call("duplicate", &[true.to_variant()]) } else { value }
}

/// As `==`, but NaN is itself and 1 is not 1.0.
pub fn is_same(a: &Variant, b: &Variant) -> bool {
    let is_null = |value: &Variant| {
        matches!(value.get_type(), VariantType::NIL | VariantType::OBJECT) && !value.booleanize()
    };
    (is_null(a) && is_null(b)) || (a.get_type() == b.get_type() && varray![a] == varray![b])
}
