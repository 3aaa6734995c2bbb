//! Running a script of the `transform` dialect.

use mlir_sys::*;

use crate::{Error, Module, Op, Result, capture, ensure, op_view};

op_view!(NamedSequence = "transform.named_sequence");

/// Applies the `transform.named_sequence @__transform_main` of a schedule to a module, and verifies
/// what comes of it.
pub fn apply_schedule(module: &mut Module, schedule: &Module) -> Result {
    let shares_context = Op::root(module).context() == Op::root(schedule).context();
    ensure!(shares_context, "a schedule must be parsed in the context of its program");
    let is_main = |it: &NamedSequence| {
        it.attribute::<String>("sym_name").is_some_and(|name| name == "__transform_main")
            && it.block_arguments().len() == 1
    };
    let Some(main) = Op::root(schedule).find_all().into_iter().find(is_main) else {
        let first = Op::root(schedule).descendants().first().copied();
        let message = "there is no `transform.named_sequence @__transform_main` with one argument";
        return Err(Error::new(message).at(first.unwrap_or(Op::root(schedule)).location()));
    };
    Op::root(schedule).descendants().into_iter().try_for_each(check_sizes)?;
    let (payload, library) = (Op::root(module), main.parent().expect("the root holds it"));
    // SAFETY: the module is borrowed mutably, so no handle into it exists. The options are freed.
    capture(payload.context(), || unsafe {
        let options = mlirTransformOptionsCreate();
        let [payload, main, library] = [payload, *main, library].map(Op::to_raw);
        let status = mlirTransformApplyNamedSequence(payload, main, library, options);
        mlirTransformOptionsDestroy(options);
        (status.value != 0 && mlirOperationVerify(payload)).then_some(())
    })
    .map_err(|error| match error.place {
        Some(_) => error,
        None => Error::new(format!("a step of this schedule failed: {}", error.message))
            .at(main.location()),
    })
}

/// Upstream would make a loop that never runs from a negative tile, and divide by a multiple of 0.
fn check_sizes(op: Op) -> Result {
    const IS_AN_OPERAND: i64 = i64::MIN;
    for (name, least) in [
        ("static_num_threads", 0),
        ("static_packed_sizes", 0),
        ("static_pad_to_multiple_of", 1),
        ("static_sizes", 0),
        ("static_tile_sizes", 0),
        ("static_vector_sizes", 1),
    ] {
        let sizes = op.attribute::<Vec<i64>>(name).unwrap_or_default();
        if let Some(size) = sizes.into_iter().find(|&it| it < least && it != IS_AN_OPERAND) {
            return Err(op.error(format!("needs sizes of at least {least}, but one is {size}")));
        }
    }
    Ok(())
}
