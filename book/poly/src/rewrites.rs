//! Patterns in three languages.

use mountain_goat_bridge::melior::ir::attribute::IntegerAttribute;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, PDL};
use mountain_goat_bridge::*;

use crate::*;

// ANCHOR: drr
impl PolyNatives for PolyDialect {
    fn is_zero(terms: TermsAttr) -> bool {
        terms.coefficients().iter().all(|&it| it == 0)
    }

    fn negated<'c>(b: &Builder<'c>, terms: TermsAttr<'c>) -> Result<TermsAttr<'c>> {
        let negated: Vec<_> = terms.coefficients().into_iter().map(i32::wrapping_neg).collect();
        TermsAttr::try_new(b.context(), &negated)
    }
}
// ANCHOR_END: drr

// ANCHOR: pass
pub struct Simplify;

impl Pass for Simplify {
    const NAME: &str = "simplify-poly";
    const DESCRIPTION: &str = "Add and evaluate constant polynomials, and halve by dividing";
    const CREATES: &[Dialect] = &[ARITH, DIALECT, PDL];
    const OPTIONS: &[PassOption] = &[PassOption::new("once", "false", "Visit each op only once")];

    fn run(module: &mut Editor) -> Result {
        let evaluate = include_pdll!("Evaluate")
            .constraint("IsLiteral", is_literal)
            .helper("ValueAt", value_at);
        let patterns =
            Patterns::new().pattern::<AddOp>(1, add_constants).group(DIVISIONS).pdll(evaluate);
        match module.option("once")? {
            true => module.apply_once(&patterns),
            false => module.apply_greedily(&patterns),
        }
    }
}

fn add_constants<'c>(b: &Builder<'c>, add: AddOp<'c>) -> Result<Option<Vec<Value<'c>>>> {
    let terms =
        |it: Value<'c>| Some(it.defining_op()?.view::<ConstantOp>()?.terms().coefficients());
    let Some((lhs, rhs)) = terms(add.lhs()).zip(terms(add.rhs())) else { return Ok(None) };
    let sums: Vec<_> = lhs.into_iter().zip(rhs).map(|(x, y)| x.wrapping_add(y)).collect();
    Ok(Some(vec![ConstantOp::infer(b, TermsAttr::new(b.context(), &sums))?.result()]))
}
// ANCHOR_END: pass

// ANCHOR: pdll
fn is_literal(arguments: &[Matched]) -> bool {
    matches!(arguments, &[Matched::Value(x)] if literal(x).is_some())
}

fn value_at<'c>(arguments: &[Matched<'c>]) -> Option<Matched<'c>> {
    let &[Matched::Attribute(terms), Matched::Value(x)] = arguments else { return None };
    let (coefficients, at) = (TermsAttr::of(terms)?.coefficients(), literal(x)?);
    let value =
        coefficients.into_iter().rfold(0, |sum: i32, it| sum.wrapping_mul(at).wrapping_add(it));
    Some(Matched::Attribute(IntegerAttribute::new(x.r#type(), value.into()).into()))
}
// ANCHOR_END: pdll

pub fn literal(value: Value) -> Option<i32> {
    let constant = value.defining_op().filter(|op| op.has(Trait::ConstantLike))?;
    constant.attribute::<i64>("value").map(|it| it as i32)
}
