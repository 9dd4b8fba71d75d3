//! Adds, removes, moves and renames nodes.

use std::cmp::Reverse;
use std::rc::Rc;

use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Result};

use super::anchor::Anchor;
use super::{Change, Edit, not_editable};
use crate::editor::{Scene, interface};
use crate::nodes;

pub(super) struct Place {
    pub parent: Rc<Anchor>,
    /// -1 is last.
    pub index: i32,
    pub name: StringName,
}

/// A node in one of two places. `None` is outside the scene, where this change keeps it alive.
pub(super) struct Placement {
    pub here: Option<Place>,
    pub other: Option<Place>,
    pub node: Gd<Node>,
    /// While it is outside: those of the subtree that the scene's root is to own.
    pub owned: Vec<Gd<Node>>,
}

impl Placement {
    /// Call once the node has a parent in `scene`.
    pub fn hand_to(&mut self, scene: &Scene) {
        self.owned.drain(..).for_each(|mut node| node.set_owner(&scene.root));
    }

    pub fn move_to(&self, parent: &mut Gd<Node>, index: i32) {
        let index = index.min(parent.get_child_count() - 1);
        parent.move_child(&self.node, index);
    }
}

impl Change for Placement {
    fn swap(&mut self) -> Result<()> {
        let from = self.here.as_ref().map(|place| place.parent.node()).transpose()?;
        let to = self.other.as_ref().map(|place| place.parent.node()).transpose()?;
        let scene = self
            .here
            .iter()
            .chain(&self.other)
            .next()
            .expect("one place is inside")
            .parent
            .scene()?;
        if let Some((place, parent)) = self.here.as_ref().zip(from.as_ref()) {
            // A tool script has freed it, which leaves nothing to remove and nothing to put back.
            if to.is_none()
                && !self.node.is_instance_valid()
                && child(parent, &place.name).is_none()
            {
                return Ok(());
            }
            self.node = child(parent, &place.name)
                .ok_or_else(|| displaced(parent, &place.name, "no longer has"))?;
        }
        if let Some((place, parent)) = self.other.as_ref().zip(to.as_ref())
            && child(parent, &place.name).is_some_and(|sibling| sibling != self.node)
        {
            return Err(displaced(parent, &place.name, "already has"));
        }

        if let Some(mut from) = from.clone().filter(|_| from != to) {
            self.owned =
                nodes::subtree(&self.node).into_iter().filter(|node| scene.owns(node)).collect();
            stop_inspecting(&self.node);
            from.remove_child(&self.node);
            // Leaving the tree does this, but a scene in a background tab is not in the tree.
            self.owned.iter_mut().for_each(|node| node.set_owner(Gd::null_arg()));
        }
        if let Some((place, mut parent)) = self.other.as_ref().zip(to.clone()) {
            let index = place.index;
            self.node.set_name(&place.name);
            if from != to {
                parent.add_child(&self.node);
                self.hand_to(&scene);
            }
            if index >= 0 || from == to {
                self.move_to(&mut parent, index);
            }
        }
        std::mem::swap(&mut self.here, &mut self.other);
        Ok(())
    }
}

impl Drop for Placement {
    fn drop(&mut self) {
        if self.here.is_none() && self.node.is_instance_valid() && self.node.get_parent().is_none()
        {
            self.node.clone().free();
        }
    }
}

/// Whether the scene saves changes to the nodes inside one of its instances.
struct EditableChildren {
    instance: Anchor,
}

impl Change for EditableChildren {
    fn swap(&mut self) -> Result<()> {
        let (mut root, instance) = (self.instance.scene()?.root, self.instance.node()?);
        let was_editable = root.is_editable_instance(&instance);
        root.set_editable_instance(&instance, !was_editable);
        Ok(())
    }
}

pub(super) fn child(parent: &Gd<Node>, name: &StringName) -> Option<Gd<Node>> {
    parent.get_node_or_null(&NodePath::from(name))
}

fn displaced(parent: &Gd<Node>, name: &StringName, verb: &str) -> Error {
    Error::new(
        Code::AlreadyExists,
        format!("'{}' {verb} a child named '{name}'.", parent.get_name()),
    )
    .hint("Rename one of them first.")
}

/// Some of the editor's plugins keep a bare pointer to the node that they edit.
fn stop_inspecting(subtree: &Gd<Node>) {
    let inspected = interface().get_inspector().and_then(|inspector| inspector.get_edited_object());
    let inspected = inspected.and_then(|object| object.try_cast::<Node>().ok());
    if inspected.is_some_and(|node| node == *subtree || subtree.is_ancestor_of(&node)) {
        interface().call("inspect_object", &[Variant::nil()]);
    }
}

fn place_of(scene: &Scene, node: &Gd<Node>) -> Place {
    let parent = node.get_parent().expect("a node of the scene other than its root");
    Place {
        parent: Anchor::new(scene, &parent).into(),
        index: node.get_index(),
        name: node.get_name(),
    }
}

impl Edit {
    /// Turns on Editable Children above `node`, without which a change to it would not be saved.
    pub fn make_editable(&mut self, scene: &Scene, node: &Gd<Node>) -> Result<()> {
        if *node != scene.root && node.get_owner().is_none() {
            let message =
                format!("'{}' was made by a tool script, and is not saved.", scene.path_of(node));
            return Err(not_editable(message, "Change the script that makes it."));
        }
        self.watch(scene, node);
        let instances = std::iter::successors(node.get_owner(), |owner| owner.get_owner());
        for instance in instances.take_while(|owner| *owner != scene.root) {
            if !scene.root.is_editable_instance(&instance) {
                self.apply(
                    Some(scene),
                    EditableChildren { instance: Anchor::new(scene, &instance) },
                )?;
                self.remark("editable_children", scene.path_of(&instance));
            }
        }
        Ok(())
    }

    /// Also cuts the links that lead to them, which could not be saved.
    pub fn remove_nodes(&mut self, scene: &Scene, nodes: &[Gd<Node>]) -> Result<()> {
        self.cut_links_to(scene, &nodes.iter().flat_map(nodes::subtree).collect::<Vec<_>>())?;
        nodes
            .iter()
            .filter_map(|node| node.get_parent())
            .for_each(|parent| self.watch(scene, &parent));
        let places: Vec<Place> = nodes.iter().map(|node| place_of(scene, node)).collect();
        // Last first, so that each index still holds, and children before their parents.
        let mut doomed: Vec<_> = nodes.iter().zip(places).collect();
        doomed.sort_by_key(|(node, place)| {
            Reverse((scene.root.get_path_to(*node).get_name_count(), place.index))
        });
        for (node, place) in doomed.into_iter().filter(|(node, _)| node.get_parent().is_some()) {
            self.apply(
                Some(scene),
                Placement { here: Some(place), other: None, node: node.clone(), owned: Vec::new() },
            )?;
        }
        Ok(())
    }

    pub fn move_node(
        &mut self,
        scene: &Scene,
        node: &Gd<Node>,
        parent: &Gd<Node>,
        index: i32,
    ) -> Result<()> {
        self.make_editable(scene, parent)?;
        node.get_parent().iter().chain([node]).for_each(|node| self.watch(scene, node));
        let other =
            Some(Place { parent: Anchor::new(scene, parent).into(), index, name: node.get_name() });
        self.relocate(scene, node, other)
    }

    pub fn rename_node(&mut self, scene: &Scene, node: &Gd<Node>, name: &str) -> Result<()> {
        let name = StringName::from(nodes::check_name(name)?);
        if *node == scene.root {
            return self.assign(Some(scene), &node.clone().upcast(), "name", &name.to_variant());
        }
        let other = Some(Place { name, ..place_of(scene, node) });
        self.relocate(scene, node, other)
    }

    fn relocate(&mut self, scene: &Scene, node: &Gd<Node>, other: Option<Place>) -> Result<()> {
        let here = Some(place_of(scene, node));
        let placement = Placement { here, other, node: node.clone(), owned: Vec::new() };
        self.keeping_references(scene, |edit| edit.apply(Some(scene), placement))
    }
}
