//! Breakpoints, and games that the user starts.

use godot_mcp_e2e::process::is_running;

use crate::support::*;

tests! {
    own: a_breakpoint_is_reported_and_stepped, the_users_game_is_reached_and_its_errors_told,
        an_endless_loop_can_be_paused, no_game_outlives_the_editor;
}

fn debug(t: &Stage, action: &str) -> Json {
    t.ok("debug_game", json!({"action": action}))
}

fn break_at(t: &Stage, part: &str) -> usize {
    let line = yard_line(part);
    t.ok(
        "debug_game",
        json!({"action": "set_breakpoint", "script_path": "~/yard.gd", "line": line}),
    );
    line
}

fn a_breakpoint_is_reported_and_stepped(t: &Stage) {
    t.yard(lockstep());
    let blank = json!({"action": "set_breakpoint", "script_path": "~/yard.gd", "line": 3});
    t.err("debug_game", blank, "invalid_argument");
    let line = break_at(t, "add_score(5)");
    let step = json!({"frames": 50, "input": [{"action": "ui_accept", "at": 3}]});
    for (tool, args) in [
        ("step_game", step),
        ("simulate_key_press", json!({"key": "A"})),
        ("get_game_state", json!({})),
        ("take_screenshot", json!({"viewport": "game"})),
        ("profile_game", json!({})),
    ] {
        let error = t.err(tool, args, "debugger_break");
        assert_has(&error, json!({"file": "~/yard.gd", "line": line}));
        assert_holds(&error["stack"], "_physics_process");
        assert_holds(&error["hint"], "debug_game");
    }
    assert_holds(&t.status()["game"]["break"], "yard.gd");
    assert_has(
        &debug(t, "status"),
        json!({"state": "break", "members": {"ticks": 4, "player": "Player"}}),
    );
    assert_has(
        &debug(t, "step_into"),
        json!({"line": yard_line("var doubled"), "locals": {"points": 5}}),
    );
    assert_has(
        &debug(t, "step_over"),
        json!({"line": yard_line("score +="), "locals": {"doubled": 10}}),
    );
    t.gives("debug_game", json!({"stack_frame": 1}), json!({"line": line}));
    assert_has(&debug(t, "step_out"), json!({"line": line + 1}));
    assert_has(&debug(t, "continue"), json!({"state": "running"}));
    assert_eq!(t.eval("[s.ticks, s.score]"), json!([4, 5]));

    assert_has(&debug(t, "clear_breakpoint"), json!({"breakpoints": []}));
    t.step(json!({"frames": 3, "input": [{"action": "ui_accept", "at": 1}]}));
    assert_eq!(t.eval("s.score"), 10);
    t.ok("stop_scene", json!({}));
    let line = break_at(t, "add_body(player");
    assert_has(&t.yard(lockstep())["break"], json!({"line": line}));
    debug(t, "continue");
    assert_has(&t.step(json!({})), json!({"frame": 1}));
}

fn the_users_game_is_reached_and_its_errors_told(t: &Stage) {
    t.editor.expect_error("explode");
    t.yard(json!({}));
    t.ok("stop_scene", json!({}));
    let headless = json!({"setting_path": "editor/run/main_run_args", "value": "--headless"});
    t.ok("set_project_setting", headless);
    t.user("await user.frames()\nEditorInterface.play_current_scene()");
    t.gives("get_game_state", json!({}), json!({"is_playing": true, "source": "game"}));
    t.step(json!({"frames": 6, "input": [{"action": "ui_right"}]}));
    assert_has(&t.eval("round(s.player.position.x)"), json!(30));

    let error = t.err("step_game", json!({"input": [{"action": "ui_end"}]}), "debugger_break");
    assert_has(&error, json!({"file": "~/yard.gd", "line": yard_line("explode")}));
    assert_holds(&error["message"], "explode");
    debug(t, "continue");
    t.ok("resume_game", json!({}));
    t.ok("stop_scene", json!({}));
}

fn an_endless_loop_can_be_paused(t: &Stage) {
    let source = "extends Node2D\n\nfunc spin() -> void:\n\tprint(\"spinning\")\n\twhile true:\n\t\tOS.delay_usec(1)\n";
    t.script(".", "~/main.gd", source);
    t.ok("play_scene", json!({}));
    let stuck = t.client.send("call_function", json!({"node_path": ".", "method": "spin"}));
    let other = t.another("rescuer");
    other.logged("spinning");
    assert_holds(&debug(&other, "pause")["stack"], "in spin");
    assert_eq!(t.client.receive(stuck).unwrap_err()["code"], "debugger_break");
    t.ok("stop_scene", json!({}));
}

fn no_game_outlives_the_editor(t: &Stage) {
    let pids = [(); 2]
        .map(|()| t.yard(json!({"mode": "lockstep", "additional": true}))["game_pid"].take());
    t.user("EditorInterface.set_plugin_enabled('godot_mcp', false)");
    for pid in pids {
        t.wait_until("the game to end", || !is_running(pid.as_u64().unwrap() as u32));
    }
}
