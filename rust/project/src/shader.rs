//! What the engine leaves unsaid about shader code, whether the editor or a child compiles it.

use std::collections::HashSet;

use crate::Project;
use crate::index::{folder_of, joined};
use crate::text::TextFile;

/// In the order of the engine's `Shader.Mode`.
pub const TYPES: [&str; 5] = ["spatial", "canvas_item", "particles", "sky", "fog"];

/// The type that `code` or a file which it includes declares, if it is the file at `path`.
pub fn declared_type(project: &Project, path: &str, code: &str) -> Option<String> {
    let mut waiting = vec![(path.to_owned(), code.to_owned())];
    let mut seen = HashSet::new();
    while let Some((path, code)) = waiting.pop() {
        if let Some(declared) = own_type(&code) {
            return Some(declared);
        }
        let lines = code.lines().filter(|line| line.trim_start().starts_with("#include"));
        let files =
            lines.filter_map(|line| Some(joined(folder_of(&path), line.split('"').nth(1)?)));
        waiting.extend(files.filter(|file| seen.insert(file.clone())).filter_map(|file| {
            let text = TextFile::read(&project.resolve(&file).ok()?).ok()?.text();
            Some((file, text))
        }));
    }
    None
}

/// The word after `shader_type`, outside comments.
fn own_type(code: &str) -> Option<String> {
    let (mut rest, mut plain) = (code, String::new());
    while let Some((before, after)) = rest.split_once('/') {
        plain.extend([before, " "]);
        let past = |end| after[1..].split_once(end).map_or("", |(_, rest)| rest);
        rest = match after.bytes().next() {
            Some(b'/') => past("\n"),
            Some(b'*') => past("*/"),
            _ => after,
        };
    }
    plain.push_str(rest);
    let words =
        plain.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.skip_while(|word| *word != "shader_type").nth(1).map(String::from)
}

/// The renderers pass over code of no known type in silence.
pub fn type_fault(project: &Project, path: &str, code: &str) -> Option<String> {
    let is_known = declared_type(project, path, code).is_some_and(|it| TYPES.contains(&&*it));
    (!is_known).then(|| format!("Expected 'shader_type' first, with one of: {}.", TYPES.join(", ")))
}

/// The engine drops the preprocessor's own error, and then trips over the first directive.
pub fn explained(message: &str) -> &str {
    if !message.contains("Unknown character #35") {
        return message;
    }
    "This or a later preprocessor directive failed. Check each #include path, #define and #if."
}
