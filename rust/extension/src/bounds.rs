//! The space that nodes take up. A 2D box is a 3D one with no depth, so one measure serves both.

use godot::classes::{
    AnimatedSprite2D, CanvasItem, Control, GridMap, Mesh, Shape2D, Shape3D, Sprite2D, TileMapLayer,
};
use godot::prelude::*;

use crate::dispatch::next_frame;

pub fn is_collider(node: &Gd<Node>) -> bool {
    let classes =
        ["CollisionShape2D", "CollisionShape3D", "CollisionPolygon2D", "CollisionPolygon3D"];
    classes.iter().any(|class| node.is_class(*class))
}

fn raised(point: Vector2) -> Vector3 {
    Vector3::new(point.x, point.y, 0.0)
}

fn flat(rect: Rect2) -> Aabb {
    Aabb::new(raised(rect.position), raised(rect.size))
}

fn spatial(transform: Transform2D) -> Transform3D {
    Transform3D::from_cols(
        raised(transform.a),
        raised(transform.b),
        Vector3::BACK,
        raised(transform.origin),
    )
}

fn around(boxes: impl Iterator<Item = Aabb>) -> Option<Aabb> {
    boxes.reduce(Aabb::merge)
}

pub fn local_transform(node: &Gd<Node>) -> Transform3D {
    match node.clone().try_cast::<CanvasItem>() {
        Ok(item) => spatial(item.get_transform()),
        Err(node) => node.get("transform").try_to().unwrap_or(Transform3D::IDENTITY),
    }
}

pub fn global_transform(node: &Gd<Node>) -> Transform3D {
    match node.clone().try_cast::<CanvasItem>() {
        Ok(item) => spatial(item.get_global_transform()),
        Err(node) => node.get("global_transform").try_to().unwrap_or(Transform3D::IDENTITY),
    }
}

fn of_frame(sprite: &Gd<AnimatedSprite2D>) -> Option<Rect2> {
    let animation = sprite.get_animation();
    let frames = sprite.get_sprite_frames().filter(|frames| frames.has_animation(&animation))?;
    let size = frames.get_frame_texture(&animation, sprite.get_frame())?.get_size();
    let shift = if sprite.is_centered() { size / 2.0 } else { Vector2::ZERO };
    Some(Rect2::new(sprite.get_offset() - shift, size))
}

fn of_tiles(layer: &Gd<TileMapLayer>) -> Option<Aabb> {
    let size = layer.get_tile_set()?.get_tile_size().to_vector2();
    let tile = |cell| flat(Rect2::new(layer.map_to_local(cell) - size / 2.0, size));
    around(layer.get_used_cells().iter_shared().map(tile))
}

fn of_grid(grid: &Gd<GridMap>) -> Option<Aabb> {
    let listed: Vec<Variant> = grid.get_meshes().iter_shared().collect();
    around(
        listed
            .chunks(2)
            .map(|pair| pair[0].to::<Transform3D>() * pair[1].to::<Gd<Mesh>>().get_aabb()),
    )
}

/// In the node's own space. `None` if it draws nothing and has no shape.
pub fn own_box(node: &Gd<Node>) -> Option<Aabb> {
    let is = |class: &str| node.is_class(class);
    if is("Control") {
        Some(flat(Rect2::new(Vector2::ZERO, node.clone().cast::<Control>().get_size())))
    } else if is("Sprite2D") {
        let sprite = node.clone().cast::<Sprite2D>();
        sprite.get_texture().map(|_| flat(sprite.get_rect()))
    } else if is("AnimatedSprite2D") {
        of_frame(&node.clone().cast()).map(flat)
    } else if is("TileMapLayer") {
        of_tiles(&node.clone().cast())
    } else if is("TileMap") {
        let layers = node.get_children_ex().include_internal(true).done();
        around(layers.iter_shared().filter_map(|layer| of_tiles(&layer.try_cast().ok()?)))
    } else if is("Polygon2D") || is("CollisionPolygon2D") || is("Line2D") {
        let points: PackedVector2Array =
            node.get(if is("Line2D") { "points" } else { "polygon" }).to();
        let offset = node.get("offset").try_to().unwrap_or(Vector2::ZERO);
        let reach = node.get("width").try_to::<f32>().unwrap_or(0.0) / 2.0;
        let dot = |point: &Vector2| flat(Rect2::new(*point + offset, Vector2::ZERO).grow(reach));
        around(points.as_slice().iter().map(dot))
    } else if is("CollisionShape2D") {
        node.get("shape").try_to::<Gd<Shape2D>>().ok().map(|shape| flat(shape.get_rect()))
    } else if is("CollisionShape3D") {
        Some(node.get("shape").try_to::<Gd<Shape3D>>().ok()?.get_debug_mesh()?.get_aabb())
    } else if is("GridMap") {
        of_grid(&node.clone().cast())
    } else if is("MeshInstance2D") || is("MeshInstance3D") {
        node.get("mesh").try_to::<Gd<Mesh>>().ok().map(|mesh| mesh.get_aabb())
    } else if is("GeometryInstance3D") && !is("GPUParticles3D") && !is("CPUParticles3D") {
        Some(node.clone().call("get_aabb", &[]).to::<Aabb>())
            .filter(|seen| seen.size != Vector3::ZERO)
    } else {
        None
    }
}

/// `top` and the visible nodes below it.
fn shown(top: &Gd<Node>) -> Vec<Gd<Node>> {
    let (mut found, mut waiting) = (Vec::new(), vec![top.clone()]);
    while let Some(node) = waiting.pop() {
        let is_shown = |child: &Gd<Node>| {
            child.get("visible").try_to().unwrap_or(true) && !child.is_class("Viewport")
        };
        waiting.extend(node.get_children().iter_shared().filter(is_shown));
        found.push(node);
    }
    found
}

/// The box around those of `nodes` that are 2D, or else those that are 3D, as seen from `space`.
async fn measure(mut nodes: Vec<Gd<Node>>, is_flat: bool, space: Transform3D) -> Option<Aabb> {
    nodes.retain(|node| node.is_class(if is_flat { "CanvasItem" } else { "Node3D" }));
    let late = ["Control", "CSGShape3D", "SpriteBase3D", "Label3D"];
    if nodes.iter().any(|node| late.iter().any(|class| node.is_class(*class))) {
        // These take their size after the change, and a container's children later still.
        next_frame().await;
        next_frame().await;
        nodes.retain(Gd::is_instance_valid);
    }
    around(nodes.iter().filter_map(|node| Some(space * global_transform(node) * own_box(node)?)))
}

/// Whether `node` is 2D. One that is neither goes by the first below it that is either.
pub fn is_flat(node: &Gd<Node>) -> bool {
    let placed = |node: &Gd<Node>| node.is_class("CanvasItem") || node.is_class("Node3D");
    let first = Some(node.clone())
        .filter(placed)
        .or_else(|| crate::nodes::subtree(node).into_iter().find(placed));
    first.is_none_or(|first| first.is_class("CanvasItem"))
}

/// In global space.
pub async fn of(node: &Gd<Node>, with_children: bool) -> Option<Aabb> {
    let nodes = if with_children { shown(node) } else { vec![node.clone()] };
    measure(nodes, is_flat(node), Transform3D::IDENTITY).await
}

/// Of all that is drawn under the parent of `node`, in the space of `node`.
pub async fn visuals_beside(node: &Gd<Node>) -> Option<Aabb> {
    let place = Some(global_transform(node)).filter(|place| place.basis.determinant() != 0.0)?;
    let mut nodes = shown(&node.get_parent()?);
    // A name tag or a health bar is no part of the body.
    nodes.retain(|node| !is_collider(node) && !node.is_class("Label3D"));
    if nodes.iter().any(|node| node.is_class("Node2D") && own_box(node).is_some()) {
        nodes.retain(|node| !node.is_class("Control"));
    }
    measure(nodes, is_flat(node), place.affine_inverse()).await
}
