//! Winograd's method gets a square of 4 by 4 results of a 3 by 3 convolution from 36 multiplications,
//! where the plain way takes 144.
//!
//! Each 6 by 6 square of the image is transformed, and so is each filter. Their elements are
//! multiplied one by one, and the products are transformed back. Summed over the channels, the middle
//! step is 36 matrix products.

mod matrices;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Dense, Dialect, Editor, Pass, Result, Shaped, ShapedType, Size, Type, Value,
};

use super::CREATES;
use crate::analysis::arrays::{Array, row_major};
use crate::analysis::convolution::Convolution;
use crate::analysis::extent::Extent;
use crate::border::fill_around;
use crate::compose::Part;
use crate::cost::CACHE_LINE_BYTES;
use crate::plan::{
    Access, Combiner, InputId, Kernel, KernelOp, Leaf, LoopId, Loops, PerInput, PerLoop, ReduceOp,
    Role, Source, Subscript, TransformOp,
};
use crate::program::Program;
use crate::weights;
use matrices::{Matrices, Matrix};

/// `--use-winograd`
pub struct UseWinograd;

impl Pass for UseWinograd {
    const NAME: &str = "use-winograd";
    const DESCRIPTION: &str =
        "Make 3 by 3 convolutions from fewer multiplications, where that pays";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.kernels_without_layout() {
                let part = Part::read(program, op);
                match Convolution::of(&part).map(|convolution| rewrite(program, &part, convolution?)) {
                    Some(Ok(side)) => op.remark(format!(
                        "uses Winograd's method: {} multiplications for each {side} by {side} results, in place of {}",
                        (side + 2) * (side + 2),
                        9 * side * side
                    )),
                    Some(Err(reason)) => op.remark(format!("does not use Winograd's method: {reason}")),
                    None => {}
                }
            }
            Ok(())
        })
    }
}

// ANCHOR: rewrite
/// Gives the side of the squares.
fn rewrite<'c>(
    program: &'c Program<'c>,
    part: &Part<'c>,
    convolution: Convolution,
) -> Result<usize, &'static str> {
    let side = convolution.sizes.best_side(program.machine.vector_bytes / size_of::<f32>());
    let side =
        side.ok_or("the transforms and the larger filters would cost more than they save")?;
    let b = program.before(*part.op).with_location(part.op.location());
    let winograd = Winograd { program, b, part, convolution, side, matrices: Matrices::new(side) };

    let filters = winograd.transform_filters().ok_or("it writes only a part of a tensor")?;
    let squares = winograd.transform_image(winograd.whole_squares());
    let result = winograd.transform_back(winograd.multiply(squares, filters));
    program.replace_uses(*part.op.tensor(), *result);
    Ok(side)
}
// ANCHOR_END: rewrite

struct Winograd<'a, 'c> {
    program: &'c Program<'c>,
    b: Builder<'c>,
    part: &'a Part<'c>,
    convolution: Convolution,
    side: usize,
    matrices: Matrices,
}

/// Some of the squares along one axis of the image.
#[derive(Clone, Copy)]
struct Stretch {
    first: usize,
    count: usize,
    /// How many results each has along that axis.
    results: usize,
}

/// The loops of a transform. The batch's come first, under their own numbers.
struct Squares {
    loops: Loops,
    squares: [LoopId; 2],
    channel: LoopId,
    patch: [LoopId; 2],
    terms: [LoopId; 2],
}

impl<'c> Winograd<'_, 'c> {
    /// `[point][input][output]`
    fn transform_filters(&self) -> Option<Shaped<'c>> {
        let (Convolution { filters, taps, input, output, .. }, kernel) =
            (&self.convolution, &self.part.kernel);
        let filters = &kernel.inputs[*filters];
        let storage =
            filters.source.tensor().filter(|_| kernel.fills_new_tensor(&self.program.sizes))?;
        let view = Array::of_access(self.program, storage, filters, kernel.loops.len())?;
        let order = [taps[0], taps[1], *input, *output];
        let bytes = weights::gather(&Array::along(&kernel.loops, &view, &order)?)?;
        Some(weights::add_constant(self.program, storage, self.matrices.transform_filters(&bytes)))
    }

    /// The image with its channels last, and with zeros to fill its last squares.
    fn whole_squares(&self) -> Shaped<'c> {
        let Convolution { image, places, input, sizes, .. } = &self.convolution;
        let with = |lengths: [usize; 2]| {
            let rest = [lengths[0] + 2, lengths[1] + 2, sizes.inputs].map(Extent::from);
            [&self.batch_sizes(), &rest[..]].concat()
        };
        let (inner, outer) =
            (with([sizes.height, sizes.width]), with(self.counts().map(|count| count * self.side)));
        let mut destination = self.program.empty(&self.b, &outer, self.f32());
        if inner != outer {
            let (zero, corner) = (self.b.zero(self.f32()), vec![Extent::ZERO; inner.len()]);
            destination =
                fill_around((self.program, &self.b), (destination, zero), &corner, &inner);
        }
        let (written, first) = (Subscript::identity(inner.len()), inner.len() - 3);
        let own = self.own_loops(
            inner.len(),
            [places[0], places[1], *input].into_iter().zip(written[first..].to_vec()),
        );
        let inputs =
            [self.part.kernel.inputs[*image].through(inner.len(), &own)].into_iter().collect();
        let copy = Kernel { loops: Loops::over(&inner), inputs, destination, written };
        self.add(&copy, row_major(inner.len()), |_, elements| elements[0])
    }

    fn transform_image(&self, image: Shaped<'c>) -> Shaped<'c> {
        let channels = self.convolution.sizes.inputs;
        let stretches =
            self.counts().map(|count| Stretch { first: 0, count, results: self.side + 2 });
        let at = self.squares(stretches, channels);
        let (count, mut read) = (at.loops.len(), Subscript::identity(at.loops.len()));
        read.truncate(self.convolution.batch.len());
        read.extend([0, 1].map(|axis| {
            Subscript::linear(count, [(at.squares[axis], self.side), (at.terms[axis], 1)])
        }));
        read.push(Subscript::of_loop(count, at.channel));

        let mut kernel = Kernel {
            loops: at.loops.clone(),
            inputs: PerInput::new(),
            destination: self.planes(channels),
            written: self.in_planes(&at, (at.patch, stretches), channels),
        };
        let transform =
            at.transform(&mut kernel, Access::tensor(image, read), &self.matrices.input);
        self.add(&kernel, row_major(2), |b, elements| transform(b, elements, b.zero(self.f32())))
    }

    /// `[point, square, output] = Σ [point, square, input] * [point, input, output]`
    fn multiply(&self, squares: Shaped<'c>, filters: Shaped<'c>) -> Shaped<'c> {
        let (sizes, mut loops) = (self.convolution.sizes, Loops::default());
        let point = loops.add(Role::Parallel, (self.side + 2).pow(2));
        let square = loops.add(Role::Row, self.square_count());
        let output = loops.add(Role::Column, sizes.outputs);
        let input = loops.add(Role::Reduction, sizes.inputs);
        let in_planes = |channel, channels| {
            vec![
                Subscript::of_loop(4, point),
                Subscript::linear(4, [(square, channels), (channel, 1)]),
            ]
        };
        let weight = Subscript::linear(
            4,
            [(point, sizes.inputs * sizes.outputs), (input, sizes.outputs), (output, 1)],
        );
        let inputs = [
            Access::tensor(squares, in_planes(input, sizes.inputs)),
            Access::tensor(filters, vec![weight]),
        ];
        let kernel = Kernel {
            loops,
            inputs: inputs.into_iter().collect(),
            destination: self.planes(sizes.outputs),
            written: in_planes(output, sizes.outputs),
        };
        self.add(&kernel, row_major(2), |b, factors| {
            let (term, zero) = (b.mulf(factors[0], factors[1]), b.zero(self.f32()));
            ReduceOp::build(b, term, zero, Combiner::SUM.0.into(), self.f32()).total()
        })
    }

    /// The squares that hang over an edge have fewer results, and kernels of their own.
    fn transform_back(&self, products: Shaped<'c>) -> Shaped<'c> {
        let (sizes, side) = (self.convolution.sizes, self.side);
        let [down, across] = [sizes.height, sizes.width].map(|length| {
            let whole = Stretch { first: 0, count: length / side, results: side };
            let last = Stretch { first: length / side, count: 1, results: length % side };
            Vec::from_iter([whole, last].into_iter().filter(|it| it.count * it.results > 0))
        });
        let parts = down.iter().flat_map(|&y| across.iter().map(move |&x| [y, x]));
        parts.fold(self.part.kernel.destination, |result, part| {
            self.write_results(products, part, result)
        })
    }

    /// Whatever has joined the convolution follows the transform.
    fn write_results(
        &self,
        products: Shaped<'c>,
        stretches: [Stretch; 2],
        destination: Shaped<'c>,
    ) -> Shaped<'c> {
        let (Part { kernel: old, body, .. }, convolution) = (self.part, &self.convolution);
        let at = self.squares(stretches, convolution.sizes.outputs);
        let count = at.loops.len();
        let place = |axis: usize| {
            let steps = [(at.squares[axis], self.side), (at.patch[axis], 1)];
            (
                convolution.places[axis],
                Subscript::linear(count, steps).plus(stretches[axis].first * self.side),
            )
        };
        let own = self.own_loops(
            count,
            [place(0), place(1), (convolution.output, Subscript::of_loop(count, at.channel))],
        );
        let written = old.written.iter().map(|subscript| subscript.through(count, &own)).collect();
        let mut kernel =
            Kernel { loops: at.loops.clone(), inputs: PerInput::new(), destination, written };

        let read = self.in_planes(&at, (at.terms, stretches), convolution.sizes.outputs);
        let transform =
            at.transform(&mut kernel, Access::tensor(products, read), &self.matrices.output);
        let start = body.reduction.expect("a convolution reduces").start;
        let used = [body.inputs_for(start), body.inputs_for(body.result)].concat();
        let input = |(id, input): (InputId, &Access<'c>)| {
            used.contains(&id).then(|| kernel.input(input.through(count, &own)))
        };
        let inputs: PerInput<_> = old.inputs.iter_enumerated().map(input).collect();

        let mut channels_last = row_major(old.written.len());
        channels_last.sort_by_key(|&axis| old.written[axis].moves_with(convolution.output));
        self.add(&kernel, channels_last, |b, elements| {
            let leaf = |leaf, total: Option<Value<'c>>| match leaf {
                Leaf::Input(id) => elements[inputs[id].expect("it is used")],
                _ => total.expect("only the result uses the sum"),
            };
            let total = transform(b, elements, body.copy_value(b, start, |it| leaf(it, None)));
            body.copy_value(b, body.result, |it| leaf(it, Some(total)))
        })
    }

    fn squares(&self, stretches: [Stretch; 2], channels: usize) -> Squares {
        let mut loops = Loops::over(&self.batch_sizes());
        Squares {
            squares: stretches.map(|stretch| loops.add(Role::Parallel, stretch.count)),
            channel: loops.add(Role::Parallel, channels),
            patch: stretches.map(|stretch| loops.add(Role::Patch, stretch.results)),
            terms: stretches.map(|_| loops.add(Role::Reduction, self.side + 2)),
            loops,
        }
    }

    /// A matrix of squares by channels for each point. A cache line lies between two, or a square's
    /// points would all compete for one set of the cache.
    fn planes(&self, channels: usize) -> Shaped<'c> {
        let gap = Extent::from(CACHE_LINE_BYTES / size_of::<f32>());
        let length = &(&self.square_count() * &channels.into()) + &gap;
        self.program.empty(&self.b, &[(self.side + 2).pow(2).into(), length], self.f32())
    }

    /// The subscripts there, where two loops pick the point.
    fn in_planes(
        &self,
        at: &Squares,
        ([i, j], [down, across]): ([LoopId; 2], [Stretch; 2]),
        channels: usize,
    ) -> Vec<Subscript> {
        let (count, [height, width]) = (at.loops.len(), self.counts());
        let steps = [(at.squares[0], width * channels), (at.squares[1], channels), (at.channel, 1)];
        let mut place =
            Subscript::linear(count, steps).plus((down.first * width + across.first) * channels);
        let mut step = Extent::from(height * width * channels);
        for (r#loop, size) in self.batch_sizes().iter().enumerate().rev() {
            place.steps[r#loop] = step.clone();
            step = &step * size;
        }
        vec![Subscript::linear(count, [(i, self.side + 2), (j, 1)]), place]
    }

    /// The convolution's loops in terms of so many new ones. Those that are not given stay at 0, but
    /// for the batch's.
    fn own_loops(
        &self,
        count: usize,
        given: impl IntoIterator<Item = (LoopId, Subscript)>,
    ) -> PerLoop<Subscript> {
        let mut own = PerLoop::from_vec(vec![
            Subscript::fixed(count, Extent::ZERO);
            self.part.kernel.loops.len()
        ]);
        let batch = self.convolution.batch.iter().copied().zip(Subscript::identity(count));
        batch.chain(given).for_each(|(id, subscript)| own[id] = subscript);
        own
    }

    fn add(
        &self,
        kernel: &Kernel<'c>,
        layout: Vec<usize>,
        body: impl FnOnce(&Builder<'c>, &PerInput<Value<'c>>) -> Value<'c>,
    ) -> Shaped<'c> {
        let mut op = self.program.add_kernel((&self.b, self.part.body.work), kernel, body);
        let (result, layout) =
            (op.tensor(), Vec::from_iter(layout.into_iter().map(|axis| axis as i64)));
        self.program.set_attribute(*op, "layout", layout.clone());
        // So do the kernels that have filled a border.
        while let Some(earlier) =
            op.destination().defining_op().and_then(|op| op.view::<KernelOp>())
        {
            self.program.set_attribute(*earlier, "layout", layout.clone());
            op = earlier;
        }
        result
    }

    /// The number of squares down an image, and across it.
    fn counts(&self) -> [usize; 2] {
        [self.convolution.sizes.height, self.convolution.sizes.width]
            .map(|length| length.div_ceil(self.side))
    }

    fn square_count(&self) -> Extent {
        &Extent::product(&self.batch_sizes()) * &self.counts().iter().product::<usize>().into()
    }

    fn batch_sizes(&self) -> Vec<Extent> {
        self.convolution.batch.iter().map(|&id| self.part.kernel.loops[id].size.clone()).collect()
    }

    fn f32(&self) -> Type<'c> {
        Type::float32(self.b.context())
    }
}

impl Squares {
    /// Gives a kernel the inputs of a `plan.transform`, and gives what writes that op from a start.
    fn transform<'c>(
        &self,
        kernel: &mut Kernel<'c>,
        terms: Access<'c>,
        matrix: &Matrix,
    ) -> impl Fn(&Builder<'c>, &PerInput<Value<'c>>, Value<'c>) -> Value<'c> + use<'c> {
        let term = kernel.input(terms);
        let counters = [self.patch[0], self.patch[1], self.terms[0], self.terms[1]].map(|id| {
            kernel.input(Access {
                source: Source::Counter,
                subscripts: vec![Subscript::of_loop(self.loops.len(), id)],
            })
        });
        let (sizes, numbers) = ([matrix.len(), matrix[0].len()].map(Size::Static), matrix.concat());
        move |b, elements, start| {
            let matrix = Dense::from_floats(
                ShapedType::tensor(&sizes, Type::float64(b.context())),
                &numbers,
            );
            let [i, j, k, l] = counters.map(|counter| elements[counter]);
            TransformOp::build(b, elements[term], start, i, j, k, l, matrix, start.r#type()).total()
        }
    }
}
