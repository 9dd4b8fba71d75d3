//! The read-only tools.

use expect_test::{Expect, expect};
use godot_mcp_protocol::{Code, Json, json};

use crate::{Sample, rows};

fn check(tool: &str, args: Json, list: &str, expected: Expect) {
    let plain = Sample::arena().call(tool, args.clone()).unwrap();
    expected.assert_eq(&rows(&plain[list]));
    let windows = Sample::styled_arena(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(windows.call(tool, args).unwrap(), plain);
}

#[test]
fn nodes_are_found_by_class_script_and_group() {
    check(
        "find_by_node_type",
        json!({"node_type": "Sprite2D"}),
        "results",
        expect![[r#"
        res://actors/boss.tscn | Body/Sprite | Sprite | Sprite2D
        res://actors/boss.tscn | Body/Sprite/Crown | Crown | Sprite2D
        res://actors/fighter.tscn | Body/Sprite | Sprite | Sprite2D
    "#]],
    );
    check(
        "find_by_node_type",
        json!({"node_type": "Control"}),
        "results",
        expect![[r#"
        res://actors/fighter.tscn | Body/Badge | Badge | Label
    "#]],
    );
    check(
        "find_by_node_type",
        json!({"node_type": "Fighter", "include_inherited": false}),
        "results",
        expect![[r#"
        res://actors/fighter.tscn | . | Fighter | Node2D
        res://main.tscn | Hero | Hero | Node2D
    "#]],
    );
    check(
        "find_by_script",
        json!({"script_path": "actors/boss.gd"}),
        "results",
        expect![[r#"
        res://actors/boss.tscn | . | Boss | Node2D
    "#]],
    );
    check(
        "find_by_group",
        json!({"group_name": "fighters", "scene_filter": "ACTORS"}),
        "results",
        expect![[r#"
        res://actors/boss.tscn | . | Boss | Node2D
        res://actors/fighter.tscn | . | Fighter | Node2D
    "#]],
    );
    let error = Sample::arena().call("find_by_node_type", json!({"node_type": "Sprit2D"}));
    assert_eq!(error.unwrap_err().hint.unwrap(), "Did you mean 'Sprite2D'?");
}

#[test]
fn uids_scripts_settings_and_built_paths_all_count_as_uses() {
    let all = json!({"include_scripts": true, "include_scenes": true});
    check(
        "orphaned_resources",
        all,
        "orphaned",
        expect![[r#"
        res://data/orphan.tres
    "#]],
    );
    check(
        "find_unused_resources",
        json!({}),
        "unused",
        expect![[r#"
        res://art é/spare.svg
    "#]],
    );
}

#[test]
fn dependencies_follow_paths_uids_and_classes() {
    check(
        "find_dependencies",
        json!({"resource_path": "main.gd"}),
        "dependencies",
        expect![[r#"
        res://actors/boss.tscn
        res://actors/fighter.gd
        res://data/by_uid.tres
        res://data/stats.gd
    "#]],
    );
    check(
        "find_dependencies",
        json!({"resource_path": "actors/boss.tscn", "recursive": true}),
        "dependencies",
        expect![[r#"
        res://actors/boss.gd
        res://actors/fighter.gd
        res://actors/fighter.tscn
        res://art é/hero.svg
        res://data/fade.tres
        res://data/stats.gd
        res://data/strong.tres
    "#]],
    );
}

#[test]
fn references_of_every_kind() {
    let find = |args, expected| check("find_references", args, "references", expected);
    find(
        json!({"name": "Fighter.take_damage"}),
        expect![[r#"
        res://actors/boss.gd | 4 | func take_damage(amount: int) -> void: | override
        res://actors/boss.gd | 6 | super.take_damage(health) | use
        res://actors/fighter.gd | 20 | func take_damage(amount: int) -> void: | declaration
        res://main.gd | 14 | hero.take_damage(weak.power) | use
        res://main.gd | 15 | boss.take_damage(hero.stats.power) | use
        res://main.gd | 19 | node.take_damage(2) | use
        res://main.gd | 33 | anything.take_damage(1) | untyped receiver | true
        res://main.gd | 34 | anything.call("take_damage", 1) | string | true
    "#]],
    );
    find(
        json!({"name": "res://actors/fighter.tscn"}),
        expect![[r#"
        res://actors/boss.tscn | 3 | [ext_resource type="PackedScene" uid="uid://bfighter0001" path="res://actors/fighter.tscn" id="1"] | path
        res://main.tscn | 4 | [ext_resource type="PackedScene" uid="uid://bfighter0001" path="res://actors/fighter.tscn" id="2"] | path
    "#]],
    );
    find(
        json!({"name": "levels", "kind": "file"}),
        expect![[r#"
        res://main.gd | 12 | add_child(load("res://levels/level_%d.tscn" % 1).instantiate()) | path built in code | true
    "#]],
    );
    find(
        json!({"name": "%Badge", "kind": "node", "path": "actors/fighter.tscn"}),
        expect![[r#"
            res://actors/fighter.gd | 29 | %Badge.visible = sprite.visible | script
            res://actors/fighter.tscn | 52 | [node name="Badge" type="Label" parent="Body"] | declaration
        "#]],
    );
    find(
        json!({"name": "fighters", "kind": "group"}),
        expect![[r#"
        res://actors/fighter.tscn | 42 | [node name="Fighter" type="Node2D" groups=["fighters"]] | member
        res://main.gd | 17 | for node in get_tree().get_nodes_in_group("fighters"): | use
    "#]],
    );
    find(
        json!({"name": "jump", "kind": "action"}),
        expect![[r#"
        res://main.gd | 25 | print("round ", figures, " ", Input.is_action_pressed("jump"), " ", boss.sprite.flip_v) | use
        res://project.godot | 16 | jump={ | declaration
    "#]],
    );
    let ambiguous = Sample::arena().call("find_references", json!({"name": "health"}));
    assert!(ambiguous.unwrap_err().hint.unwrap().contains("crate.gd"));
}

#[test]
fn a_nodes_references_are_all_that_its_rename_would_change_or_doubt() {
    let sample = Sample::arena();
    sample
        .write("ui.gd", "extends Node\nfunc dim(any):\n\tany.get_node(^\"Body/Sprite\").hide()\n");
    let args = json!({"name": "Body/Sprite", "kind": "node", "path": "actors/fighter.tscn"});
    let found = sample.call("find_references", args).unwrap();
    expect![[r#"
        res://actors/boss.gd | 7 | get_node("Body/Sprite").modulate = Color.RED | script
        res://actors/boss.tscn | 10 | [node name="Sprite" parent="Body" index="0"] | override
        res://actors/boss.tscn | 13 | [node name="Crown" type="Sprite2D" parent="Body/Sprite" index="0"] | child
        res://actors/fighter.gd | 17 | @onready var sprite: Sprite2D = $Body/Sprite | script
        res://actors/fighter.tscn | 28 | tracks/2/path = NodePath("Body/Sprite:flip_h") | track
        res://actors/fighter.tscn | 49 | [node name="Sprite" type="Sprite2D" parent="Body"] | declaration
        res://actors/fighter.tscn | 60 | remote_path = NodePath("../Body/Sprite") | stored value
        res://data/fade.tres | 5 | tracks/0/path = NodePath("Body/Sprite:self_modulate") | track
        res://main.gd | 24 | figures += [hero.health, $Hero/Body/Sprite.flip_h, hero.sprite.self_modulate.a, Score.points] | script
        res://ui.gd | 3 | any.get_node(^"Body/Sprite").hide() | path from an unknown node | true
    "#]].assert_eq(&rows(&found["references"]));
}

#[test]
fn scenes_and_scripts_are_measured() {
    let call = |tool, args| Sample::arena().call(tool, args).unwrap().to_string();
    expect![[r#"{"scene_path":"res://main.tscn","node_count":11,"max_depth":3,"scripted_nodes":3,"instanced_scenes":1,"signal_connections":1,"unique_external_resources":3,"node_type_breakdown":[{"type":"Node2D","count":5},{"type":"Timer","count":2},{"type":"AnimationPlayer","count":1},{"type":"Label","count":1},{"type":"RemoteTransform2D","count":1},{"type":"Sprite2D","count":1}]}"#]].assert_eq(&call("analyze_scene_complexity", json!({"scene_path": "main.tscn"})));
    expect![[r#"{"script":"res://actors/fighter.gd","total_lines":33,"code_lines":20,"comment_lines":1,"blank_lines":12,"function_count":3,"class_count":0,"signal_count":1,"export_count":3,"branch_count":1,"loop_count":0,"comment_ratio":0.03}"#]].assert_eq(&call("get_code_metrics", json!({"script_path": "actors/fighter.gd"})));
    let flow = |node| json!({"scene_path": "main.tscn", "node_path": node, "include_flags": true});
    check(
        "trace_signal_flow",
        flow("Hero"),
        "connections",
        expect![[r#"
        hurt | Hero | . | _on_hero_hurt | 2
    "#]],
    );
    check("trace_signal_flow", flow("Props"), "connections", expect![]);
    let count = |args| Sample::arena().call("get_code_metrics", args).unwrap()["count"].clone();
    assert_eq!([count(json!({})), count(json!({"directory": "actors/"}))], [6, 3]);
    assert_eq!(
        Sample::arena().call("trace_signal_flow", json!({})).unwrap_err().code,
        Code::NoScene
    );
}

#[test]
fn the_root_in_any_spelling_is_the_whole_project() {
    let sample = Sample::arena();
    let index = sample.project.index();
    for root in ["res://", ".", ""] {
        assert_eq!(index.find_all(root).unwrap(), Vec::from_iter(index.ids()));
        let found = sample.call("search_code", json!({"query": "take damage", "path": root}));
        assert_eq!(found.unwrap()["results"][0]["function"], "take_damage");
    }
}

#[test]
fn a_file_is_used_by_its_class_name_unless_that_is_hidden() {
    let sample = Sample::of(&[
        ("kit/a.gd", "class_name A\nvar b: B\n"),
        ("kit/b.gd", "class_name B\n"),
        ("user.gd", "var a: A\nvar b := B.new()\n"),
        ("own.gd", "const A = 1\nvar a = A\n"),
    ]);
    let found = sample.call("find_references", json!({"name": "res://kit"})).unwrap();
    expect![[r#"
        res://user.gd | 1 | var a: A | use
        res://user.gd | 2 | var b := B.new() | use
    "#]]
    .assert_eq(&rows(&found["references"]));
}

#[test]
fn doc_links_are_uses_and_a_class_in_a_comment_is_listed() {
    let sample = Sample::of(&[
        ("a.gd", "class_name Cel\n## See [method draw]; draw it.\nfunc draw(): pass\n"),
        (
            "b.gd",
            "## A [Cel].\n## As [method Cel.draw].\n## [method draw]\nfunc draw(): pass # no Cel\n",
        ),
    ]);
    let find =
        |name| rows(&sample.call("find_references", json!({"name": name})).unwrap()["references"]);
    expect![[r#"
        res://a.gd | 1 | class_name Cel | declaration
        res://b.gd | 1 | ## A [Cel]. | doc link
        res://b.gd | 2 | ## As [method Cel.draw]. | doc link
        res://b.gd | 4 | func draw(): pass # no Cel | comment | true
        res://a.gd | 2 | ## See [method draw]; draw it. | doc link
        res://a.gd | 3 | func draw(): pass | declaration
        res://b.gd | 2 | ## As [method Cel.draw]. | doc link
    "#]]
    .assert_eq(&(find("Cel") + &find("Cel.draw")));
}

#[test]
fn a_search_by_content_gives_the_first_line() {
    let found =
        Sample::arena().call("search_files", json!({"query": "func strike", "type": "content"}));
    let found = &found.unwrap()["results"][0];
    assert!(
        found["line"].as_u64() > Some(1)
            && found["text"].as_str().unwrap().starts_with("func strike(")
    );
}

#[test]
fn the_overview_gives_an_unusual_tick_rate() {
    let sample =
        Sample::of(&[("project.godot", "[physics]\ncommon/physics_ticks_per_second=120\n")]);
    let rate = |sample: &Sample| {
        sample.call("get_project_overview", json!({})).unwrap()["physics_ticks_per_second"].take()
    };
    assert_eq!([rate(&sample), rate(&Sample::arena())], [json!(120), Json::Null]);
}

#[test]
fn a_binary_resource_may_store_an_exported_variable() {
    let script = "extends Resource\n@export var cost := 1\nvar spare := 2\n";
    let mut sample = Sample::of(&[("item.gd", script), ("sword.res", "")]);
    let binaries = [("res://sword.res".to_owned(), "res://item.gd\n".into())].into();
    let editor = godot_mcp_project::index::EditorView { binaries, ..Default::default() };
    sample.project = sample.project.seen_by(editor);
    let uses = |name: &str| sample.call("find_references", json!({"name": name})).unwrap();
    let last = &uses("cost")["references"][1];
    assert_eq!([&last["file"], &last["unproved"]], [&json!("res://sword.res"), &json!(true)]);
    assert_eq!(uses("spare")["count"], 1);
}
