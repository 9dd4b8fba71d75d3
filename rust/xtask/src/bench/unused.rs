//! Rows for what the addon costs while nobody uses it, against an editor without it.

use std::time::Duration;

use anyhow::{Result, ensure};
use godot_mcp_e2e::usage::usage;

use super::row::{Against, Row, sample, timed};
use super::scenes::SMALL;
use super::session::Focus::{self, Focused, Unfocused};
use super::session::{Bench, Side};

const fn idle(
    name: &'static str,
    unit: &'static str,
    measure: fn(&Bench, Side) -> Result<Vec<f64>>,
) -> Row {
    Row { name, unit, against: Against::PluginOffAlongside, target: 0.95, measure }
}

pub const ROWS: &[Row] = &[
    idle("Idle editor CPU, unfocused", "ms/s", |bench, side| idle_cpu(bench, side, Unfocused)),
    idle("Idle editor CPU, focused", "ms/s", |bench, side| idle_cpu(bench, side, Focused)),
    idle("Idle editor memory", "MB", memory),
    Row { against: Against::PluginOff, ..idle("Editor start and exit", "ms", start) },
];

fn memory(bench: &Bench, side: Side) -> Result<Vec<f64>> {
    let session = bench.session(side, Unfocused, SMALL)?;
    Ok(vec![usage(session.editor.pid())?.resident_megabytes])
}

fn start(bench: &Bench, side: Side) -> Result<Vec<f64>> {
    let sandbox = bench.sandbox(side)?;
    sample(5, |_| {
        let mut godot = sandbox.godot()?;
        godot.env("GODOT_MCP_PORT", "0").args(["--headless", "--editor", "--quit-after", "20"]);
        let (output, time) = timed(|| Ok(godot.output()?))?;
        let has_loaded = String::from_utf8_lossy(&output.stdout).contains("godot-rust");
        ensure!(output.status.success(), "The editor ended with {}.", output.status);
        ensure!(has_loaded == (side == Side::Ours), "The library's loading is {has_loaded}.");
        Ok(time)
    })
}

fn idle_cpu(bench: &Bench, side: Side, focus: Focus) -> Result<Vec<f64>> {
    // Systems count CPU time in steps of 10 ms, which this makes 0.25 ms a second.
    const WINDOW: Duration = Duration::from_secs(40);
    let session = bench.session(side, focus, SMALL)?;
    let spent = || usage(session.editor.pid()).map(|usage| usage.cpu_milliseconds);
    sample(3, |number| {
        let before = spent()?;
        std::thread::sleep(if number == 0 { WINDOW / 8 } else { WINDOW });
        Ok((spent()? - before) / WINDOW.as_secs_f64())
    })
}
