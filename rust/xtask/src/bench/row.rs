//! One row of the table: what is measured, against what, and how samples are taken and shown.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::session::{Bench, Focus, Side};

pub const HEADER: &str = "\
| Work | Ours, median | p95 | Against | Median | p95 | Ratio | Target |
| --- | ---: | ---: | --- | ---: | ---: | ---: | --- |";

/// Less is better in every row.
pub struct Row {
    pub name: &'static str,
    pub unit: &'static str,
    pub against: Against,
    /// The least that their median over ours should be.
    pub target: f64,
    /// Takes one side's samples, and fails if any result is wrong.
    pub measure: fn(&Bench, Side) -> Result<Vec<f64>>,
}

pub enum Against {
    Peer,
    /// The peer has no such tool. It answers once a frame, so this many calls take as many frames.
    Frames(u32, Focus),
    PluginOff,
    /// As `PluginOff`, in the same moments as ours, so that what the machine does touches both.
    PluginOffAlongside,
    /// A plain GDScript loop that does the same with `UndoRedo`, and no tool.
    Script,
    /// Another way to do the same, which the row measures for [`Side::PluginOff`].
    Other(&'static str),
}

impl Row {
    pub fn run(&self, bench: &Bench) -> Result<String> {
        let measure = |side| (self.measure)(bench, side);
        let in_turn = |label, side| anyhow::Ok((measure(Side::Ours)?, label, measure(side)?));
        let (ours, label, theirs) = match self.against {
            Against::Peer => in_turn("peer", Side::Peer)?,
            Against::PluginOff => in_turn("plugin off", Side::PluginOff)?,
            Against::PluginOffAlongside => std::thread::scope(|scope| {
                let theirs = scope.spawn(|| measure(Side::PluginOff));
                let ours = measure(Side::Ours)?;
                anyhow::Ok((ours, "plugin off", theirs.join().expect("it does not panic")?))
            })?,
            Against::Script => in_turn("GDScript loop", Side::PluginOff)?,
            Against::Other(label) => in_turn(label, Side::PluginOff)?,
            Against::Frames(calls, focus) => {
                let frames = vec![milliseconds(focus.frame() * calls)];
                (measure(Side::Ours)?, "a frame a call, computed", frames)
            }
        };
        Ok(self.line(ours, label, theirs))
    }

    fn line(&self, ours: Vec<f64>, label: &str, theirs: Vec<f64>) -> String {
        let [ours, theirs] = [ours, theirs].map(median_and_p95);
        let ratio = if ours[0] == theirs[0] { 1.0 } else { theirs[0] / ours[0] };
        let verdict = if ratio >= self.target { "met" } else { "**missed**" };
        let cells =
            |pair: [f64; 2]| pair.map(|n| format!("{} {}", rounded(n), self.unit)).join(" | ");
        // Near 1, the third decimal is what tells whether a row is met.
        let ratio =
            if (0.95..1.05).contains(&ratio) { format!("{ratio:.3}") } else { rounded(ratio) };
        let (ours, theirs) = (cells(ours), cells(theirs));
        let Self { name, target, .. } = self;
        format!("| {name} | {ours} | {label} | {theirs} | {ratio}x | {target}x, {verdict} |")
    }
}

/// By nearest rank, so both are values that were seen.
fn median_and_p95(mut samples: Vec<f64>) -> [f64; 2] {
    samples.sort_by(f64::total_cmp);
    [50, 95].map(|percent| samples[(samples.len() * percent).div_ceil(100) - 1])
}

pub fn rounded(number: f64) -> String {
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}")
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// What `work` gives, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, milliseconds(start.elapsed())))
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
        std::thread::sleep(focus.frame().mul_f64(2.0 + (f64::from(number) * STRIDE).fract()));
        take(number)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_medians_tails_and_whether_the_target_is_met() {
        let measure = |_: &Bench, _| unreachable!();
        let row = Row { name: "Read", unit: "ms", against: Against::Peer, target: 5.0, measure };
        let ours = || (1..=100).rev().map(|n| f64::from(n) / 10.0).collect();
        assert_eq!(
            row.line(ours(), "peer", vec![300.0, 25.0, 1.0]),
            "| Read | 5.00 ms | 9.50 ms | peer | 25.0 ms | 300 ms | 5.00x | 5x, met |"
        );
        assert!(row.line(ours(), "peer", vec![24.0]).ends_with("4.80x | 5x, **missed** |"));
    }
}
