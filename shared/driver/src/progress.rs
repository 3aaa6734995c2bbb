//! A line on the terminal that shows what a long compilation is doing.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use mountain_goat_bridge::Result;

use crate::Compilation;

/// Anything quicker shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Takes a program to its last stage, and then has LLVM do its part.
pub fn finish<T>(
    program: &mut Compilation,
    back_end: impl FnOnce(&Compilation) -> Result<T>,
) -> Result<T> {
    let (report, steps) = channel();
    let show = move || {
        let (started, mut step, mut is_shown) = (Instant::now(), "", false);
        loop {
            match steps.recv_timeout(TICK) {
                Ok(next) => step = next,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if started.elapsed() > PATIENCE {
                is_shown = write!(
                    stderr(),
                    "\r\x1b[Kcompiling: {step} ({} s)",
                    started.elapsed().as_secs()
                )
                .is_ok();
            }
        }
        if is_shown {
            _ = write!(stderr(), "\r\x1b[K");
        }
    };
    thread::scope(|scope| {
        if stderr().is_terminal() {
            _ = thread::Builder::new().spawn_scoped(scope, show);
        }
        let report = report;
        while let Some(stage) = program.next_stage() {
            _ = report.send(stage.name);
            program.advance()?;
        }
        _ = report.send("machine code");
        back_end(program)
    })
}
