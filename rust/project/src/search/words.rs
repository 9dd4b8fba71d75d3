//! Ranks texts by the words that they share with a question, with BM25.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use godot_mcp_protocol::limits::QUERY_BYTES;
use godot_mcp_protocol::{Error, Result};
use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};

/// What questions are made of, whatever they ask.
const FILLERS: [&str; 32] = [
    "a", "an", "and", "are", "at", "be", "by", "can", "code", "do", "does", "for", "from", "how",
    "i", "in", "is", "it", "its", "of", "on", "or", "that", "the", "this", "to", "we", "what",
    "when", "where", "which", "with",
];

pub fn is_filler(word: &str) -> bool {
    FILLERS.iter().any(|filler| filler.eq_ignore_ascii_case(word))
}

/// `takeDamage(_hit)` as `take damage hit`.
pub fn spelled_out(text: &str) -> String {
    text.to_snake_case().replace('_', " ")
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

fn hash(stem: &str) -> u32 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(stem) as u32
}

/// A text as the weight of each of its stems.
#[derive(Debug)]
pub struct Words {
    /// By hash, in order.
    weights: Box<[(u32, f32)]>,
    length: f32,
}

impl Words {
    /// Each part comes with how much its words count.
    pub fn new(parts: &[(&str, f32)]) -> Self {
        Self::of(parts, |_| true)
    }

    fn of(parts: &[(&str, f32)], matters: impl Fn(&str) -> bool) -> Self {
        let (mut weights, mut length) = (BTreeMap::new(), 0.0);
        for (text, weight) in parts {
            for word in spelled_out(text).split_whitespace() {
                length += weight;
                if matters(word) {
                    *weights.entry(hash(&stem(word))).or_insert(0.0) += weight;
                }
            }
        }
        Self { weights: weights.into_iter().collect(), length }
    }

    fn weight(&self, stem: u32) -> f32 {
        self.weights.binary_search_by_key(&stem, |it| it.0).map_or(0.0, |at| self.weights[at].1)
    }
}

pub struct Query {
    stems: Vec<String>,
}

impl Query {
    pub fn new(question: &str) -> Result<Self> {
        if question.len() > QUERY_BYTES || !question.contains(char::is_alphanumeric) {
            return Err(Error::argument(format!(
                "query needs words, in at most {QUERY_BYTES} bytes."
            ))
            .hint("Ask one short question."));
        }
        let question = spelled_out(question);
        let is_all_fillers = question.split(' ').all(is_filler);
        let words = question.split(' ').filter(|word| is_all_fillers || !is_filler(word));
        let mut stems: Vec<String> = words.map(stem).collect();
        stems.sort();
        stems.dedup();
        Ok(Self { stems })
    }

    /// As [`Words::new`], but quicker and good for this query alone.
    pub fn words_in(&self, parts: &[(&str, f32)]) -> Words {
        let start = |word: &str| word.bytes().next();
        Words::of(parts, |word| self.stems.iter().any(|stem| start(stem) == start(word)))
    }

    /// For each text its score, which is 0 if it has none of the words.
    pub fn scores(&self, texts: &[&Words]) -> Vec<f32> {
        const SATURATION: f32 = 1.2;
        const LENGTH_PENALTY: f32 = 0.75;
        let count = texts.len() as f32;
        let usual_length = (texts.iter().map(|text| text.length).sum::<f32>() / count).max(1.0);
        let mut scores = vec![0.0; texts.len()];
        for stem in self.stems.iter().map(|stem| hash(stem)) {
            let weights: Vec<f32> = texts.iter().map(|text| text.weight(stem)).collect();
            let holders = weights.iter().filter(|weight| **weight > 0.0).count() as f32;
            let rarity = ((count + 1.0) / (holders + 0.5)).ln();
            for ((score, weight), text) in scores.iter_mut().zip(weights).zip(texts) {
                let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * text.length / usual_length;
                *score += rarity * weight / (weight + SATURATION * length);
            }
        }
        scores
    }
}
