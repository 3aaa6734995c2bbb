//! A compiled function that notes how it is called.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use mountain_goat_bridge::Result;
use mountain_goat_runtime::{Function, Tensor, TensorView, TensorViewMut};

/// Has the two methods of a [`Function`].
pub struct Step<'f> {
    function: &'f Function,
    allocations: Cell<usize>,
    buffers: RefCell<HashSet<*const u8>>,
}

impl<'f> Step<'f> {
    pub fn new(function: &'f Function) -> Self {
        Self { function, allocations: Cell::new(0), buffers: RefCell::default() }
    }

    #[allow(dead_code, reason = "the starter calls it only until it is solved")]
    pub fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        self.allocations.set(self.allocations.get() + 1);
        self.function.call(arguments)
    }

    pub fn call_into(&self, arguments: &[TensorView], results: &mut [TensorViewMut]) -> Result {
        let tensors = arguments.iter().copied().chain(results.iter().map(TensorViewMut::view));
        self.buffers.borrow_mut().extend(tensors.map(|it| it.as_bytes().as_ptr()));
        self.function.call_into(arguments, results)
    }

    /// The number of calls that allocated their result.
    pub fn allocations(&self) -> usize {
        self.allocations.get()
    }

    /// The number of different buffers that the other calls were given.
    pub fn buffers(&self) -> usize {
        self.buffers.borrow().len()
    }
}
