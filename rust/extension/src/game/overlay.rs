//! Collision shapes and node names over the game's picture. The game's tree never sees them.

use godot::classes::mesh::ArrayType;
use godot::classes::{
    CollisionPolygon2D, CollisionShape2D, CollisionShape3D, RenderingServer, ThemeDb, TileMapLayer,
};
use godot::prelude::*;

use super::screen;
use crate::{engine, nodes};

const SHAPE: Color = Color::from_rgba(1.0, 0.0, 1.0, 0.9);
const MOST_LABELS: usize = 80;

/// Drawn for as long as it lives.
pub struct Overlay {
    canvas: Rid,
    items: Vec<Rid>,
}

impl Overlay {
    pub fn new(collisions: bool, labels: bool) -> Self {
        let (mut server, root) = (RenderingServer::singleton(), engine::root());
        let mut overlay = Self { canvas: server.canvas_create(), items: Vec::new() };
        server.viewport_attach_canvas(root.get_viewport_rid(), overlay.canvas);
        server.viewport_set_canvas_stacking(root.get_viewport_rid(), overlay.canvas, i32::MAX, 0);
        let all = nodes::subtree(&root.upcast());
        for node in all.iter().filter(|node| collisions && !node.get("disabled").booleanize()) {
            overlay.draw_shapes(node);
        }
        if labels {
            overlay.draw_labels(&all);
        }
        overlay
    }

    fn item(&mut self, transform: Transform2D) -> Rid {
        let mut server = RenderingServer::singleton();
        let item = server.canvas_item_create();
        server.canvas_item_set_parent(item, self.canvas);
        server.canvas_item_set_interpolated(item, false);
        server.canvas_item_set_transform(item, transform);
        server.canvas_item_set_draw_index(item, self.items.len() as i32);
        self.items.push(item);
        item
    }

    fn draw_shapes(&mut self, node: &Gd<Node>) -> Option<()> {
        let to_root = || screen::from_item(&node.clone().cast());
        let lines: Vec<Vector2> = match_class! { node.clone(),
            collider @ CollisionShape2D => {
                let item = self.item(to_root()?);
                collider.get_shape()?.draw(item, SHAPE.with_alpha(0.4));
                return Some(());
            },
            collider @ CollisionPolygon2D => edges(&collider.get_polygon(), to_root()?),
            tiles @ TileMapLayer => tile_edges(&tiles, to_root()?)?,
            collider @ CollisionShape3D => {
                let mesh = collider.get_shape()?.get_debug_mesh()?;
                let arrays = (mesh.get_surface_count() > 0).then(|| mesh.surface_get_arrays(0))?;
                let ends: PackedVector3Array = arrays.at(ArrayType::VERTEX.ord() as usize).to();
                let project = screen::projector(&collider.upcast())?;
                let seen = |[a, b]: &[Vector3; 2]| Some([project(*a)?, project(*b)?]);
                ends.as_slice().as_chunks().0.iter().filter_map(seen).flatten().collect()
            },
            _ => return None,
        };
        let item = (!lines.is_empty()).then(|| self.item(Transform2D::IDENTITY))?;
        let (lines, color) = (lines.into_iter().collect(), [SHAPE].into_iter().collect());
        RenderingServer::singleton().canvas_item_add_multiline(item, &lines, &color);
        Some(())
    }

    /// Names the nodes that a player would call things, leaving out those that would overlap.
    fn draw_labels(&mut self, all: &[Gd<Node>]) -> Option<()> {
        let (font, view) =
            (ThemeDb::singleton().get_fallback_font()?, engine::root().get_visible_rect());
        let size = (view.size.y / 40.0).max(8.0) as i32;
        let item = self.item(Transform2D::IDENTITY);
        let is_thing = |node: &&Gd<Node>| {
            let is_body =
                ["CollisionObject2D", "CollisionObject3D"].iter().any(|c| node.is_class(*c));
            let has_identity =
                node.get_script().is_some() || !node.get_scene_file_path().is_empty();
            (is_body || has_identity) && screen::is_shown(node)
        };
        let mut taken: Vec<Rect2> = Vec::new();
        for node in all.iter().filter(is_thing) {
            let Some(at) = screen::origin_of(node).filter(|at| view.contains_point(*at)) else {
                continue;
            };
            let name = GString::from(&node.get_name());
            let room = Rect2::new(at, font.get_string_size_ex(&name).font_size(size).done());
            if taken.len() < MOST_LABELS && !taken.iter().any(|other| other.intersects(room)) {
                taken.push(room);
                let shade = Color::BLACK.with_alpha(0.6);
                RenderingServer::singleton().canvas_item_add_rect(item, room, shade);
                let baseline = at + Vector2::new(0.0, font.get_ascent_ex().font_size(size).done());
                font.draw_string_ex(item, baseline, &name).font_size(size).done();
            }
        }
        Some(())
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        let mut server = RenderingServer::singleton();
        self.items.iter().chain([&self.canvas]).for_each(|rid| server.free_rid(*rid));
    }
}

/// Both ends of each side.
fn edges(polygon: &PackedVector2Array, transform: Transform2D) -> Vec<Vector2> {
    let points = polygon.as_slice();
    let sides = points.iter().zip(points.iter().cycle().skip(1));
    sides.flat_map(|(a, b)| [transform * *a, transform * *b]).collect()
}

fn tile_edges(tiles: &Gd<TileMapLayer>, to_root: Transform2D) -> Option<Vec<Vector2>> {
    let layers =
        tiles.get_tile_set().filter(|_| tiles.is_collision_enabled())?.get_physics_layers_count();
    let view = engine::root().get_visible_rect().grow(256.0);
    let mut lines = Vec::new();
    for cell in tiles.get_used_cells().iter_shared() {
        let sign = |is_flipped: bool| if is_flipped { -1.0 } else { 1.0 };
        let centre = to_root.translated_local(tiles.map_to_local(cell));
        let data = view.contains_point(centre.origin).then(|| tiles.get_cell_tile_data(cell));
        let Some(data) = data.flatten() else { continue };
        let flip =
            Vector2::new(sign(tiles.is_cell_flipped_h(cell)), sign(tiles.is_cell_flipped_v(cell)));
        let mut transform = centre.scaled_local(flip);
        if tiles.is_cell_transposed(cell) {
            std::mem::swap(&mut transform.a, &mut transform.b);
        }
        for layer in 0..layers {
            for polygon in 0..data.get_collision_polygons_count(layer) {
                lines.extend(edges(&data.get_collision_polygon_points(layer, polygon), transform));
            }
        }
    }
    Some(lines)
}
