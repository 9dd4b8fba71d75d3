//! Blend trees and blend spaces.

use godot::classes::{AnimationNode, AnimationNodeBlendTree};
use godot::prelude::*;
use godot_mcp_protocol::catalog::animation_tree::{
    AddBlendTree, BlendLink, BlendNode, BlendType, EditBlendSpace, PointAction,
};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::value::spelling::{describe, integer};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::tree::{Tree, check_new_name, members, playing, require};
use super::{in_range, merged, report};
use crate::classes;
use crate::editor::Cx;
use crate::tools::EditorTool;
use crate::value::Codec;

const OUTPUT: &str = "output";
/// The engine's limit.
const MOST_POINTS: i32 = 64;

type Graph = Gd<AnimationNodeBlendTree>;

/// Each as the node that takes it, that node's port, and the node that feeds it.
pub(super) fn connections(graph: &Graph) -> Vec<(String, i32, String)> {
    let flat: Vec<Variant> = graph.get("node_connections").to::<VarArray>().iter_shared().collect();
    flat.chunks(3).map(|link| (link[0].to_string(), link[1].to(), link[2].to_string())).collect()
}

fn add(graph: &mut Graph, new: &BlendNode, place: usize) -> Result<()> {
    check_new_name(graph, &new.name)?;
    let kind = new.kind.unwrap_or(BlendType::Animation);
    let mut node = classes::instantiate::<AnimationNode>(&format!("AnimationNode{kind:?}"))?;
    if kind == BlendType::Animation {
        node.set("animation", &new.animation.as_ref().unwrap_or(&new.name).to_variant());
    }
    for input in &new.inputs {
        if kind != BlendType::Transition || input.contains(['.', '/']) || !node.add_input(input) {
            return Err(Error::argument(format!(
                "'{}' cannot have an input '{input:.80}'.",
                new.name
            ))
            .hint("Only a transition takes inputs, with no . or / in their names."));
        }
    }
    let at = Vector2::new(new.x.unwrap_or(0.0), new.y.unwrap_or(place as f32 * 160.0));
    graph.add_node_ex(&new.name, &node).position(at).done();
    Ok(())
}

fn connect(graph: &mut Graph, link: &BlendLink) -> Result<()> {
    let BlendLink { from, to, port } = link;
    [from, to].iter().try_for_each(|name| require(graph, name))?;
    let (target, links) = (graph.get_node(to).expect("just checked"), connections(graph));
    let inputs: Vec<String> = (0..target.get_input_count())
        .map(|input| target.get_input_name(input).to_string())
        .collect();
    let is_it = |index: &i32| match port {
        Some(port) => integer(port) == Some((*index).into()) || *port == inputs[*index as usize],
        None => inputs.len() == 1 || !links.iter().any(|link| (&link.0, link.1) == (to, *index)),
    };
    let port = (0..target.get_input_count()).find(is_it).ok_or_else(|| {
        let which = port.as_ref().map_or("that is free".into(), describe);
        Error::new(Code::NotFound, format!("'{to}' has no port {which}."))
            .hint(format!("Its ports are: [{}].", inputs.join(", ")))
    })?;
    // A node feeds one port, so following that from `to` finds any loop.
    let fed_by = |node: &&String| links.iter().find(|link| link.2 == **node).map(|link| &link.0);
    let mut downstream = std::iter::successors(Some(to), fed_by).take(links.len() + 1);
    if from == OUTPUT || downstream.any(|node| node == from) {
        return Err(Error::argument(format!("'{from}' cannot feed '{to}': that would be a loop."))
            .hint("Connect from the animations towards output."));
    }
    for (node, port, _) in links.iter().filter(|link| link.2 == *from) {
        graph.disconnect_node(node, *port);
    }
    graph.connect_node(to, port, from);
    Ok(())
}

impl EditorTool for AddBlendTree {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let tree = Tree::new(cx, &self.node_path).await?;
        let count = tree.build(cx, self.extend, |graph: &mut Graph| {
            let before = members(graph).len() - 1;
            for (index, node) in self.nodes.iter().enumerate() {
                add(graph, node, before + index)?;
            }
            self.connections.iter().try_for_each(|link| connect(graph, link))?;
            Ok(connections(graph).len())
        })?;
        let added: Vec<&String> = self.nodes.iter().map(|node| &node.name).collect();
        let reply = json!({"tree_root_type": "blend_tree", "nodes_added": added, "connection_count": count});
        Ok(merged(tree.reply(), reply))
    }
}

// The 1D and 2D spaces have the same methods, so they are called by name.

fn count(space: &Gd<AnimationNode>) -> i32 {
    space.clone().call("get_blend_point_count", &[]).to()
}

fn point(space: &Gd<AnimationNode>, index: i32) -> Json {
    let ask = |method: &str| space.clone().call(method, vslice![index]);
    let at = Codec::default().whole(&ask("get_blend_point_position"));
    let at = if at.is_object() { at } else { json!({"pos": at}) };
    let node: Gd<Object> = ask("get_blend_point_node").to();
    merged(merged(json!({"index": index}), at), report(&node, &["animation"]))
}

pub(super) fn points(space: &Gd<AnimationNode>) -> Vec<Json> {
    (0..count(space)).map(|index| point(space, index)).collect()
}

/// The position that the arguments make of `old`. The space grows to hold it.
fn position(args: &EditBlendSpace, space: &mut Gd<AnimationNode>, old: &Variant) -> Variant {
    let (low, high) = (space.get("min_space"), space.get("max_space"));
    let [at, low, high] = if let Ok(low) = low.try_to::<Vector2>() {
        let old = old.try_to().unwrap_or(Vector2::ZERO);
        let at = Vector2::new(args.x.or(args.pos).unwrap_or(old.x), args.y.unwrap_or(old.y));
        [at, low.coord_min(at), high.to::<Vector2>().coord_max(at)].map(|value| value.to_variant())
    } else {
        let at = args.pos.or(args.x).unwrap_or(old.try_to().unwrap_or(0.0));
        [at, low.to::<f32>().min(at), high.to::<f32>().max(at)].map(|value| value.to_variant())
    };
    space.set("min_space", &low);
    space.set("max_space", &high);
    at
}

fn edit(args: &EditBlendSpace, action: PointAction, space: &mut Gd<AnimationNode>) -> Result<Json> {
    let (total, clip) = (count(space), playing(args.animation.as_deref()));
    if action == PointAction::AddPoint {
        if total == MOST_POINTS {
            let message = format!("A blend space holds {MOST_POINTS} points.");
            return Err(Error::new(Code::TooLarge, message).hint("Remove one first."));
        }
        let at = position(args, space, &Variant::nil());
        space.call("add_blend_point", vslice![clip, at]);
        return Ok(point(space, total));
    }
    let missing = || Error::argument("This action needs index.").hint("list_points shows them.");
    let index = in_range("index", args.index.ok_or_else(missing)?, total)?;
    if action == PointAction::RemovePoint {
        space.call("remove_blend_point", vslice![index]);
        return Ok(json!({"index": index}));
    }
    let old = space.call("get_blend_point_position", vslice![index]);
    let at = position(args, space, &old);
    space.call("set_blend_point_position", vslice![index, at]);
    if args.animation.is_some() {
        space.call("set_blend_point_node", vslice![index, clip]);
    }
    Ok(point(space, index))
}

impl EditorTool for EditBlendSpace {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let tree = Tree::new(cx, &self.node_path).await?;
        let space = tree.root(&["AnimationNodeBlendSpace1D", "AnimationNodeBlendSpace2D"])?;
        let action = self.action.unwrap_or(PointAction::ListPoints);
        let reply = json!({"action": action});
        if action == PointAction::ListPoints {
            return Ok(
                merged(reply, json!({"points": points(&space)})).with("count", count(&space))
            );
        }
        Ok(merged(reply, tree.change(cx, |space| edit(&self, action, space))?))
    }
}
