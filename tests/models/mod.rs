//! Tiny sentence encoders with random weights, and a mock of the Hub that serves one.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

pub const WIDTH: usize = 24;
pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const INNER: usize = 40;
const HEADS: usize = 3;
const POSITIONS: usize = 160;
const VOCABULARY: &str =
    "[CLS] [PAD] [SEP] [UNK] [MASK] red blue apple pie tree sky of the cafe ##s , .";

/// A model's files, by name.
pub struct Model(BTreeMap<String, Vec<u8>>);

impl Model {
    pub fn tiny(architecture: &str) -> Self {
        Self::tiny_as(architecture, Dtype::F32)
    }

    pub fn tiny_as(architecture: &str, dtype: Dtype) -> Self {
        let config = json!({
            "model_type": architecture, "vocab_size": VOCABULARY.split(' ').count(),
            "hidden_size": WIDTH, "intermediate_size": INNER, "num_hidden_layers": 2,
            "num_attention_heads": HEADS, "max_position_embeddings": POSITIONS,
            "type_vocab_size": 2, "layer_norm_eps": 1e-5, "hidden_act": "gelu", "pad_token_id": 1,
        });
        let modules = json!([
            {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
            {"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
        ]);
        Self([("model.safetensors".into(), weights(architecture, dtype))].into())
            .with("config.json", config)
            .with("modules.json", modules)
            .with("1_Pooling/config.json", json!({"pooling_mode_mean_tokens": true}))
            .with("sentence_bert_config.json", json!({"max_seq_length": 150}))
            .with("tokenizer.json", tokenizer())
            .with("tokenizer_config.json", json!({"tokenizer_class": "BertTokenizerFast"}))
    }

    pub fn with(mut self, file: &str, content: Value) -> Self {
        self.0.insert(file.into(), content.to_string().into());
        self
    }

    pub fn without(mut self, file: &str) -> Self {
        self.0.remove(file);
        self
    }

    /// With one value of `config.json` changed.
    pub fn configured(self, key: &str, value: Value) -> Self {
        let mut config: Value = serde_json::from_slice(&self.0["config.json"]).unwrap();
        config[key] = value;
        self.with("config.json", config)
    }

    pub fn save(&self, folder: &Path) {
        std::fs::create_dir_all(folder.join("1_Pooling")).unwrap();
        for (file, content) in &self.0 {
            std::fs::write(folder.join(file), content).unwrap();
        }
    }
}

fn tokenizer() -> Value {
    let vocabulary: BTreeMap<_, u32> = VOCABULARY.split(' ').zip(0..).collect();
    let separator = json!({"id": 2, "content": "[SEP]", "special": true, "normalized": false,
        "single_word": false, "lstrip": false, "rstrip": false});
    json!({
        "version": "1.0", "truncation": null, "padding": null, "added_tokens": [separator], "decoder": null,
        "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
            "strip_accents": null, "lowercase": true},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 2]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary},
    })
}

fn shapes(architecture: &str) -> BTreeMap<String, Vec<usize>> {
    let mut shapes = BTreeMap::new();
    let mut table =
        |name: &str, shape: [usize; 2]| shapes.insert(format!("{name}.weight"), shape.into());
    table("embeddings.word_embeddings", [VOCABULARY.split(' ').count(), WIDTH]);
    table("embeddings.position_embeddings", [POSITIONS, WIDTH]);
    let attention = if architecture == "mpnet" {
        table("encoder.relative_attention_bias", [32, HEADS]);
        "attn.q attn.k attn.v attn.o LayerNorm"
    } else {
        table("embeddings.token_type_embeddings", [2, WIDTH]);
        "self.query self.key self.value output.dense output.LayerNorm"
    };
    let mut part = |name: String, mut shape: Vec<usize>| {
        shapes.insert(format!("{name}.bias"), vec![shape[0]]);
        shape.truncate(if name.ends_with("LayerNorm") { 1 } else { 2 });
        shapes.insert(format!("{name}.weight"), shape);
    };
    part("embeddings.LayerNorm".into(), vec![WIDTH]);
    for layer in ["encoder.layer.0", "encoder.layer.1"] {
        for name in attention.split(' ') {
            part(format!("{layer}.attention.{name}"), vec![WIDTH, WIDTH]);
        }
        part(format!("{layer}.intermediate.dense"), vec![INNER, WIDTH]);
        part(format!("{layer}.output.dense"), vec![WIDTH, INNER]);
        part(format!("{layer}.output.LayerNorm"), vec![WIDTH]);
    }
    shapes
}

/// The numbers are hashes, so that no new version of a generator changes them, and have so few bits
/// that every `dtype` holds them exactly.
fn weights(architecture: &str, dtype: Dtype) -> Vec<u8> {
    let tensor = |(name, shape): (String, Vec<usize>)| {
        let number = |place: usize| {
            let hash = xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), place as u64);
            let noise = (hash % 33) as f32 / 64.0 - 0.25;
            let number = match &name {
                name if name.ends_with("LayerNorm.weight") => 1.0 + noise,
                name if name.contains("relative") => 16.0 * noise,
                _ => noise,
            };
            match dtype {
                Dtype::F16 => half::f16::from_f32(number).to_le_bytes().to_vec(),
                Dtype::BF16 => half::bf16::from_f32(number).to_le_bytes().to_vec(),
                _ => number.to_le_bytes().to_vec(),
            }
        };
        let bytes: Vec<u8> = (0..shape.iter().product()).flat_map(number).collect();
        (name, shape, bytes)
    };
    let tensors: Vec<_> = shapes(architecture).into_iter().map(tensor).collect();
    let views = tensors
        .iter()
        .map(|(name, shape, bytes)| (name, TensorView::new(dtype, shape.clone(), bytes).unwrap()));
    safetensors::serialize(views, None).unwrap()
}

/// Serves one model on a loopback port. Like the Hub, it redirects to where each file is stored.
pub struct Hub {
    pub address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    requests: Vec<String>,
    broken: Option<&'static str>,
}

impl Hub {
    pub fn serve(name: &'static str, model: Model) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let state = hub.state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                answer(stream, name, &model, &mut state.lock().unwrap());
            }
        });
        hub
    }

    /// The paths that were asked for since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    /// Makes the next download of this file end halfway.
    pub fn break_off(&self, file: &'static str) {
        self.state.lock().unwrap().broken = Some(file);
    }
}

fn answer(mut stream: TcpStream, name: &str, model: &Model, state: &mut State) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head[0].split(' ').nth(1).unwrap();
    let is_head = head[0].starts_with("HEAD");
    state.requests.push(path.into());
    let asked = path.strip_prefix(&format!("/{name}/resolve/"));
    let asked = asked.and_then(|rest| rest.split_once('/'));
    let (status, body, broken) = match (asked, path.strip_prefix("/stored/")) {
        (Some((_, file)), _) if model.0.contains_key(file) => {
            let status =
                format!("307 Moved\r\nLocation: /stored/{file}\r\nX-Repo-Commit: {COMMIT}");
            (status, &[][..], false)
        }
        (Some(_), _) => ("404 Not Found".into(), &[][..], false),
        (None, Some(file)) => {
            let broken = state.broken.take_if(|broken| *broken == file).is_some();
            ("200 OK".into(), &model.0[file][..], broken)
        }
        (None, None) => ("401 Unauthorized".into(), &[][..], false),
    };
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    let sent = &body[..if is_head {
        0
    } else if broken {
        length / 2
    } else {
        length
    }];
    stream.write_all(&[head.as_bytes(), sent].concat()).ok();
}
