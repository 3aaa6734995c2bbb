//! What Toy has gained: sizes that are known only at run time, and narrow numbers.

use mountain_goat_tensor::{DType, Size, Tensor, TensorType, bf16, f16};

use crate::support::assert_contains;

/// Calls `f`, compiled for any size along the first axis of each input.
fn run(text: &str, inputs: &[Tensor]) -> Result<String, String> {
    let any_length = |input: &Tensor| {
        let mut r#type = TensorType::of(input.view());
        r#type.sizes.iter_mut().take(1).for_each(|size| *size = Size::Dynamic);
        r#type
    };
    let f = ch14::compile(text, "f", &Vec::from_iter(inputs.iter().map(any_length)));
    let results = f.and_then(|f| f.call(&Vec::from_iter(inputs.iter().map(Tensor::view))));
    results
        .map(|all| Vec::from_iter(all.iter().map(Tensor::to_string)).join(" ").replace('\n', ""))
        .map_err(|error| error.message)
}

fn with_x_and_y(body: &str) -> Result<String, String> {
    let x = Tensor::from_fn(&[4, 2], |i| i as f64).unwrap();
    run(&format!("def f(x, y) {{ {body} }}"), &[x, Tensor::from(vec![10.0, 20.0])])
}

#[test]
fn shapes_follow_from_sizes() {
    for (body, expected) in [
        ("return reshape(x, [2 * size(x, 0)]);", "[0, 1, 2, 3, 4, 5, 6, 7]"),
        ("return x[size(y):, 1];", "[5, 7]"),
        ("return x[1:size(y) + 1, 0] + y;", "[12, 24]"),
        ("return {x[-1], x[::-1, 0], mean(x, 0), size(x)};", "[6, 7] [6, 4, 2, 0] [[3, 4]] 8"),
        ("x[1:1 + size(y), 1] = y; return x;", "[[0, 1], [2, 10], [4, 20], [6, 7]]"),
        (
            "for i in 0..size(y) { x[i + 2] = y[i]; } return x;",
            "[[0, 1], [2, 3], [10, 10], [20, 20]]",
        ),
        ("var t = transpose(x); return t[y[0] - 11];", "[1, 3, 5, 7]"),
        ("return arange(size(x, 0) - size(y)) * y;", "[0, 20]"),
    ] {
        assert_eq!(with_x_and_y(body).as_deref(), Ok(expected), "{body}");
    }
}

#[test]
fn sizes_that_do_not_fit_are_an_error_when_the_program_runs() {
    for body in [
        "return x[:, 0] + y;",
        "return x[:3 * size(y)];",
        "return x[3 * size(y):];",
        "x[3:3 + size(y), 0] = y; return x;",
        "x[y[0]] = 1; return x;",
        "return transpose(x)[y[0]];",
        "return reshape(x, [size(y), 3]);",
        "return arange(size(y) - size(x));",
    ] {
        assert!(with_x_and_y(body).is_err(), "{body}");
    }
    assert_contains(&with_x_and_y("return x[:y[0]];").unwrap_err(), "a shape depends on this");
}

#[test]
fn narrow_numbers_widen() {
    let numbers = [1.5, -2.0, 100.0];
    let halves = [
        Tensor::from(numbers.map(bf16::from_f32).to_vec()),
        Tensor::from(numbers.map(f16::from_f32).to_vec()),
    ];
    assert_eq!(
        run("def f(x, y) { return {x * y + 0.0078125, x[1]}; }", &halves).unwrap(),
        "[2.2578125, 4.0078125, 10000.008] -2"
    );
    let bytes = [Tensor::from(vec![-128_i8, 127])];
    assert_eq!(bytes[0].dtype(), DType::I8);
    assert_eq!(
        run("def f(x) { return {f32(x) / 2, sum(x), x < 0}; }", &bytes).unwrap(),
        "[-64, 63.5] -1 [true, false]"
    );
}
