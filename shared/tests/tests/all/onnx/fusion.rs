//! What joins a convolution's kernel.

use super::shell_with;
use crate::support::{assert_contains, assert_lacks};

/// The `kernels` stage of some nodes. The filters `w`, and `p` with a number for each, are constants.
fn kernels(nodes: &str) -> Option<String> {
    let numbers = |count| (1..=count).map(|it| format!("{it}.5")).collect::<Vec<_>>().join(", ");
    let graph = format!(
        "(float[1, 2, 10, 10] x, float[1, 16, 8, 8] skip) => (float[] y)
         <float[16, 2, 3, 3] w = {{{}}}, float[16] p = {{{}}}> {{ {nodes} }}",
        numbers(16 * 2 * 3 * 3),
        numbers(16)
    );
    Some(shell_with(&[("m", &graph)])?.stdout("ch09 m.onnx --emit kernels --cpu x86-64-v3"))
}

/// The text of the one product's function, and that of all else.
fn product_and_rest(module: &str) -> (String, String) {
    let (products, rest): (Vec<_>, Vec<_>) =
        module.split("func.func ").partition(|it| it.starts_with("private @mg.product"));
    assert_eq!(products.len(), 1, "{module}");
    (products.concat(), rest.concat())
}

#[test]
fn batch_normalization_goes_into_the_weights() {
    let nodes = "c = Conv(x, w)  n = BatchNormalization(c, p, p, p, p)
                 y = MaxPool<kernel_shape = [3, 3]>(n)";
    let Some(module) = kernels(nodes) else { return };
    ["math.sqrt", "arith.divf", "arith.mulf"].into_iter().for_each(|it| assert_lacks(&module, it));
    assert_lacks(&product_and_rest(&module).1, "arith.addf");
}

#[test]
fn bias_residual_activation_and_pooling_join_the_convolution() {
    let nodes = "c = Conv(x, w, p)  a = Add(c, skip)  t = Tanh(a)
                 y = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(t)";
    let Some(module) = kernels(nodes) else { return };
    let (product, rest) = product_and_rest(&module);
    for op in ["arith.addf", "math.tanh", "arith.maximumf"] {
        assert_contains(&product, op);
        assert_lacks(&rest, op);
    }
}

#[test]
fn pooling_whose_windows_overlap_stays_apart() {
    let Some(module) = kernels("c = Conv(x, w)  y = MaxPool<kernel_shape = [3, 3]>(c)") else {
        return;
    };
    assert_lacks(&product_and_rest(&module).0, "arith.maximumf");
}
