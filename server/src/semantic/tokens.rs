//! BERT's uncased WordPiece tokenizer.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The length of the texts that the model was trained on.
const MOST_TOKENS: usize = 128;
const LONGEST_WORD: usize = 100;
const UNKNOWN: usize = 100;
const START: usize = 101;
const END: usize = 102;

pub struct Vocabulary(HashMap<String, usize>);

impl Vocabulary {
    /// From `vocab.txt`, which has one piece to a line.
    pub fn new(list: &str) -> Self {
        Self(list.lines().map(str::to_owned).zip(0..).collect())
    }

    pub fn tokens(&self, text: &str) -> Vec<usize> {
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[^\s\p{C}\p{Han}\p{P}[:punct:]]+|[\p{Han}\p{P}[:punct:]]").unwrap()
        });
        let text: String = text.to_lowercase().nfd().filter(|c| !is_combining_mark(*c)).collect();
        let words = WORD.find_iter(&text);
        let pieces = words.flat_map(|word| self.pieces(word.as_str()).unwrap_or(vec![UNKNOWN]));
        [START].into_iter().chain(pieces.take(MOST_TOKENS - 2)).chain([END]).collect()
    }

    /// Takes the longest known start of what is left, again and again.
    fn pieces(&self, word: &str) -> Option<Vec<usize>> {
        let mut rest = Some(word).filter(|word| word.chars().count() <= LONGEST_WORD)?;
        let mut pieces = Vec::new();
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let known = |end| Some((end, *self.0.get(&format!("{mark}{}", rest.get(..end)?))?));
            let (end, piece) = (1..=rest.len()).rev().find_map(known)?;
            pieces.push(piece);
            rest = &rest[end..];
        }
        Some(pieces)
    }
}
