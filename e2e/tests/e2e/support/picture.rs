//! Screenshots of the editor, and images for it to import.

use std::io::Cursor;

use super::{Json, Stage, assert_has, json};

/// Four cells of 16 pixels, of which the last is blank.
pub const SHEET: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" width="64" height="16"><rect width="48" height="16" fill="#4a4"/></svg>"##;

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];

pub struct Picture {
    pub size: (u32, u32),
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// Keeps a copy as `target/tmp/<name>.png`, for a person to look at.
    pub fn take(t: &Stage, name: &str, args: Json) -> Self {
        let reply = t.client.receive(t.client.send("take_screenshot", t.args(args))).unwrap();
        let [bytes] = &reply.images[..] else { panic!("{} images", reply.images.len()) };
        std::fs::write(format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR")), bytes).unwrap();
        let picture = Self::decode(bytes);
        let file = t.editor.sandbox().path(reply.json["save_path"].as_str().unwrap());
        let (width, height) = Self::decode(&std::fs::read(file).unwrap()).size;
        assert_has(&reply.json, json!({"width": width, "height": height}));
        let scale = reply.json["image_scale"].as_f64().unwrap_or(1.0);
        assert!((f64::from(width) * scale - f64::from(picture.size.0)).abs() < 3.0);
        picture
    }

    fn decode(bytes: &[u8]) -> Self {
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
        let mut data = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut data).unwrap();
        let pixels = data.chunks(info.color_type.samples()).map(|p| [p[0], p[1], p[2]]).collect();
        Self { size: (info.width, info.height), pixels }
    }

    /// How many pixels in a hundred are close to `colour`.
    pub fn percent(&self, colour: [u8; 3]) -> usize {
        let is_close = |pixel: &&[u8; 3]| pixel.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 40);
        self.pixels.iter().filter(is_close).count() * 100 / self.pixels.len()
    }
}

/// A transparent image.
pub fn square_svg(side: u32) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='{side}' height='{side}'/>")
}
