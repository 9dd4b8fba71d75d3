//! The nodes that a call may name: the running game's, or with no game the edited scene's.

use godot::prelude::*;
use godot_mcp_protocol::Result;

use crate::value::Codec;
use crate::{engine, nodes};

pub struct World {
    scene: Result<Gd<Node>>,
}

/// The game's current scene, or between two scenes the tree's root.
pub fn scene() -> Gd<Node> {
    engine::tree().get_current_scene().unwrap_or_else(|| engine::root().upcast())
}

pub fn scene_path() -> String {
    scene().get_scene_file_path().to_string()
}

impl World {
    pub fn game() -> Self {
        Self { scene: Ok(scene()) }
    }

    pub fn edited(scene: Result<Gd<Node>>) -> Self {
        Self { scene }
    }

    /// In a game, paths from `/root` and the names of autoloads work too.
    pub fn node(&self, path: &str) -> Result<Gd<Node>> {
        let scene = self.scene.clone()?;
        if engine::is_editor() {
            return nodes::find(&scene, path);
        }
        let path = path.trim().trim_start_matches('$');
        let outside = || engine::root().get_node_or_null(path).filter(|_| !path.contains(':'));
        if let Some(node) = nodes::lookup(&scene, path).or_else(outside) {
            return Ok(node);
        }
        nodes::find(&scene, path).map_err(|error| match error.hint.as_deref() {
            Some(hint) if hint.starts_with("Did you") => error,
            _ => error.hint("get_node_tree_runtime shows the paths."),
        })
    }

    /// From the scene's root, or absolute for a node outside the scene.
    pub fn path_of(&self, node: &Gd<Node>) -> String {
        match self.scene.as_ref().ok().filter(|root| *root == node || root.is_ancestor_of(node)) {
            Some(root) => nodes::path_of(root, node),
            None if node.is_inside_tree() => node.get_path().to_string(),
            None => node.get_name().to_string(),
        }
    }

    pub fn codec(&self) -> Codec {
        self.scene.as_ref().map(Codec::within).unwrap_or_default()
    }
}
