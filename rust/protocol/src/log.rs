//! The messages of the editor and its games, kept within a fixed size.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::catalog::editor::LogSource;
use crate::limits::LOG_ENTRIES;
use crate::reply::Reply;
use crate::{Json, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Stdout,
    Stderr,
    Warning,
    Error,
    /// A script failed to compile, or a function was aborted.
    Script,
    Shader,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub file: String,
    pub line: usize,
    pub function: String,
}

impl Frame {
    pub fn is_in_addon(&self) -> bool {
        self.file.starts_with("res://addons/godot_mcp/")
    }
}

impl std::fmt::Display for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{} in {}", self.file, self.line, self.function)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub kind: Kind,
    pub message: String,
    pub file: String,
    pub line: usize,
    /// Innermost first.
    pub stack: Vec<Frame>,
}

impl Entry {
    pub fn is_print(&self) -> bool {
        matches!(self.kind, Kind::Stdout | Kind::Stderr)
    }

    pub fn is_compile_error(&self) -> bool {
        self.kind == Kind::Script
            && ["Parse Error", "Compile Error"].iter().any(|start| self.message.starts_with(start))
    }

    pub fn level(&self) -> &'static str {
        match self.kind {
            Kind::Stdout => "info",
            Kind::Warning => "warning",
            Kind::Stderr | Kind::Error | Kind::Script | Kind::Shader => "error",
        }
    }

    pub fn to_json(&self) -> Json {
        let json = json!({"level": self.level(), "message": self.message});
        if self.kind == Kind::Stdout {
            return json;
        }
        let frames = self.stack.iter().map(Frame::to_string);
        json.with("file", self.file.as_str())
            .with("line", Some(self.line).filter(|line| *line > 0))
            .with("stack", frames.collect::<Json>())
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub cursor: u64,
    pub source: LogSource,
    pub entry: Entry,
    /// How often this error was raised. One that fires every frame stays one record.
    pub count: u64,
}

impl Record {
    /// As one line of a log.
    pub fn to_line(&self) -> String {
        let Entry { kind, message, file, line, .. } = &self.entry;
        let source = if self.source == LogSource::Game { "game" } else { "editor" };
        if *kind == Kind::Stdout {
            return format!("[{source}] {message}");
        }
        let level = self.entry.level().to_uppercase();
        let place = if file.is_empty() { String::new() } else { format!(" ({file}:{line})") };
        let times = if self.count > 1 { format!(" {} times", self.count) } else { String::new() };
        format!("[{source}] {level}: {message}{place}{times}")
    }

    pub fn to_json(&self) -> Json {
        self.entry.to_json().with("count", Some(self.count).filter(|count| *count > 1))
    }
}

/// Prints and problems are kept apart, so that a flood of one never pushes out the other.
#[derive(Debug, Default)]
pub struct Log {
    prints: VecDeque<Record>,
    problems: VecDeque<Record>,
    cursor: u64,
}

impl Log {
    /// The cursor of the newest record.
    pub fn cursor(&self) -> u64 {
        self.cursor
    }

    pub fn push(&mut self, source: LogSource, entry: Entry) {
        const REPEATS_SOUGHT_AMONG: usize = 32;
        self.cursor += 1;
        let mut count = 1;
        let records = if entry.is_print() { &mut self.prints } else { &mut self.problems };
        if !entry.is_print() {
            let recent = records.len().saturating_sub(REPEATS_SOUGHT_AMONG)..records.len();
            let repeated =
                recent.rev().find(|&at| records[at].source == source && records[at].entry == entry);
            count += repeated.and_then(|at| records.remove(at)).map_or(0, |earlier| earlier.count);
        }
        if records.len() == LOG_ENTRIES {
            records.pop_front();
        }
        records.push_back(Record { cursor: self.cursor, source, entry, count });
    }

    /// The records after `cursor`, oldest first.
    pub fn since(&self, cursor: u64) -> Vec<Record> {
        let newer = |records: &VecDeque<Record>| {
            records
                .iter()
                .rev()
                .take_while(|record| record.cursor > cursor)
                .cloned()
                .collect::<Vec<_>>()
        };
        let mut records = [newer(&self.prints), newer(&self.problems)].concat();
        records.sort_by_key(|record| record.cursor);
        records
    }

    /// As [`Self::since`], without the prints.
    pub fn problems_since(&self, cursor: u64) -> impl DoubleEndedIterator<Item = &Record> {
        self.problems.range(self.problems.partition_point(|record| record.cursor <= cursor)..)
    }

    pub fn forget(&mut self, source: LogSource) {
        self.prints.retain(|record| record.source != source);
        self.problems.retain(|record| record.source != source);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_prints_and_repeats_loses_no_error() {
        let entry = |kind, message: &str| Entry {
            kind,
            message: message.into(),
            file: String::new(),
            line: 0,
            stack: Vec::new(),
        };
        let mut log = Log::default();
        log.push(LogSource::Game, entry(Kind::Script, "once"));
        for _ in 0..2 * LOG_ENTRIES {
            log.push(LogSource::Game, entry(Kind::Stdout, "tick"));
            log.push(LogSource::Game, entry(Kind::Script, "every frame"));
        }
        let records = log.since(0);
        let errors = records.iter().filter(|record| !record.entry.is_print());
        let errors: Vec<_> = errors.map(|record| (&*record.entry.message, record.count)).collect();
        assert_eq!(errors, [("once", 1), ("every frame", 2 * LOG_ENTRIES as u64)]);
        assert_eq!(
            log.problems_since(1).map(|record| record.cursor).collect::<Vec<_>>(),
            [log.cursor()]
        );
        assert_eq!(records.len(), LOG_ENTRIES + 2);
        assert_eq!(log.since(log.cursor() - 1).len(), 1);
    }
}
