//! Integers of every width, and 16-bit floats.

use mountain_goat_runtime::{Function, Target, Tensor};
use mountain_goat_tensor::{DType, Number, bf16, f16};

use super::shell_with;
use crate::support::{assert_contains, targets};

/// A number in each type's range that a type of the other sign lacks, through constants and inputs.
#[test]
fn each_type_is_read_and_printed_with_its_sign() {
    let cases = [
        ("int8", "-128", "int8_t"),
        ("uint8", "255", "uint8_t"),
        ("int16", "-32768", "int16_t"),
        ("uint16", "65535", "uint16_t"),
        ("uint32", "4294967295", "uint32_t"),
        ("uint64", "18446744073709551615", "uint64_t"),
    ];
    for (name, number, in_c) in cases {
        let graph = format!(
            "({name}[2] x) => ({name}[2] high, {name}[2] low) <{name}[2] w = {{{number}, 1}}> {{
                high = Max(x, w)  low = Min(x, w) }}"
        );
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        let rows = [format!("[{number}, {number}]\n"), "[1, 1]\n".to_owned()];
        let expected =
            if number.starts_with('-') { [&*rows[1], &rows[0]] } else { [&*rows[0], &rows[1]] };
        let input = format!("--input [1,{number}]");
        assert_eq!(shell.stdout(&format!("ch09 m.onnx {input}")), expected.concat());
        shell.stdout("ch09 m.onnx --emit shared -o m.so");
        assert_contains(&shell.read("m.h"), &format!(" {in_c} *"));
    }
}

/// Every 16-bit float, and the doubles at and around the tie between it and the next one.
#[test]
fn casts_of_16_bit_floats_round_to_the_nearest() {
    type FromBits = fn(u16) -> f64;
    let formats: [(_, _, _, FromBits); 2] = [
        ("float16", 10, DType::F16, |bits| f16::from_bits(bits).into()),
        ("bfloat16", 16, DType::BF16, |bits| bf16::from_bits(bits).into()),
    ];
    for (name, code, dtype, value) in formats {
        let graph = format!(
            "(double[n] x) => ({name}[n] narrow, double[n] wide) {{
                narrow = Cast<to = {code}>(x)  wide = Cast<to = 11>(narrow) }}"
        );
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        let mut cases = vec![(1e300, f64::INFINITY), (-1e-300, -0.0), (f64::NAN, f64::NAN)];
        for bits in
            (0..u16::MAX).filter(|&bits| value(bits).is_finite() && value(bits + 1).is_finite())
        {
            let (here, next) = (value(bits), value(bits + 1));
            let (tie, nudge) = (here.midpoint(next), (next - here) * 1e-9);
            let even = if bits % 2 == 0 { here } else { next };
            cases.extend([(here, here), (tie - nudge, here), (tie, even), (tie + nudge, next)]);
        }
        let input = [Tensor::from(Vec::from_iter(cases.iter().map(|it| it.0)))];
        for target in targets().into_iter().chain([Target::default()]) {
            let cast = ch09::compile(shell.path("m.onnx"), &input, &target).unwrap();
            let results = cast.call(&[input[0].view()]).unwrap();
            assert_eq!(results[0].dtype(), dtype);
            for (&(x, nearest), result) in
                results.iter().flat_map(|it| cases.iter().zip(it.numbers()))
            {
                let is_same =
                    |it: f64| it.to_bits() == nearest.to_bits() || it.is_nan() && nearest.is_nan();
                assert!(
                    matches!(result, Number::Float(it) if is_same(it)),
                    "{name}: {x:e} gives {result:?}"
                );
            }
        }
    }
}

/// 2049 is no `float16`, but arithmetic goes on from it. A comparison sees the rounded number.
#[test]
fn nodes_compute_in_f32() {
    // 15360 is the bits of 1 as a `float16`, and 16256 and 16384 are 1 and 2 as a `bfloat16`.
    let graph = "(float16[3] x) => (float16 dot, float16[3] added, float[2] weights, bool[3] same)
        <float16[3] ones = {15360, 15360, 15360}, bfloat16[2] w = {16256, 16384}> {
        dot = MatMul(x, ones)  once = Add(x, ones)  added = Add(once, ones)  weights = Cast<to = 1>(w)
        same = Equal(once, x) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    let expected = "2050\n[2050, 3, 3]\n[1, 2]\n[true, false, false]\n";
    assert_eq!(shell.stdout("ch09 m.onnx --input 2048,1,1"), expected);
    shell.stdout("ch09 m.onnx --cpu generic --emit shared -o m.so");
    let input = Tensor::from([2048.0, 1.0, 1.0].map(f16::from_f32).to_vec());
    let results = Function::load(shell.path("m.so"), "main").unwrap().call(&[input.view()]);
    assert_eq!(String::from_iter(results.unwrap().iter().map(|it| format!("{it}\n"))), expected);
}
