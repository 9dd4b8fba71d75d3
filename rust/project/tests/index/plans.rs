//! What each refactoring would change.

use expect_test::{Expect, expect};
use godot_mcp_project::index::{EditorView, Index, Proof};
use godot_mcp_project::refactor::changes::{Change, Holder};
use godot_mcp_project::refactor::files::Move;
use godot_mcp_project::refactor::nodes::{Relocation, relocate};
use godot_mcp_project::refactor::scenes::{Stored, set_properties, setters};
use godot_mcp_project::refactor::{Outcome, Plan, symbol};
use godot_mcp_protocol::{Code, Result, json};

use crate::{Sample, rows};

/// The lines that come out, and what is unproved. CRLF and a BOM must change neither.
fn check(plan: impl Fn(&Index) -> Result<Plan>, expected: Expect) {
    let outcome = Outcome::of(&Sample::arena().project, &plan).unwrap();
    let report = outcome.report(json!({}), true);
    let added = report["diff"]
        .as_str()
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.strip_prefix('+'));
    let added: String = added.map(|line| format!("{}\n", line.trim())).collect();
    expected.assert_eq(&(added + &rows(&report["unproved"])));

    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let styled = Outcome::of(&Sample::styled_arena(windows).project, &plan).unwrap();
    let texts = styled.rewrites.into_iter().map(|rewrite| rewrite.after);
    assert!(texts.eq(outcome.rewrites.iter().map(|rewrite| windows(&rewrite.after))));
}

fn rename(
    script: &'static str,
    old: &'static str,
    new: &'static str,
) -> impl Fn(&Index) -> Result<Plan> {
    move |index| symbol::rename(index, index.symbol(index.find(script)?, old)?, new, Proof::Proved)
}

fn node(
    scene: &'static str,
    path: &'static str,
    name: &'static str,
    parent: Option<&'static str>,
) -> impl Fn(&Index) -> Result<Plan> {
    move |index| {
        let find = |path| index.find_node(index.find(scene)?, path);
        let parent = parent.map(find).transpose()?.map(|parent| parent.node);
        relocate(index, &[Relocation { node: find(path)?, name: name.into(), parent }])
    }
}

fn moved(from: &str, to: &str) -> impl Fn(&Index) -> Result<Plan> {
    let moved = Move { from: format!("res://{from}"), to: format!("res://{to}") };
    move |index| Ok(moved.plan(index))
}

#[test]
fn symbols() {
    check(
        rename("actors/boss.gd", "take_damage", "wound"),
        expect![[r#"
        ++ res://actors/boss.gd
        func wound(amount: int) -> void:
        super.wound(health)
        ++ res://actors/fighter.gd
        func wound(amount: int) -> void:
        ++ res://main.gd
        hero.wound(weak.power)
        boss.wound(hero.stats.power)
        node.wound(2)
        res://main.gd | 33 | anything.take_damage(1) | untyped receiver
        res://main.gd | 34 | anything.call("take_damage", 1) | string
    "#]],
    );
    check(
        rename("actors/fighter.gd", "health", "life"),
        expect![[r#"
        ++ res://actors/boss.tscn
        life = 50
        ++ res://actors/fighter.gd
        @export var life: int = 10
        life -= amount - ARMOUR
        if life <= 0:
        ++ res://actors/fighter.tscn
        tracks/0/path = NodePath(".:life")
        life = 12
        ++ res://main.gd
        var figures := [hero.life, boss.life, $Props/Crate.health, hero.rival == $Props/Crate]
        figures += [hero.life, $Hero/Body/Sprite.flip_h, hero.sprite.self_modulate.a, Score.points]
        ++ res://main.tscn
        life = 15
    "#]],
    );
    check(
        rename("actors/fighter.gd", "rival", "foe"),
        expect![[r#"
        ++ res://actors/fighter.gd
        @export var foe: Node2D
        ++ res://main.gd
        var figures := [hero.health, boss.health, $Props/Crate.health, hero.foe == $Props/Crate]
        ++ res://main.tscn
        [node name="Hero" parent="." node_paths=PackedStringArray("foe") instance=ExtResource("2")]
        foe = NodePath("../Props/Crate")
    "#]],
    );
    check(
        rename("actors/fighter.gd", "blink", "wink"),
        expect![[r#"
        ++ res://actors/fighter.gd
        func wink() -> void:
        wink()
        ++ res://actors/fighter.tscn
        "method": &"wink"
    "#]],
    );
    check(
        rename("actors/fighter.gd", "hurt", "hit"),
        expect![[r#"
        ++ res://actors/fighter.gd
        signal hit(amount: int)
        hit.emit(amount)
        ++ res://main.tscn
        [connection signal="hit" from="Hero" to="." method="_on_hero_hurt"]
    "#]],
    );
    check(
        rename("actors/fighter.gd", "State.IDLE", "CALM"),
        expect![[r#"
        ++ res://actors/fighter.gd
        enum State { CALM, DOWN }
        var state: State = State.CALM
        ++ res://main.gd
        if node is Fighter and node.state == Fighter.State.CALM:
    "#]],
    );
    check(
        rename("data/stats.gd", "Stats", "Traits"),
        expect![[r#"
        ++ res://actors/fighter.gd
        @export var stats: Traits
        ++ res://data/by_uid.tres
        [gd_resource type="Resource" script_class="Traits" format=3 uid="uid://bstats000002"]
        ++ res://data/orphan.tres
        [gd_resource type="Resource" script_class="Traits" format=3 uid="uid://bstats000003"]
        ++ res://data/stats.gd
        class_name Traits
        ++ res://data/strong.tres
        [gd_resource type="Resource" script_class="Traits" format=3 uid="uid://bstats000001"]
        ++ res://main.gd
        var weak: Traits = load("uid://bstats000002")
    "#]],
    );
    check(
        rename("data/stats.gd", "power", "might"),
        expect![[r#"
        ++ res://data/by_uid.tres
        might = 2
        ++ res://data/orphan.tres
        might = 9
        ++ res://data/stats.gd
        @export var might: int = 1
        ++ res://data/strong.tres
        might = 4
        ++ res://main.gd
        hero.take_damage(weak.might)
        boss.take_damage(hero.stats.might)
    "#]],
    );
}

#[test]
fn a_name_that_would_hide_another_is_refused() {
    let sample = Sample::arena();
    let index = sample.project.index();
    for taken in
        ["state", "amount", "Score", "Node", "visible_"].map(|name| (name, name != "visible_"))
    {
        let refusal =
            rename("actors/fighter.gd", "health", taken.0)(&index).err().map(|error| error.code);
        assert_eq!(refusal, taken.1.then_some(Code::AlreadyExists), "{taken:?}");
    }
    assert_eq!(rename("main.gd", "strike", "print")(&index).unwrap_err().code, Code::AlreadyExists);
    assert_eq!(rename("main.gd", "strike", "a b")(&index).unwrap_err().code, Code::InvalidArgument);
    assert_eq!(
        node("actors/fighter.tscn", "Cooldown", "Crown", Some("Body/Sprite"))(&index)
            .unwrap_err()
            .code,
        Code::AlreadyExists
    );
}

#[test]
fn nodes() {
    check(
        node("actors/fighter.tscn", "Body/Sprite", "Big Sprite", None),
        expect![[r#"
        ++ res://actors/boss.gd
        get_node("Body/Big Sprite").modulate = Color.RED
        ++ res://actors/boss.tscn
        [node name="Big Sprite" parent="Body" index="0"]
        [node name="Crown" type="Sprite2D" parent="Body/Big Sprite" index="0"]
        ++ res://actors/fighter.gd
        @onready var sprite: Sprite2D = $"Body/Big Sprite"
        ++ res://actors/fighter.tscn
        tracks/2/path = NodePath("Body/Big Sprite:flip_h")
        [node name="Big Sprite" type="Sprite2D" parent="Body"]
        remote_path = NodePath("../Body/Big Sprite")
        ++ res://data/fade.tres
        tracks/0/path = NodePath("Body/Big Sprite:self_modulate")
        ++ res://main.gd
        figures += [hero.health, $"Hero/Body/Big Sprite".flip_h, hero.sprite.self_modulate.a, Score.points]
    "#]],
    );
    check(
        node("actors/fighter.tscn", "%Badge", "Tag", None),
        expect![[r#"
        ++ res://actors/fighter.gd
        %Tag.visible = sprite.visible
        ++ res://actors/fighter.tscn
        [node name="Tag" type="Label" parent="Body"]
    "#]],
    );
    check(
        node("actors/fighter.tscn", "Body", "Body", Some("Cooldown")),
        expect![[r#"
        ++ res://actors/boss.gd
        get_node("Cooldown/Body/Sprite").modulate = Color.RED
        ++ res://actors/boss.tscn
        [node name="Sprite" parent="Cooldown/Body" index="0"]
        [node name="Crown" type="Sprite2D" parent="Cooldown/Body/Sprite" index="0"]
        ++ res://actors/fighter.gd
        @onready var sprite: Sprite2D = $Cooldown/Body/Sprite
        ++ res://actors/fighter.tscn
        tracks/2/path = NodePath("Cooldown/Body/Sprite:flip_h")
        [node name="Cooldown" type="Timer" parent="."]
        wait_time = 0.05
        autostart = true

        [node name="Body" type="Node2D" parent="Cooldown"]
        [node name="Sprite" type="Sprite2D" parent="Cooldown/Body"]
        [node name="Badge" type="Label" parent="Cooldown/Body"]
        remote_path = NodePath("../Cooldown/Body/Sprite")
        ++ res://data/fade.tres
        tracks/0/path = NodePath("Cooldown/Body/Sprite:self_modulate")
        ++ res://main.gd
        figures += [hero.health, $Hero/Cooldown/Body/Sprite.flip_h, hero.sprite.self_modulate.a, Score.points]
    "#]],
    );
    check(
        node("actors/fighter.tscn", "Moves", "Moves", Some("Body")),
        expect![[r#"
        ++ res://actors/fighter.tscn
        [node name="Moves" type="AnimationPlayer" parent="Body"]
        libraries = {
        &"": SubResource("AnimationLibrary_all")
        }
        root_node = NodePath("../..")

        ++ res://main.gd
        $Hero/Body/Moves.play(move)
        $Hero/Body/Moves.advance(0.1)
    "#]],
    );
    check(
        node("main.tscn", "Hero", "Hero", Some("Props")),
        expect![[r#"
        ++ res://main.gd
        @onready var hero = $Props/Hero
        $Props/Hero/Moves.play(move)
        $Props/Hero/Moves.advance(0.1)
        figures += [hero.health, $Props/Hero/Body/Sprite.flip_h, hero.sprite.self_modulate.a, Score.points]
        ++ res://main.tscn
        [node name="Props" type="Node2D" parent="."]

        [node name="Hero" parent="Props" node_paths=PackedStringArray("rival") instance=ExtResource("2")]
        rival = NodePath("../Crate")
        [connection signal="hurt" from="Props/Hero" to="." method="_on_hero_hurt"]
    "#]],
    );
}

#[test]
fn a_path_that_another_scene_needs_is_left_alone() {
    let sample = Sample::arena();
    let script = "[gd_scene format=3]\n[ext_resource path=\"res://main.gd\" id=\"1\"]\n\
        [node name=\"A\" type=\"Node2D\"]\nscript = ExtResource(\"1\")\n[node name=\"Hero\" type=\"Node\" parent=\".\"]";
    sample.write("other.tscn", script);
    let outcome =
        Outcome::of(&sample.project, node("main.tscn", "Hero", "Champion", None)).unwrap();
    expect![[r#"
        res://main.gd | 6 | @onready var hero = $Hero | shared with a scene that needs another path
    "#]]
    .assert_eq(&rows(&outcome.report(json!({}), false)["unproved"]));
}

#[test]
fn files() {
    check(
        moved("actors/fighter.gd", "base/one.gd"),
        expect![[r#"
        ++ res://actors/boss.gd
        extends "../base/one.gd"
        ++ res://actors/fighter.tscn
        [ext_resource type="Script" path="res://base/one.gd" id="1"]
    "#]],
    );
    check(
        moved("actors", "cast/all"),
        expect![[r#"
        ++ res://actors/boss.tscn
        [ext_resource type="PackedScene" uid="uid://bfighter0001" path="res://cast/all/fighter.tscn" id="1"]
        [ext_resource type="Script" path="res://cast/all/boss.gd" id="2"]
        ++ res://actors/fighter.tscn
        [ext_resource type="Script" path="res://cast/all/fighter.gd" id="1"]
        ++ res://main.gd
        const BOSS := preload("cast/all/boss.tscn")
        ++ res://main.tscn
        [ext_resource type="PackedScene" uid="uid://bfighter0001" path="res://cast/all/fighter.tscn" id="2"]
        [ext_resource type="Script" path="res://cast/all/crate.gd" id="3"]
    "#]],
    );
    check(
        moved("main.gd", "levels/main.gd"),
        expect![[r#"
        ++ res://main.gd
        const BOSS := preload("../actors/boss.tscn")
        ++ res://main.tscn
        [ext_resource type="Script" path="res://levels/main.gd" id="1"]
    "#]],
    );
    check(
        moved("levels", "stages"),
        expect![[r#"
        ++ res://main.gd
        add_child(load("res://stages/level_%d.tscn" % 1).instantiate())
    "#]],
    );
    check(
        moved("levels/level_1.tscn", "first.tscn"),
        expect![[r#"
        res://main.gd | 12 | add_child(load("res://levels/level_%d.tscn" % 1).instantiate()) | path built in code
    "#]],
    );
    check(
        moved("art é", "art"),
        expect![[r#"
        ++ res://actors/fighter.tscn
        [ext_resource type="Texture2D" path="res://art/hero.svg" id="2"]
        ++ res://project.godot
        config/icon="res://art/icon.svg"
    "#]],
    );
}

#[test]
fn a_relative_path_does_not_climb_out_of_the_project() {
    let sample = Sample::of(&[("base.gd", ""), ("a/b/heir.gd", "extends \"../../base.gd\"")]);
    let outcome = Outcome::of(&sample.project, moved("a/b", "c")).unwrap();
    assert_eq!(outcome.rewrites[0].after, "extends \"../base.gd\"");
}

#[test]
fn l5_l6_a_property_is_set_once_and_a_missing_instance_is_kept() {
    let set = |class: &'static str, filter, key: &'static str, value: Stored| {
        move |index: &Index| {
            let nodes =
                setters(index, &index.scenes(filter), key, index.class_filter(class, true)?);
            Ok(set_properties(index, nodes.into_iter().map(|place| (place, key, &value))))
        }
    };
    let text = |value: &str| Stored::Text(value.into());
    check(
        set("Sprite2D", None, "centered", text("false")),
        expect![[r#"
        ++ res://actors/boss.tscn
        centered = false
        ++ res://actors/fighter.tscn
        centered = false
    "#]],
    );
    check(
        set("Sprite2D", None, "flip_v", text("false")),
        expect![[r#"
        ++ res://actors/boss.tscn
        flip_v = false
        flip_v = false
        ++ res://actors/fighter.tscn
        flip_v = false
    "#]],
    );
    let file =
        Stored::File {
            path: "res://art é/spare.svg".into(), class: "Texture2D".into(), uid: None
        };
    check(
        set("Sprite2D", Some("boss"), "texture", file),
        expect![[r#"
        ++ res://actors/boss.tscn
        [ext_resource type="Texture2D" path="res://art é/spare.svg" id="3_added"]
        texture = ExtResource("3_added")
        texture = ExtResource("3_added")
    "#]],
    );

    let sample = Sample::arena();
    sample.edit(
        "main.tscn",
        "uid=\"uid://bfighter0001\" path=\"res://actors/fighter",
        "path=\"res://gone",
    );
    let outcome =
        Outcome::of(&sample.project, set("Timer", Some("main"), "one_shot", text("true"))).unwrap();
    let [rewrite] = &outcome.rewrites[..] else { panic!("{outcome:?}") };
    assert_eq!(rewrite.after.replace("\none_shot = true", ""), *rewrite.before);
}

#[test]
fn an_unsaved_scenes_file_gets_the_rename_and_nothing_else() {
    let sample = Sample::arena();
    let index = sample.project.index();
    let saved = &index[index.find("main.tscn").unwrap()].text;
    let unsaved = [("res://main.tscn".to_owned(), saved.replace("= 7", "= 8").into())].into();
    let project = sample.project.seen_by(EditorView { unsaved, ..EditorView::default() });
    let outcome = Outcome::of(&project, rename("actors/crate.gd", "health", "wood")).unwrap();
    let rewrite = outcome.rewrites.iter().find(|rewrite| rewrite.path == "res://main.tscn");
    assert_eq!(rewrite.unwrap().after, saved.replace("health = 7", "wood = 7"));
    let change = Change::Rekey {
        holder: Holder::Node("Props/Crate".into()),
        key: ["health".into(), "wood".into()],
    };
    assert_eq!(outcome.changes, [("res://main.tscn".to_owned(), vec![change])]);
}
