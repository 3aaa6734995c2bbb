//! Runs a kernel on several threads, through OpenMP.

use mountain_goat_bridge::{Builder, Symbol, Value};

use super::code::Int;
use crate::plan::ThreadsAttr;

/// Calls a worker on each thread, with the number of the thread and the size of the team after its
/// arguments. If there turn out to be too few points, the caller's thread does it all.
pub fn call<'c>(worker: &Symbol, arguments: &[Value<'c>], threads: ThreadsAttr, points: Int<'c>) {
    let b = points.code().b();
    let call = |b: &Builder<'c>, team: [Value<'c>; 2]| {
        _ = b.call(worker, &[arguments, &team].concat(), &[])
    };
    if points.known().is_some() {
        return in_parallel(&b, threads.count(), call);
    }
    b.if_else(b.cmpi("uge", points.value(), b.index(threads.threshold())), |b, is_large| {
        match is_large {
            true => in_parallel(b, threads.count(), call),
            false => call(b, [b.index(0), b.index(1)]),
        }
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
