//! A piece of LLVM dialect that is given to the exercise `read-descriptor`.

use mountain_goat_bridge::{Builder, Type, Value};

/// `pointer[position]`, where the elements are `f64`.
pub fn load<'c>(b: &Builder<'c>, pointer: Value<'c>, position: Value<'c>) -> Value<'c> {
    // In the list of constant indices, this stands for one that is an operand instead.
    const DYNAMIC: i32 = i32::MIN;
    let f64 = Type::float64(b.context());
    let address = b
        .op("llvm.getelementptr")
        .operands([pointer, position])
        .attribute("rawConstantIndices", vec![DYNAMIC])
        .attribute("elem_type", f64)
        .value(b.pointer_type());
    b.op("llvm.load").operand(address).value(f64)
}
