//! Reads the shape of a scene.

use std::collections::VecDeque;

use godot::prelude::*;
use godot_mcp_protocol::catalog::node::{GetNodeChildren, GetNodeParent};
use godot_mcp_protocol::catalog::scene::{GetSceneInfo, GetSceneTree};
use godot_mcp_protocol::reply::{Budget, Reply, page};
use godot_mcp_protocol::{Json, Result, json};

use super::EditorTool;
use crate::editor::{Cx, tabs};
use crate::nodes;

/// Leaves out nodes with no owner, which tool scripts and the editor make and nobody saves.
fn children(node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    (0..node.get_child_count())
        .filter_map(|index| node.get_child(index))
        .filter(|child| child.get_owner().is_some())
}

fn count(node: &Gd<Node>) -> usize {
    1 + children(node).map(|child| count(&child)).sum::<usize>()
}

struct Listed {
    summary: Json,
    parent: usize,
    children: Vec<Json>,
    left_out: usize,
}

impl EditorTool for GetSceneTree {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        cx.named_scene = self.scene_path.or(cx.named_scene.take());
        let scene = cx.view().await?;
        let top = scene.node(self.node_path.as_deref().unwrap_or_default())?;
        let max_depth = self.max_depth.filter(|depth| *depth >= 0).unwrap_or(i64::MAX);

        // Level by level, so that a cut takes the deepest nodes and not the later branches.
        let mut budget = Budget::new(self.max_results);
        let mut listed: Vec<Listed> = Vec::new();
        let mut waiting = VecDeque::from([(top.clone(), scene.path_of(&top), 0, 0)]);
        let mut over_budget = 0;
        while let Some((node, path, parent, depth)) = waiting.pop_front() {
            if budget.is_spent() {
                listed[parent].left_out += 1;
                over_budget += count(&node);
                continue;
            }
            let summary = nodes::summary(&node, &path);
            budget.spend(&summary);
            let mut entry = Listed { summary, parent, children: Vec::new(), left_out: 0 };
            if depth < max_depth {
                let prefix = if path == "." { String::new() } else { path + "/" };
                let below = |child: Gd<Node>| {
                    (
                        child.clone(),
                        format!("{prefix}{}", child.get_name()),
                        listed.len(),
                        depth + 1,
                    )
                };
                waiting.extend(children(&node).map(below));
            } else {
                entry.left_out = children(&node).count();
            }
            if node.get_child_count() > 0 {
                budget.spend_bytes(r#","truncated_children":000"#.len());
            }
            listed.push(entry);
        }

        let node_count = listed.len();
        let mut root = Json::Null;
        while let Some(Listed { summary, parent, mut children, left_out }) = listed.pop() {
            children.reverse();
            let node = summary
                .with("children", children)
                .with("truncated_children", (left_out > 0).then_some(left_out));
            match listed.get_mut(parent) {
                Some(parent) => parent.children.push(node),
                None => root = node,
            }
        }
        let note = (over_budget > 0)
            .then(|| format!("{over_budget} more nodes. Pass node_path, or raise max_results."));
        let mut reply = json!({"scene_path": &*scene.path});
        reply["root"] = root;
        Ok(reply
            .with("node_count", node_count)
            .with("truncated", over_budget > 0)
            .with("note", note))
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
