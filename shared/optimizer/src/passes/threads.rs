//! Chooses which kernels get several threads, and which of their loops the threads divide.

use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result};

use super::CREATES;
use crate::cost::{
    THREADED_NEST, THREADED_PRODUCT, THREADED_ROW_PRODUCT, THREADED_ROWS, row_split_score,
};
use crate::plan::{Body, NestOp, Packing, PlanOp, Product, Role, ThreadsAttr};
use crate::program::Program;

/// `--choose-threads`
pub struct ChooseThreads;

impl Pass for ChooseThreads {
    const NAME: &str = "choose-threads";
    const DESCRIPTION: &str = "Choose how threads share each kernel that is large enough";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.all::<PlanOp>().filter(|_| program.machine.threads > 1) {
                match op {
                    PlanOp::Nest(nest) if nest.is_alone() && nest.threads().is_none() => {
                        choose(program, *nest, nest, THREADED_NEST);
                    }
                    PlanOp::Rows(rows) if rows.threads().is_none() => {
                        choose(program, *rows, rows.find_all()[0], THREADED_ROWS);
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }
}

/// Chooses for an op by its first nest. The threshold is for one that is not a product.
fn choose<'c>(program: &'c Program<'c>, op: Op<'c>, first: NestOp<'c>, threshold: usize) {
    let (nest, count) = (program.nest(first), program.machine.threads);
    let (split, threshold) = match Product::of(first, &nest, &Body::of(*first)) {
        Some(product) => {
            let split = most_even_split(&product, count, first.packing() == Some(Packing::RunTime));
            (
                split,
                if nest.loops.rounds(Role::Row) == Some(1) {
                    THREADED_ROW_PRODUCT
                } else {
                    THREADED_PRODUCT
                },
            )
        }
        None if nest.loops.has(Role::Query) => (Role::Query, THREADED_PRODUCT),
        None if nest.loops.rounds(Role::Parallel) == Some(1) => {
            return op.remark("stays on one thread: its result is one number");
        }
        None => (Role::Parallel, threshold),
    };
    let condition = match nest.loops.points() {
        Some(points) if points < threshold => {
            return op.remark(format!(
                "stays on one thread: it has {points} points, and more threads pay from {threshold}"
            ));
        }
        Some(_) => String::new(),
        None => format!(", if it turns out to have {threshold} points"),
    };
    program.set_attribute(op, "threads", ThreadsAttr::new(op.context(), count, split, threshold));
    op.remark(format!("runs on {count} threads, which split its {split} loops{condition}"));
}

fn most_even_split(product: &Product, threads: usize, packs: bool) -> Role {
    let (loops, threads) = (&product.nest.loops, threads as f64);
    let balance = |shares: f64| shares / ((shares / threads).ceil() * threads);
    if product.down == Role::Parallel {
        return Role::Parallel;
    }
    let ways = [
        (Role::Row, balance(product.tiles_down()) * row_split_score(packs)),
        (Role::Column, balance(loops.estimate(Role::Column) / product.panel_width() as f64)),
        (Role::Parallel, balance(loops.estimate(Role::Parallel))),
    ];
    ways.into_iter().max_by(|(_, x), (_, y)| x.total_cmp(y)).map_or(Role::Row, |(role, _)| role)
}
