//! Tools that send input to the running game, record it, and map it to actions.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Object;
use crate::input::{Button, full, yes};

choice! {
    #[derive(Default)]
    pub enum MappingOperation {
        #[default]
        List,
        Add,
        Remove,
        AddKeyBinding,
        GetEvents,
        AddEvent,
        RemoveEvent,
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Binding {
    pub key: Option<String>,
    pub physical_key: Option<String>,
    pub button: Option<Button>,
    pub joy_button: Option<u8>,
    pub joy_axis: Option<u8>,
    /// -1 or 1
    pub axis_value: Option<f64>,
    /// Default all
    pub device: Option<u8>,
}

tools! {
    "input";

    /// Press or release a key in the game. It stays down until released. To hold input for an
    /// exact time, use step_game.
    #[tool("simulate_key_press", "Press Key", Game, Acts)]
    pub struct SimulateKeyPress {
        /// Such as Space or A
        pub key: String,
        #[serde(default = "yes")]
        pub pressed: bool,
        #[serde(default)]
        pub shift: bool,
        #[serde(default)]
        pub ctrl: bool,
        #[serde(default)]
        pub alt: bool,
        #[serde(default)]
        pub echo: bool,
    }

    /// Press or release a mouse button in the game, in viewport coordinates. A click takes both.
    #[tool("simulate_mouse_click", "Mouse Button", Game, Acts)]
    pub struct SimulateMouseClick {
        pub x: f64,
        pub y: f64,
        #[serde(default)]
        pub button: Button,
        #[serde(default = "yes")]
        pub pressed: bool,
        #[serde(default)]
        pub double_click: bool,
    }

    /// Move the game's mouse, in viewport coordinates. With a button down it drags.
    #[tool("simulate_mouse_move", "Move Mouse", Game, Acts)]
    pub struct SimulateMouseMove {
        pub x: f64,
        pub y: f64,
        pub relative_x: Option<f64>,
        pub relative_y: Option<f64>,
    }

    /// Hold or release an input action in the game.
    #[tool("trigger_input_action", "Trigger Action", Game, Acts)]
    pub struct TriggerInputAction {
        pub action: String,
        #[serde(default = "yes")]
        pub pressed: bool,
        #[serde(default = "full")]
        pub strength: f64,
    }

    /// Record the input that reaches the game.
    #[tool("record_input_sequence", "Record Input", Game, Reads, waits())]
    pub struct RecordInputSequence {
        /// Seconds; default 3, at most 30
        pub duration: Option<f64>,
    }

    /// Send events to the game, each delay seconds of game time after the last. Types: key, text,
    /// action, mouse_button, mouse_motion, touch, touch_drag, joy_button, joy_axis.
    #[tool("replay_input_sequence", "Replay Input", Game, Acts, seconds(120))]
    pub struct ReplayInputSequence {
        /// Such as {"type":"key","key":"A","pressed":true,"delay":0.5}
        pub events: Vec<Object>,
        pub speed_scale: Option<f64>,
    }

    /// List or change the project's input actions and their bindings. The next run sees a change.
    #[tool("configure_input_mapping", "Input Map", Editor, Edits)]
    pub struct ConfigureInputMapping {
        #[serde(default)]
        pub operation: MappingOperation,
        pub action_name: Option<String>,
        pub key: Option<String>,
        pub event: Option<Binding>,
        /// Several, each as event; for add and add_event
        #[serde(default)]
        pub events: Vec<Object>,
        pub deadzone: Option<f64>,
    }
}
