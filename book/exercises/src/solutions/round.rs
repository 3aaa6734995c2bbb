use ch12::toy::{AnyInferShape, Elementwise, InferShape, MapOp, NumberOp, unknown};
use ch12::{Arguments, Builtin, Language};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Op, Registry, Result, Type, Value, op_view};

use crate::dialects::kid::*;
use crate::toy::Extension;

op_view!(Model = "kid.round");

impl<'c> InferShape<'c> for Model<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        Ok(self.operand(0).r#type())
    }
}

pub struct Round;

// ANCHOR: solution
fn round<'c>(
    b: &Builder<'c>,
    given: &mut Arguments<'_, '_, 'c>,
    to: Direction,
) -> Result<Value<'c>> {
    Ok(RoundOp::build(b, given.tensor(0)?, to, unknown(b.context())).result())
}

impl Extension for Round {
    fn extend(language: &mut Language) {
        language.builtins.extend([
            Builtin::new("round_down", 1..=1, |b, given| round(b, given, Direction::Down)),
            Builtin::new("round_up", 1..=1, |b, given| round(b, given, Direction::Up)),
            Builtin::new("round_inward", 1..=1, |b, given| round(b, given, Direction::Inward)),
        ]);
    }

    fn lower<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Option<Vec<Value<'c>>>> {
        use Elementwise::*;
        let Some(op) = op.view::<RoundOp>() else { return Ok(None) };
        let map = |function, inputs: &[_]| {
            MapOp::build(b, inputs, function, unknown(b.context())).result()
        };
        let down = |x| map(Floor, &[x]);
        let (x, up) = (op.input(), |x| map(Neg, &[down(map(Neg, &[x]))]));
        Ok(Some(vec![match op.direction() {
            Direction::Down => down(x),
            Direction::Up => up(x),
            Direction::Inward => {
                let is_negative = map(Lt, &[x, NumberOp::infer(b, 0.0)?.result()]);
                map(Where, &[is_negative, up(x), down(x)])
            }
        }]))
    }
    // ANCHOR_END: solution

    fn register(registry: Registry) -> Registry {
        registry.interface::<AnyInferShape, Model>()
    }
}
