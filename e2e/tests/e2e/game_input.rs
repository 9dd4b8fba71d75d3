//! Input of every kind, the game's controls, and the input map.

use crate::support::*;

tests! {
    shared: every_kind_reaches_callbacks_and_polling, single_events_act_in_real_time,
        a_recording_replays, controls_are_listed_and_clicked, text_drag_and_wheel_reach_controls,
        mapped_input_works_in_the_next_run, a_crowded_screen_is_filtered_and_clicked;
}

fn every_kind_reaches_callbacks_and_polling(t: &Stage) {
    t.yard(lockstep());
    for (cue, class, polled) in [
        (
            json!({"action": "ui_up", "strength": 0.5}),
            "Action",
            "get_action_strength('ui_up') == 0.5",
        ),
        (json!({"key": "w"}), "Key", "is_physical_key_pressed(KEY_W)"),
        (json!({"button": "right", "x": 5, "y": 6}), "MouseButton", "is_mouse_button_pressed(2)"),
        (
            json!({"x": 30, "y": 40, "dx": 8}),
            "MouseMotion",
            "get_mouse_button_mask() == 0 and s.get_global_mouse_position() == Vector2(38, 40)",
        ),
        (json!({"touch": 0, "x": 5, "y": 6, "dy": 9}), "ScreenDrag", "is_mouse_button_pressed(1)"),
        (json!({"joy_button": 2, "device": 1}), "JoypadButton", "is_joy_button_pressed(1, 2)"),
        (json!({"joy_axis": 0, "strength": -1}), "JoypadMotion", "is_action_pressed('ui_left')"),
    ] {
        t.eval("[s.heard.resize(0), s.unhandled.resize(0)]");
        t.step(json!({"frames": 2, "input": [cue]}));
        let seen = format!(
            "['InputEvent{class}' in s.heard, 'InputEvent{class}' in s.unhandled, Input.{polled}]"
        );
        assert_eq!(t.eval(&seen), json!([true, true, true]), "{cue}");
        t.step(json!({}));
        assert_eq!(t.eval("Input.is_anything_pressed()"), false, "{cue}");
    }
}

fn single_events_act_in_real_time(t: &Stage) {
    t.err("simulate_key_press", json!({"key": "A"}), "no_game");
    t.yard(json!({}));
    t.gives(
        "simulate_key_press",
        json!({"key": "Right"}),
        json!({"key": "Right", "pressed": true}),
    );
    assert_eq!(
        t.eval("[Input.is_key_pressed(KEY_RIGHT), s.player.position.x > 0]"),
        json!([true, true])
    );
    t.ok("simulate_key_press", json!({"key": "Right", "pressed": false}));
    assert_eq!(t.eval("s.edges"), json!({"physics": 1, "process": 1, "released": 1}));
    t.ok("trigger_input_action", json!({"action": "ui_accept"}));
    assert_eq!(t.eval("s.score"), 5);
    t.ok("simulate_mouse_click", json!({"x": 7, "y": 8, "button": "middle"}));
    t.ok("simulate_mouse_move", json!({"x": 20, "y": 30}));
    let mouse = t.eval("[Input.is_mouse_button_pressed(3), s.get_global_mouse_position()]");
    assert_eq!(mouse, json!([true, {"x": 20, "y": 30}]));
    t.err("trigger_input_action", json!({"action": "fly"}), "not_found");
    t.err("simulate_key_press", json!({"key": "Spcae"}), "invalid_argument");
}

fn a_recording_replays(t: &Stage) {
    for (record, replay) in
        [("record_input_sequence", "replay_input_sequence"), ("record_gameplay", "replay_gameplay")]
    {
        t.yard(lockstep());
        let recording = t.client.send(record, json!({"duration": 4}));
        t.step(json!({"frames": 41, "input": [{"key": "Right", "at": 10, "frames": 30}]}));
        let events = t.client.receive(recording).unwrap().json["events"].take();
        let key = |pressed, delay| json!({"type": "key", "key": "Right", "pressed": pressed, "delay": delay});
        assert_has(&events, json!([key(true, 0.1667), key(false, 0.5)]));

        t.gives(replay, json!({"events": events, "speed_scale": 2}), json!({"replayed": 2}));
        assert_has(&t.eval("round(s.player.position.x)"), json!(150 + 75));
        t.err(replay, json!({"events": []}), "invalid_argument");
    }
    let reply = t.ok("record_gameplay", json!({"duration": 0.1, "include_snapshots": true}));
    assert_has(
        &reply["snapshots"],
        json!([{"t": 0.1, "nodes": t.eval("get_tree().get_node_count() - 1")}]),
    );
}

fn controls_are_listed_and_clicked(t: &Stage) {
    t.menu(lockstep());
    let controls = t.ok("get_game_ui", json!({}))["controls"].take();
    assert_has(
        entry(&controls, "path", "Start"),
        json!({"text": "Start", "rect": [10, 10, 80, 32]}),
    );
    assert_has(entry(&controls, "path", "Locked"), json!({"disabled": true}));
    ["Secret", "Sky"].into_iter().for_each(|absent| assert_lacks(&controls, absent));

    let refusal = |text: &str| t.err("click_ui_element", json!({"text": text}), "failed");
    for (text, why) in [("Locked", "disabled"), ("Secret", "hidden"), ("Under", "covered by 'Lid'")]
    {
        assert_holds(refusal(text), why);
    }
    t.err("click_ui_element", json!({"text": "Tab"}), "invalid_argument");
    t.gives(
        "click_ui_element",
        json!({"text": "start"}),
        json!({"node_path": "Start", "frame": 2}),
    );
    t.gives(
        "click_ui_element",
        json!({"node_path": "Sound", "method": "toggle"}),
        json!({"pressed": true}),
    );
    let controls = t.ok("get_game_ui", json!({}))["controls"].take();
    assert_has(entry(&controls, "path", "Sound"), json!({"pressed": true, "focused": true}));
    for text in ["Tab Two", "Level One", "Level Two", "Ask"] {
        t.ok("click_ui_element", json!({"text": text}));
    }
    assert_holds(refusal("Start"), "covered");
    t.ok("click_ui_element", json!({"text": "OK"}));
    let state = t.eval("[s.done, s.get_node('Tabs').current_tab, s.get_node('Level').selected]");
    assert_eq!(state, json!([["Start", "Sound", "Ask", "confirmed"], 1, 1]));
    t.ok("eval_in_game", json!({"code": "get_tree().paused = true"}));
    assert_holds(refusal("Start"), "paused");
}

fn text_drag_and_wheel_reach_controls(t: &Stage) {
    t.menu(lockstep());
    t.ok("click_ui_element", json!({"node_path": "Field"}));
    let typing = json!([{"text": "Zoé 7!"}, {"key": "Backspace", "at": 1, "frames": 1}, {"key": "x", "at": 2}]);
    t.step(json!({"frames": 3, "input": typing}));
    assert_eq!(t.eval("s.field.text"), "Zoé 7x");
    let drag = json!({"button": "left", "x": 112, "y": 60, "dx": 150, "frames": 4});
    let wheel = json!({"button": "wheel_down", "x": 150, "y": 60, "at": 6});
    let reply = t.step(json!({"frames": 8, "input": [drag, wheel], "watch": ["$Slider.value"]}));
    assert_has(&reply["watch"]["$Slider.value"], json!({"max": 100, "value": 99}));
}

fn mapped_input_works_in_the_next_run(t: &Stage) {
    const TOOL: &str = "configure_input_mapping";
    let on = |operation: &str, mut args: Json| {
        (args["operation"], args["action_name"]) = (operation.into(), "dash".into());
        args
    };
    let settings = t.read("project.godot");
    t.edit(TOOL, on("add", json!({})));
    t.refused(TOOL, on("add", json!({})), "already_exists");
    t.edit(TOOL, on("add_key_binding", json!({"key": "Ctrl+D"})));
    t.refused(TOOL, on("add_key_binding", json!({"key": "Nokey"})), "invalid_argument");
    for event in [
        json!({"physical_key": "Q"}),
        json!({"physical_key": "Z"}),
        json!({"button": "right"}),
        json!({"joy_button": 3}),
        json!({"joy_axis": 2, "axis_value": -1}),
    ] {
        t.ok(TOOL, on("add_event", json!({"event": event})));
    }
    t.edit(TOOL, on("remove_event", json!({"key": "Z"})));
    t.gives(TOOL, json!({}), json!({"actions": ["dash"], "total": 1}));
    assert_eq!(t.ok(TOOL, on("get_events", json!({})))["events"].as_array().unwrap().len(), 5);

    t.yard(lockstep());
    for (cue, is_bound) in [
        (json!({"key": "Ctrl+D"}), true),
        (json!({"key": "D"}), false),
        (json!({"key": "Q"}), true),
        (json!({"key": "Z"}), false),
        (json!({"button": "right", "x": 1, "y": 1}), true),
        (json!({"joy_button": 3, "device": 2}), true),
        (json!({"joy_axis": 2, "strength": -1}), true),
        (json!({"joy_axis": 2}), false),
    ] {
        t.step(json!({"input": [cue]}));
        assert_eq!(t.eval("Input.is_action_pressed('dash')"), is_bound, "{cue}");
    }
    t.edit(TOOL, on("remove", json!({})));
    assert_eq!(t.read("project.godot"), settings);
}

fn a_crowded_screen_is_filtered_and_clicked(t: &Stage) {
    t.menu(lockstep());
    let code = "var s = get_tree().current_scene
var arrow = s.button('Arrow', Rect2(40, 10, 50, 32))
arrow.reparent(s.get_node('Start'))
arrow.tooltip_text = 'More ways to begin'";
    t.ok("eval_in_game", json!({"code": code}));
    let paths = |args: Json| column(&t.ok("get_game_ui", args)["controls"], "path");
    assert_eq!(paths(json!({"filter": "BEGIN"})), json!(["Start/Arrow"]));
    assert_eq!(paths(json!({"filter": "tab two"})), json!(["Tabs"]));
    assert_eq!(paths(json!({"node_path": "Start"})), json!(["Start", "Arrow"]));
    for path in ["Start", "Arrow"] {
        t.ok("click_ui_element", json!({"node_path": path}));
    }
    assert_eq!(t.eval("s.done"), json!(["Start", "Arrow"]));
}
