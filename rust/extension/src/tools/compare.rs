//! Compares two images, pixel by pixel.

use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use godot_mcp_protocol::catalog::playtests::CompareScreenshots;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::log::project_or_user_file;
use crate::dispatch::{Hold, off_main_thread};
use crate::editor::Cx;
use crate::{log, picture};

/// Of 255. Renderers round differently.
const TOLERANCE: u8 = 2;

fn open(path: &str) -> Result<Gd<Image>> {
    let file = project_or_user_file(path)?;
    let (image, problems) =
        log::capture(|| Image::load_from_file(&*file.absolute().to_string_lossy()));
    let mut image = image.filter(|image| !image.is_empty()).ok_or_else(|| {
        Error::new(Code::InvalidValue, format!("{path} is no image: {}.", log::reason(&problems)))
            .hint("Pass a path that take_screenshot gave, or a PNG, JPEG or WebP file.")
    })?;
    image.decompress();
    image.clear_mipmaps();
    image.convert(Format::RGBA8);
    Ok(image)
}

/// How many pixels differ, the box around them, and `b` faded with those in red.
fn difference(a: &[u8], b: &[u8], width: usize) -> (usize, Option<[usize; 4]>, Vec<u8>) {
    let (mut count, mut bounds, mut marked) = (0, None, Vec::with_capacity(b.len()));
    for (at, (a, b)) in a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0).enumerate() {
        if a == b || a[3].max(b[3]) == 0 || (0..4).all(|n| a[n].abs_diff(b[n]) <= TOLERANCE) {
            let grey = 170 + b[0] / 9 + b[1] / 9 + b[2] / 9;
            marked.extend_from_slice(&[grey, grey, grey, 255]);
            continue;
        }
        let (x, y) = (at % width, at / width);
        let [left, top, right, _] = bounds.unwrap_or([x, y, x, y]);
        bounds = Some([left.min(x), top, right.max(x), y]);
        count += 1;
        marked.extend_from_slice(&[255, 0, 0, 255]);
    }
    (count, bounds, marked)
}

impl EditorTool for CompareScreenshots {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let threshold = self.threshold.unwrap_or(0.01);
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Error::argument("threshold is a share.").hint("Give 0 to 1."));
        }
        let (a, b) = (open(&self.path_a)?, open(&self.path_b)?);
        let size =
            |image: &Gd<Image>| json!({"width": image.get_width(), "height": image.get_height()});
        let mut reply = json!({
            "passed": false, "diff_ratio": 1.0, "threshold": threshold,
            "path_a": self.path_a, "path_b": self.path_b,
            "size_a": size(&a), "size_b": size(&b), "size_match": a.get_size() == b.get_size(),
        });
        if a.get_size() != b.get_size() {
            return Ok(reply);
        }
        let (width, height) = (a.get_width(), a.get_height());
        let (a, b) = (a.get_data().to_vec(), b.get_data().to_vec());
        cx.release(Hold::Caller);
        let (count, bounds, marked) =
            off_main_thread(move || difference(&a, &b, width as usize)).await?;
        let ratio = count as f64 / (f64::from(width) * f64::from(height));
        (reply["passed"], reply["diff_ratio"]) = ((ratio <= threshold).into(), ratio.into());
        let marked = Image::create_from_data(width, height, false, Format::RGBA8, &marked.into());
        let Some(([left, top, right, bottom], marked)) = bounds.zip(marked) else {
            return Ok(reply);
        };
        let png = marked.save_png_to_buffer();
        let path = picture::keep(png.as_slice(), None, true)?;
        cx.images.push(picture::for_reply(marked, &png, (None, None)).0);
        let rect =
            json!({"x": left, "y": top, "width": right - left + 1, "height": bottom - top + 1});
        Ok(reply.with("diff_pixels", count).with("diff_rect", rect).with("diff_path", path))
    }
}
