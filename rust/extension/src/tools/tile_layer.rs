//! One layer of cells, whether a `TileMapLayer` or a part of the older `TileMap`.

use godot::classes::{TileMapLayer, TileSet, TileSetSource};
use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::authoring::arguments::argument;
use crate::editor::Scene;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tile {
    pub source: i32,
    pub atlas: Vector2i,
    pub alternative: i32,
}

pub struct Layer {
    /// The node that the scene saves.
    pub node: Gd<Node>,
    pub index: i32,
    pub cells: Gd<TileMapLayer>,
}

/// A `TileMap` keeps its layers as internal children.
pub fn layers_of(node: &Gd<Node>) -> Result<Vec<Gd<TileMapLayer>>> {
    if node.is_class("TileMap") {
        let count = node.clone().call("get_layers_count", &[]).to();
        let children = node.get_children_ex().include_internal(true).done();
        return Ok(children
            .iter_shared()
            .filter_map(|child| child.try_cast().ok())
            .take(i32::max(count, 0) as usize)
            .collect());
    }
    node.clone().try_cast().map(|layer| vec![layer]).map_err(|node| {
        Error::argument(format!(
            "'{}' is a {}, not a TileMapLayer or TileMap.",
            node.get_name(),
            node.get_class()
        ))
        .hint("add_node makes a TileMapLayer.")
    })
}

/// Within the 16 bits that a scene file keeps of a coordinate.
pub fn coords(name: &str, json: &Json) -> Result<Vector2i> {
    check_range(argument(name, json, Vector2i::ZERO)?)
}

pub fn check_range(cell: Vector2i) -> Result<Vector2i> {
    if [cell.x, cell.y].into_iter().all(|part| i16::try_from(part).is_ok()) {
        return Ok(cell);
    }
    Err(Error::new(Code::InvalidValue, format!("{cell} is out of range."))
        .hint("Stay within -32768 to 32767."))
}

pub fn xy(cell: Vector2i) -> Json {
    json!({"x": cell.x, "y": cell.y})
}

pub fn source_ids(set: &Gd<TileSet>) -> Vec<i32> {
    (0..set.get_source_count()).map(|index| set.get_source_id(index)).collect()
}

/// The source with that id, or by default the only one.
pub fn source(set: &Gd<TileSet>, id: Option<i32>) -> Result<(i32, Gd<TileSetSource>)> {
    let ids = source_ids(set);
    let chosen =
        id.or(ids.first().copied().filter(|_| ids.len() == 1)).filter(|id| ids.contains(id));
    chosen.and_then(|id| Some((id, set.get_source(id)?))).ok_or_else(|| {
        let message = id.map_or("A source_id is needed.".into(), |id| {
            format!("The tile set has no source {id}.")
        });
        Error::new(Code::NotFound, message)
            .hint(format!("Its sources are {ids:?}; edit_tileset adds one."))
    })
}

pub fn tiles_of(source: &Gd<TileSetSource>) -> impl Iterator<Item = Vector2i> {
    (0..source.get_tiles_count()).map(|index| source.get_tile_id(index))
}

pub fn check_tile(source: &Gd<TileSetSource>, atlas: Vector2i, alternative: i32) -> Result<()> {
    const FLIPS: i32 = 0b111 << 12;
    let missing = match source.has_tile(atlas) {
        true if source.has_alternative_tile(atlas, alternative & !FLIPS) => return Ok(()),
        true => format!("alternative {alternative} of {atlas}"),
        false => format!("tile at {atlas}"),
    };
    Err(Error::new(Code::NotFound, format!("The source has no {missing}."))
        .hint("get_tileset_info lists its tiles."))
}

/// Each terrain's name, with its set and its index there.
pub fn terrains(set: &Gd<TileSet>) -> Vec<(String, [i32; 2])> {
    let ids = (0..set.get_terrain_sets_count())
        .flat_map(|group| (0..set.get_terrains_count(group)).map(move |index| [group, index]));
    ids.map(|[group, index]| (set.get_terrain_name(group, index).to_string(), [group, index]))
        .collect()
}

impl Layer {
    pub fn find(scene: &Scene, path: &str, index: i32) -> Result<Self> {
        let node = scene.node(path)?;
        let layers = layers_of(&node)?;
        let cells =
            usize::try_from(index).ok().and_then(|index| layers.get(index)).cloned().ok_or_else(
                || {
                    Error::new(
                        Code::NotFound,
                        format!("'{path}' has {} layers, and none is {index}.", layers.len()),
                    )
                    .hint("Count them from 0.")
                },
            )?;
        Ok(Self { node, index, cells })
    }

    pub fn tile_set(&self) -> Result<Gd<TileSet>> {
        self.cells.get_tile_set().ok_or_else(|| {
            Error::new(Code::NotFound, format!("'{}' has no tile set.", self.node.get_name()))
                .hint("edit_tileset makes one.")
        })
    }

    /// A tile that exists in this layer's tile set.
    pub fn tile(&self, id: Option<i32>, atlas: Option<&Json>, alternative: i32) -> Result<Tile> {
        let (id, source) = source(&self.tile_set()?, id)?;
        let atlas = atlas.map_or(Ok(Vector2i::ZERO), |json| coords("atlas_coords", json))?;
        check_tile(&source, atlas, alternative).map(|()| Tile { source: id, atlas, alternative })
    }

    pub fn at(&self, cell: Vector2i) -> Option<Tile> {
        let source = self.cells.get_cell_source_id(cell);
        (source >= 0).then(|| Tile {
            source,
            atlas: self.cells.get_cell_atlas_coords(cell),
            alternative: self.cells.get_cell_alternative_tile(cell),
        })
    }

    /// The fields that every reply about it has.
    pub fn reply(&self, scene: &Scene) -> Json {
        json!({"node_path": scene.path_of(&self.node), "layer": self.index})
    }
}

impl Tile {
    pub fn add_to(self, mut reply: Json) -> Json {
        reply["source_id"] = self.source.into();
        reply["atlas_coords"] = xy(self.atlas);
        reply["alternative"] = self.alternative.into();
        reply
    }
}
