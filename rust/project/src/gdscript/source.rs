//! Small facts about a script's head, and the head of a new one.

use std::sync::LazyLock;

use godot_mcp_protocol::{Error, Result};
use regex::Regex;

use super::mask::mask;

pub fn class_name(source: &str) -> Option<String> {
    static CLASS_NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bclass_name\s+(\w+)").unwrap());
    CLASS_NAME.captures(&mask(source)).map(|found| found[1].to_owned())
}

/// The editor runs a tool script's static initialisers when it compiles one.
pub fn without_tool_annotation(source: &str) -> String {
    match mask(source).find("@tool") {
        Some(at) => [&source[..at], &source[at + "@tool".len()..]].concat(),
        None => source.to_owned(),
    }
}

/// `base` is a class name or a script's path.
pub fn stub(base: &str, class_name: Option<&str>) -> Result<String> {
    let identifier = |name: &str| {
        let is_valid = name.starts_with(|c: char| !c.is_numeric())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_valid.then(|| name.to_owned()).ok_or_else(|| {
            Error::argument(format!("'{name:.80}' is not a class name."))
                .hint("Use letters, digits and underscores, and start with a letter.")
        })
    };
    let base = if base.starts_with("res://") {
        serde_json::json!(base).to_string()
    } else {
        identifier(base)?
    };
    Ok(match class_name {
        Some(name) => format!("class_name {}\nextends {base}\n", identifier(name)?),
        None => format!("extends {base}\n"),
    })
}
