//! Where the time of a call goes, for JIT code whose [`Target`](crate::Target) has asked for timers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::time::{Duration, Instant};

/// What all the runs of one kernel have come to.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct KernelProfile {
    /// Its kind and its loops.
    pub kernel: String,
    /// The ops of the source whose work it does.
    pub sources: String,
    /// How often it has run.
    pub runs: usize,
    /// The time that those runs have taken.
    pub time: Duration,
    /// Two for each multiply-add in them.
    pub operations: f64,
    /// The bytes of the tensors that they have read and written.
    pub bytes: f64,
}

struct Recorder {
    started: Instant,
    kernels: Vec<KernelProfile>,
    /// The position of each, by the addresses of its two texts.
    positions: HashMap<[usize; 2], usize>,
}

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

/// Times the kernels that this thread runs during `action`. They are in the order of their first runs.
pub fn profile<T>(action: impl FnOnce() -> T) -> (T, Vec<KernelProfile>) {
    let (kernels, positions) = Default::default();
    let outer = RECORDER.replace(Some(Recorder { started: Instant::now(), kernels, positions }));
    let outcome = action();
    (outcome, RECORDER.replace(outer).map(|recorder| recorder.kernels).unwrap_or_default())
}

pub(crate) extern "C" fn kernel_starts() {
    RECORDER.with_borrow_mut(|recorder| {
        recorder.iter_mut().for_each(|recorder| recorder.started = Instant::now());
    });
}

/// # Safety
///
/// Both texts must be C strings.
pub(crate) unsafe extern "C" fn kernel_ends(
    kernel: *const c_char,
    sources: *const c_char,
    operations: u64,
    bytes: u64,
) {
    let ended = Instant::now();
    RECORDER.with_borrow_mut(|recorder| {
        let Some(Recorder { started, kernels, positions }) = recorder else { return };
        let position = *positions.entry([kernel.addr(), sources.addr()]).or_insert_with(|| {
            // SAFETY: the caller vouches for both.
            let text = |text| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
            let (kernel, sources) = (text(kernel), text(sources));
            kernels.push(KernelProfile { kernel, sources, ..KernelProfile::default() });
            kernels.len() - 1
        });
        let profile = &mut kernels[position];
        profile.runs += 1;
        profile.time += ended - *started;
        profile.operations += operations as f64;
        profile.bytes += bytes as f64;
    });
}
