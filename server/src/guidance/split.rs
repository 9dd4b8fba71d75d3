//! Cuts a JSON value in two of the same shape, the first of a given size.

use godot_mcp_protocol::reply::size;
use godot_mcp_protocol::{Json, Object};

/// An object with more fields than this is a table, and is cut like a list.
const RECORD_FIELDS: usize = 32;
/// Below this, a share is too small to be cut to.
const LEAST_SHARE: usize = 200;

/// Leaves about `bytes` in `value`, and gives the rest, if there is any.
pub fn split(value: &mut Json, bytes: usize) -> Option<Json> {
    if size(value) <= bytes {
        return None;
    }
    match value {
        Json::String(text) => Some(text.split_off(fitting_text(text, bytes)))
            .filter(|rest| !rest.is_empty())
            .map(Json::from),
        Json::Array(items) => {
            let mut rest = items.split_off(fitting(items.iter().map(size), bytes));
            if let [only] = &mut items[..] {
                rest.splice(..0, split(only, bytes.saturating_sub(2)));
            }
            (!rest.is_empty()).then(|| rest.into())
        }
        Json::Object(fields) => {
            Some(split_fields(fields, bytes)).filter(|rest| !rest.is_empty()).map(Json::from)
        }
        _ => None,
    }
}

/// How many of the leading items fit. The first always counts, so that each part moves on.
fn fitting(sizes: impl Iterator<Item = usize>, bytes: usize) -> usize {
    let ends = sizes.scan(1, |end, size| {
        *end += size + 1;
        Some(*end)
    });
    ends.take_while(|end| *end <= bytes).count().max(1)
}

fn fitting_text(text: &str, bytes: usize) -> usize {
    let mut end = text.floor_char_boundary(bytes);
    // An escape takes up to six bytes.
    while let excess @ 1.. = size(&text[..end].into()).saturating_sub(bytes).min(end) {
        end = text.floor_char_boundary(end - excess.div_ceil(6));
    }
    end.max(text.ceil_char_boundary(1))
}

/// Small fields stay whole, wherever they stand, and large ones share the room that is left.
fn split_fields(fields: &mut Object, bytes: usize) -> Object {
    let key_size = |key: &str| size(&key.into()) + 2;
    let least: usize =
        fields.iter().map(|(key, value)| key_size(key) + size(value).min(LEAST_SHARE)).sum();
    let mut later = Object::new();
    if fields.len() > RECORD_FIELDS || least > bytes {
        let kept = fitting(fields.iter().map(|(key, value)| key_size(key) + size(value)), bytes);
        let mut all = std::mem::take(fields).into_iter();
        *fields = all.by_ref().take(kept).collect();
        later = all.collect();
        if kept > 1 {
            return later;
        }
    }
    let mut room = bytes.saturating_sub(1 + fields.keys().map(|key| key_size(key)).sum::<usize>());
    let mut by_size = Vec::from_iter(fields.iter_mut());
    by_size.sort_by_cached_key(|(_, value)| size(value));
    let mut rest = Object::new();
    for (waiting, (key, value)) in (1..=by_size.len()).rev().zip(by_size) {
        rest.extend(split(value, room / waiting).map(|part| (key.clone(), part)));
        room = room.saturating_sub(size(value));
    }
    rest.extend(later);
    rest
}
