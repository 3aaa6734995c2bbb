//! Values that are known at compile time, on their way into the IR and out of it.

use mountain_goat_bridge::{Builder, Context, Dense, Result, Value, bail};
use mountain_goat_tensor::{DType, Number, Tensor};

use crate::types::{element_of, tensor_type};
use crate::{ConstantOp, shapes};

/// An `arith.constant` of what a cast makes of a number.
pub fn scalar<'c>(b: &Builder<'c>, number: Number, element: DType) -> Value<'c> {
    let r#type = element.to_type(b.context());
    match number.to(element) {
        Number::Float(x) => b.float(r#type, x),
        Number::Integer(x) => b.integer(r#type, x as i64),
    }
}

impl<'c> ConstantOp<'c> {
    /// Its [`value`](Self::value), unless that is a resource whose bytes are not there.
    pub fn elements(self) -> Result<Dense<'c>> {
        match self.attribute("value") {
            Some(elements) => Ok(elements),
            None => bail!(
                "has a resource without the bytes for its type; a stage has those only with -o"
            ),
        }
    }
}

/// Gives `None` if there is too little memory.
pub fn from_dense(dense: Dense) -> Option<Tensor> {
    Tensor::from_bytes(element_of(dense.shape())?, &dense.sizes(), &dense.to_bytes()).ok()
}

pub fn to_dense<'c>(context: &'c Context, tensor: &Tensor) -> Dense<'c> {
    let r#type = tensor_type(context, tensor.dtype(), &shapes::all(tensor.shape()));
    Dense::from_bytes(r#type, tensor.view().as_bytes())
}
