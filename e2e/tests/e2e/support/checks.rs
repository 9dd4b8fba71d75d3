//! Assertions on replies and on text.

use super::Json;

/// Objects may have further keys, null also matches an absent one, and 1 matches 1.0.
#[track_caller]
pub fn assert_has(actual: &Json, expected: Json) {
    assert!(has(actual, &expected), "expected {expected}\n     got {:.3000}", actual.to_string());
}

fn has(actual: &Json, expected: &Json) -> bool {
    match (actual, expected) {
        (Json::Object(_), Json::Object(fields)) => fields.iter().all(|(k, v)| has(&actual[k], v)),
        (Json::Array(actual), Json::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, e)| has(a, e))
        }
        _ if actual.is_f64() || expected.is_f64() => actual.as_f64() == expected.as_f64(),
        _ => actual == expected,
    }
}

/// `whole` is text, or JSON taken as text.
#[track_caller]
pub fn assert_holds(whole: impl ToString, part: &str) {
    let whole = whole.to_string();
    assert!(whole.contains(part), "expected {part:?} in:\n{whole:.3000}");
}

#[track_caller]
pub fn assert_lacks(whole: impl ToString, part: &str) {
    let whole = whole.to_string();
    assert!(!whole.contains(part), "expected no {part:?} in:\n{whole:.3000}");
}

/// One field of each object in a list. An omitted list is empty.
pub fn column(list: &Json, key: &str) -> Json {
    list.as_array().into_iter().flatten().map(|item| item[key].clone()).collect()
}

/// The object in a list whose `key` is `value`.
#[track_caller]
pub fn entry<'a>(list: &'a Json, key: &str, value: &str) -> &'a Json {
    match list.as_array().into_iter().flatten().find(|item| item[key] == value) {
        Some(found) => found,
        None => panic!("no {key} is {value:?} in {:.3000}", list.to_string()),
    }
}

/// The number of the first line that holds `part`.
#[track_caller]
pub fn line_of(text: &str, part: &str) -> usize {
    text.lines().position(|line| line.contains(part)).unwrap() + 1
}
