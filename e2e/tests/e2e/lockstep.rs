//! Stepping a game exactly, freezing it, and running several.

use godot_mcp_e2e::Client;
use godot_mcp_e2e::process::is_running;

use crate::support::*;

tests! {
    shared: a_held_action_moves_exactly, until_and_watch_tell_what_happened,
        a_bad_step_runs_nothing, errors_and_the_end_of_the_game_are_reported,
        a_realtime_game_freezes_and_steps, several_games_keep_apart, calls_keep_their_order,
        a_replaced_game_never_stops_the_next, the_agent_outlives_scenes_and_pauses,
        expressions_take_lambdas_and_type_tests, navigation_waits_for_no_thread,
        an_action_reaches_what_only_hears_keys;
    own: an_unusual_tick_rate_is_told;
    windowed: runs_repeat_with_and_without_a_window;
}

fn a_held_action_moves_exactly(t: &Stage) {
    t.yard(lockstep());
    assert_has(&t.eval("[s.ticks, s.frames, s.get_node('Crate0').position.y]"), json!([0, 0, 300]));
    let reply = t.step(json!({"frames": 60, "input": [{"action": "ui_right"}]}));
    assert_has(&reply, json!({"frames": 60, "stopped": "frames", "frame": 60, "errors": null}));
    assert_has(&t.eval("[s.ticks, s.frames, round(s.player.position.x)]"), json!([60, 60, 300]));
    t.step(json!({"frames": 20, "input": [{"action": "ui_left", "at": 10, "frames": 3}]}));
    assert_has(&t.eval("round(s.player.position.x)"), json!(285));
    assert_eq!(t.eval("s.edges"), json!({"physics": 1, "process": 1, "released": 1}));
    let state = json!({"mode": "lockstep", "frozen": true, "frame": 80, "seed": 0});
    t.gives("get_game_state", json!({}), state);

    t.ok("resume_game", json!({}));
    t.wait_until("the game to run by itself", || t.eval("s.ticks > 85") == true);
}

fn until_and_watch_tell_what_happened(t: &Stage) {
    t.yard(lockstep());
    let reply = t.step(json!({
        "until": "$Absent and $Absent.visible or $Player.position.x > 99",
        "input": [{"action": "ui_right"}, {"key": "Enter", "at": 4, "frames": 1}],
        "watch": ["score", "scored", "ticks", "$Absent.visible", "Input.is_key_pressed(4194309)"],
    }));
    assert_has(&reply, json!({"frames": 20, "stopped": "until", "until_met": true}));
    let watch = json!({
        "score": {"value": 5, "samples": [[0, 0], [5, 5]]},
        "scored": {"count": 1, "emitted": [[5, [5, "player"]]]},
        "ticks": {"value": 20, "min": 0, "max": 20, "changes": 20},
        "Input.is_key_pressed(4194309)": {"samples": [[0, false], [5, true], [6, false]]},
    });
    assert_has(&reply["watch"], watch);
    assert_holds(&reply["watch"]["$Absent.visible"]["error"], "visible");

    let capped = t.step(json!({"until": "score > 5", "frames": 7}));
    assert_has(&capped, json!({"frames": 7, "stopped": "frames", "until_met": false}));
    assert_has(&t.eval("round(s.player.position.x)"), json!(100));
}

fn a_bad_step_runs_nothing(t: &Stage) {
    t.err("step_game", json!({}), "no_game");
    t.gives("get_game_state", json!({}), json!({"is_playing": false, "source": "editor"}));
    t.yard(lockstep());
    for (args, code) in [
        (json!({"input": [{"action": "ui_rihgt"}]}), "not_found"),
        (json!({"input": [{"key": "Hyper+Q"}]}), "invalid_argument"),
        (json!({"input": [{"joy_axis": 200}]}), "invalid_argument"),
        (json!({"until": "scoer > 1"}), "script_error"),
        (json!({"watch": ["score >"]}), "compile_error"),
        (json!({"frames": 100_001}), "too_large"),
    ] {
        t.err("step_game", args, code);
    }
    assert_eq!(t.eval("[s.ticks, s.heard]"), json!([0, []]));
}

fn errors_and_the_end_of_the_game_are_reported(t: &Stage) {
    t.editor.expect_error("explode");
    t.yard(lockstep());
    let reply = t.step(json!({"frames": 3, "input": [{"action": "ui_end"}]}));
    let place = json!({"file": "~/yard.gd", "line": yard_line("explode")});
    assert_has(&reply, json!({"frames": 3, "errors": [place]}));
    assert_holds(&reply["errors"][0]["stack"], "_physics_process");
    assert_has(&t.step(json!({})), json!({"errors": null}));
    let code = "print(1)\nget_tree().current_scene.hurt(null)";
    let error = t.err("eval_in_game", json!({"code": code}), "script_error");
    assert_has(&error, json!({"line": 2, "output": ["1"]}));

    let code = "await get_tree().create_timer(0.49).timeout\n\
                get_tree().create_timer(1).timeout.connect(get_tree().quit)";
    t.gives("eval_in_game", json!({"code": code}), json!({"frames": 30}));
    let reply = t.step(json!({"frames": 500, "watch": ["score"]}));
    assert_has(&reply, json!({"stopped": "quit", "watch": {"score": {"value": 0}}}));
}

fn a_realtime_game_freezes_and_steps(t: &Stage) {
    t.yard(json!({"args": ["--level", "two words"]}));
    assert_eq!(t.eval("OS.get_cmdline_user_args()"), json!(["--level", "two words"]));
    t.gives("pause_game", json!({}), json!({"paused": true}));
    let ticks = t.eval("s.ticks").as_u64().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(200));
    t.step(json!({"frames": 10, "input": [{"action": "ui_right"}]}));
    let state = t.eval("[s.ticks, round(s.player.position.x), get_tree().paused]");
    assert_has(&state, json!([ticks + 10, 50, false]));
    t.gives("resume_game", json!({}), json!({"paused": false}));
    t.wait_until("the game to go on", || t.eval("s.ticks").as_u64() > Some(ticks + 12));
    assert_eq!(t.eval("Engine.max_physics_steps_per_frame"), 8);
}

fn several_games_keep_apart(t: &Stage) {
    let pids = [1, 2].map(|seed| {
        let reply = t.yard(json!({"mode": "lockstep", "seed": seed, "additional": true}));
        reply["game_pid"].as_u64().unwrap() as u32
    });
    assert_holds(t.err("step_game", json!({}), "invalid_argument"), &pids[1].to_string());
    t.step(json!({"frames": 3, "game_pid": pids[0]}));
    let mut server = t.editor.sandbox().server();
    server.args(["--game-pid", &pids[1].to_string()]);
    let second = Client::start(server, "second player").unwrap();
    assert_has(&second.ok("step_game", json!({"frames": 5})), json!({"frame": 5}));
    t.gives("get_game_state", json!({"game_pid": pids[0]}), json!({"frame": 3, "seed": 1}));

    second.ok("stop_scene", json!({}));
    assert!(!is_running(pids[1]));
    second.err("step_game", json!({}), "no_game");
    assert_has(&t.step(json!({})), json!({"frame": 4}));
    let third = t.yard(json!({"additional": true}))["game_pid"].as_u64().unwrap() as u32;
    t.ok("stop_scene", json!({}));
    assert!(!is_running(pids[0]) && !is_running(third));
}

fn calls_keep_their_order(t: &Stage) {
    t.yard(lockstep());
    let step = || ("step_game", json!({"frames": 40}));
    let calls = [step(), step(), ("play_scene", lockstep()), step(), step(), step()];
    t.pipeline(calls.into_iter());
    assert_eq!(t.eval("s.ticks"), 120);

    let long =
        t.client.send("step_game", json!({"frames": 100_000, "input": [{"action": "ui_left"}]}));
    t.client.cancel(long);
    t.step(json!({}));
    assert_eq!(
        t.eval("[s.ticks < 100000, Input.is_action_pressed('ui_left')]"),
        json!([true, false])
    );
}

fn a_replaced_game_never_stops_the_next(t: &Stage) {
    for _ in 0..8 {
        t.yard(lockstep());
        assert_has(&t.step(json!({"frames": 5})), json!({"frame": 5}));
    }
}

fn the_agent_outlives_scenes_and_pauses(t: &Stage) {
    t.scene("Second", "~/second.tscn");
    t.open("~/main.tscn");
    t.yard(lockstep());
    t.ok("eval_in_game", json!({"code": "get_tree().paused = true"}));
    assert_has(&t.step(json!({"frames": 5})), json!({"frames": 5, "tree_paused": true}));
    assert_eq!(t.eval("s.ticks"), 0);
    t.eval("get_tree().change_scene_to_file('~/second.tscn')");
    let reply = t.step(json!({"until": "name == 'Second'"}));
    assert_has(&reply, json!({"stopped": "until", "scene": "~/second.tscn"}));
}

fn runs_repeat_with_and_without_a_window(t: &Stage) {
    let run = |seed: i64, headless: bool, pause: u64| {
        t.yard(json!({"mode": "lockstep", "seed": seed, "headless": headless}));
        for action in ["ui_right", "ui_left", "ui_right"] {
            std::thread::sleep(std::time::Duration::from_millis(pause));
            t.step(json!({"frames": 37, "input": [{"action": action, "at": 5}]}));
        }
        t.eval("[s.dice, s.frames, s.edges, s.heard, s.get_viewport_rect(), s.get_children().map(func(c): return c.transform)]")
    };
    let first = run(7, true, 0);
    assert_eq!(run(7, false, 150), first);
    assert_ne!(run(8, true, 0)[0], first[0]);
}

fn expressions_take_lambdas_and_type_tests(t: &Stage) {
    t.yard(lockstep());
    let reply = t.step(json!({
        "until": "visible and get_children().any(func(n): return n == $Player and n.position.x > 99 + score)",
        "input": [{"action": "ui_right"}],
        "watch": ["$Player is RigidBody2D", "'late' if visible and ticks > 5 else 'early'"],
    }));
    let watch = json!({
        "$Player is RigidBody2D": {"value": false},
        "'late' if visible and ticks > 5 else 'early'": {"samples": [[0, "early"], [6, "late"]]},
    });
    assert_has(&reply, json!({"frames": 20, "stopped": "until", "watch": watch}));
    let own = "get('ticks') if self is Node2D and is_class('Node2D') else -1";
    assert_has(&t.step(json!({"frames": 1, "watch": [own]}))["watch"][own], json!({"value": 21}));
    let absent = t.err("step_game", json!({"until": "$Plyer.position.x > 1"}), "script_error");
    assert_holds(absent, "no node Plyer");
    t.err("step_game", json!({"until": "ticks 5"}), "compile_error");
    t.editor.expect_error("nowhere");
    let unknown = json!({"until": "[1].any(func(n): return nowhere)"});
    assert_holds(t.err("step_game", unknown, "compile_error"), "not declared");
    t.err("step_game", json!({"until": "[self].any(func(n): return n.nowhere)"}), "script_error");
}

const WALKER: &str = "extends Node2D

var region := NavigationRegion2D.new()
var deep := NavigationServer3D.region_create()

func _ready() -> void:
	var polygon := NavigationPolygon.new()
	polygon.vertices = [Vector2(0, 0), Vector2(90, 0), Vector2(90, 90), Vector2(0, 90)]
	polygon.add_polygon([0, 1, 2, 3])
	region.navigation_polygon = polygon
	add_child(region)

func has_path() -> bool:
	var map := get_world_2d().navigation_map
	return NavigationServer2D.map_get_path(map, Vector2.ONE, Vector2(80, 80), true).size() > 1

func threaded() -> Array:
	return [
		NavigationServer2D.map_get_use_async_iterations(get_world_2d().navigation_map),
		NavigationServer2D.region_get_use_async_iterations(region.get_rid()),
		NavigationServer3D.map_get_use_async_iterations(get_viewport().world_3d.navigation_map),
		NavigationServer3D.region_get_use_async_iterations(deep),
		ProjectSettings.get_setting('navigation/avoidance/thread_model/avoidance_use_multiple_threads'),
	]
";

fn navigation_waits_for_no_thread(t: &Stage) {
    t.script(".", "~/walker.gd", WALKER);
    t.ok("play_scene", json!({}));
    assert_eq!(t.eval("s.threaded()"), json!(vec![true; 5]));
    t.ok("play_scene", lockstep());
    assert_has(&t.step(json!({"until": "has_path()"})), json!({"frames": 1}));
    let assertions = json!([
        {"expect": "threaded()", "equals": vec![false; 5]},
        {"expect": "has_path()", "at": 1},
    ]);
    let save = json!({"path": "~/walk", "assertions": assertions});
    t.gives("save_playtest", save, json!({"repeats": true, "replay": {"status": "pass"}}));
    t.eval("ProjectSettings.save_custom('user://navigation.godot')");
    assert_lacks(t.eval("FileAccess.get_file_as_string('user://navigation.godot')"), "async");
}

const KEYED: &str = "extends Node2D

var done := []

func _ready() -> void:
	var button := Button.new()
	var action := InputEventAction.new()
	action.action = 'ui_home'
	button.shortcut = Shortcut.new()
	button.shortcut.events = [action]
	button.pressed.connect(done.append.bind('button'))
	add_child(button)

func _unhandled_input(event: InputEvent) -> void:
	if event.is_pressed():
		done.append(event.get_class())
";

fn an_action_reaches_what_only_hears_keys(t: &Stage) {
    t.script(".", "~/keyed.gd", KEYED);
    t.ok("play_scene", lockstep());
    let tap = |action: &str| {
        let held = format!("Input.is_action_pressed('{action}')");
        let input = json!([{"action": action, "frames": 2}]);
        let reply = t.step(json!({"frames": 4, "input": input, "watch": [held]}));
        assert_eq!(reply["watch"][&held]["samples"], json!([[0, false], [1, true], [3, false]]));
    };
    tap("ui_home");
    tap("ui_end");
    assert_eq!(t.eval("s.done"), json!(["button", "InputEventAction"]));

    let source = "extends Node2D\n\nvar ends := 0\n\nfunc _unhandled_key_input(event: InputEvent) -> void:\n\
                  \tends += int(event.is_action_pressed('ui_end'))\n";
    t.script(".", "~/ending.gd", source);
    t.ok("play_scene", lockstep());
    tap("ui_end");
    assert_eq!(t.eval("s.ends"), 1);
}

fn an_unusual_tick_rate_is_told(t: &Stage) {
    assert_has(&t.yard(lockstep()), json!({"ticks_per_second": null}));
    let rate = json!({"setting_path": "physics/common/physics_ticks_per_second", "value": 120});
    t.ok("set_project_setting", rate);
    assert_has(&t.yard(lockstep()), json!({"ticks_per_second": 120}));
    t.step(json!({"frames": 120, "input": [{"action": "ui_right"}]}));
    assert_has(&t.eval("round(s.player.position.x)"), json!(300));
}
