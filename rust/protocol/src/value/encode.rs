//! Spells values as JSON.

use super::{Shape, Type, Value};
use crate::{Json, Object, json};

/// The key that marks a value as left out of a reply for its size.
pub const ELIDED: &str = "elided";

pub fn encode(value: &Value) -> Json {
    match value {
        Value::Nil => Json::Null,
        Value::Bool(value) => (*value).into(),
        Value::Int(value) | Value::Instance(value) => (*value).into(),
        Value::Float(value) => float(*value),
        Value::String(text)
        | Value::StringName(text)
        | Value::NodePath(text)
        | Value::Node(text)
        | Value::Resource(text)
        | Value::Opaque(text) => text.as_str().into(),
        Value::Math(shape, numbers) => math(*shape, numbers),
        Value::Array(items) | Value::Packed(_, items) => items.iter().map(encode).collect(),
        Value::Dictionary(entries) => {
            entries.iter().map(|(k, v)| (key_text(k), encode(v))).collect()
        }
        Value::Inline { class, properties } => {
            let mut fields = Object::from_iter([("class".to_owned(), class.as_str().into())]);
            fields.extend(properties.clone());
            fields.into()
        }
        Value::Callable { node, method } => json!({"node": node, "method": method}),
        Value::Signal { node, signal } => json!({"node": node, "signal": signal}),
        Value::Rid(id) => (*id).into(),
    }
}

/// A dictionary key as the text that JSON demands.
pub fn key_text(key: &Value) -> String {
    if let Value::Math(shape, numbers) = key {
        let mut numbers = numbers.clone();
        shape.swap_text_order(&mut numbers);
        let numbers: Vec<String> = numbers.iter().map(|n| shortest(*n).to_string()).collect();
        return format!("{}({})", Type::of(key), numbers.join(", "));
    }
    match encode(key) {
        Json::String(text) => text,
        other => other.to_string(),
    }
}

fn math(shape: Shape, numbers: &[f64]) -> Json {
    let part = |&(name, start, inner): &super::math::Part| {
        let number = numbers[start];
        let json = match inner {
            Some(inner) => math(inner, &numbers[start..]),
            None if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
            None => float(number),
        };
        (name, json)
    };
    shape.parts().iter().map(part).collect()
}

/// JSON has no infinity or NaN, so those become text.
fn float(number: f64) -> Json {
    if number.is_finite() {
        shortest(number).into()
    } else {
        number.to_string().to_lowercase().into()
    }
}

/// Most engine floats are single precision, where 0.1 would otherwise show as 0.10000000149.
fn shortest(number: f64) -> f64 {
    let single = number as f32;
    if f64::from(single) == number && number.fract() != 0.0 {
        single.to_string().parse().unwrap_or(number)
    } else {
        number
    }
}
