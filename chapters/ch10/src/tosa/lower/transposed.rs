//! The transposed convolution, which makes an image larger.

use mountain_goat_bridge::{Builder, Index, IndexingMap, Result, Shaped, ShapedType, Size, Value};

use super::build::like;
use super::{Lowering, Scalars};
use crate::tosa::ops::{element, numbers};

impl<'c> Lowering<'c> {
    /// Each pixel, times the filters, is a window of the result. The windows overlap, and add up.
    pub(super) fn transposed_convolution(&self) -> Result<Shaped<'c>> {
        let (b, filters) =
            (&self.b, self.input(1).shape().static_sizes().expect("they are static"));
        let (channels, kernel) = (filters[0], [filters[1], filters[2]]);
        let [pad, stride] = ["out_pad", "stride"].map(|name| numbers(self.op, name));
        let windows = self.windows(&filters);
        let sizes = b.sizes(windows);

        let biases = self.input(2);
        let bias =
            IndexingMap::select(4, [(biases.shape().element_count() != Some(1)).then_some(3)]);
        let start = self.compute(&[(biases, bias)], &self.sizes, self.element(), |b, it| {
            b.convert(it[0], self.element())
        });
        // It is never read, and only says how many windows can cover one pixel.
        let covering = [0, 1].map(|axis| kernel[axis].div_ceil(stride[axis] as usize).into());
        let covering = (b.empty(&covering, self.element()), IndexingMap::select(6, [3, 4]));

        Ok(b.generic(&[covering], &[(start, IndexingMap::select(6, [0, 1, 2, 5]))], |b, it| {
            let [y, x] = [0, 1].map(|axis| {
                let distance =
                    b.subtract(b.loop_index(1 + axis), b.integer(b.index_type(), pad[2 * axis]));
                let back = b.loop_index(3 + axis);
                Cover::new(
                    b,
                    distance,
                    back,
                    [stride[axis] as usize, kernel[axis]],
                    sizes[1 + axis],
                )
            });
            let place = b.add(b.times(y.place, b.index(kernel[1])), x.place);
            let channel = b.add(b.times(place, b.index(channels)), b.loop_index(5));
            let term = b.extract(windows, [b.loop_index(0), y.window, x.window, channel]);
            let exists = b.binary("arith.andi", y.exists, x.exists);
            vec![b.select(exists, b.add(it[1], term), it[1])]
        })[0])
    }

    /// For each pixel, its whole window as channels: a convolution with filters of 1×1.
    fn windows(&self, sizes: &[usize]) -> Shaped<'c> {
        let (b, image, filters) = (&self.b, self.centred(0, 3), self.centred(1, 4));
        let by_place = [1, 2, 0, 3].map(|axis| sizes[axis].into());
        let read = (filters, IndexingMap::select(4, [2, 0, 1, 3]));
        let filters = self.compute(&[read], &by_place, element(filters), |_, it| it[0]);
        let channels = sizes[..3].iter().product();
        let result = [&image.shape().sizes()[..3], &[Size::Static(channels)]].concat();
        let convolution = like(b, self.op, "tosa.conv2d", &["out_pad", "stride"])
            .operands([image, b.reshape(filters, &[channels, 1, 1, sizes[3]])])
            .operands([self.input(2), image, filters].map(|it| self.zero(element(it))))
            .attribute("pad", vec![0_i64; 4])
            .attribute("stride", vec![1_i64; 2])
            .attribute("dilation", vec![1_i64; 2]);
        Shaped::new(convolution.value(ShapedType::tensor(&result, self.element())))
    }
}

/// Along one axis: a window, and the place in it that falls on a pixel of the result.
struct Cover<'c> {
    window: Value<'c>,
    place: Value<'c>,
    /// If not, the other two are merely in bounds.
    exists: Value<'c>,
}

impl<'c> Cover<'c> {
    /// Of some windows a stride apart, the one so many `back` from the last to start by `distance`.
    fn new(
        b: &Builder<'c>,
        distance: Value<'c>,
        back: Value<'c>,
        [stride, kernel]: [usize; 2],
        windows: Index<'c>,
    ) -> Self {
        let (zero, stride, kernel) = (b.index(0), b.index(stride), b.index(kernel));
        let window = b.subtract(b.binary("arith.divsi", distance, stride), back);
        let place = b.subtract(distance, b.times(window, stride));
        // As an unsigned number, a negative one is too large.
        let exists = b.binary(
            "arith.andi",
            b.cmpi("ult", window, b.index(windows)),
            b.cmpi("ult", place, kernel),
        );
        Self {
            window: b.select(exists, window, zero),
            place: b.select(exists, place, zero),
            exists,
        }
    }
}
