//! Chapter 15: an update that copies nothing, and weights of four bits.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Editor, Op, Result, Size};
use mountain_goat_driver::{Source, donate};
use mountain_goat_runtime::{DType, Target, Tensor, TensorType, jit_function};

use super::require;
use crate::program::explain;
use crate::{Exercise, Verdict};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "no-copy",
        chapter: 15,
        files: &["no_copy.toy"],
        attempt: || no_copy(include_str!("../starters/no_copy.toy")),
        solution: || no_copy(include_str!("../solutions/no_copy.toy")),
    },
    Exercise {
        name: "nibbles",
        chapter: 15,
        files: &["nibbles.toy"],
        attempt: || nibbles(include_str!("../starters/nibbles.toy")),
        solution: || nibbles(include_str!("../solutions/nibbles.toy")),
    },
];

/// Does something with the text of a starter, and words its error for the reader.
fn with_source<T>(file: &str, text: &str, action: impl FnOnce(&Source) -> Result<T>) -> Verdict<T> {
    let source = Source::new(format!("book/exercises/src/starters/{file}"), text)
        .map_err(|error| error.to_string())?;
    action(&source).map_err(|error| explain("The program fails", &error, &source))
}

pub fn no_copy(text: &str) -> Verdict {
    let (copies, [cache, change]) = with_source("no_copy.toy", text, |source| {
        let chapter = ch15::chapter();
        let context = chapter.context();
        let mut module =
            ch12::import(&context, &ch12::parse(source, &ch15::language())?, &ch15::language())?;
        ch12::specialize(&Editor::new(&mut module), "replace", None)?;
        let (mut program, entry) = chapter.start_call(module, "replace", &Target::default())?;
        let entry = donate(&mut program, entry, &["0".into()])?;
        program.advance_to("bufferized")?;
        let makes_cache = |op: &Op| {
            op.name() == "memref.alloc" && op.result(0).r#type().to_string().contains("000x")
        };
        let copies = Op::root(program.module()).descendants().iter().any(makes_cache);
        program.finish()?;

        let (row, place) =
            (Tensor::from(vec![100.0, 200.0, 300.0, 400.0]), Tensor::from(vec![2.0]));
        let mut results =
            [Tensor::from_fn(&[1000, 4], |i| i as f64)?, Tensor::zeros(DType::F64, &[4])?];
        let function = jit_function(program.module(), &entry, &Target::default())?;
        function.call_donating(
            &[row.view(), place.view()],
            &mut results.each_mut().map(Tensor::view_mut),
        )?;
        Ok((copies, results))
    })?;
    let expected = (0..4000).map(|i| if i / 4 == 2 { 100 * (i % 4 + 1) } else { i });
    require!(
        cache.numbers().map(|it| it.as_f64()).eq(expected.map(f64::from)),
        "The cache should have the new row, and all its other rows as before."
    );
    require!(
        change.to_string() == "[92, 191, 290, 389]",
        "The change should be [92, 191, 290, 389], but is {change}."
    );
    require!(!copies, "The results are right, but the whole cache is copied on the way.");
    Ok(())
}

pub fn nibbles(text: &str) -> Verdict {
    let types = [DType::I8, DType::F32].map(|dtype| TensorType::new(dtype, vec![Size::Dynamic]));
    let compiler = (&ch15::chapter(), &ch15::language());
    let dot = with_source("nibbles.toy", text, |source| {
        ch12::compile_in(compiler, source, "dot", &types, &Target::default())
    })?;
    for weights in [&[3_i8, 5][..], &[-8, -8, 7, 7], &[-1, 0, 0, -1, -3, 6]] {
        let packed = Tensor::from(Vec::from_iter(
            weights.chunks(2).map(|pair| 16 * pair[0] + (pair[1] + 8)),
        ));
        let x = Vec::from_iter((0..weights.len()).map(|i| (1 << i) as f32));
        let expected: f32 = weights.iter().zip(&x).map(|(&weight, x)| f32::from(weight) * x).sum();
        let results = with_source("nibbles.toy", text, |_| {
            dot.call(&[packed.view(), Tensor::from(x.clone()).view()])
        })?;
        let found = Vec::from_iter(results.iter().map(Tensor::to_string)).join(", ");
        require!(
            found == expected.to_string(),
            "The weights {weights:?} are packed as {packed}. With {x:?} they should give {expected}, and not {found}."
        );
    }
    Ok(())
}
