//! Where nodes are in the root viewport, whose coordinates all game tools use.

use godot::classes::{CanvasItem, Control, SubViewportContainer, Viewport, Window};
use godot::prelude::*;

use crate::{bounds, engine, nodes};

/// From a viewport's coordinates to the root's. `None` if the root does not show it.
pub fn from_viewport(viewport: &Gd<Viewport>) -> Option<Transform2D> {
    if *viewport == engine::root().upcast() {
        return Some(Transform2D::IDENTITY);
    }
    let placement = match viewport.clone().try_cast::<Window>() {
        Ok(window) if window.is_embedded() => {
            Transform2D::IDENTITY.translated(window.get_position().to_vector2())
        }
        Ok(_) => return None,
        Err(inner) => {
            let container = inner.get_parent()?.try_cast::<SubViewportContainer>().ok()?;
            let shrink =
                if container.is_stretch_enabled() { container.get_stretch_shrink() } else { 1 };
            from_item(&container.upcast())?.scaled_local(Vector2::splat(shrink as f32))
        }
    };
    Some(placement * viewport.get_final_transform())
}

pub fn from_item(item: &Gd<CanvasItem>) -> Option<Transform2D> {
    Some(from_viewport(&item.get_viewport()?)? * item.get_global_transform_with_canvas())
}

pub fn rect_of(control: &Gd<Control>) -> Option<Rect2> {
    Some(from_item(&control.clone().upcast())? * Rect2::new(Vector2::ZERO, control.get_size()))
}

/// Gives where a point in `node`'s own space is seen, unless it lies behind the camera.
pub fn projector(node: &Gd<Node3D>) -> Option<impl Fn(Vector3) -> Option<Vector2> + use<>> {
    let viewport = node.get_viewport()?;
    let (camera, to_root) = (viewport.get_camera_3d()?, from_viewport(&viewport)?);
    let to_world = node.get_global_transform();
    Some(move |point: Vector3| {
        let point = Some(to_world * point).filter(|point| !camera.is_position_behind(*point))?;
        Some(to_root * camera.unproject_position(point))
    })
}

pub fn origin_of(node: &Gd<Node>) -> Option<Vector2> {
    match node.clone().try_cast::<CanvasItem>() {
        Ok(item) => Some(from_item(&item)?.origin),
        Err(other) => projector(&other.try_cast().ok()?)?(Vector3::ZERO),
    }
}

pub fn is_shown(node: &Gd<Node>) -> bool {
    match_class! { node.clone(),
        item @ CanvasItem => item.is_visible_in_tree(),
        spatial @ Node3D => spatial.is_visible_in_tree(),
        _ => false,
    }
}

/// What `node` and all that is shown below it take up.
pub fn bounds_of(node: &Gd<Node>) -> Option<Rect2> {
    let point = |at: Vector2| Rect2::new(at, Vector2::ZERO);
    let extent = |node: &Gd<Node>| {
        let own = bounds::own_box(node)?;
        let corners = (0..8).map(|corner| own.get_corner(corner));
        let seen: Vec<Vector2> = match node.clone().try_cast::<CanvasItem>() {
            Ok(item) => {
                let to_root = from_item(&item)?;
                corners.map(|at| to_root * Vector2::new(at.x, at.y)).collect()
            }
            Err(other) => corners.filter_map(projector(&other.try_cast().ok()?)?).collect(),
        };
        seen.into_iter().map(point).reduce(Rect2::merge)
    };
    let shown = nodes::subtree(node).into_iter().filter(is_shown);
    shown.filter_map(|node| extent(&node)).chain(origin_of(node).map(point)).reduce(Rect2::merge)
}
