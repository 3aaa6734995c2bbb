//! The device that chapter 16's tests run on. `MG_GPU=cuda` has them all take the other route.

use std::env;

use ch16::{Api, Device, Function, Options};
use mountain_goat_driver::Source;
use mountain_goat_runtime::Tensor;

use super::skip;

/// A device with canaries, and for Vulkan with the validation layer.
pub struct Gpu(pub Device);

impl Gpu {
    /// Without one, the calling test should return: this says that it is skipped, or fails it in CI.
    pub fn open() -> Option<Self> {
        let api =
            if env::var("MG_GPU").is_ok_and(|it| it == "cuda") { Api::Cuda } else { Api::Vulkan };
        Device::validating(api).map(Self).inspect_err(|error| skip(&error.message)).ok()
    }

    pub fn is_cuda(&self) -> bool {
        self.0.api() == Api::Cuda
    }

    /// What makes a command run on such a device.
    pub fn flags(&self) -> &'static str {
        if self.is_cuda() { "--validate --device cuda" } else { "--validate" }
    }

    /// Compiles a program's `@f`.
    pub fn compile(&self, program: &str, options: Options) -> Function {
        let source = Source::new("test.mlir", program).unwrap();
        ch16::compile(&source, "f", &self.0, options)
            .unwrap_or_else(|error| panic!("{error}\n{program}"))
    }
}

/// The results of a call that must succeed.
#[track_caller]
pub fn call(function: &Function, arguments: &[Tensor]) -> Vec<Tensor> {
    function.call(&Vec::from_iter(arguments.iter().map(Tensor::view))).unwrap()
}
