//! Meshes, cameras, lights, the environment and grid maps.

use super::*;

tests! {
    shared: furnishes_a_scene, changes_the_environment, paints_a_grid_from_a_scene;
}

fn furnishes_a_scene(t: &Stage) {
    let mesh = json!({
        "node_name": "Ball", "mesh_type": "SphereMesh", "position": [1, 2, 3], "rotation": [0, 90, 0],
        "mesh_properties": {"radius": 2, "colour": 1}, "material_color": "#ff0000",
    });
    let expected = json!({"mesh_type": "sphere", "mesh_properties": {"radius": 2}, "unknown_properties": ["colour"]});
    assert_has(&t.edit("add_mesh", mesh), expected);
    assert_holds(
        t.refused("add_mesh", json!({"mesh_type": "teapot"}), "invalid_argument"),
        "Unknown mesh_type",
    );
    t.refused("add_mesh", json!({"position": "up there"}), "invalid_value");
    let camera = t.edit("add_camera", json!({"projection": "orthogonal", "size": 8, "current": true, "position": [0, 5, 5], "look_at": [0, 0, 0]}));
    assert_has(&camera, json!({"size": 8, "fov": null}));
    t.edit("add_light", json!({"parent_path": "Ball", "light_type": "OmniLight3D", "color": "#00f", "energy": 2, "cast_shadow": true}));
    t.reopen();
    let info = t.ok("get_3d_scene_info", json!({}));
    let nodes = json!([
        {"path": "Ball", "mesh": "SphereMesh", "position": {"x": 1, "y": 2, "z": 3}},
        {"path": "Ball/OmniLight3D", "light_color": {"r": 0, "b": 1}, "light_energy": 2, "shadow_enabled": true},
        {"path": "Camera3D", "projection": "orthogonal", "current": true},
    ]);
    assert_has(&info, json!({"node_count_3d": 3, "nodes": nodes}));
    assert_near(&info["nodes"][0]["rotation"]["y"], 90.0, 0.01);
    assert_near(&info["nodes"][2]["rotation"]["x"], -45.0, 0.01);
    assert_has(&t.get("Ball", "material_override:albedo_color"), json!({"r": 1, "g": 0}));
    t.gives("get_3d_scene_info", json!({"depth": 0}), json!({"node_count_3d": 2}));

    t.file("~/paint.tres", "[gd_resource type=\"StandardMaterial3D\" format=3]\n\n[resource]\n");
    for kind in ["Box", "Cylinder", "Plane", "Capsule", "Torus", "Quad", "Prism"] {
        t.ok("add_mesh", json!({"node_name": kind, "mesh_type": kind, "material": "~/paint.tres"}));
        assert_eq!(t.get(kind, "mesh")["class"], format!("{kind}Mesh"));
        assert_eq!(t.get(kind, "material_override"), "~/paint.tres");
    }
}

fn changes_the_environment(t: &Stage) {
    let made =
        t.edit("set_environment", json!({"background_color": "#00ff00", "fog_enabled": true}));
    assert_has(&made, json!({"created": true, "background_mode": "color"}));
    let changed =
        t.edit("set_environment", json!({"background_mode": "sky", "tonemap_mode": "aces"}));
    assert_has(&changed, json!({"created": false, "background_mode": "sky"}));
    t.reopen();
    let sky = json!({"sky_material": {"class": "ProceduralSkyMaterial"}});
    assert_has(
        &t.get("WorldEnvironment", "environment"),
        json!({"fog_enabled": true, "tonemap_mode": 3, "sky": sky}),
    );
}

fn paints_a_grid_from_a_scene(t: &Stage) {
    t.scene("Kit", "~/kit.tscn");
    t.ok("add_mesh", json!({"node_name": "Ramp", "mesh_type": "prism", "position": [3, 0, 0]}));
    t.ok("add_mesh", json!({"node_name": "Block", "material_color": "red", "position": [6, 0, 0]}));
    t.ok(
        "add_rigid_body",
        json!({"parent_path": "Block", "node_name": "Body", "body_type": "static"}),
    );
    t.ok("add_collision_shape", json!({"parent_path": "Block/Body"}));
    t.ok("close_scene", json!({"scene_path": "~/kit.tscn", "save": true}));
    t.open("~/main.tscn");
    assert_has(&t.edit("add_gridmap", json!({})), json!({"cell_size": {"x": 1, "y": 1, "z": 1}}));
    let cells = json!([{"at": [2, 0, 2], "to": [-2, 0, -2], "item": "Block"}, {"at": [0, 3, 2], "item": 0, "rotation": [0, 90, 0]}]);
    let painted = t.edit(
        "set_gridmap_cells",
        json!({"node_path": "GridMap", "library_scene": "~/kit.tscn", "cells": cells}),
    );
    assert_has(
        &painted,
        json!({"cell_count": 26, "items": [{"id": 0, "name": "Ramp"}, {"id": 1, "name": "Block"}]}),
    );
    let paint = |cell: Json| json!({"node_path": "GridMap", "cells": [cell]});
    t.edit("set_gridmap_cells", paint(json!({"at": [-2, 0, -2], "item": -1})));
    let read = t.ok("get_gridmap_cells", json!({"node_path": "GridMap"}));
    let first = json!({"at": [-1, 0, -2], "to": [2, 0, -2], "item": 1, "rotation": null});
    let ramp = json!({"at": [0, 3, 2], "to": null, "item": 0, "rotation": [0, 90, 0]});
    assert_has(
        &read,
        json!({"cell_count": 25, "items": [{}, {"name": "Block"}], "cells": [first, {}, {}, {}, {}, ramp]}),
    );
    let corner = json!({"node_path": "GridMap", "at": [1, 9, 9], "to": [0, 1, 0]});
    t.gives("get_gridmap_cells", corner, json!({"cells": [ramp]}));
    t.ok("set_gridmap_cells", paint(json!({"at": [-2, 0, -2], "to": [2, 3, 2], "item": -1})));
    t.ok("set_gridmap_cells", json!({"node_path": "GridMap", "cells": read["cells"]}));
    assert_eq!(t.ok("get_gridmap_cells", json!({"node_path": "GridMap"})), read);
    t.refused("set_gridmap_cells", paint(json!({"at": [0, 0, 0], "item": "Blok"})), "not_found");
    t.refused(
        "set_gridmap_cells",
        paint(json!({"at": [0, 0, 0], "to": [999, 999, 999], "item": 0})),
        "too_large",
    );
    t.ok("add_mesh", json!({"scene": "~/kit.tscn", "node_name": "Ball", "mesh_type": "sphere"}));
    t.ok("save_scene", json!({"scene": "~/kit.tscn"}));
    let again =
        t.edit("set_gridmap_cells", json!({"node_path": "GridMap", "library_scene": "~/kit.tscn"}));
    assert_eq!(column(&again["items"], "name"), json!(["Ramp", "Block", "Ball"]));
    t.ok("add_raycast", json!({"position": [0.5, 5, 0.5], "target_position": [0, -9, 0]}));
    t.reopen();
    let seen = in_game(
        t,
        "for tick in 3:\n\tawait get_tree().physics_frame
var grid: GridMap = $GridMap
return [grid.get_used_cells().size(), snappedf($RayCast3D.get_collision_point().y, 0.5),
\tgrid.get_cell_item_basis(Vector3i(0, 3, 2)).z.x, grid.mesh_library.get_item_mesh(1).material.albedo_color.to_html()]",
    );
    assert_has(&seen, json!([25, 1, 1, "ff0000ff"]));
}
