//! Running a caller's code in the editor.

use crate::support::*;

tests! {
    shared: runs_statements_and_scripts, reports_errors_in_the_callers_lines,
        code_that_never_ends_times_out, engine_errors_are_in_the_reply,
        a_failing_call_hides_no_earlier_error;
}

fn code(code: &str) -> Json {
    json!({"code": code})
}

fn runs_statements_and_scripts(t: &Stage) {
    t.add("A", "Node2D");
    let statements = "print('plain')\nmcp_print('own')\nmcp_printerr('bad')\n\
                      var root := EditorInterface.get_edited_scene_root()\n\
                      return {'at': Vector2(1, 2), 'nodes': root.get_children()}";
    let result = json!({"at": {"x": 1, "y": 2}, "nodes": ["A"]});
    let reply = json!({"result": result, "output": ["plain", "own"], "errors": ["bad"]});
    t.gives("execute_script", code(statements), reply);
    let count =
        "var root := EditorInterface.get_edited_scene_root()\nreturn root.get_child_count()";
    t.gives("execute_script", code(count), json!({"result": 1}));
    let script = "func _run() -> int:\n    await get_tree().process_frame\n    return 7\n";
    t.gives("execute_script", code(script), json!({"result": 7}));
    t.file("~/job.gd", &format!("extends Node\n{script}"));
    t.gives("execute_script", json!({"script_path": "~/job.gd"}), json!({"result": 7}));
    t.ok(
        "execute_script",
        code("FileAccess.open('~/out.txt', FileAccess.WRITE).store_string('é')"),
    );
    assert_eq!(t.read("~/out.txt"), "é");
}

fn reports_errors_in_the_callers_lines(t: &Stage) {
    t.editor.expect_error("no_such");
    let error = t.err("execute_script", code("var a := 1\nno_such(a)"), "compile_error");
    assert_holds(&error["message"], "line 2:");
    let error = t.err("execute_script", code("var a\n\na.no_such()"), "script_error");
    assert_eq!(error["line"], 3);
    assert_holds(&error["message"], "no_such");
}

fn code_that_never_ends_times_out(t: &Stage) {
    // A script error is the only way to break out of a loop.
    t.editor.expect_error("mcp_out_of_time");
    for endless in ["while true:\n\tpass", "await get_tree().create_timer(1000).timeout"] {
        let error = t.err("execute_script", json!({"code": endless, "timeout": 0.2}), "timeout");
        assert_holds(&error["message"], "did not finish within");
    }
    t.gives("execute_script", code("return 1"), json!({"result": 1}));
}

fn engine_errors_are_in_the_reply(t: &Stage) {
    t.editor.expect_error("import");
    t.file("~/plain.txt", "no importer takes this");
    let reimport = "EditorInterface.get_resource_filesystem().reimport_files(['~/plain.txt'])";
    let (Ok(reply) | Err(reply)) = t.client.call("execute_script", t.args(code(reimport)));
    assert_holds(&entry(&reply["engine_errors"], "level", "error")["message"], "import");
    let setter = "@tool\nextends Node2D\n@export var lives := 0:\n\tset(value):\n\
                  \t\tlives = value\n\t\tif value == 9:\n\t\t\tpush_warning(\"too many\")\n";
    t.script(".", "~/a.gd", setter);
    let warning = json!({"level": "warning", "message": "too many", "file": "~/a.gd", "line": 7});
    assert_has(&t.set(".", "lives", json!(9))["engine_errors"][0], warning);
    assert_has(&t.set(".", "lives", json!(1)), json!({"engine_errors": null}));
}

fn a_failing_call_hides_no_earlier_error(t: &Stage) {
    t.editor.expect_error("explode");
    t.editor.expect_error("meanwhile");
    t.editor.expect_error("Parse Error");
    // No call is under way when the file appears.
    let source = "extends Node2D\n\
                  func _process(_delta: float) -> void:\n\
                  \tif FileAccess.file_exists('~/now.txt'):\n\
                  \t\tvar turn := FileAccess.get_file_as_string('~/now.txt')\n\
                  \t\tif turn.length() > int(get_meta('turn', 0)):\n\
                  \t\t\tset_meta('turn', turn.length())\n\
                  \t\t\tpush_error('meanwhile ' + turn)\n\
                  func hurt(target: Variant) -> void:\n\
                  \ttarget.explode()\n";
    t.script(".", "~/main.gd", source);
    t.ok("play_scene", json!({}));
    for (turn, tool, args, code) in [
        ("a", "eval_in_game", json!({"code": "return ("}), "compile_error"),
        ("bb", "eval_in_game", json!({"code": "get_tree().current_scene.hurt(0)"}), "script_error"),
        (
            "ccc",
            "call_function",
            json!({"node_path": ".", "method": "hurt", "args": [0]}),
            "script_error",
        ),
    ] {
        let message = format!("meanwhile {turn}");
        t.write_outside("~/now.txt", turn);
        t.logged(&message);
        assert_has(&t.err(tool, args, code), json!({"earlier_errors": [{"message": message}]}));
    }
}
