//! Places in a text, small enough to keep for every name in a project.

use std::ops::Range;

/// A range of bytes. Texts are far below 4 GB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    /// The empty span at `offset`.
    pub fn at(offset: usize) -> Self {
        Self::new(offset..offset)
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn of(self, text: &str) -> &str {
        &text[self.start()..self.end()]
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// `range`, counted from this span's start.
    pub fn part(self, range: Range<usize>) -> Self {
        Self::new(self.start() + range.start..self.start() + range.end)
    }
}

/// Each place where `word` stands in `text` and is not part of a longer name.
pub fn whole_words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Span> + 'a {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    // `contains` is vectorised, and most texts do not hold the word.
    let searched = if text.contains(word) { text } else { "" };
    let found = searched.match_indices(word).map(|(at, _)| Span::new(at..at + word.len()));
    found.filter(move |span| {
        !text[..span.start()].ends_with(is_letter) && !text[span.end()..].starts_with(is_letter)
    })
}

/// `text` with each span replaced. The spans are in order and do not overlap.
pub fn splice<'a>(text: &str, edits: impl IntoIterator<Item = (Span, &'a str)>) -> String {
    let (mut spliced, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        spliced.extend([&text[copied..span.start()], replacement]);
        copied = span.end();
    }
    spliced + &text[copied..]
}
