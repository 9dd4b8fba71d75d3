//! Reaches inside a value by a sub-property path, such as the `x` of `position:x`.

use super::{Type, Value, encode};
use crate::{Code, Error, Result};

impl Value {
    /// The member `name`, with the type that it takes when this value is declared as `declared`.
    pub fn member(&self, name: &str, declared: &Type) -> Result<(Value, Type)> {
        let found = match self {
            Self::Math(shape, numbers) => shape.part(name).map(|(_, start, inner)| match inner {
                Some(inner) => Self::Math(inner, numbers[start..start + inner.size()].to_vec()),
                None if shape.is_integer() => Self::Int(numbers[start] as i64),
                None => Self::Float(numbers[start]),
            }),
            Self::Array(items) | Self::Packed(_, items) => {
                name.parse().ok().and_then(|index: usize| items.get(index)).cloned()
            }
            Self::Dictionary(entries) => entries
                .iter()
                .find(|(key, _)| encode::key_text(key) == name)
                .map(|(_, v)| v.clone()),
            _ => None,
        };
        let member = found.ok_or_else(|| self.no_member(name))?;
        let member_type = match (self, declared) {
            (_, Type::Array(element) | Type::Dictionary(_, element)) => (**element).clone(),
            (Self::Array(_) | Self::Dictionary(_), _) => Type::Variant,
            _ => Type::of(&member),
        };
        Ok((member, member_type))
    }

    /// Replaces a part of a vector or of a packed array with a value of its type.
    pub fn set_member(&mut self, name: &str, member: Value) {
        match self {
            Self::Math(shape, numbers) => {
                let Some((_, start, _)) = shape.part(name) else { return };
                match member {
                    Self::Math(_, inner) => {
                        numbers[start..start + inner.len()].copy_from_slice(&inner)
                    }
                    Self::Int(number) => numbers[start] = number as f64,
                    Self::Float(number) => numbers[start] = number,
                    _ => {}
                }
            }
            Self::Packed(_, items) => {
                if let Some(item) = name.parse().ok().and_then(|index: usize| items.get_mut(index))
                {
                    *item = member;
                }
            }
            _ => {}
        }
    }

    fn no_member(&self, name: &str) -> Error {
        let holder =
            if *self == Self::Nil { "null".to_owned() } else { Type::of(self).to_string() };
        let error = Error::new(Code::PropertyNotFound, format!("{holder} has no '{name}'."));
        match self {
            Self::Math(shape, _) => error.suggest(name, shape.parts().iter().map(|part| part.0)),
            Self::Array(items) | Self::Packed(_, items) => {
                error.hint(format!("Use an index below {}.", items.len()))
            }
            Self::Dictionary(entries) => error
                .suggest(name, entries.iter().map(|(key, _)| encode::key_text(key)))
                .or_hint("Set the whole dictionary to add a key."),
            _ => error.hint("Set the whole property instead."),
        }
    }
}
