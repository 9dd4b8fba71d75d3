//! An `AnimationTree`, whatever is at its root.

use godot::classes::{
    AnimationNode, AnimationNodeAnimation, AnimationNodeBlendTree, AnimationNodeStateMachine,
    AnimationTree,
};
use godot::obj::NewGd;
use godot::prelude::*;
use godot_mcp_protocol::catalog::animation_tree::{
    CreateAnimationTree, DeleteAnimationTreeNode, GetStateMachineInfo, RootType,
};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::states::{END, START, describe_transition};
use super::{Spawned, about, blending, merged, node_of, put, report, typed};
use crate::editor::{Cx, Scene};
use crate::nodes;
use crate::tools::EditorTool;

const ROOT: &str = "tree_root";

/// An `AnimationTree` in the call's scene.
pub(super) struct Tree {
    pub scene: Scene,
    pub node: Gd<Node>,
}

impl Tree {
    pub async fn new(cx: &mut Cx, path: &str) -> Result<Self> {
        let scene = cx.scene().await?;
        Ok(Self { node: typed::<AnimationTree>(&scene, path)?.upcast(), scene })
    }

    pub fn reply(&self) -> Json {
        about(&self.scene, &self.node)
    }

    /// Its root, which must be of one of `classes`.
    pub fn root(&self, classes: &[&str]) -> Result<Gd<AnimationNode>> {
        let root = self.node.get(ROOT).try_to::<Gd<AnimationNode>>().ok();
        root.clone().filter(|root| classes.iter().any(|class| root.is_class(*class))).ok_or_else(
            || {
                let is = root.map_or("empty".into(), |root| format!("an {}", root.get_class()));
                Error::argument(format!(
                    "The tree's root is {is}, not an {}.",
                    classes.join(" or ")
                ))
                .hint("create_state_machine, add_blend_tree and create_animation_tree set a root.")
            },
        )
    }

    /// Changes its root, which must be a `T`.
    pub fn change<T: Inherits<Resource>, R>(
        &self,
        cx: &mut Cx,
        work: impl FnOnce(&mut Gd<T>) -> Result<R>,
    ) -> Result<R> {
        self.root(&[&T::class_id().to_string()])?;
        let root: Gd<T> =
            cx.edit.own_resource(&self.scene, &self.node, ROOT)?.expect("just checked");
        cx.edit.watch(&self.scene, &self.node);
        cx.edit.change_resource(Some(&self.scene), &root, |root| {
            // Told of a removal, the tree would forget that node's parameters, out of undo's sight.
            let mut emitter = root.clone().upcast::<Resource>();
            emitter.set_block_signals(true);
            let outcome = work(root);
            emitter.set_block_signals(false);
            emitter.emit_signal("tree_changed", &[]);
            emitter.emit_changed();
            outcome
        })
    }

    /// With `extend`, as [`Self::change`]. Otherwise `work` fills a new root.
    pub fn build<T: Inherits<Resource> + NewGd, R>(
        &self,
        cx: &mut Cx,
        extend: bool,
        work: impl FnOnce(&mut Gd<T>) -> Result<R>,
    ) -> Result<R> {
        if extend {
            return self.change(cx, work);
        }
        let mut root = T::new_gd();
        let outcome = work(&mut root)?;
        put(cx, &self.scene, &self.node, ROOT, &root.upcast::<Resource>().to_variant())?;
        Ok(outcome)
    }
}

pub(super) fn playing(animation: Option<&str>) -> Gd<AnimationNodeAnimation> {
    let mut node = AnimationNodeAnimation::new_gd();
    node.set_animation(animation.unwrap_or_default());
    node
}

/// The names of the nodes in a state machine or blend tree.
pub(super) fn members<T: Inherits<Object>>(graph: &Gd<T>) -> Vec<String> {
    let names: AnyArray = graph.clone().upcast::<Object>().call("get_node_list", &[]).to();
    let mut names: Vec<String> = names.iter_shared().map(|name| name.to_string()).collect();
    names.sort();
    names
}

pub(super) fn require<T: Inherits<Object>>(graph: &Gd<T>, name: &str) -> Result<()> {
    if graph.clone().upcast::<Object>().call("has_node", vslice![name]).booleanize() {
        return Ok(());
    }
    Err(Error::new(Code::NotFound, format!("The tree has no state or node '{name:.80}'."))
        .suggest(name, members(graph))
        .or_hint("get_state_machine_info lists them."))
}

pub(super) fn check_new_name<T: Inherits<Object>>(graph: &Gd<T>, name: &str) -> Result<()> {
    nodes::check_name(name)?;
    if graph.clone().upcast::<Object>().call("has_node", vslice![name]).booleanize() {
        return Err(Error::new(
            Code::AlreadyExists,
            format!("'{name}' already exists in the tree."),
        )
        .hint("Choose another name."));
    }
    Ok(())
}

impl EditorTool for CreateAnimationTree {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        const PLAYER: &str = "AnimationPlayer";
        let kind = self.tree_root_type.unwrap_or(RootType::StateMachine);
        let properties =
            json!({"active": false, ROOT: {"class": format!("AnimationNode{kind:?}")}});
        let mut new = Spawned::new(cx, self.child, "AnimationTree", properties).await?;
        let scene = &new.scene;
        let player = match self.anim_player_path.filter(|path| !path.is_empty()) {
            Some(path) => Some(node_of(scene, &path, &[PLAYER]).or_else(|error| {
                let from_tree = new.node.get_node_or_null(&path);
                from_tree.filter(|node| node.is_class(PLAYER) && scene.contains(node)).ok_or(error)
            })?),
            None => {
                let mut all = nodes::of_class(&scene.root, PLAYER).into_iter();
                all.next().filter(|_| all.next().is_none())
            }
        };
        if let Some(player) = &player {
            let path = new.node.get_path_to(player);
            new.node.set("anim_player", &path.to_variant());
        }
        let player = player.map(|player| scene.path_of(&player)).unwrap_or_default();
        Ok(new.reply(json!({"tree_root_type": kind, "anim_player_path": player}), &[]))
    }
}

fn describe_members(graph: &Gd<AnimationNode>) -> Vec<Json> {
    let describe = |name: String| {
        let node: Gd<Object> = graph.clone().call("get_node", vslice![name]).to();
        merged(
            json!({"name": name, "type": node.get_class().to_string()}),
            report(&node, &["animation"]),
        )
    };
    members(graph).into_iter().map(describe).collect()
}

impl EditorTool for GetStateMachineInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let tree = typed::<AnimationTree>(&scene, &self.node_path)?;
        let mut reply = merged(about(&scene, &tree), report(&tree, &["active", "anim_player"]));
        let Some(root) = tree.get_tree_root().map(Gd::upcast::<AnimationNode>) else {
            return Ok(reply.with("tree_root_type", "none"));
        };
        reply["tree_root_type"] = root.get_class().to_string().into();
        let mut list = |name: &str, items: Vec<Json>| {
            reply[format!("{name}_count")] = items.len().into();
            reply[format!("{name}s")] = Budget::share(2).take(items).into();
        };
        if let Ok(machine) = root.clone().try_cast::<AnimationNodeStateMachine>() {
            list("state", describe_members(&root));
            let describe = |index| {
                let [from, to] =
                    [machine.get_transition_from(index), machine.get_transition_to(index)];
                let ends = json!({"from": from.to_string(), "to": to.to_string()});
                Some(merged(ends, describe_transition(&machine.get_transition(index)?)))
            };
            if self.include_transitions.unwrap_or(true) {
                list(
                    "transition",
                    (0..machine.get_transition_count()).filter_map(describe).collect(),
                );
            }
        } else if let Ok(graph) = root.clone().try_cast::<AnimationNodeBlendTree>() {
            list("node", describe_members(&root));
            let describe = |(to, port, from)| json!({"from": from, "to": to, "port": port});
            list("connection", blending::connections(&graph).into_iter().map(describe).collect());
        } else if root.has_method("get_blend_point_count") {
            list("blend_point", blending::points(&root));
        }
        Ok(reply)
    }
}

impl EditorTool for DeleteAnimationTreeNode {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let tree = Tree::new(cx, &self.node_path).await?;
        let reply = tree.reply();
        let Some(name) = self.state_name else {
            cx.edit.remove_nodes(&tree.scene, &[tree.scene.own_node(&self.node_path)?])?;
            return Ok(reply.with("deleted", "animation_tree"));
        };
        let root = tree.root(&["AnimationNodeStateMachine", "AnimationNodeBlendTree"])?;
        let fixed: &[&str] =
            if root.has_method("connect_node") { &["output"] } else { &[START, END] };
        if fixed.contains(&name.as_str()) {
            return Err(
                Error::argument(format!("'{name}' cannot be removed.")).hint("Name another.")
            );
        }
        tree.change(cx, |graph: &mut Gd<AnimationNode>| {
            require(graph, &name).map(|()| drop(graph.call("remove_node", vslice![name])))
        })?;
        Ok(reply.with("deleted", "state").with("state_name", name))
    }
}
