//! The ops, as free functions.

use std::borrow::Borrow;
use std::ops::RangeBounds;

use super::{Operand, Tensor};
use crate::{ElementType, Window};

macro_rules! functions {
    ($($name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[doc = concat!("[`Tensor::", stringify!($name), "`], as a function.")]
        #[track_caller]
        pub fn $name(x: impl Borrow<Tensor> $(, $parameter: $type)*) -> Tensor {
            x.borrow().$name($($parameter),*)
        }
    )*};
}

functions! {
    add(y: impl Operand);
    sub(y: impl Operand);
    mul(y: impl Operand);
    div(y: impl Operand);
    negate();
    reciprocal();
    exp();
    log();
    sigmoid();
    tanh();
    sqrt();
    erf();
    sin();
    cos();
    equal(y: impl Operand);
    not_equal(y: impl Operand);
    greater(y: impl Operand);
    greater_equal(y: impl Operand);
    less(y: impl Operand);
    less_equal(y: impl Operand);
    select(yes: impl Operand, no: impl Operand);
    cast(to: ElementType);
    clamp(lowest: impl Operand, highest: impl Operand);
    relu();
    matmul(y: impl Operand);
    conv2d(filters: impl Operand, bias: impl Operand, window: Window);
    max_pool2d(size: [usize; 2], window: Window);
    avg_pool2d(size: [usize; 2], window: Window);
    reshape(shape: impl AsRef<[isize]>);
    flatten();
    transpose(order: impl AsRef<[usize]>);
    slice(axis: usize, range: impl RangeBounds<usize>);
    gather(axis: usize, indices: impl Borrow<Tensor>);
    sum(axis: usize);
    max(axis: usize);
    mean(axis: usize);
    argmax(axis: usize);
    softmax(axis: usize);
}

/// [`Tensor::concat`], as a function.
#[track_caller]
pub fn concat(parts: &[impl Borrow<Tensor>], axis: usize) -> Tensor {
    Tensor::concat(parts, axis)
}
