//! Algebraic identities, as patterns for the greedy driver. `Identities.pdll` has the same ones.
//!
//! Upstream moves a constant to the right of a `Commutative` op, so no pattern looks on the left.
//! None is about floats, where even `x + 0` is not `x` if that is `-0`.

use ch11::bril::{
    self, AddOp, AndOp, DivOp, GeOp, GtOp, LeOp, LtOp, MulOp, NotOp, OrOp, SubOp, constant,
    literal_of,
};
use ch11::syntax::Literal::{self, Bool, Int};
use mountain_goat_bridge::melior::ir::attribute::IntegerAttribute;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    AttributeValue, Builder, Dialect, Editor, Matched, Op, Pass, PassOption, Patterns, Pdll,
    Result, Value, View, include_pdll,
};

/// `--apply-identities`
pub struct ApplyIdentities;

// ANCHOR: pass
impl Pass for ApplyIdentities {
    const NAME: &str = "apply-identities";
    const DESCRIPTION: &str = "Simplify integer and Boolean expressions";
    const CREATES: &[Dialect] = &[bril::DIALECT];
    const OPTIONS: &[PassOption] = &[PassOption::new("pdll", "false", "Use the patterns in PDLL")];

    fn run(module: &mut Editor) -> Result {
        let patterns =
            if module.option("pdll")? { Patterns::new().pdll(in_pdll()) } else { in_rust() };
        module.apply_greedily(&patterns)
    }
}

fn in_rust() -> Patterns {
    Patterns::new()
        .pattern::<AddOp>(1, add_zero)
        .pattern::<AddOp>(1, add_constants)
        .pattern::<SubOp>(1, sub_added)
        .pattern::<NotOp>(1, not_less)
        // ANCHOR_END: pass
        .pattern::<SubOp>(1, sub_zero)
        .pattern::<MulOp>(1, mul_one)
        .pattern::<DivOp>(1, div_one)
        .pattern::<AndOp>(1, and_true)
        .pattern::<OrOp>(1, or_false)
        .pattern::<MulOp>(1, mul_zero)
        .pattern::<SubOp>(1, sub_self)
        .pattern::<NotOp>(1, not_not)
        .pattern::<NotOp>(1, not_at_most)
        .pattern::<GtOp>(1, greater)
        .pattern::<GeOp>(1, at_least)
}

// ANCHOR: simple
/// The values that replace an op's results, or `None` if the pattern does not match.
pub type Rewritten<'c> = Result<Option<Vec<Value<'c>>>>;

/// `x + 0` is `x`.
fn add_zero<'c>(_: &Builder<'c>, add: AddOp<'c>) -> Rewritten<'c> {
    Ok(is(add.y(), Int(0)).then(|| vec![add.x()]))
}

/// `(x + y) - y` is `x`, even if the sum wraps around.
fn sub_added<'c>(_: &Builder<'c>, sub: SubOp<'c>) -> Rewritten<'c> {
    Ok(made_by::<AddOp>(sub.x()).filter(|add| add.y() == sub.y()).map(|add| vec![add.x()]))
}

/// `not (x < y)` is `y <= x`.
fn not_less<'c>(b: &Builder<'c>, not: NotOp<'c>) -> Rewritten<'c> {
    Ok(made_by::<LtOp>(not.x()).map(|less| swapped(b, "bril.le", *less)))
}
// ANCHOR_END: simple

// ANCHOR: constants
/// `(x + 1) + 2` is `x + 3`. That saves an op only if nothing else needs `x + 1`.
fn add_constants<'c>(b: &Builder<'c>, outer: AddOp<'c>) -> Rewritten<'c> {
    let Some(inner) = made_by::<AddOp>(outer.x()) else { return Ok(None) };
    let (Some(Int(first)), Some(Int(second))) = (literal_of(inner.y()), literal_of(outer.y()))
    else {
        return Ok(None);
    };
    let sum = || b.binary("bril.add", inner.x(), constant(b, Int(first.wrapping_add(second))));
    Ok((inner.result().users().len() == 1).then(|| vec![sum()]))
}
// ANCHOR_END: constants

fn sub_zero<'c>(_: &Builder<'c>, sub: SubOp<'c>) -> Rewritten<'c> {
    Ok(is(sub.y(), Int(0)).then(|| vec![sub.x()]))
}

fn mul_one<'c>(_: &Builder<'c>, mul: MulOp<'c>) -> Rewritten<'c> {
    Ok(is(mul.y(), Int(1)).then(|| vec![mul.x()]))
}

fn div_one<'c>(_: &Builder<'c>, div: DivOp<'c>) -> Rewritten<'c> {
    Ok(is(div.y(), Int(1)).then(|| vec![div.x()]))
}

fn and_true<'c>(_: &Builder<'c>, and: AndOp<'c>) -> Rewritten<'c> {
    Ok(is(and.y(), Bool(true)).then(|| vec![and.x()]))
}

fn or_false<'c>(_: &Builder<'c>, or: OrOp<'c>) -> Rewritten<'c> {
    Ok(is(or.y(), Bool(false)).then(|| vec![or.x()]))
}

fn mul_zero<'c>(_: &Builder<'c>, mul: MulOp<'c>) -> Rewritten<'c> {
    Ok(is(mul.y(), Int(0)).then(|| vec![mul.y()]))
}

fn sub_self<'c>(b: &Builder<'c>, sub: SubOp<'c>) -> Rewritten<'c> {
    Ok((sub.x() == sub.y()).then(|| vec![constant(b, Int(0))]))
}

fn not_not<'c>(_: &Builder<'c>, not: NotOp<'c>) -> Rewritten<'c> {
    Ok(made_by::<NotOp>(not.x()).map(|inner| vec![inner.x()]))
}

fn not_at_most<'c>(b: &Builder<'c>, not: NotOp<'c>) -> Rewritten<'c> {
    Ok(made_by::<LeOp>(not.x()).map(|at_most| swapped(b, "bril.lt", *at_most)))
}

/// This one and the next save nothing. They leave one way to say a thing, for CSE and other patterns.
fn greater<'c>(b: &Builder<'c>, greater: GtOp<'c>) -> Rewritten<'c> {
    Ok(Some(swapped(b, "bril.lt", *greater)))
}

fn at_least<'c>(b: &Builder<'c>, at_least: GeOp<'c>) -> Rewritten<'c> {
    Ok(Some(swapped(b, "bril.le", *at_least)))
}

pub fn is(value: Value, literal: Literal) -> bool {
    literal_of(value) == Some(literal)
}

pub fn made_by<'c, V: View<'c>>(value: Value<'c>) -> Option<V> {
    value.defining_op()?.view()
}

/// A comparison of another's operands, the other way round.
fn swapped<'c>(b: &Builder<'c>, name: &str, other: Op<'c>) -> Vec<Value<'c>> {
    vec![b.op(name).operands(other.operands().rev()).value(b.integer_type(1))]
}

// ANCHOR: natives
fn in_pdll() -> Pdll {
    include_pdll!("Identities")
        .constraint("IsUsedOnce", |all| matches!(all, [Matched::Value(x)] if x.users().len() == 1))
        .helper("IsInt", |all| {
            let [Matched::Value(x)] = *all else { return None };
            Some(Matched::Attribute(made_by::<bril::ConstOp>(x)?.value()))
        })
        .helper("Sum", |all| {
            let [Matched::Attribute(a), Matched::Attribute(b)] = *all else { return None };
            let sum = i64::from_attribute(a)?.wrapping_add(i64::from_attribute(b)?);
            Some(Matched::Attribute(IntegerAttribute::new(a.r#type(), sum).into()))
        })
}
// ANCHOR_END: natives
