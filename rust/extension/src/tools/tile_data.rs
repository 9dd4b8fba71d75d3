//! What one tile carries: collision, navigation, custom data and terrain.

use godot::classes::tile_set::{CellNeighbor, TileOffsetAxis, TileShape};
use godot::classes::{Geometry2D, NavigationPolygon, TileData, TileSet};
use godot::prelude::*;
use godot_mcp_protocol::catalog::tilemap::TileEdit;
use godot_mcp_protocol::value::spelling::same_name;
use godot_mcp_protocol::value::{Packed, Type};
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result};

use super::authoring::arguments::like;
use super::tile_layer::terrains;
use crate::value::Codec;

fn whole_tile(set: &Gd<TileSet>) -> PackedVector2Array {
    let corners: &[(f32, f32)] = match set.get_tile_shape() {
        TileShape::ISOMETRIC => &[(0., -1.), (1., 0.), (0., 1.), (-1., 0.)],
        TileShape::HEXAGON if set.get_tile_offset_axis() == TileOffsetAxis::VERTICAL => {
            &[(-0.5, -1.), (0.5, -1.), (1., 0.), (0.5, 1.), (-0.5, 1.), (-1., 0.)]
        }
        TileShape::HEXAGON => {
            &[(0., -1.), (1., -0.5), (1., 0.5), (0., 1.), (-1., 0.5), (-1., -0.5)]
        }
        _ => &[(-1., -1.), (1., -1.), (1., 1.), (-1., 1.)],
    };
    let half = set.get_tile_size().to_vector2() / 2.0;
    corners.iter().map(|&(x, y)| Vector2::new(x, y) * half).collect()
}

/// The outline that `json` asks for, and the triangles that fill it. `None` takes it away.
fn outline(
    set: &Gd<TileSet>,
    json: &Json,
) -> Result<Option<(PackedVector2Array, PackedInt32Array)>> {
    let points = match json {
        Json::Bool(false) => return Ok(None),
        Json::Bool(true) => whole_tile(set),
        points => {
            Codec::default().decode(points, &Type::Packed(Packed::Vector2), &Variant::nil())?.to()
        }
    };
    let triangles = Geometry2D::singleton().triangulate_polygon(&points);
    if triangles.is_empty() {
        return Err(Error::new(Code::InvalidValue, "Those points are not a polygon.")
            .hint("Give three or more, in order around it, or true or false."));
    }
    Ok(Some((points, triangles)))
}

fn set_collision(set: &mut Gd<TileSet>, data: &mut Gd<TileData>, json: &Json) -> Result<()> {
    let outline = outline(set, json)?;
    if set.get_physics_layers_count() == 0 {
        set.add_physics_layer();
    }
    data.set_collision_polygons_count(0, outline.is_some().into());
    outline.inspect(|(points, _)| data.set_collision_polygon_points(0, 0, points));
    Ok(())
}

fn set_one_way(set: &Gd<TileSet>, data: &mut Gd<TileData>, is_on: bool) -> Result<()> {
    let count =
        if set.get_physics_layers_count() > 0 { data.get_collision_polygons_count(0) } else { 0 };
    if is_on && count == 0 {
        return Err(Error::argument("one_way needs a collision.").hint("Pass collision=true too."));
    }
    (0..count).for_each(|polygon| data.set_collision_polygon_one_way(0, polygon, is_on));
    Ok(())
}

fn set_navigation(set: &mut Gd<TileSet>, data: &mut Gd<TileData>, json: &Json) -> Result<()> {
    let polygon = outline(set, json)?.map(|(points, triangles)| {
        let mut polygon = NavigationPolygon::new_gd();
        polygon.set_agent_radius(0.0);
        polygon.add_outline(&points);
        polygon.set_vertices(&points);
        triangles.as_slice().chunks(3).for_each(|corners| polygon.add_polygon(&corners.into()));
        polygon
    });
    if set.get_navigation_layers_count() == 0 {
        set.add_navigation_layer();
    }
    data.set_navigation_polygon(0, polygon.as_ref());
    Ok(())
}

/// A new layer takes the type of its first value.
fn set_custom(
    set: &mut Gd<TileSet>,
    data: &mut Gd<TileData>,
    name: &str,
    json: &Json,
) -> Result<()> {
    let decode = |current: &Variant| like(name, json, current);
    if !set.has_custom_data_layer_by_name(name) {
        let (index, kind) =
            (set.get_custom_data_layers_count(), decode(&Variant::nil())?.get_type());
        set.add_custom_data_layer();
        set.set_custom_data_layer_name(index, name);
        set.set_custom_data_layer_type(index, kind);
    }
    let value = decode(&data.get_custom_data(name))?;
    data.set_custom_data(name, &value);
    Ok(())
}

/// The terrain of that name, added to the first terrain set if it is new.
fn terrain(set: &mut Gd<TileSet>, name: &str, later: &Fields) -> Result<[i32; 2]> {
    if let Some((_, id)) = terrains(set).into_iter().find(|(known, _)| known == name) {
        return Ok(id);
    }
    if set.get_terrain_sets_count() == 0 {
        set.add_terrain_set();
        // The mode decides which sides a tile has.
        let mode = later.clone().into_iter().filter(|(name, _)| name == "terrain_set_0/mode");
        Codec::default().fill(&set.clone().upcast(), &mode.collect())?;
    }
    let index = set.get_terrains_count(0);
    set.add_terrain(0);
    set.set_terrain_name(0, index, name);
    Ok([0, index])
}

fn set_terrain(
    data: &mut Gd<TileData>,
    [group, index]: [i32; 2],
    peering: Option<&[String]>,
) -> Result<()> {
    data.set_terrain_set(group);
    data.set_terrain(index);
    let name = |side: &CellNeighbor| side.as_str().to_lowercase();
    let sides: Vec<_> = CellNeighbor::values()
        .iter()
        .filter(|side| data.is_valid_terrain_peering_bit(**side))
        .collect();
    let is_side = |asked: &&String| sides.iter().any(|side| same_name(&name(side), asked));
    if let Some(unknown) = peering.into_iter().flatten().find(|asked| !is_side(asked)) {
        let names: Vec<String> = sides.iter().map(|side| name(side)).collect();
        return Err(Error::argument(format!("This tile has no '{unknown:.40}'."))
            .hint(format!("Choose from: {}.", names.join(", "))));
    }
    for side in sides {
        let goes_on =
            peering.is_none_or(|asked| asked.iter().any(|asked| same_name(&name(side), asked)));
        data.set_terrain_peering_bit(*side, if goes_on { index } else { -1 });
    }
    Ok(())
}

/// `later` holds the tile set's properties that wait for a layer to exist.
pub fn edit_tile(
    set: &mut Gd<TileSet>,
    mut data: Gd<TileData>,
    wanted: &TileEdit,
    later: &Fields,
) -> Result<()> {
    wanted.collision.iter().try_for_each(|json| set_collision(set, &mut data, json))?;
    wanted.one_way.iter().try_for_each(|is_on| set_one_way(set, &mut data, *is_on))?;
    wanted.navigation.iter().try_for_each(|json| set_navigation(set, &mut data, json))?;
    wanted
        .custom_data
        .iter()
        .try_for_each(|(name, json)| set_custom(set, &mut data, name, json))?;
    match (&wanted.terrain, &wanted.peering) {
        (Some(name), peering) => {
            set_terrain(&mut data, terrain(set, name, later)?, peering.as_deref())?
        }
        (None, Some(_)) => {
            return Err(Error::argument("peering needs a terrain.").hint("Name one."));
        }
        (None, None) => {}
    }
    Codec::default().fill(&data.upcast(), &wanted.properties)
}
