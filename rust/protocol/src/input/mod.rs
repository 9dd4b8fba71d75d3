//! Input for a game: single events, the timelines that callers write, and a session's journal.
//!
//! Positions are in the game's viewport, whatever the size of its window.

mod recording;
mod timeline;

pub use recording::{delayed_event, from_delays, with_delays};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use timeline::in_order;
pub use timeline::{Cue, schedule};

use crate::Object;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
    WheelUp,
    WheelDown,
}

impl Button {
    pub fn is_wheel(self) -> bool {
        matches!(self, Self::WheelUp | Self::WheelDown)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Modifiers {
    #[serde(skip_serializing_if = "is_default")]
    pub shift: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub ctrl: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub alt: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub meta: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Action {
        action: String,
        #[serde(default = "yes")]
        pressed: bool,
        #[serde(default = "full")]
        strength: f64,
    },
    Key {
        /// Such as `Space` or `Ctrl+S`.
        key: String,
        #[serde(default = "yes")]
        pressed: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        echo: bool,
        #[serde(flatten)]
        modifiers: Modifiers,
    },
    /// A key going down and up for each character.
    Text { text: String },
    MouseButton {
        #[serde(default)]
        button: Button,
        x: f64,
        y: f64,
        #[serde(default = "yes")]
        pressed: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        double_click: bool,
        #[serde(flatten)]
        modifiers: Modifiers,
    },
    /// Without a position the pointer stays. Without a distance, that follows from the position.
    MouseMotion {
        #[serde(default, skip_serializing_if = "is_default")]
        x: Option<f64>,
        #[serde(default, skip_serializing_if = "is_default")]
        y: Option<f64>,
        #[serde(default, skip_serializing_if = "is_default")]
        relative_x: f64,
        #[serde(default, skip_serializing_if = "is_default")]
        relative_y: f64,
    },
    Touch {
        #[serde(default)]
        index: u8,
        x: f64,
        y: f64,
        #[serde(default = "yes")]
        pressed: bool,
    },
    TouchDrag {
        #[serde(default)]
        index: u8,
        x: f64,
        y: f64,
    },
    JoyButton {
        button: u8,
        #[serde(default = "yes")]
        pressed: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        device: u8,
    },
    JoyAxis {
        axis: u8,
        value: f64,
        #[serde(default, skip_serializing_if = "is_default")]
        device: u8,
    },
}

impl Event {
    pub fn move_to(x: f64, y: f64) -> Self {
        Self::MouseMotion { x: Some(x), y: Some(y), relative_x: 0.0, relative_y: 0.0 }
    }

    pub fn click(button: Button, x: f64, y: f64, pressed: bool) -> Self {
        let modifiers = Modifiers::default();
        Self::MouseButton { button, x, y, pressed, double_click: false, modifiers }
    }
}

/// An event that the game gets after `at` physics ticks, and before the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    pub at: u64,
    #[serde(flatten)]
    pub event: Event,
    /// For a release, when its press is. A step that ends between the two still lets go.
    #[serde(skip)]
    pub held_since: Option<u64>,
}

impl Timed {
    pub fn new(at: u64, event: Event) -> Self {
        Self { at, event, held_since: None }
    }
}

/// All that was done to a lockstep game, which is enough to play it again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    pub scene: String,
    pub seed: i64,
    pub args: Vec<String>,
    /// Physics ticks so far.
    pub frames: u64,
    /// What was injected, and what the user did after taking over.
    pub input: Vec<Timed>,
    /// Calls other than input and steps that may have changed the game.
    pub calls: Vec<Intervention>,
    /// Whether the session outgrew the journal, which then holds only its beginning.
    pub overflowed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intervention {
    pub at: u64,
    pub tool: String,
    pub args: Object,
}

pub(crate) fn yes() -> bool {
    true
}

pub(crate) fn full() -> f64 {
    1.0
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
