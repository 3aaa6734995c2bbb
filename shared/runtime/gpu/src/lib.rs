//! Runs programs whose kernels are for a GPU, through Vulkan or CUDA. Neither is needed to build this
//! crate: a [`Device`] looks for its library when it is opened.
//!
//! The host's part of such a program goes through the JIT like any other, and calls the functions
//! that [`calls`] names. It is trusted as far as any compiled code is, and so are its kernels.

pub mod calls;
mod cuda;
mod driver;
mod function;
mod memory;
mod vulkan;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::rc::Rc;
use std::time::Duration;

use mountain_goat_tensor::{DType, Result};

use driver::Description;
pub use function::Function;
use memory::Memory;

/// A way to reach a GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// It takes SPIR-V, on any maker's GPU.
    #[default]
    Vulkan,
    /// It takes PTX, on NVIDIA's.
    Cuda,
}

/// A GPU that is open. Clones share it.
#[derive(Clone)]
pub struct Device {
    api: Api,
    description: Description,
    memory: Rc<RefCell<Memory>>,
}

/// What some calls have asked of a device. The times are those that the host has spent and waited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The number of calls.
    pub calls: u32,
    /// The number of kernels launched.
    pub launches: usize,
    /// The time of those kernels, and of copies within the device.
    pub kernel_time: Duration,
    /// The bytes that went to the device.
    pub uploaded: usize,
    /// The bytes that came from it.
    pub downloaded: usize,
    /// The time of both.
    pub transfer_time: Duration,
    /// The number of buffers allocated, without the weights.
    pub allocations: usize,
    /// The number of buffers that the program has freed.
    pub frees: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Scrutiny {
    None,
    Canaries,
    Validation,
}

impl Device {
    /// Opens the best device that an API knows.
    pub fn open(api: Api) -> Result<Self> {
        Self::new(api, Scrutiny::None)
    }

    /// [`open`](Self::open), for a slow run that looks for mistakes in kernels. Each buffer starts out
    /// as NaNs, and lies between *canaries*: bytes that fail the call if they change.
    pub fn with_canaries(api: Api) -> Result<Self> {
        Self::new(api, Scrutiny::Canaries)
    }

    /// [`with_canaries`](Self::with_canaries), and for Vulkan with its validation layer, which must be
    /// installed. Any complaint of that fails the call too.
    pub fn validating(api: Api) -> Result<Self> {
        Self::new(api, Scrutiny::Validation)
    }

    fn new(api: Api, scrutiny: Scrutiny) -> Result<Self> {
        let (driver, description) = match api {
            Api::Vulkan => vulkan::open(scrutiny == Scrutiny::Validation)?,
            Api::Cuda => cuda::open()?,
        };
        let memory = Memory::new(driver, description.clone(), scrutiny != Scrutiny::None);
        Ok(Self { api, description, memory: Rc::new(RefCell::new(memory)) })
    }

    /// The API that it was opened through.
    pub fn api(&self) -> Api {
        self.api
    }

    /// The types that its kernels cannot hold. An integer type counts with either sign.
    pub fn lacks(&self) -> &[DType] {
        &self.description.lacks
    }

    /// The same device, which pretends to have at most so many bytes.
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        self.memory.borrow_mut().limit_to(bytes);
        self
    }
}

impl Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Description { name, is_cpu, .. } = &self.description;
        let kind = if *is_cpu { ", a CPU that acts as a GPU" } else { "" };
        write!(f, "{name}{kind}, through {}", self.api)
    }
}

impl Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Vulkan => "Vulkan",
            Self::Cuda => "CUDA",
        })
    }
}
