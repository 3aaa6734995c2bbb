//! A compiled function that notes how it is called.

use std::cell::RefCell;
use std::collections::HashMap;

use mountain_goat_bridge::Result;
use mountain_goat_runtime::{Function, Tensor, TensorView, TensorViewMut};

/// Has the two methods of a [`Function`].
pub struct Step<'f> {
    function: &'f Function,
    usage: RefCell<Usage>,
}

/// What the calls so far have done.
#[derive(Default)]
pub struct Usage {
    /// The number of calls.
    pub calls: usize,
    /// The number of those that allocated their result.
    pub allocations: usize,
    /// The number of different buffers that the others were given.
    pub buffers: usize,
    /// What was last seen at each address.
    contents: HashMap<*const u8, Vec<u8>>,
}

impl<'f> Step<'f> {
    pub fn new(function: &'f Function) -> Self {
        Self { function, usage: RefCell::default() }
    }

    #[allow(dead_code, reason = "the starter calls it only until it is solved")]
    pub fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        let mut usage = self.usage.borrow_mut();
        usage.calls += 1;
        usage.allocations += 1;
        self.function.call(arguments)
    }

    pub fn call_into(&self, arguments: &[TensorView], results: &mut [TensorViewMut]) -> Result {
        let mut usage = self.usage.borrow_mut();
        usage.calls += 1;
        // A new buffer often has the address of one that was just freed, but not its contents.
        usage.buffers += results.iter().filter(|it| usage.has_changed(it.view())).count();
        self.function.call_into(arguments, results)?;
        for tensor in arguments.iter().copied().chain(results.iter().map(TensorViewMut::view)) {
            usage.note(tensor);
        }
        Ok(())
    }

    pub fn into_usage(self) -> Usage {
        self.usage.into_inner()
    }
}

impl Usage {
    fn has_changed(&self, tensor: TensorView) -> bool {
        let bytes = tensor.as_bytes();
        self.contents.get(&bytes.as_ptr()).is_some_and(|old| old != bytes)
    }

    fn note(&mut self, tensor: TensorView) {
        let bytes = tensor.as_bytes();
        if self.contents.insert(bytes.as_ptr(), bytes.to_vec()).is_none() {
            self.buffers += 1;
        }
    }
}
