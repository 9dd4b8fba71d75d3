//! Sound players.

use godot::prelude::*;
use godot_mcp_protocol::catalog::audio::{
    AddAudioPlayer, LoadAudioFile, PlayAudio, PlayerType, StopAudio,
};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Error, Json, Result, json};

use super::{Spawned, about, at_least, merged, node_of, report};
use crate::editor::{Cx, Scene};
use crate::tools::EditorTool;

/// In the order of [`PlayerType`].
pub(super) const PLAYERS: [&str; 3] =
    ["AudioStreamPlayer", "AudioStreamPlayer2D", "AudioStreamPlayer3D"];

async fn player(cx: &mut Cx, path: &str) -> Result<(Scene, Gd<Node>)> {
    let scene = cx.scene().await?;
    node_of(&scene, path, &PLAYERS).map(|node| (scene, node))
}

impl EditorTool for AddAudioPlayer {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let kind = self.kind.unwrap_or(PlayerType::Flat);
        let properties = json!({
            "stream": self.file_path, "bus": self.bus, "volume_db": self.volume_db,
            "pitch_scale": self.pitch_scale, "autoplay": self.autoplay,
        });
        let new = Spawned::new(cx, self.child, PLAYERS[kind as usize], properties).await?;
        let class = new.node.get_class().to_string();
        Ok(new.reply(json!({"player_type": class}), &["bus", "volume_db"]))
    }
}

impl EditorTool for LoadAudioFile {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (scene, node) = player(cx, &self.node_path).await?;
        let path = crate::value::load_resource(&self.file_path)?.get_path().to_string();
        let stream: Gd<Object> = cx.edit.set(&scene, &node, "stream", &path.into())?.new.to();
        let reply = merged(about(&scene, &node), report(&node, &["file_path=stream"]));
        Ok(reply.with("stream_type", stream.get_class().to_string()))
    }
}

impl EditorTool for PlayAudio {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (scene, mut node) = player(cx, &self.node_path).await?;
        if !node.get("stream").booleanize() {
            return Err(Error::argument("The player has no stream.").hint("Call load_audio_file."));
        }
        node.call(
            "play",
            vslice![at_least("from_position", self.from_position.unwrap_or(0.0), 0.0)?],
        );
        Ok(merged(about(&scene, &node), report(&node, &["playing"])))
    }
}

impl EditorTool for StopAudio {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (scene, mut node) = player(cx, &self.node_path).await?;
        let reply = merged(about(&scene, &node), report(&node, &["was_playing=playing"]));
        node.call("stop", &[]);
        Ok(reply)
    }
}
