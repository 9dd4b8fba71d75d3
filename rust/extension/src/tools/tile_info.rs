//! Reads cells, tile maps and tile sets.

use std::collections::HashMap;

use godot::classes::{TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use godot_mcp_protocol::catalog::tilemap::{GetTilemapInfo, GetTilesetInfo, QueryTileCell};
use godot_mcp_protocol::limits::MAP_CELLS;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Object as Fields, Result, json};

use super::EditorTool;
use super::tile_layer::{
    Layer, Tile, coords, layers_of, source, source_ids, terrains, tiles_of, xy,
};
use super::tiles::area;
use crate::editor::Cx;
use crate::value::Codec;

fn data_layers(set: &Gd<TileSet>) -> Vec<String> {
    (0..set.get_custom_data_layers_count())
        .map(|index| set.get_custom_data_layer_name(index).to_string())
        .collect()
}

impl EditorTool for QueryTileCell {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let (layer, cell) =
            (Layer::find(&scene, &self.node_path, self.layer)?, coords("coords", &self.coords)?);
        let mut reply = layer.reply(&scene).with("coords", xy(cell));
        reply["is_empty"] = layer.at(cell).is_none().into();
        let Some(tile) = layer.at(cell) else { return Ok(reply) };
        reply = tile.add_to(reply);
        if let Err(missing) = layer.tile(Some(tile.source), Some(&xy(tile.atlas)), tile.alternative)
        {
            return Ok(reply.with("note", missing.message));
        }
        let set = layer.tile_set()?;
        reply["source_name"] = source(&set, Some(tile.source))?.1.get_name().to_string().into();
        let Some(data) = layer.cells.get_cell_tile_data(cell) else { return Ok(reply) };
        let terrain = terrains(&set)
            .into_iter()
            .find(|(_, id)| *id == [data.get_terrain_set(), data.get_terrain()]);
        let value = |(index, name)| {
            (name, Codec::default().brief(&data.get_custom_data_by_layer_id(index)))
        };
        let custom: Fields = (0..).zip(data_layers(&set)).map(value).collect();
        Ok(reply.with("terrain", terrain.map(|(name, _)| name)).with("custom_data", custom))
    }
}

fn with_summary(mut reply: Json, set: Option<&Gd<TileSet>>) -> Json {
    reply["has_tileset"] = set.is_some().into();
    let Some(set) = set else { return reply };
    reply
        .with("tileset_path", set.get_path().to_string())
        .with("tile_size", xy(set.get_tile_size()))
}

/// The source `id` of `set`, whose list of tiles takes one of `shares` parts of a reply.
pub(super) fn describe_source(set: &Gd<TileSet>, id: i32, shares: usize) -> Option<Json> {
    let source = set.get_source(id)?;
    // As one text, which takes a third of the tokens of a list.
    let tiles = Budget::share(shares)
        .take(tiles_of(&source).map(|tile| format!("{},{}", tile.x, tile.y).into()));
    let cut = (tiles.len() < source.get_tiles_count() as usize).then_some("...");
    let tiles: Vec<&str> = tiles.iter().filter_map(Json::as_str).chain(cut).collect();
    let entry = json!({
                "source_id": id,
                "class": source.get_class().to_string(),
                "tile_count": source.get_tiles_count(),
    })
    .with("tiles", tiles.join(" "));
    let Ok(atlas) = source.try_cast::<TileSetAtlasSource>() else { return Some(entry) };
    let texture = atlas.get_texture().map(|texture| texture.get_path().to_string());
    Some(entry.with("texture", texture).with("grid_size", xy(atlas.get_atlas_grid_size())))
}

/// Adds all but its sources.
pub(super) fn with_tile_set(reply: Json, set: &Gd<TileSet>) -> Json {
    let reply = with_summary(reply, Some(set))
        .with("tile_shape", set.get_tile_shape().ord())
        .with("source_count", set.get_source_count());
    let nonzero = |count: i32| (count > 0).then_some(count);
    reply
        .with("terrains", terrains(set).into_iter().map(|(name, _)| name).collect::<Json>())
        .with("custom_data", data_layers(set))
        .with("physics_layers", nonzero(set.get_physics_layers_count()))
        .with("navigation_layers", nonzero(set.get_navigation_layers_count()))
}

impl EditorTool for GetTilesetInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let node = scene.node(&self.node_path)?;
        layers_of(&node)?;
        let reply = json!({"node_path": scene.path_of(&node)});
        Ok(match node.get("tile_set").try_to() {
            Ok(set) => {
                let (mut reply, ids) = (with_tile_set(reply, &set), source_ids(&set));
                let named = |id: &i32| {
                    let mut entry = describe_source(&set, *id, 4 * ids.len())?;
                    entry["name"] = set.get_source(*id)?.get_name().to_string().into();
                    Some(entry)
                };
                reply["sources"] = ids.iter().filter_map(named).collect();
                reply
            }
            Err(_) => with_summary(reply, None),
        })
    }
}

/// Adds a region of `layer` as the arguments that would paint it.
fn with_map(reply: Json, layer: &Layer, call: &GetTilemapInfo) -> Result<Json> {
    let used = layer.cells.get_used_rect();
    let from =
        call.from_coords.as_ref().map_or(Ok(used.position), |json| coords("from_coords", json))?;
    let last = (used.end() - Vector2i::ONE).coord_max(used.position);
    let to = call.to_coords.as_ref().map_or(Ok(last), |json| coords("to_coords", json))?;
    let (low, high) = (from.coord_min(to), from.coord_max(to));
    let mut unused =
        "#".chars().chain('A'..='Z').chain('a'..='z').chain('0'..='9').chain('\u{4e00}'..);
    let (mut symbols, mut legend) = (HashMap::new(), Fields::new());
    let mut symbol = |tile: Tile| {
        *symbols.entry(tile).or_insert_with(|| {
            let symbol = unused.next().expect("there are more characters than cells");
            let entry =
                json!({"source_id": tile.source, "atlas_coords": [tile.atlas.x, tile.atlas.y]});
            legend.insert(
                symbol.into(),
                entry.with("alternative_tile", Some(tile.alternative).filter(|id| *id != 0)),
            );
            symbol
        })
    };
    let cells: Vec<char> =
        area(low, high, MAP_CELLS)?.map(|cell| layer.at(cell).map_or('.', &mut symbol)).collect();
    let rows: Json = cells.chunks((high.x - low.x + 1) as usize).map(String::from_iter).collect();
    Ok(reply.with("from_coords", xy(low)).with("map", rows).with("legend", legend))
}

impl EditorTool for GetTilemapInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let mut node = scene.node(&self.node_path)?;
        let layers = layers_of(&node)?;
        let describe = |(index, layer): (usize, &Gd<TileMapLayer>)| {
            let name = match node.is_class("TileMap") {
                true => node.get(&format!("layer_{index}/name")).to_string(),
                false => layer.get_name().to_string(),
            };
            json!({"index": index, "name": name, "enabled": layer.is_enabled(), "cell_count": layer.get_used_cells().len()})
        };
        let described: Json = layers.iter().enumerate().map(describe).collect();
        let used: Rect2i = node.call("get_used_rect", &[]).to();
        let reply = json!({
            "node_path": scene.path_of(&node),
            "node_type": node.get_class().to_string(),
            "layer_count": layers.len(),
            "layers": described,
            "has_tiles": used.has_area(),
            "used_rect": {"x": used.position.x, "y": used.position.y, "width": used.size.x, "height": used.size.y},
        });
        let reply = with_summary(reply, node.get("tile_set").try_to().ok().as_ref());
        if !self.map && self.from_coords.is_none() && self.to_coords.is_none() {
            return Ok(reply);
        }
        with_map(reply, &Layer::find(&scene, &self.node_path, self.layer)?, &self)
    }
}
