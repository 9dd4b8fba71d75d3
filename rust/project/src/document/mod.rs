//! Text scenes and resources, as spans of their own text, so that an edit touches nothing else.

mod scan;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use godot_mcp_protocol::{Code, Error, Result};
pub use scan::{Quoted, escape, strings, unescape};

use crate::span::Span;
use crate::text::line_count;

#[derive(Debug)]
pub struct Document {
    text: Arc<str>,
    blocks: Vec<Block>,
    /// Every section's attributes, then its properties.
    pairs: Vec<[Span; 2]>,
    /// The `ext_resource` and `sub_resource` sections, ordered by tag and id.
    resources: Vec<u32>,
}

#[derive(Debug)]
struct Block {
    tag: Span,
    header: Span,
    attributes: Range<u32>,
    properties: Range<u32>,
}

/// A `[tag attribute=value]` header with the properties below it.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    document: &'a Document,
    /// Its place among the document's sections.
    pub number: usize,
}

/// An attribute or a property.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    text: &'a str,
    /// Without the quotes that an unusual key has.
    pub key_span: Span,
    pub value_span: Span,
}

impl Document {
    pub fn parse(text: impl Into<Arc<str>>) -> Result<Self> {
        let text = text.into();
        let mut document =
            Self { text: text.clone(), blocks: vec![], pairs: vec![], resources: vec![] };
        let mut at = skip_blanks(&text, text.len() - text.trim_start_matches('\u{feff}').len());
        while at < text.len() || document.blocks.is_empty() {
            let is_header = text[at..].starts_with('[');
            let end = if is_header { document.header(at) } else { document.property(at) };
            let end = end.ok_or_else(|| {
                let line = line_count(&text[..at]);
                Error::new(
                    Code::InvalidValue,
                    format!("Line {line} is not scene or resource text."),
                )
                .hint("Mend that line; look for a merge conflict or an unclosed bracket.")
                .detail("line", line)
            })?;
            at = skip_blanks(&text, end);
        }
        let resources = document.sections().filter(|section| section.tag().ends_with("_resource"));
        let mut resources: Vec<Section> = resources.collect();
        resources.sort_by_cached_key(|section| section.resource_key());
        document.resources = resources.iter().map(|section| section.number as u32).collect();
        document.pairs.shrink_to_fit();
        Ok(document)
    }

    fn header(&mut self, start: usize) -> Option<usize> {
        let text = &*self.text;
        let tag = Span::new(start + 1..scan::word_end(text, start + 1));
        let first = self.pairs.len() as u32;
        let mut at = skip_blanks(text, tag.end());
        while !text[at..].starts_with(']') {
            let key = Span::new(at..scan::word_end(text, at));
            let value = assigned(text, key.end())?;
            self.pairs.push([key, value]);
            at = skip_blanks(text, value.end());
        }
        let (header, last) = (Span::new(start..at + 1), self.pairs.len() as u32);
        self.blocks.push(Block { tag, header, attributes: first..last, properties: last..last });
        Some(header.end())
    }

    fn property(&mut self, start: usize) -> Option<usize> {
        let text = &*self.text;
        let (key, key_end) = if text[start..].starts_with('"') {
            let end = scan::string_end(text, start)?;
            (start + 1..end - 1, end)
        } else {
            let end = start + text[start..].find(['=', '\n'])?;
            (start..start + text[start..end].trim_end().len(), end)
        };
        let value = assigned(text, key_end).filter(|_| !text[key_end..].starts_with('\n'))?;
        self.blocks.last_mut()?.properties.end += 1;
        self.pairs.push([Span::new(key), value]);
        Some(value.end())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn section(&self, number: usize) -> Section<'_> {
        Section { document: self, number }
    }

    pub fn sections(&self) -> impl DoubleEndedIterator<Item = Section<'_>> {
        (0..self.blocks.len()).map(|number| self.section(number))
    }

    pub fn tagged<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = Section<'a>> {
        self.sections().filter(move |section| section.tag() == tag)
    }

    /// The section that `ExtResource("id")` or `SubResource("id")` names.
    pub fn resource(&self, reference: Quoted) -> Option<Section<'_>> {
        let tag = match reference.wrapper {
            "ExtResource" => "ext_resource",
            "SubResource" => "sub_resource",
            _ => return None,
        };
        let wanted = (tag, reference.span.of(&self.text));
        let key = |number: &u32| self.section(*number as usize).resource_key();
        let found = self.resources.binary_search_by_key(&wanted, key).ok()?;
        Some(self.section(self.resources[found] as usize))
    }
}

/// Shows that the sections hold every byte.
#[cfg(test)]
impl std::fmt::Display for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text[..self.blocks[0].header.start()])?;
        self.sections().try_for_each(|section| f.write_str(section.span().of(&self.text)))
    }
}

fn skip_blanks(text: &str, start: usize) -> usize {
    let mut rest = text[start..].trim_ascii_start();
    while rest.starts_with(';') {
        rest = rest.split_once('\n').map_or("", |(_, next)| next).trim_ascii_start();
    }
    text.len() - rest.len()
}

/// The value after the `=` that is expected at `start`.
fn assigned(text: &str, start: usize) -> Option<Span> {
    let rest = text[start..].trim_ascii_start().strip_prefix('=')?;
    let start = skip_blanks(text, text.len() - rest.len());
    Some(Span::new(start..scan::value_end(text, start)?))
}

impl<'a> Section<'a> {
    fn block(self) -> &'a Block {
        &self.document.blocks[self.number]
    }

    fn fields(self, range: &Range<u32>) -> impl DoubleEndedIterator<Item = Field<'a>> + use<'a> {
        let text = self.document.text();
        let pairs = self.document.pairs[range.start as usize..range.end as usize].iter();
        pairs.map(move |&[key_span, value_span]| Field { text, key_span, value_span })
    }

    fn resource_key(self) -> (&'a str, &'a str) {
        (self.tag(), self.attribute("id").map_or("", |id| id.value().trim_matches('"')))
    }

    pub fn document(self) -> &'a Document {
        self.document
    }

    pub fn tag(self) -> &'a str {
        self.block().tag.of(self.document.text())
    }

    pub fn header(self) -> Span {
        self.block().header
    }

    /// From its header to the next one.
    pub fn span(self) -> Span {
        let next = self.document.blocks.get(self.number + 1);
        let end = next.map_or(self.document.text.len(), |next| next.header.start());
        Span::new(self.header().start()..end)
    }

    fn attributes(self) -> impl DoubleEndedIterator<Item = Field<'a>> {
        self.fields(&self.block().attributes)
    }

    pub fn properties(self) -> impl DoubleEndedIterator<Item = Field<'a>> {
        self.fields(&self.block().properties)
    }

    pub fn attribute(self, key: &str) -> Option<Field<'a>> {
        self.attributes().find(|field| field.key() == key)
    }

    pub fn property(self, key: &str) -> Option<Field<'a>> {
        self.properties().rfind(|field| field.key() == key)
    }

    /// The text of an attribute that is a string.
    pub fn string(self, key: &str) -> Option<Cow<'a, str>> {
        self.attribute(key)?.string()
    }

    /// A node's path from the scene's root, which is `.`.
    pub fn node_path(self) -> String {
        let name = self.string("name").unwrap_or_default();
        match self.string("parent").as_deref() {
            None => ".".to_owned(),
            Some(".") => name.into_owned(),
            Some(parent) => format!("{}/{name}", parent.trim_start_matches("./")),
        }
    }
}

impl<'a> Field<'a> {
    pub fn key(self) -> &'a str {
        self.key_span.of(self.text)
    }

    /// As engine text.
    pub fn value(self) -> &'a str {
        self.value_span.of(self.text)
    }

    pub fn strings(self) -> impl Iterator<Item = Quoted<'a>> {
        strings(self.text, self.value_span)
    }

    /// The first string in the value, which is all of a string, a name or a node path.
    pub fn quoted(self) -> Option<Quoted<'a>> {
        self.strings().next()
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        Some(unescape(self.quoted()?.span.of(self.text)))
    }
}
