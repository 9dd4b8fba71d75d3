//! Tools for the clips of an `AnimationPlayer`, and for sprite frames.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Json;

// The members of these choices are in the order of the engine's enums.
choice! {
    #[derive(Default)]
    pub enum LoopMode {
        #[default]
        None,
        Linear,
        Pingpong,
    }
}

choice! {
    #[derive(Default)]
    pub enum TrackType {
        #[default]
        Value,
        #[serde(rename = "position_3d")]
        Position,
        #[serde(rename = "rotation_3d")]
        Rotation,
        #[serde(rename = "scale_3d")]
        Scale,
        BlendShape,
        Method,
        Bezier,
        Audio,
        Animation,
    }
}

choice! {
    pub enum Interpolation { Nearest, Linear, Cubic, LinearAngle, CubicAngle }
}

choice! {
    pub enum UpdateMode { Continuous, Discrete, Capture }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Track {
    pub track_type: Option<TrackType>,
    /// Node:property, or Node
    pub target_path: String,
    pub interpolation: Option<Interpolation>,
    pub update_mode: Option<UpdateMode>,
    /// Each [time, value, transition?], as in add_keyframe
    #[serde(default)]
    pub keys: Vec<Json>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Clip {
    pub node_path: String,
    pub animation_name: String,
}

tools! {
    "animation";

    /// Add a clip to an AnimationPlayer, with whole tracks and their keys. With extend, change an
    /// existing one's length or loop_mode, or add tracks to it.
    #[tool("create_animation", "Create Animation", Scene, Edits)]
    pub struct CreateAnimation {
        #[serde(flatten)]
        pub clip: Clip,
        /// Default the last key's time, or 1
        pub length: Option<f64>,
        pub loop_mode: Option<LoopMode>,
        #[serde(default)]
        pub autoplay: bool,
        #[serde(default)]
        pub extend: bool,
        /// Each as in add_animation_track: {track_type, target_path, keys}
        #[serde(default)]
        pub tracks: Vec<crate::Object>,
    }

    /// Append a track to a clip. Its target must exist.
    #[tool("add_animation_track", "Add Animation Track", Scene, Edits)]
    pub struct AddAnimationTrack {
        #[serde(flatten)]
        pub clip: Clip,
        #[serde(flatten)]
        pub track: Track,
    }

    /// Insert or replace a key. By track type, value is the property's value, degrees or a
    /// quaternion, {method,args}, {value,in_handle,out_handle}, a sound's path, or a clip's name.
    #[tool("add_keyframe", "Add Keyframe", Scene, Edits)]
    pub struct AddKeyframe {
        #[serde(flatten)]
        pub clip: Clip,
        pub track_index: i32,
        pub time: f64,
        pub value: Json,
        pub transition: Option<Json>,
    }

    /// Set a key's transition: an exponent, linear, ease_in, ease_out or ease_in_out.
    #[tool("set_easing", "Set Easing", Scene, Edits)]
    pub struct SetEasing {
        #[serde(flatten)]
        pub clip: Clip,
        pub track_index: i32,
        pub key_index: i32,
        pub transition: Option<Json>,
    }

    /// A clip's tracks, or with no name the player's clips.
    #[tool("get_animation_info", "Animation Info", Scene, Reads)]
    pub struct GetAnimationInfo {
        pub node_path: String,
        pub animation_name: Option<String>,
        #[serde(default)]
        pub include_keyframes: bool,
        pub max_results: Option<i64>,
    }

    /// Remove a clip, one of its tracks, or one key.
    #[tool("delete_animation", "Delete Animation", Scene, Destroys)]
    pub struct DeleteAnimation {
        #[serde(flatten)]
        pub clip: Clip,
        pub track_index: Option<i32>,
        pub key_index: Option<i32>,
    }

    /// Set one animation of an AnimatedSprite2D or 3D, or of a SpriteFrames file, from a sheet or
    /// from images. Replaces that animation's frames.
    #[tool("edit_sprite_frames", "Edit Sprite Frames", Scene, Edits)]
    pub struct EditSpriteFrames {
        pub node_path: Option<String>,
        pub resource_path: Option<String>,
        pub animation_name: String,
        #[serde(default)]
        pub images: Vec<String>,
        pub sheet: Option<String>,
        pub columns: Option<u16>,
        pub rows: Option<u16>,
        /// Cells of the sheet, row by row from 0; default all
        #[serde(default)]
        pub frames: Vec<u32>,
        pub fps: Option<f64>,
        #[serde(rename = "loop")]
        pub looping: Option<bool>,
        #[serde(default)]
        pub autoplay: bool,
        #[serde(default)]
        pub remove: bool,
    }
}

impl Track {
    pub fn parse(mut fields: crate::Object) -> crate::Result<Self> {
        // The spelling of `get_animation_info`.
        let names = [("type", "track_type"), ("path", "target_path"), ("keyframes", "keys")];
        crate::fields::respell(&mut fields, &names);
        static SCHEMA: std::sync::LazyLock<Json> =
            std::sync::LazyLock::new(super::schema_of::<Track>);
        let mut fields = crate::args::repair(&SCHEMA, fields)?;
        let keys = crate::args::take_list(&mut fields, "keys");
        Ok(Self { keys, ..crate::args::parse(fields)? })
    }
}
