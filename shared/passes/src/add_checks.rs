//! Guards the upstream ops whose failure would be a signal or a buffer that is too small.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF};
use mountain_goat_bridge::{Buffer, Builder, Dialect, Editor, Op, Pass, Result, Size, Type};
use mountain_goat_tensor::shape::is_too_large;

/// `--add-checks`
pub struct AddChecks;

impl Pass for AddChecks {
    const NAME: &str = "add-checks";
    const DESCRIPTION: &str = "Assert that integer divisions and allocation sizes are defined";
    const CREATES: &[Dialect] = &[ARITH, CF];

    fn run(module: &mut Editor) -> Result {
        for op in module.root().descendants() {
            let b = module.before(op);
            match op.name() {
                "arith.divui" | "arith.remui" | "arith.ceildivui" => check_divisor(&b, op),
                "arith.divsi" | "arith.remsi" | "arith.ceildivsi" | "arith.floordivsi" => {
                    check_divisor(&b, op);
                    check_quotient(&b, op);
                }
                "memref.alloc" => check_element_count(&b, op),
                _ => {}
            }
        }
        Ok(())
    }
}

/// The width of a scalar integer type.
fn width(r#type: Type) -> Option<u32> {
    let width = IntegerType::try_from(r#type).map(|it| it.width());
    width.ok().or(r#type.is_index().then_some(64)).filter(|width| (1..=64).contains(width))
}

fn check_divisor<'c>(b: &Builder<'c>, op: Op<'c>) {
    let divisor = op.operand(1);
    if width(divisor.r#type()).is_some() {
        let nonzero = b.cmpi("ne", divisor, b.integer(divisor.r#type(), 0));
        b.assert(nonzero, format!("'{}' op divides by zero", op.name()));
    }
}

/// The most negative integer has no positive twin.
fn check_quotient<'c>(b: &Builder<'c>, op: Op<'c>) {
    let r#type = op.result(0).r#type();
    let Some(width) = width(r#type) else { return };
    let not_lowest = b.cmpi("ne", op.operand(0), b.integer(r#type, i64::MIN >> (64 - width)));
    let not_minus_one = b.cmpi("ne", op.operand(1), b.integer(r#type, -1));
    let fits = b.binary("arith.ori", not_lowest, not_minus_one);
    b.assert(fits, format!("'{}' op overflows", op.name()));
}

/// Multiplies the sizes as floats, which cannot wrap around.
fn check_element_count<'c>(b: &Builder<'c>, alloc: Op<'c>) {
    /// Far more than any machine holds, and far less than overflows in bytes.
    const LIMIT: f64 = (1_u64 << 56) as f64;

    let sizes = Buffer::new(alloc.result(0)).shape().sizes();
    // Inlining can make sizes known that no verifier has seen together.
    if !sizes.contains(&Size::Dynamic) && !is_too_large(&sizes) {
        return;
    }
    let f64 = Type::float64(b.context());
    let known: f64 = sizes.into_iter().filter_map(Size::known).map(|size| size as f64).product();
    let count = alloc.operands().fold(b.float(f64, known), |count, size| {
        let size = b.op("arith.index_castui").operand(size).value(b.integer_type(64));
        b.mulf(count, b.op("arith.uitofp").operand(size).value(f64))
    });
    let fits = b.cmpf("ule", count, b.float(f64, LIMIT));
    b.assert(fits, "cannot allocate the result: its size in bytes overflows");
}
