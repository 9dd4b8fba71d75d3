//! Playing a scene, and hearing what it says.

use godot_mcp_e2e::process::is_running;

use crate::support::*;

tests! {
    shared: plays_replaces_and_stops, a_parse_error_stops_the_start, a_game_may_quit_at_once,
        the_boot_is_no_argument_of_the_game, an_ended_game_leaves_its_last_words;
    own: errors_are_heard_in_any_language, a_broken_autoload_stops_the_start,
        a_custom_main_loop_plays, the_log_tells_an_engine_warning_once;
}

const BROKEN: &str = "extends Node\n\nfunc _ready() -> void:\n\tmissing_name()\n";

fn play(t: &Stage) -> u32 {
    serde_json::from_value(t.ok("play_scene", json!({}))["game_pid"].take()).unwrap()
}

fn on_ready(t: &Stage, statement: &str) {
    t.script(
        ".",
        "~/main.gd",
        &format!("extends Node2D\n\nfunc _ready() -> void:\n\t{statement}\n"),
    );
}

fn plays_replaces_and_stops(t: &Stage) {
    on_ready(t, "print(\"children: \", get_child_count(), \" in \", OS.get_process_id())");
    t.add("A", "Node");
    let settings = t.read("project.godot");
    let reply = t.ok("play_scene", json!({}));
    assert_has(
        &reply,
        json!({"scene_path": "~/main.tscn", "saved": ["~/main.tscn"], "errors": null}),
    );
    let first: u32 = serde_json::from_value(reply["game_pid"].clone()).unwrap();
    t.logged(&format!("[game] children: 1 in {first}"));
    assert_holds(&t.status()["game"], &first.to_string());

    let second = play(t);
    t.logged(&format!("children: 1 in {second}"));
    t.wait_until("the first game to end", || !is_running(first));
    assert!(is_running(second));
    t.ok("stop_scene", json!({}));
    t.wait_until("the second game to end", || !is_running(second));
    assert_eq!(t.read("project.godot"), settings);
    t.err("play_scene", json!({"scene_path": "~/none.tscn"}), "file_not_found");
}

fn assert_start_fails(t: &Stage, script: &str) {
    ["missing_name", "Failed to"].into_iter().for_each(|part| t.editor.expect_error(part));
    t.ok("edit_script", json!({"script_path": script, "content": BROKEN}));
    let error = t.err("play_scene", json!({}), "script_error");
    assert_has(&error, json!({"file": script, "line": 4}));
    assert_holds(&error["message"], "missing_name");
    t.ok("edit_script", json!({"script_path": script, "content": "extends Node\n"}));
    t.gives("play_scene", json!({}), json!({"errors": null}));
}

fn a_parse_error_stops_the_start(t: &Stage) {
    on_ready(t, "pass");
    assert_start_fails(t, "~/main.gd");
}

fn a_broken_autoload_stops_the_start(t: &Stage) {
    t.file("~/globals.gd", "extends Node\n");
    t.ok(
        "set_project_setting",
        json!({"setting_path": "autoload/Globals", "value": "*~/globals.gd"}),
    );
    assert_start_fails(t, "~/globals.gd");
}

fn a_game_may_quit_at_once(t: &Stage) {
    on_ready(t, "print(\"last words\")\n\tget_tree().quit()");
    let game = play(t);
    t.wait_until("the game to end", || !is_running(game));
    t.logged("last words");
}

fn errors_are_heard_in_any_language(t: &Stage) {
    let locale = "return TranslationServer.get_tool_locale()";
    assert_eq!(t.user(locale), "fr");
    t.editor.expect_error("explode");
    let source = "extends Node2D\n\nfunc _ready() -> void:\n\
                  \tawait get_tree().create_timer(0.1).timeout\n\thurt(null)\n\
                  \tprint(\"still going\")\n\n\
                  func hurt(target: Variant) -> void:\n\ttarget.explode()\n";
    t.script(".", "~/main.gd", source);
    play(t);
    let log = t.logged("explode");
    let error = entry(&log["problems"], "source", "game");
    assert_has(error, json!({"source": "game", "level": "error", "file": "~/main.gd", "line": 9}));
    assert_holds(&error["stack"], "_ready");
    t.logged("still going");
    t.ok("stop_scene", json!({}));
    let errors = t.ok("get_error_log", json!({"source": "game", "filter": "errors"}));
    assert_eq!(column(&errors["problems"], "line"), json!([9]));
    t.gives("undo", json!({}), json!({"undone": ["MCP: Attach Script"]}));
    assert_lacks(t.saved(), "script");
}

fn a_custom_main_loop_plays(t: &Stage) {
    t.file("~/loop.gd", "class_name OwnLoop\nextends SceneTree\n\nvar motto := \"own loop\"\n");
    on_ready(t, "print(\"runs in \", get_tree().get(\"motto\"))");
    for (path, value) in [("main_loop_type", "OwnLoop"), ("main_scene", "~/main.tscn")] {
        let setting = json!({"setting_path": format!("application/run/{path}"), "value": value});
        t.ok("set_project_setting", setting);
    }
    t.gives("play_scene", json!({"scene_path": "main"}), json!({"scene_path": "~/main.tscn"}));
    assert_holds(t.logged("runs in"), "runs in own loop");
}

fn the_boot_is_no_argument_of_the_game(t: &Stage) {
    const READ: &str = "' '.join(OS.get_cmdline_args()).split(' ', false)";
    let source = format!("extends Node2D\n\nvar arguments := {READ}\n");
    t.script(".", "~/main.gd", &source);
    t.ok("play_scene", lockstep());
    let expected = json!(["--scene", "~/main.tscn"]);
    assert_eq!(t.eval("s.arguments"), expected);
    let save =
        json!({"path": "~/run", "assertions": [{"expect": "arguments", "equals": expected}]});
    t.gives("save_playtest", save, json!({"replay": {"status": "pass"}}));
}

fn an_ended_game_leaves_its_last_words(t: &Stage) {
    on_ready(t, "print(\"Unknown option\")\n\tget_tree().quit()");
    let words = json!(["[game] Unknown option"]);
    t.gives("play_scene", json!({}), json!({"ended": true, "last_output": words}));
    assert_has(&t.err("get_game_ui", json!({}), "no_game"), json!({"last_output": words}));
}

fn the_log_tells_an_engine_warning_once(t: &Stage) {
    t.editor.expect_error("invalid UID");
    t.file("~/plain.gd", "extends Node\n");
    let scene = "[gd_scene format=3]\n\n\
        [ext_resource type=\"Script\" uid=\"uid://cw1xbwvfmvjwr\" path=\"~/plain.gd\" id=\"1\"]\n\n\
        [node name=\"Stale\" type=\"Node\"]\nscript = ExtResource(\"1\")\n";
    let since = t.ok("get_error_log", json!({}))["cursor"].clone();
    t.write_outside("~/stale.tscn", scene);
    t.user("ResourceLoader.load_threaded_request('~/stale.tscn')\nResourceLoader.load_threaded_get('~/stale.tscn')");
    t.logged("invalid UID");
    t.ok("play_scene", json!({"scene_path": "~/stale.tscn"}));
    let log = t.ok("get_error_log", json!({"since": since, "filter": "warnings"}));
    assert_eq!(log.to_string().matches("invalid UID").count(), 1, "{log}");
    assert_holds(&log["lines"], "[editor] [game] WARNING");

    t.ok("eval_in_game", json!({"code": "print('later')"}));
    let log = t.ok("get_error_log", json!({"source": "game", "last_n_lines": 1}));
    assert_has(&log, json!({"lines": ["[game] later"], "problems": [{"level": "warning"}]}));
}
