//! Makes playtests: from a session, from a recording, and by random play.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use godot_mcp_project::testing::{Case, Finding, failure_json, random_play};
use godot_mcp_project::text::TextFile;
use godot_mcp_project::{ResPath, disk};
use godot_mcp_protocol::catalog::playtests::{ProbeGame, RecordAction, RecordTest, SavePlaytest};
use godot_mcp_protocol::playtest::{
    Assertion, Cause, JOB, Job, Playtest, SUFFIX, Session, readable_input,
};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object, Result, json};

use super::EditorTool;
use super::project::{MAIN_SCENE, in_style_of};
use super::tests::{runner, supervise, ticks_per_second};
use crate::bridge::games;
use crate::dispatch::Hold;
use crate::editor::{Cx, tabs};
use crate::engine::{self, project};
use crate::game::Timeline;

/// How long one replay of a session or of random play may take.
const LONGEST_REPLAY: f64 = 180.0;

thread_local! {
    /// By client: the name and the events of the test that it is building.
    static RECORDINGS: RefCell<HashMap<u64, (String, Vec<Object>)>> = RefCell::default();
}

fn scene_or_main(scene: Option<String>) -> Result<String> {
    let scene = scene.filter(|scene| !scene.is_empty() && !scene.eq_ignore_ascii_case("main"));
    let scene = scene.unwrap_or_else(|| engine::setting_text(MAIN_SCENE));
    if scene.is_empty() {
        return Err(
            Error::new(Code::NoScene, "The project has no main scene.").hint("Pass a scene_path.")
        );
    }
    Ok(tabs::resolve(&scene)?.to_string())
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
        let mut playtest = Playtest::new(scene_or_main(asked.scene_path.clone())?, 0, 0);
        let checked = asked.assertions.iter().filter_map(|check| check.by.or(check.at));
        playtest.frames = checked.fold(timeline.frames(), u64::max);
        playtest.input = readable_input(&timeline.events, playtest.frames);
        return Ok((playtest, None));
    }
    let job = json!(Job::Session { snapshot: asked.snapshot.clone() });
    let job = job.as_object().cloned().unwrap_or_default();
    let output = games::call(games::choose(asked.game_pid)?, JOB, job).await?;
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

impl EditorTool for ProbeGame {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (scene, seconds) = (scene_or_main(self.scene_path)?, self.seconds.unwrap_or(30.0));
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
    disk::make_parents(path.absolute())
        .and_then(|_| disk::write(path.absolute(), text.as_bytes()))
        .map_err(|cause| Error::io(format!("write {path}"), cause))?;
    Ok(failure_json(failure)
        .with("playtest", path.as_str())
        .with("presses", playtest.input.len())
        .with("unconfirmed", !is_confirmed))
}

impl EditorTool for RecordTest {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let idle = || {
            Error::new(Code::NotFound, "No test is being recorded.").hint("Use action start first.")
        };
        let client = cx.client().identity();
        RECORDINGS.with_borrow_mut(|all| match self.action {
            RecordAction::Start => {
                let name = self.test_name.unwrap_or_else(|| "unnamed_test".into());
                all.insert(client, (name.clone(), Vec::new()));
                let message = "Add events with add_event, then stop.";
                Ok(json!({"status": "recording", "test_name": name, "message": message}))
            }
            RecordAction::AddEvent => {
                let (_, events) = all.get_mut(&client).ok_or_else(idle)?;
                let event = self.event.unwrap_or_default();
                Timeline::new(ticks_per_second() as f64).add(&event, |_| Ok(()))?;
                events.push(event);
                Ok(json!({"status": "event_added", "event_count": events.len()}))
            }
            RecordAction::Stop => {
                let (name, events) = all.remove(&client).ok_or_else(idle)?;
                let count = events.len();
                Ok(json!({"status": "stopped", "test_name": name, "event_count": count, "events": events}))
            }
            RecordAction::Status => {
                let own = all.get(&client);
                let count = own.map_or(0, |(_, events)| events.len());
                Ok(json!({"recording": own.is_some(), "event_count": count})
                    .with("test_name", own.map(|(name, _)| name.as_str())))
            }
        })
    }
}
