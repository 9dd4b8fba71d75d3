//! all-MiniLM-L6-v2: a six-layer BERT, whose mean output is a text's meaning.
//!
//! Written out because a general runtime would take minutes to build, for this one forward pass.

use std::path::Path;

use anyhow::{Context, Result};
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};
use safetensors::SafeTensors;

use super::tokens::Vocabulary;

pub const WEIGHTS: &str = "model.safetensors";
pub const VOCABULARY: &str = "vocab.txt";
pub const WIDTH: usize = 384;
const HEAD_WIDTH: usize = 32;
const LAYERS: usize = 6;

pub struct Model {
    vocabulary: Vocabulary,
    words: Array2<f32>,
    /// With the first token type's embedding added.
    positions: Array2<f32>,
    norm: Affine,
    layers: Vec<Layer>,
}

/// The weights and biases of a dense layer, or of a normalisation.
struct Affine {
    weight: Array2<f32>,
    bias: Array2<f32>,
}

struct Layer {
    query: Affine,
    key: Affine,
    value: Affine,
    attended: Affine,
    attended_norm: Affine,
    widen: Affine,
    narrow: Affine,
    norm: Affine,
}

impl Affine {
    fn dense(&self, input: &Array2<f32>) -> Array2<f32> {
        input.dot(&self.weight.t()) + &self.bias
    }

    fn normalise(&self, mut input: Array2<f32>) -> Array2<f32> {
        for mut row in input.rows_mut() {
            row -= row.sum() / WIDTH as f32;
            row /= (row.dot(&row) / WIDTH as f32 + 1e-12).sqrt();
        }
        input * &self.weight + &self.bias
    }
}

fn softmax(mut scores: Array2<f32>) -> Array2<f32> {
    for mut row in scores.rows_mut() {
        let highest = row.fold(f32::MIN, |highest, score| score.max(highest));
        row.mapv_inplace(|score| (score - highest).exp());
        row /= row.sum();
    }
    scores
}

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + libm::erff(x * std::f32::consts::FRAC_1_SQRT_2))
}

impl Layer {
    fn apply(&self, input: Array2<f32>) -> Array2<f32> {
        let [query, key, value] = [&self.query, &self.key, &self.value].map(|it| it.dense(&input));
        let head = |start: usize| {
            let [query, key, value] =
                [&query, &key, &value].map(|all| all.slice(s![.., start..start + HEAD_WIDTH]));
            softmax(query.dot(&key.t()) / (HEAD_WIDTH as f32).sqrt()).dot(&value)
        };
        let heads: Vec<Array2<f32>> = (0..WIDTH).step_by(HEAD_WIDTH).map(head).collect();
        let heads: Vec<ArrayView2<f32>> = heads.iter().map(|head| head.view()).collect();
        let attended = concatenate(Axis(1), &heads).expect("each head has a row for each token");
        let mixed = self.attended_norm.normalise(self.attended.dense(&attended) + input);
        let wide = self.widen.dense(&mixed).mapv_into(gelu);
        self.norm.normalise(self.narrow.dense(&wide) + mixed)
    }
}

impl Model {
    /// From a folder whose files have passed `setup`.
    pub fn load(folder: &Path) -> Result<Self> {
        let bytes = std::fs::read(folder.join(WEIGHTS))?;
        let tensors = SafeTensors::deserialize(&bytes)?;
        // A vector becomes one row.
        let matrix = |name: &str| -> Result<Array2<f32>> {
            let tensor = tensors.tensor(name)?;
            let columns = *tensor.shape().last().context("a tensor is empty")?;
            let numbers = tensor.data().as_chunks().0.iter().map(|it| f32::from_le_bytes(*it));
            Ok(Array2::from_shape_vec((numbers.len() / columns, columns), numbers.collect())?)
        };
        let affine = |name: &str| -> Result<Affine> {
            let [weight, bias] = ["weight", "bias"].map(|part| matrix(&format!("{name}.{part}")));
            Ok(Affine { weight: weight?, bias: bias? })
        };
        let layer = |number: usize| {
            let part = |name: &str| affine(&format!("encoder.layer.{number}.{name}"));
            Ok(Layer {
                query: part("attention.self.query")?,
                key: part("attention.self.key")?,
                value: part("attention.self.value")?,
                attended: part("attention.output.dense")?,
                attended_norm: part("attention.output.LayerNorm")?,
                widen: part("intermediate.dense")?,
                narrow: part("output.dense")?,
                norm: part("output.LayerNorm")?,
            })
        };
        let table = |name: &str| matrix(&format!("embeddings.{name}_embeddings.weight"));
        Ok(Self {
            vocabulary: Vocabulary::new(&std::fs::read_to_string(folder.join(VOCABULARY))?),
            words: table("word")?,
            positions: table("position")? + table("token_type")?.row(0),
            norm: affine("embeddings.LayerNorm")?,
            layers: (0..LAYERS).map(layer).collect::<Result<_>>()?,
        })
    }

    /// A vector of length 1.
    pub fn embed(&self, text: &str) -> Array1<f32> {
        let tokens = self.vocabulary.tokens(text);
        let input =
            self.words.select(Axis(0), &tokens) + self.positions.slice(s![..tokens.len(), ..]);
        let output = self.layers.iter().fold(self.norm.normalise(input), |x, layer| layer.apply(x));
        let sum = output.sum_axis(Axis(0));
        &sum / sum.dot(&sum).sqrt()
    }
}
