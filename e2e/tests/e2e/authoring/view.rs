//! Bounds, and the editor's cameras.

use super::*;

tests! {
    shared: measures_nodes_with_their_children;
    windowed: frames_a_2d_node, frames_a_3d_node;
}

fn measures_nodes_with_their_children(t: &Stage) {
    let bounds = |path: &str| t.ok("get_bounds", json!({"node_path": path}));
    t.ok("add_mesh", json!({"node_name": "A", "position": [10, 0, 0], "scale": [2, 2, 2]}));
    t.ok("add_mesh", json!({"parent_path": "A", "position": [0, 2, 0]}));
    t.add_with("A", "CSGBox3D", json!({"position": [0, 0, 3]}));
    t.add_with("A", "CSGBox3D", json!({"position": [50, 0, 0], "visible": false}));
    assert_has(
        &bounds("A"),
        json!({"position": {"x": 9, "y": -1, "z": -1}, "size": {"x": 2, "y": 6, "z": 8}}),
    );
    t.gives(
        "get_bounds",
        json!({"node_path": "A", "include_children": false}),
        json!({"size": {"y": 2}}),
    );

    image(t, "~/a.svg", 32, 16);
    t.add_with(".", "Sprite2D", json!({"texture": "~/a.svg", "position": [100, 100]}));
    t.add_with("Sprite2D", "Polygon2D", json!({"polygon": [[0, 0], [50, 0], [0, 20]]}));
    assert_has(
        &bounds("Sprite2D"),
        json!({"dimension": "2d", "position": {"x": 84, "y": 92}, "end": {"x": 150, "y": 120}}),
    );

    t.add_with(
        ".",
        "HBoxContainer",
        json!({"position": [5, 5], "theme_override_constants/separation": 0}),
    );
    (0..2).for_each(|_| {
        t.add_with("HBoxContainer", "Control", json!({"custom_minimum_size": [30, 50]}))
    });
    assert_has(
        &bounds("HBoxContainer/Control2"),
        json!({"position": {"x": 35, "y": 5}, "size": {"x": 30, "y": 50}}),
    );
}

fn frames_a_2d_node(t: &Stage) {
    t.add_with(
        ".",
        "ColorRect",
        json!({"color": "red", "position": [5000, -3000], "size": [60, 50]}),
    );
    let red = Picture::take(t, "framed_2d", json!({"frame_node": "ColorRect"})).percent(RED);
    assert!((25..80).contains(&red), "{red}% is red");
    assert_near(&t.ok("set_editor_camera", json!({}))["position"]["x"], 5030.0, 2.0);
    let moved = t.ok("set_editor_camera", json!({"position": [100, 50], "zoom": 1}));
    assert_near(&moved["position"]["y"], 50.0, 2.0);
    assert_near(&moved["zoom"], 1.0, 0.0);
    assert_eq!(Picture::take(t, "unframed_2d", json!({"viewport": "2d"})).percent(RED), 0);
}

fn frames_a_3d_node(t: &Stage) {
    let paint =
        json!({"class": "StandardMaterial3D", "shading_mode": "unshaded", "albedo_color": "#0f0"});
    t.add_with(
        ".",
        "MeshInstance3D",
        json!({"mesh": {"class": "BoxMesh", "material": paint}, "position": [300, 20, 0]}),
    );
    let green =
        Picture::take(t, "framed_3d", json!({"frame_node": "MeshInstance3D"})).percent(GREEN);
    assert!((5..60).contains(&green), "{green}% is green");
    let moved = t.ok(
        "set_editor_camera",
        json!({"dimension": "3d", "position": [0, 5, 5], "look_at": [0, 0, 0]}),
    );
    assert_near(&moved["rotation"]["x"], -45.0, 0.01);
    assert_eq!(Picture::take(t, "unframed_3d", json!({"viewport": "3d"})).percent(GREEN), 0);
    assert_near(&t.ok("set_editor_camera", json!({"dimension": "3d"}))["position"]["y"], 5.0, 0.01);
}
