//! Pictures of the game, sized so that their pixels lead back to viewport coordinates.

use godot::classes::Image;
use godot::classes::image::{Format, Interpolation};
use godot::prelude::*;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::tools::rounded;
use crate::engine;
use crate::picture::{self, DEFAULT_SIDE};

pub struct Shot {
    pub image: Gd<Image>,
    /// The part of the viewport that it shows.
    area: Rect2,
}

pub fn require_window() -> Result<()> {
    if engine::is_headless() {
        return Err(Error::new(Code::NoDisplay, "The game is headless, so it draws nothing.").hint(
            "Call play_scene with headless false, which needs a display. get_game_ui works without.",
        ));
    }
    Ok(())
}

impl Shot {
    /// The game as it stands, at the window's resolution.
    pub fn take() -> Result<Self> {
        require_window()?;
        let root = engine::root();
        let mut image = picture::now(&root.clone().upcast())?;
        image.convert(Format::RGB8);
        if root.is_using_hdr_2d() {
            image.linear_to_srgb();
        }
        Ok(Self { image, area: root.get_visible_rect() })
    }

    /// `None` if nothing of `area` is in the picture.
    pub fn cropped(self, area: Rect2) -> Option<Self> {
        let scale = self.image.get_size().to_vector2() / self.area.size;
        let area = area.intersect(self.area)?;
        let pixels =
            Rect2i::new((area.position * scale).to_vector2i(), (area.size * scale).to_vector2i());
        let area =
            Rect2::new(pixels.position.to_vector2() / scale, pixels.size.to_vector2() / scale);
        Some(Self { image: pixels.has_area().then(|| self.image.get_region(pixels))??, area })
    }

    /// By default one pixel a viewport unit, if that is neither too small to read nor too costly.
    pub fn fitted(mut self, wanted: picture::Size) -> Self {
        const LEGIBLE: f32 = 640.0;
        let (drawn, units) = (self.image.get_size(), self.area.size);
        let longest = drawn.x.max(drawn.y);
        let size = match wanted {
            (None, None) if (LEGIBLE..=DEFAULT_SIDE as f32).contains(&units.x.max(units.y)) => {
                units.round().to_vector2i()
            }
            (None, None) => drawn * longest.min(DEFAULT_SIDE) / longest,
            _ => picture::fitted(drawn, wanted),
        }
        .coord_max(Vector2i::ONE);
        let method =
            if drawn.x > 2 * size.x { Interpolation::LANCZOS } else { Interpolation::BILINEAR };
        if size != drawn {
            self.image.resize_ex(size.x, size.y).interpolation(method).done();
        }
        self
    }

    pub fn describe(&self) -> Json {
        let size = self.image.get_size();
        let scale = (size.to_vector2() / self.area.size).to_array().map(|s| rounded(s.into()));
        let origin = self.area.position.to_array().map(|part| rounded(part.into()));
        json!({"width": size.x, "height": size.y, "image_scale": scale[0]})
            .with("image_scale_y", ((scale[0] - scale[1]).abs() > 0.02).then_some(scale[1]))
            .with("origin", (origin != [0.0; 2]).then(|| json!(origin)))
    }
}

/// Several moments in one picture, row by row.
pub struct ContactSheet {
    columns: i32,
    cells: Vec<Gd<Image>>,
}

impl ContactSheet {
    const WIDTH: i32 = 1280;
    const GAP: i32 = 4;

    pub fn new(moments: u64) -> Self {
        Self { columns: (moments as f64).sqrt().ceil() as i32, cells: Vec::new() }
    }

    pub fn add(&mut self, shot: Shot) {
        let drawn = shot.image.get_size();
        let longest = drawn.x.max(drawn.y);
        let width = drawn.x * longest.min(Self::WIDTH / self.columns) / longest;
        self.cells.push(shot.fitted((Some(width as u32), None)).image);
    }

    pub fn finish(self) -> Option<Gd<Image>> {
        let (cell, count) = (self.cells.first()?.get_size(), self.cells.len() as i32);
        let pitch = cell + Vector2i::splat(Self::GAP);
        let grid =
            Vector2i::new(self.columns.min(count), (count + self.columns - 1) / self.columns);
        let size = grid * pitch - Vector2i::splat(Self::GAP);
        let mut sheet = Image::create_empty(size.x, size.y, false, Format::RGB8)?;
        for (index, image) in (0..).zip(&self.cells) {
            let corner = Vector2i::new(index % self.columns, index / self.columns) * pitch;
            sheet.blit_rect(image, Rect2i::new(Vector2i::ZERO, cell), corner);
        }
        Some(sheet)
    }
}
