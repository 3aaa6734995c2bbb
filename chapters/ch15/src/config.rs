//! `config.json`: the sizes of a model, and settings that it must not have.

use std::path::Path;

use mountain_goat_bridge::{Result, bail, ensure};
use serde_json::{Value, json};

use crate::files;

/// No size of any published model comes near it, and products of two stay far from overflowing.
const MAX_SIZE: u64 = 1 << 28;

/// What sets one Llama apart from another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The number of layers.
    pub layers: usize,
    /// The elements that stand for a token between the layers.
    pub hidden: usize,
    /// The elements in the middle of a feed-forward block.
    pub intermediate: usize,
    /// The heads of queries.
    pub heads: usize,
    /// The heads of keys and of values.
    pub key_heads: usize,
    /// The elements of a head.
    pub width: usize,
    /// The number of tokens that there are.
    pub vocabulary: usize,
    /// The most tokens in a text.
    pub context: usize,
    /// What keeps a normalization from dividing by zero.
    pub epsilon: f64,
    /// How much slower the slowest pair of a head turns than the fastest.
    pub theta: f64,
    /// Whether the embedding is the output's weights too.
    pub is_tied: bool,
    /// The tokens that end a text.
    pub ends: Vec<u32>,
}

impl Config {
    /// Reads a folder's `config.json`, and the end tokens of its `generation_config.json`.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("config.json");
        let (json, generation) =
            (files::json(&path)?, files::optional_json(&folder.join("generation_config.json"))?);
        let ends = [&generation, &json]
            .map(|file| &file["eos_token_id"])
            .into_iter()
            .find(|it| !it.is_null());
        let config = check_settings(&json).and_then(|()| Self::of(&json, ends));
        config.map_err(|error| files::about(&path, error.message))
    }

    /// The defaults are those of transformers.
    fn of(json: &Value, ends: Option<&Value>) -> Result<Self> {
        let size = |key: &str, least: u64, default: Option<usize>| match (&json[key], default) {
            (Value::Null, Some(default)) => Ok(default),
            (Value::Null, None) => bail!("`{key}` is missing"),
            (value, _) => match value.as_u64().filter(|size| (least..=MAX_SIZE).contains(size)) {
                Some(size) => Ok(size as usize),
                None => bail!(
                    "`{key}` is {value}, but must be a whole number from {least} to {MAX_SIZE}"
                ),
            },
        };
        let positive = |within: &Value, key: &str, default: f64| match &within[key] {
            Value::Null => Ok(default),
            value => match value.as_f64().filter(|&number| number > 0.0) {
                Some(number) => Ok(number),
                None => bail!("`{key}` is {value}, but must be a number above 0"),
            },
        };
        let (hidden, heads) =
            (size("hidden_size", 2, None)?, size("num_attention_heads", 1, None)?);
        let (key_heads, width) = (
            size("num_key_value_heads", 1, Some(heads))?,
            size("head_dim", 2, Some(hidden / heads))?,
        );
        ensure!(
            heads % key_heads == 0,
            "`num_attention_heads` is {heads}, which is no multiple of `num_key_value_heads`, {key_heads}"
        );
        ensure!(
            width > 0 && width % 2 == 0,
            "a head has {width} elements, which cannot be turned in pairs"
        );
        Ok(Self {
            layers: size("num_hidden_layers", 1, None)?,
            hidden,
            intermediate: size("intermediate_size", 2, None)?,
            heads,
            key_heads,
            width,
            vocabulary: size("vocab_size", 2, None)?,
            context: size("max_position_embeddings", 1, Some(2048))?,
            epsilon: positive(json, "rms_norm_eps", 1e-6)?,
            // Version 5 of transformers has moved it.
            theta: positive(
                &json["rope_parameters"],
                "rope_theta",
                positive(json, "rope_theta", 1e4)?,
            )?,
            is_tied: match &json["tie_word_embeddings"] {
                Value::Null => false,
                &Value::Bool(is_tied) => is_tied,
                other => bail!("`tie_word_embeddings` is {other}, but must be true or false"),
            },
            ends: ends.map_or(Ok(Vec::new()), tokens)?,
        })
    }
}

// ANCHOR: settings
/// Each of these changes what a model computes. To pass over one would give fluent nonsense.
fn check_settings(config: &Value) -> Result {
    ensure!(config["model_type"].is_string(), "`model_type` is missing");
    for (path, implemented) in [
        ("model_type", json!("llama")),
        ("architectures", json!(["LlamaForCausalLM"])),
        ("hidden_act", json!("silu")),
        ("attention_bias", json!(false)),
        ("mlp_bias", json!(false)),
        ("sliding_window", json!(null)),
        ("quantization_config", json!(null)),
        ("rope_interleaved", json!(false)),
        ("partial_rotary_factor", json!(1)),
        ("rope_parameters.partial_rotary_factor", json!(1)),
        ("rope_parameters.rope_type", json!("default")),
        ("rope_parameters.type", json!("default")),
        ("rope_scaling", json!({ "rope_type": "default" })),
    ] {
        let given = path.split('.').fold(config, |within, key| &within[key]);
        let is_same_number = given.is_number() && given.as_f64() == implemented.as_f64();
        ensure!(
            given.is_null() || *given == implemented || is_same_number,
            "`{path}` is {given}, and only {implemented} is implemented"
        );
    }
    Ok(())
}
// ANCHOR_END: settings

/// One token, or a list of them.
fn tokens(value: &Value) -> Result<Vec<u32>> {
    let list = if value.is_array() { value.clone() } else { json!([value]) };
    serde_json::from_value(list)
        .or_else(|_| bail!("`eos_token_id` is {value}, but must be a token or a list of them"))
}
