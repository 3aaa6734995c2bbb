//! A module of SPIR-V, and a pipeline for each of its kernels that has been launched.

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::io::Cursor;

use ash::prelude::VkResult;
use ash::vk;
use mountain_goat_tensor::{Result, bail};

use super::failure;

pub struct Shader {
    pub raw: vk::ShaderModule,
    pipelines: HashMap<CString, Pipeline>,
}

/// A kernel that the driver has compiled, and the form of its arguments.
#[derive(Clone, Copy, Default)]
pub struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub bindings: vk::DescriptorSetLayout,
}

impl Shader {
    pub fn new(device: &ash::Device, code: &[u8]) -> Result<Self> {
        let Ok(words) = ash::util::read_spv(&mut Cursor::new(code)) else {
            bail!("the program's kernels are not SPIR-V");
        };
        let wishes = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the compiler has made the code, for the features of this device.
        let raw = unsafe { device.create_shader_module(&wishes, None) }.map_err(failure)?;
        Ok(Self { raw, pipelines: HashMap::new() })
    }

    /// For a kernel that takes so many buffers.
    pub fn pipeline(
        &mut self,
        device: &ash::Device,
        kernel: &CStr,
        buffers: u32,
    ) -> Result<Pipeline> {
        if let Some(&pipeline) = self.pipelines.get(kernel) {
            return Ok(pipeline);
        }
        let mut pipeline = Pipeline::default();
        if let Err(error) = pipeline.make(device, (self.raw, kernel), buffers) {
            // SAFETY: nothing has used it.
            unsafe { pipeline.destroy(device) };
            return Err(failure(error));
        }
        self.pipelines.insert(kernel.into(), pipeline);
        Ok(pipeline)
    }

    /// # Safety
    ///
    /// No work that uses it may be waiting.
    pub unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: the caller vouches for it.
        unsafe {
            self.pipelines.into_values().for_each(|pipeline| pipeline.destroy(device));
            device.destroy_shader_module(self.raw, None);
        }
    }
}

impl Pipeline {
    fn make(
        &mut self,
        device: &ash::Device,
        (module, kernel): (vk::ShaderModule, &CStr),
        buffers: u32,
    ) -> VkResult<()> {
        let binding = |number| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        };
        let bindings = Vec::from_iter((0..buffers).map(binding));
        let stage =
            vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
        // SAFETY: the module has a kernel of this name, whose buffers have these bindings.
        unsafe {
            let wishes = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.bindings = device.create_descriptor_set_layout(&wishes, None)?;
            let sets = [self.bindings];
            let wishes = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            self.layout = device.create_pipeline_layout(&wishes, None)?;
            let wishes = vk::ComputePipelineCreateInfo::default().layout(self.layout);
            let wishes = [wishes.stage(stage.module(module).name(kernel))];
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &wishes, None);
            self.raw = made.map_err(|(_, error)| error)?[0];
        }
        Ok(())
    }

    /// # Safety
    ///
    /// No work that uses it may be waiting.
    unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: each handle is this device's, or null.
        unsafe {
            device.destroy_pipeline(self.raw, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.bindings, None);
        }
    }
}
