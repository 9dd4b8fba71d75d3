//! Where things are, and where the editor looks.

use godot::classes::Camera3D;
use godot::prelude::*;
use godot_mcp_protocol::catalog::editor::View;
use godot_mcp_protocol::catalog::placing::Dimension;
use godot_mcp_protocol::catalog::view::{GetBounds, SetEditorCamera};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::authoring::arguments::{argument, argument_or, encoded};
use crate::bounds;
use crate::dispatch::next_frame;
use crate::editor::{Cx, interface, quirks};

/// How much larger than a framed node the view is.
const MARGIN: f32 = 1.2;

fn dimension_of(node: &Gd<Node>) -> Dimension {
    if bounds::is_flat(node) { Dimension::TwoD } else { Dimension::ThreeD }
}

fn flat(point: Vector3) -> Vector2 {
    Vector2::new(point.x, point.y)
}

/// A node that takes up no space is a point.
fn point_of(node: &Gd<Node>) -> Aabb {
    Aabb::new(bounds::global_transform(node).origin, Vector3::ZERO)
}

impl EditorTool for GetBounds {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        // Only the active scene has global transforms and laid-out controls.
        let scene = cx.scene().await?;
        let node = scene.node(&self.node_path)?;
        let (path, dimension, point) = (scene.path_of(&node), dimension_of(&node), point_of(&node));
        let found = bounds::of(&node, self.include_children.unwrap_or(true)).await;
        let (seen, show) =
            (found.unwrap_or(point), |at| dimension.pick(encoded(flat(at)), encoded(at)));
        let reply = json!({
            "node_path": path, "dimension": dimension, "position": show(seen.position),
            "size": show(seen.size), "center": show(seen.center()), "end": show(seen.end()),
        });
        Ok(reply.with("note", found.is_none().then_some("It draws nothing and has no shape.")))
    }
}

/// The upright rotation that looks along `direction`.
pub(super) fn facing(direction: Vector3) -> Result<Basis> {
    let direction = direction.try_normalized().filter(|d| d.is_finite()).ok_or_else(|| {
        Error::argument("look_at is where the camera is.").hint("Pass another position.")
    })?;
    let pitch = direction.y.clamp(-1.0, 1.0).asin();
    let yaw = if direction.x == 0.0 && direction.z == 0.0 {
        0.0
    } else {
        (-direction.x).atan2(-direction.z)
    };
    Ok(Basis::from_euler(EulerOrder::YXZ, Vector3::new(pitch, yaw, 0.0)))
}

/// The editor takes in a change to a view in one frame, and draws it in the next.
async fn settle() {
    next_frame().await;
    next_frame().await;
}

async fn show(dimension: Dimension) {
    interface().set_main_screen_editor(dimension.pick("2D", "3D"));
    settle().await;
}

/// The canvas's centre, its zoom, and the size of its view in pixels.
fn canvas() -> (Vector2, f32, Vector2) {
    let view = interface().get_editor_viewport_2d().expect("the editor has a 2D view");
    let (transform, size) = (view.get_global_canvas_transform(), view.get_size().to_vector2());
    (transform.affine_inverse() * (size / 2.0), transform.a.x, size)
}

async fn move_canvas(center: Vector2, zoom: f32) -> Result<()> {
    if !(center.is_finite() && zoom.is_finite() && zoom > 0.0) {
        return Err(Error::argument("That is not a view.")
            .hint("Pass a finite position, and a zoom above 0."));
    }
    let unsupported = || {
        Error::new(Code::Unsupported, "This version's 2D view cannot be moved.")
            .hint("Use take_screenshot with a Camera2D.")
    };
    let (mut editor, mut zoom_control) = quirks::canvas_editor().ok_or_else(unsupported)?;
    if zoom != canvas().1 {
        zoom_control.emit_signal("zoom_changed", vslice![zoom]);
        settle().await;
    }
    editor.call("center_at", vslice![center]);
    settle().await;
    Ok(())
}

fn camera() -> Gd<Camera3D> {
    let view = interface().get_editor_viewport_3d().expect("the editor has a 3D view");
    view.get_camera_3d().expect("the 3D view has a camera")
}

/// The editor adopts a transform that a script gives its camera.
async fn move_camera(to: Transform3D) -> Result<()> {
    if !to.is_finite() {
        return Err(Error::argument("That is not a view.").hint("Pass finite numbers."));
    }
    camera().set_global_transform(to);
    settle().await;
    Ok(())
}

/// Shows the view that `node` lies in, with all of it in sight. A 3D view keeps its direction.
async fn frame(node: &Gd<Node>) -> Result<()> {
    let (dimension, point) = (dimension_of(node), point_of(node));
    let seen = bounds::of(node, true).await.unwrap_or(point);
    show(dimension).await;
    if dimension == Dimension::TwoD {
        let fits = canvas().2 / (flat(seen.size) * MARGIN);
        let zoom = Some(fits.x.min(fits.y)).filter(|zoom| zoom.is_normal()).unwrap_or(1.0);
        move_canvas(flat(seen.center()), zoom).await?;
    } else {
        let camera = camera();
        let size = camera.get_viewport().expect("it is in the view").get_visible_rect().size;
        let half_angle =
            ((camera.get_fov().to_radians() / 2.0).tan() * size.aspect().clamp(0.1, 1.0)).atan();
        let radius = Some(seen.size.length() / 2.0).filter(|radius| *radius > 0.0).unwrap_or(1.0);
        let basis = camera.get_global_basis();
        let back = basis.col_c() * (radius * MARGIN / half_angle.sin());
        move_camera(Transform3D::new(basis, seen.center() + back)).await?;
    }
    Ok(())
}

/// Frames the node at `path`, and gives the view that then shows it.
pub(super) async fn frame_for_picture(cx: &mut Cx, path: &str, asked: View) -> Result<View> {
    let node = cx.scene().await?.node(path)?;
    let own = dimension_of(&node).pick(View::TwoD, View::ThreeD);
    if ![View::Editor, own].contains(&asked) {
        return Err(Error::argument(format!(
            "'{path}' is framed in the editor's {} view.",
            json!(own)
        ))
        .hint("Leave viewport and camera_path out."));
    }
    frame(&node).await.map(|()| own)
}

impl EditorTool for SetEditorCamera {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let framed = self.frame_node.as_ref().map(|path| scene.node(path)).transpose()?;
        let implied = dimension_of(framed.as_ref().unwrap_or(&scene.root));
        let dimension = self.dimension.filter(|_| framed.is_none()).unwrap_or(implied);
        let turns = self.look_at.is_some() || self.rotation.is_some();
        if dimension.pick(turns, self.zoom.is_some()) {
            return Err(Error::argument(
                "zoom is for the 2D view; look_at and rotation are for 3D.",
            )
            .hint("Leave it out, or pass the other dimension."));
        }
        let moves = self.position.is_some() || self.zoom.is_some() || turns;
        // Framing shows the view by itself, and each frame of a large scene is dear.
        if moves || framed.is_none() {
            show(dimension).await;
        }
        if moves && dimension == Dimension::TwoD {
            let (center, zoom, _) = canvas();
            move_canvas(
                argument_or("position", self.position.as_ref(), center)?,
                self.zoom.unwrap_or(zoom),
            )
            .await?;
        } else if moves {
            let origin =
                argument_or("position", self.position.as_ref(), camera().get_global_position())?;
            let degrees = argument_or(
                "rotation",
                self.rotation.as_ref(),
                camera().get_global_rotation_degrees(),
            )?;
            let basis = match &self.look_at {
                Some(target) => facing(argument("look_at", target, Vector3::ZERO)? - origin)?,
                None => Basis::from_euler(EulerOrder::YXZ, degrees * 1f32.to_radians()),
            };
            move_camera(Transform3D::new(basis, origin)).await?;
        }
        if let Some(node) = &framed {
            frame(node).await?;
        }
        let reply = json!({"dimension": dimension});
        Ok(if dimension == Dimension::TwoD {
            let (center, zoom, size) = canvas();
            reply
                .with("position", encoded(center))
                .with("zoom", encoded(zoom))
                .with("size", encoded(size / zoom))
        } else {
            let reply = reply.with("position", encoded(camera().get_global_position()));
            reply.with("rotation", encoded(camera().get_global_rotation_degrees()))
        })
    }
}
