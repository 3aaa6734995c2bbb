//! Checkpoints that are damaged, or that are not what `llama.toy` computes.

use super::{TINY, make};
use crate::support::Shell;

/// Runs a copy of the tiny checkpoint, after a command has changed it.
#[track_caller]
fn check(change: &str, flags: &str, cause: &str) {
    let shell = Shell::new();
    shell.stdout(&format!("cp -rL {TINY} model && cd model && {change}"));
    assert_eq!(shell.fails(&format!("ch15 model {flags}"), cause).stdout, "");
}

#[track_caller]
fn check_setting(key: &str, value: &str, cause: &str) {
    check(&format!(r#"sed -i 's/^}}/, "{key}": {value}}}/' config.json"#), "--prompt goats", cause);
}

#[test]
fn a_setting_that_is_not_implemented_is_refused_by_name() {
    for (key, value) in [
        ("model_type", r#""qwen2""#),
        ("architectures", r#"["LlamaForSequenceClassification"]"#),
        ("hidden_act", r#""gelu""#),
        ("attention_bias", "true"),
        ("mlp_bias", "true"),
        ("sliding_window", "64"),
        ("partial_rotary_factor", "0.5"),
        ("rope_interleaved", "true"),
        ("quantization_config", r#"{"bits": 4}"#),
        ("rope_scaling", r#"{"rope_type": "llama3", "factor": 32}"#),
        ("rope_parameters", r#"{"rope_type": "yarn"}"#),
        ("hidden_size", "-1"),
        ("vocab_size", "1e30"),
        ("rms_norm_eps", r#""small""#),
        ("num_key_value_heads", "3"),
        ("tie_word_embeddings", "1"),
        ("eos_token_id", r#""<end>""#),
    ] {
        check_setting(key, value, &format!("`{key}"));
    }
    check_setting("head_dim", "7", "cannot be turned in pairs");
    check(
        "sed -i 's/model.norm.weight/model.normal.bias/' model.safetensors",
        "--prompt goats",
        "biases are not implemented",
    );
}

#[test]
fn tensors_must_be_as_the_configuration_says() {
    check_setting(
        "num_hidden_layers",
        "200000000",
        "`model.layers.2.input_layernorm.weight` is missing",
    );
    check_setting(
        "intermediate_size",
        "64",
        "has the shape [48, 32], but config.json makes it [64, 32]",
    );
    check(
        "sed -i 's/lm_head/lm_tail/' model.safetensors",
        "--prompt goats",
        "`lm_head.weight` is missing",
    );
    check(r#"sed -i '0,/"BF16"/s//"I16" /' model.safetensors"#, "--prompt goats", "holds I16");
    let nan = r"printf '\377\177' | dd of=model.safetensors bs=1 seek=$(($(stat -c %s model.safetensors) - 2)) conv=notrunc status=none";
    for format in ["bf16", "int8"] {
        check(nan, &format!("--prompt goats --weights {format}"), "NaN");
    }
}

#[test]
fn a_damaged_file_is_named() {
    let pointer = "echo 'version https://git-lfs.github.com/spec/v1' >";
    for (change, cause) in [
        ("truncate -s -1 model.safetensors", "model.safetensors: error: the file is truncated"),
        ("truncate -s 100 model.safetensors", "model.safetensors: error: the file is truncated"),
        ("truncate -s 0 model.safetensors", "model.safetensors: error: the file is truncated"),
        ("cp config.json model.safetensors", "is no safetensors file"),
        (&format!("{pointer} model.safetensors"), "model.safetensors is a Git LFS pointer"),
        (&format!("{pointer} tokenizer.json"), "tokenizer.json is a Git LFS pointer"),
        ("rm model.safetensors", "has no model.safetensors"),
        ("rm config.json", "config.json"),
        ("truncate -s 60 config.json", "config.json:5:"),
        ("echo [] > config.json", "`model_type` is missing"),
        ("echo {} > tokenizer.json", "tokenizer.json"),
        (r#"sed -i 's/"goats": 6/"goats": 600/' tokenizer.json"#, "there is no token 600"),
    ] {
        check(change, "--prompt goats", cause);
    }
    check("rm tokenizer_config.json", "--chat --prompt goats", "has no chat template");
}

#[test]
fn every_file_of_an_index_must_be_there() {
    let shell = Shell::new();
    let Some(_) = make(&shell, "--files 3") else { return };
    shell.fails(
        "rm model/model-00002-*; ch15 model --prompt goats",
        "model-00002-of-00003.safetensors",
    );
    shell.fails(
        "sed -i 's/model-00002/..\\/x/' model/*.index.json; ch15 model --prompt goats",
        "not a file of the same folder",
    );
}

#[test]
fn a_mistake_on_the_command_line_is_explained() {
    check(
        "true",
        "--prompt \"$(yes goats | head -2049)\"",
        "2049 tokens, which is beyond the model's context of 2048",
    );
    check("true", "--prompt ''", "the prompt has 0 tokens");
    check("true", "", "add --prompt");
    check("true", "--prompt goats --input 1", "--input is for a Toy program");
    check(
        "echo 'def main(x) { return x; }' > my.toy",
        "--prompt goats --program model/my.toy",
        "with the parameters",
    );
    let shell = Shell::new();
    shell.fails("ch15 nowhere --prompt goats", "nowhere is no folder");
    for flags in
        ["--temperature -1", "--temperature nan", "--top-p 0", "--top-p 1.5", "--weights int4"]
    {
        assert_eq!(shell.run(&format!("ch15 {TINY} --prompt goats {flags}")).status, 2, "{flags}");
    }
}
