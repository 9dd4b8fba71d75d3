//! What a process takes from the machine.

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

pub struct Usage {
    pub resident_megabytes: f64,
    pub cpu_milliseconds: f64,
}

pub fn usage(pid: u32) -> Result<Usage> {
    let pid = Pid::from_u32(pid);
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().with_memory().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    let process = system.process(pid).context("The process has ended")?;
    Ok(Usage {
        resident_megabytes: process.memory() as f64 / 1e6,
        cpu_milliseconds: process.accumulated_cpu_time() as f64,
    })
}
