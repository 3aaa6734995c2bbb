//! From a command line to an exit status.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Instant;
use std::{env, panic, thread};

use mountain_goat_bridge::{Result, StageKind, ensure};
use mountain_goat_runtime::{debug, process, signals};
use mountain_goat_tensor::Names;

use crate::call::Run;
use crate::chapter::Job;
use crate::flags::Flags;
use crate::{
    Chapter, Compilation, Imported, Program, Request, Source, Stage, call, diagnostic, explore,
    main_function, opt, output, progress, signpost,
};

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
    let start = |()| thread.spawn(move || dispatch(chapter(), words));
    match signals::tidy_up_on_interrupt().and_then(start) {
        Ok(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
        Err(error) => {
            eprintln!(
                "error: cannot start a thread with {} MiB of stack: {error}",
                STACK_SIZE >> 20
            );
            ExitCode::FAILURE
        }
    }
}

fn dispatch(chapter: Chapter, words: Vec<OsString>) -> ExitCode {
    if words.first().is_some_and(|word| word == "opt") {
        return opt::main(chapter, &words[1..]);
    }
    if words.first().is_some_and(|word| word == "lsp") {
        return opt::language_server(chapter, &words[1..]);
    }
    let flags = Flags::parse(&chapter, words).unwrap_or_else(|error| error.exit());
    let status = run_command(&chapter, &flags);
    if status == ExitCode::FAILURE { chapter.failure.into() } else { status }
}

fn run_command(chapter: &Chapter, flags: &Flags) -> ExitCode {
    if flags.list_stages {
        return diagnostic::finish(
            output::print(list_stages(chapter.pipeline_at(flags.target.level))),
            None,
        );
    }
    flags.inputs().for_each(output::protect);
    let request = Request { flags, names: Names::default() };
    let redirect = |error, text| signpost::add(error, chapter.name, request.file(), text);
    let read = output::check_spares_inputs(flags.out())
        .and_then(|()| (chapter.front_end.read)(&request).map_err(|error| redirect(error, "")));
    let (program, schedule) = match (read, flags.schedule.as_deref().map(Source::read).transpose())
    {
        (Ok(program), Ok(schedule)) => (program, schedule),
        (Err(error), _) | (_, Err(error)) => return diagnostic::finish(Err(error), None),
    };
    let outcome = compile(chapter, &*program, schedule.as_ref(), flags)
        .map_err(|error| redirect(error, program.source().text().unwrap_or_default()));
    let blamed = outcome.as_ref().err().and_then(|error| error.place.as_ref());
    let is_blamed = |it: &&Source| blamed.is_some_and(|place| place.file == it.name());
    let shown = schedule.as_ref().filter(is_blamed).unwrap_or(program.source());
    diagnostic::finish(outcome, Some(shown))
}

fn list_stages(stages: &[Stage]) -> String {
    let width = stages.iter().map(|stage| stage.name.len()).max().unwrap_or(0);
    stages.iter().map(|it| format!("{:width$}  {}\n", it.name, it.summary)).collect()
}

fn compile(
    chapter: &Chapter,
    read: &dyn Program,
    schedule: Option<&Source>,
    flags: &Flags,
) -> Result {
    if own_stage(chapter).is_some_and(|it| flags.emit.as_deref() == Some(it.name)) {
        return output::write(flags.out(), read.own_stage()?);
    }
    let request = Request { flags, names: Names::default() };
    let (pipeline, machine) = chapter.route(&request)?;
    let (started, context) = (Instant::now(), chapter.context());
    let Imported { module, inputs } = read.import(&context, &request)?;
    let mut program = Compilation::new(module, &pipeline)?;
    program.set_target(flags.target.clone());
    if flags.remarks {
        program.show_all_remarks();
    }
    let run = Run { flags, read, machine: machine.as_deref(), inputs, started };
    let Some(schedule) = schedule else { return do_job(chapter, program, run) };

    // Upstream's transforms do not check all that they assume, of their options or of the program.
    program.set_schedule(schedule.import(&context, &request)?.module);
    let excuse = "error: a step of this schedule crashed MLIR, or made code that crashed";
    signals::explain_crash(&format!("{}: {excuse}", schedule.name()), || {
        do_job(chapter, program, run)
    })
}

/// The stage that is the front end's own text, if there is one.
fn own_stage(chapter: &Chapter) -> Option<Stage> {
    Some(chapter.pipeline[0]).filter(|it| it.kind() == StageKind::Source)
}

fn do_job(chapter: &Chapter, mut program: Compilation, run: Run) -> Result {
    let (flags, source, out) = (run.flags, run.read.source(), run.flags.out());
    if let Some(export) = chapter.export.filter(|it| flags.emit.as_deref() == Some(it.name)) {
        export.stage.map(|stage| program.advance_to(stage)).transpose()?;
        return output::write(out, (export.write)(program.module())?);
    }
    if let Job::Call(choose_entry) = &chapter.job {
        let entry = call::entry(&mut program, choose_entry, (run.read, flags));
        match (&flags.emit, flags.product()) {
            (None, _) => return call::run(program, &entry?, run),
            (_, Some(product)) => return call::emit(program, &entry?, &flags.target, product, out),
            // A program needs no entry to be looked at, unless one was asked for.
            _ if flags.call.entry.is_some() || !flags.donate.is_empty() => _ = entry?,
            _ => {}
        }
    }
    let formats = chapter.back_end.iter().flat_map(|back_end| back_end.formats);
    let is_wanted = |&(format, _): &(&str, _)| flags.emit.as_deref() == Some(format);
    if let Some(machine) = run.machine.filter(|_| formats.clone().any(is_wanted)) {
        return output::write(out, machine.export(&mut program)?);
    }
    let is_brief = output::is_stdout(out) || flags.emit.as_deref() == Some("all");
    let text_of = match is_brief && run.read.has_weights_apart() {
        true => Compilation::text_without_resources,
        false => Compilation::text,
    };
    let text = match (flags.emit.as_deref(), &chapter.job) {
        (None, Job::Run(run)) => {
            // `run` makes a target of its own, from the level alone.
            if flags.target.debug_info {
                debug::request(&program.editor());
            }
            return run(program, flags.target.level);
        }
        (None, Job::RunMain) => return main_function::run(program),
        (Some("exe"), Job::RunMain) => return main_function::emit_executable(program, out),
        (None, &Job::StandAlone(support)) => {
            program.finish()?;
            let status = process::run(program.module(), &flags.target, support, &flags.arguments)?;
            ensure!(status == 0, "the program ended with the status {status}");
            return Ok(());
        }
        (Some("exe"), &Job::StandAlone(support)) => {
            let file = progress::finish(&mut program, |it| {
                process::executable(it.module(), &flags.target, support)
            })?;
            return output::write_all(&[output::File::executable(out, file)]);
        }
        (None, _) => program.finish().and_then(|()| text_of(&program))?,
        (Some("all"), _) => {
            let later = program.map_stages(|it| Ok(headed(it.stage(), &text_of(it)?)))?;
            let own =
                own_stage(chapter).map(|it| run.read.own_stage().map(|text| headed(it, &text)));
            own.transpose()?.into_iter().chain(later).collect::<Vec<_>>().join("\n")
        }
        (Some("html"), _) => explore(source, program)?.to_html(),
        (Some(stage), _) => program.advance_to(stage).and_then(|()| text_of(&program))?,
    };
    output::write(out, text)
}

fn headed(stage: Stage, text: &str) -> String {
    format!("// ----- {}: {}\n{text}", stage.name, stage.summary)
}
