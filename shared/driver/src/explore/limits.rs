//! Keeps the page of a large program small enough for a browser.

use mountain_goat_bridge::{Dense, Editor, Module, Op, duplicate};
use mountain_goat_explorer::{Line, Listing};

/// The page shows the elements of a constant that has no more bytes than this.
const MAX_CONSTANT_BYTES: usize = 4096;
/// The most lines in all of a page's stages together.
const MAX_LINES: usize = 60_000;

/// A line of MLIR, without the elements of a large constant. MLIR prints those in hexadecimal.
pub fn without_large_constant(line: &str) -> String {
    let parts = line
        .split_once("dense<\"0x")
        .and_then(|(before, rest)| Some((before, rest.split_once('"')?)));
    match parts {
        Some((before, (digits, after))) if digits.len() > 2 * MAX_CONSTANT_BYTES => {
            format!("{before}dense<\"0x{}...\"{after}", &digits[..16])
        }
        _ => line.to_owned(),
    }
}

/// A copy of a module in the LLVM dialect, whose large globals hold zeros.
pub fn without_large_globals<'c>(module: &Module<'c>) -> Module<'c> {
    let mut copy = duplicate(module);
    let editor = Editor::new(&mut copy);
    for global in editor.root().children() {
        if let Some(shape) = large_elements(global).map(Dense::shape) {
            let zero = vec![0; shape.element_size().expect("it has bytes")];
            editor.set_attribute(global, "value", Dense::from_bytes(shape, &zero));
        }
    }
    drop(editor);
    copy
}

pub fn large_elements(global: Op<'_>) -> Option<Dense<'_>> {
    global.attribute("value").filter(|elements: &Dense| {
        elements.bytes().is_some_and(|all| all.len() > MAX_CONSTANT_BYTES)
    })
}

/// Cuts the longest stages to one length, if there are too many lines. Each then says what it lacks.
pub fn cut_long_stages(stages: &mut [Listing]) {
    let total = |most: usize| stages.iter().map(|stage| stage.lines.len().min(most)).sum::<usize>();
    let most = Vec::from_iter(1..=MAX_LINES).partition_point(|&most| total(most) <= MAX_LINES);
    for Listing { name, lines, .. } in stages.iter_mut().filter(|stage| stage.lines.len() > most) {
        let text = format!("// {} more lines, which `--emit {name}` prints", lines.len() - most);
        lines.truncate(most);
        lines.push(Line { text, origins: Vec::new() });
    }
}
