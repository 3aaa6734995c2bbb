//! What upstream's conversion to SPIR-V needs done before it, and after it.

mod mends;
mod numbers;

use mountain_goat_bridge::melior::ir::r#type::FunctionType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, GPU, MEMREF, SPIRV};
use mountain_goat_bridge::{
    Attribute, Builder, Dialect, Editor, Op, Pass, Result, ShapedType, Size, Type, bail, op_view,
};

use crate::outline::{GpuFunction, GpuModule, is_in_kernel};
use numbers::unpack;

op_view!(For = "scf.for");
op_view!(SpirvModule = "spirv.module");

/// `--prepare-for-spirv`
pub struct PrepareForSpirv;

impl Pass for PrepareForSpirv {
    const NAME: &str = "prepare-for-spirv";
    const DESCRIPTION: &str =
        "Have each kernel take only buffers, allocate its shared memory, and state its size";
    const CREATES: &[Dialect] = &[ARITH, GPU, MEMREF, SPIRV];

    fn run(module: &mut Editor) -> Result {
        // The conversion of `math` looks only here, and would make an `f64` an `f32`.
        for kernels in module.root().find_all::<GpuModule>() {
            let target =
                kernels.attribute::<Vec<Attribute>>("targets").and_then(|all| all.first().copied());
            target
                .into_iter()
                .for_each(|target| module.set_attribute(*kernels, "spirv.target_env", target));
        }
        module.rewrite::<Op>(|b, op| {
            Ok(is_in_kernel(op).then(|| mends::replacement(b, op)).flatten().map(|new| vec![new]))
        })?;
        for r#loop in module.root().find_all::<For>().into_iter().filter(|it| is_in_kernel(**it)) {
            mends::keep_start_if_empty(module, *r#loop);
        }
        module.rewrite::<GpuFunction>(|b, kernel| rebuild(b, kernel).map(|()| Some(Vec::new())))?;
        module
            .root()
            .find_all::<GpuFunction>()
            .into_iter()
            .for_each(|kernel| mends::hide_zeros(module, *kernel));
        Ok(())
    }
}

// ANCHOR: rebuild
/// Each argument is a binding, and a device has few. So all numbers come in one more buffer.
fn rebuild<'c>(b: &Builder<'c>, old: GpuFunction<'c>) -> Result {
    let Some(threads) = old.attribute::<Vec<i32>>("known_block_size") else {
        bail!("needs a `known_block_size`")
    };
    let arguments = old.block_arguments();
    let (parameters, shared) = arguments.split_at(arguments.len() - old.shared_buffers());
    let elements = parameters.iter().filter_map(|it| Some(ShapedType::of(it.r#type())?.element()));
    // SPIR-V has no empty array, so no buffer's type states its size.
    let types =
        elements.chain([b.integer_type(32)]).map(|it| *ShapedType::memref(&[Size::Dynamic], it));
    let types = Vec::from_iter(types);

    let new = b
        .op("gpu.func")
        .optional_attribute("sym_name", old.attribute::<String>("sym_name"))
        .attribute("function_type", Type::from(FunctionType::new(b.context(), &types, &[])))
        .attribute("gpu.kernel", ())
        .attribute("spirv.entry_point_abi", b.spirv_entry_point(&threads))
        .region(&types)
        .insert();
    let (b, mut buffers) = b.enter(new, 0);
    let (words, mut buffers, mut numbers) =
        (buffers.remove(types.len() - 1), buffers.into_iter(), 1..);
    let passed = parameters.iter().filter_map(|parameter| match parameter.r#type() {
        buffer if buffer.is_mem_ref() => buffers.next(),
        number => numbers.next().map(|position| unpack(&b, words, position, number)),
    });
    let allocated =
        shared.iter().map(|it| b.op("memref.alloc").operand_groups(&[&[], &[]]).value(it.r#type()));
    b.inline_block(old.regions()[0].entry(), &Vec::from_iter(passed.chain(allocated)));
    b.op("gpu.return").insert();
    Ok(())
}
// ANCHOR_END: rebuild

/// `--finish-spirv`
pub struct FinishSpirv;

impl Pass for FinishSpirv {
    const NAME: &str = "finish-spirv";
    const DESCRIPTION: &str =
        "Forbid algebra on floats, and put each spirv.module where the serializer looks";
    const CREATES: &[Dialect] = &[];

    // ANCHOR: finish
    fn run(module: &mut Editor) -> Result {
        for spirv in module.root().find_all::<SpirvModule>() {
            // A driver may otherwise take `(x + large) - large` for `x`, and `exp` rounds by just that.
            let is_arithmetic = |op: &Op| {
                matches!(
                    op.name(),
                    "spirv.FAdd" | "spirv.FSub" | "spirv.FMul" | "spirv.FDiv" | "spirv.GL.Fma"
                )
            };
            for op in spirv.descendants().into_iter().filter(is_arithmetic) {
                module.set_attribute(op, "no_contraction", ());
            }
            // The conversion has put it in front of the `gpu.module` that it was made from.
            if let Some(kernel) =
                spirv.next().and_then(|kernels| kernels.find_all::<GpuFunction>().pop())
            {
                module.before(*kernel).copy_op(*spirv, |value| value);
            }
        }
        let is_outside =
            |op: Op| op.parent().is_some_and(|parent| parent.view::<GpuModule>().is_none());
        module.erase_where(|op| {
            op.view::<GpuFunction>().is_some()
                || op.view::<SpirvModule>().is_some() && is_outside(op)
        });
        Ok(())
    }
    // ANCHOR_END: finish
}
