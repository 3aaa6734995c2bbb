//! Damaged programs. Each must give a module, or errors that point into it. `TOY_ROUNDS` tries more.

use ch12::{Language, syntax};
use fastrand::Rng;
use mountain_goat_bridge::{Editor, Error, Module, Result, run_passes};

use super::writer;
use crate::support::{Example, setting};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "def", "struct", "var", "return", "for", "in", "if", "else", "while", "main", "Pair", "print", "sum",
    "reshape", "size", "i32", "f32", "v1", "x", "(", ")", "[", "]", "{", "}", "<", ">", ">=", ",", ";", ":", ".",
    "..", "=", "-", "@", "!", "0", "-1", "1e999", "0.5", "4294967296", "9007199254740992", "[]", "#", "\n", "山", "\u{a0}", "\"",
];

#[test]
fn damaged_programs_are_compiled_or_refused_with_a_place() {
    let examples = ["attention", "heat", "power"]
        .map(|it| Example::read(&format!("shared/examples/toy/{it}.toy")));
    let (chapter, mut reached) = (ch12::chapter(), [0; 3]);
    let context = chapter.context();
    for seed in 0..u64::from(setting("TOY_ROUNDS", 4_000)) {
        let mut random = Rng::with_seed(seed);
        let original = examples
            .get(random.usize(..4))
            .map_or_else(|| writer::program(seed), |it| it.text.clone());
        let text = damage(&original, &mut random);
        let check = |error: &Error| {
            let line = error
                .place
                .as_ref()
                .and_then(|it| Some((text.split('\n').nth(it.line - 1)?, it.column)));
            let is_inside = line.is_some_and(|(line, column)| line.is_char_boundary(column - 1));
            let is_ours = !error.message.contains("panic") && !error.message.contains("' op ");
            assert!(is_inside && is_ours, "seed {seed}: {error}\n{text}");
        };
        match syntax::parse("f.toy", &text, &[]) {
            Err(errors) => {
                errors.iter().for_each(check);
                reached[0] += 1;
            }
            Ok(program) => {
                assert_eq!(
                    program.to_string().is_empty(),
                    program.functions.is_empty() && program.structs.is_empty()
                );
                let outcome =
                    ch12::import(&context, &program, &Language::default()).and_then(lower);
                reached[1 + usize::from(outcome.inspect_err(check).is_ok())] += 1;
            }
        }
    }
    assert!(reached.iter().all(|&count| count > 100), "{reached:?}");
}

fn lower(mut module: Module) -> Result {
    let editor = Editor::new(&mut module);
    for function in editor.root().find_all::<ch12::toy::FuncOp>() {
        if function.sym_name() != "main" {
            editor.set_attribute(*function, "sym_visibility", "private".to_owned());
        }
    }
    drop(editor);
    ch12::STAGES[1..].iter().try_for_each(|stage| run_passes(&mut module, stage.passes))
}

/// Removes, repeats or replaces a few words and signs.
fn damage(text: &str, random: &mut Rng) -> String {
    let is_in_word = |c: char| c.is_alphanumeric();
    let words = text.split_inclusive(|c| !is_in_word(c));
    let mut pieces =
        Vec::from_iter(words.flat_map(|it| {
            <[_; 2]>::from(it.split_at(it.trim_end_matches(|c| !is_in_word(c)).len()))
        }));
    pieces.retain(|piece| !piece.is_empty());
    for _ in 0..random.usize(1..3) {
        let (at, other) = (random.usize(..pieces.len()), pieces[random.usize(..pieces.len())]);
        let is_like = |piece: &&str| {
            piece.starts_with(char::is_numeric) == pieces[at].starts_with(char::is_numeric)
        };
        match random.usize(..5) {
            0 => _ = pieces.remove(at),
            1 => pieces.insert(at, other),
            2 => pieces[at] = other,
            3 => {
                pieces[at] =
                    random.choice(Vec::from_iter(PIECES.iter().copied().filter(is_like))).unwrap()
            }
            _ => pieces.insert(at, random.choice(PIECES).unwrap()),
        }
    }
    pieces.concat()
}
