//! From a command line to an exit status.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;
use std::{env, panic, thread};

use mountain_goat_bridge::Result;
use mountain_goat_runtime::signals;

use crate::chapter::Job;
use crate::flags::Flags;
use crate::{Chapter, Compilation, Source, call, diagnostic, explore, opt, output};

/// Compiled code runs on this stack too, and a long chain of calls is deep. Pages that are never
/// touched cost nothing.
const STACK_SIZE: usize = 256 << 20;

/// The whole of a chapter's `main`. The status is 1 for bad input or a failed run-time check, and
/// 2 for bad usage.
pub fn main(chapter: fn() -> Chapter) -> ExitCode {
    main_with(chapter, env::args_os().skip(1).collect())
}

/// [`main`], with the words that follow the program's name.
pub fn main_with(chapter: fn() -> Chapter, words: Vec<OsString>) -> ExitCode {
    signals::exit_quietly_on_closed_pipe();
    let thread = thread::Builder::new().stack_size(STACK_SIZE);
    match thread.spawn(move || dispatch(chapter(), words)) {
        Ok(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
        Err(error) => {
            eprintln!("error: cannot get {} MiB of stack: {error}", STACK_SIZE >> 20);
            ExitCode::FAILURE
        }
    }
}

fn dispatch(chapter: Chapter, words: Vec<OsString>) -> ExitCode {
    if words.first().is_some_and(|word| word == "opt") {
        return opt::main(chapter, &words[1..]);
    }
    let flags = Flags::parse(&chapter, words).unwrap_or_else(|error| error.exit());
    let Some(file) = flags.file.as_deref().filter(|_| !flags.list_stages) else {
        return diagnostic::finish(output::print(list_stages(&chapter)), None);
    };
    let (source, schedule) =
        match (Source::read(file), flags.schedule.as_deref().map(Source::read).transpose()) {
            (Ok(source), Ok(schedule)) => (source, schedule),
            (Err(error), _) | (_, Err(error)) => return diagnostic::finish(Err(error), None),
        };
    let outcome = compile(&chapter, &source, schedule.as_ref(), &flags);
    let blamed = outcome.as_ref().err().and_then(|error| error.place.as_ref());
    let is_blamed = |it: &&Source| blamed.is_some_and(|place| place.file == it.name());
    let shown = schedule.as_ref().filter(is_blamed).unwrap_or(&source);
    diagnostic::finish(outcome, Some(shown))
}

fn list_stages(chapter: &Chapter) -> String {
    let width = chapter.pipeline.iter().map(|stage| stage.name.len()).max().unwrap_or(0);
    chapter.pipeline.iter().map(|it| format!("{:width$}  {}\n", it.name, it.summary)).collect()
}

fn compile(chapter: &Chapter, source: &Source, schedule: Option<&Source>, flags: &Flags) -> Result {
    let started = Instant::now();
    let context = chapter.context();
    let parse = |file: &Source| {
        let excuse = "error: MLIR's reader crashed; the file is damaged or nests too deeply";
        signals::explain_crash(&format!("{}: {excuse}", file.name()), || file.parse(&context))
    };
    let mut program = Compilation::new(parse(source)?, &chapter.pipeline)?;
    program.set_target(flags.target.clone());
    let Some(schedule) = schedule else { return do_job(chapter, source, program, flags, started) };

    // Upstream's transforms do not check all that they assume, of their options or of the program.
    program.set_schedule(parse(schedule)?);
    let excuse = "error: a step of this schedule crashed MLIR, or made code that crashed";
    signals::explain_crash(&format!("{}: {excuse}", schedule.name()), || {
        do_job(chapter, source, program, flags, started)
    })
}

fn do_job(
    chapter: &Chapter,
    source: &Source,
    mut program: Compilation,
    flags: &Flags,
    started: Instant,
) -> Result {
    let out = flags.out.as_deref().unwrap_or(Path::new("-"));

    if let Job::Call(choose_entry) = chapter.job {
        let entry = choose_entry(&mut program, flags.call.entry_name());
        match (&flags.emit, flags.product()) {
            (None, _) => return call::run(program, &entry?, &flags.target, &flags.call, started),
            (_, Some(product)) => return call::emit(program, &entry?, &flags.target, product, out),
            // A program needs no entry to be looked at, unless one was asked for.
            _ if flags.call.entry.is_some() => _ = entry?,
            _ => {}
        }
    }
    let text = match (flags.emit.as_deref(), &chapter.job) {
        (None, Job::Run(run)) => return run(program, flags.target.level),
        (None, _) => program.finish().and_then(|()| program.text())?,
        (Some("all"), _) => program.map_stages(headed_text)?.join("\n"),
        (Some("html"), _) => explore(source, program)?.to_html(),
        (Some(stage), _) => program.advance_to(stage).and_then(|()| program.text())?,
    };
    output::write(out, text)
}

fn headed_text(program: &Compilation) -> Result<String> {
    let stage = program.stage();
    Ok(format!("// ----- {}: {}\n{}", stage.name, stage.summary, program.text()?))
}
