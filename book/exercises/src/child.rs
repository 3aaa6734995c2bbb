//! Runs each check in a process of its own, because a wrong attempt may compile to code that
//! crashes or never ends.

use std::os::unix::process::ExitStatusExt;
use std::process::{self, Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, thread};

use crate::{Exercise, Verdict, all, mistakes};

/// Tells a copy of this program which check to run: `attempt NAME` or `solution NAME`.
const REQUEST: &str = "MOUNTAIN_GOAT_CHECK";

/// How long a check may take. A right answer needs about a second.
const PATIENCE: Duration = Duration::from_secs(20);

/// Checks the reader's attempt, or the solution, in a copy of this process.
pub fn check(exercise: Exercise, solution: bool) -> Verdict {
    let which = if solution { "solution" } else { "attempt" };
    let run = |program| {
        Command::new(program)
            .args(env::args_os().skip(1))
            .env(REQUEST, format!("{which} {}", exercise.name))
            .stdin(Stdio::null())
            .output()
    };
    let output =
        env::current_exe().and_then(run).map_err(|error| format!("Cannot check: {error}"))?;
    match output.status.signal() {
        None if output.status.success() => Ok(()),
        None => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        Some(signal) => Err(format!(
            "The check crashed with signal {signal}. Most likely the compiled program read memory \
             that is not its own,\nor wrote to a constant."
        )),
    }
}

/// If this process is such a copy, runs the check and returns the exit status.
pub fn serve() -> Option<ExitCode> {
    let request = env::var(REQUEST).ok()?;
    let (which, name) = request.split_once(' ')?;
    let exercise = all().into_iter().find(|exercise| exercise.name == name)?;
    thread::spawn(|| {
        thread::sleep(PATIENCE);
        eprintln!("The check gave up after {PATIENCE:?}. Is there a loop that never ends?");
        process::exit(1)
    });
    let verdict = match which {
        "solution" => (exercise.solution)().and_then(|()| mistakes::are_refused(name)),
        _ => (exercise.attempt)(),
    };
    let Err(complaint) = verdict else { return Some(ExitCode::SUCCESS) };
    eprintln!("{complaint}");
    Some(ExitCode::FAILURE)
}
