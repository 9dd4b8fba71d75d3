//! Builds replies that leave out what is empty and say what was cut.

use crate::limits::{DEFAULT_MAX_RESULTS, DEFAULT_REPLY_BYTES};
use crate::{Json, json};

pub trait Reply: Sized {
    /// Adds a field, unless its value is null, false, or an empty text, list or object.
    fn with(self, key: &str, value: impl Into<Json>) -> Self;
}

impl Reply for Json {
    fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        let value = value.into();
        let is_empty = match &value {
            Json::Null | Json::Bool(false) => true,
            Json::String(text) => text.is_empty(),
            Json::Array(items) => items.is_empty(),
            Json::Object(fields) => fields.is_empty(),
            Json::Bool(true) | Json::Number(_) => false,
        };
        if !is_empty {
            self[key] = value;
        }
        self
    }
}

/// The length of `json` as compact text.
pub fn size(json: &Json) -> usize {
    struct Counter(usize);
    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, json).expect("counting cannot fail");
    counter.0
}

/// How many items a reply may still take. A caller's own `max_results` lifts the byte limit.
pub struct Budget {
    items: usize,
    bytes: Option<usize>,
}

impl Budget {
    pub fn new(max_results: Option<i64>) -> Self {
        match max_results {
            None => Self { items: DEFAULT_MAX_RESULTS, bytes: Some(DEFAULT_REPLY_BYTES) },
            Some(..=0) => Self { items: usize::MAX, bytes: None },
            Some(count) => Self { items: count as usize, bytes: None },
        }
    }

    /// Any number of items, within one of `parts` equal shares of the default size.
    pub fn share(parts: usize) -> Self {
        Self { items: usize::MAX, bytes: Some(DEFAULT_REPLY_BYTES / parts) }
    }

    pub fn is_spent(&self) -> bool {
        self.items == 0 || self.bytes == Some(0)
    }

    pub fn spend(&mut self, item: &Json) {
        self.items = self.items.saturating_sub(1);
        if self.bytes.is_some() {
            self.spend_bytes(size(item) + 1);
        }
    }

    pub fn spend_bytes(&mut self, bytes: usize) {
        self.bytes = self.bytes.map(|left| left.saturating_sub(bytes));
    }

    /// The leading items that fit.
    pub fn take(mut self, items: impl IntoIterator<Item = Json>) -> Vec<Json> {
        let mut items = items.into_iter();
        let fitting =
            || if self.is_spent() { None } else { items.next().inspect(|i| self.spend(i)) };
        std::iter::from_fn(fitting).collect()
    }
}

/// One page of a list: `{<list_key>: [...], <total_key>: n}`, with `truncated` and a note if cut.
pub fn page(
    [list_key, total_key]: [&str; 2],
    items: impl ExactSizeIterator<Item = Json>,
    max_results: Option<i64>,
    offset: Option<usize>,
) -> Json {
    let (total, offset) = (items.len(), offset.unwrap_or(0));
    let shown = Budget::new(max_results).take(items.skip(offset));
    let next = offset.saturating_add(shown.len());
    let mut reply = json!({});
    reply[list_key] = Json::Array(shown);
    reply[total_key] = total.into();
    if next < total {
        reply["truncated"] = true.into();
        reply["note"] =
            format!("{} more. Pass offset={next}, or raise max_results.", total - next).into();
    }
    reply
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_page_stays_small_and_says_how_to_go_on() {
        let items = || (0..400).map(|n| json!(format!("{n:0200}")));
        let first = page(["files", "total"], items(), None, None);
        let shown = first["files"].as_array().unwrap().len();
        assert!(size(&first) < 30_000);
        assert!(first["note"].as_str().unwrap().contains(&format!("offset={shown}")));

        let rest = page(["files", "total"], items(), Some(0), Some(shown));
        assert_eq!(rest["files"].as_array().unwrap().len(), 400 - shown);
        assert_eq!(rest.get("truncated"), None);
    }
}
