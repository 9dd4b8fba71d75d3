//! Reads a value for a slot with no declared type, such as metadata or a plain `Array`.

use super::{Decoder, resource};
use crate::value::{Literal, Shape, Type, Value, encode};
use crate::{Json, Object, Result};

impl Decoder {
    /// Keeps the type that the slot holds if the JSON has that form, and else goes by its looks.
    pub(super) fn untyped(self, json: &Json, current: &Value) -> Result<Value> {
        let keeps_type = match (current, json) {
            (Value::Array(_) | Value::Dictionary(_), _) => false,
            _ if encode(current) == *json => return Ok(current.clone()),
            (Value::Float(_), Json::Number(_))
            | (Value::String(_) | Value::StringName(_) | Value::NodePath(_), Json::String(_))
            | (Value::Node(_), Json::String(_))
            | (Value::Math(..) | Value::Packed(..), _) => true,
            (Value::Resource(_), Json::String(text)) => super::is_resource_path(text),
            _ => false,
        };
        if keeps_type && let Ok(value) = self.decode(json, &Type::of(current), current) {
            return Ok(value);
        }
        let guessed = match json {
            Json::Null => return Ok(Value::Nil),
            Json::Bool(_) => Type::Bool,
            Json::Number(number) if number.is_i64() => Type::Int,
            Json::Number(_) => Type::Float,
            Json::String(text) => {
                return Ok(self.constructed(text).unwrap_or(Value::String(text.clone())));
            }
            Json::Array(_) => Type::untyped_array(),
            Json::Object(_) if matches!(current, Value::Dictionary(_)) => {
                Type::untyped_dictionary()
            }
            Json::Object(fields) => {
                let is_resource =
                    json["class"].as_str().is_some_and(self.lookups.is_resource_class);
                let known =
                    self.shaped(json, fields).or_else(|| resource(json).filter(|_| is_resource));
                match known {
                    Some(value) => return Ok(value),
                    None => Type::untyped_dictionary(),
                }
            }
        };
        self.decode(json, &guessed, current)
    }

    /// The value of text such as `Vector2i(1, 2)`.
    fn constructed(self, text: &str) -> Option<Value> {
        let declared = Type::named(text.split_once('(')?.0)?;
        let is_engine_text = matches!(declared, Type::Math(_) | Type::Packed(_) | Type::NodePath);
        let json = Literal::parse(text).filter(|_| is_engine_text)?.into_json();
        self.decode(&json, &declared, &Value::Nil).ok()
    }

    /// The value of an object that has exactly the keys of a vector, colour or the like.
    fn shaped(self, json: &Json, fields: &Object) -> Option<Value> {
        let has_keys = |shape: &Shape| {
            let is_given = |&(name, _, inner): &crate::value::math::Part| {
                fields.get(name).is_some_and(|part| {
                    if inner.is_some() { part.is_object() } else { part.is_number() }
                })
            };
            shape.parts().len() == fields.len() && shape.parts().iter().all(is_given)
        };
        Shape::ALL
            .into_iter()
            .filter(has_keys)
            .find_map(|shape| self.math(json, shape, &Value::Nil).ok())
    }
}
