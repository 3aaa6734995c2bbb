//! The chapter's flags, and what the driver needs in order to run on a GPU.

use std::cell::Cell;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, FromArgMatches, ValueEnum};
use mountain_goat_bridge::{Error, Module, Op, Result, Stage, bail, ensure};
use mountain_goat_driver::{BackEnd, Compilation, Loaded, Machine, Request, output};
use mountain_goat_gpu::{Api, Device, Function};
use mountain_goat_runtime::{Prototype, Target, Tensor, TensorView};

use crate::{Options, Rung};

const FORMATS: &[(&str, &str)] =
    &[("spirv", "the kernels as SPIR-V, for Vulkan"), ("ptx", "the kernels as PTX, for CUDA")];

pub const BACK_END: BackEnd = BackEnd::new(Flags::augment_args, FORMATS, choose);

#[derive(Args)]
#[group(id = "gpu")]
struct Flags {
    /// How to reach the GPU [default: vulkan]
    #[arg(long, value_name = "API")]
    device: Option<Route>,

    /// Run every matrix product in one way, instead of the one that suits it
    #[arg(long)]
    rung: Option<Rung>,

    /// The side of the square that a workgroup computes, from the rung `registers` on
    #[arg(long, value_name = "N", value_parser = PossibleValuesParser::new(["32", "64", "128"]).try_map(|side| side.parse::<usize>()))]
    tile: Option<usize>,

    /// Let CUDA's tensor cores multiply f32, with 10 bits of each factor's fraction
    #[arg(long)]
    tf32: bool,

    /// Put canaries around buffers, and turn Vulkan's validation layer on
    #[arg(long, conflicts_with = "emit")]
    validate: bool,

    /// Leave out every barrier, to see what goes wrong
    #[arg(long)]
    drop_barriers: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Route {
    /// any GPU, or Mesa's lavapipe
    Vulkan,
    /// NVIDIA's GPUs; this route has never run on one
    Cuda,
}

struct Gpu {
    options: Options,
    /// Only a run needs one.
    device: Option<Device>,
}

fn choose(request: &Request) -> Result<Box<dyn Machine>> {
    let flags =
        Flags::from_arg_matches(request.matches()).map_err(|it| Error::new(it.to_string()))?;
    let api = match (request.emit(), flags.device) {
        (Some("spirv"), Some(Route::Cuda)) => bail!("CUDA takes PTX, not SPIR-V: use --emit ptx"),
        (Some("ptx"), Some(Route::Vulkan)) => {
            bail!("Vulkan takes SPIR-V, not PTX: use --emit spirv")
        }
        (Some("ptx"), _) | (_, Some(Route::Cuda)) => Api::Cuda,
        _ => Api::Vulkan,
    };
    let wants_cores = flags.tf32 || flags.rung == Some(Rung::TensorCores);
    ensure!(api == Api::Cuda || !wants_cores, "tensor cores need --device cuda");

    let Flags { rung, tile, tf32, drop_barriers: drops_barriers, .. } = flags;
    let (profiles, keeps_one_module) = (request.target().timers, request.emit() == Some("spirv"));
    let options = Options {
        api,
        lacks: Vec::new(),
        rung,
        tile,
        tf32,
        drops_barriers,
        keeps_one_module,
        profiles,
    };
    if request.emit().is_some() {
        return Ok(Box::new(Gpu { options, device: None }));
    }
    let device = if flags.validate { Device::validating(api) } else { Device::open(api) }?;
    output::note(&format!("running on {device}"));
    Ok(Box::new(Gpu { options: options.on(&device), device: Some(device) }))
}

impl Machine for Gpu {
    fn adapt(&self, stage: Stage) -> Stage {
        self.options.adapt(stage)
    }

    fn export(&self, program: &mut Compilation) -> Result<Vec<u8>> {
        program.advance_to("binary")?;
        match Op::root(program.module()).children().into_iter().find_map(Op::gpu_code) {
            Some(code) => Ok(code.to_vec()),
            None => bail!("the program has no kernel: nothing is left to compute at run time"),
        }
    }

    fn load(&self, module: &Module, entry: &Prototype, target: &Target) -> Result<Box<dyn Loaded>> {
        let device = self.device.as_ref().expect("a run has opened one");
        let function = Function::new(device, module, entry, target)?;
        Ok(Box::new(OnGpu { function, is_warm: Cell::new(false) }))
    }
}

struct OnGpu {
    function: Function,
    is_warm: Cell<bool>,
}

impl Loaded for OnGpu {
    fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        let results = self.function.call(arguments);
        // In the first call the weights go up, and the device's driver compiles the kernels.
        if !self.is_warm.replace(true) {
            self.function.take_tally();
        }
        results
    }

    fn report(&self) -> Vec<String> {
        let tally = self.function.take_tally();
        let [kernels, transfers] =
            [tally.kernel_time, tally.transfer_time].map(|time| time / tally.calls);
        let [launches, up, down] = [tally.launches, tally.uploaded, tally.downloaded]
            .map(|sum| sum / tally.calls as usize);
        vec![
            format!("kernels: mean {kernels:.1?}, launches {launches}"),
            format!("transfers: mean {transfers:.1?}, bytes up {up}, bytes down {down}"),
        ]
    }
}
