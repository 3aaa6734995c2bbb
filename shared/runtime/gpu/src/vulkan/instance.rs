//! Vulkan's loader, the devices that it knows, and its validation layer.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{LazyLock, Mutex, PoisonError};

use ash::prelude::VkResult;
use ash::{Entry, ext, khr, vk};
use mountain_goat_tensor::{DType, Error, Result, bail};

use super::failure;
use crate::driver::Description;

const VERSION: u32 = vk::API_VERSION_1_2;
const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const ADVICE: &str =
    "install your GPU's Vulkan driver, or Mesa's lavapipe, as `./run-all.sh` does on Debian";

/// It stays loaded, since drivers leave threads and handlers behind.
// SAFETY: the system's Vulkan loader is trusted.
static LOADER: LazyLock<Option<Entry>> = LazyLock::new(|| unsafe { Entry::load() }.ok());

/// Some drivers cannot be started by two threads at once.
static STARTING: Mutex<()> = Mutex::new(());

/// The first thing that the validation layer has said.
type Complaint = Mutex<Option<String>>;

pub struct Instance {
    pub raw: ash::Instance,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    complaint: Box<Complaint>,
}

/// A device that has not been opened.
pub struct Candidate {
    pub raw: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    /// A family of queues that can compute.
    pub family: u32,
}

impl Instance {
    pub fn new(validates: bool) -> Result<Self> {
        let Some(loader) = &*LOADER else {
            bail!("there is no Vulkan device: libvulkan was not found; {ADVICE}");
        };
        let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        let application = vk::ApplicationInfo::default().api_version(VERSION);
        let mut wishes = vk::InstanceCreateInfo::default().application_info(&application);
        // Without this, the loader hides a driver that stands on another API, as MoltenVK does on Metal.
        // SAFETY: this only asks.
        let offered = unsafe { loader.enumerate_instance_extension_properties(None) };
        let mut extensions = Vec::from_iter(among(offered, khr::portability_enumeration::NAME));
        if !extensions.is_empty() {
            wishes = wishes.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if validates {
            extensions
                .extend([ext::debug_utils::NAME, ext::validation_features::NAME].map(CStr::as_ptr));
            wishes = wishes.enabled_layer_names(&layers).push_next(&mut checks);
        }
        let wishes = wishes.enabled_extension_names(&extensions);
        // SAFETY: all that `wishes` points to outlives the call.
        let raw = match unsafe { loader.create_instance(&wishes, None) } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => {
                bail!(
                    "Vulkan's validation layer is not installed; Debian has it as vulkan-validationlayers"
                )
            }
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(no_device()),
            outcome => outcome.map_err(failure)?,
        };
        let mut instance = Self { raw, messenger: None, complaint: Box::default() };
        if validates {
            instance.listen(loader)?;
        }
        Ok(instance)
    }

    /// A card of its own comes before one inside the processor, and that before an imitation.
    pub fn best_device(&self) -> Result<Candidate> {
        use vk::PhysicalDeviceType as Kind;
        const ORDER: [Kind; 3] = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU];
        let rank = |device: &Candidate| {
            ORDER
                .iter()
                .position(|&kind| kind == device.properties.device_type)
                .unwrap_or(ORDER.len())
        };
        let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the instance is alive. A loader whose drivers all lack hardware reports an error.
        let all = unsafe { self.raw.enumerate_physical_devices() }.unwrap_or_default();
        all.into_iter().filter_map(|raw| self.examine(raw)).min_by_key(rank).ok_or_else(no_device)
    }

    /// Opens a device with every element type that it has, and one queue.
    pub fn open(&self, device: &Candidate) -> Result<(ash::Device, Description)> {
        let mut has_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut has_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut all =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut has_1).push_next(&mut has_2);
        // SAFETY: the device is this instance's, and has Vulkan 1.2.
        unsafe { self.raw.get_physical_device_features2(device.raw, &mut all) };
        let has = all.features;
        let [f64, i64, i16, f16, i8, stores_16, stores_8] = [
            has.shader_float64,
            has.shader_int64,
            has.shader_int16,
            has_2.shader_float16,
            has_2.shader_int8,
            has_1.storage_buffer16_bit_access,
            has_2.storage_buffer8_bit_access,
        ]
        .map(|feature| feature == vk::TRUE);

        let wants = vk::PhysicalDeviceFeatures::default();
        let wants = wants.shader_float64(f64).shader_int64(i64).shader_int16(i16);
        let mut wants_1 =
            vk::PhysicalDeviceVulkan11Features::default().storage_buffer16_bit_access(stores_16);
        let wants_2 =
            vk::PhysicalDeviceVulkan12Features::default().shader_float16(f16).shader_int8(i8);
        let mut wants_2 = wants_2.storage_buffer8_bit_access(stores_8);
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(device.family)
            .queue_priorities(&[1.0])];
        let wishes =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&wants);
        // A device that is not quite Vulkan must be told that this is understood.
        // SAFETY: the device is this instance's.
        let offered = unsafe { self.raw.enumerate_device_extension_properties(device.raw) };
        let extensions = Vec::from_iter(among(offered, khr::portability_subset::NAME));
        let wishes = wishes.enabled_extension_names(&extensions);
        let wishes = wishes.push_next(&mut wants_1).push_next(&mut wants_2);
        // SAFETY: the device has each feature that is asked for.
        let opened =
            unsafe { self.raw.create_device(device.raw, &wishes, None) }.map_err(failure)?;

        let types = [
            // A kernel takes such a float apart as an integer.
            (DType::F64, f64 && i64),
            (DType::I64, i64),
            (DType::F16, f16 && i16 && stores_16),
            (DType::I16, i16 && stores_16),
            (DType::I8, i8 && stores_8),
        ];
        let lacks = types.into_iter().filter(|(_, has_it)| !has_it).map(|(dtype, _)| dtype);
        Ok((opened, device.describe(lacks.collect())))
    }

    /// Fails if the validation layer has complained since this was last asked.
    pub fn check_is_silent(&self) -> Result {
        match self.complaint.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(text) => bail!("Vulkan's validation layer says: {text}"),
            None => Ok(()),
        }
    }

    fn examine(&self, raw: vk::PhysicalDevice) -> Option<Candidate> {
        // SAFETY: the device is this instance's.
        let (properties, memory, families) = unsafe {
            (
                self.raw.get_physical_device_properties(raw),
                self.raw.get_physical_device_memory_properties(raw),
                self.raw.get_physical_device_queue_family_properties(raw),
            )
        };
        let family =
            families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
        (properties.api_version >= VERSION).then_some(Candidate {
            raw,
            properties,
            memory,
            family: family as u32,
        })
    }

    fn listen(&mut self, loader: &Entry) -> Result {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let wishes = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(note))
            .user_data((&raw const *self.complaint).cast_mut().cast());
        let extension = ext::debug_utils::Instance::new(loader, &self.raw);
        // SAFETY: the extension is enabled, and the box outlives the messenger.
        let messenger = unsafe { extension.create_debug_utils_messenger(&wishes, None) };
        self.messenger = Some((extension, messenger.map_err(failure)?));
        Ok(())
    }
}

impl Candidate {
    fn describe(&self, lacks: Vec<DType>) -> Description {
        let heaps = self.memory.memory_heaps_as_slice().iter();
        let own = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        Description {
            name: self
                .properties
                .device_name_as_c_str()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            is_cpu: self.properties.device_type == vk::PhysicalDeviceType::CPU,
            lacks,
            memory: own.map(|heap| heap.size as usize).max().unwrap_or(0),
            // A kernel's subscripts have 32 bits and a sign.
            largest_argument: self.properties.limits.max_storage_buffer_range.min(1 << 31) as usize,
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: whoever has opened a device holds this, and has closed the device.
        unsafe {
            if let Some((extension, messenger)) = &self.messenger {
                extension.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

/// # Safety
///
/// Vulkan must call it, with the pointer that `listen` has given.
unsafe extern "system" fn note(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    report: *const vk::DebugUtilsMessengerCallbackDataEXT,
    complaint: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: both live for as long as the call.
    let (text, complaint) =
        unsafe { ((*report).message_as_c_str(), &*complaint.cast::<Complaint>()) };
    let text = text.unwrap_or_default().to_string_lossy().into_owned();
    complaint.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(text);
    vk::FALSE
}

/// The name of an extension, if it is offered.
fn among(
    offered: VkResult<Vec<vk::ExtensionProperties>>,
    name: &'static CStr,
) -> Option<*const c_char> {
    let is_it =
        |extension: &vk::ExtensionProperties| extension.extension_name_as_c_str() == Ok(name);
    offered.ok()?.iter().any(is_it).then_some(name.as_ptr())
}

fn no_device() -> Error {
    Error::new(format!("there is no Vulkan device of version 1.2 or later; {ADVICE}"))
}
