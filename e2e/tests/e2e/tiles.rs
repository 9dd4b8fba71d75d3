//! Tile sets, and painting with them.

use std::collections::BTreeMap;

use crate::support::*;

tests! {
    shared: a_tile_set_is_made_from_an_image, paints_a_layer, paints_the_older_tile_map,
        terrain_picks_its_edges, painted_tiles_collide, any_text_map_paints_what_it_shows;
}

fn on_map(mut args: Json) -> Json {
    args["node_path"] = json!("Map");
    args
}

fn add_map(t: &Stage, class: &str, tiles: Json) {
    t.file("~/sheet.svg", SHEET);
    t.add("Map", class);
    t.edit("edit_tileset", on_map(json!({"atlas": {"texture": "~/sheet.svg"}, "tiles": tiles})));
}

fn a_tile_set_is_made_from_an_image(t: &Stage) {
    t.file("~/sheet.svg", SHEET);
    t.add("Map", "TileMapLayer");
    t.gives("get_tileset_info", on_map(json!({})), json!({"has_tileset": false}));
    t.refused("set_tile_cell", on_map(json!({"coords": [0, 0], "source_id": 0})), "not_found");
    let reply = t.edit("edit_tileset", on_map(json!({"tileset_path": "~/set.tres", "tile_size": 16, "atlas": {"texture": "~/sheet.svg"}})));
    assert_has(
        &reply,
        json!({"source_id": 0, "sources": [{"tiles": "0,0 1,0 2,0", "grid_size": {"x": 4, "y": 1}}]}),
    );
    let tiles = json!([
        {"collision": true, "custom_data": {"damage": 0}},
        {"atlas_coords": [1, 0], "collision": [[-8, 8], [8, 8], [8, -8]], "one_way": true, "custom_data": {"damage": 3}, "properties": {"z_index": 2}},
        {"atlas_coords": [2, 0], "collision": false, "navigation": true},
    ]);
    t.edit("edit_tileset", json!({"tileset_path": "~/set.tres", "tiles": tiles, "properties": {"physics_layer_0/collision_layer": [2]}}));
    for line in [
        "1:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(-8, 8, 8, 8, 8, -8)",
        "1:0/0/physics_layer_0/polygon_0/one_way = true",
        "2:0/0/navigation_layer_0/polygon",
        "physics_layer_0/collision_layer = 2",
    ] {
        assert_holds(t.read("~/set.tres"), line);
    }
    t.refused(
        "edit_tileset",
        on_map(json!({"tiles": [{"collision": false}, {"atlas_coords": [3, 0]}]})),
        "not_found",
    );
    t.refused("edit_tileset", on_map(json!({"tiles": [{"one_way": true}]})), "invalid_argument");
    t.refused(
        "edit_tileset",
        on_map(json!({"tiles": [{"collision": [[0, 0], [1, 1]]}]})),
        "invalid_value",
    );
    t.refused(
        "edit_tileset",
        on_map(json!({"tile_size": 99, "atlas": {"texture": "~/sheet.svg"}})),
        "invalid_value",
    );
    t.edit("edit_tileset", on_map(json!({"atlas": {"texture": "~/sheet.svg"}, "source_id": 5})));
    assert_lacks(t.read("~/set.tres"), "2:0/0/physics_layer_0/polygon_0");
    assert_holds(t.read("~/set.tres"), "0:0/0/physics_layer_0/polygon_0");
    t.edit("edit_tileset", on_map(json!({"remove_source": 5})));
    t.ok("set_tile_cell", on_map(json!({"coords": [0, 0], "atlas_coords": [1, 0]})));
    t.reopen();
    t.gives(
        "query_tile_cell",
        on_map(json!({"coords": [0, 0]})),
        json!({"custom_data": {"damage": 3}}),
    );
    t.gives(
        "get_tileset_info",
        on_map(json!({})),
        json!({"tileset_path": "~/set.tres", "source_count": 1, "physics_layers": 1}),
    );
}

fn paints(t: &Stage, layer: i32) {
    let at = |mut args: Json| {
        args["layer"] = json!(layer);
        on_map(args)
    };
    let filled = t.edit(
        "fill_tiles",
        at(json!({"from_coords": [2, 1], "to_coords": "-1, 0", "source_id": 0})),
    );
    assert_has(&filled, json!({"cells_filled": 8}));
    t.edit(
        "set_tile_cell",
        at(json!({"coords": {"x": 0, "y": 0}, "source_id": 0, "atlas_coords": [2, 0]})),
    );
    assert_has(
        &t.edit("erase_tile_cell", at(json!({"coords": [1, 0]}))),
        json!({"was_empty": false}),
    );
    t.edit(
        "fill_tiles",
        at(json!({"from_coords": [-1, 1], "map": [" .x", "xx"], "legend": {"x": [1, 0]}})),
    );
    for (args, code) in [
        (json!({"coords": [0, 0], "source_id": 1}), "not_found"),
        (json!({"coords": [0, 0], "atlas_coords": [3, 0]}), "not_found"),
        (json!({"coords": [0, 0], "alternative_tile": 1}), "not_found"),
        (json!({"coords": [40000, 0]}), "invalid_value"),
    ] {
        t.refused("set_tile_cell", at(args), code);
    }
    t.refused(
        "fill_tiles",
        at(json!({"from_coords": [0, 0], "to_coords": [30000, 30000]})),
        "too_large",
    );
    t.refused("fill_tiles", at(json!({"map": [".?"]})), "invalid_argument");
    t.err("query_tile_cell", on_map(json!({"coords": [0, 0], "layer": 2})), "not_found");

    t.reopen();
    t.gives(
        "query_tile_cell",
        at(json!({"coords": [0, 0]})),
        json!({"is_empty": false, "atlas_coords": {"x": 2, "y": 0}}),
    );
    t.gives(
        "query_tile_cell",
        at(json!({"coords": [1, 0]})),
        json!({"is_empty": true, "source_id": null}),
    );
    let info = t.ok("get_tilemap_info", at(json!({"map": true})));
    let map = json!({"map": ["#A.#", "#.B#", "BB.."], "legend": {"B": {"atlas_coords": [1, 0]}}});
    assert_has(&info, map.clone());
    assert_has(
        &info,
        json!({"layer_count": layer + 1, "used_rect": {"x": -1, "width": 4, "height": 3}}),
    );
    t.edit("fill_tiles", at(json!({"from_coords": [-1, 0], "to_coords": [2, 2], "erase": true})));
    t.gives("get_tilemap_info", at(json!({})), json!({"has_tiles": false}));
    t.ok("fill_tiles", at(json!({"from_coords": info["from_coords"], "map": info["map"], "legend": info["legend"]})));
    t.gives("get_tilemap_info", at(json!({"map": true})), map);
}

fn paints_a_layer(t: &Stage) {
    add_map(t, "TileMapLayer", json!([]));
    paints(t, 0);
    let cell = |x: i32| json!({"tool": "set_tile_cell", "args": on_map(json!({"coords": [x, 9]}))});
    t.edit("batch", json!({"calls": [cell(0), cell(1)]}));
}

fn paints_the_older_tile_map(t: &Stage) {
    add_map(t, "TileMap", json!([]));
    t.user("user.node('Map').add_layer(-1)");
    paints(t, 1);
    assert_holds(t.saved(), "layer_1/tile_data");
}

fn terrain_picks_its_edges(t: &Stage) {
    add_map(t, "TileMapLayer", json!([]));
    let tile = |x: i32, sides: &[&str]| json!({"atlas_coords": [x, 0], "terrain": "ledge", "peering": sides});
    let tiles =
        [tile(0, &["right_side"]), tile(1, &["left_side", "right_side"]), tile(2, &["left_side"])];
    t.edit(
        "edit_tileset",
        on_map(json!({"tiles": tiles, "properties": {"terrain_set_0/mode": "Match Sides"}})),
    );
    t.refused(
        "edit_tileset",
        on_map(json!({"tiles": [tile(0, &["top_left_corner"])]})),
        "invalid_argument",
    );
    t.edit(
        "fill_tiles",
        on_map(json!({"from_coords": [0, 0], "to_coords": [3, 0], "terrain": "ledge"})),
    );
    t.edit(
        "fill_tiles",
        on_map(json!({"from_coords": [0, 2], "map": ["==="], "legend": {"=": "ledge"}})),
    );
    t.refused("fill_tiles", on_map(json!({"map": ["="], "legend": {"=": "lava"}})), "not_found");
    let legend = json!({"#": {"atlas_coords": [0, 0]}, "A": {"atlas_coords": [1, 0]}, "B": {"atlas_coords": [2, 0]}});
    t.gives(
        "get_tilemap_info",
        on_map(json!({"map": true})),
        json!({"map": ["#AAB", "....", "#AB."], "legend": legend}),
    );
    t.gives("query_tile_cell", on_map(json!({"coords": [0, 0]})), json!({"terrain": "ledge"}));
}

/// Falls until it lands, and says where.
const FALLER: &str = "\
extends CharacterBody2D

func _physics_process(_delta: float) -> void:
\tvelocity.y = 300.0
\tmove_and_slide()
\tif is_on_floor():
\t\tprint('landed at ', roundi(position.y))
\t\tset_physics_process(false)
";

fn add_faller(t: &Stage) {
    t.add("Body", "CharacterBody2D");
    t.add("Body/Shape", "CollisionShape2D");
    t.set("Body/Shape", "shape", json!({"class": "CircleShape2D", "radius": 4}));
    t.set("Body", "position", json!([8, 0]));
    t.script("Body", "~/body.gd", FALLER);
}

fn painted_tiles_collide(t: &Stage) {
    add_map(t, "TileMapLayer", json!([{"atlas_coords": [1, 0], "collision": true}]));
    t.ok("fill_tiles", on_map(json!({"from_coords": [0, 1], "map": ["~", ".", "#"], "legend": {"~": [0, 0], "#": [1, 0]}})));
    add_faller(t);
    t.ok("play_scene", json!({}));
    assert_holds(t.logged("landed at"), "landed at 44");
}

/// Seeded ragged maps, one over another, beside a model of the cells.
fn any_text_map_paints_what_it_shows(t: &Stage) {
    const TILES: [char; 3] = ['#', 'é', '水'];
    add_map(t, "TileMapLayer", json!([]));
    let legend = json!({"#": [0, 0], "é": {"atlas_coords": [1, 0]}, "水": [2, 0], "-": null});
    let (mut random, mut model) = (fastrand::Rng::with_seed(1), BTreeMap::new());
    for _ in 0..60 {
        let (left, top) = (random.i64(-4..4), random.i64(-4..4));
        let (mut rows, mut filled, mut erased) = (Vec::new(), 0, 0);
        for y in top..top + random.i64(1..6) {
            let row: String = (0..random.u8(..7))
                .filter_map(|_| random.choice(['#', 'é', '水', '.', '-', ' ']))
                .collect();
            for (x, symbol) in (left..).zip(row.chars()).filter(|(_, symbol)| *symbol != ' ') {
                match TILES.iter().position(|tile| *tile == symbol) {
                    Some(tile) => {
                        model.insert((x, y), json!([tile, 0]));
                        filled += 1;
                    }
                    None => erased += usize::from(model.remove(&(x, y)).is_some()),
                }
            }
            rows.push(row + if random.bool() { "\r" } else { "" });
        }
        let args = on_map(json!({"from_coords": [left, top], "map": rows, "legend": legend}));
        let counts =
            json!({"cells_filled": filled, "cells_erased": (erased > 0).then_some(erased)});
        t.gives("fill_tiles", args, counts);

        let area = json!({"map": true, "from_coords": [-4, -4], "to_coords": [10, 10]});
        let (info, mut shown) = (t.ok("get_tilemap_info", on_map(area)), BTreeMap::new());
        for (y, row) in (-4..).zip(info["map"].as_array().unwrap()) {
            for (x, symbol) in (-4..).zip(row.as_str().unwrap().chars()).filter(|(_, s)| *s != '.')
            {
                shown.insert((x, y), info["legend"][symbol.to_string()]["atlas_coords"].clone());
            }
        }
        assert_eq!(shown, model, "after {rows:?} at {left}, {top}");
    }
}
