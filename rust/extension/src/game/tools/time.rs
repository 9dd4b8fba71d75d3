//! Steps, freezes and resumes the game.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;
use godot_mcp_protocol::catalog::runtime::{
    GetGameState, PauseGame, ResumeGame, SetGameSpeed, StepGame,
};
use godot_mcp_protocol::input::schedule;
use godot_mcp_protocol::limits::{STEP_FRAMES, STEP_WATCHES};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Object, Result, json};

use super::screenshot::Moments;
use super::{Cx, GameTool, LiveTool, PLAY_IN_A_WINDOW, take_errors};
use crate::engine;
use crate::game::expression::Expression;
use crate::game::step::{Stop, advance};
use crate::game::watch::Watch;
use crate::game::{World, clock, journal, window, world};

/// A step gives its reply before the call's time limit would lose it.
const LONGEST_STEP: Duration = Duration::from_secs(100);

fn how_to_go_on(frames_left: u64) -> String {
    format!(
        "A step ends after {} seconds. Step again with frames {frames_left} and any input that is \
         still to be held. Headless lockstep is fastest.",
        LONGEST_STEP.as_secs()
    )
}

impl GameTool for StepGame {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let frames = self.frames.unwrap_or(if self.until.is_some() { 600 } else { 1 });
        if frames > STEP_FRAMES || self.watch.len() > STEP_WATCHES {
            let message = format!("A step takes {STEP_FRAMES} frames and {STEP_WATCHES} watches.");
            return Err(Error::new(Code::TooLarge, message).hint("Ask for fewer."));
        }
        let input = schedule(&self.input, frames)?;
        let until = self.until.as_deref().map(Expression::parse).transpose()?;
        let mut watches: Vec<Watch> =
            self.watch.iter().map(|text| Watch::new(text)).collect::<Result<_>>()?;
        let mut moments = Moments::new(self.screenshots.unwrap_or(0), frames)?;
        let (scene, deadline) = (world::scene_path(), Instant::now() + LONGEST_STEP);

        let observe = |ran: u64| {
            watches.iter_mut().for_each(Watch::sample);
            moments.observe(ran);
            match until.as_ref().map(Expression::evaluate).transpose() {
                Err(error) => return ControlFlow::Break(Err(error)),
                // What holds already, such as standing on the floor, is meant to come about anew.
                Ok(Some(value)) if ran > 0 && value.booleanize() => {
                    return ControlFlow::Break(Ok("until"));
                }
                Ok(_) if ran == 0 => clock::freeze(),
                Ok(_) => {}
            }
            match ran < frames && Instant::now() > deadline {
                true => ControlFlow::Break(Ok("time_limit")),
                false => ControlFlow::Continue(()),
            }
        };
        let (ran, stop) = advance(frames, input, observe).await?;
        let (stopped, failure) = match stop {
            Stop::Frames => ("frames", None),
            Stop::Quit => ("quit", None),
            Stop::Asked(Ok(reason)) => (reason, None),
            Stop::Asked(Err(error)) if ran == 0 => return Err(error),
            Stop::Asked(Err(error)) => ("until_failed", Some(error.message)),
        };

        let budget = || Budget::share(2 * watches.len());
        let watched = watches.iter().map(|w| (w.expression.text.clone(), w.summary(budget())));
        let mut reply = json!({"frames": ran, "stopped": stopped, "frame": clock::frame()});
        if until.is_some() {
            reply["until_met"] = (stopped == "until").into();
        }
        if stopped != "quit" {
            reply = reply.with("screenshot", moments.finish(ran, cx)?);
        }
        let note = match clock::is_lockstep() {
            _ if stopped == "time_limit" => Some(how_to_go_on(frames - ran)),
            true => window::missed_screen(PLAY_IN_A_WINDOW),
            false => {
                super::once("Not played in lockstep: steps take real time and may not repeat.")
                    .map(String::from)
            }
        };
        Ok(reply
            .with("until_error", failure)
            .with("watch", watched.collect::<Object>())
            .with("scene", Some(world::scene_path()).filter(|now| *now != scene))
            .with("tree_paused", engine::tree().is_paused())
            .with("errors", take_errors())
            .with("note", note))
    }
}

impl GameTool for PauseGame {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        clock::freeze();
        Ok(json!({"paused": true, "frame": clock::frame()}))
    }
}

impl GameTool for ResumeGame {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        clock::resume();
        Ok(json!({"paused": false}).with("tree_paused", engine::tree().is_paused()))
    }
}

impl GameTool for SetGameSpeed {
    const INTERVENES: bool = true;

    async fn run(self, _: &mut Cx) -> Result<Json> {
        if self.time_scale < 0.0 {
            return Err(
                Error::argument("time_scale cannot be negative.").hint("1 is normal speed.")
            );
        }
        let mut engine = Engine::singleton();
        let old = engine.get_time_scale();
        engine.set_time_scale(self.time_scale);
        Ok(json!({"old_time_scale": old, "new_time_scale": engine.get_time_scale()}))
    }
}

impl LiveTool for GetGameState {
    fn read(self, _: &World) -> Result<Json> {
        if engine::is_editor() {
            let is_playing = crate::editor::interface().is_playing_scene();
            return Ok(json!({"is_playing": is_playing, "is_paused": false}));
        }
        let (engine, tree_paused) = (Engine::singleton(), engine::tree().is_paused());
        let state = json!({
            "is_playing": true,
            "is_paused": clock::is_frozen() || tree_paused,
            "mode": if clock::is_lockstep() { "lockstep" } else { "realtime" },
            "active_scene": world::scene_path(),
            "frame": clock::frame(),
            "ticks_per_second": engine.get_physics_ticks_per_second(),
            "time_scale": engine.get_time_scale(),
            "fps": engine.get_frames_per_second(),
            "process_frames": engine.get_process_frames(),
            "game_pid": std::process::id(),
        });
        Ok(state
            .with("frozen", clock::is_frozen())
            .with("tree_paused", tree_paused)
            .with("seed", journal::read(|journal| journal.seed)))
    }
}

#[cfg(test)]
mod tests {
    use godot_mcp_protocol::catalog::Tool;

    use super::*;

    #[test]
    fn the_time_limit_is_told_before_and_after() {
        let seconds = format!("{} seconds", LONGEST_STEP.as_secs());
        assert!(StepGame::spec().description().contains(&seconds));
        assert!(how_to_go_on(185).contains(&format!("{seconds}. Step again with frames 185")));
    }
}
