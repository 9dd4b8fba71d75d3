//! Reading and changing a running game's nodes, and its counters.

use crate::support::*;

tests! {
    shared: reads_use_the_editor_until_a_game_runs, variables_and_methods_act_on_the_game,
        signals_are_emitted_heard_and_listed, counters_are_the_games, a_profile_names_the_slow_function,
        a_member_changes_alone_and_cycles_end;
    own: autoloads_are_listed_and_reached;
}

fn reads_use_the_editor_until_a_game_runs(t: &Stage) {
    t.add("Marker", "Node2D");
    t.set("Marker", "position", json!([3, 4]));
    t.gives("navigate_to_node", json!({"node_path": "Marker"}), json!({"selected": "Marker"}));
    assert_eq!(
        t.user("return EditorInterface.get_selection().get_selected_nodes()[0].name"),
        "Marker"
    );
    let check = |source: &str, x: i32| {
        let read = json!({"node_path": "Marker", "variable": "position.x"});
        t.gives("get_variable_value", read, json!({"value": x, "source": source}));
        let expected = json!({"properties": {"position": {"x": x}}, "source": source});
        t.gives("inspect_node_at_runtime", json!({"node_path": "/root/Main/Marker"}), expected);
        let assertions = json!([
            {"property": "position", "expected": {"x": x}},
            {"property": "position", "expected": [x, 5]},
            {"property": "visible", "expected": "sometimes"},
            {"property": "absent", "expected": null},
        ]);
        let reply =
            t.ok("assert_node_state", json!({"node_path": "Marker", "assertions": assertions}));
        assert_has(&reply, json!({"passed": false, "source": source}));
        assert_eq!(column(&reply["assertions"], "passed"), json!([true, false, false, false]));
        assert_eq!(reply["assertions"][1]["actual"], format!("({x}.0, 4.0)"));
    };
    check("editor", 3);
    assert_holds(t.err("get_node_tree_runtime", json!({}), "no_game"), "play_scene");
    t.yard(lockstep());
    t.ok(
        "set_variable_value",
        json!({"node_path": "Marker", "variable": "position", "value": {"x": 9}}),
    );
    check("game", 9);
    t.ok("stop_scene", json!({}));
    check("editor", 3);
}

fn variables_and_methods_act_on_the_game(t: &Stage) {
    t.editor.expect_error("explode");
    t.yard(lockstep());
    let tree = t.ok("get_node_tree_runtime", json!({"max_depth": 2}));
    let scene = entry(&tree["root"]["children"], "name", "Main");
    assert_has(scene, json!({"path": ".", "script": "~/yard.gd", "visible": true}));
    assert_has(entry(&scene["children"], "path", "Player"), json!({"truncated_children": 1}));
    let inspected =
        t.ok("inspect_node_at_runtime", json!({"node_path": ".", "include_children": true}));
    assert_has(&inspected["properties"], json!({"score": 0, "player": "Player"}));
    assert_has(entry(&inspected["children"], "name", "Floor"), json!({"type": "StaticBody2D"}));

    let set = |value: Json| json!({"node_path": ".", "variable": "score", "value": value});
    t.gives("set_variable_value", set(json!("10")), json!({"old_value": 0, "new_value": 10}));
    t.err("set_variable_value", set(json!("many")), "invalid_value");
    t.err(
        "get_variable_value",
        json!({"node_path": ".", "variable": "scoer"}),
        "property_not_found",
    );
    let call = |node: &str, method: &str, args: Json| json!({"node_path": node, "method": method, "args": args});
    t.gives("call_function", call(".", "add_score", json!([4])), json!({"return_value": 8}));
    t.ok("call_function", call("Player", "translate", json!([[5, 6]])));
    t.err("call_function", call(".", "add_score", json!([])), "invalid_argument");
    let error = t.err("call_function", call(".", "hurt", json!([null])), "script_error");
    assert_has(&error, json!({"file": "~/yard.gd", "line": yard_line("explode")}));
    assert_eq!(t.eval("[s.score, s.player.position]"), json!([14, {"x": 5, "y": 6}]));

    t.err("set_game_speed", json!({"time_scale": -1}), "invalid_argument");
    t.gives(
        "set_game_speed",
        json!({"time_scale": 2}),
        json!({"old_time_scale": 1, "new_time_scale": 2}),
    );
    t.step(json!({"frames": 10, "input": [{"action": "ui_right"}]}));
    assert_has(&t.eval("round(s.player.position.x)"), json!(105));
}

fn signals_are_emitted_heard_and_listed(t: &Stage) {
    t.yard(json!({}));
    t.eval("s.scored.connect(s.player.set_z_index.unbind(1))");
    let outgoing = json!([{"signal": "scored", "target": "Player", "method": "set_z_index"}]);
    t.gives("get_signal_connections", json!({"node_path": "."}), json!({"outgoing": outgoing}));
    let incoming = json!({"incoming": [{"from": ".", "signal": "scored"}], "outgoing": null});
    t.gives(
        "get_signal_connections",
        json!({"node_path": "Player", "direction": "incoming"}),
        incoming,
    );

    let listen =
        |timeout: f64| json!({"node_path": ".", "signal_name": "scored", "timeout": timeout});
    let listening = t.client.send("listen_to_signal", listen(30.0));
    t.ok("emit_signal", json!({"node_path": ".", "signal_name": "scored", "args": [7, "test"]}));
    assert_has(
        &t.client.receive(listening).unwrap().json,
        json!({"fired": true, "args": [7, "test"]}),
    );
    assert_eq!(t.eval("s.player.z_index"), 7);
    t.gives("listen_to_signal", listen(0.1), json!({"fired": false, "timed_out": true}));
    t.err("emit_signal", json!({"node_path": ".", "signal_name": "scored"}), "invalid_argument");
}

fn counters_are_the_games(t: &Stage) {
    t.gives("get_performance_metrics", json!({}), json!({"source": "editor"}));
    t.file("~/unused.gd", "extends Node\n");
    t.yard(lockstep());
    t.step(json!({"frames": 2}));
    let picked = t.ok("get_performance_metrics", json!({"monitors": ["node_count"]}));
    assert_eq!(picked, json!({"node_count": 12, "source": "game"}));
    t.err("get_performance_metrics", json!({"monitors": ["nodes"]}), "invalid_argument");
    let physics = t.ok("get_performance_monitors", json!({"category": "physics_2d"}));
    assert!(physics["monitors"]["active_objects"].as_u64() >= Some(3), "{physics}");
    let loaded = json!({"path_prefix": "~/", "type_filter": ".gd"});
    t.gives("list_loaded_resources", loaded, json!({"resources": ["~/yard.gd"], "total": 1}));

    let used = || t.ok("get_memory_usage", json!({}))["static_memory"]["used_mb"].as_f64().unwrap();
    let before = used();
    t.eval("s.heard.resize(1_000_000)");
    assert!(used() > before + 15.0);
}

fn a_profile_names_the_slow_function(t: &Stage) {
    let source = "extends Node2D\n\nvar work := 2000\n\nfunc _physics_process(_delta: float) -> void:\n\
                  \tgrind()\n\tadd_child(Node.new())\n\nfunc grind() -> void:\n\tfor n in work:\n\t\tsqrt(n)\n";
    t.script(".", "~/main.gd", source);
    t.ok("play_scene", lockstep());
    let first = t.ok("profile_game", json!({"frames": 30}));
    assert_has(&first, json!({"frames": 30, "nodes": {"start": 2, "end": 32}, "note": null}));
    assert_has(
        entry(&first["functions"], "function", "grind"),
        json!({"file": "~/main.gd", "calls": 30}),
    );
    assert!(first["frame_ms"]["p50"].as_f64() > Some(0.0));
    let second = t.ok("profile_game", json!({"frames": 10, "compare_to": first["profile_id"]}));
    assert_has(&second["change"]["nodes"], json!({"start": 30, "end": 10}));
    let grind = entry(&second["functions"], "function", "grind");
    assert!(grind["calls"] == 10 && grind["self_ms_change"].is_number(), "{grind}");
    assert!(grind["total_ms_change"].is_number(), "{grind}");

    // A wait has a least length on any machine.
    let waiting = "extends Node2D\n\nfunc _physics_process(_delta: float) -> void:\n\tOS.delay_msec(4)\n\n\
                   func _process(_delta: float) -> void:\n\tOS.delay_msec(2)\n";
    t.script(".", "~/waiting.gd", waiting);
    t.add("Lookout", "VisibleOnScreenNotifier2D");
    t.ok("play_scene", lockstep());
    let third = t.ok("profile_game", json!({"frames": 5}));
    assert!(third["split_ms"]["scripts"].as_f64() >= Some(6.0), "{third}");
    assert!(third["split_ms"]["physics"].as_f64() > Some(0.0), "{third}");
    assert_has(&third["split_ms"], json!({"drawing": 0}));
    assert_holds(&third["note"], "VisibleOnScreen");
}

fn autoloads_are_listed_and_reached(t: &Stage) {
    t.file("~/globals.gd", "extends Node\n\nvar lives := 3\nvar roll := randi()\n");
    t.ok(
        "set_project_setting",
        json!({"setting_path": "autoload/Globals", "value": "*~/globals.gd"}),
    );
    let listed = json!([{"name": "Globals", "path": "~/globals.gd", "is_singleton": true}]);
    t.gives("list_autoloads", json!({}), json!({"autoloads": listed, "total": 1}));
    let rolls = [(); 2].map(|()| {
        t.yard(lockstep());
        t.eval("Globals.roll")
    });
    assert_eq!(rolls[0], rolls[1]);
    for path in ["Globals", "/root/Globals"] {
        let read = json!({"node_path": path, "variable": "lives"});
        t.gives("get_variable_value", read, json!({"node_path": "/root/Globals", "value": 3}));
    }
    assert_has(&t.step(json!({"until": "Globals.lives == 3"})), json!({"frames": 1}));
}

fn a_member_changes_alone_and_cycles_end(t: &Stage) {
    let source = "extends Node2D
class Cell extends Resource:
\t@export var near: Array
var items: Array[int] = [1]
var links := range(40).map(func(_n): return Cell.new())
var state := {'hp': 1, 'items': items, 'twice': func(n): return 2 * n, 'at': [Vector2(1, 2)]}
var alias := state
var cells := range(40).map(func(n): return {'n': n})
func _ready():
\tfor cell in cells: cell.near = cells.duplicate()
\tfor link in links: link.near = links.duplicate()
";
    t.script(".", "~/state.gd", source);
    t.ok("play_scene", lockstep());
    for (variable, value) in [("state:hp", 5), ("state:at:0:y", 7), ("cells:3:n", 9)] {
        t.ok("set_variable_value", json!({"node_path": ".", "variable": variable, "value": value}));
    }
    let seen =
        "[s.alias.hp, s.state.at[0], s.state.twice.call(2), is_same(s.items, s.state.items)]";
    assert_eq!(t.eval(seen), json!([5, {"x": 1, "y": 7}, 4, true]));
    assert_eq!(t.eval("s.cells[0].near[3].n"), 9);
    let cell = t.ok("eval_in_game", json!({"code": "return get_tree().current_scene.cells[0]"}));
    assert_holds(cell, "<cycle>");
    let link = t.ok("eval_in_game", json!({"code": "return get_tree().current_scene.links[0]"}));
    assert_holds(link, "elided");
    ["into a TypedArray", "typed.validate"].iter().for_each(|part| t.editor.expect_error(part));
    let null = json!({"node_path": ".", "variable": "state:items:0", "value": null});
    t.err("set_variable_value", null, "invalid_value");
    assert_eq!(t.eval("s.items"), json!([1]));
}
