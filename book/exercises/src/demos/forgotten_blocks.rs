//! What a conversion does when it leaves the arguments of blocks as they were.

use ch11::syntax::Program;
use mountain_goat_bridge::{Context, Conversion, Editor, Result, capture, verify};
use mountain_goat_driver::{Source, render};

use crate::Verdict;
use crate::program::{context, program_file};

/// Converts one program in three ways.
pub fn run() -> Verdict {
    let (file, text) = program_file!("pointer-loop.bril");
    let source = Source::new(file, text).map_err(|error| error.to_string())?;
    let program = Program::parse(file, text).map_err(|error| error.to_string())?;
    let context = context(ch11::registry());
    // ANCHOR: ways
    let signatures = || ch11::conversion(false).function_signatures();
    let ways = [
        ("1. With signatures only", signatures()),
        ("2. With casts left for later", signatures().leave_casts()),
        ("3. With branches", signatures().branches()),
    ];
    // ANCHOR_END: ways
    for (heading, conversion) in ways {
        let outcome = match convert(&context, &program, &conversion) {
            Ok(()) => "The program is converted, and verifies.".to_owned(),
            Err(error) => render(&error, Some(&source)),
        };
        println!("{heading}:\n{}", outcome.trim_end());
    }
    Ok(())
}

fn convert(context: &Context, program: &Program, conversion: &Conversion) -> Result {
    let mut module = ch11::import(context, program)?;
    capture(context, || {
        let mut editor = Editor::new(&mut module);
        ch11::swap_functions(&mut editor).and_then(|()| editor.convert(conversion)).ok()
    })?;
    verify(&module)
}
