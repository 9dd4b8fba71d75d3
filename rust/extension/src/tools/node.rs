//! Adds, copies, moves, renames and deletes nodes.

use godot::classes::packed_scene::GenEditState;
use godot::prelude::*;
use godot_mcp_protocol::catalog::node::{
    AddNode, DeleteNode, DuplicateNode, MoveNode, NewNode, RenameNode,
};
use godot_mcp_protocol::catalog::scene::InstantiateScene;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::refactor::{carry_references, preview, with_broken};
use super::{EditorTool, either};
use crate::edit::Edit;
use crate::editor::{Cx, Scene, quirks, tabs};
use crate::{classes, nodes};

/// The fields that every tool which adds a node replies with.
pub(super) fn added(scene: &Scene, node: &Gd<Node>) -> Json {
    json!({"node_path": scene.path_of(node), "node_name": node.get_name().to_string()})
}

impl EditorTool for AddNode {
    const IS_BULK: bool = true;

    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let Self { parent_path, node_type, node_name, properties, children } = self;
        let mut made = Vec::new();
        let parent = cx.edit.parent_at(&scene, &parent_path)?;
        build(
            cx,
            &scene,
            &parent,
            NewNode { node_type, node_name, properties, children },
            &mut made,
        )?;
        // Once all are there, since a property may refer to any of them.
        for (node, properties) in &made {
            cx.edit
                .set_on_new(&scene, node, properties)
                .map_err(|error| error.within(scene.path_of(node)))?;
        }
        if !cx.is_reply_shown {
            return Ok(json!({}));
        }
        Ok(added(&scene, &made[0].0).with("node_count", (made.len() > 1).then_some(made.len())))
    }
}

/// Adds a node of `class`, which is also its default name.
pub(super) fn add_new(
    cx: &mut Cx,
    scene: &Scene,
    parent: &Gd<Node>,
    class: &str,
    name: Option<String>,
) -> Result<Gd<Node>> {
    adopt(cx, scene, parent, classes::instantiate(class)?, class, name)
}

/// As [`add_new`], for a node that is already made.
pub(super) fn adopt(
    cx: &mut Cx,
    scene: &Scene,
    parent: &Gd<Node>,
    node: Gd<Node>,
    class: &str,
    name: Option<String>,
) -> Result<Gd<Node>> {
    let name = name.filter(|name| !name.is_empty());
    let was_free = cx.edit.add_node(scene, parent, &node, name.as_deref().unwrap_or(class))?;
    if let Some(name) = name.filter(|_| !was_free) {
        cx.edit.remark(
            "warnings",
            format!("'{name}' was taken, so the node is '{}'.", scene.path_of(&node)),
        );
    }
    Ok(node)
}

fn build(
    cx: &mut Cx,
    scene: &Scene,
    parent: &Gd<Node>,
    new: NewNode,
    made: &mut Vec<(Gd<Node>, Fields)>,
) -> Result<()> {
    let node = add_new(cx, scene, parent, &new.node_type, new.node_name)?;
    made.push((node.clone(), new.properties));
    for (index, child) in new.children.into_iter().enumerate() {
        let built = NewNode::parse(child).and_then(|child| build(cx, scene, &node, child, made));
        built.map_err(|error| error.within(format!("children[{index}]")))?;
    }
    Ok(())
}

impl EditorTool for InstantiateScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let source = tabs::resolve(&self.scene_path)?;
        cx.edit.flush_if_created(&source).await?;
        let scene = cx.scene().await?;
        let parent = cx.edit.parent_at(&scene, &self.parent_path)?;
        let copy = tabs::instantiate(&source, GenEditState::INSTANCE)?;
        let instance = copy.root.clone();
        if copy.path == scene.path || copy.is_built_from(&scene.path) {
            instance.free();
            return Err(Error::argument(format!(
                "{source} is or holds {}, which cannot hold itself.",
                scene.name()
            ))
            .hint("Instance another scene."));
        }
        let default_name = GString::from(source.stem()).validate_node_name().to_string();
        cx.edit.add_node(&scene, &parent, &instance, &self.node_name.unwrap_or(default_name))?;
        cx.edit.set_on_new(&scene, &instance, &self.properties)?;
        if !cx.in_batch && tabs::is_unsaved(source.as_str()) {
            cx.edit.remark(
                "warnings",
                format!("{source} has unsaved edits, which the instance gets once they are saved."),
            );
        }
        Ok(added(&scene, &instance))
    }
}

impl EditorTool for DeleteNode {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let is_single = self.node_path.is_some();
        let several = Some(self.node_paths).filter(|paths| !paths.is_empty());
        let paths =
            either(["node_path", "node_paths"], self.node_path.map(|path| vec![path]), several)?;
        let nodes: Vec<Gd<Node>> =
            paths.iter().map(|path| scene.own_node(path)).collect::<Result<_>>()?;
        let paths: Vec<String> = nodes.iter().map(|node| scene.path_of(node)).collect();
        let reply = if is_single {
            json!({"deleted_path": paths[0]})
        } else {
            json!({"deleted_paths": paths})
        };
        let reply = with_broken(cx, &scene, paths, reply).await?;
        cx.edit.remove_nodes(&scene, &nodes).map(|()| reply)
    }
}

impl EditorTool for DuplicateNode {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let node = scene.own_node(&self.node_path)?;
        let copy = quirks::duplicate_as_editor(&node).ok_or_else(|| {
            Error::new(Code::Failed, "The engine could not copy the node.")
                .hint("See engine_errors.")
        })?;
        let originals = nodes::subtree(&node).into_iter().filter(|original| scene.owns(original));
        let mut owned: Vec<Gd<Node>> = originals
            .filter_map(|original| copy.get_node_or_null(&node.get_path_to(&original)))
            .collect();
        // `%Name` has to go on meaning the original.
        owned.iter_mut().for_each(|node| node.set_unique_name_in_owner(false));
        let parent = node.get_parent().expect("it is not the root");
        let name = self.new_name.unwrap_or_else(|| node.get_name().to_string());
        cx.edit.add_subtree(&scene, &parent, owned, &name, node.get_index() + 1)?;
        Ok(json!({"new_node_path": scene.path_of(&copy), "new_name": copy.get_name().to_string()}))
    }
}

impl EditorTool for MoveNode {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let (node, parent) = (scene.own_node(&self.node_path)?, scene.node(&self.new_parent_path)?);
        if node == parent || node.is_ancestor_of(&parent) {
            return Err(Error::argument("A node cannot move into itself.")
                .hint("Choose a parent outside it."));
        }
        let index = self.index.unwrap_or(-1);
        if index < -1 {
            return Err(Error::argument(format!("index is {index}."))
                .hint("Pass 0 or more, or -1 for last."));
        }
        let other = Some(&parent).filter(|parent| node.get_parent().as_ref() != Some(parent));
        let name = node.get_name().to_string();
        if self.dry_run {
            return preview(cx, &scene, &node, &name, other).await;
        }
        let rearrange = |edit: &mut Edit| edit.move_node(&scene, &node, &parent, index);
        carry_references(cx, &scene, &node, &name, other, rearrange).await?;
        Ok(json!({"new_path": scene.path_of(&node), "index": node.get_index()}))
    }
}

impl EditorTool for RenameNode {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let mut node = scene.node(&self.node_path)?;
        if node != scene.root {
            node = scene.own_node(&self.node_path)?;
        }
        let old_name = node.get_name().to_string();
        let name = nodes::check_name(&self.new_name)?;
        if self.dry_run {
            return preview(cx, &scene, &node, name, None).await;
        }
        let rearrange = |edit: &mut Edit| edit.rename_node(&scene, &node, name);
        carry_references(cx, &scene, &node, name, None, rearrange).await?;
        Ok(
            json!({"old_name": old_name, "new_name": node.get_name().to_string(), "new_path": scene.path_of(&node)}),
        )
    }
}
