//! The ops, as free functions.

use std::borrow::Borrow;

use super::{Operand, Tensor};
use crate::Window;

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
    clamp(lowest: impl Operand, highest: impl Operand);
    relu();
    matmul(y: impl Operand);
    conv2d(filters: impl Operand, bias: impl Operand, window: Window);
    max_pool2d(size: [usize; 2], window: Window);
    avg_pool2d(size: [usize; 2], window: Window);
    reshape(shape: impl AsRef<[isize]>);
    flatten();
    transpose(order: impl AsRef<[usize]>);
    sum(axis: usize);
    max(axis: usize);
    softmax(axis: usize);
}
