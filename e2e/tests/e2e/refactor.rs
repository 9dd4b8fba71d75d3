//! Renames, moves and edits across scenes, proved by running the game that they leave on disk.

use crate::support::*;

tests! {
    arena: symbols_in_closed_and_open_scenes, a_rename_that_would_break_changes_nothing,
        an_unsaved_scene_keeps_its_edits_and_its_file_follows, nodes_carry_their_references, a_reference_that_is_only_in_memory_counts,
        files_move_copy_and_go_to_the_trash, edits_across_scenes_touch_only_their_lines;
}

const SCENES: [&str; 3] = ["actors/boss.tscn", "actors/fighter.tscn", "main.tscn"];

/// Checks that the game still plays, that one undo gives back every byte, and that redo works.
#[track_caller]
fn refactor(game: &Game, tool: &str, args: Json) -> Json {
    let before = game.files();
    let is_first = round_trips().insert(tool.to_owned());
    let batched = is_first.then(|| in_batch(game, tool, &args));
    let reply = game.ok(tool, args.clone());
    let after = game.files();
    batched.inspect(|files| assert_eq!(*files, game.changed_since(&before), "batching {tool}"));
    assert_ne!(game.changed_since(&before), [""; 0], "{tool} {args} changed no file");
    assert_eq!(game.play(&[]), ROUND, "after {tool} {args}");
    game.ok("undo", json!({}));
    assert_eq!(game.changed_since(&before), [""; 0], "after undoing {tool} {args}");
    game.ok("redo", json!({}));
    assert_eq!(game.changed_since(&after), [""; 0], "after redoing {tool} {args}");
    reply
}

/// The files that the call changes as a step of a batch, where a failing step reverts it.
#[track_caller]
fn in_batch(game: &Game, tool: &str, args: &Json) -> Vec<String> {
    let (before, call) = (game.files(), json!({"tool": tool, "args": args}));
    roll_back(&game.client, &call);
    assert_eq!(game.changed_since(&before), [""; 0], "after rolling back {tool} {args}");
    game.ok("batch", json!({"calls": [call]}));
    let changed = game.changed_since(&before);
    assert_eq!(game.play(&[]), ROUND, "after batching {tool} {args}");
    game.ok("undo", json!({}));
    assert_eq!(game.changed_since(&before), [""; 0], "after undoing a batch of {tool}");
    changed
}

fn symbol(script: &str, old: &str, new: &str) -> Json {
    json!({"script_path": script, "symbol": old, "new_name": new})
}

/// Opens the scenes, and saves them so that their text is the engine's own.
fn open_all(game: &Game) {
    SCENES.iter().for_each(|scene| game.open_scene(scene));
    save_all(game);
}

fn save_all(game: &Game) {
    SCENES.iter().for_each(|scene| drop(game.ok("save_scene", json!({"scene": scene}))));
}

/// What the editor has in memory must be what the files say, with no override added or lost.
#[track_caller]
fn assert_memory_matches_files(game: &Game) {
    let on_disk = SCENES.map(|scene| game.read(scene));
    save_all(game);
    let lines = |text: &String| {
        // The engine adds its ids for nodes as it sees fit.
        let words = |line: &str| {
            Vec::from_iter(
                line.split([' ', ']']).filter(|word| !word.is_empty() && !word.contains("_id")),
            )
            .join(" ")
        };
        let mut lines: Vec<String> = text.lines().map(words).collect();
        lines.sort();
        lines.join("\n")
    };
    for (scene, text) in SCENES.iter().zip(on_disk) {
        assert_eq!(lines(&game.read(scene)), lines(&text), "{scene}");
    }
    assert_eq!(game.play(&[]), ROUND);
}

fn symbols_in_closed_and_open_scenes(game: &Game) {
    let before = game.files();
    let mut dry = symbol("actors/fighter.gd", "health", "life");
    dry["dry_run"] = true.into();
    assert_holds(
        game.ok("rename_symbol", dry)["diff"].as_str().unwrap(),
        "-health = 15\n+life = 15",
    );
    assert_eq!(game.changed_since(&before), [""; 0]);

    let reply = refactor(game, "rename_symbol", symbol("actors/boss.gd", "take_damage", "wound"));
    assert_eq!(column(&reply["unproved"], "kind"), json!(["untyped receiver", "string"]));
    assert_holds(game.read("actors/crate.gd"), "func take_damage");
    refactor(game, "rename_symbol", symbol("actors/fighter.gd", "health", "life"));

    open_all(game);
    for (script, old, new) in [
        ("actors/fighter.gd", "life", "vigour"),
        ("actors/fighter.gd", "rival", "foe"),
        ("actors/fighter.gd", "hurt", "harmed"),
        ("actors/fighter.gd", "blink", "wink"),
        ("actors/fighter.gd", "_on_cooldown_timeout", "rested"),
        ("actors/fighter.gd", "Fighter", "Warrior"),
        ("data/stats.gd", "power", "might"),
        ("data/stats.gd", "Stats", "Traits"),
    ] {
        refactor(game, "rename_symbol", symbol(script, old, new));
    }
    assert_eq!(
        column(&game.ok("list_open_scenes", json!({}))["open_scenes"], "unsaved"),
        json!([null, null, null])
    );
    assert_memory_matches_files(game);
}

fn a_rename_that_would_break_changes_nothing(game: &Game) {
    game.open_scene("main.tscn");
    let before = game.files();
    ["skew", "Failed to load script", "Could not resolve class \"Fighter\""]
        .iter()
        .for_each(|part| game.editor.expect_error(part));
    let refused = |args, code| game.client.err("rename_symbol", args, code);
    assert_holds(
        refused(symbol("actors/fighter.gd", "health", "skew"), "compile_error"),
        "rolled back",
    );
    refused(symbol("main.gd", "_ready", "begin"), "invalid_argument");
    refused(symbol("main.gd", "strike", "_process"), "invalid_argument");
    refused(symbol("actors/fighter.gd", "health", "state"), "already_exists");
    refused(symbol("actors/fighter.gd", "helth", "life"), "not_found");
    game.editor.check_output().unwrap();
    let calls = json!([
        {"tool": "rename_symbol", "args": symbol("actors/fighter.gd", "health", "life")},
        {"tool": "move_file", "args": {"path": "actors", "new_path": "cast/all"}},
        {"tool": "delete_node", "args": {"node_path": "Nobody"}},
    ]);
    game.client.err("batch", json!({"calls": calls}), "node_not_found");
    game.editor
        .user("(await user.script_tab('res://main.gd')).insert_text_at_caret('# typed\\n')")
        .unwrap();
    refused(symbol("actors/fighter.gd", "health", "life"), "conflict");
    game.editor
        .user("var tab: CodeEdit = await user.script_tab('res://main.gd')\ntab.undo()")
        .unwrap();
    assert_eq!(game.changed_since(&before), [""; 0]);
    assert_eq!(
        game.editor.user("return [user.node('Hero').health, user.history()]").unwrap(),
        json!([15, []])
    );
}

fn an_unsaved_scene_keeps_its_edits_and_its_file_follows(game: &Game) {
    game.open_scene("main.tscn");
    let saved = game.read("main.tscn");
    game.set("Clock", "wait_time", json!(9));
    // The script's own default, and so an override only because the instanced scene says 12.
    game.set("Hero", "health", json!(10));
    game.ok("rename_symbol", symbol("actors/fighter.gd", "health", "life"));
    assert_eq!(game.read("main.tscn"), saved.replace("health = 15", "life = 15"));
    let in_memory = || {
        game.editor.user("var hero: Node = user.node('Hero')\nreturn [hero.get('life'), hero.get('health'), user.node('Clock').wait_time]").unwrap()
    };
    assert_has(&in_memory(), json!([10, null, 9.0]));

    assert_eq!(game.ok("list_open_scenes", json!({}))["open_scenes"][0]["unsaved"], true);

    // Undo still works once the scene has been saved, and saves it again.
    game.ok("save_scene", json!({}));
    game.ok("undo", json!({}));
    assert_has(&in_memory(), json!([null, 10, 9.0]));
    assert_holds(game.read("main.tscn"), "health = 10");
    let calls = json!([
    {"tool": "rename_symbol", "args": symbol("actors/fighter.gd", "health", "life")},
    {"tool": "set_node_property", "args": {"node_path": "Hero", "property": "life", "value": 15}},
    ]);
    game.ok("batch", json!({"calls": calls}));
    assert_has(&in_memory(), json!([15, null, 9.0]));
    game.set("Clock", "wait_time", json!(1));
    game.ok("save_scene", json!({}));

    game.set("Clock", "wait_time", json!(8));
    game.ok("rename_node", json!({"node_path": "Props", "new_name": "Things"}));
    game.ok("move_file", json!({"path": "main.tscn", "new_path": "levels/"}));
    assert_has(
        &game.ok("list_open_scenes", json!({})),
        json!({"open_scenes": [{"path": "res://levels/main.tscn", "unsaved": true}]}),
    );
    game.set("Clock", "one_shot", json!(true));
    game.ok("undo", json!({}));
    game.ok("close_scene", json!({"discard": true}));
    assert_lacks(game.read("levels/main.tscn"), "wait_time");
    assert_eq!(game.play(&[]), ROUND);
}

fn nodes_carry_their_references(game: &Game) {
    open_all(game);
    game.open_scene("actors/fighter.tscn");
    let state = || (game.files(), game.ok("get_scene_tree", json!({})));
    let before = state();
    for (tool, key, value, line) in [
        ("rename_node", "new_name", "Skin", "+[node name=\"Skin\" parent=\"Body\""),
        ("move_node", "new_parent_path", ".", "$Hero/Sprite.flip_h"),
    ] {
        let reply = game.ok(tool, json!({"node_path": "Body/Sprite", key: value, "dry_run": true}));
        assert_holds(reply["diff"].as_str().unwrap(), line);
    }
    assert!(state() == before);
    let reply = refactor(
        game,
        "rename_node",
        json!({"node_path": "Body/Sprite", "new_name": "Big Sprite"}),
    );
    assert_has(
        &reply,
        json!({"new_path": "Body/Big Sprite", "reloaded": ["res://actors/boss.tscn", "res://main.tscn"]}),
    );
    assert_holds(&reply["files"], "res://data/fade.tres");
    refactor(game, "move_node", json!({"node_path": "Moves", "new_parent_path": "Body"}));
    refactor(game, "rename_node", json!({"node_path": "%Badge", "new_name": "Tag"}));
    let every = json!({"match": "^(Hero|Body)$", "replacement": "$1_a", "regex": true, "scope": "all_scenes"});
    assert_has(&refactor(game, "bulk_rename", every), json!({"count": 2}));
    game.open_scene("main.tscn");
    assert_memory_matches_files(game);

    game.open_scene("main.tscn");
    let before = game.files();
    let reply = game.ok("bulk_rename", json!({"match": "Clock", "replacement": "Watch"}));
    assert_has(&reply, json!({"renamed": [{"old": "Clock", "new": "Watch", "path": "Clock"}]}));
    game.client.err(
        "bulk_rename",
        json!({"match": "Watch", "replacement": "Props"}),
        "already_exists",
    );
    assert_eq!(game.changed_since(&before), [""; 0]);
    let source = "extends Node\nfunc dim(any):\n\tany.get_node('Props').hide()\n";
    game.ok("create_script", json!({"script_path": "ui.gd", "content": source}));
    let reply = game.ok("delete_node", json!({"node_path": "Props"}));
    let kinds = json!(["script", "script", "script", "stored value"]);
    assert_eq!(column(&reply["broken"], "kind"), kinds);
    assert_has(&reply["unproved"], json!([{"file": "res://ui.gd", "line": 3}]));
}

/// No file holds any of these names, so only a look at the unsaved scene finds the reference.
fn a_reference_that_is_only_in_memory_counts(game: &Game) {
    let source = "extends Node\n@export var paths: Array[NodePath]\n@export var friend: Node\n";
    game.ok("create_script", json!({"script_path": "holder.gd", "content": source}));
    game.ok("create_scene", json!({"name": "Fresh", "root_type": "Node2D", "path": "fresh.tscn"}));
    let add = |parent: &str, class: &str, name: &str, properties: Json| {
        let node = json!({"parent_path": parent, "node_type": class, "node_name": name, "properties": properties});
        game.ok("add_node", node);
    };
    let targets = ["Plain", "Listed", "Noted", "Tracked", "Boned"];
    for name in targets.iter().chain(&["Held", "Lone", "Shelf"]) {
        add(".", "Node2D", name, json!({}));
    }
    add("Held", "Node2D", "Inner", json!({}));
    add(".", "RemoteTransform2D", "Remote", json!({"remote_path": "../Plain"}));
    add(
        ".",
        "Node",
        "Holder",
        json!({"script": "res://holder.gd", "paths": ["../Listed"], "friend": "Held/Inner"}),
    );
    add(".", "AnimationPlayer", "Film", json!({}));
    add(".", "CopyTransformModifier3D", "Bone", json!({}));
    let by_hand = "user.node('Shelf').set_meta('note', {'to': ^'../Noted'})
var clip := Animation.new()
clip.track_set_path(clip.add_track(Animation.TYPE_VALUE), ^'Tracked:position')
var library := AnimationLibrary.new()
library.add_animation('clip', clip)
user.node('Film').add_animation_library('', library)
user.node('Bone').set_setting_count(1)
user.node('Bone').set_reference_type(0, 1)
user.node('Bone').set_reference_node(0, ^'../Boned')";
    game.editor.user(by_hand).unwrap();

    for name in targets.iter().chain(&["Lone"]) {
        game.ok("rename_node", json!({"node_path": name, "new_name": format!("{name}2")}));
    }
    game.ok("move_node", json!({"node_path": "Remote", "new_parent_path": "Shelf"}));
    game.ok("move_node", json!({"node_path": "Lone2", "new_parent_path": "Shelf"}));
    game.ok("save_scene", json!({}));
    let saved = game.read("fresh.tscn");
    for path in ["../../Plain2", "../Listed2", "../Noted2", "Tracked2:position", "../Boned2"] {
        assert_holds(&saved, &format!("NodePath(\"{path}\")"));
    }
    let broken = |path| game.ok("delete_node", json!({"node_path": path}))["broken"].take();
    assert_has(&broken("Held"), json!([{"kind": "stored value"}]));
    assert_eq!(broken("Shelf/Lone2"), Json::Null);
}

fn files_move_copy_and_go_to_the_trash(game: &Game) {
    open_all(game);
    let uid = |path: &str| game.ok("convert_uid", json!({"path": path}))["uid"].clone();
    let (script_uid, image_uid) = (uid("actors/fighter.gd"), uid("art é/hero.svg"));
    for (path, new_path) in [
        ("actors/fighter.gd", "base/one.gd"),
        ("art é", "pictures/all"),
        ("score.gd", "base"),
        ("data", "facts"),
        ("levels", "Levels"),
        ("actors", "cast"),
    ] {
        refactor(game, "move_file", json!({"path": path, "new_path": new_path}));
    }
    assert_eq!([&uid("base/one.gd"), &uid("pictures/all/hero.svg")], [&script_uid, &image_uid]);
    game.ok("move_file", json!({"path": "cast", "new_path": "actors"}));
    assert_memory_matches_files(game);
    for (path, new_path, code) in [
        ("main.gd", "base/one.gd", "already_exists"),
        ("main.gd", "main.txt", "invalid_path"),
        ("main.gd", "../main.gd", "invalid_path"),
        ("base", "base/inner", "invalid_argument"),
        ("project.godot", "other.godot", "invalid_path"),
        ("addons/godot_mcp", "mine", "invalid_path"),
    ] {
        game.client.err("move_file", json!({"path": path, "new_path": new_path}), code);
    }

    for (path, copy) in [
        ("base/one.gd", "copies/one.gd"),
        ("pictures/all/hero.svg", "copies/hero.svg"),
        ("actors/fighter.tscn", "copies/f.tscn"),
    ] {
        let own = uid(path);
        refactor(game, "copy_file", json!({"path": path, "new_path": copy}));
        assert!(uid(copy) != own && uid(path) == own, "{copy}");
    }
    assert_lacks(game.read("copies/one.gd"), "class_name");
    let refusal = game.client.err("delete_file", json!({"path": "facts/by_uid.tres"}), "conflict");
    assert_has(&refusal["references"], json!([{"file": "res://main.gd", "line": 13}]));
    assert_has(&refactor(game, "delete_file", json!({"path": "copies"})), json!({"file_count": 3}));
    assert!(!game.sandbox.path("copies").exists());
    // Only here does the trash lie in the private home.
    if cfg!(target_os = "linux") {
        let trash = walkdir::WalkDir::new(game.sandbox.home().join(".local/share/Trash/files"));
        assert!(trash.into_iter().flatten().any(|entry| entry.file_name() == "f.tscn"));
    }
    let forced = game.ok("delete_file", json!({"path": "facts/by_uid.tres", "force": true}));
    assert_eq!(forced["broken"], refusal["references"]);
}

fn edits_across_scenes_touch_only_their_lines(game: &Game) {
    let lost = "[gd_scene format=3]\r\n\r\n[ext_resource type=\"PackedScene\" path=\"res://gone.tscn\" id=\"1\"]\r\n\r\n\
        [node name=\"Lost\" type=\"Sprite2D\"]\r\n\r\n[node name=\"Gone\" parent=\".\" instance=ExtResource(\"1\")]\r\nspeed = 3\r\n";
    game.sandbox.write("lost.tscn", lost).unwrap();
    let (main, boss) = (game.read("main.tscn"), game.read("actors/boss.tscn"));
    let update = |class, property, value| {
        refactor(
            game,
            "cross_scene_update",
            json!({"node_type": class, "property": property, "value": value}),
        )
    };
    assert_has(
        &update("Sprite2D", "offset:y", json!(2)),
        json!({"total_nodes": 3, "scene_count": 3}),
    );
    assert_eq!(
        game.read("lost.tscn"),
        lost.replace("2D\"]\r\n", "2D\"]\r\noffset = Vector2(0, 2)\r\n")
    );
    assert_eq!(game.read("actors/boss.tscn"), boss + "offset = Vector2(0, 2)\n");
    assert_eq!(game.read("main.tscn"), main);
    update("Sprite2D", "texture", json!("res://art é/spare.svg"));
    assert_holds(game.read("actors/boss.tscn"), "path=\"res://art é/spare.svg\"");
    update("Label", "rotation_degrees", json!(180));
    assert_holds(game.read("actors/fighter.tscn"), "rotation = 3.14");

    let before = game.files();
    let bad = |property, value| json!({"node_type": "Timer", "property": property, "value": value});
    game.client.err("cross_scene_update", bad("wait_tim", json!(1)), "property_not_found");
    game.client.err("cross_scene_update", bad("wait_time", json!("soon")), "invalid_value");
    let mut dry = bad("wait_time", json!(7));
    dry["dry_run"] = true.into();
    assert_holds(game.ok("cross_scene_update", dry), "+wait_time = 7");
    let dry = json!({"path": "main.gd", "new_path": "first.gd", "dry_run": true});
    assert_holds(&game.ok("move_file", dry)["diff"], "res://first.gd");
    assert_eq!(game.changed_since(&before), [""; 0]);

    game.open_scene("main.tscn");
    update("Timer", "process_callback", json!("physics"));
    let repoint = |old, new| json!({"old_method": old, "new_method": new});
    let reply = refactor(game, "refactor_signals", repoint("_on_cooldown_timeout", "blink"));
    assert_has(
        &reply,
        json!({"scenes": [{"updated": 1, "connections": [{"source": "Cooldown"}]}]}),
    );
    game.ok("refactor_signals", repoint("_on_hero_hurt", "strike"));
    assert_eq!(game.read("main.tscn"), main);
    game.ok("save_scene", json!({"all": true}));
    let saved = game.read("main.tscn");
    assert_holds(&saved, "method=\"strike\"");
    assert_eq!(
        [saved.matches("process_callback = 0").count(), saved.matches("[connection").count()],
        [1, 1]
    );
}
