//! Runs a kernel on several threads, through OpenMP.

use mountain_goat_bridge::{Builder, Index, Symbol, Value};

/// Calls a kernel on each of some threads, with the number of the thread and the size of the team
/// after its arguments. Work that turns out to be below the threshold stays on the caller's thread.
pub fn call<'c>(
    b: &Builder<'c>,
    kernel: &Symbol,
    arguments: &[Value<'c>],
    threads: usize,
    (work, threshold): (Index<'c>, i64),
) {
    let call = |b: &Builder<'c>, team: [Value<'c>; 2]| {
        _ = b.call(kernel, &[arguments, &team].concat(), &[])
    };
    let Index::Dynamic(work) = work else { return in_parallel(b, threads, call) };
    b.if_else(b.cmpi("uge", work, b.index(threshold as usize)), |b, is_large| match is_large {
        true => in_parallel(b, threads, call),
        false => call(b, [b.index(0), b.index(1)]),
    });
}

/// `omp.parallel`. OpenMP may start fewer threads than it is asked for.
fn in_parallel<'c>(b: &Builder<'c>, threads: usize, body: impl Fn(&Builder<'c>, [Value<'c>; 2])) {
    let int = b.integer_type(32);
    let wanted = [b.integer(int, threads as i64)];
    let op = b.op("omp.parallel").operand_groups(&[&[], &[], &[], &wanted, &[], &[]]);
    let (b, _) = b.enter(op.region(&[]).insert(), 0);
    let ask = |name| {
        b.op("arith.index_cast").operands(b.llvm_call(name, &[], Some(int))).value(b.index_type())
    };
    body(&b, ["omp_get_thread_num", "omp_get_num_threads"].map(ask));
    b.op("omp.terminator").insert();
}
