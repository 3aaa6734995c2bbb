//! Wrong answers that could pass for right ones. They test the checks.

use ch11::bril::{BrilOp, SubOp, literal_of};
use ch11::syntax::Literal;
use ch16::grid::{self, Guard, Int, THREADS};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Bufferizable, Builder, Dialect, Result, Value};
use mountain_goat_runtime::Tensor;

use crate::Verdict;
use crate::checks::{self, ch05, ch06, ch07, ch08, ch13, ch14, ch15};
use crate::dialects::kid::AxpyOp;
use crate::solutions::in_place::AxpyModel;
use crate::step::Step;

/// The name of an exercise, a part of the complaint that is due, and the check of a wrong answer.
type Mistake = (&'static str, &'static str, fn() -> Verdict);

const MISTAKES: &[Mistake] = &[
    ("in-place", "expected  [10, 20]", ch05::in_place::<SecretWriter>),
    ("two-buffers", "Two are enough", || ch06::two_buffers(with_a_new_buffer_each_turn)),
    ("two-buffers", "calls `step` 0 times", || ch06::two_buffers(without_the_function)),
    ("call-from-c", "should be 321", || {
        ch06::call_from_c(&CALLER.replace("return best;", "return 654;"))
    }),
    ("call-from-c", "never calls the library", || {
        ch06::call_from_c(&CALLER.replace("score_results results;", OWN_ANSWER))
    }),
    ("one-buffer", "`linalg.matmul` reads a `tensor.empty`", || {
        ch07::one_buffer(&DENSE.replace("outs(%biases", "outs(%empty"))
    }),
    ("one-buffer", "Print 2", || ch07::one_buffer(&DENSE.replace("return %y", FIRST_ANSWER))),
    ("fuse-tiles", "outside the loops", || ch08::fuse_tiles(&without_fusing_the_zeros())),
    ("difference", "For -9223372036854775808 and 1", || ch13::difference(for_any_comparison)),
    ("check-hoisting", "other names", || ch13::check_hoisting("// CHECK: %0 = bril.mul")),
    ("check-hoisting", "the division leaves", || {
        ch13::check_hoisting("// CHECK: bril.mul\n// CHECK: bril.jmp")
    }),
    ("pass-through", "should be [0.25, -1, 2]", || ch14::pass_through("def snap(x) { return x; }")),
    ("no-copy", "The change should be", || {
        ch15::no_copy(
            "def replace(c<1000, 4>, r<4>, p<1>) { c[p[0]] = r; return {c, r - c[p[0]]}; }",
        )
    }),
    ("reverse", "written past the end", || checks::ch16::reverse(without_a_guard)),
    ("running-sum", "has a loop", || checks::ch16::running_sum(with_a_loop)),
];

const CALLER: &str = include_str!("solutions/call_from_c.c");
const OWN_ANSWER: &str = "return count == columns ? 654 : NAN; score_results results;";

const DENSE: &str = include_str!("solutions/one_buffer.mlir");
const FIRST_ANSWER: &str = "
    %known = arith.constant dense<[[13.0, 0.0, 6.0], [9.0, 5.0, 0.0]]> : !matrix
    %copy = linalg.copy ins(%known : !matrix) outs(%y : !matrix) -> !matrix
    return %copy";

/// Requires that an exercise's check refuses each of its known mistakes, for the right reason.
pub fn are_refused(name: &str) -> Verdict {
    for (_, due, check) in MISTAKES.iter().filter(|it| it.0 == name) {
        match check() {
            Err(complaint) if complaint.contains(due) => {}
            verdict => return Err(format!("The check should say {due:?}, but gives {verdict:?}.")),
        }
    }
    Ok(())
}

/// Stores into `y`, but keeps the answers of a model that allocates.
struct SecretWriter;

impl Bufferizable for SecretWriter {
    type Op<'c> = AxpyOp<'c>;

    const CREATES: &[Dialect] = AxpyModel::CREATES;

    fn reads(_: AxpyOp, _operand: usize) -> bool {
        true
    }

    fn writes(_: AxpyOp, _operand: usize) -> bool {
        false
    }

    fn aliases(_: AxpyOp, _operand: usize, _result: usize) -> bool {
        false
    }

    fn allocates(_: AxpyOp, _result: usize) -> bool {
        true
    }

    fn writable(_: AxpyOp, _result: usize) -> bool {
        true
    }

    fn bufferize<'c>(
        b: &Builder<'c>,
        op: AxpyOp<'c>,
        operands: &[Value<'c>],
    ) -> Result<Vec<Value<'c>>> {
        AxpyModel::bufferize(b, op, operands)
    }
}

fn with_a_new_buffer_each_turn(step: &Step, mut state: Tensor, times: usize) -> Result<Tensor> {
    for _ in 0..times {
        let mut next = Tensor::zeros(state.dtype(), state.shape())?;
        step.call_into(&[state.view()], &mut [next.view_mut()])?;
        state = next;
    }
    Ok(state)
}

fn without_the_function(_: &Step, _: Tensor, times: usize) -> Result<Tensor> {
    let pair = (0..times).fold([0.0_f64, 1.0], |[a, b], _| [b, a + b]);
    Tensor::new(&[1, 2], pair.to_vec())
}

/// The fill becomes a vector op, and stays where it is.
fn without_fusing_the_zeros() -> String {
    let fusion = "fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)";
    include_str!("solutions/fuse_tiles.mlir").replace(fusion, "vectorize %fill : !op")
}

/// Forgets that the difference may wrap around.
fn for_any_comparison<'c>(b: &Builder<'c>, op: BrilOp<'c>) -> Option<Value<'c>> {
    let (BrilOp::Eq(_) | BrilOp::Lt(_)) = op else { return None };
    let difference: SubOp = op.op().operand(0).defining_op()?.view()?;
    let direct = || b.op(op.op().name()).operands(difference.operands()).value(b.integer_type(1));
    (literal_of(op.op().operand(1))? == Literal::Int(0)).then(direct)
}

fn without_a_guard<'c>(input: Value<'c>, output: Value<'c>, count: Int<'c>) {
    grid::launch("reverse", count.div_ceil(THREADS), &[], |thread| {
        let place = thread.group * THREADS + thread.id;
        grid::store(
            grid::load(input, Guard::below(place, count).or_zero(count - 1 - place)),
            output,
            place,
        );
    });
}

fn with_a_loop<'c>(input: Value<'c>, output: Value<'c>, count: Int<'c>) {
    let code = count.code();
    grid::for_each("running_sum", count, |me| {
        let first = vec![grid::load(input, code.int(0))];
        let sum =
            code.fold(me, first, |k, sum| vec![code.b().addf(sum[0], grid::load(input, k + 1))]);
        grid::store(sum[0], output, me);
    });
}
