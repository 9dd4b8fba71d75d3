//! The name and description at the top of a `SKILL.md`.

use godot_mcp_protocol::{Code, Error, Result};
use serde::Deserialize;

const FENCE: &str = "---";
const YAML_BYTES: usize = 8 * 1024;
const NAME_CHARS: usize = 64;
const DESCRIPTION_CHARS: usize = 1_024;

#[derive(Deserialize)]
pub struct FrontMatter {
    pub name: String,
    pub description: String,
}

/// The front matter, and the text below it.
pub fn parse(text: &str) -> Result<(FrontMatter, &str)> {
    let fault = |cause: &str| {
        Error::new(Code::InvalidValue, format!("The front matter of SKILL.md {cause}.")).hint(
            "Start with a line ---, then name: and description:, then ---. \
             Put a description that holds a colon in quotes.",
        )
    };
    let (yaml, body) = sections(text).ok_or_else(|| fault("is missing or has no end"))?;
    if yaml.len() > YAML_BYTES {
        return Err(fault(&format!("is over {YAML_BYTES} bytes long")));
    }
    let FrontMatter { name, description } =
        yaml_serde::from_str(yaml).map_err(|cause| fault(&format!("cannot be read: {cause}")))?;
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c));
    if !is_plain || !name.contains(char::is_alphanumeric) || name.chars().count() > NAME_CHARS {
        return Err(fault(&format!(
            "needs a name of up to {NAME_CHARS} letters, digits and dashes"
        )));
    }
    let description = Vec::from_iter(description.split_whitespace()).join(" ");
    if description.is_empty() {
        return Err(fault("has an empty description"));
    }
    Ok((FrontMatter { name, description: format!("{description:.DESCRIPTION_CHARS$}") }, body))
}

fn sections(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let is_fence = |line: &str| line.trim_end() == FENCE;
    let mut lines = text.split_inclusive('\n');
    lines.next().filter(|line| is_fence(line))?;
    let body: usize = lines.clone().skip_while(|line| !is_fence(line)).map(str::len).sum();
    // The first fence is YAML too, and keeps the line numbers in its errors true.
    let (yaml, fenced_body) = text.split_at(text.len() - body);
    Some((yaml, fenced_body.strip_prefix(FENCE)?.trim_start()))
}
