//! Finding one's way: the overview, the class reference, search, outlines and patches.

use std::sync::Arc;

use godot_mcp_e2e::Sandbox;
use godot_mcp_protocol::godot3;

use crate::support::*;

tests! {
    shared: patches_are_exact_and_all_or_nothing, errors_translate_godot_3_names;
    arena: the_overview_shows_the_editor;
    alone: class_docs_with_no_editor, reading_with_no_editor, the_overview_stays_small;
}

fn patches_are_exact_and_all_or_nothing(t: &Stage) {
    let on_disk = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let source = "extends Node\nvar speed := 1\n\n## Kept.\nfunc run() -> int:\n\treturn speed\n\n\
                  func walk() -> int:\n\treturn speed\n";
    t.file("~/a.gd", &on_disk(source));
    let patch = |edits: Json| json!({"script_path": "~/a.gd", "edits": edits});
    let first = json!({"old_text": "speed := 1", "new_text": "speed := 2"});

    let twice = json!({"old_text": "return speed", "new_text": "return 0"});
    let error = t.refused("patch_script", patch(json!([first, twice])), "invalid_argument");
    assert_eq!(column(&error["matches"], "line"), json!([6, 9]));
    let near = json!({"old_text": "func wlak() -> int:", "new_text": ""});
    let error = t.refused("patch_script", patch(json!([first, near])), "not_found");
    assert_has(&error["matches"][0], json!({"line": 8, "text": "func walk() -> int:"}));
    let unknown = json!({"function": "runn", "new_text": "func runn(): pass"});
    assert_holds(t.refused("patch_script", patch(json!([unknown])), "not_found"), "'run'");

    let body = "func run() -> int:\n    if speed:\n        return 7\n    return 0";
    let function = json!({"function": "run", "new_text": body});
    assert_has(&t.edit("patch_script", patch(json!([first, function]))), json!({"valid": true}));
    let expected = source.replace(":= 1", ":= 2").replacen(
        "\treturn speed",
        "\tif speed:\n\t\treturn 7\n\treturn 0",
        1,
    );
    assert_eq!(t.read("~/a.gd"), on_disk(&expected));

    t.editor.expect_error("Expected closing");
    t.editor.expect_error("Failed to load script");
    let broken = json!({"old_text": "return 7", "new_text": "return (7"});
    t.gives("patch_script", patch(json!([broken])), json!({"valid": false}));
    t.gives(
        "get_script_info",
        json!({"script_path": "~/a.gd"}),
        json!({"methods": ["run", "walk"]}),
    );
    t.gives("patch_script", patch(json!([function])), json!({"valid": true}));
    assert_eq!(t.read("~/a.gd"), on_disk(&expected));

    t.file("~/B.cs", "class B {\n    // Don't\n    void F() {}\n}\n");
    let edit = json!({"old_text": "void F() {}", "new_text": "void F() {}\n\tvoid G() {}"});
    t.edit("patch_script", json!({"script_path": "~/B.cs", "edits": [edit]}));
    let read = t.ok("read_script", json!({"script_path": "~/B.cs"}));
    assert_holds(read["content"].as_str().unwrap(), "\n    void F() {}\n    void G() {}\n");
    assert_holds(t.ok("list_project_files", json!({"path": "~/"})), "~/B.cs");
    assert_holds(t.ok("search_files", json!({"query": "void G()", "type": "content"})), "~/B.cs");
}

fn errors_translate_godot_3_names(t: &Stage) {
    let old = json!({"parent_path": ".", "node_type": "KinematicBody2D", "node_name": "A"});
    assert_holds(t.err("add_node", old, "not_found"), "Godot 4 has 'CharacterBody2D'");
    t.add("Field", "LineEdit");
    let old = json!({"node_path": "Field", "property": "rect_min_size", "value": [1, 1]});
    let error = t.err("set_node_property", old, "property_not_found");
    assert_holds(error, "Godot 4 has 'custom_minimum_size'");
    let old = json!({
        "source_node_path": "Field", "signal_name": "text_entered",
        "target_node_path": ".", "callback_name": "set_name",
    });
    assert_holds(t.err("connect_signal", old, "not_found"), "Godot 4 has 'text_submitted'");
    let error =
        t.err("validate_syntax", json!({"source_code": "extends Spatial"}), "compile_error");
    assert_holds(error, "Godot 4 has 'Node3D'");
    t.editor.expect_error("Spatial");
}

fn the_overview_shows_the_editor(game: &Game) {
    game.open_scene("main.tscn");
    game.ok("select_node_in_editor", json!({"node_path": "Props/Crate"}));
    game.editor.expect_error("planted");
    game.editor.user("push_error('planted')").unwrap();
    let overview = game.ok("get_project_overview", json!({}));
    let version = game.ok("get_editor_version", json!({}));
    let expected = json!({
        "name": "Arena", "godot_version": version["string"], "renderer": "forward_plus",
        "main_scene": "res://main.tscn", "autoloads": ["Score: res://score.gd"], "actions": ["jump"],
        "open_scene": "res://main.tscn", "selection": ["Props/Crate"],
        "conventions": {"functions": "snake_case", "nodes": "PascalCase", "indentation": "tabs"},
    });
    assert_has(&overview, expected);
    assert_eq!(overview["scenes"][0], "res://main.tscn: Node2D, 11 nodes");
    assert_holds(&overview["classes"], "res://actors/fighter.gd: Fighter extends Node2D");
    assert_holds(&overview["errors"], "planted");
    let found = game.ok("search_code", json!({"query": "blinking"}));
    assert_has(&found["results"][0], json!({"function": "blink"}));
}

fn the_overview_stays_small(sandbox: &Arc<Sandbox>) -> anyhow::Result<()> {
    let lines =
        |line: &str| -> String { (0..200).map(|n| line.replace('#', &n.to_string())).collect() };
    let settings = [
        ("autoload", "Service#=\"*res://folder_#/script_#.gd\"\n"),
        ("input", "action_#={}\n"),
        ("global_group", "group_#=\"\"\n"),
        ("layer_names", "2d_physics/layer_#=\"Layer #\"\n"),
    ];
    let settings = settings.map(|(section, line)| format!("[{section}]\n{}", lines(line)));
    sandbox.write("project.godot", settings.concat())?;
    for n in 0..200 {
        sandbox.write(&format!("folder_{n}/script_{n}.gd"), format!("class_name C{n}\nvar a\n"))?;
        let scene = "[gd_scene format=3]\n[node name=\"A\" type=\"Node\"]\n";
        sandbox.write(&format!("folder_{n}/scene_{n}.tscn"), scene)?;
    }
    let overview = sandbox.client("tester")?.ok("get_project_overview", json!({}));
    assert_has(
        &overview,
        json!({"script_count": 200, "conventions": {"variable_types": "untyped"}}),
    );
    assert_eq!(overview["layers"][1], "2d_physics 1: Layer 1");
    assert_holds(&overview["classes"], " more");
    assert!(overview.to_string().len() < 6_500, "{overview}");
    Ok(())
}

fn reading_with_no_editor(sandbox: &Arc<Sandbox>) -> anyhow::Result<()> {
    sandbox.copy_in(ARENA, "")?;
    let client = sandbox.client("tester")?;
    let read = |symbol| json!({"script_path": "actors/fighter.gd", "symbol": symbol});
    let blink = "func blink() -> void:\n\tsprite.visible = not sprite.visible\n\t%Badge.visible = sprite.visible\n";
    assert_has(
        &client.ok("read_script", read("blink")),
        json!({"content": blink, "start_line": 27}),
    );
    assert_holds(client.err("read_script", read("blnk"), "not_found"), "'blink'");

    let outline = json!({
        "extends": "Fighter", "signals": ["hurt"],
        "methods": ["take_damage", "blink", "_on_cooldown_timeout"],
        "outline": ["4-7 func take_damage(amount: int) -> void"],
    });
    let info = client.ok("get_script_info", json!({"script_path": "actors/boss.gd"}));
    assert_has(&info, outline);
    assert_has(&info["properties"][0], json!({"name": "health", "type": "int", "exported": true}));

    let best = |query| client.ok("search_code", json!({"query": query}))["results"][0].clone();
    let expected =
        json!({"file": "res://actors/fighter.gd", "function": "take_damage", "line": 20});
    assert_has(&best("where does a fighter take damage?"), expected);
    assert_has(&best("the level scene with a clock"), json!({"file": "res://levels/level_1.tscn"}));
    sandbox.write("shop.gd", "# Refunds the buyer.\r\nfunc undoSale():\r\n\tpass\r\n")?;
    assert_has(&best("refunding"), json!({"function": "undoSale", "line": 2}));
    client.err("search_code", json!({"query": " ? "}), "invalid_argument");
    Ok(())
}

fn class_docs_with_no_editor(sandbox: &Arc<Sandbox>) -> anyhow::Result<()> {
    sandbox.copy_in(ARENA, "")?;
    let client = sandbox.client("tester")?;
    let docs = |args| client.ok("get_class_docs", args);
    let timer = docs(json!({"class_name": "timer"}));
    assert_has(&timer, json!({"inherits": ["Node", "Object"], "signals": ["timeout()"]}));
    assert_eq!(docs(json!({"class_name": "Timer"})), timer);
    assert_holds(&timer["methods"], "start(time_sec: float = -1) -> void");
    assert_holds(&timer["description"], "`wait_time`");
    assert!(docs(json!({"class_name": "RenderingServer"})).to_string().len() < 30_000);

    let setting = docs(json!({"class_name": "ProjectSettings", "query": "physics ticks second"}));
    assert_eq!(
        setting["results"][0]["member"],
        "physics/common/physics_ticks_per_second: int = 60"
    );

    let own = docs(json!({"class_name": "Fighter"}));
    assert_has(
        &own,
        json!({"description": "Anything that can be hurt.", "signals": ["hurt(amount: int)"]}),
    );
    let inherited = docs(json!({"class_name": "Fighter.queue_free"}));
    assert_has(&inherited, json!({"members": [{"class": "Node", "kind": "method"}]}));
    assert_holds(docs(json!({"member": "lerp"})), "@GlobalScope");
    assert_holds(docs(json!({"query": "take damage"})), "take_damage(amount: int)");
    assert_holds(docs(json!({"query": "is on floor"})), "CharacterBody2D");
    let typo = json!({"class_name": "Timer", "member": "wait_tme"});
    assert_holds(client.err("get_class_docs", typo, "not_found"), "'wait_time'");

    assert_has(&docs(json!({"class_name": "Spatial"})), json!({"class": "Node3D"}));
    assert_holds(docs(json!({"class_name": "PackedScene.instance"})), "instantiate(");
    assert_holds(docs(json!({"class_name": "yield"})), "await");
    let cache = std::fs::read_dir(sandbox.home().join(".godot-mcp/cache"))?.next().unwrap()?;
    let reference = std::fs::read_to_string(cache.path())?;
    for name in godot3::renames().flat_map(|(_, new)| new) {
        assert!(reference.contains(&format!("\"name\":\"{name}\"")), "Godot has no {name}");
    }

    let mut server = sandbox.server();
    server.env_remove("GODOT").env("PATH", "");
    let without_godot = godot_mcp_e2e::Client::start(server, "tester")?;
    assert_eq!(without_godot.ok("get_class_docs", json!({"class_name": "Timer"})), timer);
    Ok(())
}
