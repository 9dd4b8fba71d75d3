//! Paints and erases cells.

use std::collections::{BTreeMap, HashMap};

use godot::classes::TileMapLayer;
use godot::prelude::*;
use godot_mcp_protocol::catalog::tilemap::{EraseTileCell, FillTiles, SetTileCell};
use godot_mcp_protocol::limits::FILL_CELLS;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, args};

use super::EditorTool;
use super::tile_layer::{Layer, Tile, check_range, coords, terrains, xy};
use crate::editor::{Cx, Scene};

#[derive(Clone, Copy, PartialEq)]
enum Brush {
    Erase,
    Tile(Tile),
    /// A terrain set, and a terrain in it.
    Terrain([i32; 2]),
}

type Strokes = Vec<(Vector2i, Brush)>;

fn terrain(layer: &Layer, name: &str) -> Result<Brush> {
    let all = terrains(&layer.tile_set()?);
    all.iter().find(|(known, _)| known == name).map(|(_, id)| Brush::Terrain(*id)).ok_or_else(
        || {
            Error::new(Code::NotFound, format!("The tile set has no terrain '{name:.80}'."))
                .suggest(name, all.iter().map(|(name, _)| name))
                .or_hint("edit_tileset gives tiles a terrain.")
        },
    )
}

fn apply(cells: &mut Gd<TileMapLayer>, strokes: &Strokes) {
    let mut by_terrain = BTreeMap::<[i32; 2], Array<Vector2i>>::new();
    for &(cell, brush) in strokes {
        match brush {
            Brush::Erase => cells.erase_cell(cell),
            Brush::Tile(Tile { source, atlas, alternative }) => cells
                .set_cell_ex(cell)
                .source_id(source)
                .atlas_coords(atlas)
                .alternative_tile(alternative)
                .done(),
            Brush::Terrain(id) => by_terrain.entry(id).or_default().push(cell),
        }
    }
    for ([group, index], area) in &by_terrain {
        cells.set_cells_terrain_connect(area, *group, *index);
    }
    // Or a save in this same frame would hold the erased cells.
    if !strokes.iter().all(|(_, brush)| matches!(brush, Brush::Tile(_))) {
        cells.update_internals();
    }
}

/// Gives the number of cells that no tile of their terrain fits.
fn paint(cx: &mut Cx, scene: &Scene, layer: &Layer, strokes: &Strokes) -> Result<usize> {
    cx.edit.paint(scene, &layer.node, &layer.cells, |cells| apply(cells, strokes))?;
    let is_bare = |(cell, brush): &&(Vector2i, Brush)| {
        matches!(brush, Brush::Terrain(_)) && layer.at(*cell).is_none()
    };
    let bare = strokes.iter().filter(is_bare).count();
    if bare > 0 {
        let warning = format!(
            "{bare} cells stayed empty: no tile of the terrain fits their neighbours. Add tiles with other peering."
        );
        cx.edit.remark("warnings", warning);
    }
    Ok(bare)
}

impl EditorTool for SetTileCell {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let (layer, cell) =
            (Layer::find(&scene, &self.node_path, self.layer)?, coords("coords", &self.coords)?);
        let tile = layer.tile(self.source_id, self.atlas_coords.as_ref(), self.alternative_tile)?;
        paint(cx, &scene, &layer, &vec![(cell, Brush::Tile(tile))])?;
        Ok(layer.at(cell).unwrap_or(tile).add_to(layer.reply(&scene).with("coords", xy(cell))))
    }
}

impl EditorTool for EraseTileCell {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let (layer, cell) =
            (Layer::find(&scene, &self.node_path, self.layer)?, coords("coords", &self.coords)?);
        let mut reply = layer.reply(&scene).with("coords", xy(cell));
        reply["was_empty"] = layer.at(cell).is_none().into();
        paint(cx, &scene, &layer, &vec![(cell, Brush::Erase)]).map(|_| reply)
    }
}

/// Each cell from `low` to `high`, row by row, if there are at most `most`.
pub(super) fn area(
    low: Vector2i,
    high: Vector2i,
    most: usize,
) -> Result<impl Iterator<Item = Vector2i>> {
    let count = i64::from(high.x - low.x + 1) * i64::from(high.y - low.y + 1);
    if count > most as i64 {
        return Err(Error::new(
            Code::TooLarge,
            format!("That is {count} cells; the limit is {most}."),
        )
        .hint("Take it in parts, with from_coords and to_coords."));
    }
    Ok((low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| Vector2i::new(x, y))))
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct LegendTile {
    source_id: Option<i32>,
    atlas_coords: Option<Json>,
    #[serde(default)]
    alternative_tile: i32,
}

fn legend_brush(call: &FillTiles, layer: &Layer, entry: &Json) -> Result<Brush> {
    match entry {
        Json::Null => Ok(Brush::Erase),
        Json::String(name) => terrain(layer, name),
        Json::Object(fields) if !fields.contains_key("x") => {
            let tile: LegendTile = args::parse(fields.clone())?;
            layer
                .tile(
                    tile.source_id.or(call.source_id),
                    tile.atlas_coords.as_ref(),
                    tile.alternative_tile,
                )
                .map(Brush::Tile)
        }
        atlas => layer.tile(call.source_id, Some(atlas), 0).map(Brush::Tile),
    }
}

/// The strokes of a text map, and its last corner.
fn from_map(call: &FillTiles, layer: &Layer, origin: Vector2i) -> Result<(Strokes, Vector2i)> {
    let mut brushes = HashMap::from([('.', Some(Brush::Erase)), (' ', None)]);
    for (key, entry) in &call.legend {
        let within = |error: Error| error.within(format!("legend '{key:.20}'"));
        let symbol = key.parse().map_err(|_| within(Error::argument("A key is one character.")))?;
        brushes.insert(symbol, Some(legend_brush(call, layer, entry).map_err(within)?));
    }
    let width = call.map.iter().map(|row| row.chars().count()).max().unwrap_or_default().max(1);
    let last = check_range(origin + Vector2i::new(width as i32 - 1, call.map.len() as i32 - 1))?;
    drop(area(origin, last, FILL_CELLS)?);
    let mut strokes = Strokes::new();
    for (y, row) in (0..).zip(&call.map) {
        for (x, symbol) in (0..).zip(row.trim_end_matches('\r').chars()) {
            let brush = brushes.get(&symbol).ok_or_else(|| {
                Error::argument(format!("map row {y} has {symbol:?}, which the legend lacks."))
                    .hint("Add it to the legend.")
            })?;
            strokes.extend(brush.map(|brush| (origin + Vector2i::new(x, y), brush)));
        }
    }
    Ok((strokes, last))
}

fn rectangle(call: &FillTiles, layer: &Layer, from: Vector2i, to: Vector2i) -> Result<Strokes> {
    let brush = match (&call.terrain, call.erase) {
        (Some(name), _) => terrain(layer, name)?,
        (None, true) => Brush::Erase,
        (None, false) => Brush::Tile(layer.tile(
            call.source_id,
            call.atlas_coords.as_ref(),
            call.alternative_tile,
        )?),
    };
    Ok(area(from.coord_min(to), from.coord_max(to), FILL_CELLS)?
        .map(|cell| (cell, brush))
        .collect())
}

impl EditorTool for FillTiles {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let layer = Layer::find(&scene, &self.node_path, self.layer)?;
        let from = self
            .from_coords
            .as_ref()
            .map_or(Ok(Vector2i::ZERO), |json| coords("from_coords", json))?;
        let ways =
            [self.atlas_coords.is_some(), self.terrain.is_some(), self.erase, !self.map.is_empty()];
        let (strokes, to) = match &self.to_coords {
            _ if ways.into_iter().filter(|is_given| *is_given).count() > 1 => {
                return Err(Error::argument(
                    "atlas_coords, terrain, erase and map do not go together.",
                )
                .hint("Pass one of them."));
            }
            _ if !self.map.is_empty() => from_map(&self, &layer, from)?,
            Some(to) if self.from_coords.is_some() => {
                let to = coords("to_coords", to)?;
                (rectangle(&self, &layer, from, to)?, to)
            }
            _ => {
                return Err(Error::argument("There is no area to fill.")
                    .hint("Pass from_coords and to_coords, or map."));
            }
        };
        let wiped = || strokes.iter().filter(|(_, brush)| *brush == Brush::Erase);
        let erased = wiped().filter(|(cell, _)| layer.at(*cell).is_some()).count();
        let bare = paint(cx, &scene, &layer, &strokes)?;
        Ok(layer
            .reply(&scene)
            .with("cells_filled", strokes.len() - wiped().count() - bare)
            .with("cells_erased", (erased > 0).then_some(erased))
            .with("from_coords", xy(from))
            .with("to_coords", xy(to)))
    }
}
