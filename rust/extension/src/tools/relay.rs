//! Passes calls on to a game, when the bridge could not send them there by itself.

use std::time::{Duration, Instant};

use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::catalog::{GAME_PID, Register, Spec, Tool, place};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object, Result, args};

use super::Handlers;
use crate::bridge::games;
use crate::dispatch::{Hold, until_or};
use crate::editor::{Cx, interface, launch};
use crate::engine;
use crate::game::{LiveTool, World};
use crate::log::log;

impl<T: Tool> Register<T, place::Game> for Handlers {
    fn register(&mut self) {
        self.0.insert(T::spec().name, |cx, args| Box::pin(pass_on(cx, T::spec(), args)));
    }
}

impl<T: LiveTool> Register<T, place::Live> for Handlers {
    fn register(&mut self) {
        self.0.insert(T::spec().name, |cx, args| {
            Box::pin(async move {
                await_launch().await;
                if args.contains_key(GAME_PID) || !games::running().is_empty() {
                    return pass_on(cx, T::spec(), args).await;
                }
                let world = World::edited(cx.view().await.map(|scene| scene.root));
                Ok(args::parse::<T>(args)?.read(&world)?.with("source", "editor"))
            })
        });
    }
}

async fn pass_on(cx: &mut Cx, spec: &Spec, args: Object) -> Result<Json> {
    cx.release(if spec.only_waits { Hold::Nobody } else { Hold::Caller });
    await_launch().await;
    call_game(cx, choose_game(games::named_in(&args))?, spec, args).await
}

/// The game that a call is for. If the last one has ended, the error holds what it said last.
pub(super) fn choose_game(named: Option<u32>) -> Result<u32> {
    games::choose(named).map_err(|error| {
        if games::games().is_empty() || !games::running().is_empty() {
            return error;
        }
        let error = Error::new(Code::NoGame, "No game is running. The last one has ended.")
            .hint("Call play_scene.");
        match last_output() {
            lines if lines.is_empty() => error,
            lines => error.detail("last_output", lines),
        }
    })
}

pub(super) fn last_output() -> Vec<String> {
    const LINES: usize = 5;
    let mut records = log().since(0);
    records.retain(|record| record.source == LogSource::Game);
    let last = &records[records.len().saturating_sub(LINES)..];
    last.iter().map(|record| format!("{:.200}", record.to_line())).collect()
}

/// The user may have pressed Play a moment ago.
async fn await_launch() {
    let is_launching = || games::games().is_empty() && interface().is_playing_scene();
    if is_launching() && engine::version() >= (4, 6) && launch::boot_script().is_some() {
        until_or(Instant::now() + Duration::from_secs(10), || !is_launching()).await;
    }
}

/// The game's reply. Its pictures become the call's.
pub(super) async fn call_game(cx: &mut Cx, pid: u32, spec: &Spec, args: Object) -> Result<Json> {
    let output = games::call(pid, spec.name, args).await?;
    cx.images.extend(output.images);
    serde_json::from_str(output.json.get()).map_err(|error| {
        Error::new(Code::TooLarge, format!("The game's reply cannot be read: {error}."))
            .hint("Ask for a part of it.")
    })
}
