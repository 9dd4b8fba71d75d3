//! What a playtest expects of the game, and when.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Json;
use crate::fields::even_null;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assertion {
    /// An expression as in step_game. A signal gives how often it fired
    pub expect: String,
    /// Without this it must be true
    #[serde(default, deserialize_with = "even_null", skip_serializing_if = "Option::is_none")]
    pub equals: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<f64>,
    /// Frame; default the last
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    /// Any frame up to this will do
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<u64>,
    /// In every frame from at (default 0) to by (default the last). For never, use not
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub always: bool,
}

impl Assertion {
    /// It must hold at one of these frames, or with `always` at each.
    pub fn frames(&self, last: u64) -> RangeInclusive<u64> {
        match (self.at, self.by) {
            (at, Some(by)) => at.unwrap_or(0).min(by)..=by,
            (at, None) if self.always => at.unwrap_or(0)..=last,
            (at, None) => at.unwrap_or(last)..=at.unwrap_or(last),
        }
    }

    /// Whether `actual` is what `equals` gives. An object may name only some of its fields.
    pub fn is_met_by(&self, actual: &Json) -> bool {
        let within = self.within.unwrap_or(0.001);
        self.equals.as_ref().is_some_and(|expected| is_near(expected, actual, within))
    }
}

fn is_near(expected: &Json, actual: &Json, within: f64) -> bool {
    match (expected, actual) {
        (Json::Number(a), Json::Number(b)) => match a.as_i128().zip(b.as_i128()) {
            Some((a, b)) => a.abs_diff(b) as f64 <= within,
            None => a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= within),
        },
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b, within))
        }
        (Json::Object(a), Json::Object(b)) if !a.is_empty() => {
            a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_near(a, b, within)))
        }
        _ => expected == actual,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json;

    #[test]
    fn values_match_in_part_and_within_a_margin() {
        for (expected, actual, is_met) in [
            (json!({"x": 3}), json!({"x": 3.0004, "y": 9}), true),
            (json!({"x": 3}), json!({"x": 3.01}), false),
            (json!({"z": null}), json!({"x": 3}), false),
            (json!({}), json!({"x": 3}), false),
            (json!([1]), json!([1, 2]), false),
            (json!(null), json!(null), true),
            (json!(1_i64 << 60), json!((1_i64 << 60) + 1), false),
        ] {
            let assertion = Assertion::deserialize(json!({"expect": "", "equals": expected}));
            assert_eq!(assertion.unwrap().is_met_by(&actual), is_met, "{actual}");
        }
    }
}
