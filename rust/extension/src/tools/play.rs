//! Starts and stops the game.

use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::catalog::scene::{PlayScene, StopScene};
use godot_mcp_protocol::log::{Kind, Record};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::project::MAIN_SCENE;
use super::scene::save_all;
use crate::bridge::games::{Phase, games};
use crate::dispatch::{Hold, until};
use crate::editor::{Cx, interface, launch, scripts, tabs};
use crate::{engine, log};

impl EditorTool for PlayScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = match self.scene_path.as_deref().map(str::trim) {
            None | Some("" | "current") => cx.scene_path()?,
            Some(main) if main.eq_ignore_ascii_case("main") => {
                Some(engine::setting_text(MAIN_SCENE)).filter(|s| !s.is_empty()).ok_or_else(
                    || {
                        Error::new(Code::NoScene, "The project has no main scene.")
                            .hint(format!("Pass a scene_path, or set {MAIN_SCENE}."))
                    },
                )?
            }
            Some(path) => path.to_owned(),
        };
        let scene = tabs::resolve(&scene)?;
        // The editor's Run command saves too, and would write over an outside edit.
        for open in tabs::all() {
            tabs::in_step_with_file(open).await?;
        }
        let mut saved = scripts::unsaved();
        saved.extend(save_all(cx).await?);
        cx.edit.take_remarks();

        interface().stop_playing_scene();
        let cursor = log::log().cursor();
        launch::play(scene.as_str(), self.headless.unwrap_or_else(engine::is_headless));
        if !interface().is_playing_scene() {
            return Err(Error::new(Code::Failed, "The editor did not start the game.")
                .hint("See the editor for a dialog or a failed build."));
        }
        let reply = json!({"scene_path": scene.as_str()}).with("saved", saved);
        if launch::boot_script().is_none() {
            return Ok(reply.with(
                "note",
                "The project's main loop is not GDScript, so the game's output cannot be read.",
            ));
        }

        cx.release(Hold::Caller);
        let started = || games().iter().find(|game| game.phase != Phase::Booting).cloned();
        until(|| started().is_some() || !interface().is_playing_scene()).await;
        let mut errors = log::problems_since(cursor, LogSource::Game);
        errors.retain(|record| record.entry.kind != Kind::Warning);
        let game = started();
        let has_ended = game.as_ref().is_none_or(|game| game.phase == Phase::Ended);
        let fatal = errors
            .iter()
            .find(|record| record.entry.is_compile_error())
            .or(errors.first().filter(|_| has_ended));
        let listed: Vec<Json> = errors.iter().take(10).map(Record::to_json).collect();
        if let Some(Record { entry, .. }) = fatal {
            interface().stop_playing_scene();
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
        let game = game.ok_or_else(|| {
            Error::new(Code::NoGame, "The game was stopped before its first frame.")
                .hint("Play again.")
        })?;
        Ok(reply.with("game_pid", game.pid).with("ended", has_ended).with("errors", listed))
    }
}

impl EditorTool for StopScene {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let was_playing = interface().is_playing_scene();
        interface().stop_playing_scene();
        // Until its connection has closed, its last messages may still be on their way.
        until(|| !was_playing || games().iter().all(|game| game.phase == Phase::Ended)).await;
        Ok(json!({"was_playing": was_playing}))
    }
}
