//! Seeing a kernel as a convolution with 3 by 3 filters, whatever the order of its axes.

use mountain_goat_bridge::prelude::*;

use crate::compose::Part;
use crate::cost::ConvolutionSizes;
use crate::plan::{InputId, LoopId, Role};

/// `result[batch, y, x, output] = Σ image[batch, y + i, x + j, input] * filters[i, j, input, output]`
pub struct Convolution {
    pub image: InputId,
    pub filters: InputId,
    pub batch: Vec<LoopId>,
    /// `y` and `x`.
    pub places: [LoopId; 2],
    /// `i` and `j`.
    pub taps: [LoopId; 2],
    pub input: LoopId,
    pub output: LoopId,
    pub sizes: ConvolutionSizes,
}

impl Convolution {
    /// Gives `None` for another kind of kernel, and a reason for a convolution that Winograd's method
    /// does not suit.
    pub fn of(part: &Part) -> Option<Result<Self, &'static str>> {
        let [x, y] = part.body.multiplied_floats()?;
        let ((image, filters), slides) = [(x, y), (y, x)].into_iter().find_map(|pair| {
            let slides: [_; 2] = slides(part, pair).try_into().ok()?;
            Some((pair, slides))
        })?;
        Some(Self::new(part, (image, filters), slides.map(|it| it.0), slides.map(|it| it.1)))
    }

    fn new(
        Part { kernel, body, op }: &Part,
        (image, filters): (InputId, InputId),
        places: [LoopId; 2],
        taps: [LoopId; 2],
    ) -> Result<Self, &'static str> {
        let loops = &kernel.loops;
        let rest = |role| {
            loops
                .with(role)
                .filter(|id| loops.counts(*id) && !places.contains(id) && !taps.contains(id))
        };
        let (outputs, batch): (Vec<_>, Vec<_>) =
            rest(Role::Parallel).partition(|&id| kernel.moves(filters, id));
        let (&[input], &[output]) = (&Vec::from_iter(rest(Role::Reduction))[..], &outputs[..])
        else {
            return Err("it has groups, or only one channel on some side");
        };
        let [height, width, inputs, outputs] =
            [places[0], places[1], input, output].map(|id| loops[id].size.as_size().known());
        let Some(((height, width), (inputs, outputs))) = height.zip(width).zip(inputs.zip(outputs))
        else {
            return Err("the size of its image is dynamic");
        };
        if kernel.moves(image, output) || body.pooling.is_some() {
            return Err("it has groups, or pools its results");
        } else if kernel.inputs[filters].source.weights().is_none() {
            return Err("its filters are not constants");
        } else if !body.elements[image].r#type().is_f32() {
            return Err(
                "it is not in f32, and other types are chosen for their digits or their size",
            );
        } else if op.tile().is_some() {
            return Err("it has been given a tile");
        }
        // Nothing says that a dynamic batch is large.
        let images = batch.iter().map(|&id| loops[id].size.known().unwrap_or(1) as f64).product();
        let sizes = ConvolutionSizes { images, height, width, inputs, outputs };
        Ok(Self { image, filters, batch, places, taps, input, output, sizes })
    }
}

/// Each parallel loop that moves an image just as a reduction loop of three rounds does, and that loop.
fn slides(
    Part { kernel, .. }: &Part,
    (image, filters): (InputId, InputId),
) -> Vec<(LoopId, LoopId)> {
    let (loops, subscripts) = (&kernel.loops, &kernel.inputs[image].subscripts);
    let place_for = |tap: LoopId| {
        let is_alike = |&place: &LoopId| {
            subscripts.iter().all(|subscript| subscript.steps[place] == subscript.steps[tap])
                && kernel.moves(image, place)
                && !kernel.moves(filters, place)
        };
        Some((loops.with(Role::Parallel).find(is_alike)?, tap))
    };
    let mut slides = Vec::from_iter(
        loops.with(Role::Reduction).filter(|&id| loops[id].size.is(3)).filter_map(place_for),
    );
    slides.dedup_by_key(|(place, _)| *place);
    slides
}
