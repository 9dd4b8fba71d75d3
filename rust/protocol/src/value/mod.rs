//! The one value codec: JSON to and from the engine's values, driven by the declared type.

mod decode;
mod encode;
mod literal;
mod math;
mod member;
pub mod spelling;
#[cfg(test)]
mod tests;
mod types;

pub use decode::{Decoder, Lookups};
pub use encode::{ELIDED, encode, key_text};
pub use literal::Literal;
pub use math::Shape;
pub use types::{Member, Packed, Type};

use crate::Object;

/// An engine value, without the engine.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(String),
    StringName(String),
    NodePath(String),
    /// A vector, colour, transform or the like, as its numbers. Matrices go column by column.
    Math(Shape, Vec<f64>),
    Array(Vec<Value>),
    Packed(Packed, Vec<Value>),
    Dictionary(Vec<(Value, Value)>),
    /// A node, by its path from the scene's root.
    Node(String),
    /// A resource that has its own file.
    Resource(String),
    /// A resource inside a scene or another resource. Only the engine knows its properties' types.
    Inline {
        class: String,
        properties: Object,
    },
    Callable {
        node: String,
        method: String,
    },
    Signal {
        node: String,
        signal: String,
    },
    Rid(u64),
    /// A live object, by its id. It can be compared but not made.
    Instance(i64),
    /// Any other object, as text. It can be shown but not made.
    Opaque(String),
}

impl Value {
    /// Equal but for what storing numbers in single precision loses.
    pub fn resembles(&self, other: &Self) -> bool {
        let near = |a: f64, b: f64| {
            let is_close = a.is_finite() && (a - b).abs() <= 1e-5 * a.abs().max(1.0);
            a == b || (a.is_nan() && b.is_nan()) || is_close
        };
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => near(*a, *b),
            (Self::Float(a), Self::Int(b)) | (Self::Int(b), Self::Float(a)) => near(*a, *b as f64),
            (Self::String(a) | Self::StringName(a), Self::String(b) | Self::StringName(b)) => {
                a == b
            }
            (Self::Math(_, a), Self::Math(_, b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| near(*a, *b))
            }
            (Self::Array(a) | Self::Packed(_, a), Self::Array(b) | Self::Packed(_, b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.resembles(b))
            }
            _ => self == other,
        }
    }
}
