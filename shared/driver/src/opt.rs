//! `chNN opt`: MLIR's own `mlir-opt`, reading and writing files as the rest of the driver does. And
//! `chNN lsp`, its language server.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use mountain_goat_bridge::{Opt, Result, ensure, serve_language};
use mountain_goat_runtime::signals;

use crate::explore::passes::{self, KeepPane};
use crate::output::File;
use crate::{Chapter, Source, diagnostic, output};

pub fn main(chapter: Chapter, words: &[OsString]) -> ExitCode {
    status(run(chapter, words))
}

pub fn language_server(chapter: Chapter, words: &[OsString]) -> ExitCode {
    let name = OsString::from(format!("{} lsp", chapter.name));
    status(serve_language(chapter.registry, [&[name], words].concat()))
}

fn status(outcome: Result<bool>) -> ExitCode {
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => diagnostic::finish(Err(error), None),
    }
}

/// Returns whether MLIR succeeded. If not, it has said why.
fn run(chapter: Chapter, words: &[OsString]) -> Result<bool> {
    let name = OsString::from(format!("{} opt", chapter.name));
    let opt = Opt::parse(chapter.registry.pass::<KeepPane>(), [&[name], words].concat())?;
    let Some(file) = &opt.input else { return Ok(opt.run("", &[]).1) };

    output::protect(file);
    let outputs: Vec<&Path> = [&*opt.output].into_iter().chain(opt.explore.as_deref()).collect();
    files_in_options(words, &outputs).for_each(output::protect);
    outputs.iter().try_for_each(|path| output::check_spares_inputs(path))?;
    ensure!(
        opt.explore.as_ref() != Some(&opt.output),
        "--explore and -o both name {}",
        opt.output.display()
    );
    let source = Source::read(file)?;
    source.check_nesting()?;
    let excuse = format!(
        "{}: error: MLIR crashed; the file is damaged or nests too deeply, or one of upstream's \
         passes cannot handle it",
        source.name()
    );
    let ((text, succeeded), page) = signals::explain_crash(&excuse, || match &opt.explore {
        Some(path) => {
            let (outcome, exploration) = passes::run(&opt, &source);
            (outcome, Some(File::new(path, exploration.to_html())))
        }
        None => (opt.run(source.name(), source.bytes()), None),
    });
    // With --split-input-file, the parts that worked are still worth seeing.
    if succeeded || output::is_stdout(&opt.output) {
        let mut files = vec![File::new(&opt.output, text)];
        files.extend(page.filter(|_| succeeded));
        output::write_all(&files)?;
    }
    Ok(succeeded)
}

/// A pass may read a file that one of its options names, such as a schedule. This gives every piece
/// of the command line that could be a path, but for those that name the outputs.
fn files_in_options<'a>(
    words: &'a [OsString],
    outputs: &[&Path],
) -> impl Iterator<Item = &'a Path> {
    let pieces = words.iter().filter_map(|word| word.to_str());
    let mut paths: Vec<_> =
        pieces.flat_map(|word| word.split(['=', ',', ' ', '{', '}'])).map(Path::new).collect();
    for output in outputs {
        if let Some(index) = paths.iter().position(|path| path == output) {
            paths.remove(index);
        }
    }
    paths.into_iter().filter(|path| path.is_file())
}
