//! For `--profile`: has the program tell the runtime when each kernel starts and ends, and how much
//! work it has. Sizes may be dynamic, so the program counts that work itself.

use std::path::Path;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, LLVM, TENSOR};
use mountain_goat_bridge::{Dialect, Editor, Location, Op, Pass, Place, Result, Shaped, name_of};
use mountain_goat_passes::{KERNEL_ENDS, KERNEL_STARTS};

use crate::analysis::extent::Extent;
use crate::plan::{Body, Nest, NestOp, PlanOp, View, bytes_of};
use crate::program::Program;

/// `--add-timers`
pub struct AddTimers;

impl Pass for AddTimers {
    const NAME: &str = "add-timers";
    const DESCRIPTION: &str = "Time each kernel of a module that has the attribute target.profile";
    const CREATES: &[Dialect] = &[ARITH, LLVM, TENSOR];

    fn run(module: &mut Editor) -> Result {
        if module.root().attribute::<()>("target.profile").is_none() {
            return Ok(());
        }
        Program::edit(module, |program| {
            for &op in &program.ops {
                let work = match op.view() {
                    Some(PlanOp::Nest(nest)) if nest.is_alone() => of_nests(program, op, &[nest]),
                    Some(PlanOp::Rows(_)) => of_nests(program, op, &op.find_all()),
                    _ if op.indexing_maps().is_some() => of_plain_loops(program, op),
                    _ => continue,
                };
                time(program, op, &work);
            }
            Ok(())
        })
    }
}

struct Work<'c> {
    kernel: String,
    sources: Vec<Location<'c>>,
    /// Two for each multiply-add. A kernel that has none is measured by its bytes.
    operations: Extent,
    bytes: Extent,
}

fn time<'c>(program: &'c Program<'c>, op: Op<'c>, work: &Work<'c>) {
    let (b, mut sources) = (program.before(op), Vec::new());
    work.sources.iter().for_each(|&location| add_names(location, &mut sources));
    let [operations, bytes] = [&work.operations, &work.bytes].map(|amount| {
        b.op("arith.index_cast").operand(program.sizes.write(&b, amount)).value(b.integer_type(64))
    });
    let [kernel, sources] = [&work.kernel, &sources.join(", ")].map(|text| b.c_string(text));
    b.llvm_call(KERNEL_STARTS, &[], None);
    program.after(op).llvm_call(KERNEL_ENDS, &[kernel, sources, operations, bytes], None);
}

fn of_nests<'c>(program: &'c Program<'c>, whole: Op<'c>, ops: &[NestOp<'c>]) -> Work<'c> {
    let parts: Vec<_> = ops.iter().map(|&op| (program.nest(op), Body::of(*op))).collect();
    let (mut operations, mut bytes, mut seen) = (Extent::ZERO, Extent::ZERO, Vec::new());
    let is_inner = |tensor: Shaped<'c>| ops.iter().any(|op| op.tensor() == tensor);
    for (op, (nest, body)) in ops.iter().zip(&parts) {
        if ops.len() == 1 {
            operations = &nest.multiply_adds(body) * &Extent::number(2);
        }
        let is_stored =
            **op == whole || op.tensor().users().iter().any(|it| it.results().len() == 0);
        for view in nest.inputs.iter().chain(is_stored.then_some(&nest.output)) {
            let Some(tensor) = view.source.tensor().filter(|&it| !is_inner(it)) else { continue };
            if !seen.contains(&tensor) {
                seen.push(tensor);
                bytes = &bytes + &bytes_touched(nest, view, tensor);
            }
        }
    }
    let (first, body) = &parts[0];
    let kind = if ops.len() == 1 { first.kind(body) } else { "rows" };
    let sources = parts.iter().map(|(_, body)| body.work).collect();
    Work { kernel: format!("{kind} {}", first.loops), sources, operations, bytes }
}

/// A window passes an element several times, so this is at most the whole tensor.
fn bytes_touched(nest: &Nest, view: &View, tensor: Shaped) -> Extent {
    let moving = nest.loops.indices().filter(|&id| nest.moves(view, id));
    let passed = Extent::product(moving.map(|id| &nest.loops[id].size));
    let whole = tensor.shape().element_count().filter(|&all| (all as f64) < passed.estimate());
    &whole.map_or(passed, Extent::from) * &bytes_of(tensor.shape().element()).into()
}

/// All that is known of an op without a kernel is what it writes.
fn of_plain_loops<'c>(program: &'c Program<'c>, op: Op<'c>) -> Work<'c> {
    let size = |tensor: Shaped<'c>| {
        let element = tensor.shape().element_size().unwrap_or(1);
        &Extent::product(&program.sizes.of(tensor)) * &element.into()
    };
    let sizes = op.results().filter_map(Shaped::of).map(size);
    Work {
        kernel: "plain loops".into(),
        sources: vec![op.location()],
        operations: Extent::ZERO,
        bytes: sizes.fold(Extent::ZERO, |sum, next| &sum + &next),
    }
}

/// An op goes by the name that its front end has given it, or else by its place.
fn add_names(location: Location, names: &mut Vec<String>) {
    if location.is_fused() {
        let parts = (0..location.fused_num_locations()).map(|part| location.fused_location(part));
        return parts.for_each(|part| add_names(part, names));
    }
    let short = |Place { file, line, column }| {
        format!("{}:{line}:{column}", Path::new(&file).file_name().unwrap_or_default().display())
    };
    let name = name_of(location).or_else(|| Place::of(location).map(short));
    names.extend(name.filter(|name| !names.contains(name)));
}
