//! Small facts about a script's head, and the head of a new one.

use std::sync::LazyLock;

use godot_mcp_protocol::{Code, Error, Result, json};
use regex::Regex;

use super::mask::mask;

/// Finds a script's own `extends` in its mask.
pub(super) static EXTENDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:@\w+\s+|class_name\s+\w+\s+)*extends\b").unwrap());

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
    with_head("", Some(base), class_name)
}

/// `source` with a `class_name` and an `extends` line, each unless it has its own.
pub fn with_head(source: &str, base: Option<&str>, name: Option<&str>) -> Result<String> {
    static ANNOTATIONS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\A(?:\s*@(?:tool|icon|static_unload)\b[^\n]*\n)*").unwrap());
    let masked = mask(source);
    let mut head = String::new();
    if let Some(name) = name.filter(|name| !name.is_empty() && class_name(source).is_none()) {
        head += &format!("class_name {}\n", identifier(name)?);
    }
    match base.filter(|base| !base.is_empty() && !EXTENDS.is_match(&masked)) {
        Some(path) if path.starts_with("res://") => head += &format!("extends {}\n", json!(path)),
        Some(class) => head += &format!("extends {}\n", identifier(class)?),
        None => {}
    }
    let at = ANNOTATIONS.find(&masked).map_or(0, |annotations| annotations.end());
    Ok([&source[..at], &head, &source[at..]].concat())
}

/// To the engine such a script is one line, which after a leading comment even compiles.
pub fn check_line_ends(source: &str) -> Result<()> {
    let lines = source.trim_end();
    if lines.contains('\n') || !lines.contains('\r') {
        return Ok(());
    }
    Err(Error::new(
        Code::InvalidValue,
        "Its lines end in a bare CR, which Godot takes for no line end.",
    )
    .hint(r#"Call patch_script with old_text "\r", new_text "\n" and replace_all."#))
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_numeric())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn identifier(name: &str) -> Result<&str> {
    is_identifier(name).then_some(name).ok_or_else(|| {
        Error::argument(format!("'{name:.80}' is not a class name."))
            .hint("Use letters, digits and underscores, and start with a letter.")
    })
}

/// A script that extends a project's own main loop class, and starts the agent that `boot` holds.
pub fn boot_source(main_loop: &str, boot: &str) -> String {
    let boot = godot_mcp_protocol::json!(boot);
    format!("extends {main_loop}\nvar _mcp_agent: Object = preload({boot}).start_agent(self)\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_is_added_only_where_one_is_missing() {
        let head = |source| with_head(source, Some("Node2D"), Some("Hero")).unwrap();
        assert_eq!(head("@tool\nvar a\n"), "@tool\nclass_name Hero\nextends Node2D\nvar a\n");
        assert_eq!(head("class_name A extends Node\n"), "class_name A extends Node\n");
        assert!(stub("Node\nfunc a(): pass", None).is_err());
    }
}
