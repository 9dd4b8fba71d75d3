//! Adds nodes. A batch may add thousands, so the engine is asked as little as can be.

use std::rc::Rc;

use godot::prelude::*;
use godot_mcp_protocol::Result;

use super::Edit;
use super::anchor::Anchor;
use super::nodes::{Place, Placement, child};
use crate::dispatch::frame_number;
use crate::editor::Scene;
use crate::nodes;

/// A node that is ready to take children, for as long as nothing else changes.
pub(super) struct Parent {
    scene: Scene,
    node: Gd<Node>,
    anchor: Rc<Anchor>,
    /// No node is freed and no tab switched by the editor until this frame has passed.
    frame: u64,
}

/// `name`, or with the next number that no child of `parent` has.
fn free_name(parent: &Gd<Node>, name: &str) -> StringName {
    let is_taken = |name: &str| child(parent, &name.into()).is_some();
    if !is_taken(name) {
        return name.into();
    }
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let (mut taken, mut step) = (name[stem.len()..].parse::<u32>().map_or(1, u64::from), 1);
    // Galloping, so that a thousand nodes of one name do not cost half a million look-ups.
    while step > 0 {
        (taken, step) = if is_taken(&format!("{stem}{}", taken + step)) {
            (taken + step, step * 2)
        } else {
            (taken, step / 2)
        };
    }
    format!("{stem}{}", taken + 1).as_str().into()
}

impl Edit {
    fn last_parent(&self) -> Option<&Parent> {
        self.last_parent.as_ref().filter(|parent| parent.frame == frame_number())
    }

    /// The scene in which the last change added a node, if it did and that is still the active tab.
    pub fn scene_added_to(&self) -> Option<&Scene> {
        self.last_parent().map(|parent| &parent.scene)
    }

    /// As [`Scene::node`], for a node that is to get a child.
    pub fn parent_at(&self, scene: &Scene, path: &str) -> Result<Gd<Node>> {
        let is_it = |last: &&Parent| last.scene.path == scene.path && last.anchor.has_path(path);
        self.last_parent()
            .filter(is_it)
            .map_or_else(|| scene.node(path), |last| Ok(last.node.clone()))
    }

    /// Takes `node` over, and puts it last under `parent` as `name` or the next free variant of it.
    /// Says whether `name` was free.
    pub fn add_node(
        &mut self,
        scene: &Scene,
        parent: &Gd<Node>,
        node: &Gd<Node>,
        name: &str,
    ) -> Result<bool> {
        self.add_subtree(scene, parent, vec![node.clone()], name, -1)
    }

    /// As [`Self::add_node`]. `owned` is the subtree's top, then the rest that the scene saves.
    pub fn add_subtree(
        &mut self,
        scene: &Scene,
        parent: &Gd<Node>,
        mut owned: Vec<Gd<Node>>,
        name: &str,
        index: i32,
    ) -> Result<bool> {
        // Made first, so that it frees the node if anything fails.
        let mut placement = Placement { here: None, other: None, node: owned.remove(0), owned };
        let wanted = StringName::from(nodes::check_name(name)?);
        let is_same = |last: &Parent| {
            last.frame == frame_number()
                && last.node.instance_id_unchecked() == parent.instance_id_unchecked()
        };
        let mut parent = match self.last_parent.take().filter(is_same) {
            Some(last) => last,
            None => {
                self.make_editable(scene, parent)?;
                let anchor = Anchor::new(scene, parent).into();
                Parent { scene: scene.clone(), node: parent.clone(), anchor, frame: frame_number() }
            }
        };
        let node = &mut placement.node;
        node.set_name(&wanted);
        parent.node.add_child(&*node);
        // Asking afterwards is cheaper than looking for a namesake first.
        let was_free = node.get_name() == wanted;
        let name = if was_free { wanted } else { free_name(&parent.node, name) };
        if !was_free {
            node.set_name(&name);
        }
        node.set_owner(&scene.root);
        placement.hand_to(scene);
        if index >= 0 {
            placement.move_to(&mut parent.node, index);
        }
        self.watch(scene, &placement.node);
        placement.here = Some(Place { parent: parent.anchor.clone(), index, name });
        self.record(Some(scene), placement);
        self.last_parent = Some(parent);
        Ok(was_free)
    }
}
