//! A reference to a node that outlasts the node itself.

use std::rc::Rc;

use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Result};

use crate::editor::{Scene, tabs};

/// The editor rebuilds a scene's nodes when it is reopened, or when a scene inside it changes.
/// Changes are undone in reverse order, so the path that held then finds the node's successor.
#[derive(Clone)]
pub struct Anchor {
    node: Gd<Node>,
    root: Gd<Node>,
    scene: Rc<str>,
    path: String,
}

impl Anchor {
    pub fn new(scene: &Scene, node: &Gd<Node>) -> Self {
        let path = scene.path_of(node);
        Self { node: node.clone(), root: scene.root.clone(), scene: scene.path.clone(), path }
    }

    pub fn has_path(&self, path: &str) -> bool {
        self.path == path || (self.path == "." && path.is_empty())
    }

    pub fn scene(&self) -> Result<Scene> {
        let same = self
            .root
            .is_instance_valid()
            .then(|| Scene { root: self.root.clone(), path: self.scene.clone() });
        same.or_else(|| tabs::find(&self.scene)).ok_or_else(|| self.lost())
    }

    pub fn node(&self) -> Result<Gd<Node>> {
        if self.node.is_instance_valid() {
            return Ok(self.node.clone());
        }
        self.scene()?.root.get_node_or_null(&self.path).ok_or_else(|| self.lost())
    }

    fn lost(&self) -> Error {
        Error::new(Code::Conflict, format!("'{}' is no longer in {}.", self.path, self.scene))
            .hint("The scene was changed in other ways since. Make the change by hand.")
    }
}
