//! Takes, scales and keeps screenshots, in the editor or in a game.

use std::sync::atomic::{AtomicU32, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use godot::classes::image::Interpolation;
use godot::classes::{Image, RenderingServer, Viewport};
use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Result, wire};

use crate::dispatch::next_frame;
use crate::editor::files;
use crate::engine::project;

/// The width and height that a caller asked for.
pub type Size = (Option<u32>, Option<u32>);

/// The longest side of an image in a reply, unless the caller names a size. Pixels cost tokens.
pub const DEFAULT_SIDE: i32 = 1024;
/// How many screenshots stay in the default folder before the oldest is written over.
const KEPT: u32 = 50;

/// A fresh frame of `viewport`.
pub async fn of(viewport: &Gd<Viewport>) -> Result<Gd<Image>> {
    // One frame for layout, and one for the redraws that layout asks for.
    next_frame().await;
    next_frame().await;
    now(viewport)
}

/// Draws `viewport` as it stands.
pub fn now(viewport: &Gd<Viewport>) -> Result<Gd<Image>> {
    // A minimised or covered window is not drawn by itself.
    RenderingServer::singleton().force_draw_ex().swap_buffers(false).done();
    let image = viewport.get_texture().and_then(|texture| texture.get_image());
    image.filter(|image| !image.is_empty()).ok_or_else(|| {
        Error::new(Code::NoDisplay, "The renderer gave no image.").hint("See get_error_log.")
    })
}

/// `size` changed to what was asked for. One side alone keeps the proportions.
pub fn fitted(size: Vector2i, wanted: Size) -> Vector2i {
    let side = |side: Option<u32>| side.map(|side| side.clamp(16, 4096) as i32);
    let fitted = match (side(wanted.0), side(wanted.1)) {
        (Some(width), Some(height)) => Vector2i::new(width, height),
        (Some(width), None) => Vector2i::new(width, size.y * width / size.x),
        (None, Some(height)) => Vector2i::new(size.x * height / size.y, height),
        (None, None) => size,
    };
    fitted.coord_max(Vector2i::ONE)
}

pub fn resize(image: &mut Gd<Image>, wanted: Size) {
    let size = fitted(image.get_size(), wanted);
    if size != image.get_size() {
        image.resize_ex(size.x, size.y).interpolation(Interpolation::LANCZOS).done();
    }
}

/// The image as a reply carries it, and its scale if that is smaller than `png`.
pub fn for_reply(
    mut image: Gd<Image>,
    png: &PackedByteArray,
    wanted: Size,
) -> (wire::Image, Option<f64>) {
    let (width, longest) = (image.get_width(), image.get_width().max(image.get_height()));
    let is_reduced = wanted == (None, None) && longest > DEFAULT_SIDE;
    let png = if is_reduced {
        resize(&mut image, (Some((width * DEFAULT_SIDE / longest) as u32), None));
        &image.save_png_to_buffer()
    } else {
        png
    };
    let scale = is_reduced
        .then(|| (1000.0 * f64::from(image.get_width()) / f64::from(width)).round() / 1000.0);
    (encoded(png), scale)
}

pub fn encoded(png: &PackedByteArray) -> wire::Image {
    wire::Image { mime_type: "image/png".into(), data: BASE64_STANDARD.encode(png.as_slice()) }
}

pub fn bytes(image: &wire::Image) -> Vec<u8> {
    BASE64_STANDARD.decode(&image.data).unwrap_or_default()
}

/// Writes a picture outside the project's assets: to a `user://` path, or by default under `.godot`.
pub fn keep(png: &[u8], user_path: Option<&str>, overwrite: bool) -> Result<String> {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let (file, name) = match user_path.and_then(|path| path.strip_prefix("user://")) {
        Some(inside) => {
            let file = files::user_folder()
                .writable(inside)?
                .expect("a PNG file", &["png"])?
                .vacant(overwrite)?;
            (file.clone(), format!("user://{}", file.relative()))
        }
        None => {
            let number = TAKEN.fetch_add(1, Ordering::Relaxed) % KEPT + 1;
            let file = project().resolve(&format!(".godot/godot_mcp/screenshots/{number}.png"))?;
            (file.clone(), file.to_string())
        }
    };
    godot_mcp_project::disk::write_with_folders(file.absolute(), png)
        .map_err(|cause| Error::io(format!("write {name}"), cause))?;
    Ok(name)
}
