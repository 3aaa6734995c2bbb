//! Vulkan, for computing only. A kernel's buffers are its bindings, in order. One more holds a zero
//! and then its numbers, in eight bytes each.

mod batch;
mod buffer;
mod instance;
mod shader;

use std::collections::HashMap;
use std::mem::take;

use ash::vk::{self, Handle as _};
use mountain_goat_tensor::{Error, Result, ensure};

use crate::driver::{Argument, Description, Driver, Handle, Launch, Piece};
use batch::{Batch, MAX_BINDINGS};
use buffer::{Buffer, Home};
use instance::{Candidate, Instance};
use shader::Shader;

/// The host cannot reach a GPU's own memory, so bytes go through a buffer of this size that both can.
const STAGING_BYTES: usize = 8 << 20;
/// The room for the numbers of one batch. Those of each launch start at a multiple of the second.
const NUMBERS_BYTES: usize = 1 << 20;
const BINDING_ALIGNMENT: usize = 256;

struct Vulkan {
    device: ash::Device,
    hardware: Candidate,
    batch: Batch,
    staging: Buffer,
    numbers: Buffer,
    numbers_used: usize,
    buffers: HashMap<Handle, Buffer>,
    shaders: HashMap<Handle, Shader>,
    instance: Instance,
}

pub fn open(validates: bool) -> Result<(Box<dyn Driver>, Description)> {
    let instance = Instance::new(validates)?;
    let hardware = instance.best_device()?;
    let (device, description) = instance.open(&hardware)?;
    let (batch, staging, numbers, numbers_used, buffers, shaders) = Default::default();
    let mut vulkan = Vulkan {
        device,
        hardware,
        batch,
        staging,
        numbers,
        numbers_used,
        buffers,
        shaders,
        instance,
    };
    vulkan.batch.prepare(&vulkan.device, vulkan.hardware.family).map_err(failure)?;
    vulkan.staging = vulkan.new_buffer(STAGING_BYTES, Home::Host).map_err(failure)?;
    vulkan.numbers = vulkan.new_buffer(NUMBERS_BYTES, Home::Host).map_err(failure)?;
    Ok((Box::new(vulkan), description))
}

impl Vulkan {
    fn new_buffer(&self, bytes: usize, home: Home) -> Result<Buffer, vk::Result> {
        Buffer::new(&self.device, &self.hardware.memory, bytes, home)
    }

    /// The start of the staging buffer, and as many bytes from some place in a piece.
    fn stage(&self, piece: Piece, part: usize, bytes: usize) -> [Piece; 2] {
        let staged = Piece { buffer: Handle(self.staging.raw.as_raw()), offset: 0, bytes };
        [staged, Piece { offset: piece.offset + part * STAGING_BYTES, bytes, ..piece }]
    }

    /// Puts a launch's numbers where the device can read them. There must be room.
    fn place_numbers(&mut self, numbers: &[u8]) -> Piece {
        let (offset, bytes) = (self.numbers_used, room_for(numbers));
        self.numbers_used += bytes;
        // SAFETY: no command of this batch reads these bytes, and earlier batches have run.
        let room = unsafe { self.numbers.bytes() };
        room[offset..][..numbers.len()].copy_from_slice(numbers);
        Piece { buffer: Handle(self.numbers.raw.as_raw()), offset, bytes }
    }
}

impl Driver for Vulkan {
    fn allocate(&mut self, bytes: usize) -> Result<Option<Handle>> {
        // Each buffer has an allocation of its own, as have `staging` and `numbers`. Some drivers allow only 4,096.
        if self.buffers.len() + 2
            >= self.hardware.properties.limits.max_memory_allocation_count as usize
        {
            return Ok(None);
        }
        let buffer = match self.new_buffer(bytes, Home::Device) {
            Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY) => {
                return Ok(None);
            }
            outcome => outcome.map_err(failure)?,
        };
        let handle = Handle(buffer.raw.as_raw());
        self.buffers.insert(handle, buffer);
        Ok(Some(handle))
    }

    fn free(&mut self, buffer: Handle) {
        if let Some(buffer) = self.buffers.remove(&buffer) {
            // SAFETY: no work is waiting.
            unsafe { buffer.destroy(&self.device) }
        }
    }

    fn upload(&mut self, from: &[u8], to: Piece) -> Result {
        for (part, bytes) in from[..to.bytes].chunks(STAGING_BYTES).enumerate() {
            // SAFETY: each command that uses the staging buffer is waited for at once.
            let room = unsafe { self.staging.bytes() };
            room[..bytes.len()].copy_from_slice(bytes);
            let [staged, to] = self.stage(to, part, bytes.len());
            self.copy(staged, to).and_then(|()| self.wait())?;
        }
        Ok(())
    }

    fn download(&mut self, from: Piece, to: &mut [u8]) -> Result {
        for (part, bytes) in to[..from.bytes].chunks_mut(STAGING_BYTES).enumerate() {
            let [staged, from] = self.stage(from, part, bytes.len());
            self.copy(from, staged).and_then(|()| self.wait())?;
            // SAFETY: the copy has ended.
            let room = unsafe { self.staging.bytes() };
            bytes.copy_from_slice(&room[..bytes.len()]);
        }
        Ok(())
    }

    fn copy(&mut self, from: Piece, to: Piece) -> Result {
        let [src_offset, dst_offset, size] =
            [from.offset, to.offset, from.bytes].map(|it| it as u64);
        let buffers = [from, to].map(|piece| vk::Buffer::from_raw(piece.buffer.0));
        let region = vk::BufferCopy { src_offset, dst_offset, size };
        // SAFETY: `Memory` makes pieces only of living buffers, and waits before it frees one.
        unsafe { self.batch.copy(&self.device, buffers, region) }.map_err(failure)
    }

    fn load(&mut self, code: &[u8]) -> Result<Handle> {
        let shader = Shader::new(&self.device, code)?;
        let handle = Handle(shader.raw.as_raw());
        self.shaders.insert(handle, shader);
        Ok(handle)
    }

    fn unload(&mut self, module: Handle) {
        if let Some(shader) = self.shaders.remove(&module) {
            // SAFETY: no work is waiting.
            unsafe { shader.destroy(&self.device) }
        }
    }

    fn launch(&mut self, launch: &Launch) -> Result {
        let (mut pieces, mut numbers) = (Vec::new(), vec![0; 8]);
        for &argument in &launch.arguments {
            match argument {
                Argument::Buffer(piece) => pieces.push(piece),
                Argument::Scalar(bits) => numbers.extend(bits.to_le_bytes()),
            }
        }
        let (limits, count) = (&self.hardware.properties.limits, pieces.len() as u32 + 1);
        let most = limits.max_per_stage_descriptor_storage_buffers.min(MAX_BINDINGS);
        ensure!(count <= most, "needs {count} buffers in one kernel, but this device takes {most}");
        let most =
            limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]);
        ensure!(
            launch.threads <= most,
            "needs workgroups of {} threads, but this device has {most}",
            launch.threads
        );

        if !self.batch.has_room_for(count) || self.numbers_used + room_for(&numbers) > NUMBERS_BYTES
        {
            self.wait()?;
        }
        pieces.push(self.place_numbers(&numbers));
        let binding = |piece: Piece| vk::DescriptorBufferInfo {
            buffer: vk::Buffer::from_raw(piece.buffer.0),
            offset: piece.offset as u64,
            range: piece.bytes as u64,
        };
        let bindings = Vec::from_iter(pieces.into_iter().map(binding));
        let shader = self.shaders.get_mut(&launch.module).expect("it has been loaded");
        let pipeline = shader.pipeline(&self.device, launch.kernel, count)?;
        // SAFETY: the compiler has made the kernel for these arguments, and nothing is freed or
        // unloaded while work is waiting.
        unsafe { self.batch.dispatch(&self.device, pipeline, &bindings, launch.grid) }
            .map_err(failure)
    }

    fn wait(&mut self) -> Result {
        self.numbers_used = 0;
        self.batch.run(&self.device).map_err(failure)?;
        self.instance.check_is_silent()
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        let device = &self.device;
        // SAFETY: the device is idle or lost, and nothing of it is used again.
        unsafe {
            _ = device.device_wait_idle();
            take(&mut self.batch).destroy(device);
            let own = [take(&mut self.staging), take(&mut self.numbers)];
            take(&mut self.buffers)
                .into_values()
                .chain(own)
                .for_each(|buffer| buffer.destroy(device));
            take(&mut self.shaders).into_values().for_each(|shader| shader.destroy(device));
            device.destroy_device(None);
        }
    }
}

fn room_for(numbers: &[u8]) -> usize {
    numbers.len().next_multiple_of(BINDING_ALIGNMENT)
}

fn failure(error: vk::Result) -> Error {
    Error::new(format!("Vulkan has failed: {error}"))
}
