//! The loose ways in which callers write single values and names.

use crate::Json;

/// A JSON number or a numeric string, `inf` and `nan` included.
pub fn number(json: &Json) -> Option<f64> {
    match json {
        Json::Number(number) => number.as_f64(),
        Json::String(text) => text.trim().parse().ok(),
        _ => None,
    }
}

/// A whole number, in any spelling of [`number`].
pub fn integer(json: &Json) -> Option<i64> {
    const EXACT_IN_A_FLOAT: f64 = (1u64 << 53) as f64;
    let exact = json.as_i64().or_else(|| json.as_str()?.trim().parse().ok());
    let is_whole = |float: &f64| float.fract() == 0.0 && float.abs() <= EXACT_IN_A_FLOAT;
    exact.or_else(|| number(json).filter(is_whole).map(|float| float as i64))
}

pub fn boolean(json: &Json) -> Option<bool> {
    match json {
        Json::Null => Some(false),
        Json::Bool(value) => Some(*value),
        Json::Number(number) => Some(number.as_f64() != Some(0.0)),
        Json::String(text) => match text.trim().to_lowercase().as_str() {
            "true" | "1" | "yes" => Some(true),
            "false" | "0" | "no" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

/// Equal but for case, spaces and punctuation: `When Paused` and `WHEN_PAUSED`, but not `-Z` and `Z`.
pub fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| !matches!(c, ' ' | '_' | '-' | '(' | ')'))
            .flat_map(char::to_lowercase)
    }
    a.starts_with('-') == b.starts_with('-') && letters(a).eq(letters(b))
}

/// A value as an error message quotes it.
pub fn describe(json: &Json) -> String {
    const LONGEST: usize = 80;
    let text = json.to_string();
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
