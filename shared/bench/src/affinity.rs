//! Keeps one-thread contenders on the same CPU. The CPUs of a virtual machine share their cores
//! with other work, so for seconds at a time one can be much slower than another.

use anyhow::Result;

/// Does some work on the first CPU that this thread may use. A process that it starts stays there.
#[cfg(target_os = "linux")]
pub fn on_first_cpu<T>(work: impl FnOnce() -> T) -> Result<T> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    let (all, mut first) = (sched_getaffinity(None)?, CpuSet::new());
    first.set((0..CpuSet::MAX_CPU).find(|&cpu| all.is_set(cpu)).expect("this thread is running"));
    sched_setaffinity(None, &first)?;
    let result = work();
    sched_setaffinity(None, &all)?;
    Ok(result)
}

/// Other systems choose the CPU themselves.
#[cfg(not(target_os = "linux"))]
pub fn on_first_cpu<T>(work: impl FnOnce() -> T) -> Result<T> {
    Ok(work())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::workbench::output;

    #[test]
    fn a_child_sees_one_cpu_and_later_children_see_them_all() {
        let cpus = || output(Command::new("nproc").env_remove("OMP_NUM_THREADS")).unwrap();
        let before = cpus();
        assert_eq!(on_first_cpu(cpus).unwrap().trim(), "1");
        assert_eq!(cpus(), before);
    }
}
