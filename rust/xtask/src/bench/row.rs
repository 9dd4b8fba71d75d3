//! How a row's samples are taken.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use godot_mcp_e2e::{Client, Json};

use super::session::{Focus, Side};

/// Our samples, and those that they are set against.
pub type Both = [Vec<f64>; 2];

pub fn rounded(number: f64) -> String {
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}")
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// What `work` gives, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, milliseconds(start.elapsed())))
}

/// A tool's reply, and the milliseconds that it took.
pub fn timed_call(client: &Client, tool: &str, args: Json) -> Result<(Json, f64)> {
    let reply = client.receive(client.send(tool, args));
    let reply = reply.map_err(|error| anyhow!("{tool} failed: {error}"))?;
    Ok((reply.json, milliseconds(reply.took)))
}

/// Takes `count` samples, numbered from 1, after a sample 0 that warms up and is dropped.
pub fn sample(count: u32, mut take: impl FnMut(u32) -> Result<f64>) -> Result<Vec<f64>> {
    take(0)?;
    (1..=count).map(take).collect()
}

/// As [`sample`], with each one begun at a different point of the editor's frame.
pub fn sample_at_random_moments(
    focus: Focus,
    count: u32,
    mut take: impl FnMut(u32) -> Result<f64>,
) -> Result<Vec<f64>> {
    // Multiples of the golden ratio cover the frame evenly, and alike for both sides.
    const STRIDE: f64 = 0.618_033_988_749_895;
    sample(count, |number| {
        std::thread::sleep(focus.frame().mul_f64(1.0 + (f64::from(number) * STRIDE).fract()));
        take(number)
    })
}

/// Takes all of our samples, and then the `other` side's.
pub fn beside(other: Side, measure: impl Fn(Side) -> Result<Vec<f64>>) -> Result<Both> {
    Ok([measure(Side::Ours)?, measure(other)?])
}

/// Takes a sample from each side in turn, so that a drift in the machine's speed touches both.
pub fn in_turns(count: u32, mut take: impl FnMut(Side) -> Result<f64>) -> Result<Both> {
    let mut theirs = Vec::new();
    let ours = sample(count, |_| {
        theirs.push(take(Side::PluginOff)?);
        take(Side::Ours)
    })?;
    Ok([ours, theirs.split_off(1)])
}
