//! What `memref.load` becomes.

use mountain_goat_bridge::{Builder, Type, Value};

use crate::pointer::load;

/// Builds the body of `@element(%matrix, %i, %j)` as it is after lowering, and returns
/// `matrix[i, j]`. Two of the arguments are pointers, and the others are `i64`.
pub fn element<'c>(b: &Builder<'c>, arguments: [Value<'c>; 9]) -> Value<'c> {
    // TODO: work out the element's position, and `load(b, pointer, position)`.
    b.float(Type::float64(b.context()), 0.0)
}
