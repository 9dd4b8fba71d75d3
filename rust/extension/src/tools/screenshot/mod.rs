//! Pictures of the editor, of the edited scene and of the game.

mod camera;

use godot::classes::{SubViewport, Viewport};
use godot::prelude::*;
use godot_mcp_protocol::catalog::Tool;
use godot_mcp_protocol::catalog::editor::{TakeScreenshot, View};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Json, Result, json};

use self::camera::{describe, find_camera, through_camera};
use super::EditorTool;
use super::editor::require_display;
use super::relay::{call_game, choose_game};
use crate::dispatch::Hold;
use crate::editor::{Cx, interface};
use crate::engine::{self, project};
use crate::picture;

impl EditorTool for TakeScreenshot {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        if self.viewport == View::Game || self.node_path.is_some() || self.collisions || self.labels
        {
            return of_game(&self, cx).await;
        }
        let mut view = if self.camera_path.is_some() { View::Camera } else { self.viewport };
        if let Some(path) = &self.frame_node {
            view = super::view::frame_for_picture(cx, path, view).await?;
        }
        let wanted = (self.width, self.height);
        let (mut image, reply) = if view == View::Camera {
            let scene = cx.scene().await?;
            let camera = find_camera(&scene, self.camera_path.as_deref())?;
            require_display()?;
            (
                through_camera(&scene, &camera, wanted, self.transparent_bg).await?,
                describe(&scene, &camera),
            )
        } else {
            require_display()?;
            if cx.named_scene.is_some() || cx.scene_path().is_ok() {
                cx.scene().await?;
            }
            (picture::of(&editor_viewport(view)).await?, json!({}))
        };
        picture::resize(&mut image, wanted);

        let png = image.save_png_to_buffer();
        let path = save(&self, cx, png.as_slice())?;
        let reply = reply
            .with("save_path", path)
            .with("width", image.get_width())
            .with("height", image.get_height());
        let (shown, scale) = picture::for_reply(image, &png, wanted);
        cx.images.push(shown);
        Ok(reply.with("image_scale", scale))
    }
}

fn save(call: &TakeScreenshot, cx: &mut Cx, png: &[u8]) -> Result<String> {
    Ok(match call.save_path.as_deref().filter(|path| !path.is_empty()) {
        Some(path) if !path.starts_with("user://") => {
            let path =
                project().writable(path)?.expect("a PNG file", &["png"])?.vacant(call.overwrite)?;
            cx.edit.write_file(&path, png)?;
            path.to_string()
        }
        outside_assets => picture::keep(png, outside_assets, call.overwrite)?,
    })
}

async fn of_game(call: &TakeScreenshot, cx: &mut Cx) -> Result<Json> {
    let Json::Object(args) = json!({
        "node_path": call.node_path, "collisions": call.collisions, "labels": call.labels,
        "width": call.width, "height": call.height,
    }) else {
        unreachable!("written as an object")
    };
    // Saving into the project is an edit, which others must not interleave with.
    if call.save_path.is_none() {
        cx.release(Hold::Caller);
    }
    let reply = call_game(cx, choose_game(call.game_pid)?, TakeScreenshot::spec(), args).await?;
    let png = cx.images.last().map(picture::bytes).unwrap_or_default();
    Ok(reply.with("save_path", save(call, cx, &png)?))
}

fn editor_viewport(view: View) -> Gd<Viewport> {
    // A hidden view is not drawn.
    let show = |screen: &str, viewport: Option<Gd<SubViewport>>| {
        interface().set_main_screen_editor(screen);
        viewport.expect("the editor has both views").upcast()
    };
    match view {
        View::TwoD => show("2D", interface().get_editor_viewport_2d()),
        View::ThreeD => show("3D", interface().get_editor_viewport_3d()),
        View::Editor | View::Camera | View::Game => engine::root().upcast(),
    }
}
