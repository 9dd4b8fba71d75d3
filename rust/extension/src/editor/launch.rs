//! Starts games through the editor's own Run command, with the agent inside.

use std::cell::RefCell;

use godot::classes::Os;
use godot::prelude::*;
use godot_mcp_project::disk;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::json;
use godot_mcp_protocol::wire::{GAME_VARIABLE, GameLaunch, encode};

use super::{host, quirks};
use crate::bridge::games::games;
use crate::classes;
use crate::engine::{self, project};
use crate::log::log;

const BOOT: &str = "res://addons/godot_mcp/game_boot.gd";

thread_local! {
    /// The arguments of the game that a tool is starting right now.
    static REQUESTED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

pub fn play(scene: &str, headless: bool) {
    // An error would otherwise freeze the game in the debugger, where nobody is looking.
    let mut arguments = vec!["--ignore-error-breaks".to_owned()];
    arguments.extend(headless.then(|| "--headless".to_owned()));
    REQUESTED.set(Some(arguments));
    quirks::play_with_arguments(scene, headless, agent_arguments);
    REQUESTED.take();
}

/// Readies the editor for a game that is about to start, and gives the arguments that it needs.
pub fn agent_arguments() -> Vec<String> {
    let Some(host) = host() else { return Vec::new() };
    let requested = REQUESTED.take();
    games().clear();
    log().forget(LogSource::Game);
    // In the environment, since other users can read a command line.
    let launch = GameLaunch { url: host.bridge.game_url().to_owned(), owned: requested.is_some() };
    Os::singleton().set_environment(GAME_VARIABLE, &encode(&launch));
    let boot = boot_script().map(|script| ["--script".to_owned(), script]);
    boot.into_iter().flatten().chain(requested.unwrap_or_default()).collect()
}

/// The script that brings the agent in. It becomes the main loop, so it must extend the project's.
/// `None` if that is a class which GDScript cannot extend.
pub fn boot_script() -> Option<String> {
    let main_loop = engine::setting_text("application/run/main_loop_type");
    if matches!(&*main_loop, "" | "SceneTree") {
        return Some(BOOT.to_owned());
    }
    let is_foreign = classes::script_path(&main_loop).is_some_and(|path| !path.ends_with(".gd"));
    if is_foreign || !classes::extends(&main_loop, "SceneTree") {
        return None;
    }
    let script = project().resolve(".godot/godot_mcp/game_boot.gd").ok()?;
    let source = format!(
        "extends {main_loop}\nvar _mcp_agent: Object = preload({}).start_agent()\n",
        json!(BOOT)
    );
    disk::make_parents(script.absolute())
        .and_then(|_| disk::write(script.absolute(), source.as_bytes()))
        .ok()?;
    Some(script.to_string())
}
