//! Pictures of the game, on request and during a step.

use godot_mcp_protocol::catalog::editor::TakeScreenshot;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{Cx, GameTool};
use crate::dispatch::next_frame;
use crate::game::overlay::Overlay;
use crate::game::sight::{ContactSheet, Shot, require_window};
use crate::game::{World, clock, screen};
use crate::{engine, picture};

impl GameTool for TakeScreenshot {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        const MARGIN: f32 = 32.0;
        require_window()?;
        // What the last call changed is laid out and redrawn only in a frame.
        if !clock::is_frozen() {
            next_frame().await;
        }
        let overlay =
            (self.collisions || self.labels).then(|| Overlay::new(self.collisions, self.labels));
        let mut shot = Shot::take()?;
        drop(overlay);
        if let Some(path) = &self.node_path {
            let bounds = screen::bounds_of(&World::game().node(path)?);
            shot =
                bounds.and_then(|bounds| shot.cropped(bounds.grow(MARGIN))).ok_or_else(|| {
                    Error::new(Code::Failed, format!("'{path}' is not on the screen."))
                        .hint("Leave node_path out to see all of it.")
                })?;
        }
        let is_between_scenes = engine::tree().get_current_scene().is_none();
        let note =
            is_between_scenes.then_some("No scene is current. A change of scene takes a frame.");
        Ok(show(shot.fitted((self.width, self.height)), cx)
            .with("frame", clock::frame())
            .with("note", note))
    }
}

fn show(shot: Shot, cx: &mut Cx) -> Json {
    cx.images.push(picture::encoded(&shot.image.save_png_to_buffer()));
    shot.describe()
}

/// Pictures that are spread evenly over a step. The last is of wherever the step ends.
pub(super) struct Moments {
    count: u64,
    frames: u64,
    sheet: ContactSheet,
    taken: Vec<u64>,
}

impl Moments {
    pub fn new(count: u64, frames: u64) -> Result<Self> {
        const MOST: u64 = 16;
        if count > MOST {
            let message = format!("A contact sheet holds {MOST} screenshots.");
            return Err(Error::new(Code::TooLarge, message).hint("Ask for fewer."));
        }
        if count > 0 {
            require_window()?;
        }
        let count = count.min(frames.max(1));
        Ok(Self { count, frames, sheet: ContactSheet::new(count), taken: Vec::new() })
    }

    pub fn observe(&mut self, ran: u64) {
        let next = self.taken.len() as u64 + 1;
        if next < self.count
            && ran >= self.frames * next / self.count
            && let Ok(shot) = Shot::take()
        {
            self.sheet.add(shot);
            self.taken.push(ran);
        }
    }

    pub fn finish(mut self, ran: u64, cx: &mut Cx) -> Result<Json> {
        if self.count == 0 {
            return Ok(Json::Null);
        }
        if self.taken.is_empty() {
            return Ok(show(Shot::take()?.fitted((None, None)), cx));
        }
        if self.taken.last() != Some(&ran) {
            self.sheet.add(Shot::take()?);
            self.taken.push(ran);
        }
        cx.images
            .extend(self.sheet.finish().map(|sheet| picture::encoded(&sheet.save_png_to_buffer())));
        Ok(json!({"frames": self.taken}))
    }
}
