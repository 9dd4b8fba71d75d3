//! Remembers each text's embedding by the text's hash, in one file for each project.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use godot_mcp_project::{Project, disk};
use ndarray::Array1;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::model::{Model, WIDTH};

/// How long one search may spend on texts that are new.
const PATIENCE: Duration = Duration::from_secs(20);
/// How many embeddings of texts outside the present search are kept, at most.
const SPARE: usize = 20_000;
const KEY_BYTES: usize = 8;

type Key = [u8; KEY_BYTES];

fn key(text: &str) -> Key {
    *Sha256::digest(text).first_chunk().expect("a digest has 32 bytes")
}

pub struct Memory {
    file: Option<PathBuf>,
    known: HashMap<Key, Array1<f32>>,
}

impl Memory {
    /// A file that is missing or cannot be written costs only time.
    pub fn of(project: &Project) -> Self {
        let id = hex::encode(key(&project.root().to_string_lossy()));
        let file = disk::cached(&format!("embeddings-1-{id}.bin")).ok();
        let bytes = file.as_ref().and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let entry = |record: &[u8]| {
            let (key, numbers) = record.split_first_chunk()?;
            Some((*key, numbers.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect()))
        };
        Self { file, known: bytes.chunks_exact(KEY_BYTES + 4 * WIDTH).filter_map(entry).collect() }
    }

    /// The cosine between the question and each text, as far as there was time to read them.
    pub fn closeness(&mut self, model: &Model, question: &str, texts: &[&str]) -> Vec<Option<f32>> {
        let (keys, began): (Vec<Key>, _) =
            (texts.iter().map(|it| key(it)).collect(), Instant::now());
        let new = keys.iter().zip(texts).filter(|(key, _)| !self.known.contains_key(*key));
        let new = new.take_while(|_| began.elapsed() < PATIENCE).par_bridge();
        let new: Vec<_> = new.map(|(key, text)| (*key, model.embed(text))).collect();
        if !new.is_empty() {
            self.known.extend(new);
            self.save(&keys);
        }
        let question = model.embed(question);
        keys.iter().map(|key| Some(self.known.get(key)?.dot(&question))).collect()
    }

    fn save(&mut self, in_use: &[Key]) {
        if self.known.len() > in_use.len() + SPARE {
            let in_use: HashSet<&Key> = in_use.iter().collect();
            self.known.retain(|key, _| in_use.contains(key));
        }
        let mut bytes = Vec::new();
        for (key, numbers) in &self.known {
            bytes.extend(key);
            bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        }
        if let Some(Err(error)) = self.file.as_ref().map(|file| disk::write(file, &bytes)) {
            tracing::warn!("Could not keep the embeddings: {error}");
        }
    }
}
