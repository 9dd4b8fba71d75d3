//! Makes playtests from a session, a recording or another playtest.

mod probe;
mod record;

use godot_mcp_project::ResPath;
use godot_mcp_project::testing::Case;
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::catalog::playtests::SavePlaytest;
use godot_mcp_protocol::playtest::{
    Assertion, Cause, JOB, Job, Playtest, SUFFIX, Session, readable_input,
};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Error, Json, Object, Result, json};

use super::EditorTool;
use super::play::scene_or_main;
use super::project::in_style_of;
use super::relay::choose_game;
use super::tests::{runner, supervise, ticks_per_second};
use crate::bridge::games;
use crate::dispatch::Hold;
use crate::editor::Cx;
use crate::engine::project;
use crate::game::Timeline;

/// How long one replay of a session or of random play may take.
const LONGEST_REPLAY: f64 = 180.0;

fn played_scene(scene: Option<String>) -> Result<String> {
    let scene = scene.filter(|scene| !scene.is_empty());
    Ok(scene_or_main(scene.as_deref().unwrap_or("main"))?.to_string())
}

fn destination(path: &str) -> Result<ResPath> {
    let folder = if path.contains(['/', '\\']) { "" } else { "res://tests/" };
    let stem = path.trim().trim_end_matches(".json").trim_end_matches(".playtest");
    if stem.is_empty() || stem.ends_with('/') {
        return Err(Error::argument("The playtest has no name.").hint("Pass one as path."));
    }
    project().writable(&format!("{folder}{stem}{SUFFIX}"))
}

/// The playtest, and for a session the checksum of how it ended.
async fn source(asked: &SavePlaytest) -> Result<(Playtest, Option<u64>)> {
    let sources = [asked.from.is_some(), asked.events.is_some(), !asked.snapshot.is_empty()];
    if sources.into_iter().filter(|given| *given).count() > 1 {
        return Err(Error::argument("from, events and snapshot exclude each other.")
            .hint("Pass one at most."));
    }
    if let Some(from) = &asked.from {
        let mut fields: Object =
            serde_json::from_str(TextFile::read(&project().readable(from)?)?.body())
                .map_err(|cause| Error::io(format!("read {from}"), cause))?;
        // Its old trace need not fit.
        let exact = fields.shift_remove("exact") == Some(true.into());
        let (playtest, _) = Playtest::parse(&json!(fields).to_string())?;
        return Ok((Playtest { exact, ..playtest }, None));
    }
    if let Some(events) = &asked.events {
        let mut timeline = Timeline::new(ticks_per_second() as f64);
        for (index, event) in events.iter().enumerate() {
            timeline.add(event, |_| Ok(())).map_err(|e| e.within(format!("event {index}")))?;
        }
        let mut playtest = Playtest::new(played_scene(asked.scene_path.clone())?, 0, 0);
        let checked = asked.assertions.iter().filter_map(|check| check.by.or(check.at));
        playtest.frames = checked.fold(timeline.frames(), u64::max);
        playtest.input = readable_input(&timeline.events, playtest.frames);
        return Ok((playtest, None));
    }
    let job = json!(Job::Session { snapshot: asked.snapshot.clone() });
    let job = godot_mcp_protocol::args::into_fields(job);
    let output = games::call(choose_game(asked.game_pid)?, JOB, job).await?;
    let Session { journal, state, needs_window, snapshot } =
        serde_json::from_str(output.json.get()).map_err(|e| Error::io("read the session", e))?;
    let assertion = |(expect, value): (&String, Json)| Assertion {
        expect: expect.clone(),
        equals: Some(value),
        ..Assertion::default()
    };
    let playtest = Playtest {
        input: readable_input(&journal.input, journal.frames),
        assertions: asked.snapshot.iter().zip(snapshot).map(assertion).collect(),
        calls: journal.calls,
        args: journal.args,
        window: needs_window,
        ..Playtest::new(journal.scene, journal.seed, journal.frames)
    };
    Ok((playtest, Some(state)))
}

impl EditorTool for SavePlaytest {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        destination(&self.path)?.vacant(self.overwrite)?;
        cx.release(Hold::Caller);
        let (mut playtest, ending) = source(&self).await?;
        playtest.assertions.extend(self.assertions);
        let was_exact = std::mem::take(&mut playtest.exact);
        playtest.check()?;
        cx.reclaim().await;
        let (runner, saved) = runner(cx).await?;
        let (runner, rehearsed) = (runner.with_timeout(LONGEST_REPLAY)?, playtest.clone());
        let (played, diverged_at) =
            supervise(cx, runner, move |runner, _| runner.rehearse(&rehearsed)).await?;
        if let Some(failure) = played.failures.iter().find(|f| f.cause == Cause::Invalid) {
            return Err(Error::argument(&failure.message).hint("Nothing was saved."));
        }

        playtest.trace = played.trace.clone();
        playtest.exact = self.exact.unwrap_or(was_exact || playtest.assertions.is_empty());
        // A run that was cut short leaves no trace to be held to.
        playtest.exact &= playtest.check().is_ok();
        let note = match diverged_at {
            Some(_) => Some(
                "Two replays differ: the game reseeds itself, or uses the wall clock or threads.",
            ),
            None if ending.is_some_and(|state| state != played.state) => Some(
                "The replay ends otherwise than the session. It has no window and an empty user://, and sees the files as they are now.",
            ),
            None => None,
        };
        cx.reclaim().await;
        let path = destination(&self.path)?.vacant(self.overwrite)?;
        cx.edit.write_file(&path, in_style_of(&path, &playtest.to_text()))?;
        let case = Case { diverged_at, ..Case::of("", played, Default::default()) };
        let mut replay = case.to_json();
        replay.as_object_mut().map(|fields| fields.shift_remove("method"));
        let reply =
            json!({"path": path.as_str(), "frames": playtest.frames, "repeats": note.is_none()});
        Ok(reply
            .with("replay", replay)
            .with("exact", playtest.exact)
            .with("note", note)
            .with("saved", saved))
    }
}
