//! Bodies, shapes, rays and layers, and the warnings for what will not work.

use super::*;

tests! {
    shared: bodies_land_on_floors, omitted_sizes_are_the_documented_ones, shapes_fit_what_is_drawn,
        layers_go_by_number_or_name, warns_of_what_a_call_leaves_broken;
}

fn info(t: &Stage, node: &str) -> Json {
    t.ok("get_physics_info", json!({"node_path": node}))
}

fn bodies_land_on_floors(t: &Stage) {
    for (dimension, size, start) in
        [("2d", json!([400, 20]), json!([0, -40])), ("3d", json!([9, 1, 9]), json!([0, 1.5, 0]))]
    {
        let (floor, body) = (format!("Floor{dimension}"), format!("Body{dimension}"));
        t.ok(
            "add_rigid_body",
            json!({"node_name": floor, "body_type": "static", "dimension": dimension}),
        );
        t.ok("add_collision_shape", json!({"parent_path": floor, "size": size}));
        t.edit(
            "add_rigid_body",
            json!({"node_name": body, "dimension": dimension, "mass": 3, "position": start}),
        );
        t.edit("add_collision_shape", json!({"parent_path": body}));
        t.edit(
            "add_raycast",
            json!({"parent_path": body, "node_name": "Ray", "dimension": dimension}),
        );
    }
    t.reopen();
    assert_has(
        &info(t, "Body3d"),
        json!({"type": "RigidBody3D", "mass": 3, "collision_shape_count": 1}),
    );
    let seen = in_game(
        t,
        "for tick in 90:\n\tawait get_tree().physics_frame
return [$Body2d.position.y, $Body3d.position.y, $Body2d/Ray.get_collider().name, $Body3d/Ray.get_collider().name]",
    );
    assert_near(&seen[0], -20.0, 1.0);
    assert_near(&seen[1], 1.0, 0.05);
    assert_eq!([&seen[2], &seen[3]], ["Floor2d", "Floor3d"]);
}

fn omitted_sizes_are_the_documented_ones(t: &Stage) {
    let flat = json!([
        {"shape_type": "RectangleShape2D", "size": {"x": 20, "y": 20}},
        {"shape_type": "CircleShape2D", "radius": 10},
        {"shape_type": "CapsuleShape2D", "radius": 10, "height": 30},
        {"shape_type": "SegmentShape2D", "point_a": {"x": -10, "y": 0}, "point_b": {"x": 10, "y": 0}},
    ]);
    let spatial = json!([
        {"shape_type": "BoxShape3D", "size": {"x": 1, "y": 1, "z": 1}},
        {"shape_type": "SphereShape3D", "radius": 0.5},
        {"shape_type": "CapsuleShape3D", "radius": 0.5, "height": 2},
        {"shape_type": "CylinderShape3D", "radius": 0.5, "height": 2},
    ]);
    for (dimension, shapes, ray) in
        [("2d", flat, json!({"x": 0, "y": 100})), ("3d", spatial, json!({"x": 0, "y": -1, "z": 0}))]
    {
        t.ok(
            "add_rigid_body",
            json!({"node_name": dimension, "dimension": dimension, "body_type": "area"}),
        );
        for shape in shapes.as_array().unwrap() {
            t.ok("add_collision_shape", json!({"parent_path": dimension, "dimension": dimension, "shape_type": shape["shape_type"]}));
        }
        t.ok(
            "add_raycast",
            json!({"parent_path": dimension, "dimension": dimension, "node_name": "Ray"}),
        );
        t.reopen();
        assert_has(&info(t, dimension), json!({"collision_shapes": shapes}));
        assert_has(
            &info(t, &format!("{dimension}/Ray")),
            json!({"target_position": ray, "enabled": true, "collision_mask": 1}),
        );
    }
    t.refused(
        "add_collision_shape",
        json!({"parent_path": "3d", "shape_type": "circle"}),
        "invalid_argument",
    );
    t.refused(
        "add_collision_shape",
        json!({"parent_path": "3d", "shape_type": "sphere", "radius": -1}),
        "invalid_argument",
    );
}

fn shapes_fit_what_is_drawn(t: &Stage) {
    t.ok(
        "add_rigid_body",
        json!({"node_name": "Deep", "position": [5, 5, 5], "rotation": [0, 90, 0]}),
    );
    t.refused("add_collision_shape", json!({"parent_path": "Deep", "fit": true}), "not_found");
    t.ok("add_mesh", json!({"parent_path": "Deep", "mesh_type": "capsule", "position": [0, 1, 0], "scale": [2, 2, 2]}));
    let fitted = t.edit(
        "add_collision_shape",
        json!({"parent_path": "Deep", "shape_type": "capsule", "fit": true}),
    );
    assert_near(&fitted["radius"], 1.0, 0.01);
    assert_near(&fitted["height"], 4.0, 0.01);
    assert_near(&fitted["position"]["y"], 1.0, 0.01);

    image(t, "~/a.svg", 32, 16);
    t.ok("add_rigid_body", json!({"node_name": "Flat", "dimension": "2d", "body_type": "character", "position": [64, 0]}));
    let sprite = json!({"texture": "~/a.svg", "centered": false, "scale": [2, 1]});
    t.ok("add_node", json!({"parent_path": "Flat", "node_type": "Sprite2D", "properties": sprite}));
    t.ok("add_collision_shape", json!({"parent_path": "Flat", "fit": true}));
    t.reopen();
    assert_has(&info(t, "Flat"), json!({"collision_shapes": [{"size": {"x": 64, "y": 16}}]}));
    assert_has(&t.get("Flat/CollisionShape2D", "position"), json!({"x": 32, "y": 8}));
}

fn layers_go_by_number_or_name(t: &Stage) {
    t.user("ProjectSettings.set_setting('layer_names/3d_physics/layer_3', 'Enemies')");
    t.ok("add_rigid_body", json!({"node_name": "Body"}));
    let set =
        t.edit("set_collision_layer", json!({"node_path": "Body", "layers": ["enemies", 32]}));
    assert_has(
        &set,
        json!({"collision_layer": 0x8000_0004u32, "active_layers": [3, 32], "layer_names": ["Enemies"]}),
    );
    t.edit("set_collision_mask", json!({"node_path": "Body", "layers": 6}));
    assert_holds(
        t.refused(
            "set_collision_mask",
            json!({"node_path": "Body", "layers": ["Walls"]}),
            "invalid_value",
        ),
        "Enemies",
    );
    t.reopen();
    assert_has(
        &info(t, "Body"),
        json!({"collision_layer_list": [3, 32], "collision_mask_list": [2, 3]}),
    );
    t.user("ProjectSettings.set_setting('layer_names/3d_physics/layer_3', '')");
}

fn warns_of_what_a_call_leaves_broken(t: &Stage) {
    let body =
        |name: &str| json!({"parent_path": ".", "node_type": "StaticBody2D", "node_name": name});
    assert_holds(&t.ok("add_node", body("Bare"))["warnings"], "'Bare' has no shape");
    assert_has(
        &t.set("Bare", "z_index", json!(1)),
        json!({"warnings": ["Earlier warnings that still hold: 1."]}),
    );
    assert_holds(t.another("other").set("Bare", "z_index", json!(2)), "'Bare' has no shape");
    let calls = json!([
        {"tool": "add_node", "args": body("Mended")},
        {"tool": "add_node", "args": body("Left")},
        {"tool": "add_collision_shape", "args": {"parent_path": "Mended", "node_name": "Shape"}},
    ]);
    let reply = t.ok("batch", json!({"calls": calls}));
    assert_holds(&reply["warnings"], "'Left' has no shape");
    assert_lacks(&reply, "'Mended'");
    let moved = t.ok("move_node", json!({"node_path": "Mended/Shape", "new_parent_path": "."}));
    assert_holds(&moved["warnings"], "'Mended' has no shape");
    assert_holds(&moved["warnings"], "'Shape' works only directly under");
}
