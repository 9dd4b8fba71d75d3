//! Saving sessions and recordings as playtests, replaying them, and random play.

use crate::support::*;

tests! {
    shared: a_session_becomes_a_test_that_notices_a_change, a_reseeded_game_names_the_frame,
        recordings_replay_and_are_saved, a_probe_finds_faults_and_replays_them,
        screenshots_are_compared, an_assertion_may_hold_always;
}

fn run(t: &Stage, path: &str) -> Json {
    let reply = t.ok("run_automated_tests", json!({"test_path": path}));
    reply["results"][0]["methods"][0].clone()
}

fn rewrite(t: &Stage, path: &str, old: &str, new: &str) {
    let text = t.read(path);
    assert_holds(&text, old);
    t.ok("edit_script", json!({"script_path": path, "content": text.replace(old, new)}));
}

fn a_session_becomes_a_test_that_notices_a_change(t: &Stage) {
    const FILE: &str = "~/walk.playtest.json";
    t.yard(json!({}));
    t.err("save_playtest", json!({"path": "~/walk"}), "unsupported");
    t.ok("stop_scene", json!({}));
    t.yard(json!({"mode": "lockstep", "seed": 7}));
    t.step(json!({"frames": 30, "input": [{"action": "ui_right"}]}));
    t.eval("s.add_score(2)");
    t.editor.expect_error("nothing");
    t.err("eval_in_game", json!({"code": "return nothing"}), "compile_error");
    t.ok("eval_in_game", json!({"code": "await get_tree().create_timer(0.09).timeout"}));
    t.step(json!({"frames": 20, "input": [{"key": "Enter", "at": 4, "frames": 2}]}));
    let assertions = json!([
        {"expect": "$Player.position.x > 140", "by": 30},
        {"expect": "scored", "equals": 2},
        {"expect": "score", "equals": 0, "at": 10},
    ]);
    let save = json!({"path": "~/walk", "assertions": assertions, "snapshot": ["dice", "score"]});
    let saved = json!({"path": FILE, "repeats": true, "replay": {"status": "pass"}});
    t.gives("save_playtest", save.clone(), saved);
    t.err("save_playtest", save, "already_exists");
    let text = t.read(FILE);
    assert_holds(&text, "\n\t\t{\"action\":\"ui_right\",\"at\":0,\"frames\":30},\n");
    assert_has(&run(t, FILE), json!({"method": "walk", "status": "pass", "diverged_at": null}));

    t.ok("stop_scene", json!({}));
    rewrite(t, "~/yard.gd", "300 * Input", "240 * Input");
    let line = line_of(&text, "> 140");
    let failure = run(t, FILE);
    let place = json!({"file": FILE, "line": line, "frame": 30, "diverged_at": 1});
    assert_has(&failure, place);
    assert_has(&failure, json!({"status": "fail", "expected": "> 140", "also": null}));
    assert_eq!(failure["actual"].as_f64().unwrap().round(), 120.0);

    let copy = json!({"path": "~/copy", "from": FILE});
    t.gives("save_playtest", copy, json!({"replay": {"status": "fail"}}));
    t.ok("undo", json!({}));
    assert!(!t.exists("~/copy.playtest.json"));
}

fn a_reseeded_game_names_the_frame(t: &Stage) {
    let reseeding = "\tif ticks == 12:\n\t\trandomize()\n\tdice = (dice";
    t.script(".", "~/yard.gd", &YARD.replace("\tdice = (dice", reseeding));
    t.yard(lockstep());
    t.step(json!({"frames": 30}));
    let reply = t.ok("save_playtest", json!({"path": "~/dice"}));
    assert_has(&reply, json!({"repeats": false, "exact": true}));
    // Two checksums agree by chance once in 65,536 frames.
    let is_where_it_reseeds = |frame: &Json| *frame == 12 || *frame == 13;
    assert!(is_where_it_reseeds(&reply["replay"]["diverged_at"]), "{reply}");
    assert_eq!(reply["replay"]["diverged_in"], json!([".:dice"]));
    let failure = run(t, "~/dice.playtest.json");
    assert_holds(&failure["error"], ".:dice");
    assert_has(&failure, json!({"status": "fail", "cause": "diverged"}));
    assert!(is_where_it_reseeds(&failure["frame"]), "{failure}");
}

fn an_assertion_may_hold_always(t: &Stage) {
    t.yard(lockstep());
    t.step(json!({"frames": 20, "input": [{"action": "ui_accept", "at": 14, "frames": 1}]}));
    let assertions = json!([
        {"expect": "ticks < 21", "always": true},
        {"expect": "scored", "equals": 0, "always": true, "by": 14},
        {"expect": "score", "equals": 5, "always": true, "at": 15},
        {"expect": "ticks < 99 and ticks != 7", "always": true},
    ]);
    t.ok("save_playtest", json!({"path": "~/always", "assertions": assertions}));
    let failure = json!({"frame": 7, "expected": "ticks != 7", "actual": 7, "also": null});
    assert_has(&run(t, "~/always.playtest.json"), failure);
}

fn recordings_replay_and_are_saved(t: &Stage) {
    const ENTER: u32 = 4194309;
    let add = |event: Json| json!({"action": "add_event", "event": event});
    t.err("record_test", add(json!({"type": "wait"})), "not_found");
    t.ok("record_test", json!({"action": "start", "test_name": "score"}));
    t.err("record_test", add(json!({"type": "key_press"})), "invalid_argument");
    for event in [
        json!({"type": "key_press", "keycode": ENTER}),
        json!({"type": "wait", "seconds": 0.5}),
        json!({"type": "mouse_click", "x": 5, "y": 5, "button": 2}),
        json!({"type": "action", "action_name": "ui_accept"}),
    ] {
        t.gives("record_test", add(event), json!({"status": "event_added"}));
    }
    t.gives("record_test", json!({"action": "status"}), json!({"recording": true}));
    let events = t.ok("record_test", json!({"action": "stop"}))["events"].take();

    t.yard(lockstep());
    t.gives("replay_test", json!({"events": events}), json!({"status": "pass", "replayed": 4}));
    let state = "[s.score, 'InputEventMouseButton' in s.heard, Input.is_anything_pressed()]";
    assert_eq!(t.eval(state), json!([10, true, false]));
    let flawed = json!({"events": [{"type": "action", "action_name": "fly"}, events[0]]});
    t.gives("replay_test", flawed, json!({"status": "partial", "errors": [{"index": 0}]}));
    assert_eq!(t.eval("s.score"), 15);

    let timed =
        |pressed, delay| json!({"type": "key", "key": "Right", "pressed": pressed, "delay": delay});
    let recorded = json!([timed(true, 0.1), timed(false, 0.5)]);
    for (name, events, expect, equals) in
        [("~/built", events, "score", 10), ("~/recorded", recorded, "$Player.position.x", 150)]
    {
        let assertions = json!([{"expect": expect, "equals": equals, "within": 0.1}]);
        let save = json!({"path": name, "events": events, "scene_path": "~/main.tscn", "assertions": assertions});
        t.gives("save_playtest", save, json!({"replay": {"status": "pass"}}));
    }
}

const FAULTY: &str = "extends Node2D

var hero := CharacterBody2D.new()
var shaky := Node2D.new()
var is_falling := false
var is_leaking := false

func _ready() -> void:
	hero.name = 'Hero'
	shaky.name = 'Shaky'
	add_child(hero)
	add_child(shaky)

func _physics_process(_delta: float) -> void:
	is_falling = is_falling or Input.is_action_pressed('ui_down')
	is_leaking = is_leaking or Input.is_action_pressed('ui_left')
	hero.position.y += 10 * int(is_falling)
	if is_leaking:
		Timer.new()
	if Input.is_action_just_pressed('ui_up'):
		shaky.position.x = NAN
	if Input.is_action_just_pressed('ui_right'):
		get_meta('a', self).explode()
";

fn a_probe_finds_faults_and_replays_them(t: &Stage) {
    t.script(".", "~/faulty.gd", FAULTY);
    let probe = |actions: Json| {
        t.ok("probe_game", json!({"scene_path": "~/main.tscn", "seconds": 12, "actions": actions}))
    };
    assert_has(&probe(json!(["ui_accept"])), json!({"status": "pass", "findings": null}));
    let reply = probe(json!(["ui_left", "ui_right", "ui_up", "ui_down"]));
    let line = FAULTY.lines().count();
    assert_has(entry(&reply["findings"], "cause", "error"), json!({"line": line, "frame": 1}));
    for (cause, part) in
        [("error", "explode"), ("nan", "Shaky"), ("fall", "Hero"), ("leak", "Timer")]
    {
        let finding = entry(&reply["findings"], "cause", cause);
        assert_holds(&finding["error"], part);
        assert_has(finding, json!({"unconfirmed": null}));
        let again = run(t, finding["playtest"].as_str().unwrap());
        assert_has(&again, json!({"cause": cause, "frame": finding["frame"]}));
    }
    let unknown = json!({"scene_path": "~/main.tscn", "actions": ["fly"]});
    t.err("probe_game", unknown, "invalid_argument");
}

fn screenshots_are_compared(t: &Stage) {
    let code = "var image := Image.create_empty(20, 10, false, Image.FORMAT_RGB8)
image.save_png('user://a.png')
image.fill_rect(Rect2i(4, 2, 5, 2), Color.BLUE)
image.save_png('user://b.png')
image.resize(8, 8)
image.save_png('user://c.png')";
    t.ok("execute_script", json!({"code": code}));
    let against = |other: &str| json!({"path_a": "user://a.png", "path_b": other});
    let same = json!({"passed": true, "diff_ratio": 0.0, "diff_path": null});
    t.gives("compare_screenshots", against("user://a.png"), same);
    let unequal = json!({"passed": false, "size_match": false, "diff_ratio": 1.0});
    t.gives("compare_screenshots", against("user://c.png"), unequal);
    t.editor.expect_error("Failed to load image");
    t.err("compare_screenshots", against("~/main.tscn"), "invalid_value");

    let call = t.client.send("compare_screenshots", against("user://b.png"));
    let reply = t.client.receive(call).unwrap();
    let rect = json!({"x": 4, "y": 2, "width": 5, "height": 2});
    assert_has(&reply.json, json!({"passed": false, "diff_ratio": 0.05, "diff_rect": rect}));
    let mut png = png::Decoder::new(std::io::Cursor::new(&reply.images[0])).read_info().unwrap();
    let mut pixels = vec![0; png.output_buffer_size().unwrap()];
    png.next_frame(&mut pixels).unwrap();
    let pixels = pixels.chunks(pixels.len() / 200);
    let red: Vec<usize> = (0..).zip(pixels).filter(|(_, p)| p[1] == 0).map(|(at, _)| at).collect();
    assert_eq!(red, [44, 45, 46, 47, 48, 64, 65, 66, 67, 68]);
}
