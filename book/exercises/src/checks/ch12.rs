//! Chapter 12: a builtin, a statement and an attribute for Toy.

use mountain_goat_bridge::{Editor, print};
use mountain_goat_driver::Source;
use mountain_goat_runtime::{OptLevel, Tensor};

use super::require;
use crate::program::{explain, program_file};
use crate::toy::{Extension, chapter, language};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "diagonal",
        chapter: 12,
        files: &["diagonal.rs"],
        attempt: diagonal::<starters::diagonal::Diagonal>,
        solution: diagonal::<solutions::diagonal::Diagonal>,
    },
    Exercise {
        name: "repeat",
        chapter: 12,
        files: &["repeat.rs"],
        attempt: repeat::<starters::repeat::Repeat>,
        solution: repeat::<solutions::repeat::Repeat>,
    },
    Exercise {
        name: "round",
        chapter: 12,
        files: &["My.td", "round.rs"],
        attempt: round::<starters::round::Round>,
        solution: round::<solutions::round::Round>,
    },
];

fn diagonal<E: Extension>() -> Verdict {
    check::<E>(program_file!("diagonal.toy"), &["kid.diagonal"], "[1, 5]; [1, 5]; 0.6")?;
    let grows =
        "def main() { var v = f32([1, 2]); for i in 0..1 { v = diagonal([v, v]) / 3; } return v; }";
    check::<E>(("<f32>", grows), &[], "[0.33333334, 0.6666667]")?;
    for wrong in ["[1, 2]", "[[[1]]]"] {
        let text = format!("def main() {{ return diagonal({wrong}); }}");
        let complaint = check::<E>(("<wrong>", &text), &[], "").err().unwrap_or_default();
        require!(
            complaint.contains("error: `diagonal` "),
            "`diagonal({wrong})` should be an error of your rule, since that is no matrix."
        );
    }
    Ok(())
}

fn repeat<E: Extension>() -> Verdict {
    check::<E>(program_file!("repeat.toy"), &["kid.repeat"], "55; 89; [32, 243]")?;
    let never =
        "def main() { var s = 1; repeat 0 { s = 5; } repeat s + 1 { s = s * f32(3); } return s; }";
    check::<E>(("<counts>", never), &[], "9")
}

fn round<E: Extension>() -> Verdict {
    let ops = [".round down %", ".round up %", ".round inward %"];
    check::<E>(program_file!("round.toy"), &ops, "[-2, 2, 2]; [-1, 2, 3]; [-1, 2, 2]")
}

/// A program's first stage must have some text, and its `main` must return some results.
fn check<E: Extension>((path, text): (&str, &str), ops: &[&str], expected: &str) -> Verdict {
    let (chapter, language) = (chapter::<E>(), language::<E>());
    let (context, source) =
        (chapter.context(), Source::new(path, text).map_err(|it| it.to_string())?);
    let failing = |what, error| explain(what, &error, &source);

    let tree = ch12::parse(&source, &language);
    let imported = tree.and_then(|tree| ch12::import(&context, &tree, &language));
    let mut module = imported.map_err(|error| failing("The importer fails", error))?;
    for op in ops {
        require!(
            print(&module).contains(op),
            "The stage `toy` should have `{op}`:\n{}",
            print(&module)
        );
    }
    let specialized = ch12::specialize(&Editor::new(&mut module), "main", None);
    let results = specialized
        .and_then(|()| chapter.compile_module(module, "main", &OptLevel::O0.into()))
        .and_then(|main| main.call(&[]))
        .map_err(|error| failing("The program fails", error))?;
    let results = Vec::from_iter(results.iter().map(Tensor::to_string)).join("; ");
    require!(
        results == expected,
        "{path} is wrong.\n  expected  {expected}\n  but got   {results}"
    );
    Ok(())
}
