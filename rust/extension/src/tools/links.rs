//! Signal connections and groups.

use godot::classes::PackedScene;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot_mcp_protocol::catalog::node::{
    AddToGroup, ConnectSignal, DisconnectSignal, GetNodeGroups, GetNodeSignals, RemoveFromGroup,
};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use crate::editor::{Cx, Scene, scripts};
use crate::engine;
use crate::signals::{Connection, find_method, find_signal};

fn saved_connections(source: &Gd<Node>, signal: &str) -> impl Iterator<Item = Connection> {
    Connection::of(source, signal).into_iter().filter(Connection::is_saved)
}

/// The two ends of a connection, as both tools name them.
struct Ends {
    source: Gd<Node>,
    signal: String,
    target: Gd<Node>,
    method: String,
}

impl Ends {
    fn new(
        scene: &Scene,
        source: &str,
        signal: String,
        target: &str,
        method: String,
    ) -> Result<Self> {
        Ok(Self { source: scene.node(source)?, signal, target: scene.node(target)?, method })
    }

    fn existing(&self) -> Option<Connection> {
        saved_connections(&self.source, &self.signal)
            .find(|c| c.target().as_ref() == Some(&self.target) && c.method() == self.method)
    }

    fn to_json(&self, scene: &Scene) -> Json {
        json!({"source": scene.path_of(&self.source), "signal": self.signal, "target": scene.path_of(&self.target), "method": self.method})
    }
}

impl EditorTool for GetNodeSignals {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let node = scene.node(&self.node_path)?;
        scripts::refresh_scripts_of(&node);
        let describe = |name: String| {
            let end = |c: Connection| {
                Some(
                    json!({"target": scene.path_of(&c.target().filter(|t| scene.contains(t))?), "method": c.method()}),
                )
            };
            let connections: Vec<Json> = saved_connections(&node, &name).filter_map(end).collect();
            json!({"name": name, "connected": !connections.is_empty()})
                .with("connections", connections)
        };
        let signals: Vec<Json> =
            engine::names(&node.get_signal_list()).into_iter().map(describe).collect();
        Ok(json!({"node_path": scene.path_of(&node), "signals": signals}))
    }
}

impl EditorTool for ConnectSignal {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let ends = Ends::new(
            &scene,
            &self.source_node_path,
            self.signal_name,
            &self.target_node_path,
            self.callback_name,
        )?;
        [&ends.source, &ends.target].into_iter().for_each(scripts::refresh_scripts_of);
        let (sent, taken) = (
            find_signal(&ends.source, &ends.signal)?.most,
            find_method(&ends.target, &ends.method)?,
        );
        if ends.existing().is_some() {
            return Err(Error::new(Code::AlreadyExists, "That connection already exists.")
                .hint("Nothing needs doing."));
        }
        if taken.required > sent {
            let message = format!(
                "{} needs {} arguments, but {} sends {sent}.",
                ends.method, taken.required, ends.signal
            );
            return Err(Error::argument(message)
                .hint("Change the method's parameters to match the signal's."));
        }
        // A method that takes fewer would fail each time the signal fires.
        let dropped = sent.saturating_sub(taken.most);
        let callable = ends.target.callable(&ends.method);
        let connection = Connection {
            signal: Signal::from_object_signal(&ends.source, &ends.signal),
            callable: if dropped > 0 { callable.unbind(dropped) } else { callable },
            flags: ConnectFlags::PERSIST.ord(),
        };
        cx.edit.connect(&scene, &connection)?;
        Ok(ends.to_json(&scene).with("unbinds", (dropped > 0).then_some(dropped)))
    }
}

impl EditorTool for DisconnectSignal {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let ends = Ends::new(
            &scene,
            &self.source_node_path,
            self.signal_name,
            &self.target_node_path,
            self.callback_name,
        )?;
        find_signal(&ends.source, &ends.signal)?;
        let connection = ends.existing().ok_or_else(|| {
            Error::new(Code::NotFound, "There is no such connection.")
                .hint("get_node_signals shows those there are.")
        })?;
        if connection.is_inherited() {
            return Err(from_another_scene("That connection"));
        }
        cx.edit.disconnect(&scene, &connection)?;
        Ok(ends.to_json(&scene))
    }
}

fn from_another_scene(what: &str) -> Error {
    Error::new(
        Code::NotEditable,
        format!("{what} comes from an instanced or inherited scene, and would come back."),
    )
    .hint("Remove it in that scene.")
}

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
