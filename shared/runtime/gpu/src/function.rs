//! An entry whose kernels run on a device.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::rc::Rc;
use std::time::Instant;

use mountain_goat_bridge::Module;
use mountain_goat_runtime::{Prototype, Target, jit_function_with};
use mountain_goat_tensor::{self as tensor, Error, Result, Tensor, TensorView};

use crate::driver::{Handle, Launch};
use crate::memory::Memory;
use crate::{Device, Tally, calls};

/// A compiled entry. Its first call takes its kernels and its weights to the device, where they stay
/// until it is dropped.
pub struct Function {
    host: tensor::Function,
    state: Rc<RefCell<State>>,
}

/// What a function has on its device.
pub(crate) struct State {
    pub memory: Rc<RefCell<Memory>>,
    /// By the address of its code.
    pub modules: HashMap<usize, Handle>,
    /// The addresses of weights, by their address and their size on the host.
    pub weights: HashMap<(usize, usize), u64>,
    /// What the running call has yet to free.
    pub temporaries: HashSet<u64>,
    /// Why the running call is about to fail.
    pub failure: Option<Error>,
    /// A profile needs each kernel to end before its timer does.
    pub waits_for_each: bool,
    pub tally: Tally,
}

impl Function {
    /// Compiles the host's part of a module in the LLVM dialect, whose kernels are for the device's API.
    pub fn new(
        device: &Device,
        module: &Module,
        entry: &Prototype,
        target: &Target,
    ) -> Result<Self> {
        // SAFETY: these functions have the types that `calls` documents, and are part of this binary.
        let host = unsafe { jit_function_with(module, entry, target, calls::FUNCTIONS) }?;
        let (modules, weights, temporaries, failure, tally) = Default::default();
        let (memory, waits_for_each) = (device.memory.clone(), target.timers);
        let state = State { memory, modules, weights, temporaries, failure, waits_for_each, tally };
        Ok(Self { host, state: Rc::new(RefCell::new(state)) })
    }

    /// What it takes and returns.
    pub fn prototype(&self) -> &Prototype {
        self.host.prototype()
    }

    /// Calls it. Its arguments and its results are on the host.
    pub fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        let outcome = calls::serve(&self.state, || self.host.call(arguments));
        let mut state = self.state.borrow_mut();
        let tidied = state.end_call();
        match (outcome, state.failure.take()) {
            // The program knows where the device has failed, and this knows why.
            (Err(mut error), Some(cause)) => {
                error.message = cause.message;
                Err(error)
            }
            (outcome, _) => outcome.and_then(|results| tidied.map(|()| results)),
        }
    }

    /// What its calls have asked of the device since this was last asked.
    pub fn take_tally(&self) -> Tally {
        take(&mut self.state.borrow_mut().tally)
    }
}

impl State {
    /// Has the device do some work, whose time counts as that of kernels.
    pub fn compute(&mut self, work: impl FnOnce(&mut Memory) -> Result) -> Result {
        let start = Instant::now();
        let outcome = work(&mut self.memory.borrow_mut());
        self.tally.kernel_time += start.elapsed();
        outcome
    }

    /// Moves bytes to or from the device. The kernels end first, so that their time is not counted here.
    pub fn transfer(&mut self, work: impl FnOnce(&mut Memory) -> Result) -> Result {
        self.compute(|memory| memory.driver.wait())?;
        let (start, mut memory) = (Instant::now(), self.memory.borrow_mut());
        let outcome = work(&mut memory).and_then(|()| memory.driver.wait());
        self.tally.transfer_time += start.elapsed();
        outcome
    }

    pub fn launch(&mut self, launch: &Launch) -> Result {
        self.tally.launches += 1;
        let waits = self.waits_for_each;
        self.compute(|Memory { driver, .. }| {
            driver.launch(launch)?;
            if waits { driver.wait() } else { Ok(()) }
        })
    }

    /// Only a call that has failed leaves temporaries behind.
    fn end_call(&mut self) -> Result {
        self.tally.calls += 1;
        let mut outcome = self.compute(|memory| memory.driver.wait());
        let mut memory = self.memory.borrow_mut();
        self.temporaries.drain().for_each(|address| _ = memory.free(address));
        for &address in self.weights.values() {
            outcome = outcome.and_then(|()| memory.check_canaries(address));
        }
        outcome
    }
}

impl Drop for State {
    fn drop(&mut self) {
        let mut memory = self.memory.borrow_mut();
        self.weights.values().for_each(|&address| _ = memory.free(address));
        self.modules.values().for_each(|&module| memory.driver.unload(module));
    }
}
