//! The file in which a project's owner says how to work in it.

use godot_mcp_protocol::Result;

use super::visible_names;
use crate::Project;
use crate::text::{TextFile, line_count};

pub const FILE: &str = "GODOT_MCP.md";

/// Up to `bytes` of the file, then how to read on. `None` if the project has none.
pub fn excerpt(project: &Project, bytes: usize) -> Result<Option<String>> {
    let mut names = visible_names(project.root()).into_iter().flatten();
    let Some(name) = names.find(|name| name.eq_ignore_ascii_case(FILE)) else { return Ok(None) };
    let path = project.readable(&name)?;
    let text = TextFile::read(&path)?.text();
    if text.len() <= bytes {
        return Ok(Some(text));
    }
    let shown = &text[..text.floor_char_boundary(bytes)];
    let whole_lines = shown.rfind('\n').filter(|end| *end > bytes / 2).map(|end| &shown[..=end]);
    let shown = whole_lines.unwrap_or(shown);
    let next = line_count(shown);
    Ok(Some(format!("{shown}[Cut. Read the rest with read_file: path={path}, start_line={next}]")))
}
