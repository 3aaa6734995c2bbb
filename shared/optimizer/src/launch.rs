//! Carries a plan out: allocates its buffers, and writes and calls its kernels.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::*;
use mountain_goat_bridge::{
    AttributeValue, Buffer, Builder, Dense, Dialect, Editor, Function, Index, Op, Pass, Result,
    Shaped, Size, Symbol, Type, Value,
};
use mountain_goat_passes::kernel_attributes;

use crate::extent::{self, Extent};
use crate::kernel::Kernel;
use crate::machine::{Machine, is_scheduled};
use crate::origin::Shared;
use crate::plan::{Event, Plan, is_pure};
use crate::threads;
use crate::view::Storage;

/// Buffers start on a cache line, so that no vector straddles two.
pub const ALIGNMENT: usize = 64;

/// `--generate-kernels`
pub struct GenerateKernels;

impl Pass for GenerateKernels {
    const NAME: &str = "generate-kernels";
    const DESCRIPTION: &str =
        "Replace linalg.generic ops with calls to tiled and vectorized functions";
    const CREATES: &[Dialect] =
        &[ARITH, BUFFERIZATION, FUNC, INDEX, LLVM, MEMREF, OPENMP, SCF, TENSOR, VECTOR];

    fn run(module: &mut Editor) -> Result {
        if is_scheduled(module.root()) {
            return Ok(());
        }
        let (machine, mut functions) = (Machine::of(module.root()), HashMap::new());
        let mut globals = HashMap::new();
        for function in module.root().find_all::<Function>() {
            if let [block] = &function.blocks()[..] {
                let plan = Plan::of(module, machine, block);
                let (functions, globals) = (&mut functions, &mut globals);
                Launcher {
                    module,
                    machine,
                    plan: &plan,
                    buffers: HashMap::new(),
                    reads: 0,
                    functions,
                    globals,
                }
                .run();
            }
        }
        let functions = functions.into_values().map(|(_, shared)| shared);
        functions
            .chain(globals.into_values().map(|(_, shared)| shared))
            .for_each(|it| it.relocate(module));
        module.erase_unused(is_pure);
        Ok(())
    }
}

struct Launcher<'a, 'c> {
    module: &'c Editor<'c>,
    machine: Machine,
    plan: &'a Plan<'c>,
    /// Those of the plan's buffers that have been allocated.
    buffers: HashMap<usize, Buffer<'c>>,
    /// How many numbers [`borrow`](Self::borrow) has given out.
    reads: i64,
    /// The module's kernels so far, by their descriptions.
    functions: &'a mut HashMap<String, (Symbol, Shared<'c>)>,
    /// The module's constants so far, by the address of their attribute.
    globals: &'a mut HashMap<usize, (Op<'c>, Shared<'c>)>,
}

impl<'c> Launcher<'_, 'c> {
    fn run(mut self) {
        for (at, event) in &self.plan.events {
            let b = &self.module.before(*at);
            match event {
                Event::Launch(kernel) => self.launch(&b.with_location(kernel.location(b)), kernel),
                Event::Export { tensor, buffer, sizes } => {
                    self.module.replace_uses(**tensor, self.export(b, *buffer, sizes, *tensor));
                }
                Event::Measure { dim, size } => {
                    self.module.replace_uses(*dim, b.index(self.index(b, size)))
                }
            }
        }
    }

    fn launch(&mut self, b: &Builder<'c>, kernel: &Kernel<'c>) {
        let buffers: Vec<_> = kernel.storages().into_iter().map(|it| *self.flat(b, it)).collect();
        let sizes = kernel.symbols().into_iter().map(|it| self.plan.symbols[it]);
        let arguments: Vec<_> = buffers.iter().copied().chain(sizes).collect();
        let types: Vec<_> = arguments.iter().map(|it| it.r#type()).collect();

        let call = kernel.call_location(b);
        let (kernel, machine) = (kernel.clone().renumbered(), self.machine);
        let locations = kernel.inner_locations(b);
        let known = self.functions.entry(format!("{kernel:?} {types:?}"));
        let (function, shared) = known.or_insert_with(|| {
            let names = define(self.module, b, machine, &kernel, &types);
            let ops = names.iter().filter_map(|it| b.find_symbol(&it.0)).collect();
            (names[0].clone(), Shared::new(ops, locations.clone()))
        });
        shared.add_use(&locations);
        b.with_location(call).call(function, &arguments, &[]);
    }

    /// All of some storage, as a memref of rank 1.
    fn flat(&mut self, b: &Builder<'c>, storage: Storage<'c>) -> Buffer<'c> {
        let buffer = match storage {
            Storage::Buffer(number) => self.buffer(b, number),
            Storage::Constant(elements, origin) => {
                self.global(&b.with_location(origin.0), elements)
            }
            Storage::Tensor(tensor) => self.borrow(b, tensor),
            Storage::Splat(_) | Storage::Counter => unreachable!("they take no memory"),
        };
        let count = b.sizes(buffer).into_iter().fold(Index::Static(1), |x, y| b.multiply(x, y));
        if buffer.shape().rank() == 1 { buffer } else { b.reinterpret(buffer, &[count]) }
    }

    /// A constant's buffer. Equal constants share one `memref.global`.
    fn global(&mut self, b: &Builder<'c>, elements: Dense<'c>) -> Buffer<'c> {
        let key = elements.into_attribute(b.context()).to_raw().ptr.addr();
        let (first, shared) = self.globals.entry(key).or_insert_with(|| {
            let get = b.global_aligned(elements, Some(ALIGNMENT)).defining_op();
            let get = get.expect("it is a result");
            let global = get.attribute("name").and_then(|name: Symbol| b.find_symbol(&name.0));
            (get, Shared::new(global.into_iter().collect(), vec![b.location()]))
        });
        shared.add_use(&[b.location()]);
        let get = b.copy_op(*first, |it| it);
        self.module.set_location(get, b.location());
        Buffer::new(get.result(0))
    }

    /// The buffer of a tensor that no kernel makes, for one call to read.
    ///
    /// One-Shot Bufferize may let a later op reuse that buffer, and counts only this op as a read of
    /// it. So each call has its own, and a number keeps `cse` from merging it with an earlier one.
    fn borrow(&mut self, b: &Builder<'c>, tensor: Shaped<'c>) -> Buffer<'c> {
        let may_be_reused =
            tensor.defining_op().is_some() || self.plan.contested.contains(&tensor.id());
        self.reads += i64::from(may_be_reused);
        let op = b.op("bufferization.to_buffer").operand(tensor).attribute("read_only", ());
        let op = op.optional_attribute("read", may_be_reused.then_some(self.reads));
        Buffer::new(op.value(tensor.shape().to_memref()))
    }

    fn buffer(&mut self, b: &Builder<'c>, number: usize) -> Buffer<'c> {
        if !self.buffers.contains_key(&number) {
            let allocation = &self.plan.buffers[number];
            let sizes: Vec<_> = allocation.sizes.iter().map(|it| self.index(b, it)).collect();
            self.buffers.insert(number, b.alloc_aligned(&sizes, allocation.element, ALIGNMENT));
        }
        self.buffers[&number]
    }

    /// A buffer as a tensor that has the type of `old`.
    fn export(
        &mut self,
        b: &Builder<'c>,
        number: usize,
        sizes: &[Extent],
        old: Shaped<'c>,
    ) -> Value<'c> {
        let (mut buffer, declared) = (self.buffer(b, number), old.shape().sizes());
        if buffer.shape() != old.shape().to_memref() || self.plan.buffers[number].sizes != sizes {
            let size = |(size, declared): (&Extent, Size)| match declared {
                Size::Static(size) => Index::Static(size),
                Size::Dynamic => Index::Dynamic(b.index(self.index(b, size))),
            };
            buffer =
                b.reinterpret(buffer, &sizes.iter().zip(declared).map(size).collect::<Vec<_>>());
        }
        b.op("bufferization.to_tensor").operand(buffer).attribute("restrict", ()).value(old.shape())
    }

    fn index(&self, b: &Builder<'c>, size: &Extent) -> Index<'c> {
        size.write(b, |symbol| self.plan.symbols[symbol])
    }
}

/// Adds a kernel's functions to the module, and names first the one to call. If threads may pay,
/// that is one that starts them.
fn define<'c>(
    module: &'c Editor,
    b: &Builder<'c>,
    machine: Machine,
    kernel: &Kernel<'c>,
    types: &[Type<'c>],
) -> Vec<Symbol> {
    let (symbols, (work, threshold)) = (kernel.symbols(), kernel.work());
    let first_size = types.len() - symbols.len();
    let is_threaded = machine.threads > 1
        && threshold < i64::MAX
        && work.known().is_none_or(|it| it >= threshold);
    let team = if is_threaded { &[b.index_type(); 2][..] } else { &[] };
    let keep_whole = |name: Symbol| {
        let function = b.find_symbol(&name.0).expect("it was just added");
        module.set_attribute(function, "passthrough", kernel_attributes(b.context()));
        name
    };

    let serial =
        keep_whole(b.function(kernel.name(), &[types, team].concat(), &[], |b, arguments| {
            let (arguments, team) = arguments.split_at(types.len());
            kernel.write(
                b,
                machine,
                &arguments[..first_size],
                &arguments[first_size..],
                team.try_into().ok(),
            );
            Vec::new()
        }));
    if !is_threaded {
        return vec![serial];
    }
    let threaded = keep_whole(b.function("mg.threads", types, &[], |b, arguments| {
        let size = |it: extent::Symbol| {
            arguments[first_size + symbols.partition_point(|&other| other < it)]
        };
        threads::call(b, &serial, arguments, machine.threads, (work.write(b, size), threshold));
        Vec::new()
    }));
    vec![threaded, serial]
}
