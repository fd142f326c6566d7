//! BERT's forward pass, with the small changes that MPNet and XLM-RoBERTa make to it.
//!
//! The texts of a batch lie end to end, a row for each token. Only attention looks beyond a row, and
//! it takes one text at a time, so nothing is padded or masked.

use std::path::Path;

use super::Result;
use super::kernels::{self, LANES, View};
use super::settings::{Architecture, Pooling, Shape};
use super::weights::{Tensor, WORD_TABLE, Weights};
use crate::rank::Embedding;

/// MPNet's classes of distance between two tokens, half of them for each direction.
const DISTANCE_BUCKETS: usize = 32;

pub struct Network {
    weights: Weights,
    words: Tensor,
    /// What is added to a token at each position.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
    /// MPNet's addition to attention scores, by bucket of distance and head.
    distance_bias: Option<Vec<f32>>,
    width: usize,
    heads: usize,
}

struct Layer {
    /// To queries, keys and values.
    projections: [Linear; 3],
    attention_output: Linear,
    attention_norm: Norm,
    intermediate: Linear,
    output: Linear,
    output_norm: Norm,
}

struct Linear {
    /// A row for each input: the transpose of the file's, which gemm would copy on every use.
    matrix: Vec<f32>,
    bias: Vec<f32>,
}

struct Norm {
    scales: Vec<f32>,
    shifts: Vec<f32>,
    epsilon: f32,
}

impl Network {
    pub fn open(path: &Path, shape: &Shape) -> Result<Self> {
        let (weights, width) = (Weights::open(path)?, shape.hidden_size);
        let table = |name, rows| weights.load(&format!("embeddings.{name}.weight"), &[rows, width]);
        let mut positions = table("position_embeddings", shape.max_position_embeddings)?;
        positions.drain(..shape.first_position() * width);
        let mut distance_bias = None;
        if shape.architecture == Architecture::Mpnet {
            let name = "encoder.relative_attention_bias.weight";
            let size = [DISTANCE_BUCKETS, shape.num_attention_heads];
            distance_bias = Some(weights.load(name, &size)?);
        } else {
            // A single text is all of the first type.
            let count = shape.type_vocab_size.unwrap_or(2).max(1);
            let types = table("token_type_embeddings", count)?;
            kernels::add_to_rows(&mut positions, &types[..width]);
        }
        let layers =
            (0..shape.num_hidden_layers).map(|number| Layer::load(&weights, number, shape));
        Ok(Self {
            words: weights.tensor(WORD_TABLE, &[shape.vocab_size, width])?,
            norm: Norm::load(&weights, "embeddings.LayerNorm", shape)?,
            layers: layers.collect::<Result<_>>()?,
            heads: shape.num_attention_heads,
            weights,
            positions,
            distance_bias,
            width,
        })
    }

    /// The embedding of each text, which is given as its tokens.
    pub fn embed(&self, texts: &[&[u32]], pooling: Pooling) -> Vec<Embedding> {
        let (mut states, mut spans) = (Vec::new(), Vec::new());
        for text in texts {
            let start = states.len();
            for &token in *text {
                states.extend(self.weights.row(self.words, token as usize, self.width));
            }
            let positions = &self.positions[..text.len() * self.width];
            kernels::add_to_rows(&mut states[start..], positions);
            spans.push(start..states.len());
        }
        self.norm.apply(&mut states);
        for layer in &self.layers {
            let projected = layer.projections.each_ref().map(|to| to.apply(&states));
            let mut context = vec![0.0; states.len()];
            for span in &spans {
                let projected = projected.each_ref().map(|rows| &rows[span.clone()]);
                self.attend(projected, &mut context[span.clone()]);
            }
            layer.attention_output.add(&context, &mut states);
            layer.attention_norm.apply(&mut states);
            let mut intermediate = layer.intermediate.apply(&states);
            kernels::gelu(&mut intermediate);
            layer.output.add(&intermediate, &mut states);
            layer.output_norm.apply(&mut states);
        }
        let pool = |span| pool(&states[span], self.width, pooling);
        spans.into_iter().map(pool).collect()
    }

    /// Self-attention within one text, given its queries, keys and values.
    fn attend(&self, projected: [&[f32]; 3], context: &mut [f32]) {
        let (length, size) = (context.len() / self.width, self.width / self.heads);
        // A row for each key and a column for each query, in whole registers.
        let stride = length.next_multiple_of(LANES);
        let mut scores = vec![0.0; length * stride];
        for head in 0..self.heads {
            let [queries, keys, values] =
                projected.map(|rows| View::new(&rows[head * size..], [length, size], self.width));
            match &self.distance_bias {
                None => scores.fill(0.0),
                Some(bias) => {
                    fill_by_distance(&mut scores, stride, |bucket| bias[bucket * self.heads + head])
                }
            }
            let scale = (size as f32).sqrt().recip();
            kernels::add_product(&mut scores, stride, scale, keys, queries.transposed());
            kernels::softmax_columns(&mut scores, stride);
            let shares = View::new(&scores, [length, length], stride).transposed();
            kernels::add_product(&mut context[head * size..], self.width, 1.0, shares, values);
        }
    }
}

fn fill_by_distance(scores: &mut [f32], stride: usize, bias: impl Fn(usize) -> f32) {
    let last = stride as isize - 1;
    let line: Vec<_> = (-last..=last).map(|at| bias(bucket(-at))).collect();
    for (key, row) in scores.chunks_exact_mut(stride).enumerate() {
        row.copy_from_slice(&line[stride - 1 - key..][..stride]);
    }
}

/// The class of a key's distance after a query: exact below 8, then two classes to each doubling.
fn bucket(distance: isize) -> usize {
    let class = match distance.unsigned_abs() {
        near @ ..8 => near,
        far => (2 + (far * far).ilog2() as usize).min(DISTANCE_BUCKETS / 2 - 1),
    };
    class + usize::from(distance > 0) * DISTANCE_BUCKETS / 2
}

/// One vector of length 1 for all of a text's rows.
fn pool(states: &[f32], width: usize, pooling: Pooling) -> Embedding {
    let mut pooled = states[..width].to_vec();
    for row in states[width..].chunks_exact(width) {
        let pairs = pooled.iter_mut().zip(row);
        match pooling {
            Pooling::Cls => break,
            Pooling::Mean => pairs.for_each(|(sum, x)| *sum += x),
            Pooling::Max => pairs.for_each(|(peak, x)| *peak = peak.max(*x)),
        }
    }
    let length = pooled.iter().map(|x| x * x).sum::<f32>().sqrt().max(1e-12);
    pooled.iter().map(|x| x / length).collect()
}

impl Layer {
    fn load(weights: &Weights, number: usize, shape: &Shape) -> Result<Self> {
        let [query, key, value, output, norm] = match shape.architecture {
            Architecture::Mpnet => ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
            Architecture::Bert | Architecture::XlmRoberta => {
                ["self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"]
            }
        }
        .map(|name| format!("attention.{name}"));
        let (width, inner) = (shape.hidden_size, shape.intermediate_size);
        let full = |name: &str| format!("encoder.layer.{number}.{name}");
        let linear = |name, inputs, outputs| Linear::load(weights, &full(name), inputs, outputs);
        let square = |name| linear(name, width, width);
        Ok(Self {
            projections: [square(&query)?, square(&key)?, square(&value)?],
            attention_output: square(&output)?,
            attention_norm: Norm::load(weights, &full(&norm), shape)?,
            intermediate: linear("intermediate.dense", width, inner)?,
            output: linear("output.dense", inner, width)?,
            output_norm: Norm::load(weights, &full("output.LayerNorm"), shape)?,
        })
    }
}

impl Linear {
    fn load(weights: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let matrix = weights.load(&format!("{name}.weight"), &[outputs, inputs])?;
        Ok(Self {
            matrix: kernels::transpose(&matrix, inputs),
            bias: weights.load(&format!("{name}.bias"), &[outputs])?,
        })
    }

    fn inputs(&self) -> usize {
        self.matrix.len() / self.bias.len()
    }

    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = self.bias.repeat(input.len() / self.inputs());
        self.add_product(input, &mut output);
        output
    }

    /// Adds its result to `output`, which makes a residual connection.
    fn add(&self, input: &[f32], output: &mut [f32]) {
        kernels::add_to_rows(output, &self.bias);
        self.add_product(input, output);
    }

    fn add_product(&self, input: &[f32], output: &mut [f32]) {
        let (inputs, outputs) = (self.inputs(), self.bias.len());
        let input = View::new(input, [input.len() / inputs, inputs], inputs);
        let matrix = View::new(&self.matrix, [inputs, outputs], outputs);
        kernels::add_product(output, outputs, 1.0, input, matrix);
    }
}

impl Norm {
    fn load(weights: &Weights, name: &str, shape: &Shape) -> Result<Self> {
        let load = |part| weights.load(&format!("{name}.{part}"), &[shape.hidden_size]);
        Ok(Self {
            scales: load("weight")?,
            shifts: load("bias")?,
            epsilon: shape.layer_norm_eps.unwrap_or(1e-12),
        })
    }

    fn apply(&self, rows: &mut [f32]) {
        kernels::layer_norm(rows, &self.scales, &self.shifts, self.epsilon);
    }
}
