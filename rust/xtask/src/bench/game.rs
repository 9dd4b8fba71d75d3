//! Rows for playing a game: launching, reading, stepping and seeing it.

use anyhow::{Context, Result, ensure};
use godot_mcp_e2e::{Json, Launch, json};

use super::row::{beside, sample, sample_at_random_moments, timed};
use super::session::Focus::{self, Unfocused};
use super::session::{Bench, Desk, SCENE, Session, Sessions, Side};
use super::table::{ENGINE, PEER, Row, Table};

const RUNNER: &str = include_str!("runner.tscn");

pub fn rows(bench: &Bench, table: &mut Table) {
    for desk in Desk::ALL {
        let sessions = Sessions::new(bench, desk, RUNNER.to_owned());
        let both = |measure: &dyn Fn(&Game) -> Result<Vec<f64>>| {
            sessions.both(|session| {
                let game = Game(session);
                game.set_run_arguments(if desk.has_window { "" } else { "--headless" })?;
                let samples = measure(&game);
                game.stop().and(samples)
            })
        };
        let row = |work, target: f64| {
            Row::new(
                desk.name(work),
                PEER,
                if desk.is_headless_and(Unfocused) { target } else { 2.0 },
            )
        };
        table.add(row("Read a value from the game", 100.0), || {
            both(&|game| read_value(game, desk.focus))
        });
        table.add(row("Step the game one frame", 50.0), || both(&|game| step(game, 1, 15)));
        if desk.focus != Unfocused {
            continue;
        }
        table.add(row("Launch the game to its first read", 2.0), || both(&launch));
        table.add(row("Play 10 s of the game", 25.0), || both(&|game| step(game, 600, 2)));
        if desk.has_window {
            table.add(Row::new(desk.name("Floor of launching the game"), ENGINE, None), || {
                let plain = bench.session_in(desk.launch(), Side::PluginOff, desk.focus, RUNNER)?;
                let floor = launch_by_hand(&Game(&plain))?;
                drop(plain);
                Ok([launch(&Game(sessions.of(Side::Ours)?))?, floor])
            });
            table.add(row("Screenshot of the game", 2.0), || both(&screenshot));
            table.add(
                Row::new(desk.name("Spread of three game runs"), PEER, 1.0).unit("px"),
                || both(&spread),
            );
        }
    }
    table.add(Row::new("A game's frame with an idle agent", "No addon", 0.99).unit("µs"), || {
        beside(Side::PluginOff, |side| {
            idle_frame(&Game(&bench.session_in(Launch::headless(), side, Unfocused, RUNNER)?))
        })
    });
}

struct Game<'a>(&'a Session);

impl Game<'_> {
    fn set_run_arguments(&self, arguments: &str) -> Result<()> {
        let set = format!("ProjectSettings.set_setting('editor/run/main_run_args', '{arguments}')");
        self.0.editor.user(&format!("{set}\nProjectSettings.save()\nawait user.frames()")).map(drop)
    }

    fn call(&self, ours: (&str, Json), peers: (&str, Json)) -> Result<Json> {
        let (tool, args) = if self.0.side == Side::Peer { peers } else { ours };
        self.0.call(tool, args)
    }

    /// Returns once the game has answered.
    fn play(&self, frozen: bool) -> Result<()> {
        let mode = if frozen { "lockstep" } else { "realtime" };
        let said = || self.0.editor.output().matches("runner is ready").count();
        let before = said();
        self.call(
            ("play_scene", json!({"scene_path": SCENE, "mode": mode})),
            ("godot_editor_edit", json!({"action": "run", "scene_path": SCENE, "frozen": frozen})),
        )?;
        // The peer stalls for many seconds on a call that comes before its game is ready and connected.
        if self.0.side == Side::Peer {
            self.0.editor.wait_for("the game", || Ok((said() > before).then_some(())))?;
            self.0.editor.user(AWAIT_DEBUGGER)?;
        }
        self.ticks().map(drop)
    }

    fn stop(&self) -> Result<()> {
        self.call(("stop_scene", json!({})), ("godot_editor_edit", json!({"action": "stop"})))?;
        self.0.editor.user("await user.get_tree().create_timer(0.5).timeout").map(drop)
    }

    fn read(&self, node: &str, variable: &str) -> Result<f64> {
        let source = format!("return tree.current_scene.get_node('{node}').{variable}");
        let reply = self.call(
            ("get_variable_value", json!({"node_path": node, "variable": variable})),
            ("godot_exec", json!({"action": "run", "source": source})),
        )?;
        let value = reply.get("value").or(reply.get("result")).and_then(Json::as_f64);
        value.with_context(|| format!("No {variable} in {reply}"))
    }

    fn ticks(&self) -> Result<f64> {
        self.read(".", "ticks")
    }

    /// Runs `frames` ticks with right held.
    fn step(&self, frames: u32) -> Result<()> {
        let milliseconds = frames * 1000 / 60;
        let held = json!([{"action_name": "ui_right", "start_ms": 0, "duration_ms": milliseconds}]);
        // The peer counts drawn frames, which are ticks only at 60 frames a second.
        let peers = match frames {
            1 => json!({"action": "step", "frames": 1}),
            _ => json!({"action": "step", "duration_ms": milliseconds, "inputs": held}),
        };
        let ours = json!({"frames": frames, "input": [{"action": "ui_right"}]});
        self.call(("step_game", ours), ("godot_game_time", peers)).map(drop)
    }
}

const AWAIT_DEBUGGER: &str = "\
var plugin := EditorDebuggerPlugin.new()
user.add_debugger_plugin(plugin)
while not plugin.get_session(0).is_active():
\tawait user.get_tree().process_frame
user.remove_debugger_plugin(plugin)";

fn launch(game: &Game) -> Result<Vec<f64>> {
    sample(5, |_| {
        let ((), time) = timed(|| game.play(false))?;
        game.stop().map(|()| time)
    })
}

/// From the editor's own Run command to the end of the game's first frame.
fn launch_by_hand(game: &Game) -> Result<Vec<f64>> {
    const RESULT: &str = "res://first_frame.txt";
    game.set_run_arguments("-- --time-start")?;
    let editor = &game.0.editor;
    let run = format!(
        "await user.get_tree().create_timer(1).timeout
var start := Time.get_unix_time_from_system()
EditorInterface.play_custom_scene('{SCENE}')
return start"
    );
    sample(5, |_| {
        editor.sandbox().write(RESULT, "")?;
        let start = editor.user(&run)?.as_f64().context("The editor gave no time")?;
        let drawn: f64 =
            editor.wait_for("a frame", || Ok(editor.sandbox().read(RESULT)?.parse().ok()))?;
        Ok((drawn - start) * 1000.0)
    })
}

fn read_value(game: &Game, focus: Focus) -> Result<Vec<f64>> {
    game.play(false)?;
    let mut seen = Vec::new();
    let times = sample_at_random_moments(focus, 21, |_| {
        let (ticks, time) = timed(|| game.ticks())?;
        seen.push(ticks);
        Ok(time)
    })?;
    // A focused pause is shorter than a tick.
    let is_in_order = seen.is_sorted_by(|a, b| a < b || (a == b && focus != Unfocused));
    ensure!(is_in_order && seen.first() < seen.last(), "The game's ticks were {seen:?}.");
    Ok(times)
}

fn step(game: &Game, frames: u32, count: u32) -> Result<Vec<f64>> {
    game.play(true)?;
    sample(count, |_| {
        let before = game.ticks()?;
        let ((), time) = timed(|| game.step(frames))?;
        let ran = game.ticks()? - before;
        let slack = if game.0.side == Side::Peer { 2.0 + f64::from(frames) / 20.0 } else { 0.0 };
        ensure!((ran - f64::from(frames)).abs() <= slack, "{ran} ticks ran, not {frames}.");
        Ok(time)
    })
}

fn screenshot(game: &Game) -> Result<Vec<f64>> {
    game.play(true)?;
    let (tool, args) = match game.0.side {
        Side::Peer => ("godot_editor_read", json!({"action": "screenshot_game", "max_width": 900})),
        _ => ("take_screenshot", json!({"viewport": "game", "width": 900})),
    };
    let client = &game.0.client;
    sample_at_random_moments(Unfocused, 10, |_| {
        let (reply, time) = timed(|| Ok(client.receive(client.send(tool, args.clone()))))?;
        let images = reply.map(|reply| reply.images).unwrap_or_default();
        ensure!(images.first().is_some_and(|png| png.starts_with(b"\x89PNG")), "No PNG came back.");
        Ok(time)
    })
}

fn spread(game: &Game) -> Result<Vec<f64>> {
    let mut ends = Vec::new();
    for _ in 0..3 {
        game.play(true)?;
        game.step(77)?;
        ends.push(game.read("Player", "position.x")?);
        game.stop()?;
    }
    ends.sort_by(f64::total_cmp);
    ensure!(ends[0] > 0.0, "The player did not move.");
    ensure!(game.0.side == Side::Peer || ends[0] == ends[2], "The runs ended at {ends:?}.");
    Ok(vec![ends[2] - ends[0]])
}

/// Frames of under a millisecond, back to back, in a game that the user starts. Each run's time is
/// divided by that of its own script work, which cancels the drift of the processor's speed.
fn idle_frame(game: &Game) -> Result<Vec<f64>> {
    const RESULT: &str = "res://frame_share.txt";
    game.set_run_arguments("--headless --fixed-fps 60 -- --time-frames")?;
    let editor = &game.0.editor;
    sample(7, |_| {
        editor.sandbox().write(RESULT, "")?;
        editor.user(&format!("EditorInterface.play_custom_scene('{SCENE}')"))?;
        editor.wait_for("the frame time", || Ok(editor.sandbox().read(RESULT)?.parse().ok()))
    })
}
