//! The table of results: which rows are wanted, and how each is shown.

use anyhow::Result;

use super::row::{Both, rounded};

pub const HEADER: &str = "\
| Work | Ours | Against | Theirs | Ratio | Target |
| --- | ---: | --- | ---: | ---: | --- |";

pub const PEER: &str = "Peer";
pub const ENGINE: &str = "The engine alone";

/// Less is better in every row.
pub struct Row {
    pub name: String,
    unit: &'static str,
    pub against: &'static str,
    /// The least that their median over ours should be.
    target: Option<f64>,
}

impl Row {
    pub fn new(
        name: impl Into<String>,
        against: &'static str,
        target: impl Into<Option<f64>>,
    ) -> Self {
        Self { name: name.into(), unit: "", against, target: target.into() }
    }

    /// For a row that is not in milliseconds.
    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }
}

pub struct Line {
    pub row: Row,
    ours: [f64; 2],
    theirs: [f64; 2],
}

impl Line {
    pub fn new(row: Row, samples: Both) -> Self {
        let [ours, theirs] = samples.map(median_and_p95);
        Self { row, ours, theirs }
    }

    pub fn ratio(&self) -> f64 {
        if self.ours[0] == self.theirs[0] { 1.0 } else { self.theirs[0] / self.ours[0] }
    }

    pub fn target(&self) -> Option<f64> {
        self.row.target
    }

    pub fn is_missed(&self) -> bool {
        self.row.target.is_some_and(|target| self.ratio() < target)
    }

    fn markdown(&self) -> String {
        let Row { name, unit, against, target } = &self.row;
        let cell = |[median, p95]: [f64; 2]| {
            let tail = if p95 == median { String::new() } else { format!(" / {}", rounded(p95)) };
            format!("{}{tail} {unit}", rounded(median)).trim_end().to_owned()
        };
        let ratio = match self.ratio() {
            f64::INFINITY => "∞".to_owned(),
            // Near 1, the third decimal is what tells whether a row is met.
            ratio @ 0.95..1.05 => format!("{ratio:.3}"),
            ratio => rounded(ratio),
        };
        let verdict = if self.is_missed() { ", **missed**" } else { "" };
        let target = target.map_or("None".to_owned(), |target| format!("{target}{verdict}"));
        let (ours, theirs) = (cell(self.ours), cell(self.theirs));
        format!("| {name} | {ours} | {against} | {theirs} | {ratio} | {target} |")
    }
}

/// By nearest rank, so both are values that were seen.
fn median_and_p95(mut samples: Vec<f64>) -> [f64; 2] {
    samples.sort_by(f64::total_cmp);
    [50, 95].map(|percent| samples[(samples.len() * percent).div_ceil(100) - 1])
}

pub struct Table {
    filter: String,
    pub lines: Vec<Line>,
    pub failures: usize,
}

impl Table {
    /// `filter` holds parts of the wanted rows' names, with `|` between them. `$` is a name's end.
    pub fn new(filter: &str) -> Self {
        Self { filter: filter.to_lowercase(), lines: Vec::new(), failures: 0 }
    }

    /// Measures and prints a row, if it is wanted. `measure` fails if any result is wrong.
    pub fn add(&mut self, row: Row, measure: impl FnOnce() -> Result<Both>) {
        let name = row.name.to_lowercase() + "$";
        if !self.filter.split('|').any(|part| name.contains(part)) {
            return;
        }
        match measure() {
            Ok(samples) => {
                let line = Line::new(row, samples);
                println!("{}", line.markdown());
                self.lines.push(line);
            }
            Err(error) => {
                eprintln!("{}: {error:#}", row.name);
                self.failures += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_medians_tails_and_whether_the_target_is_met() {
        let line = |theirs| {
            let ours = (1..=100).rev().map(|n| f64::from(n) / 10.0).collect();
            Line::new(Row::new("Read", PEER, 5.0), [ours, theirs]).markdown()
        };
        let met = "| Read | 5.00 / 9.50 | Peer | 25.0 / 300 | 5.00 | 5 |";
        assert_eq!(line(vec![300.0, 25.0, 1.0]), met);
        assert!(line(vec![24.0]).ends_with("| 24.0 | 4.80 | 5, **missed** |"));
    }
}
