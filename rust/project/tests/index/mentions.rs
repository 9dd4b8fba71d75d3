//! The quick look for a node's name, which must never miss what a plan would change.

use godot_mcp_project::index::Sought;
use godot_mcp_project::refactor::nodes::{Relocation, relocate};

use crate::Sample;

fn may_name(sample: &Sample, scene: &str, name: &str) -> bool {
    sample.project.files_may_name(scene, &Sought::new(&[name.into()]).unwrap())
}

#[test]
fn it_finds_every_node_whose_rename_reaches_another_file() {
    let sample = Sample::arena();
    let (index, mut counts) = (sample.project.index(), [0, 0]);
    for (node, _) in index.scenes(None).into_iter().flat_map(|scene| index.own_places(scene)) {
        if index.node(node).origin.is_none_or(|origin| origin.file != node.scene) {
            continue;
        }
        let plan =
            relocate(&index, &[Relocation { node, name: "New".into(), parent: None }]).unwrap();
        let mut reached = plan.files().chain(plan.unproved.iter().map(|found| found.file));
        let is_named = may_name(&sample, &index[node.scene].path, &index.node(node).name);
        assert!(is_named || reached.all(|file| file == node.scene), "{}", index.path_of(node));
        counts[usize::from(is_named)] += 1;
    }
    assert!(!counts.contains(&0), "{counts:?}");
}

#[test]
fn a_namesake_or_a_class_is_no_reference() {
    let scene = "[gd_scene format=3]\n[node name=\"A\" type=\"Node\"]\n\
        [node name=\"Timer\" type=\"Timer\" parent=\".\"]\n";
    let sample =
        Sample::of(&[("a.tscn", scene), ("b.tscn", scene), ("c.gd", "var a: Timer = $Timer2")]);
    assert!(!may_name(&sample, "res://a.tscn", "Timer"));
    sample.write("b.tscn", &format!("{scene}far = NodePath(\"/root/A/Timer\")\n"));
    assert!(may_name(&sample, "res://a.tscn", "Timer"));
}
