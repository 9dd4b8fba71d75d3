//! Tools for tile sets, and for the cells of a `TileMapLayer` or a `TileMap`.

use crate::{Json, Object};

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
pub struct Atlas {
    pub texture: String,
    pub margins: Option<Json>,
    pub separation: Option<Json>,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
pub struct TileEdit {
    /// Default every tile
    pub atlas_coords: Option<Json>,
    /// true fills the tile; or points from its centre
    pub collision: Option<Json>,
    /// Collides only from above
    pub one_way: Option<bool>,
    /// As collision
    pub navigation: Option<Json>,
    #[serde(default)]
    pub custom_data: Object,
    pub terrain: Option<String>,
    /// Where the terrain goes on, such as top_side; default all round
    pub peering: Option<Vec<String>>,
    /// Of its TileData
    #[serde(default)]
    pub properties: Object,
}

tools! {
    "tilemap";

    /// Paint one cell. Coordinates are [x, y]; layer is for the older TileMap.
    #[tool("set_tile_cell", "Set Tile", Scene, Edits)]
    pub struct SetTileCell {
        pub node_path: String,
        #[serde(default)]
        pub layer: i32,
        pub coords: Json,
        pub source_id: Option<i32>,
        pub atlas_coords: Option<Json>,
        #[serde(default)]
        pub alternative_tile: i32,
    }

    /// Paint or erase an inclusive rectangle, with a tile or a terrain; or paint a text map whose
    /// top left is from_coords.
    #[tool("fill_tiles", "Fill Tiles", Scene, Edits, seconds(120))]
    pub struct FillTiles {
        pub node_path: String,
        #[serde(default)]
        pub layer: i32,
        pub from_coords: Option<Json>,
        pub to_coords: Option<Json>,
        pub source_id: Option<i32>,
        pub atlas_coords: Option<Json>,
        #[serde(default)]
        pub alternative_tile: i32,
        pub terrain: Option<String>,
        #[serde(default)]
        pub erase: bool,
        /// Rows; "." erases, a space leaves the cell
        #[serde(default)]
        pub map: Vec<String>,
        /// By character: atlas [x,y], a terrain's name, or {source_id,atlas_coords,alternative_tile}
        #[serde(default)]
        pub legend: Object,
    }

    /// What one cell holds.
    #[tool("query_tile_cell", "Read Tile", Scene, Reads)]
    pub struct QueryTileCell {
        pub node_path: String,
        #[serde(default)]
        pub layer: i32,
        pub coords: Json,
    }

    /// The tile size, sources, tiles and terrains of a node's tile set.
    #[tool("get_tileset_info", "Tile Set Info", Scene, Reads)]
    pub struct GetTilesetInfo {
        pub node_path: String,
    }

    /// Clear one cell.
    #[tool("erase_tile_cell", "Erase Tile", Scene, Edits)]
    pub struct EraseTileCell {
        pub node_path: String,
        #[serde(default)]
        pub layer: i32,
        pub coords: Json,
    }

    /// A tile map's layers, cell counts and bounds.
    #[tool("get_tilemap_info", "Tile Map Info", Scene, Reads)]
    pub struct GetTilemapInfo {
        pub node_path: String,
        /// Also the cells, as the map and legend that fill_tiles takes
        #[serde(default)]
        pub map: bool,
        #[serde(default)]
        pub layer: i32,
        pub from_coords: Option<Json>,
        pub to_coords: Option<Json>,
    }

    /// Create or change the tile set of a node, or of a .tres; given both, the node gets that file.
    /// The layers and terrains that tiles name are added as needed.
    #[tool("edit_tileset", "Edit Tile Set", Scene, Edits, seconds(60))]
    pub struct EditTileset {
        pub node_path: Option<String>,
        pub tileset_path: Option<String>,
        pub tile_size: Option<Json>,
        /// Adds a source, with a tile for each cell that is not blank
        pub atlas: Option<Atlas>,
        /// Of atlas and tiles; default the new or only one
        pub source_id: Option<i32>,
        #[serde(default)]
        pub tiles: Vec<TileEdit>,
        pub remove_source: Option<i32>,
        /// Such as tile_shape, terrain_set_0/mode
        #[serde(default)]
        pub properties: Object,
    }
}
