//! The little that this crate wants of Vulkan or CUDA.

use std::ffi::CStr;

use mountain_goat_tensor::{DType, Result};

/// What is known of a device once it is open.
#[derive(Clone)]
pub struct Description {
    pub name: String,
    pub is_cpu: bool,
    pub lacks: Vec<DType>,
    /// The bytes of its memory.
    pub memory: usize,
    /// The bytes in the largest buffer that a kernel can be given.
    pub largest_argument: usize,
}

// ANCHOR: driver
/// Work is done in the order in which it is asked for, but perhaps only at the next `wait`.
pub trait Driver {
    /// Gives `None` if there is not enough memory.
    fn allocate(&mut self, bytes: usize) -> Result<Option<Handle>>;
    /// No work may be waiting.
    fn free(&mut self, buffer: Handle);

    fn upload(&mut self, from: &[u8], to: Piece) -> Result;
    fn download(&mut self, from: Piece, to: &mut [u8]) -> Result;
    fn copy(&mut self, from: Piece, to: Piece) -> Result;

    /// Takes SPIR-V or PTX.
    fn load(&mut self, code: &[u8]) -> Result<Handle>;
    /// No work may be waiting.
    fn unload(&mut self, module: Handle);
    fn launch(&mut self, launch: &Launch) -> Result;
    fn wait(&mut self) -> Result;
}
// ANCHOR_END: driver

/// A driver's own number for a buffer, or for a module of kernels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle(pub u64);

/// Some bytes of a buffer.
#[derive(Clone, Copy)]
pub struct Piece {
    pub buffer: Handle,
    pub offset: usize,
    pub bytes: usize,
}

pub struct Launch<'a> {
    pub module: Handle,
    pub kernel: &'a CStr,
    /// The number of workgroups across and down. Neither is 0.
    pub grid: [u32; 2],
    pub threads: u32,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy)]
pub enum Argument {
    Buffer(Piece),
    /// The bits of a number, from the lowest up.
    Scalar(u64),
}
