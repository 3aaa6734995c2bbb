//! What a reader needs to know of the machine to weigh a figure.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::process::Command;
use std::thread::available_parallelism;

use anyhow::Result;
use mountain_goat_runtime::Hardware;

use crate::workbench::{Workbench, llvm, output};

/// The command, the hardware and the versions behind a report.
pub fn footnote(bench: &Workbench, name: &str) -> Result<String> {
    let (flag, build) = if bench.debug { (" --debug", "debug") } else { ("", "release") };
    let (cpu, cores) = (cpu().unwrap_or("an unnamed CPU".into()), available_parallelism()?);
    // A virtual machine may give one name to CPUs of several generations.
    let Hardware { vector_bytes, cache, .. } = Hardware::host();
    let (bits, kib) = (vector_bytes * 8, cache >> 10);
    let mlir = output(Command::new(llvm("bin/llvm-config")).arg("--version"))?;
    let rust = output(Command::new("rustc").arg("--version"))?;
    let (mlir, rust) = (mlir.trim(), rust.split(' ').nth(1).unwrap_or("?"));
    let load = load().map(|it| format!(" The load average at the end was {it}."));
    Ok(format!(
        "*`./run-all.sh bench {name}{flag}`, on {cpu} with {cores} hardware threads ({ARCH} {OS}),\n\
         {bits}-bit vectors and {kib} KiB of second-level cache.\n\
         MLIR {mlir}, Rust {rust}, {build} build.{}*",
        load.unwrap_or_default()
    ))
}

fn cpu() -> Option<String> {
    let name = match fs::read_to_string("/proc/cpuinfo") {
        Ok(text) => text.lines().find(|it| it.starts_with("model name"))?.split_once(':')?.1.into(),
        Err(_) => output(Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"])).ok()?,
    };
    Some(name.trim().to_owned())
}

fn load() -> Option<String> {
    Some(fs::read_to_string("/proc/loadavg").ok()?.split(' ').next()?.to_owned())
}
