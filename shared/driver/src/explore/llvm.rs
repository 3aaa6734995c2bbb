//! Where each line of LLVM IR came from.
//!
//! LLVM IR has locations only as debug information, which would clutter the listing, and which has
//! room for one place where an op may have several. So this translates twice, the second time with
//! each op's number for its line, and pairs the instructions of the two texts.

use std::collections::HashMap;

use mountain_goat_bridge::{Editor, Location, Module, Op, Result, run_passes};
use mountain_goat_explorer::Line;
use mountain_goat_runtime::to_llvm_ir;

use super::limits::{large_elements, without_large_globals};
use super::{block_origins, op_origins};

pub fn lines<'m>(module: &'m Module) -> Result<Vec<Line>> {
    let (root, mut numbers) = (Op::root(module), op_numbers(module)?);
    let ops = root.descendants();
    let named = |op: Op<'m>| Some((op.attribute::<String>("sym_name")?, op));
    let symbols: HashMap<_, _> = root.children().into_iter().filter_map(named).collect();

    // From the last line up, so that a block's terminator is known when its label comes.
    let (mut lines, mut terminator) = (Vec::new(), None);
    for text in to_llvm_ir(&without_large_globals(module))?.lines().rev() {
        let origins = if is_instruction(text) {
            let op = numbers.pop().flatten().map(|number| ops[number]);
            terminator = terminator.or(op);
            op.map(op_origins)
        } else if let Some(name) = defined_symbol(text) {
            terminator = None;
            symbols.get(name).copied().map(op_origins)
        } else {
            terminator.take().map(block_origins)
        };
        let global = defined_symbol(text).and_then(|name| symbols.get(name));
        let text = match global.copied().and_then(large_elements) {
            Some(_) => text.replace("zeroinitializer", "[...]"),
            None => text.to_owned(),
        };
        lines.push(Line { text, origins: origins.unwrap_or_default() });
    }
    lines.reverse();
    Ok(lines)
}

/// For each instruction, the position of its op among all of the module's.
fn op_numbers(module: &Module) -> Result<Vec<Option<usize>>> {
    let mut numbered = without_large_globals(module);
    let editor = Editor::new(&mut numbered);
    for (op, line) in editor.root().descendants().into_iter().zip(1..) {
        editor.set_location(op, Location::new(op.context(), "ops", line, 1));
    }
    drop(editor);
    run_passes(&mut numbered, "ensure-debug-info-scope-on-llvm-func")?;

    let text = to_llvm_ir(&numbered)?;
    let lines: HashMap<_, _> = text.lines().filter_map(debug_line).collect();
    let number = |instruction: &str| {
        let (_, rest) = instruction.rsplit_once("!dbg ")?;
        lines.get(rest.split(',').next()?)?.checked_sub(1)
    };
    Ok(text.lines().filter(|line| is_instruction(line)).map(number).collect())
}

fn is_instruction(line: &str) -> bool {
    line.starts_with("  ")
}

/// Reads `@name = ...` and `define void @name(...`.
fn defined_symbol(line: &str) -> Option<&str> {
    let (before, rest) = line.split_once('@')?;
    let name = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split([' ', '(']).next(),
    };
    name.filter(|_| before.is_empty() || before.starts_with("define "))
}

/// Reads `!7 = !DILocation(line: 2, column: 10, scope: !3)`.
fn debug_line(line: &str) -> Option<(&str, usize)> {
    let (name, rest) = line.split_once(" = !DILocation(line: ")?;
    Some((name, rest.split(',').next()?.parse().ok()?))
}
