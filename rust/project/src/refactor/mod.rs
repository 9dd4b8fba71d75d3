//! Refactorings as plans: which text to change, and what could not be proved. Nothing is written.

mod after;
pub mod changes;
pub mod files;
pub mod nodes;
mod outcome;
pub mod scenes;
pub mod symbol;

use std::collections::{BTreeMap, BTreeSet};

pub use outcome::{Outcome, Rewrite};

use crate::document::Section;
use crate::index::{FileId, Index, Proof, Use};
use crate::span::{Span, splice};

#[derive(Debug, Default)]
pub struct Plan {
    edits: BTreeMap<FileId, BTreeMap<Span, String>>,
    /// Scenes in which a node gets another parent, and may now stand before it.
    reparented: BTreeSet<FileId>,
    /// Scenes that build on a node of another scene which changes its name or place.
    reshaped: BTreeSet<FileId>,
    /// What may need changing too, and is left as it is.
    pub unproved: Vec<Use>,
}

impl Plan {
    fn replace(&mut self, index: &Index, file: FileId, span: Span, text: String) {
        if index[file].slice(span) == text {
            return;
        }
        if !index[file].is_editable() {
            self.doubt(file, span, "binary file");
        } else {
            self.edits.entry(file).or_default().insert(span, text);
        }
    }

    /// Replaces the inside of a string.
    fn requote(&mut self, index: &Index, file: FileId, span: Span, text: &str) {
        self.replace(index, file, span, index[file].escaped_for(span, text));
    }

    /// Adds lines, each of which starts with its line break, after the line that holds `offset`.
    fn add_lines(&mut self, index: &Index, file: FileId, offset: usize, lines: &str) {
        if !index[file].is_editable() {
            return self.doubt(file, Span::at(offset), "binary file");
        }
        let text = &index[file].text;
        let end = text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length);
        let is_crlf = text[..end].contains("\r\n") || text[end..].starts_with('\r');
        let lines = if is_crlf { lines.replace('\n', "\r\n") } else { lines.to_owned() };
        self.edits.entry(file).or_default().entry(Span::at(end)).or_default().push_str(&lines);
    }

    /// A new property goes last, since a script's variables must follow the script.
    fn set(&mut self, index: &Index, file: FileId, section: Section, key: &str, value: &str) {
        match section.property(key) {
            Some(field) => self.replace(index, file, field.value_span, value.to_owned()),
            None => {
                let last = section.properties().next_back().map(|field| field.value_span);
                let key = crate::config::quoted_key(key);
                let end = last.unwrap_or(section.header()).end();
                self.add_lines(index, file, end, &format!("\n{key} = {value}"));
            }
        }
    }

    fn doubt(&mut self, file: FileId, span: Span, kind: &'static str) {
        self.unproved.push(Use { file, span, kind, proof: Proof::Mention });
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.edits.keys().copied()
    }

    /// The file's text with the edits made, and every section and property still in its place.
    fn edited(&self, index: &Index, file: FileId) -> String {
        let edits = self.edits.get(&file).into_iter().flatten();
        splice(&index[file].text, edits.map(|(span, text)| (*span, text.as_str())))
    }

    /// The file's new text.
    pub fn text(&self, index: &Index, file: FileId) -> String {
        let text = self.edited(index, file);
        if self.reparented.contains(&file) { nodes::in_tree_order(text) } else { text }
    }
}
