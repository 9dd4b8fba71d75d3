//! The sweep's result as Markdown, with the costliest row first.

use std::collections::HashMap;
use std::fmt;

use anyhow::Result;

use super::project::Size;
use super::rig::{LONG_CALL, Times};
use super::script::Script;
use crate::bench::row::rounded;

/// Ten times the work may take this many times as long.
const MOST_GROWTH: f64 = 12.0;

pub struct Table {
    sizes: Vec<Size>,
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    name: String,
    times: HashMap<Size, Times>,
    notes: Vec<String>,
}

impl Table {
    pub fn new(sizes: &[Size], scripts: &[Script]) -> Self {
        let steps = scripts.iter().flat_map(|script| &script.steps).filter(|step| step.is_timed);
        let rows = steps.map(|step| {
            let notes = Vec::from_iter(step.mcp_only.map(|reason| format!("MCP only: {reason}")));
            Row { name: step.name.clone(), notes, ..Row::default() }
        });
        Self { sizes: sizes.to_vec(), rows: rows.collect() }
    }

    pub fn record(&mut self, name: &str, size: Size, outcome: Result<Times>) {
        let row = self.rows.iter_mut().find(|row| row.name == name).expect("it has every row");
        match outcome {
            Ok(times) => {
                let is_long = times.mcp > LONG_CALL;
                row.notes.extend(is_long.then(|| format!("Too slow to repeat when {size}.")));
                row.times.insert(size, times);
            }
            Err(error) => {
                let reason = format!("{error:#}").replace(['\n', '|'], " ");
                row.notes.push(format!("**Failed** when {size}: {reason:.200}"));
            }
        }
    }

    /// How many rows lack a time.
    pub fn gaps(&self) -> usize {
        let has_gap = |row: &&Row| self.sizes.iter().any(|size| !row.times.contains_key(size));
        self.rows.iter().filter(has_gap).count()
    }
}

impl Row {
    fn cost(&self) -> f64 {
        self.times.values().map(|times| times.mcp).fold(0.0, f64::max)
    }

    fn growth(&self) -> Option<String> {
        let growth = self.times.get(&Size::Tenfold)?.mcp / self.times.get(&Size::Large)?.mcp;
        let mark = if growth > MOST_GROWTH { "**" } else { "" };
        Some(format!("{mark}{growth:.1}x{mark}"))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "| Tool |")?;
        self.sizes.iter().try_for_each(|size| write!(f, " MCP, {size} | Command, {size} |"))?;
        let rule = " ---: | ---: |".repeat(self.sizes.len());
        writeln!(f, " Growth | Notes |\n| --- |{rule} ---: | --- |")?;
        let mut rows = Vec::from_iter(&self.rows);
        rows.sort_by(|a, b| b.cost().total_cmp(&a.cost()));
        for row in rows {
            write!(f, "| {} |", row.name)?;
            for size in &self.sizes {
                let times = row.times.get(size);
                for time in [times.map(|t| t.mcp), times.and_then(|t| t.command_line)] {
                    write!(f, " {} |", time.map_or("-".to_owned(), rounded))?;
                }
            }
            writeln!(f, " {} | {} |", row.growth().unwrap_or_default(), row.notes.join(" "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_costliest_comes_first_and_steep_growth_and_failures_are_marked() {
        let rows = ["even", "broken", "steep"].map(|n| Row { name: n.into(), ..Row::default() });
        let mut table = Table { sizes: vec![Size::Large, Size::Tenfold], rows: rows.into() };
        let times = |mcp| Ok(Times { mcp, command_line: Some(mcp + 5.0) });
        for (name, large, tenfold) in [("even", 10.0, 120.0), ("steep", 2.0, 200.0)] {
            table.record(name, Size::Large, times(large));
            table.record(name, Size::Tenfold, times(tenfold));
        }
        table.record("broken", Size::Large, Err(anyhow::anyhow!("a|b")));
        let lines = [
            "| steep | 2.00 | 7.00 | 200 | 205 | **100.0x** |  |",
            "| even | 10.0 | 15.0 | 120 | 125 | 12.0x |  |",
            "| broken | - | - | - | - |  | **Failed** when large: a b |",
        ];
        assert_eq!(Vec::from_iter(table.to_string().lines().skip(2)), lines);
        assert_eq!(table.gaps(), 1);
    }
}
