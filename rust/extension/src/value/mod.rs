//! The value codec's adapter to the engine: Variants in and out, and properties by path.

mod make;
mod math;
mod member;
mod property;
mod read;
mod resource;
mod slot;
mod snapshot;

use godot::prelude::*;
use godot_mcp_protocol::value::{Decoder, Lookups, Type, Value};
use godot_mcp_protocol::{Json, Result};
pub use property::{Property, type_name};
pub use resource::{load_resource, resolve_uid};
pub use slot::{Slot, store};
pub use snapshot::{Snapshot, Values, built_ins, detached, is_same};

use crate::classes;

const LOOKUPS: Lookups = Lookups {
    named_color: |name| Color::from_string(name).map(|c| [c.r, c.g, c.b, c.a].map(f64::from)),
    is_resource_class: |class| classes::extends(class, "Resource"),
};

/// Converts values, with node paths counted from `root`.
#[derive(Clone, Default)]
pub struct Codec {
    root: Option<Gd<Node>>,
}

impl Codec {
    pub fn within(root: &Gd<Node>) -> Self {
        Self { root: Some(root.clone()) }
    }

    /// `json` as a value of the `declared` type, for a slot that holds `current`.
    pub fn decode(&self, json: &Json, declared: &Type, current: &Variant) -> Result<Variant> {
        // Whatever a tool returned can be sent back, elided or not, and keeps its identity.
        let is_container = json.is_object() || json.is_array();
        // A vector has no identity to keep, and thousands may come in one call.
        if !matches!(declared, Type::Math(_))
            && (*json == self.brief(current) || (is_container && self.is_whole(json, current)))
        {
            return Ok(current.clone());
        }
        let guide = match declared {
            Type::Resource(_) | Type::Packed(_) => Value::Nil,
            _ => self.read(current),
        };
        self.decode_guided(json, declared, current, &guide)
    }

    /// As [`Self::decode`] for a plain value, where `guide` is `current` as already read.
    pub fn decode_guided(
        &self,
        json: &Json,
        declared: &Type,
        current: &Variant,
        guide: &Value,
    ) -> Result<Variant> {
        self.make(Decoder::new(LOOKUPS).decode(json, declared, guide)?, declared, current)
    }
}
