//! A buffer, with memory of its own.

use std::ptr::NonNull;
use std::slice;

use ash::prelude::VkResult;
use ash::vk::{self, MemoryPropertyFlags as Flags};

/// The null handles of the default may be destroyed too.
#[derive(Default)]
pub struct Buffer {
    pub raw: vk::Buffer,
    memory: vk::DeviceMemory,
    /// Where the host sees it, if it does.
    mapped: Option<NonNull<u8>>,
    bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Device,
    /// Memory that both sides can reach.
    Host,
}

impl Buffer {
    pub fn new(
        device: &ash::Device,
        kinds: &vk::PhysicalDeviceMemoryProperties,
        bytes: usize,
        home: Home,
    ) -> VkResult<Self> {
        let mut buffer = Self { bytes, ..Self::default() };
        match buffer.make(device, kinds, home) {
            Ok(()) => Ok(buffer),
            Err(error) => {
                // SAFETY: nothing has used it.
                unsafe { buffer.destroy(device) };
                Err(error)
            }
        }
    }

    /// # Safety
    ///
    /// The device must not be working on those bytes that are then touched.
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        let start = self.mapped.expect("its home is the host");
        // SAFETY: so many are mapped, until it is destroyed.
        unsafe { slice::from_raw_parts_mut(start.as_ptr(), self.bytes) }
    }

    /// # Safety
    ///
    /// No work that uses it may be waiting.
    pub unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: each handle is this device's, or null.
        unsafe {
            device.destroy_buffer(self.raw, None);
            device.free_memory(self.memory, None);
        }
    }

    fn make(
        &mut self,
        device: &ash::Device,
        kinds: &vk::PhysicalDeviceMemoryProperties,
        home: Home,
    ) -> VkResult<()> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let wishes = vk::BufferCreateInfo::default().size(self.bytes as u64).usage(usage);
        // Vulkan promises the last of each list. The host is slow to read what it does not cache.
        let visible = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let wanted: &[_] = match home {
            Home::Device => &[Flags::DEVICE_LOCAL],
            Home::Host => &[visible | Flags::HOST_CACHED, visible],
        };
        // SAFETY: the size is not 0, and the memory is of a kind and a size that the buffer asks for.
        unsafe {
            self.raw = device.create_buffer(&wishes, None)?;
            let needs = device.get_buffer_memory_requirements(self.raw);
            let kind_with = |&flags| {
                let mut kinds = (0..).zip(kinds.memory_types_as_slice());
                kinds.find(|(number, kind)| {
                    needs.memory_type_bits >> number & 1 == 1 && kind.property_flags.contains(flags)
                })
            };
            let (kind, _) =
                wanted.iter().find_map(kind_with).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
            let wishes = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(kind);
            self.memory = device.allocate_memory(&wishes, None)?;
            device.bind_buffer_memory(self.raw, self.memory, 0)?;
            if home == Home::Host {
                let start = device.map_memory(
                    self.memory,
                    0,
                    vk::WHOLE_SIZE,
                    vk::MemoryMapFlags::empty(),
                )?;
                self.mapped = NonNull::new(start.cast());
            }
        }
        Ok(())
    }
}
