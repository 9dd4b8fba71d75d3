//! The index follows the disk and the editor, and outlasts bad files.

use std::sync::Arc;

use godot_mcp_project::index::EditorView;
use godot_mcp_protocol::json;

use crate::Sample;

fn members(sample: &Sample, group: &str) -> u64 {
    sample.call("find_by_group", json!({"group_name": group})).unwrap()["count"].as_u64().unwrap()
}

fn scene(group: &str) -> String {
    format!("[gd_scene format=3]\n[node name=\"A\" type=\"Node\" groups=[\"{group}\"]]\n")
}

#[test]
fn a_write_that_keeps_the_size_and_the_time_is_seen() {
    let sample = Sample::of(&[("a.tscn", &scene("x"))]);
    let path = sample.project.root().join("a.tscn");
    let modified =
        path.metadata().unwrap().modified().unwrap() + std::time::Duration::from_secs(3600);
    for group in ["y", "z"] {
        sample.write("a.tscn", &scene(group));
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        assert_eq!(members(&sample, group), 1);
    }
    assert!(Arc::ptr_eq(&sample.project.index(), &sample.project.index()));
    std::fs::remove_file(path).unwrap();
    assert_eq!(members(&sample, "z"), 0);
}

#[test]
fn an_unsaved_scene_counts_as_the_editor_has_it() {
    let mut sample = Sample::of(&[("a.tscn", &scene("x"))]);
    let unsaved = [("res://a.tscn".to_owned(), scene("y").into())].into();
    sample.project = sample.project.seen_by(EditorView { unsaved, ..EditorView::default() });
    assert_eq!([members(&sample, "x"), members(&sample, "y")], [0, 1]);
}

#[test]
fn bad_files_are_reported_and_stop_nothing() {
    let cycle = "[gd_scene format=3]\n[ext_resource path=\"res://cycle.tscn\" id=\"1\"]\n\
        [node name=\"A\" type=\"Node\"]\n[node name=\"B\" parent=\".\" instance=ExtResource(\"1\")]";
    let deep = format!("var a = {}1{}", "(".repeat(50_000), ")".repeat(50_000));
    let sample = Sample::of(&[
        ("a.tscn", &scene("x")),
        ("broken.tscn", "[gd_scene format=3]\n[node name="),
        ("cycle.tscn", cycle),
        ("cycle.gd", "class_name A extends A\nvar a = b\nvar b = a\nfunc f(): a.f()"),
        ("deep.gd", &deep),
        ("hidden/.gdignore", ""),
        ("hidden/a.tscn", &scene("x")),
    ]);
    let reply = sample.call("find_by_group", json!({"group_name": "x"})).unwrap();
    assert_eq!(reply["count"], 1);
    assert_eq!(
        reply["unreadable"],
        json!(["res://broken.tscn: Line 2 is not scene or resource text."])
    );
    assert_eq!(sample.call("find_references", json!({"name": "f"})).unwrap()["count"], 2);
}

#[test]
fn a_call_walks_once_and_leaves_the_next_no_stale_index() {
    let sample = Sample::of(&[("a.tscn", &scene("x"))]);
    let listed = sample.project.listed();
    sample.write("b.tscn", &scene("x"));
    assert_eq!(members(&sample, "x"), 2);
    assert_eq!(listed.index().ids().count(), 1);
    assert_eq!(members(&sample, "x"), 2);
}
