//! Reads the shape of a scene.

use godot::prelude::*;
use godot_mcp_protocol::catalog::node::{GetNodeChildren, GetNodeParent};
use godot_mcp_protocol::catalog::scene::{GetSceneInfo, GetSceneTree};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Json, Result, json};

use super::EditorTool;
use crate::editor::{Cx, tabs};
use crate::nodes;
use crate::outline::Outliner;

/// Leaves out nodes with no owner, which tool scripts and the editor make and nobody saves.
fn children(node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    (0..node.get_child_count())
        .filter_map(|index| node.get_child(index))
        .filter(|child| child.get_owner().is_some())
}

fn count(node: &Gd<Node>) -> usize {
    1 + children(node).map(|child| count(&child)).sum::<usize>()
}

impl EditorTool for GetSceneTree {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        cx.named_scene = self.scene_path.or(cx.named_scene.take());
        let scene = cx.view().await?;
        let top = scene.node(self.node_path.as_deref().unwrap_or_default())?;
        if let Some(name) = &self.name {
            let mut found =
                top.find_children_ex(name).owned(false).done().iter_shared().collect::<Vec<_>>();
            found.retain(|node| node.get_owner().is_some());
            let summaries = found.iter().map(|node| scene.summary(node));
            return Ok(page(["nodes", "node_count"], summaries, self.max_results, self.offset)
                .with("scene_path", &*scene.path));
        }
        let outliner =
            Outliner { describe: &nodes::summary, children: &|node| children(node).collect() };
        let outline = outliner.outline(&top, scene.path_of(&top), self.max_depth, self.max_results);
        Ok(outline.added_to(json!({"scene_path": &*scene.path})))
    }
}

impl EditorTool for GetSceneInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        cx.named_scene = Some(self.scene_path);
        let scene = cx.view().await?;
        Ok(json!({
            "scene_path": &*scene.path,
            "root_type": scene.root.get_class().to_string(),
            "root_script": nodes::script_path(&scene.root).unwrap_or_default(),
            "node_count": count(&scene.root),
            "is_open": tabs::find(&scene.path).is_some(),
        }))
    }
}

impl EditorTool for GetNodeParent {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let node = scene.node(&self.node_path)?;
        let parent =
            node.get_parent().filter(|_| node != scene.root).map(|parent| scene.summary(&parent));
        Ok(
            json!({"node_path": scene.path_of(&node), "parent": parent, "is_root": node == scene.root}),
        )
    }
}

impl EditorTool for GetNodeChildren {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let node = scene.node(&self.node_path)?;
        let children: Vec<Gd<Node>> = children(&node).collect();
        let summaries = children.iter().map(|child| scene.summary(child));
        Ok(page(["children", "total"], summaries, self.max_results, self.offset)
            .with("node_path", scene.path_of(&node)))
    }
}
