//! Chapter 12's compiler, with something that an exercise adds to the language.

use std::iter::zip;
use std::marker::PhantomData;

use ch09::nn::Dim;
use ch12::Language;
use ch12::toy::{Array, ReshapeOp, SliceAttr, SubscriptOp, cast, types, unknown};
use mountain_goat_bridge::{
    Attribute, AttributeValue, Builder, Dialect, Editor, Op, Pass, Registry, Result, Value,
};
use mountain_goat_driver::{Chapter, FrontEnd, Stage};

use crate::dialects::{kid, my};

// ANCHOR: extension
/// What an exercise adds to Toy.
pub trait Extension: 'static {
    /// Adds builtins and statements.
    fn extend(language: &mut Language);

    /// Attaches interfaces to ops.
    fn register(registry: Registry) -> Registry {
        registry
    }

    /// Gets each op once shapes are known, and may give `toy` ops in its place. Inference runs again
    /// afterwards, so their types may be unknown.
    fn lower<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Option<Vec<Value<'c>>>>;
}
// ANCHOR_END: extension

pub fn language<E: Extension>() -> Language {
    let mut language = Language::default();
    language.dialects.extend([kid::DIALECT, my::DIALECT]);
    E::extend(&mut language);
    language
}

pub fn chapter<E: Extension>() -> Chapter {
    let mut stages = ch12::chapter().pipeline().clone();
    let place = |name| stages.iter().position(|stage| stage.name == name).expect("ch12 has it");
    let (first, inferred) = (place("toy"), place("inferred"));
    // Its check would refuse a new op that lacks `InferShape`.
    stages[first].passes = "";
    let passes = "lower-extension, infer-shapes, symbol-dce";
    stages.insert(inferred + 1, Stage::new("lowered", "with only toy ops", passes));

    let registry = ch12::registry().dialect(kid::DIALECT).dialect(my::DIALECT).pass::<Lower<E>>();
    Chapter::new("exercises toy", "Chapter 12, with your addition", E::register(registry), stages)
        .reading(FrontEnd {
            read: |request| ch12::read(request, language::<E>()),
            ..ch12::FRONT_END
        })
        .calling(ch12::choose_entry)
}

struct Lower<E>(PhantomData<E>);

impl<E: Extension> Pass for Lower<E> {
    const NAME: &str = "lower-extension";
    const DESCRIPTION: &str = "Replace an exercise's ops with toy ops";
    const CREATES: &[Dialect] = &[ch12::toy::DIALECT];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| {
            let (old, as_before) = (types(op.results()), |(new, old)| cast(b, new, old));
            Ok(E::lower(b, op)?.map(|values| zip(values, old).map(as_before).collect()))
        })
    }
}

/// In row-major order, the next element of a diagonal is a row and one element further on.
pub fn lower_diagonal<'c>(b: &Builder<'c>, op: kid::DiagonalOp<'c>) -> Result<Vec<Value<'c>>> {
    let number = |size: Dim| size.known().expect("the exercises have no dynamic sizes") as i64;
    let (context, count) = (b.context(), number(Array::of(op.result())?.count()));
    let step = Array::of(op.matrix())?.shape.last().map_or(1, |&columns| number(columns) + 1);
    let flat = ReshapeOp::build(b, op.matrix(), vec![-1], unknown(context)).result();
    let slice: Attribute = SliceAttr::new(context, None, Some(count * step), Some(step)).into();
    let subscripts = vec![slice].into_attribute(context);
    Ok(vec![SubscriptOp::build(b, flat, &[], subscripts, unknown(context)).result()])
}
