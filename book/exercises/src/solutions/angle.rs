use ch09::nn::Net;
use ch14::train::{AnyDifferentiable, Differentiable};
use mountain_goat_bridge::{Builder, Registry, Result, Shaped, Value, op_view};

// ANCHOR: solution
op_view!(Atan2 = "math.atan2");

impl<'c> Differentiable<'c> for Atan2<'c> {
    fn pull_back(
        &self,
        b: &Builder<'c>,
        operand: usize,
        g: Value<'c>,
    ) -> Result<Option<Value<'c>>> {
        let [g, y, x] =
            [g, self.operand(0), self.operand(1)].map(|it| Net(*b).term(Shaped::new(it)));
        let across = if operand == 0 { x } else { y.apply("neg")? };
        Ok(Some(*g.scale(across.div(x.mul(x)?.add(y.mul(y)?)?)?)?.value))
    }
}

pub fn registry() -> Registry {
    ch14::registry().interface::<AnyDifferentiable, Atan2>()
}
// ANCHOR_END: solution
