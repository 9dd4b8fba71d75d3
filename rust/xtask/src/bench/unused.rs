//! Rows for what the addon costs while nobody uses it, against an editor without it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use godot_mcp_e2e::usage::usage;

use super::row::{Both, in_turns, timed};
use super::scenes::SMALL;
use super::session::Focus::Unfocused;
use super::session::{Bench, Desk, Session, Side};
use super::table::{Row, Table};
use crate::typecheck::ADDON;

pub fn rows(bench: &Bench, table: &mut Table) {
    let row = |name: String| Row::new(name, "No addon", 0.95);
    for desk in Desk::ALL {
        table.add(row(desk.name("Idle editor CPU")).unit("ms/s"), || idle_cpu(bench, desk));
    }
    table.add(row("Idle editor memory".into()).unit("MB"), || {
        let resident = |it: &Session| Ok(usage(it.editor.pid())?.resident_megabytes);
        each(&editors(bench, Desk::ALL[0])?, resident)
    });
    table.add(row("Editor start and exit".into()), || start(bench));
    table.add(Row::new("Addon size", "Peer", None).unit("MB"), || {
        let size = |side| anyhow::Ok(vec![megabytes(&bench.sandbox(side)?.path(ADDON))?]);
        Ok([size(Side::Ours)?, size(Side::Peer)?])
    });
}

/// Three for each side, since two editors that are alike differ by a few hundredths.
fn editors(bench: &Bench, desk: Desk) -> Result<Vec<Session>> {
    let start = |side| bench.session_in(desk.launch(), side, desk.focus, &SMALL.text());
    std::thread::scope(|scope| {
        let sides = [Side::Ours, Side::PluginOff].repeat(3).into_iter();
        let starting: Vec<_> = sides.map(|side| scope.spawn(move || start(side))).collect();
        starting.into_iter().map(|it| it.join().expect("it does not panic")).collect()
    })
}

fn each(editors: &[Session], read: impl Fn(&Session) -> Result<f64>) -> Result<Both> {
    let of = |side| editors.iter().filter(|it| it.side == side).map(&read).collect::<Result<_>>();
    Ok([of(Side::Ours)?, of(Side::PluginOff)?])
}

/// All editors run side by side, so that what the machine does touches them alike.
fn idle_cpu(bench: &Bench, desk: Desk) -> Result<Both> {
    // Systems count CPU time in steps of 10 ms, and this makes a step about a hundredth.
    let seconds = if desk.focus == Unfocused { 90 } else { 20 };
    let editors = editors(bench, desk)?;
    std::thread::sleep(Duration::from_secs(10));
    let spent = || each(&editors, |it| Ok(usage(it.editor.pid())?.cpu_milliseconds));
    let before = spent()?;
    std::thread::sleep(Duration::from_secs(seconds));
    let after = spent()?;
    let rate = |(after, before): (&f64, &f64)| (after - before) / seconds as f64;
    Ok([0, 1].map(|side| after[side].iter().zip(&before[side]).map(rate).collect()))
}

fn start(bench: &Bench) -> Result<Both> {
    let (ours, theirs) = (bench.sandbox(Side::Ours)?, bench.sandbox(Side::PluginOff)?);
    in_turns(7, |side| {
        let mut godot = if side == Side::Ours { &ours } else { &theirs }.godot()?;
        godot.env("GODOT_MCP_PORT", "0").args(["--headless", "--editor", "--quit-after", "20"]);
        let (output, time) = timed(|| Ok(godot.output()?))?;
        let has_loaded = String::from_utf8_lossy(&output.stdout).contains("godot-rust");
        ensure!(output.status.success(), "The editor ended with {}.", output.status);
        ensure!(has_loaded == (side == Side::Ours), "The library's loading is {has_loaded}.");
        Ok(time)
    })
}

fn megabytes(path: &Path) -> Result<f64> {
    if !path.is_dir() {
        return Ok(path.metadata()?.len() as f64 / 1e6);
    }
    path.read_dir()?.map(|entry| megabytes(&entry?.path())).sum()
}
