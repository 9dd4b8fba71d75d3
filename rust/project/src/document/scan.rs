//! Steps over values without building them, since a mesh or a tile map can fill megabytes.

use std::borrow::Cow;

use godot_mcp_protocol::Json;
use godot_mcp_protocol::value::Literal;

use crate::span::Span;

/// Just past the quote that closes the string which opens at `start`.
pub(super) fn string_end(text: &str, start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += text[at..].find('"')? + 1;
        let escapes = text[..at - 1].bytes().rev().take_while(|byte| *byte == b'\\').count();
        if escapes % 2 == 0 {
            return Some(at);
        }
    }
}

fn brackets_end(text: &str, start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0_usize);
    loop {
        match text.as_bytes().get(at)? {
            b'"' => at = string_end(text, at)? - 1,
            b';' => at += text[at..].find('\n')?,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 1 => return Some(at + 1),
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

pub(super) fn word_end(text: &str, start: usize) -> usize {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.+-#".contains(byte);
    start + text[start..].bytes().take_while(is_part).count()
}

/// Just past the value that begins at `start`.
pub(super) fn value_end(text: &str, start: usize) -> Option<usize> {
    match text.as_bytes()[start..] {
        [b'"', ..] => return string_end(text, start),
        [b'&' | b'^' | b'@', b'"', ..] => return string_end(text, start + 1),
        [b'[' | b'{', ..] => return brackets_end(text, start),
        _ => {}
    }
    let mut end = Some(word_end(text, start)).filter(|end| *end > start)?;
    if matches!(&text[start..end], "Array" | "Dictionary") && text[end..].starts_with('[') {
        end = brackets_end(text, end)?;
    }
    let rest = text[end..].trim_start_matches(' ');
    if rest.starts_with('(') { brackets_end(text, text.len() - rest.len()) } else { Some(end) }
}

/// A string somewhere inside a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quoted<'a> {
    /// The constructor that it is the first argument of, such as `NodePath`, if any.
    pub wrapper: &'a str,
    /// Between the quotes.
    pub span: Span,
}

/// The strings in `value`, which is a part of `text`.
pub fn strings(text: &str, value: Span) -> impl Iterator<Item = Quoted<'_>> {
    let (text, mut at) = (&text[..value.end()], value.start());
    std::iter::from_fn(move || {
        let start = at + text[at..].find('"')?;
        let before = text[at..start].trim_end();
        at = string_end(text, start)?;
        let wrapper = match before.strip_suffix('(') {
            Some(call) => call.rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?,
            None if before.ends_with('^') => "NodePath",
            None => "",
        };
        Some(Quoted { wrapper, span: Span::new(start + 1..at - 1) })
    })
}

/// What the text between a string's quotes stands for.
pub fn unescape(raw: &str) -> Cow<'_, str> {
    match raw.contains('\\').then(|| Literal::parse(&format!("\"{raw}\""))) {
        Some(Some(Literal::Plain(Json::String(text)))) => text.into(),
        _ => raw.into(),
    }
}

/// `text` as it is written between double quotes.
pub fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
