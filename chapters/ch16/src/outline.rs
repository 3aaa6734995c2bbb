//! What goes before upstream's outlining, and after it.

use std::collections::HashMap;

use mountain_goat_bridge::melior::ir::Identifier;
use mountain_goat_bridge::melior::ir::attribute::DictionaryAttribute;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{GPU, LLVM};
use mountain_goat_bridge::{
    Attribute, AttributeValue, Dialect, Editor, Op, Pass, Result, Symbol, Trait, op_view,
};

op_view!(Launch = "gpu.launch");
op_view!(pub GpuModule = "gpu.module");
op_view!(pub GpuFunction = "gpu.func");
op_view!(pub LaunchFunction = "gpu.launch_func");

/// What a vector load, `ldmatrix` or an asynchronous copy needs of shared memory.
const SHARED_ALIGNMENT: i64 = 16;

/// `--sink-constants`
///
/// Outlining makes an argument of each value from outside. Upstream's pass for this also moves a
/// `memref.dim` inside, but a kernel is not told the size of its buffers.
pub struct SinkConstants;

impl Pass for SinkConstants {
    const NAME: &str = "sink-constants";
    const DESCRIPTION: &str = "Give each gpu.launch its own copy of the constants that it uses";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        for launch in module.root().find_all::<Launch>() {
            let (b, mut copies) = (module.before(launch.children()[0]), HashMap::new());
            for op in launch.descendants() {
                for (position, operand) in op.operands().enumerate() {
                    let constant = operand.defining_op().filter(|it| it.has(Trait::ConstantLike));
                    if let Some(constant) = constant.filter(|&it| !launch.holds(it)) {
                        let copy =
                            copies.entry(constant).or_insert_with(|| b.copy_op(constant, |it| it));
                        module.set_operand(op, position, copy.result(0));
                    }
                }
            }
        }
        module.erase_unused(|op| op.has(Trait::ConstantLike));
        Ok(())
    }
}

/// `--merge-gpu-modules`
///
/// Outlining gives each kernel a `gpu.module` of its own, and often the same name. One module is easier to
/// read, and CUDA's driver loads it in one go.
pub struct MergeGpuModules;

impl Pass for MergeGpuModules {
    const NAME: &str = "merge-gpu-modules";
    const DESCRIPTION: &str = "Put all kernels in one gpu.module, and number them";
    const CREATES: &[Dialect] = &[GPU, LLVM];

    fn run(module: &mut Editor) -> Result {
        let old = module.root().find_all::<GpuModule>();
        let Some(first) = old.first() else { return Ok(()) };
        let b = module.before(**first);
        let name = b.define_symbol("kernels", |b| b.op("gpu.module").region(&[]).insert());
        let (inside, _) = b.enter(b.find_symbol(&name.0).expect("it was just added"), 0);

        let mut renamed = HashMap::new();
        for old in old {
            for kernel in old.find_all::<GpuFunction>() {
                let [module_name, own_name] = [*old, *kernel].map(symbol_of);
                let new = Symbol(format!("{}_{}", own_name.0, renamed.len()));
                module.set_attribute(*kernel, "sym_name", new.0.clone());
                align_shared_memory(module, kernel);
                renamed.insert([module_name, own_name], b.kernel_reference(&name, &new));
            }
            inside.inline_block(old.regions()[0].entry(), &[]);
        }
        for launch in module.root().find_all::<LaunchFunction>() {
            let new = launch.launched_kernel().and_then(|old| renamed.get(&old));
            new.into_iter().for_each(|&new| module.set_attribute(*launch, "kernel", new));
        }
        module.erase_where(|op| op.view::<GpuModule>().is_some() && op.children().is_empty());
        Ok(())
    }
}

/// `--split-gpu-module`
///
/// Vulkan's driver reads a whole module for each kernel that it compiles, and its validation layer adds
/// up the shared memory of them all. So a run on Vulkan takes the module apart again, after the launches are calls.
pub struct SplitGpuModule;

impl Pass for SplitGpuModule {
    const NAME: &str = "split-gpu-module";
    const DESCRIPTION: &str = "Give each kernel a gpu.module that is named after it";
    const CREATES: &[Dialect] = &[GPU];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<GpuModule>(|b, whole| {
            for kernel in whole.find_all::<GpuFunction>() {
                let name = own_module(&symbol_of(*kernel).0);
                let own = b.op("gpu.module").attribute("sym_name", name).region(&[]).insert();
                b.enter(own, 0).0.copy_op(*kernel, |value| value);
            }
            Ok(Some(Vec::new()))
        })
    }
}

/// The name of the module that holds nothing but one kernel.
pub fn own_module(kernel: &str) -> String {
    format!("mg.kernel.{kernel}")
}

/// Whether an op runs on the device.
pub fn is_in_kernel(op: Op) -> bool {
    op.outwards().any(|holder| holder.view::<GpuModule>().is_some())
}

fn symbol_of(op: Op) -> Symbol {
    Symbol(op.attribute("sym_name").unwrap_or_default())
}

impl GpuFunction<'_> {
    /// The number of its last arguments that are shared memory, and not parameters.
    pub fn shared_buffers(self) -> usize {
        self.attribute::<i64>("workgroup_attributions").unwrap_or(0) as usize
    }
}

fn align_shared_memory<'c>(module: &'c Editor, kernel: GpuFunction<'c>) {
    let context = kernel.context();
    let alignment =
        (Identifier::new(context, "llvm.align"), SHARED_ALIGNMENT.into_attribute(context));
    let each: Attribute = DictionaryAttribute::new(context, &[alignment]).into();
    if kernel.shared_buffers() > 0 {
        module.set_attribute(
            *kernel,
            "workgroup_attrib_attrs",
            vec![each; kernel.shared_buffers()],
        );
    }
}
