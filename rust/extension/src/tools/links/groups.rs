//! The groups that a node is in.

use godot::classes::PackedScene;
use godot::prelude::*;
use godot_mcp_protocol::catalog::node::{AddToGroup, GetNodeGroups, RemoveFromGroup};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::from_another_scene;
use crate::editor::{Cx, Scene};
use crate::tools::EditorTool;

/// Sorted, and without the engine's own, which start with an underscore.
fn groups(node: &Gd<Node>) -> Vec<String> {
    let mut groups: Vec<String> =
        node.get_groups().iter_shared().map(|group| group.to_string()).collect();
    groups.retain(|group| !group.starts_with('_'));
    groups.sort();
    groups
}

impl EditorTool for GetNodeGroups {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let node = scene.node(&self.node_path)?;
        Ok(json!({"node_path": scene.path_of(&node), "groups": groups(&node)}))
    }
}

impl EditorTool for AddToGroup {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let (node, group) = (scene.node(&self.node_path)?, self.group_name);
        if group.trim().is_empty() {
            return Err(Error::argument("group_name is empty.").hint("Give the group a name."));
        }
        if node.is_in_group(&group) {
            return Err(Error::new(Code::AlreadyExists, format!("It is already in '{group}'."))
                .hint("Nothing needs doing."));
        }
        cx.edit.set_group(&scene, &node, &group, true)?;
        Ok(json!({"node_path": scene.path_of(&node), "group": group}))
    }
}

impl EditorTool for RemoveFromGroup {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let (node, group) = (scene.node(&self.node_path)?, self.group_name);
        if !node.is_in_group(&group) {
            return Err(Error::new(Code::NotFound, format!("It is not in '{group:.80}'."))
                .suggest(&group, groups(&node))
                .or_hint("It is in no group."));
        }
        if !joined_here(&scene, &node, &group) {
            return Err(from_another_scene(&format!("The group '{group}'")));
        }
        cx.edit.set_group(&scene, &node, &group, false)?;
        Ok(json!({"node_path": scene.path_of(&node), "group": group}))
    }
}

/// Whether this scene's own file would list the node's group.
fn joined_here(scene: &Scene, node: &Gd<Node>, group: &str) -> bool {
    let path = scene.path_of(node);
    if node.get_scene_file_path().is_empty() && scene.own_node(&path).is_ok() {
        return true;
    }
    let mut packed = PackedScene::new_gd();
    packed.pack(&scene.root);
    packed.get_state().is_some_and(|state| {
        let is_node =
            |index: &i32| state.get_node_path(*index).to_string().trim_start_matches("./") == path;
        (0..state.get_node_count())
            .find(is_node)
            .is_some_and(|index| state.get_node_groups(index).contains(group))
    })
}
