//! Draws the edited scene through one of its own cameras.

use godot::builtin::Side;
use godot::classes::camera_2d::AnchorMode;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera2D, Camera3D, Image, ProjectSettings, RenderingServer, SubViewport};
use godot::prelude::*;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use crate::dispatch::next_frame;
use crate::editor::Scene;
use crate::tools::project::VIEWPORT_SIZE;
use crate::{nodes, picture};

pub fn find_camera(scene: &Scene, path: Option<&str>) -> Result<Gd<Node>> {
    let is_camera = |node: &Gd<Node>| node.is_class("Camera3D") || node.is_class("Camera2D");
    if let Some(path) = path {
        return Some(scene.node(path)?).filter(is_camera).ok_or_else(|| {
            Error::argument(format!("'{path}' is not a Camera3D or Camera2D."))
                .hint("Pass a camera's path, or none.")
        });
    }
    let is_preferred =
        |node: &Gd<Node>| node.get("current").booleanize() || node.get("enabled").booleanize();
    let cameras = nodes::subtree(&scene.root).into_iter().filter(is_camera);
    cameras.min_by_key(|camera| !is_preferred(camera)).ok_or_else(|| {
        Error::new(Code::NotFound, format!("No Camera3D or Camera2D in {}.", scene.name()))
            .hint("Add one, or use viewport 2d or 3d.")
    })
}

pub fn describe(scene: &Scene, camera: &Gd<Node>) -> Json {
    let (reply, value) =
        (json!({"camera": scene.path_of(camera)}), |name| scene.codec().whole(&camera.get(name)));
    match camera.clone().try_cast::<Camera3D>().map(|camera| camera.get_projection()) {
        Ok(ProjectionType::PERSPECTIVE) => {
            reply.with("projection", "perspective").with("fov", value("fov"))
        }
        Ok(ProjectionType::ORTHOGONAL) => {
            reply.with("projection", "orthogonal").with("size", value("size"))
        }
        Ok(_) => reply.with("projection", "frustum").with("size", value("size")),
        Err(_) => reply.with("zoom", value("zoom")),
    }
}

/// Frees the viewport however the call ends.
struct Stage(Gd<SubViewport>);

impl Drop for Stage {
    fn drop(&mut self) {
        self.0.clone().free();
    }
}

/// Draws a copy of the scene in a viewport of its own, so that no gizmo or preview light shows.
pub async fn through_camera(
    scene: &Scene,
    camera: &Gd<Node>,
    wanted: picture::Size,
    transparent: bool,
) -> Result<Gd<Image>> {
    let [width, height] =
        VIEWPORT_SIZE.map(|name| ProjectSettings::singleton().get_setting(name).to());
    let size = picture::fitted(Vector2i::new(width, height), wanted);
    let game_size = Vector2i::new(size.x * height / size.y, height);
    let mut stage = Stage(SubViewport::new_alloc());
    let viewport = &mut stage.0;
    viewport.set_size(size);
    viewport.set_size_2d_override(game_size);
    viewport.set_size_2d_override_stretch(true);
    viewport.set_use_own_world_3d(true);
    viewport.set_transparent_background(transparent);
    viewport.set_update_mode(UpdateMode::ALWAYS);

    let no_scripts_signals_or_groups = 0.to_variant();
    let copy: Gd<Node> = scene.root.clone().call("duplicate", &[no_scripts_signals_or_groups]).to();
    nodes::subtree(&copy).into_iter().for_each(hide_editor_drawing);
    viewport.add_child(&copy);
    // Beside the edited scene, where controls get the project's theme and sounds do not autoplay.
    scene.root.get_parent().expect("the active scene is in the tree").add_child(&*viewport);
    let eye = copy
        .get_node_or_null(&scene.root.get_path_to(camera))
        .expect("the copy has the same nodes");
    match eye.try_cast::<Camera2D>() {
        Ok(flat) => viewport.set_canvas_transform(view_of(&flat, game_size.to_vector2())),
        Err(spatial) => {
            // In the editor `make_current` only sets a flag.
            let camera = spatial.cast::<Camera3D>().get_camera_rid();
            RenderingServer::singleton()
                .viewport_attach_camera(viewport.get_viewport_rid(), camera);
        }
    }
    next_frame().await;
    picture::of(&stage.0.clone().upcast()).await
}

/// These 2D nodes draw their own outlines anywhere in the editor, and nothing in a game.
fn hide_editor_drawing(mut node: Gd<Node>) {
    const OUTLINED: [&str; 13] = [
        "Camera2D",
        "CollisionPolygon2D",
        "CollisionShape2D",
        "Joint2D",
        "LightOccluder2D",
        "Marker2D",
        "NavigationLink2D",
        "NavigationObstacle2D",
        "NavigationRegion2D",
        "Path2D",
        "RayCast2D",
        "ShapeCast2D",
        "VisibleOnScreenNotifier2D",
    ];
    if OUTLINED.iter().any(|class| node.is_class(*class)) {
        node.set("self_modulate", &Color::TRANSPARENT_BLACK.to_variant());
    }
}

/// What a 2D camera would set its viewport to, which it does not do in the editor.
fn view_of(camera: &Gd<Camera2D>, screen: Vector2) -> Transform2D {
    let seen = screen / camera.get_zoom();
    let anchor = if camera.get_anchor_mode() == AnchorMode::DRAG_CENTER {
        seen / 2.0
    } else {
        Vector2::ZERO
    };
    let mut corner = camera.get_global_position() - anchor;
    if camera.is_limit_enabled() {
        let limit = |x, y| Vector2i::new(camera.get_limit(x), camera.get_limit(y)).to_vector2();
        corner = corner
            .coord_max(limit(Side::LEFT, Side::TOP))
            .coord_min(limit(Side::RIGHT, Side::BOTTOM) - seen);
    }
    let angle = if camera.is_ignoring_rotation() { 0.0 } else { camera.get_global_rotation() };
    let origin = corner + anchor - anchor.rotated(angle) + camera.get_offset();
    Transform2D::from_angle_scale_skew_origin(angle, Vector2::ONE / camera.get_zoom(), 0.0, origin)
        .affine_inverse()
}
