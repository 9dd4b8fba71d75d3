//! The faults that show in the files alone.

use expect_test::expect;
use godot_mcp_project::index::check::problems;
use godot_mcp_protocol::json;

use crate::Sample;

fn listed(sample: &Sample) -> String {
    let found = problems(&sample.project.index(), &|_, member| member == "timeout");
    found
        .iter()
        .map(|p| format!("{}:{} {:?} {}\n", p.file, p.line, p.severity, p.message))
        .collect()
}

#[test]
fn a_sound_project_has_no_problems() {
    let sample = Sample::arena();
    let guarded = "func g():\n\tif has_node(\"Late\"): $Late.free()\n\t$Level.free()\n\tScore.is_action_allowed(\"trade\")\n\nfunc strike";
    sample.edit("main.gd", "func strike", guarded);
    assert_eq!(listed(&sample), "");
}

#[test]
fn each_kind_of_dead_reference_is_found() {
    let sample = Sample::arena();
    sample.edit("main.gd", "func _on_hero_hurt", "func other");
    sample.edit("main.gd", "\"jump\"", "\"leap\"");
    sample.edit("main.gd", "actors/boss.tscn", "actors/gone.tscn");
    sample.edit("project.godot", "score.gd", "lost.gd");
    sample.edit("actors/fighter.tscn", "unique_name_in_owner = true", "");
    sample.edit("data/fade.tres", "Body/Sprite", "Body/Image");
    expect![[r#"
        res://actors/fighter.gd:29 Error The node path '%Badge' leads to no node in res://actors/boss.tscn.
        res://data/fade.tres:5 Warning The animation track 'Body/Image:self_modulate' leads to no node in res://actors/boss.tscn.
        res://main.gd:4 Error actors/gone.tscn does not exist.
        res://main.gd:25 Error The input action 'leap' does not exist.
        res://main.tscn:22 Error A connection names the method '_on_hero_hurt', which '.' does not have.
        res://project.godot:12 Error res://lost.gd does not exist.
    "#]].assert_eq(&listed(&sample));
}

#[test]
fn a_script_whose_lines_end_in_bare_carriage_returns_is_named() {
    let sample =
        Sample::of(&[("a.gd", "# A.\rextends Node\rfunc f():\r\tpass\r"), ("b.gd", "var a\r\n")]);
    let expected =
        "res://a.gd:1 Error Its lines end in a bare CR, which Godot takes for no line end.\n";
    assert_eq!(listed(&sample), expected);
    for (tool, args) in [
        ("get_script_info", json!({"script_path": "a.gd"})),
        ("read_script", json!({"script_path": "a.gd", "symbol": "f"})),
    ] {
        assert!(sample.call(tool, args).unwrap_err().message.contains("bare CR"));
    }
}

#[test]
fn code_that_can_have_no_effect_is_a_lead() {
    let sample = Sample::arena();
    let more = "func _on_bell_rang(): find_child(\"High*\")\nfunc _on_key_up(): find_child(\"H?r*\")\n\
        func g(): call(\"_on_key_\" + name)\nfunc strike";
    sample.edit("main.gd", "func strike", more);
    let found = listed(&sample);
    let found =
        Vec::from_iter(found.lines().filter_map(|line| Some(line.split_once(" Warning ")?.1)));
    assert_eq!(
        found,
        [
            "No scene has a node whose name fits 'High*'.",
            "Nothing connects or calls _on_bell_rang()."
        ]
    );
}
