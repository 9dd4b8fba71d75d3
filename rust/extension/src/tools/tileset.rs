//! Makes and changes tile sets.

use godot::classes::{Texture2D, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use godot_mcp_protocol::catalog::tilemap::{Atlas, EditTileset};
use godot_mcp_protocol::limits::ATLAS_TILES;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::EditorTool;
use super::resource::{load_as, new_file, save_new};
use super::tile_data::edit_tile;
use super::tile_info::{describe_source, with_tile_set};
use super::tile_layer::{check_tile, coords, layers_of, source, source_ids, tiles_of};
use crate::editor::Cx;
use crate::engine::project;
use crate::value::Codec;

fn size(name: &str, json: &Json, least: i32) -> Result<Vector2i> {
    let size = coords(name, &if json.is_number() { json!([json, json]) } else { json.clone() })?;
    if size.x.min(size.y) < least {
        return Err(Error::new(Code::InvalidValue, format!("{name} is {size}."))
            .hint(format!("Use {least} or more.")));
    }
    Ok(size)
}

fn new_atlas(wanted: &Atlas, tile_size: Vector2i) -> Result<Gd<TileSetAtlasSource>> {
    let texture = load_as::<Texture2D>(&wanted.texture)?;
    let mut atlas = TileSetAtlasSource::new_gd();
    let gap = |name, json: &Option<Json>| {
        json.as_ref().map_or(Ok(Vector2i::ZERO), |json| size(name, json, 0))
    };
    atlas.set_margins(gap("margins", &wanted.margins)?);
    atlas.set_separation(gap("separation", &wanted.separation)?);
    atlas.set_texture_region_size(tile_size);
    atlas.set_texture(&texture);
    let grid = atlas.get_atlas_grid_size();
    let count = i64::from(grid.x) * i64::from(grid.y);
    if !(1..=ATLAS_TILES).contains(&count) {
        let message = format!(
            "Tiles of {tile_size} cut this image into {count}, where 1 to {ATLAS_TILES} will do."
        );
        return Err(Error::new(Code::InvalidValue, message).hint("Check tile_size."));
    }
    let image = texture.get_image().map(|image| image.duplicate_resource());
    let mut image = image.ok_or_else(|| {
        Error::argument("That texture has no pixels to read.").hint("Use an image file.")
    })?;
    if image.is_compressed() {
        image.decompress();
    }
    let (origin, stride) = (atlas.get_margins(), tile_size + atlas.get_separation());
    for cell in (0..grid.y).flat_map(|y| (0..grid.x).map(move |x| Vector2i::new(x, y))) {
        if image
            .get_region(Rect2i::new(origin + cell * stride, tile_size))
            .is_some_and(|part| !part.is_invisible())
        {
            atlas.create_tile(cell);
        }
    }
    Ok(atlas)
}

/// Gives the id of the source that was added.
fn apply(call: &EditTileset, set: &mut Gd<TileSet>) -> Result<Option<i32>> {
    let (object, codec) = (set.clone().upcast(), Codec::default());
    // Those of a layer wait until the tiles have added that layer.
    let (early, late): (Fields, Fields) = call
        .properties
        .clone()
        .into_iter()
        .partition(|(name, _)| codec.slot(&object, name).is_ok());
    codec.fill(&object, &early)?;
    if let Some(json) = &call.tile_size {
        set.set_tile_size(size("tile_size", json, 1)?);
    }
    // The engine's own count goes on past a source that was undone or rolled back.
    let next_id = source_ids(set).into_iter().max().map_or(0, |id| id.saturating_add(1));
    if call.remove_source.is_some() {
        let (id, _) = source(set, call.remove_source)?;
        set.remove_source(id);
    }
    let mut added = None;
    if let Some(wanted) = &call.atlas {
        let id = call.source_id.unwrap_or(next_id);
        if id < 0 || set.has_source(id) {
            return Err(Error::new(Code::AlreadyExists, format!("The source id {id} is taken."))
                .hint("Leave source_id out."));
        }
        let atlas = new_atlas(wanted, set.get_tile_size())?;
        added = Some(set.add_source_ex(&atlas).atlas_source_id_override(id).done());
    }
    for (index, wanted) in call.tiles.iter().enumerate() {
        let mut edit = || {
            let (_, source) = source(set, added.or(call.source_id))?;
            let chosen = wanted
                .atlas_coords
                .as_ref()
                .map(|json| coords("atlas_coords", json))
                .transpose()?;
            chosen.map(|tile| check_tile(&source, tile, 0)).transpose()?;
            let tiles = chosen.map_or_else(|| tiles_of(&source).collect(), |tile| vec![tile]);
            let atlas = source.try_cast::<TileSetAtlasSource>().map_err(|_| {
                Error::argument("That source holds scenes, which have no tile data.")
                    .hint("Choose an atlas.")
            })?;
            let mut data = tiles.into_iter().filter_map(|tile| atlas.get_tile_data(tile, 0));
            data.try_for_each(|data| edit_tile(set, data, wanted, &late))
        };
        edit().map_err(|error| error.within(format!("tiles item {index}")))?;
    }
    codec.fill(&object, &late).map(|()| added)
}

impl EditorTool for EditTileset {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let file = match &self.tileset_path {
            Some(path) if project().resolve(path).is_ok_and(|file| !file.exists()) => {
                Some(save_new(cx, TileSet::new_gd(), &new_file(path, false)?)?)
            }
            Some(path) => Some(load_as::<TileSet>(path)?),
            None => None,
        };
        let (scene, set) = match &self.node_path {
            Some(path) => {
                let scene = cx.scene().await?;
                let node = scene.node(path)?;
                layers_of(&node)?;
                let blank =
                    (!node.get("tile_set").booleanize()).then(|| json!({"class": "TileSet"}));
                if let Some(value) = file.map(|file| file.get_path().to_string().into()).or(blank) {
                    cx.edit.set(&scene, &node, "tile_set", &value)?;
                }
                let set = cx.edit.own_resource(&scene, &node, "tile_set")?;
                (Some(scene), set)
            }
            None => (None, file),
        };
        let set = set.ok_or_else(|| {
            Error::argument("There is no tile set to change.")
                .hint("Pass node_path or tileset_path.")
        })?;
        let added = cx.edit.change_resource(scene.as_ref(), &set, |set| apply(&self, set))?;
        let new = Vec::from_iter(added.and_then(|id| describe_source(&set, id, 4)));
        Ok(with_tile_set(json!({}).with("source_id", added).with("sources", new), &set))
    }
}
