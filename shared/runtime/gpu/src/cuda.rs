//! NVIDIA's driver, which compiles PTX for whichever GPU it has. All work goes to its default stream.

use std::collections::HashMap;
use std::ffi::{CString, c_void};

use cudarc::driver::result::{self as cuda, DriverError};
use cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR as MAJOR,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT as PROCESSORS,
};
use cudarc::driver::sys::{self, CUcontext, CUdevice, CUfunction, CUmodule, CUresult};
use mountain_goat_tensor::{Error, Result, bail, ensure};

use crate::driver::{Argument, Description, Driver, Handle, Launch, Piece};

/// The PTX is for `sm_80`.
const OLDEST_GENERATION: i32 = 8;

struct Cuda {
    device: CUdevice,
    context: CUcontext,
    kernels: HashMap<Handle, HashMap<CString, CUfunction>>,
}

pub fn open() -> Result<(Box<dyn Driver>, Description)> {
    // SAFETY: this loads NVIDIA's library, if there is one. Any other call would panic without it.
    let is_installed = unsafe { sys::is_culib_present() };
    ensure!(is_installed, "there is no CUDA device: NVIDIA's driver, libcuda, is not installed");
    let (generation, device) = best_device()
        .map_err(|error| Error::new(format!("there is no CUDA device: {}", explain(error))))?;
    let name = cuda::device::get_name(device).map_err(failure)?;
    ensure!(
        generation >= OLDEST_GENERATION,
        "{name} is older than compute capability {OLDEST_GENERATION}.0; use --device vulkan"
    );
    // SAFETY: the driver has given this device.
    let (memory, context) = unsafe {
        let memory = cuda::device::total_mem(device).map_err(failure)?;
        (memory, cuda::primary_ctx::retain(device).map_err(failure)?)
    };
    let description = Description {
        name,
        is_cpu: false,
        lacks: Vec::new(),
        memory,
        largest_argument: usize::MAX,
    };
    Ok((Box::new(Cuda { device, context, kernels: HashMap::new() }), description))
}

/// The newest one, and of those the largest, with its generation.
fn best_device() -> Result<(i32, CUdevice), DriverError> {
    cuda::init()?;
    let mut found = Vec::new();
    for number in (0..cuda::device::get_count()?).rev() {
        let device = cuda::device::get(number)?;
        // SAFETY: the driver has just given this device.
        let ask = |attribute| unsafe { cuda::device::get_attribute(device, attribute) };
        found.push((ask(MAJOR)?, ask(PROCESSORS)?, device));
    }
    let best = found.into_iter().max_by_key(|&(generation, size, _)| (generation, size));
    best.map(|(generation, _, device)| (generation, device))
        .ok_or(DriverError(CUresult::CUDA_ERROR_NO_DEVICE))
}

impl Cuda {
    /// The driver keeps a context for each thread, and other code may have changed it.
    fn run<T>(&self, call: impl FnOnce() -> Result<T, DriverError>) -> Result<T> {
        // SAFETY: this holds the context.
        unsafe { cuda::ctx::set_current(self.context) }.and_then(|()| call()).map_err(failure)
    }

    fn kernel(&mut self, launch: &Launch) -> Result<CUfunction> {
        if let Some(&kernel) = self.kernels[&launch.module].get(launch.kernel) {
            return Ok(kernel);
        }
        let (module, name) = (launch.module.0 as CUmodule, CString::from(launch.kernel));
        // SAFETY: the module is loaded, since `kernels` has it.
        let kernel = self.run(|| unsafe { cuda::module::get_function(module, name.clone()) })?;
        self.kernels.entry(launch.module).or_default().insert(name, kernel);
        Ok(kernel)
    }
}

impl Driver for Cuda {
    fn allocate(&mut self, bytes: usize) -> Result<Option<Handle>> {
        // SAFETY: the host never reads this memory directly.
        self.run(|| match unsafe { cuda::malloc_sync(bytes) } {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
            outcome => outcome.map(|address| Some(Handle(address))),
        })
    }

    fn free(&mut self, buffer: Handle) {
        // SAFETY: `Memory` frees each buffer once, when no work is waiting.
        _ = self.run(|| unsafe { cuda::free_sync(buffer.0) });
    }

    fn upload(&mut self, from: &[u8], to: Piece) -> Result {
        // SAFETY: `Memory` makes pieces only of living buffers. The driver has read the bytes by the
        // time that it returns.
        self.run(|| unsafe { cuda::memcpy_htod_sync(address(to), &from[..to.bytes]) })
    }

    fn download(&mut self, from: Piece, to: &mut [u8]) -> Result {
        // SAFETY: as above. This copy waits for all earlier work.
        self.run(|| unsafe { cuda::memcpy_dtoh_sync(&mut to[..from.bytes], address(from)) })
    }

    fn copy(&mut self, from: Piece, to: Piece) -> Result {
        // SAFETY: both pieces are of living buffers, and have the same size.
        self.run(|| unsafe { cuda::memcpy_dtod_sync(address(to), address(from), from.bytes) })
    }

    fn load(&mut self, code: &[u8]) -> Result<Handle> {
        let Ok(text) = CString::new(code) else { bail!("the program's kernels are not PTX") };
        // SAFETY: the text ends in a zero byte.
        let module = self.run(|| unsafe { cuda::module::load_data(text.as_ptr().cast()) })?;
        let module = Handle(module as u64);
        self.kernels.insert(module, HashMap::new());
        Ok(module)
    }

    fn unload(&mut self, module: Handle) {
        if self.kernels.remove(&module).is_some() {
            // SAFETY: it was loaded, and no work is waiting.
            _ = self.run(|| unsafe { cuda::module::unload(module.0 as CUmodule) });
        }
    }

    fn launch(&mut self, launch: &Launch) -> Result {
        // A memref is five parameters: two pointers, an offset, a size that no kernel asks for, and a stride.
        let words = |argument: &Argument| match *argument {
            Argument::Buffer(piece) => vec![address(piece), address(piece), 0, 0, 1],
            Argument::Scalar(bits) => vec![bits],
        };
        let mut words = Vec::from_iter(launch.arguments.iter().flat_map(words));
        let mut parameters =
            Vec::from_iter(words.iter_mut().map(|it| (&raw mut *it).cast::<c_void>()));
        let (kernel, [across, down]) = (self.kernel(launch)?, launch.grid);
        let (grid, group) = ((across, down, 1), (launch.threads, 1, 1));
        // SAFETY: the compiler has made the kernel for these arguments. From each word the driver
        // copies as many of the lowest bytes as its parameter has, before it returns.
        self.run(|| unsafe {
            cuda::launch_kernel(kernel, grid, group, 0, cuda::stream::null(), &mut parameters)
        })
    }

    fn wait(&mut self) -> Result {
        self.run(cuda::ctx::synchronize)
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // SAFETY: `open` has retained the context, and nothing of it is used again.
        _ = unsafe { cuda::primary_ctx::release(self.device) };
    }
}

fn address(piece: Piece) -> u64 {
    piece.buffer.0 + piece.offset as u64
}

fn explain(error: DriverError) -> String {
    error.error_string().map_or(format!("{:?}", error.0), |text| text.to_string_lossy().into())
}

fn failure(error: DriverError) -> Error {
    Error::new(format!("CUDA has failed: {}", explain(error)))
}
