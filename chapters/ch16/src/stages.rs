//! The way from `linalg` on tensors to a GPU.

use std::sync::Mutex;

use mountain_goat_bridge::{Pipeline, Stage};
use mountain_goat_gpu::{Api, Device};
use mountain_goat_optimizer::{self as optimizer, BUFFERIZED, DEALLOCATED, FORMED, FUSED};
use mountain_goat_tensor::DType;

use crate::Rung;

/// What the stages depend on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether kernels become SPIR-V or PTX.
    pub api: Api,
    /// The types that the device does not have.
    pub lacks: Vec<DType>,
    /// How every matrix product is to run, if not in the way that suits it best.
    pub rung: Option<Rung>,
    /// The side of every product's tile, where the rung and the type allow that.
    pub tile: Option<usize>,
    /// Whether tensor cores may multiply `f32`, with 10 bits of each factor's fraction.
    pub tf32: bool,
    /// Whether to leave out every barrier, to see what goes wrong.
    pub drops_barriers: bool,
    /// Whether SPIR-V stays one module, as a file wants it and a driver does not.
    pub keeps_one_module: bool,
    /// Whether each kernel is timed.
    pub profiles: bool,
}

// ANCHOR: stages
/// The stages that follow a front end's own.
pub fn stages(options: &Options) -> Pipeline {
    let Options { profiles, .. } = options;
    let (choices, lacks) = (options.choices(), options.lacking());
    let barriers = if options.drops_barriers { "drop-barriers," } else { "" };
    let split =
        if options.api == Api::Cuda || options.keeps_one_module { "" } else { "split-gpu-module," };
    vec![
        stage("targeted", "marked as being for a GPU", format!("target-gpu{{profile={profiles}}}")),
        shared("inlined"),
        FUSED,
        FORMED,
        shared("laid-out"),
        shared("strided"),
        shared("placed"),
        stage(
            "merged",
            "with fewer loops, and chains over rows",
            "transpose-weights, merge-loops, group-rows{flat=1000000}",
        ),
        shared("in-place"),
        stage("mapped", "with a way chosen to spread each kernel over threads", choices),
        stage(
            "launches",
            "a gpu.launch for each kernel",
            format!("add-timers, emit-launches, {barriers} borrow-arguments, cse"),
        ),
        BUFFERIZED,
        stage(
            "gathers",
            "with launches for the ops that were no kernels",
            "lower-copies, lower-affine, add-checks, launch-gathers, lower-affine, canonicalize, cse",
        ),
        stage(
            "outlined",
            "with the kernels in a gpu.module",
            "sink-constants, gpu-kernel-outlining, merge-gpu-modules",
        ),
        DEALLOCATED,
        stage(
            "planned",
            "with temporaries in one allocation",
            "hoist-temporaries, plan-buffers{alignment=256}",
        ),
        stage("transfers", "with every buffer on the device", "add-transfers, add-into-variants"),
        stage(
            "approximated",
            "with polynomials for the kernels' functions",
            format!(
                "gpu.module(math-extend-to-supported-types), expand-math, approximate-math{{standalone}},
                 check-kernels{{{lacks}}}, gpu.module(cse)"
            ),
        ),
        stage("calls", "with calls to the runtime, on the host", "convert-gpu-to-calls, cse"),
        stage("lowered", "with kernels in the target's dialect", format!("{split} {}", lowering(options.api))),
        stage("binary", "with kernels as SPIR-V or PTX", "gpu-module-to-binary{format=isa}"),
        stage("embedded", "with that code as a constant", "embed-binary"),
        optimizer::SCF,
        optimizer::CF,
        optimizer::LLVM,
        optimizer::LLVM_IR,
    ]
}
// ANCHOR_END: stages

// ANCHOR: lowering
fn lowering(api: Api) -> &'static str {
    if api == Api::Cuda {
        return "nvvm-attach-target{chip=sm_80 features=+ptx70 O=3},
                gpu.module(convert-nvgpu-to-nvvm, convert-scf-to-cf, convert-gpu-to-nvvm,
                           reconcile-unrealized-casts),
                replace-libdevice";
    }
    "spirv-attach-target{ver=v1.3 client_api=Vulkan
         caps=Shader,Float16,Float64,Int8,Int16,Int64,StorageBuffer8BitAccess,StorageBuffer16BitAccess
         exts=SPV_KHR_storage_buffer_storage_class,SPV_KHR_8bit_storage,SPV_KHR_16bit_storage},
     prepare-for-spirv,
     gpu.module(convert-math-to-spirv),
     convert-gpu-to-spirv,
     spirv.module(spirv-lower-abi-attrs, spirv-update-vce),
     finish-spirv"
}
// ANCHOR_END: lowering

impl Options {
    /// The same, for a device.
    pub fn on(self, device: &Device) -> Self {
        Self { api: device.api(), lacks: device.lacks().to_vec(), ..self }
    }

    /// What these options make of one of a chapter's stages.
    pub fn adapt(&self, stage: Stage) -> Stage {
        stages(self).into_iter().find(|own| own.name == stage.name).unwrap_or(stage)
    }

    fn choices(&self) -> String {
        let (rung, tile) = (self.rung.map_or("best".into(), Rung::name), self.tile.unwrap_or(0));
        let (cores, tf32) = (self.api == Api::Cuda, self.tf32);
        format!("choose-mappings{{rung={rung} tile={tile} tensor-cores={cores} tf32={tf32}}}")
    }

    fn lacking(&self) -> String {
        let names = Vec::from_iter(self.lacks.iter().map(|dtype| dtype.name()));
        if names.is_empty() { String::new() } else { format!("lacks={}", names.join("+")) }
    }
}

/// A stage's passes last as long as the process, so each text is kept once.
fn stage(name: &'static str, summary: &'static str, passes: impl Into<String>) -> Stage {
    static TEXTS: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let (passes, mut texts) = (passes.into(), TEXTS.lock().expect("nothing panics with the lock"));
    let known = texts.iter().copied().find(|&known| known == passes);
    let passes = known.unwrap_or_else(|| {
        texts.push(passes.leak());
        texts[texts.len() - 1]
    });
    Stage::new(name, summary, passes).quiet()
}

/// One of the stages that a CPU has too.
fn shared(name: &str) -> Stage {
    *optimizer::STAGES.iter().find(|stage| stage.name == name).expect("the optimizer has it")
}
