//! Chapter 16: the same programs on a GPU.
//!
//! ```
//! use ch16::{Api, Device, Options};
//! use mountain_goat_driver::Source;
//! use mountain_goat_tensor::Tensor;
//!
//! let text = "func.func @twice(%x: tensor<?xf32>) -> tensor<?xf32> {
//!     %y = mg.add %x, %x : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
//!     return %y : tensor<?xf32>
//! }";
//! let (source, device) = (Source::new("twice.mlir", text)?, Device::open(Api::Vulkan)?);
//! let twice = ch16::compile(&source, "twice", &device, Options::default())?;
//! let x = Tensor::from(vec![1.0_f32, 2.0]);
//! assert_eq!(twice.call(&[x.view()])?, [Tensor::from(vec![2.0_f32, 4.0])]);
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod calls;
mod check;
mod choose;
mod command;
mod emit;
mod gate;
mod gathers;
pub mod grid;
mod kernels;
mod languages;
mod mapping;
mod math;
mod outline;
mod ptx;
mod rung;
mod spirv;
mod stages;
mod transfers;
mod wide;

use mountain_goat_bridge::{Module, Registry, Result};
use mountain_goat_driver::{Chapter, Compilation, Source};
use mountain_goat_runtime::Target;

pub use languages::{chapter, chapter_for, onnx_chapter, toy_chapter};
pub use mountain_goat_gpu::{Api, Device, Function, Tally};
pub use rung::Rung;
pub use stages::{Options, stages};

/// Adds the chapter's passes to a front end's registry, which has the optimizer's.
pub fn register(registry: Registry) -> Registry {
    registry
        .pass::<gate::CheckProgram>()
        .pass::<gate::TargetGpu>()
        .pass::<choose::ChooseMappings>()
        .pass::<emit::EmitLaunches>()
        .pass::<emit::DropBarriers>()
        .pass::<gathers::LaunchGathers>()
        .pass::<outline::SinkConstants>()
        .pass::<outline::MergeGpuModules>()
        .pass::<outline::SplitGpuModule>()
        .pass::<transfers::AddTransfers>()
        .pass::<math::ExpandMath>()
        .pass::<check::CheckKernels>()
        .pass::<calls::ConvertGpuToCalls>()
        .pass::<calls::EmbedBinary>()
        .pass::<ptx::ReplaceLibdevice>()
        .pass::<spirv::PrepareForSpirv>()
        .pass::<spirv::FinishSpirv>()
}

/// Compiles one function of a program of `mg` or `linalg` ops for a device, to call from Rust.
pub fn compile(
    source: &Source,
    entry: &str,
    device: &Device,
    options: Options,
) -> Result<Function> {
    let chapter = chapter();
    let context = chapter.context();
    compile_module(&chapter, source.parse(&context)?, entry, device, options)
}

/// [`compile`], for a module that was made in a context of any of the three compilers.
pub fn compile_module(
    chapter: &Chapter,
    module: Module,
    entry: &str,
    device: &Device,
    options: Options,
) -> Result<Function> {
    let options = options.on(device);
    let pipeline = Vec::from_iter(chapter.pipeline().iter().map(|&stage| options.adapt(stage)));
    let mut program = Compilation::new(module, &pipeline)?;
    let entry = chapter.choose_entry(&mut program, entry)?;
    program.finish()?;
    Function::new(device, program.module(), &entry, &Target::default())
}
