//! Commands are recorded, and go to the device together when their results are wanted.

use ash::prelude::VkResult;
use ash::vk;

use super::shader::Pipeline;

/// What one batch has room for.
pub const MAX_LAUNCHES: u32 = 256;
pub const MAX_BINDINGS: u32 = 4096;

/// The null handles of the default may be destroyed too.
#[derive(Default)]
pub struct Batch {
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    descriptors: vk::DescriptorPool,
    is_recording: bool,
    launches: u32,
    bindings: u32,
}

impl Batch {
    /// The device must have one queue of this family.
    pub fn prepare(&mut self, device: &ash::Device, family: u32) -> VkResult<()> {
        let sizes = [vk::DescriptorPoolSize {
            ty: vk::DescriptorType::STORAGE_BUFFER,
            descriptor_count: MAX_BINDINGS,
        }];
        // SAFETY: all handles are this device's.
        unsafe {
            self.queue = device.get_device_queue(family, 0);
            let wishes = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            self.pool = device.create_command_pool(&wishes, None)?;
            let wishes = vk::CommandBufferAllocateInfo::default().command_pool(self.pool);
            self.commands = device.allocate_command_buffers(&wishes.command_buffer_count(1))?[0];
            let wishes = vk::DescriptorPoolCreateInfo::default().max_sets(MAX_LAUNCHES);
            self.descriptors = device.create_descriptor_pool(&wishes.pool_sizes(&sizes), None)?;
        }
        Ok(())
    }

    pub fn has_room_for(&self, bindings: u32) -> bool {
        self.launches < MAX_LAUNCHES && self.bindings + bindings <= MAX_BINDINGS
    }

    /// # Safety
    ///
    /// The buffers must have this region, and live until the batch has run.
    pub unsafe fn copy(
        &mut self,
        device: &ash::Device,
        [from, to]: [vk::Buffer; 2],
        region: vk::BufferCopy,
    ) -> VkResult<()> {
        // SAFETY: the caller vouches for it.
        self.record(device, |commands| unsafe {
            device.cmd_copy_buffer(commands, from, to, &[region])
        })
    }

    /// # Safety
    ///
    /// The buffers must be those that the kernel takes. They and the pipeline must live until the
    /// batch has run.
    // ANCHOR: dispatch
    pub unsafe fn dispatch(
        &mut self,
        device: &ash::Device,
        pipeline: Pipeline,
        buffers: &[vk::DescriptorBufferInfo],
        [across, down]: [u32; 2],
    ) -> VkResult<()> {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        (self.launches, self.bindings) = (self.launches + 1, self.bindings + buffers.len() as u32);
        let layouts = [pipeline.bindings];
        let wishes = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.descriptors);
        // SAFETY: the caller vouches for it. A write that is longer than one binding goes on to the next.
        unsafe {
            let set = device.allocate_descriptor_sets(&wishes.set_layouts(&layouts))?[0];
            let write = vk::WriteDescriptorSet::default().dst_set(set).buffer_info(buffers);
            device.update_descriptor_sets(
                &[write.descriptor_type(vk::DescriptorType::STORAGE_BUFFER)],
                &[],
            );
            self.record(device, |commands| {
                device.cmd_bind_pipeline(commands, COMPUTE, pipeline.raw);
                device.cmd_bind_descriptor_sets(commands, COMPUTE, pipeline.layout, 0, &[set], &[]);
                device.cmd_dispatch(commands, across, down, 1);
            })
        }
    }
    // ANCHOR_END: dispatch

    /// Has the device do all that is recorded, and waits for that.
    pub fn run(&mut self, device: &ash::Device) -> VkResult<()> {
        if !std::mem::take(&mut self.is_recording) {
            return Ok(());
        }
        (self.launches, self.bindings) = (0, 0);
        let commands = [self.commands];
        // SAFETY: whoever has recorded a command has vouched for it. The pools are reset only once
        // the queue is idle.
        unsafe {
            device.end_command_buffer(self.commands)?;
            let submission = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(self.queue, &[submission], vk::Fence::null())?;
            device.queue_wait_idle(self.queue)?;
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            device.reset_descriptor_pool(self.descriptors, vk::DescriptorPoolResetFlags::empty())
        }
    }

    /// # Safety
    ///
    /// The device must be idle.
    pub unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: each handle is this device's, or null.
        unsafe {
            device.destroy_descriptor_pool(self.descriptors, None);
            device.destroy_command_pool(self.pool, None);
        }
    }

    /// Vulkan lets commands overlap. A barrier after each one has the next, or the host, see its writes.
    fn record(
        &mut self,
        device: &ash::Device,
        command: impl FnOnce(vk::CommandBuffer),
    ) -> VkResult<()> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let stages = Stage::COMPUTE_SHADER | Stage::TRANSFER;
        let writes = Access::SHADER_WRITE | Access::TRANSFER_WRITE;
        let reads = Access::SHADER_READ | Access::TRANSFER_READ | Access::HOST_READ;
        let barrier =
            [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(reads | writes)];
        // SAFETY: the command buffer is new or has been reset, unless it is recording.
        unsafe {
            if !self.is_recording {
                let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
                device.begin_command_buffer(
                    self.commands,
                    &vk::CommandBufferBeginInfo::default().flags(once),
                )?;
                self.is_recording = true;
            }
            command(self.commands);
            let flags = vk::DependencyFlags::empty();
            device.cmd_pipeline_barrier(
                self.commands,
                stages,
                stages | Stage::HOST,
                flags,
                &barrier,
                &[],
                &[],
            );
        }
        Ok(())
    }
}
