//! An animation's keys, as callers write and read them.

use godot::classes::Animation;
use godot::classes::animation::TrackType as EngineType;
use godot::prelude::*;
use godot_mcp_protocol::value::spelling::{describe, number, same_name};
use godot_mcp_protocol::{Error, Json, Result};

use super::argument;
use crate::value::Codec;

/// Degrees about the three axes, or a quaternion.
pub fn rotation(value: &Json) -> Result<Quaternion> {
    argument("value", value, Vector3::ZERO)
        .map(|degrees| Quaternion::from_euler(degrees * 1f32.to_radians()))
        .or_else(|error| {
            let given = argument("value", value, Quaternion::IDENTITY).ok();
            given.filter(|turn| turn.length() > 1e-4).map(Quaternion::normalized).ok_or(error)
        })
}

/// The exponent of the curve from a key to the next.
pub fn transition(json: Option<&Json>) -> Result<Option<f32>> {
    const NAMED: [(&str, f64); 4] =
        [("linear", 1.0), ("ease_in", 2.0), ("ease_out", 0.5), ("ease_in_out", -2.0)];
    let Some(json) = json else { return Ok(None) };
    let named =
        NAMED.iter().find(|(name, _)| json.as_str().is_some_and(|text| same_name(name, text)));
    let exponent = named.map(|named| named.1).or(number(json)).map(|exponent| exponent as f32);
    exponent.filter(|exponent| exponent.is_finite()).map(Some).ok_or_else(|| {
        Error::argument(format!("{} is not a transition.", describe(json)))
            .hint("Pass an exponent, or linear, ease_in, ease_out or ease_in_out.")
    })
}

pub struct Key<'a> {
    pub time: f64,
    pub value: &'a Json,
    /// With none, a new key is linear, and one that replaces another keeps that one's.
    pub transition: Option<f32>,
}

impl<'a> Key<'a> {
    /// From `[time, value, transition?]`, or an object with those fields.
    pub fn parse(json: &'a Json) -> Result<Self> {
        let part = |index: usize, name: &str| json.get(index).or_else(|| json.get(name));
        let is_whole = json.get(3).is_none();
        match (part(0, "time").and_then(number), part(1, "value")) {
            (Some(time), Some(value)) if is_whole => {
                Ok(Self { time, value, transition: transition(part(2, "transition"))? })
            }
            _ => Err(Error::argument(format!("{} is not a key.", describe(json)))
                .hint("Send [time, value], or [time, value, transition].")),
        }
    }
}

/// A key's value, in a form that a track takes back.
pub fn value_of(codec: &Codec, clip: &Gd<Animation>, track: i32, key: i32) -> Json {
    if clip.track_get_type(track) != EngineType::BEZIER {
        return codec.brief(&clip.track_get_key_value(track, key));
    }
    let height = codec.brief(&clip.bezier_track_get_key_value(track, key).to_variant());
    let handles = [
        clip.bezier_track_get_key_in_handle(track, key),
        clip.bezier_track_get_key_out_handle(track, key),
    ];
    if handles == [Vector2::ZERO; 2] {
        return height;
    }
    let [before, after] = handles.map(|handle| codec.brief(&handle.to_variant()));
    godot_mcp_protocol::json!({"value": height, "in_handle": before, "out_handle": after})
}
