//! A conversion that follows tensors through functions and branches.

use mg::MgOp;
use mountain_goat_bridge::Conversion;

// ANCHOR: solution
pub fn conversion() -> Conversion {
    Conversion::new(ch02::tensor_to_memref)
        .illegal(mg::DIALECT)
        .pattern::<MgOp>(|b, op, operands| Ok(ch02::lower(b, op, operands)))
        .function_signatures()
        .returns()
        .calls()
        .branches()
}
// ANCHOR_END: solution
