//! Starts and stops the game.

use godot::classes::Os;
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::catalog::runtime::Mode;
use godot_mcp_protocol::catalog::scene::{PlayScene, StopScene};
use godot_mcp_protocol::log::{Kind, Record};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::project::MAIN_SCENE;
use super::relay::last_output;
use super::scene::save_all;
use super::tests::ticks_per_second;
use crate::bridge::games::{self, Phase, games};
use crate::dispatch::{Hold, until};
use crate::editor::{Cx, interface, launch, scripts, tabs};
use crate::{engine, log};

const NO_AGENT: &str =
    "The project's main loop is not GDScript, so the game cannot be read or controlled.";

/// A scene's file, or the project's main scene for `main`.
pub(super) fn scene_or_main(path: &str) -> Result<ResPath> {
    if !path.eq_ignore_ascii_case("main") {
        return tabs::resolve(path);
    }
    match &*engine::setting_text(MAIN_SCENE) {
        "" => Err(Error::new(Code::NoScene, "The project has no main scene.")
            .hint(format!("Pass a scene_path, or set {MAIN_SCENE}."))),
        main => tabs::resolve(main),
    }
}

impl EditorTool for PlayScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = match self.scene_path.as_deref().map(str::trim) {
            None | Some("" | "current") => cx.scene_path()?,
            Some(path) => path.to_owned(),
        };
        let scene = scene_or_main(&scene)?;
        // The editor's Run command saves too, and would write over an outside edit.
        for open in tabs::all() {
            tabs::in_step_with_file(open).await?;
        }
        let mut saved = scripts::unsaved();
        saved.extend(save_all(cx).await?);
        cx.edit.drop_remark("also_saved");

        let lockstep = self.mode == Mode::Lockstep;
        let has_agent = launch::boot_script().is_some();
        if !has_agent && (lockstep || self.seed.is_some() || self.additional) {
            return Err(Error::new(Code::Unsupported, NO_AGENT)
                .hint("Play without mode, seed and additional."));
        }
        let seed = self.seed.or(lockstep.then_some(0));
        let headless = self.headless.unwrap_or_else(engine::is_headless);
        let options = launch::Options { headless, lockstep, seed, user_arguments: self.args };
        let cursor = log::log().cursor();
        let beside = if self.additional && !games::running().is_empty() {
            Some(launch::play_beside(scene.as_str(), options).unwrap_or(0))
        } else {
            launch::stop_all().await;
            launch::play(scene.as_str(), options);
            None
        };
        let is_alive = || match beside {
            Some(pid) => pid > 0 && Os::singleton().is_process_running(pid as i32),
            None => interface().is_playing_scene(),
        };
        if !is_alive() {
            return Err(Error::new(Code::Failed, "The editor did not start the game.")
                .hint("See the editor for a dialog or a failed build."));
        }
        // Run saves scripts only by the user's settings, and a game beside others does without it.
        let unsaved = scripts::unsaved();
        saved.retain(|file| !unsaved.contains(file));
        let reply = json!({"scene_path": scene.as_str()})
            .with("saved", saved)
            .with("seed", seed)
            .with("ticks_per_second", Some(ticks_per_second()).filter(|ticks| *ticks != 60));
        if !has_agent {
            return Ok(reply.with("note", NO_AGENT));
        }

        cx.release(Hold::Caller);
        let started = || {
            let games = games();
            let mut ours = games.iter().filter(|game| beside.is_none_or(|pid| pid == game.pid));
            let game = ours.find(|game| game.phase != Phase::Booting || game.halt.is_some())?;
            Some((game.pid, game.phase, game.halt.clone()))
        };
        until(|| started().is_some() || !is_alive()).await;
        let mut errors = log::problems_since(cursor, LogSource::Game);
        errors.retain(|record| record.entry.kind != Kind::Warning);
        let game = started();
        let has_ended = game.as_ref().is_none_or(|(_, phase, _)| *phase == Phase::Ended);
        let fatal = errors
            .iter()
            .find(|record| record.entry.is_compile_error())
            .or(errors.first().filter(|_| has_ended));
        let listed: Vec<Json> = errors.iter().take(10).map(Record::to_json).collect();
        if let Some(Record { entry, .. }) = fatal {
            match beside {
                Some(pid) if is_alive() => launch::stop(pid),
                Some(_) => {}
                None => launch::stop_all().await,
            }
            return Err(Error::new(
                Code::ScriptError,
                format!(
                    "The game did not start: {} line {}: {}",
                    entry.file, entry.line, entry.message
                ),
            )
            .hint("Mend that and play again.")
            .detail("file", entry.file.as_str())
            .detail("line", entry.line)
            .detail("errors", listed));
        }
        let (pid, _, halt) = game.ok_or_else(|| {
            Error::new(Code::NoGame, "The game was stopped before its first frame.")
                .hint("Play again.")
        })?;
        let reply = reply
            .with("game_pid", pid)
            .with("ended", has_ended)
            .with("last_output", has_ended.then(last_output))
            .with("errors", listed);
        Ok(reply.with("break", halt.map(|halt| json!(games::halted(&halt)))))
    }
}

impl EditorTool for StopScene {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let running = games::running();
        let was_playing = interface().is_playing_scene() || !running.is_empty();
        let named = self.game_pid.filter(|_| !running.is_empty());
        let one = named.map(|pid| games::choose(Some(pid))).transpose()?;
        if let Some(pid) = one.filter(|_| running.len() > 1) {
            launch::stop(pid);
        } else {
            launch::stop_all().await;
        }
        // Until its connection has closed, its last messages may still be on their way.
        until(|| games::running().iter().all(|pid| one.is_some_and(|one| one != *pid))).await;
        Ok(json!({"was_playing": was_playing}))
    }
}
