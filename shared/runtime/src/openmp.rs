//! Makes a module's use of OpenMP safe in any process.

use mountain_goat_bridge::{Editor, Module, Op, Result, Symbol, op_view};

use crate::harness::Call;

op_view!(Parallel = "omp.parallel");

/// OpenMP's own functions, and names for them that only LLVM's library has.
///
/// `omp.parallel` always calls LLVM's library. A process may have loaded GCC's too, whose
/// `omp_get_thread_num` would tell every thread that it is the only one.
const QUERIES: &[(&str, &str)] = &[
    ("omp_get_thread_num", "__kmpc_bound_thread_num"),
    ("omp_get_num_threads", "__kmpc_bound_num_threads"),
];

/// Whether a module needs OpenMP's library.
pub fn uses_threads(module: &Module) -> bool {
    !Op::root(module).find_all::<Parallel>().is_empty()
}

/// Redirects the queries, and asks for no more threads than the process can start.
pub fn attach(module: &mut Editor) -> Result {
    for parallel in module.root().find_all::<Parallel>() {
        let b = module.before(*parallel);
        let (int, size) = (b.integer_type(32), b.integer_type(64));
        // The optimizer's regions have one operand: the number of threads.
        let operands: Vec<_> = parallel.operands().collect();
        let [wanted] = operands[..] else { continue };
        let stack_size = b.llvm_call("kmp_get_stacksize_s", &[], Some(size));
        let arguments = [wanted, stack_size.expect("the call has a result")];
        let team = b.llvm_call("mg_team_size", &arguments, Some(int));
        module.set_operand(*parallel, 0, team.expect("the call has a result"));
    }
    module.rewrite::<Call>(|b, call| {
        let callee = call.attribute::<Symbol>("callee");
        let query =
            QUERIES.iter().find(|(name, _)| callee.as_ref().is_some_and(|it| it.0 == *name));
        Ok(query.map(|(_, name)| {
            let no_place = b.op("llvm.mlir.zero").value(b.pointer_type());
            b.llvm_call(name, &[no_place], Some(b.integer_type(32))).into_iter().collect()
        }))
    })
}
