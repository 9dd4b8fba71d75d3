//! The signal connections that a scene saves.

mod groups;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot_mcp_protocol::catalog::node::{ConnectSignal, DisconnectSignal, GetNodeSignals, Link};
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
    fn new(scene: &Scene, link: Link) -> Result<Self> {
        let (source, target) =
            (scene.node(&link.source_node_path)?, scene.node(&link.target_node_path)?);
        Ok(Self { source, signal: link.signal_name, target, method: link.callback_name })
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
        let ends = Ends::new(&scene, self.link)?;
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
        let ends = Ends::new(&scene, self.link)?;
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
