//! Convolution and pooling.

use mountain_goat_bridge::{NewOp, Shaped, Size};

use super::Tosa;
use crate::op::Window;

impl<'c> Tosa<'c> {
    pub(super) fn conv(&self, inputs: &[Shaped<'c>], window: &Window) -> NewOp<'_, 'c> {
        let filters = inputs[1].shape().static_sizes().expect("filters have fixed sizes");
        let op = self.sliding("tosa.conv2d", inputs[0], [filters[1], filters[2]], window);
        self.with_sums(
            op.operands([inputs[1], inputs[2]]).attribute("dilation", numbers(&window.dilation)),
        )
    }

    pub(super) fn pool(
        &self,
        name: &'static str,
        x: Shaped<'c>,
        size: [usize; 2],
        window: &Window,
    ) -> NewOp<'_, 'c> {
        self.sliding(name, x, size, window).attribute("kernel", numbers(&size))
    }

    /// TOSA wants the last window to end exactly where the padding does. So what no window reaches
    /// is taken from the padding, and then from the image.
    fn sliding(
        &self,
        name: &'static str,
        mut x: Shaped<'c>,
        size: [usize; 2],
        window: &Window,
    ) -> NewOp<'_, 'c> {
        let (mut sizes, mut padding) = (x.shape().sizes(), window.padding);
        for axis in 0..2 {
            let length = sizes[1 + axis].known().expect("only the batch is dynamic");
            let unused = window.room(axis, length, size[axis]).expect("the window fits")
                % window.stride[axis];
            sizes[1 + axis] = Size::Static(length - unused.saturating_sub(padding[axis][1]));
            padding[axis][1] = padding[axis][1].saturating_sub(unused);
        }
        if sizes != x.shape().sizes() {
            x = self.slice(x, &[0; 4], &sizes);
        }
        let op = self.b.op(name).operand(x).attribute("pad", numbers(&padding.concat()));
        op.attribute("stride", numbers(&window.stride))
    }

    /// Adds two zero points, which only quantized numbers use, and the type to sum in.
    pub(super) fn with_sums<'b>(&self, op: NewOp<'b, 'c>) -> NewOp<'b, 'c> {
        op.operands([self.zero(&[1]); 2]).attribute("acc_type", self.result.element())
    }
}

fn numbers(all: &[usize]) -> Vec<i64> {
    all.iter().map(|&it| it as i64).collect()
}
