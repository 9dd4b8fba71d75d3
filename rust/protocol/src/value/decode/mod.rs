//! Reads JSON as a value of a declared type. What cannot be converted is an error, never a zero.

mod containers;
mod named;
mod numbers;
mod untyped;

use super::spelling::{boolean, describe, integer, number};
use super::{ELIDED, Literal, Type, Value};
use crate::limits::VALUE_DEPTH;
use crate::{Code, Error, Json, Object, Result};

/// What only the engine knows.
#[derive(Clone, Copy)]
pub struct Lookups {
    /// A colour such as `red`.
    pub named_color: fn(&str) -> Option<[f64; 4]>,
    pub is_resource_class: fn(&str) -> bool,
}

#[derive(Clone, Copy)]
pub struct Decoder {
    lookups: Lookups,
    depth: usize,
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new(Lookups { named_color: |_| None, is_resource_class: |_| false })
    }
}

impl Decoder {
    pub fn new(lookups: Lookups) -> Self {
        Self { lookups, depth: 0 }
    }

    /// `current` is what the slot holds now. It fills in omitted parts and guides untyped slots.
    pub fn decode(self, json: &Json, declared: &Type, current: &Value) -> Result<Value> {
        if self.depth > VALUE_DEPTH {
            let message = format!("The value nests more than {VALUE_DEPTH} levels deep.");
            return Err(Error::new(Code::TooLarge, message).hint("Flatten it."));
        }
        let inner = Self { depth: self.depth + 1, ..self };
        if json.get(ELIDED) == Some(&Json::Bool(true)) {
            return Err(Error::new(
                Code::InvalidValue,
                "This value was elided, so it is not whole.",
            )
            .hint("Read the property by name for its whole value, or set one part by sub-path."));
        }
        if let Some((tag, value)) = tagged(json) {
            return inner.decode_tagged(&tag, value, declared, current);
        }
        if let Some(parsed) = json.as_str().and_then(|text| structured(text, declared)) {
            return inner.decode(&parsed, declared, current);
        }
        let text = || match json {
            Json::String(text) => Some(text.clone()),
            Json::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let decoded = match declared {
            Type::Variant => return inner.untyped(json, current),
            Type::Math(shape) => return inner.math(json, *shape, current),
            Type::Enum(members) => return named::enumeration(json, members),
            Type::Choice(choices) => return named::choice(json, choices),
            Type::Flags(members) => return named::flags(json, members),
            Type::Layers(members) => return named::layers(json, members),
            Type::Array(element) => inner.items(json, element, current)?.map(Value::Array),
            Type::Packed(kind) => inner.packed(json, *kind, current)?,
            Type::Dictionary(key, value) => inner.dictionary(json, key, value, current)?,
            Type::Bool => boolean(json).map(Value::Bool),
            Type::Int => integer(json).map(Value::Int),
            Type::Float => number(json).map(Value::Float),
            Type::String => text().map(Value::String),
            Type::StringName => text().map(Value::StringName),
            Type::NodePath => json.as_str().map(|path| Value::NodePath(path.into())),
            Type::Rid => json.as_u64().map(Value::Rid),
            Type::Node(_) | Type::Resource(_) if json.is_null() || json == "" => Some(Value::Nil),
            Type::Node(_) => json.as_str().map(|path| Value::Node(path.into())),
            Type::Resource(_) => resource(json),
            Type::Callable => {
                bound(json, "method").map(|(node, method)| Value::Callable { node, method })
            }
            Type::Signal => {
                bound(json, "signal").map(|(node, signal)| Value::Signal { node, signal })
            }
        };
        decoded.ok_or_else(|| mismatch(json, declared))
    }

    fn decode_tagged(
        self,
        tag: &Type,
        json: &Json,
        declared: &Type,
        current: &Value,
    ) -> Result<Value> {
        let fits = match (tag, declared) {
            (_, Type::Variant) => return self.decode(json, tag, current),
            (Type::Math(given), Type::Math(wanted)) => numbers::converts(*given, *wanted),
            (Type::Math(_), _) => false,
            _ => true,
        };
        if !fits {
            let message = format!("Expected {declared}, got a {tag}.");
            return Err(Error::new(Code::InvalidValue, message).hint(example(declared)));
        }
        self.decode(json, declared, current)
    }
}

/// The type and value of `{"type": "Vector2i", "value": [1, 2]}`.
fn tagged(json: &Json) -> Option<(Type, &Json)> {
    let fields = json.as_object().filter(|fields| fields.len() == 2)?;
    Some((Type::named(fields.get("type")?.as_str()?)?, fields.get("value")?))
}

/// What `text` says as JSON or engine text, where the declared type is not itself text.
fn structured(text: &str, declared: &Type) -> Option<Json> {
    let literal = match declared {
        Type::String | Type::Choice(_) | Type::Variant | Type::Node(_) => return None,
        Type::StringName if !text.starts_with("&\"") => return None,
        _ => Literal::parse(text)?,
    };
    let is_structure = match &literal {
        Literal::List(_) | Literal::Map(_) => true,
        Literal::Call(name, _) => name.is_empty() || Type::named(name).is_some(),
        Literal::Plain(json) => json.is_null() && matches!(declared, Type::Resource(_)),
        Literal::Word(_) => false,
    };
    is_structure.then(|| serde_json::from_str(text).unwrap_or_else(|_| literal.into_json()))
}

fn is_resource_path(text: &str) -> bool {
    text.starts_with("res://") || text.starts_with("uid://")
}

fn resource(json: &Json) -> Option<Value> {
    if let Some(path) = json.as_str() {
        return path.contains(['.', ':']).then(|| Value::Resource(path.into()));
    }
    let fields = json.as_object()?;
    let is_reference = fields.keys().all(|key| key == "class" || key == "path");
    if let Some(path) = json["path"].as_str().filter(|path| is_reference && is_resource_path(path))
    {
        return Some(Value::Resource(path.into()));
    }
    let class = json["class"].as_str()?.to_owned();
    let mut properties = Object::new();
    for (name, value) in fields {
        match (name.as_str(), value) {
            ("class", _) => {}
            ("properties", Json::Object(nested)) => properties.extend(nested.clone()),
            _ => drop(properties.insert(name.clone(), value.clone())),
        }
    }
    Some(Value::Inline { class, properties })
}

fn bound(json: &Json, key: &str) -> Option<(String, String)> {
    Some((json["node"].as_str()?.into(), json[key].as_str()?.into()))
}

fn mismatch(json: &Json, declared: &Type) -> Error {
    Error::new(Code::InvalidValue, format!("Expected {declared}, got {}.", describe(json)))
        .hint(example(declared))
}

fn example(declared: &Type) -> String {
    let example = match declared {
        Type::Bool => "true or false".into(),
        Type::Int | Type::Rid | Type::Enum(_) | Type::Flags(_) => "a whole number".into(),
        Type::Layers(_) => "a bit mask, or a list of layer numbers from 1 to 32".into(),
        Type::Float => "a number".into(),
        Type::Math(super::Shape::Color) => r##""#rrggbb", or [r, g, b, a] from 0 to 1"##.into(),
        Type::Math(shape) => {
            let sample = super::encode(&Value::Math(*shape, shape.initial()));
            format!("{sample} or a list of {} numbers", shape.size())
        }
        Type::Array(_) | Type::Packed(_) => "a list".into(),
        Type::Dictionary(..) => "an object".into(),
        Type::Node(_) => "a node's path from the scene's root, or null".into(),
        Type::Resource(_) => {
            r#"a res:// path, {"class": <class>, <property>: <value>}, or null"#.into()
        }
        Type::Callable => r#"{"node": <path>, "method": <name>}"#.into(),
        Type::Signal => r#"{"node": <path>, "signal": <name>}"#.into(),
        Type::Variant | Type::String | Type::StringName | Type::NodePath | Type::Choice(_) => {
            "a string".into()
        }
    };
    format!("Send {example}.")
}
