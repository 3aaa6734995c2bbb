//! Files that are damaged, and models whose data is in other files.

use std::fs;

use super::shell_with;
use crate::support::{Shell, assert_contains};

/// It has few weights, so that most of its bytes are structure.
const MODEL: &str = r#"(float[1, 2, 4, 4] x) => (float[1, 3] y)
    <float[2, 1, 1, 2] w = {1, 2, 3, 4}, int64[2] shape = {1, -1}, int64[3] i = {0, -1, 2},
     int64[8] pads = {0, 0, 1, 0, 0, 0, 0, 1}> {
    a = Pad<mode = "edge">(x, pads)
    b = Conv<group = 2, pads = [0, 1, 0, 1], strides = [1, 2], dilations = [1, 1]>(a, w)
    c = MaxPool<kernel_shape = [2, 2], ceil_mode = 1>(b)
    d = Transpose<perm = [0, 2, 3, 1]>(c)
    e = Reshape(d, shape)
    f = Gather<axis = 1>(e, i)
    y = Softmax<axis = 1>(f) }"#;

#[test]
fn what_is_not_a_model_is_refused() {
    let shell = Shell::new();
    for (contents, cause) in [
        ("", "the file is empty"),
        ("<!DOCTYPE html>", "not an ONNX model"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n", "git lfs pull"),
    ] {
        shell.write("m.onnx", contents).fails("ch09 m.onnx", cause);
    }
    shell.fails("ch09 absent.onnx", "absent.onnx");
    shell.fails("ch09 shared", "shared");
}

#[test]
fn a_model_that_is_cut_short_anywhere_is_refused() {
    let Some(shell) = shell_with(&[("m", MODEL)]) else { return };
    let whole = fs::read(shell.path("m.onnx")).unwrap();
    for length in 1..whole.len() {
        let error = ch09::onnx::Model::decode(whole[..length].to_vec(), None).unwrap_err();
        assert_contains(&error.message, "cut short");
    }
    shell.fails("head -c 100 m.onnx | ch09 -", "cut short");
}

#[test]
fn a_corrupt_model_runs_or_gets_one_error() {
    let Some(shell) = shell_with(&[("m", MODEL)]) else { return };
    let (whole, mut state) = (fs::read(shell.path("m.onnx")).unwrap(), 1_u64);
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for round in 0..150 {
        let (mut bytes, place) = (whole.clone(), below(whole.len()));
        bytes[place] = [0, 1, 127, 255, bytes[place] ^ 1 << below(8)][below(8).min(4)];
        let command = "timeout 100 cargo run -p ch09 -- bad.onnx --random-inputs -O0 --output out";
        let outcome = shell.write("bad.onnx", bytes).run(command);
        let has_error = outcome.stderr.contains("error: ");
        assert_eq!(outcome.status, i32::from(has_error), "round {round}: {outcome:#?}");
    }
}

#[test]
fn external_data_comes_from_the_models_folder_only() {
    let graph = |entries| format!("() => (uint8[2] w) <uint8[2] w = [{entries}]> {{}}");
    let cases = [
        ("plain", r#""location": "data/w""#),
        ("part", r#""location": "data/w", "offset": "1", "length": "2""#),
        ("short", r#""location": "data/w", "offset": "2""#),
        ("long", r#""location": "data/w", "length": "3""#),
        ("absent", r#""location": "data/none""#),
        ("above", r#""location": "../outside""#),
        ("absolute", r#""location": "/no/such/file""#),
        ("linked", r#""location": "link""#),
    ]
    .map(|(name, entries)| (name, graph(entries)));
    let Some(shell) = shell_with(&cases.each_ref().map(|it| (it.0, &*it.1))) else { return };
    shell.stdout("mkdir -p in/data && mv *.onnx in && ln -s ../outside in/link");
    shell.write("in/data/w", [1, 2, 3]).write("outside", [4, 5]);

    assert_eq!(shell.stdout("ch09 in/plain.onnx"), "[1, 2]\n");
    assert_eq!(shell.stdout("cd in && ch09 part.onnx"), "[2, 3]\n");
    shell.fails("ch09 in/short.onnx", "not a file with 2 bytes from 2 on");
    shell.fails("ch09 in/long.onnx", "has 3 bytes of data in data/w, but its shape takes 2");
    shell.fails("ch09 in/absent.onnx", "data/none, which cannot be read");
    shell.fails("cd in && ch09 - < plain.onnx", "is in no folder");
    for name in ["above", "absolute", "linked"] {
        shell.fails(&format!("ch09 in/{name}.onnx"), "outside the model's folder");
    }
}
