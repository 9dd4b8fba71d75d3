//! Regions, agents, baking and paths.

use super::*;

tests! {
    shared: an_agent_walks_the_baked_path, bakes_and_finds_ways_in_2d, ways_lead_over_tiles_and_cells;
}

fn an_agent_walks_the_baked_path(t: &Stage) {
    let made = t.edit("add_navigation_region", json!({"node_name": "Region"}));
    assert_holds(&made["warnings"], "nothing walkable");
    let way = json!({"from": [-4, 0, 0], "to": [4, 0, 0]});
    t.gives("get_navigation_path", way.clone(), json!({"point_count": 0, "path": []}));
    for (size, y) in [([12, 1, 12], -0.5), ([1, 2, 6], 1.0)] {
        t.ok("add_mesh", json!({"parent_path": "Region", "mesh_properties": {"size": size}, "position": [0, y, 0]}));
    }
    let baked = t.edit("bake_navigation", json!({"node_path": "Region", "agent_height": 1}));
    assert_eq!(t.user("return user.node('Region').navigation_mesh.agent_height"), 1.0);
    assert_has(
        &baked,
        json!({"type": "NavigationRegion3D", "agent_radius": 0.5, "warnings": null}),
    );
    let beyond = t.ok("get_navigation_path", json!({"from": [-4, 0, 0], "to": [9, 0, 0]}));
    assert_has(&beyond, json!({"reached": false}));
    assert_near(&beyond["distance_left"], 3.5, 0.3);
    let mut found = t.ok("get_navigation_path", way);
    assert_has(&found, json!({"reached": true, "distance_left": null}));
    let path = found["path"].take();
    // The floor is at 0.
    assert_near(&baked["above_floor"], path[0]["y"].as_f64().unwrap(), 0.01);
    assert!(
        path.as_array().unwrap().iter().any(|at| at["z"].as_f64().unwrap().abs() > 3.0),
        "{path}"
    );

    t.add("Walker", "Node3D");
    t.set("Walker", "position", json!([-4, 0.5, 0]));
    t.edit("add_navigation_agent", json!({"parent_path": "Walker", "node_name": "Agent", "max_speed": 3, "path_desired_distance": 0.3, "target_desired_distance": 0.3}));
    t.reopen();
    t.gives(
        "get_navigation_info",
        json!({"node_path": "Region"}),
        json!({"has_navigation_mesh": true, "polygon_count": baked["polygon_count"]}),
    );
    let agents = json!([{"node_path": "Walker/Agent", "max_speed": 3}]);
    t.gives(
        "get_navigation_info",
        json!({}),
        json!({"region_count": 1, "navigation_agents_3d": agents}),
    );
    let seen = in_game(
        t,
        "var agent: NavigationAgent3D = $Walker/Agent
while agent.get_current_navigation_path().is_empty():
\tawait get_tree().physics_frame
\tagent.target_position = Vector3(4, 0.5, 0)
\tagent.get_next_path_position()
var detour := 0.0
while not agent.is_navigation_finished():
\t$Walker.position = $Walker.position.move_toward(agent.get_next_path_position(), 0.25)
\tdetour = maxf(detour, absf($Walker.position.z))
\tawait get_tree().physics_frame
return [$Walker.position.x, detour]",
    );
    assert_near(&seen[0], 4.0, 0.5);
    assert_near(&seen[1], 3.6, 0.6);
    t.add("Enemy", "Node3D");
    t.ok("add_navigation_agent", json!({"parent_path": "Enemy", "max_speed": 3}));
}

fn bakes_and_finds_ways_in_2d(t: &Stage) {
    t.edit("add_navigation_region", json!({"node_name": "Region", "dimension": "2d"}));
    assert_holds(&t.ok("bake_navigation", json!({"node_path": "Region"}))["warnings"], "outline");
    t.ok("add_rigid_body", json!({"parent_path": "Region", "node_name": "Wall", "body_type": "static", "dimension": "2d", "position": [200, 50]}));
    t.ok("add_collision_shape", json!({"parent_path": "Region/Wall", "size": [20, 300]}));
    let outline = [[0, 0], [400, 0], [400, 300], [0, 300]];
    t.edit("bake_navigation", json!({"node_path": "Region", "outline": outline}));
    let layers =
        t.edit("set_navigation_layer", json!({"node_path": "Region", "navigation_layers": [2]}));
    assert_has(&layers, json!({"navigation_layers": 2}));
    t.reopen();
    let mut way = json!({"dimension": "2d", "from": [50, 50], "to": [350, 50]});
    t.gives("get_navigation_path", way.clone(), json!({"point_count": 0}));
    way["navigation_layers"] = json!([2]);
    assert_has(
        &column(&t.ok("get_navigation_path", way.clone())["path"], "y"),
        json!([50, 210, 210, 50]),
    );

    t.set("Region/Wall/CollisionShape2D", "shape:size", json!([20, 900]));
    t.edit("bake_navigation", json!({"node_path": "Region"}));
    let blocked = t.ok("get_navigation_path", way.clone());
    assert_has(&blocked, json!({"path": [], "reached": false, "distance_left": 170.0}));
    assert_holds(&blocked["note"], "no way");
    let link =
        json!({"start_position": [170, 50], "end_position": [230, 50], "navigation_layers": [2]});
    t.ok(
        "add_node",
        json!({"parent_path": ".", "node_type": "NavigationLink2D", "properties": link}),
    );
    t.gives(
        "get_navigation_path",
        way,
        json!({"point_count": 4, "path": [{}, {}, {"x": 230}, {"x": 350}]}),
    );
}

const TILES: &str = "\
var tiles := TileSet.new()
var atlas := TileSetAtlasSource.new()
var ground := NavigationPolygon.new()
ground.vertices = [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)]
ground.add_polygon([0, 1, 2, 3])
atlas.texture = load('~/a.svg')
tiles.add_navigation_layer()
tiles.add_source(atlas)
atlas.create_tile(Vector2i.ZERO)
atlas.get_tile_data(Vector2i.ZERO, 0).set_navigation_polygon(0, ground)
user.node('Tiles').tile_set = tiles
for x in [0, 1, 2, 4]:
\tuser.node('Tiles').set_cell(Vector2i(x, 0), 0, Vector2i.ZERO)";

fn ways_lead_over_tiles_and_cells(t: &Stage) {
    image(t, "~/a.svg", 16, 16);
    t.add("Tiles", "TileMapLayer");
    t.user(TILES);
    t.gives("get_bounds", json!({"node_path": "Tiles"}), json!({"size": {"x": 80, "y": 16}}));

    t.scene("Kit", "~/kit.tscn");
    t.ok("add_mesh", json!({"node_name": "Floor", "mesh_type": "plane"}));
    t.ok("add_navigation_region", json!({"parent_path": "Floor", "node_name": "Region"}));
    let corners = [[-0.5, 0.0, -0.5], [0.5, 0.0, -0.5], [0.5, 0.0, 0.5], [-0.5, 0.0, 0.5]];
    t.set("Floor/Region", "navigation_mesh:vertices", json!(corners));
    t.user("user.node('Floor/Region').navigation_mesh.add_polygon([0, 1, 2, 3])");
    t.open("~/main.tscn");
    t.ok("add_gridmap", json!({}));
    t.set("GridMap", "bake_navigation", json!(true));
    let cells =
        json!([{"at": [0, 0, 0], "to": [2, 0, 0], "item": 0}, {"at": [4, 0, 0], "item": 0}]);
    t.ok(
        "set_gridmap_cells",
        json!({"node_path": "GridMap", "library_scene": "~/kit.tscn", "cells": cells}),
    );

    for (cell, is_joined) in [(2.5, true), (4.5, false)] {
        let flat = json!({"dimension": "2d", "from": [8, 8], "to": [cell * 16.0, 8]});
        for way in [flat, json!({"from": [0.5, 0.5, 0.5], "to": [cell, 0.5, 0.5]})] {
            let found = t.ok("get_navigation_path", way);
            assert_eq!(found["point_count"] != 0, is_joined, "{found}");
        }
    }
}
