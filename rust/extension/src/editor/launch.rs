//! Starts games through the editor's own Run command, with the agent inside.

use std::cell::RefCell;

use godot::classes::Os;
use godot::prelude::*;
use godot_mcp_project::{disk, gdscript};
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::wire::{GAME_VARIABLE, GameLaunch, encode};

use super::{debugger, history, host, interface, quirks, resources, tabs};
use crate::bridge::games::games;
use crate::classes;
use crate::dispatch::next_frame;
use crate::engine::{self, project};
use crate::log::log;

const BOOT: &str = "res://addons/godot_mcp/game_boot.gd";

/// How a tool wants a game run.
pub struct Options {
    pub headless: bool,
    pub lockstep: bool,
    pub seed: Option<i64>,
    pub user_arguments: Vec<String>,
}

thread_local! {
    /// The game that a tool is starting right now.
    static REQUESTED: RefCell<Option<Options>> = const { RefCell::new(None) };
    static UNEMBEDDED: RefCell<Option<quirks::Unembedded>> = const { RefCell::new(None) };
    /// The games that run beside the editor's own, which knows nothing of them.
    static ADDITIONAL: RefCell<Vec<i32>> = const { RefCell::new(Vec::new()) };
}

/// Open scenes must have been saved.
pub fn play(scene: &str, options: Options) {
    REQUESTED.set(Some(options));
    // Saving a scene is also the only way in which the user's edits to resource files get saved.
    let may_save = || history::has_global_step_by_user() && !resources::edited().is_empty();
    let spared = tabs::active().filter(|_| !may_save()).map(quirks::SparedAutosave::new);
    quirks::play_with_arguments(scene, agent_arguments);
    drop(spared);
    REQUESTED.take();
    UNEMBEDDED.take();
}

/// Starts a game and leaves the others running, which the editor's Run command cannot.
pub fn play_beside(scene: &str, options: Options) -> Option<u32> {
    let place = ["--path".into(), engine::project_path(), "--scene".into(), scene.into()];
    let arguments = place.into_iter().chain(prepare(Some(options)));
    let pid = Os::singleton().create_instance(&arguments.map(|a| GString::from(&a)).collect());
    ADDITIONAL.with_borrow_mut(|pids| pids.extend((pid > 0).then_some(pid)));
    pid.try_into().ok()
}

/// Ends every game. A debugger session that ended later would make the editor stop the next one.
pub async fn stop_all() {
    stop_additional();
    if interface().is_playing_scene() {
        debugger::await_session().await;
        interface().stop_playing_scene();
        debugger::patiently(|| debugger::active_sessions().is_empty()).await;
        // The editor acts on a lost connection only in its next frame.
        next_frame().await;
    }
}

fn stop_additional() {
    let mut os = Os::singleton();
    for pid in ADDITIONAL.take() {
        if os.is_process_running(pid) {
            os.kill(pid);
        }
    }
}

/// Ends one of the games.
pub fn stop(pid: u32) {
    ADDITIONAL.with_borrow_mut(|pids| pids.retain(|other| *other != pid as i32));
    Os::singleton().kill(pid as i32);
}

/// Readies the editor for a game that replaces all others, and gives the arguments that it needs.
pub fn agent_arguments() -> Vec<String> {
    stop_additional();
    games().clear();
    log().forget(LogSource::Game);
    let options = REQUESTED.take();
    // Not sooner, since the editor may save the project's settings before it asks for arguments.
    let needs_own_size = options.as_ref().is_some_and(|o| o.lockstep || o.headless);
    UNEMBEDDED.set((needs_own_size && !engine::is_headless()).then(quirks::Unembedded::new));
    prepare(options)
}

fn prepare(options: Option<Options>) -> Vec<String> {
    let Some(host) = host() else { return Vec::new() };
    let launch = GameLaunch {
        url: host.bridge.game_url().to_owned(),
        owned: options.is_some(),
        lockstep: options.as_ref().is_some_and(|options| options.lockstep),
        seed: options.as_ref().and_then(|options| options.seed),
        breakpoints: debugger::with_breakpoints(|all| {
            all.iter().filter(|_| options.is_some()).cloned().collect()
        }),
    };
    // In the environment, since other users can read a command line.
    Os::singleton().set_environment(GAME_VARIABLE, &encode(&launch));
    let mut arguments = boot_script().map_or(Vec::new(), |script| vec!["--script".into(), script]);
    let Some(options) = options else { return arguments };
    // An error would otherwise freeze the game in the debugger, where nobody is looking.
    arguments.push("--ignore-error-breaks".into());
    arguments.extend(options.headless.then(|| "--headless".into()));
    if options.lockstep {
        let ticks = engine::setting_text("physics/common/physics_ticks_per_second");
        arguments.extend(["--fixed-fps".into(), ticks]);
    }
    if !options.user_arguments.is_empty() {
        arguments.push("--".into());
        // The engine turns these back, and 4.5 would split at a space.
        arguments.extend(options.user_arguments.iter().map(|a| a.replace(' ', "%20")));
    }
    arguments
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
    let source = gdscript::boot_source(&main_loop, BOOT);
    disk::write_with_folders(script.absolute(), source.as_bytes()).ok()?;
    Some(script.to_string())
}
