//! Each op of `nn` against central differences: its gradient, the gradient of that, and its gradient
//! with every axis of 7 elements left dynamic.

use std::collections::BTreeSet;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Editor, Location, Module, Result, Shaped, print};
use mountain_goat_driver::{Chapter, Source};
use mountain_goat_runtime::Target;
use mountain_goat_tensor::DType::{F64, I64};
use nn::{Dim, IfOp, Net, Term, YieldOp, dims};

use super::{assert_slopes, call, noise};
use crate::support::emit;

const DYNAMIC: usize = 7;

type Model<'m> = &'m dyn for<'c> Fn(&[Term<'c>]) -> Result<Term<'c>>;

/// Gives the names of the ops that it has met.
#[track_caller]
fn check(shapes: &[&[usize]], model: Model) -> BTreeSet<String> {
    let mut dice = fastrand::Rng::with_seed(1);
    let inputs = Vec::from_iter(shapes.iter().map(|shape| noise(shape, &mut dice)));
    let compile = |chapter: Chapter, text: &str| {
        let compiled =
            chapter.compile(&Source::new("m.mlir", text).unwrap(), "main", &Target::default());
        compiled.unwrap_or_else(|error| panic!("{error}\n{text}"))
    };
    let first = write(shapes, false, model);
    let mut texts = vec![emit(&ch14::onnx::chapter(), &first, "differentiated").unwrap(), first];
    texts.extend(shapes.concat().contains(&DYNAMIC).then(|| write(shapes, true, model)));
    for text in texts.iter().rev() {
        let gradients = call(&compile(ch14::onnx::chapter(), text), &inputs);
        assert_eq!(gradients.len(), inputs.len());
        assert_slopes(text, (&compile(ch09::chapter(), text), &inputs), &gradients, 200);
    }
    let words = texts[1..].iter().flat_map(|text| text.split_whitespace());
    words.filter(|word| word.starts_with("nn.")).map(str::to_owned).collect()
}

/// Each element of the model's result goes through a function of its own.
fn write(shapes: &[&[usize]], is_dynamic: bool, model: Model) -> String {
    let context = ch14::registry().context();
    context.get_or_load_dialect("nn");
    context.get_or_load_dialect("func");
    let mut module = Module::new(Location::unknown(&context));
    let editor = Editor::new(&mut module);
    let size =
        |&size: &usize| if is_dynamic && size == DYNAMIC { Dim::named("n") } else { size.into() };
    let r#type = |shape: &&[usize]| {
        *Net(editor.append()).tensor_type(F64, &Vec::from_iter(shape.iter().map(size))).unwrap()
    };
    let made = editor.append().public_function(
        "main",
        &Vec::from_iter(shapes.iter().map(r#type)),
        |b, inputs| {
            let y = model(&Vec::from_iter(inputs.iter().map(|&it| Net(*b).term(Shaped::new(it)))))?;
            let phases = y.net.iota(y.count())?.cast(F64)?.reshape(&y.sizes())?;
            y.add(phases)?.apply("sin").map(|it| vec![*it.value])
        },
    );
    made.unwrap();
    drop(editor);
    print(&module)
}

/// All of them as one row.
fn joined<'c>(all: impl IntoIterator<Item = Result<Term<'c>>>) -> Result<Term<'c>> {
    let rows = all.into_iter().map(|it| it.and_then(|it| it.reshape(&[it.count()])));
    let rows: Vec<_> = rows.collect::<Result<_>>()?;
    rows[0].net.concat(&rows, 0)
}

#[test]
fn every_function_of_elements() {
    let anywhere = [
        "abs", "acos", "asin", "atan", "cos", "cosh", "erf", "exp", "neg", "sin", "sinh", "tan",
        "tanh",
    ];
    check(&[&[7]], &|x| joined(anywhere.map(|name| x[0].apply(name))));
    check(&[&[7]], &|x| joined(["log", "sqrt"].map(|name| x[0].add(1.1)?.apply(name))));
    check(&[&[7]], &|x| {
        joined(["ceil", "floor", "round"].map(|name| x[0].mul(3.0)?.apply(name)?.mul(x[0])))
    });
    check(&[&[7], &[7]], &|x| {
        let both = |name| x[0].net.map(name, &[x[0].mul(4.0)?, x[1].add(1.5)?]);
        joined(["add", "sub", "mul", "scale", "div", "rem", "max", "min"].map(both))
    });
    check(&[&[7], &[7]], &|x| {
        let power = |base, exponent| x[0].net.map("pow", &[base, exponent]);
        let three = x[0].net.number(F64, nn::Number::Float(3.0))?;
        joined([
            power(x[0].add(1.5)?, x[1]),
            power(x[0], three),
            x[0].less(x[1])?.select(x[0], x[1].mul(x[1])?),
        ])
    });
}

#[test]
fn every_other_op() {
    let mut met = moves();
    met.extend([reductions(), picks(), regions()].into_iter().flatten());
    met.extend(check(&[&[2, 7, 3], &[2, 3, 4]], &|x| x[0].matmul(x[1])));
    met.extend(check(&[&[7, 2, 3], &[3, 4]], &|x| {
        x[0].matmul(x[1].broadcast(&dims![x[0].sizes()[0], 3, 4])?)
    }));
    // The first two have tests of their own, and the others give no floats.
    let others = ["nn.conv", "nn.windows", "nn.index", "nn.sizes", "nn.expect"];
    for name in nn::AnyOp::NAMES.iter().filter(|name| !others.contains(name)) {
        assert!(met.contains(*name), "no case has `{name}`");
    }
}

fn moves() -> BTreeSet<String> {
    let mut met = check(&[&[3, 1], &[7, 1, 2], &[]], &|x| x[0].mul(x[1])?.add(x[2]));
    met.extend(check(&[&[2, 7, 3]], &|x| {
        let (x, length) = (x[0], x[0].sizes()[1]);
        joined([
            x.transpose(vec![2, 0, 1]),
            x.reverse([0, 2]),
            x.slice(1, 1, 2, length / 2)?.slice(2, 1, 1, 2),
            x.slice(1, length - 4, 3, 2),
            x.slice(2, 0, 1, 0),
        ])
    }));
    met.extend(check(&[&[7, 3], &[], &[7, 2]], &|x| {
        joined([
            x[0].pad(&[dims![1, 0], dims![2, 3]], x[1]),
            x[0].net.concat(&[x[2], x[0], x[2]], 1),
        ])
    }));
    met.extend(check(&[&[3, 7], &[1, 2]], &|x| {
        let last = x[0].net.number(I64, nn::Number::Integer(-1))?;
        x[0].insert(x[1], &dims![0, x[0].sizes()[1] - 4], vec![1, 2], &[(0, last)])
    }));
    met
}

fn reductions() -> BTreeSet<String> {
    check(&[&[2, 7, 3]], &|x| {
        let ways: [(&[usize], _); 4] =
            [(&[1], true), (&[0, 2], false), (&[0, 1, 2], false), (&[], false)];
        joined(
            ["add", "max", "min"]
                .iter()
                .flat_map(|it| ways.map(|(axes, keep)| x[0].reduce(it, axes, keep))),
        )
    })
}

fn picks() -> BTreeSet<String> {
    let mut met = check(&[&[3, 7, 3]], &|x| {
        let (x, twice) = (x[0], x[0].net.integers([2, -1, 0, 2])?.reshape(&[2, 2])?);
        let row = x.reshape(&[x.count()])?;
        let largest = row.gather(row.reshape(&dims![1, x.count()])?.top("max", 3.into())?, 0);
        joined([x.gather(twice, 0), x.gather(twice, 1), x.gather(twice, 2), largest])
    });
    met.extend(check(&[&[7, 2], &[5, 2]], &|x| {
        let rows = x[0].net.integers([1, -1, 1, 4, 1])?;
        let with_zeros = x[1]
            .mul(x[1].net.integers([0, 1, 1, 0, 1, 1, 1, 1, 1, 0])?.cast(F64)?.reshape(&[5, 2])?)?;
        let each = ["replace", "add", "mul", "max", "min"]
            .map(|function| x[0].scatter(function, rows, x[1]));
        joined(each.into_iter().chain([x[0].scatter("mul", rows, with_zeros)]))
    }));
    met
}

fn regions() -> BTreeSet<String> {
    let mut met = BTreeSet::new();
    for backwards in [false, true] {
        met.extend(check(&[&[7, 2], &[2], &[2]], &|x| {
            let count = x[0].net.number(I64, nn::Number::Integer(0))?;
            let histories =
                x[0].scan(&[x[1], count, x[2].mul(0.0)?], backwards, |slice, states| {
                    let mixed = states[0].mul(x[2])?.add(slice)?.apply("tanh")?;
                    Ok(vec![
                        mixed,
                        states[1].add(1.0)?,
                        states[2].add(states[0].mul(states[1].cast(F64)?)?)?,
                    ])
                })?;
            joined([Ok(histories[0]), Ok(histories[2])])
        }));
        met.extend(check(&[&[7], &[7]], &|x| {
            let [low, high] = [x[0], x[1]].map(|it| it.reduce("max", &[0], false).unwrap());
            let condition = if backwards { low.less(high)? } else { high.less(low)? };
            let op = IfOp::build(&x[0].net.0, condition.value, &[x[0].value.r#type()], &[], &[]);
            for (region, factor) in op.regions().into_iter().zip(x) {
                let (b, _) = x[0].net.0.inside_region(region);
                YieldOp::build(&b, &[*Net(b).term(x[0].value).mul(*factor)?.value]);
            }
            x[0].net.term(Shaped::new(op.result(0))).add(x[1])
        }));
    }
    met
}

#[test]
fn an_axis_that_turns_out_to_have_one_element() {
    let text = r#"func.func @main(%x: tensor<?xf64, "m">, %y: tensor<?xf64, "n">) -> tensor<?xf64, "n"> {
        %wide = nn.broadcast %x : (tensor<?xf64, "m">) -> tensor<?xf64, "n">
        %z = nn.map "mul" %wide, %y : (tensor<?xf64, "n">, tensor<?xf64, "n">) -> tensor<?xf64, "n">
        return %z : tensor<?xf64, "n">
    }"#;
    let shell = crate::support::Shell::new();
    let gradients = |x| {
        shell
            .write("m.mlir", text)
            .stdout(&format!("ch14 m.mlir --grad --input {x} --input [1,2,3]"))
    };
    assert_eq!(gradients("[5]"), "[6]\n[5, 5, 5]\n");
    assert_eq!(gradients("[5,6,7]"), "[1, 2, 3]\n[5, 6, 7]\n");
}

/// The sizes of the input, those of a window, its strides and its dilations.
type Window = (&'static [usize], &'static [usize], &'static [i64], &'static [i64]);

#[rustfmt::skip]
const WINDOWS: &[Window] = &[
    (&[7], &[3], &[1], &[1]),
    (&[7], &[2], &[3], &[1]),
    (&[6, 4], &[2, 2], &[2, 2], &[1, 1]),
    (&[7, 8], &[3, 3], &[2, 2], &[1, 1]),
    (&[7, 9], &[2, 3], &[1, 2], &[3, 2]),
    (&[9, 7], &[3, 1], &[3, 2], &[2, 5]),
    (&[3, 4], &[3, 2], &[1, 1 << 30], &[1, 2]),
    (&[3, 4, 7], &[2, 1, 3], &[1, 2, 2], &[1, 1, 1]),
];

#[test]
fn pooling() {
    for &(image, window, strides, dilations) in WINDOWS {
        check(&[&[&[2], image].concat()], &|x| {
            let taps = x[0].windows(window, strides, dilations)?;
            let axes = Vec::from_iter(x[0].rank()..taps.rank());
            joined([
                Ok(taps),
                taps.reduce("max", &axes, false),
                taps.reduce("min", &axes[..1], true),
            ])
        });
    }
}

#[test]
fn convolution() {
    // The groups, and the inputs and outputs of each.
    let channels = [(1, 2, 3), (2, 2, 3), (3, 1, 1), (2, 1, 2), (1, 1, 1)].into_iter().cycle();
    for (&(image, window, strides, dilations), (groups, inputs, outputs)) in
        WINDOWS.iter().zip(channels)
    {
        let batch = if image.contains(&DYNAMIC) { 2 } else { DYNAMIC };
        let shapes = [
            [&[batch, groups * inputs], image].concat(),
            [&[groups * outputs, inputs], window].concat(),
        ];
        check(&[&shapes[0], &shapes[1]], &|x| x[0].conv(x[1], strides, dilations));
    }
}
