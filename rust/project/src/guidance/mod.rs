//! What a project tells an assistant: its owner's conventions, and notes from earlier conversations.

pub mod conventions;
pub mod notes;

use std::path::Path;

/// The folder in a project that holds its skills and notes. Godot exports no dot folder.
pub const FOLDER: &str = ".godot-mcp";

/// The names in a folder, sorted, but for hidden ones.
pub fn visible_names(folder: &Path) -> std::io::Result<Vec<String>> {
    let names = std::fs::read_dir(folder)?.flatten().flat_map(|it| it.file_name().into_string());
    let mut names = Vec::from_iter(names.filter(|name| !name.starts_with('.')));
    names.sort();
    Ok(names)
}
