//! Tracing, compiling and calling from Rust.

use std::fs;

use ch10::ElementType::{F32, F64};
use ch10::examples::{LeNet, add, mlp};
use ch10::{Compiled, OptLevel, Spec, Tensor, TensorFunction, Window, trace};

use crate::support::{assert_contains, corpus};

/// The function as a library from the plain pipeline, and as one from the optimizer.
fn both<const N: usize>(
    function: impl TensorFunction<N> + Copy,
    arguments: [Spec; N],
) -> [Compiled; 2] {
    [OptLevel::O2, OptLevel::O3]
        .map(|it| trace(function, arguments.clone()).unwrap().with_target(it).compile().unwrap())
}

fn counting<const N: usize>(shape: [usize; N]) -> Tensor {
    Tensor::from_fn(shape, |i| i as f32 - 2.0)
}

fn elements(tensor: &Tensor) -> Vec<f32> {
    tensor.to_vec().unwrap()
}

#[track_caller]
fn assert_fails(tensor: Tensor, line: u32, cause: &str) {
    let error = tensor.data().unwrap_err().to_string();
    assert_contains(&error, &format!("{}:{line}:", file!()));
    assert_contains(&error, cause);
}

#[test]
fn the_example_of_the_book_runs() {
    super::layer::main().unwrap();
}

#[test]
fn lenet_reads_9813_of_the_test_images() {
    let Some(mnist) = corpus("mnist") else { return };
    let Some(weights) = corpus("models/lenet/weights") else { return };
    let read = |name: String| Tensor::from_npy(&fs::read(weights.join(name + ".npy")).unwrap());
    let layer = |name| ["weight", "bias"].map(|part| read(format!("{name}.{part}")));
    let lenet = LeNet::from_channels_first(["conv1", "conv2", "fc1", "fc2", "fc3"].map(layer));
    let scores = |pixels: &Tensor| lenet.scores(&((pixels / 255 - 0.1307) / 0.3081));
    let compiled = ch10::compile(scores, [Spec::new(F32, [1, 28, 28, 1]).dynamic(0)]).unwrap();

    // Each file ends with its elements, which are bytes.
    let bytes = |name, count: usize| {
        let mut file = fs::read(mnist.join(name)).unwrap();
        file.split_off(file.len() - count)
    };
    let (images, labels) = (bytes("images.npy", 10_000 * 784), bytes("labels.npy", 10_000));
    let mut right = 0;
    // The last batch has one image.
    for (images, labels) in images.chunks(909 * 784).zip(labels.chunks(909)) {
        let batch = Tensor::from_fn([labels.len(), 28, 28, 1], |i| f32::from(images[i]));
        for (scores, &label) in elements(&compiled.call([&batch])).chunks(10).zip(labels) {
            right += usize::from(scores.iter().all(|&it| it <= scores[usize::from(label)]));
        }
    }
    assert_eq!(right, 9_813);
}

#[test]
fn one_library_adds_vectors_of_every_length() {
    let vector = Spec::new(F32, [1]).dynamic(0);
    for compiled in both(add, [vector.clone(), vector]) {
        for length in (1..70).chain([1_000, 100_003]) {
            let x = counting([length]);
            assert_eq!(elements(&compiled.call([&x, &x])), elements(&(&x * 2)));
        }
        assert_eq!(elements(&compiled.call([&counting([1]), &counting([3])])), [-4.0, -3.0, -2.0]);
    }
}

#[test]
fn a_saved_library_has_a_header_and_loads_by_name() {
    let (folder, x) = (tempfile::tempdir().unwrap(), counting([3]));
    let library = folder.path().join("libsum.so");
    trace(add, [&x, &x]).unwrap().save(&library, "sum").unwrap();
    assert_contains(&fs::read_to_string(library.with_extension("h")).unwrap(), "_mlir_ciface_sum");
    let loaded = Compiled::load(library, "sum").unwrap();
    assert_eq!(elements(&loaded.call([&x, &x])), [-4.0, -2.0, 0.0]);
}

#[test]
fn dynamic_sizes_that_disagree_are_errors_at_the_line_of_the_op() {
    let matrix = |axis| Spec::new(F32, [2, 2]).dynamic(axis);
    let (sum, line) = (|x: &Tensor, y: &Tensor| x + y, line!());
    for compiled in both(sum, [matrix(0), matrix(0)]) {
        let (short, long) = (counting([2, 2]), counting([3, 2]));
        assert_fails(compiled.call([&short, &long]), line, "cannot broadcast");
        assert_fails(compiled.call([&long, &short]), line, "cannot broadcast");
        assert!(compiled.call([&long, &long]).data().is_ok());
    }
    let (product, line) = (|x: &Tensor, y: &Tensor| x.matmul(y), line!());
    for compiled in both(product, [matrix(1), matrix(0)]) {
        let result = compiled.call([&counting([2, 3]), &counting([4, 2])]);
        assert_fails(result, line, "as many columns on the left as rows on the right");
    }
    let (reshape, line) = (|x: &Tensor| x.reshape([-1, 4]), line!());
    for compiled in both(reshape, [matrix(0)]) {
        assert_fails(compiled.call([&counting([3, 2])]), line, "cannot give the shape [-1, 4]");
    }
}

#[test]
fn an_argument_of_another_type_is_an_error_at_the_call() {
    let x = counting([3]);
    let compiled = ch10::jit(Tensor::exp, [&x]).unwrap();
    assert_fails(compiled.call([&counting([4])]), line!(), "");
    assert_fails(compiled.call([&Tensor::from([1, 2, 3])]), line!(), "");
    assert_fails(compiled.call([&x, &x]), line!(), "");
}

#[test]
fn a_shape_error_names_the_op_the_shapes_and_the_line() {
    let (function, line) = (|x: &Tensor| x.matmul(x), line!());
    let (x, cause) = (counting([2, 3]), "`matmul` cannot multiply f32[2, 3] by f32[2, 3]");
    assert_fails(function(&x).relu() + 1, line, cause);
    let traced = trace(function, [&x]).err().unwrap();
    assert_eq!(traced.to_string(), function(&x).data().unwrap_err().to_string());
    assert_fails(&x + counting([2]), line!(), "`add` cannot broadcast f32[2, 3] and f32[2]");
}

#[test]
fn tosa_has_no_convolution_of_f64() {
    let (x, bias) = (Tensor::new([1, 1, 1, 1], [1.0_f64]), Tensor::from([0.0_f64]));
    let cause = "`conv2d` cannot take f64[1, 1, 1, 1]: TOSA has it only for f32, i32";
    assert_fails(x.conv2d(&x, &bias, Window::default()), line!(), cause);
    let traced =
        trace(|it: &Tensor| it.conv2d(&x, &bias, Window::default()), [Spec::new(F64, [1; 4])]);
    assert_contains(&traced.err().unwrap().message, cause);
}

#[test]
fn floats_divide_by_way_of_a_reciprocal() {
    let (infinity, tiny) = (f32::INFINITY, f32::from_bits(2));
    let x = Tensor::from([1.0, 0.0, 1.0, infinity, tiny, tiny]);
    let y = Tensor::from([-0.0, 0.0, infinity, infinity, 2.0, tiny]);
    let divide = |x: &Tensor, y: &Tensor| x / y;
    let compiled = both(divide, [x.spec(), y.spec()]).map(|it| it.call([&x, &y]));
    for quotients in compiled.iter().chain([&divide(&x, &y)]) {
        // These are IEEE's quotients but for the last, where the reciprocal overflows.
        assert_eq!(format!("{:?}", elements(quotients)), "[-inf, NaN, 0.0, NaN, 1e-45, inf]");
    }
}

#[test]
fn weights_are_arguments_or_captured() {
    let all = [counting([2, 3]), counting([3, 4]), counting([4]), counting([4, 2]), counting([2])];
    let [x, w1, b1, w2, b2] = &all;
    let expected = elements(&mlp(x, w1, b1, w2, b2));
    for compiled in both(mlp, all.each_ref().map(Tensor::spec)) {
        assert_eq!(elements(&compiled.call(all.each_ref())), expected);
    }
    for compiled in both(|x: &Tensor| mlp(x, w1, b1, w2, b2), [x.spec()]) {
        assert_eq!(elements(&compiled.call([x])), expected);
    }
}

#[test]
fn a_function_may_have_several_results() {
    let function = |x: &Tensor| {
        let twice = x * 2;
        [twice.clone(), x.sum(0), twice, x.clone(), Tensor::from([7.0_f32])]
    };
    let x = counting([3]);
    for compiled in both(function, [x.spec().dynamic(0)]) {
        let results = compiled.call_all([&x]).unwrap();
        assert_eq!(
            Vec::from_iter(results.iter().map(elements)),
            function(&x).each_ref().map(elements)
        );
        assert_fails(compiled.call([&x]), line!(), "has 5 results; use `call_all`");
    }
}

#[test]
fn each_stage_prints() {
    let x = counting([3]);
    for (level, rest) in [(OptLevel::O2, ch10::PLAIN), (OptLevel::O3, ch08::STAGES)] {
        let traced = trace(add, [&x, &x]).unwrap().with_target(level);
        for stage in ch10::STAGES.iter().chain(rest) {
            assert_contains(&traced.emit(stage.name).unwrap(), "@main");
        }
        assert_contains(&traced.emit("tosa").unwrap(), "tosa.add");
        assert_contains(&traced.emit("peak").unwrap_err().message, "peak");
    }
}
