//! Arguments as values of the engine's, and such values as replies show them.

use godot::prelude::*;
use godot_mcp_protocol::value::Type;
use godot_mcp_protocol::{Error, Json, Result};

use crate::value::{Codec, type_name};

/// The argument `name` as a value of the type of `initial`, which fills in parts left out.
pub fn argument<T: ToGodot + FromGodot>(name: &str, json: &Json, initial: T) -> Result<T> {
    let (codec, initial) = (Codec::default(), initial.to_variant());
    let guide = codec.read(&initial);
    let value = codec.decode_guided(json, &Type::of(&guide), &initial, &guide);
    Ok(value.map_err(|error| error.within(name))?.to())
}

/// As [`argument`], for one that may be left out.
pub fn argument_or<T: ToGodot + FromGodot>(
    name: &str,
    json: Option<&Json>,
    default: T,
) -> Result<T> {
    match json {
        Some(json) => argument(name, json, default),
        None => Ok(default),
    }
}

/// As [`argument`], where the type is known only from the value that is there. With none, any will do.
pub fn like(name: &str, json: &Json, current: &Variant) -> Result<Variant> {
    let declared = Type::named(&type_name(current.get_type())).unwrap_or(Type::Variant);
    Codec::default().decode(json, &declared, current).map_err(|error| error.within(name))
}

pub fn encoded(value: impl ToGodot) -> Json {
    Codec::default().whole(&value.to_variant())
}

/// `index`, if it is one of `count`.
pub fn in_range(name: &str, index: i32, count: i32) -> Result<i32> {
    if (0..count).contains(&index) {
        return Ok(index);
    }
    Err(Error::argument(format!("{name} is {index}, but there are {count}."))
        .hint("Indexes count from 0."))
}

/// Refuses a number that the engine would clamp or reject.
pub fn at_least(name: &str, number: f64, least: f64) -> Result<f64> {
    if (least..=f64::from(f32::MAX)).contains(&number) {
        return Ok(number);
    }
    Err(Error::argument(format!("{name} is {number}.")).hint(format!("Pass {least} or more.")))
}
