//! The checks that upstream's lowering leaves out. Without them it reads out of bounds.
//!
//! In TOSA every size follows from those of the arguments. So this works all sizes out at the start
//! of a function and checks them there, where no later rewrite can get ahead of a check.

use mountain_goat_bridge::melior::ir::Identifier;
use mountain_goat_bridge::melior::ir::attribute::DictionaryAttribute;
use mountain_goat_bridge::upstream::{ARITH, BUFFERIZATION, CF, LINALG, TENSOR};
use mountain_goat_bridge::{Attribute, AttributeValue, Dialect, Editor, Function, Pass, Result};

use super::ranges;
use super::sizes::Sizes;

/// `--add-tosa-checks`
pub struct AddTosaChecks;

impl Pass for AddTosaChecks {
    const NAME: &str = "add-tosa-checks";
    const DESCRIPTION: &str =
        "Assert that the dynamic sizes, indices and shifts of TOSA ops are in order";
    const CREATES: &[Dialect] = &[ARITH, BUFFERIZATION, CF, LINALG, TENSOR];

    // ANCHOR: run
    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<Function>() {
            let ops = function.children();
            let Some(&first) = ops.first() else { continue };
            protect_arguments(module, function);
            let mut sizes = Sizes::of_arguments(module.before(first), function);
            for op in ops {
                sizes.check(op).map_err(|error| op.error(error.message))?;
                ranges::check(&module.before(op), op);
            }
        }
        Ok(())
    }
    // ANCHOR_END: run
}

/// One-Shot Bufferize would otherwise let `tosa.scatter` work in its caller's buffer.
fn protect_arguments<'c>(module: &'c Editor, function: Function<'c>) {
    let context = function.context();
    let read_only =
        [(Identifier::new(context, "bufferization.writable"), false.into_attribute(context))];
    let read_only: Attribute = DictionaryAttribute::new(context, &read_only).into();
    module.set_attribute(*function, "arg_attrs", vec![read_only; function.argument_types().len()]);
}
