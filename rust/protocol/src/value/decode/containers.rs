//! Reads arrays and dictionaries, element by element.

use std::collections::HashMap;

use super::Decoder;
use crate::value::spelling::number;
use crate::value::{Packed, Type, Value, encode};
use crate::{Code, Error, Json, Result};

impl Decoder {
    pub(super) fn items(
        self,
        json: &Json,
        element: &Type,
        current: &Value,
    ) -> Result<Option<Vec<Value>>> {
        let Json::Array(items) = json else { return Ok(None) };
        // A new list replaces the old one, so old elements only guide untyped slots.
        let guides = match (current, element) {
            (Value::Array(guides), Type::Variant) => &guides[..],
            _ => &[],
        };
        let item = |(index, item): (usize, &Json)| {
            self.decode(item, element, guides.get(index).unwrap_or(&Value::Nil))
                .map_err(|error| error.within(format!("item {index}")))
        };
        items.iter().enumerate().map(item).collect::<Result<_>>().map(Some)
    }

    pub(super) fn packed(
        self,
        json: &Json,
        kind: Packed,
        current: &Value,
    ) -> Result<Option<Value>> {
        let element = kind.element();
        // Engine text lists the numbers of all vectors in one run.
        let regrouped = match (&element, json) {
            (Type::Math(shape), Json::Array(items))
                if items.len() % shape.size() == 0
                    && items.iter().all(|item| number(item).is_some())
                    && items.iter().any(Json::is_number) =>
            {
                Some(items.chunks(shape.size()).collect())
            }
            _ => None,
        };
        let Some(items) = self.items(regrouped.as_ref().unwrap_or(json), &element, current)? else {
            return Ok(None);
        };
        let (low, high) = match kind {
            Packed::Byte => (0, 255),
            Packed::Int32 => (i32::MIN.into(), i32::MAX.into()),
            _ => (i64::MIN, i64::MAX),
        };
        match items
            .iter()
            .position(|item| matches!(item, Value::Int(n) if !(low..=high).contains(n)))
        {
            Some(index) => {
                let message = format!("item {index}: it does not fit a {}.", Type::Packed(kind));
                Err(Error::new(Code::InvalidValue, message).hint(format!("Send {low} to {high}.")))
            }
            None => Ok(Some(Value::Packed(kind, items))),
        }
    }

    pub(super) fn dictionary(
        self,
        json: &Json,
        key_type: &Type,
        value_type: &Type,
        current: &Value,
    ) -> Result<Option<Value>> {
        let Json::Object(fields) = json else { return Ok(None) };
        let held: HashMap<String, &(Value, Value)> = match current {
            Value::Dictionary(entries) => {
                entries.iter().map(|e| (encode::key_text(&e.0), e)).collect()
            }
            _ => HashMap::new(),
        };
        let entry = |(name, json): (&String, &Json)| {
            let (key, guide) = match held.get(name) {
                Some((key, value)) if *value_type == Type::Variant => (key.clone(), value),
                Some((key, _)) => (key.clone(), &Value::Nil),
                None => (self.decode(&name.as_str().into(), key_type, &Value::Nil)?, &Value::Nil),
            };
            Ok((key, self.decode(json, value_type, guide)?))
        };
        let entries = fields.iter().map(|field| {
            entry(field).map_err(|error: Error| error.within(format!("key '{:.40}'", field.0)))
        });
        Ok(Some(Value::Dictionary(entries.collect::<Result<_>>()?)))
    }
}
