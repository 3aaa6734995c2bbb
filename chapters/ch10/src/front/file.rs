//! A file of TOSA, whose `i8` is signed.

use std::path::Path;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Context, Function, Module, Op, Result, Shaped, Value};
use mountain_goat_driver::tensors::Signs;
use mountain_goat_driver::{Imported, Program, Request, Source};
use mountain_goat_runtime::ElementType;

pub struct File(Source);

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        Source::read(path).map(Self)
    }
}

impl Program for File {
    fn source(&self) -> &Source {
        &self.0
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        self.0.import(context, request)
    }

    fn signed_bytes(&self, module: &Module, entry: &str) -> Signs {
        let Some(function) = Function::find(Op::root(module), entry) else {
            return Signs::default();
        };
        let returned = function.children().pop().into_iter().flat_map(Op::operands);
        Signs::new(
            function.block_arguments().into_iter().map(is_signed_bytes).collect(),
            returned.map(is_signed_bytes).collect(),
        )
    }
}

/// A `tosa.rescale` that makes it or uses it may say that it is unsigned after all.
fn is_signed_bytes(tensor: Value) -> bool {
    let element = Shaped::of(tensor).and_then(|it| ElementType::of(it.shape().element()));
    let says = |op: Op, flag| op.attribute(flag) == Some(true);
    element == Some(ElementType::U8)
        && !tensor.defining_op().is_some_and(|op| says(op, "output_unsigned"))
        && !tensor.users().into_iter().any(|op| says(op, "input_unsigned"))
}
