//! The ops that a transformer needs, against numpy.

use ch10::ElementType::{Bool, F32, I32, I64};
use ch10::{OptLevel, Spec, Tensor, trace};
use indoc::indoc;
use mountain_goat_tensor::npy;

use crate::support::{Shell, assert_contains, python};

/// A layer with two heads, rotary positions and a causal mask. It gives the scores and the best token.
fn layer(tokens: &Tensor, [table, weights]: &[Tensor; 2]) -> [Tensor; 2] {
    let x = table.gather(0, tokens);
    let centred = &x - x.mean(2);
    let x = &centred / ((&centred * &centred).mean(2) + 1e-5).sqrt();

    let heads = x.matmul(weights).reshape([-1, 5, 6, 4]).transpose([0, 2, 1, 3]);
    let places = Tensor::from_fn([5, 1], |i| i as i32).cast(F32);
    let turned = |x: Tensor| {
        let (a, b, cos, sin) = (x.slice(3, ..2), x.slice(3, 2..), places.cos(), places.sin());
        Tensor::concat(&[&a * &cos - &b * &sin, a * sin + b * cos], 3)
    };
    let (queries, keys) = (turned(heads.slice(1, 0..2)), turned(heads.slice(1, 2..4)));
    let scores = queries.matmul(keys.transpose([0, 1, 3, 2])) / 2;
    let scores = places.greater_equal(places.reshape([5])).select(scores, f32::NEG_INFINITY);
    let x =
        scores.softmax(3).matmul(heads.slice(1, 4..)).transpose([0, 2, 1, 3]).reshape([-1, 5, 8]);

    let x = &x * ((&x / 2.0_f64.sqrt()).erf() + 1) / 2;
    let scores = x.matmul(table.transpose([1, 0]));
    [scores.argmax(2), scores]
}

const IN_NUMPY: &str = indoc! {"
    import math, numpy as np
    dice = np.random.default_rng(0)
    tokens, table, weights = dice.integers(0, 11, (3, 5)), dice.normal(size=(11, 8)), dice.normal(size=(8, 24)) / 3
    x = table[tokens]
    x = (x - x.mean(2, keepdims=True)) / np.sqrt(x.var(2, keepdims=True) + 1e-5)
    q, k, v = (x @ weights).reshape(3, 5, 3, 2, 4).transpose(2, 0, 3, 1, 4)
    q, k = ((it[..., :2] + 1j * it[..., 2:]) * np.exp(1j * np.arange(5)[:, None]) for it in (q, k))
    powers = np.tril(np.exp((q @ k.conj().swapaxes(2, 3)).real / 2))
    x = (powers / powers.sum(3, keepdims=True) @ v).transpose(0, 2, 1, 3).reshape(3, 5, 8)
    scores = x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2 @ table.T
    for name, array in dict(tokens=tokens, table=table, weights=weights, scores=scores, best=scores.argmax(2)).items():
        np.save(name, array.astype('f4' if array.dtype == 'f8' else 'i8'))
"};

#[test]
fn a_transformer_layer_agrees_with_numpy() {
    let (shell, Some(python)) = (Shell::new(), python()) else { return };
    let command = format!("OPENBLAS_NUM_THREADS=1 '{}' layer.py", python.display());
    shell.write("layer.py", IN_NUMPY).stdout(&command);
    let [tokens, table, weights, scores, best] = ["tokens", "table", "weights", "scores", "best"]
        .map(|name| std::fs::read(shell.path(&format!("{name}.npy"))).unwrap())
        .map(|bytes| Tensor::from(npy::read(&bytes).unwrap()));
    let weights = [table, weights];

    let mut results = vec![layer(&tokens, &weights).to_vec()];
    for level in [OptLevel::O2, OptLevel::O3] {
        let traced = trace(|tokens: &Tensor| layer(tokens, &weights), [tokens.spec().dynamic(0)]);
        let compiled = traced.unwrap().with_target(level).jit().unwrap();
        results.push(compiled.call_all([&tokens]).unwrap());
        let error = compiled.call_all([&(&tokens + 11)]).unwrap_err();
        assert_contains(&error.message, "an index that is out of range");
    }
    for result in results {
        assert_eq!(result[0].to_vec::<i64>().unwrap(), best.to_vec::<i64>().unwrap());
        let errors = (&result[1] - &scores).to_vec::<f32>().unwrap();
        assert!(errors.iter().all(|error| error.abs() < 1e-4), "{errors:?}");
    }
}

#[test]
fn one_matrix_meets_a_batch_of_any_size() {
    let (x, y) = (Tensor::new([1, 1, 2], [1, 10]), Tensor::new([3, 2, 1], [1, 2, 3, 4, 5, 6]));
    let product = |x: &Tensor, y: &Tensor| x.matmul(y);
    let compiled = ch10::jit(product, [x.spec(), y.spec().dynamic(0)]).unwrap();
    for result in [product(&x, &y), compiled.call([&x, &y])] {
        assert_eq!(result.to_vec::<i32>().unwrap(), [21, 43, 65]);
    }
}

#[test]
fn a_cast_is_rusts() {
    let numbers = [-1.5, -0.5, 0.0, 2.5, 3.9, 1e10, -1e10, f32::NAN];
    let x = Tensor::from(numbers);
    let casts = |x: &Tensor| [x.cast(I32), x.cast(Bool)];
    for results in [casts(&x).to_vec(), ch10::jit(casts, [&x]).unwrap().call_all([&x]).unwrap()] {
        assert_eq!(results[0].to_vec::<i32>().unwrap(), numbers.map(|it| it as i32));
        assert_eq!(results[1].to_vec::<bool>().unwrap(), numbers.map(|it| it != 0.0));
    }
}

#[test]
fn misuse_is_an_error_that_names_the_op() {
    let (x, indices) = (Tensor::from_fn([2, 3], |i| i as f32), Tensor::from([0, 2]));
    for (result, cause) in [
        (x.gather(0, &indices), "`gather` has the index 2, which is out of range for 2"),
        (x.gather(2, &indices), "`gather` has no axis 2"),
        (x.gather(1, &x), "`gather` needs integers as indices"),
        (x.slice(1, 2..4), "`slice` cannot take 2..4 of axis 1"),
        (x.slice(1, 3..), "`slice` cannot take 3.. of axis 1"),
        (Tensor::concat(&[&x, &x.sum(1)], 0), "cannot join f32[2, 3] and f32[2, 1] along axis 0"),
        (Tensor::concat(&[] as &[Tensor], 0), "`concat` needs a tensor"),
        (x.select(&x, 0), "`select` needs a mask of bool"),
        (x.less(1).select(1, 0), "`select` needs a tensor as one of its choices"),
        (x.less(1) + x.less(2), "`add` cannot take bool[2, 3]"),
        (x.cast(I64).mean(0), "`mean` cannot take i64[2, 3]"),
    ] {
        assert_contains(&result.data().unwrap_err().message, cause);
    }
    let short = ch10::jit(|x: &Tensor| x.slice(0, 2..), [Spec::new(F32, [1, 3]).dynamic(0)]);
    assert_contains(&short.unwrap().call([&x]).data().unwrap_err().message, "must stay inside");
}
