//! Plays at random, and keeps a playtest of each fault that shows.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use godot_mcp_project::disk;
use godot_mcp_project::testing::{Finding, failure_json, random_play};
use godot_mcp_protocol::catalog::playtests::ProbeGame;
use godot_mcp_protocol::playtest::{Cause, Playtest, SUFFIX};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Error, Json, Result, json};

use super::{LONGEST_REPLAY, played_scene};
use crate::editor::Cx;
use crate::engine::project;
use crate::tools::EditorTool;
use crate::tools::tests::{runner, supervise, ticks_per_second};

impl EditorTool for ProbeGame {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (scene, seconds) = (played_scene(self.scene_path)?, self.seconds.unwrap_or(30.0));
        let frames = (seconds * ticks_per_second() as f64).ceil() as u64;
        if frames == 0 {
            return Err(Error::argument("There is no time to play.").hint("Raise seconds."));
        }
        let mut playtest = Playtest { health: true, ..Playtest::new(scene, self.seed, frames) };
        playtest.check()?;
        let (runner, saved) = runner(cx).await?;
        let runner = runner.with_timeout(LONGEST_REPLAY)?;
        let probe = supervise(cx, runner, move |runner, _| {
            let actions = Some(self.actions).filter(|given| !given.is_empty());
            let actions = actions.unwrap_or_else(|| runner.actions());
            playtest.input = random_play(&actions, self.seed, frames, runner.ticks_per_second);
            (runner.probe(&playtest), actions, playtest.input.len())
        });
        let ((findings, note), actions, presses) = probe.await?;
        if let Some(finding) = findings.iter().find(|f| f.failure.cause == Cause::Invalid) {
            return Err(Error::argument(&finding.failure.message));
        }
        let status = if findings.is_empty() { "pass" } else { "fail" };
        let findings: Vec<Json> = findings.iter().map(keep).collect::<Result<_>>()?;
        let reply = json!({"status": status, "frames": frames, "presses": presses});
        Ok(reply
            .with("actions", actions)
            .with("findings", findings)
            .with("note", note)
            .with("saved", saved))
    }
}

/// Writes a finding's playtest outside the project's assets, under a name that no other has.
fn keep(Finding { failure, playtest, is_confirmed }: &Finding) -> Result<Json> {
    let (text, cause) = (playtest.to_text(), json!(failure.cause));
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&text) as u32;
    let name = format!("{}_{hash:08x}", cause.as_str().unwrap_or_default());
    let path = project().resolve(&format!(".godot/godot_mcp/probes/{name}{SUFFIX}"))?;
    disk::write_with_folders(path.absolute(), text.as_bytes())
        .map_err(|cause| Error::io(format!("write {path}"), cause))?;
    Ok(failure_json(failure)
        .with("playtest", path.as_str())
        .with("presses", playtest.input.len())
        .with("unconfirmed", !is_confirmed))
}
