//! Small aids for reading the fields of arguments and of stored files.

use serde::{Deserialize, Deserializer};

use crate::{Json, Object};

/// Tells a value of null, which clears a property, from no value.
pub fn even_null<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(value).map(Some)
}

/// Moves each field from its short name to its full one, unless that is given too.
pub fn respell(fields: &mut Object, names: &[(&str, &str)]) {
    for (short, full) in names {
        if let Some(value) = fields.shift_remove(*short) {
            fields.entry(*full).or_insert(value);
        }
    }
}
