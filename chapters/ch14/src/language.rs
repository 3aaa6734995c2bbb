//! What the chapter adds to Toy: `grad` and its kin, and the builtins of a network.

mod builtins;
mod lower;
mod random;
mod shapes;

use ch12::toy::unknown;
use ch12::{Callee, Language, Transform, Typed};
use mountain_goat_bridge::{Builder, Result, bail, ensure};

use crate::train::{self, GradientOp, VariableOp};
pub use lower::ConvertTrainToNn;

/// Toy, with all that.
pub fn language() -> Language {
    let mut language = Language::default();
    language.dialects.push(train::DIALECT);
    language.builtins.extend(builtins::ALL.iter().cloned());
    language.transforms.extend(TRANSFORMS.iter().cloned());
    language
}

// ANCHOR: grad
const TRANSFORMS: &[Transform] = &[
    Transform::new("grad", |b, f, arguments| Ok(value_and_grad(b, f, arguments)?.1)),
    Transform::new("value_and_grad", |b, f, arguments| {
        let (value, grad) = value_and_grad(b, f, arguments)?;
        Typed::record(b, &[("value", value), ("grad", grad)])
    }),
    Transform::new("each", each),
];

/// Calls `f` with a variable for each tensor of the first argument, and asks for a gradient by each.
fn value_and_grad<'c>(
    b: &Builder<'c>,
    f: Callee<'_, 'c>,
    arguments: &[Typed<'c>],
) -> Result<(Typed<'c>, Typed<'c>)> {
    let [first, others @ ..] = arguments else { bail!("needs an argument to differentiate by") };
    let variable = |tensor| VariableOp::build(b, tensor, unknown(b.context())).result();
    let variables = Vec::from_iter(first.tensors(b).into_iter().map(variable));

    let value = f(&[&[first.with_tensors(b, variables.clone())], others].concat())?;
    let Some(output) = value.as_tensor() else { bail!("needs a function that returns no struct") };

    let gradient = |variable| GradientOp::build(b, output, variable, unknown(b.context())).result();
    Ok((value, first.with_tensors(b, variables.into_iter().map(gradient))))
}
// ANCHOR_END: grad

/// Calls `f` once for each tensor in a struct. Other structs go along in step, and a tensor goes to every call.
fn each<'c>(b: &Builder<'c>, f: Callee<'_, 'c>, arguments: &[Typed<'c>]) -> Result<Typed<'c>> {
    let mut structs = arguments.iter().filter(|argument| argument.as_tensor().is_none());
    let Some(first) = structs.next() else { return f(arguments) };
    ensure!(
        structs.all(|other| other.fits(first) || first.fits(other)),
        "needs structs of one kind"
    );

    let tensors = Vec::from_iter(arguments.iter().map(|argument| argument.tensors(b)));
    let call = |field: usize| {
        let fields = tensors.iter().map(|all| Typed::tensor(all[field % all.len()]));
        let Some(result) = f(&Vec::from_iter(fields))?.as_tensor() else {
            bail!("needs a function that returns no struct");
        };
        Ok(result)
    };
    let count = tensors.iter().map(Vec::len).max().unwrap_or(0);
    Ok(first.with_tensors(b, (0..count).map(call).collect::<Result<Vec<_>>>()?))
}
