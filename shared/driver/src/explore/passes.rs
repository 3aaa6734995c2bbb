//! `opt --explore`: a pane for each pass of any pipeline.
//!
//! The pipeline is taken apart, and [`KeepPane`] runs after each piece. So a pass on functions has
//! been through all of them before the next begins.

use std::cell::RefCell;
use std::mem::take;
use std::sync::{Mutex, MutexGuard, PoisonError};

use mountain_goat_bridge::{Dialect, Editor, Opt, Pass, Result};
use mountain_goat_explorer::{Exploration, Language, Line, Listing};

use super::{limits, mlir_lines};
use crate::Source;

/// A pass has no other way out for what it finds.
static PANES: Mutex<Vec<Vec<Line>>> = Mutex::new(Vec::new());

/// `--keep-pane`
pub struct KeepPane;

impl Pass for KeepPane {
    const NAME: &str = "keep-pane";
    const DESCRIPTION: &str =
        "Keep the IR for the page of --explore, which adds this pass by itself";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        panes().push(mlir_lines(module.root()));
        Ok(())
    }
}

fn panes() -> MutexGuard<'static, Vec<Vec<Line>>> {
    PANES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What [`Opt::run`] gives, and the page.
pub fn run(opt: &Opt, source: &Source) -> ((Vec<u8>, bool), Exploration) {
    let passes = RefCell::new(Vec::new());
    let edit = |pipeline: &str| {
        let (root, inner) = nested(pipeline).unwrap_or((pipeline, ""));
        let singles = one_by_one(inner);
        let pieces: String =
            singles.iter().map(|pass| format!(",{pass},{}", KeepPane::NAME)).collect();
        let mut passes = passes.borrow_mut();
        passes.push(None);
        passes.extend(singles.into_iter().map(Some));
        format!("{root}({}{pieces})", KeepPane::NAME)
    };
    let outcome = opt.run_edited(source.name(), source.bytes(), Some(&edit));

    let mut stages = Vec::<Listing>::new();
    for (pass, lines) in passes.take().into_iter().zip(take(&mut *panes())) {
        let plain = pass.as_deref().map_or("input", name).to_owned();
        let mut names =
            [plain.clone()].into_iter().chain((2..).map(|count| format!("{plain}-{count}")));
        stages.push(Listing {
            name: names.find(|name| stages.iter().all(|it| it.name != *name)).unwrap_or(plain),
            summary: pass.map_or("as MLIR reads it".to_owned(), |pass| format!("after {pass}")),
            language: Language::Mlir,
            lines,
        });
    }
    limits::cut_long_stages(&mut stages);
    let text = source.text().unwrap_or_default().to_owned();
    (outcome, Exploration { title: source.name().to_owned(), source: text, stages })
}

/// `a,func.func(b,c)` is `a`, `func.func(b)` and `func.func(c)`.
fn one_by_one(pipeline: &str) -> Vec<String> {
    let apart = |element: &str| match nested(element) {
        Some((anchor, inner)) => {
            one_by_one(inner).iter().map(|it| format!("{anchor}({it})")).collect()
        }
        None => vec![element.to_owned()],
    };
    elements(pipeline).into_iter().flat_map(apart).collect()
}

/// The parts of `func.func(b,c)`.
fn nested(element: &str) -> Option<(&str, &str)> {
    element.trim().strip_suffix(')')?.split_once('(')
}

fn name(pass: &str) -> &str {
    nested(pass).map_or_else(|| pass.split('{').next().unwrap_or(pass), |(_, inner)| name(inner))
}

/// Splits at the commas that no bracket holds.
fn elements(pipeline: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
        character == ',' && depth == 0
    };
    pipeline.split(is_separator).map(str::trim).filter(|it| !it.is_empty()).collect()
}
