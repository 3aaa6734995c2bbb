//! Running a script of the `transform` dialect.

use mlir_sys::*;

use crate::{Module, Op, Result, bail, capture, op_view};

op_view!(NamedSequence = "transform.named_sequence");

/// Applies the `transform.named_sequence @__transform_main` of a schedule to a module, and verifies
/// what comes of it.
pub fn apply_schedule(module: &mut Module, schedule: &Module) -> Result {
    let is_main = |it: &NamedSequence| {
        it.attribute::<String>("sym_name").is_some_and(|name| name == "__transform_main")
            && it.block_arguments().len() == 1
    };
    let Some(main) = Op::root(schedule).find_all().into_iter().find(is_main) else {
        bail!("the schedule has no `transform.named_sequence @__transform_main` with one argument");
    };
    let (payload, library) = (Op::root(module), main.parent().expect("the root holds it"));
    // SAFETY: the module is borrowed mutably, so no handle into it exists. The options are freed.
    capture(payload.context(), || unsafe {
        let options = mlirTransformOptionsCreate();
        let [payload, main, library] = [payload, *main, library].map(Op::to_raw);
        let status = mlirTransformApplyNamedSequence(payload, main, library, options);
        mlirTransformOptionsDestroy(options);
        (status.value != 0 && mlirOperationVerify(payload)).then_some(())
    })
}
