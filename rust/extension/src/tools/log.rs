//! Reads the log.

use std::collections::HashSet;

use godot_mcp_project::ResPath;
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::catalog::editor::{GetErrorLog, LogFilter, LogSource};
use godot_mcp_protocol::log::{Entry, Record};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Result, json};

use super::EditorTool;
use crate::editor::{Cx, files};
use crate::engine::project;
use crate::log::log;

fn passes(filter: LogFilter, level: &str) -> bool {
    match filter {
        LogFilter::All => true,
        LogFilter::Errors => level == "error",
        LogFilter::Warnings => level == "warning",
    }
}

/// The last items that fit, oldest first.
fn tail(items: impl DoubleEndedIterator<Item = Json>, count: usize, budget: Budget) -> Vec<Json> {
    let mut kept = budget.take(items.rev().take(count));
    kept.reverse();
    kept
}

/// Each record with its line. A problem that both the editor and the game raised is the game's.
fn told_once(records: Vec<Record>) -> Vec<(Record, String)> {
    let raised_by = |source: LogSource| -> HashSet<Entry> {
        let own = records.iter().filter(|r| r.source == source && !r.entry.is_print());
        own.map(|record| record.entry.clone()).collect()
    };
    let shared = &raised_by(LogSource::Editor) & &raised_by(LogSource::Game);
    let tell = |record: Record| {
        let line = match (shared.contains(&record.entry), record.source) {
            (false, _) => record.to_line(),
            (true, LogSource::Game) => format!("[editor] {}", record.to_line()),
            (true, LogSource::Editor) => return None,
        };
        Some((record, line))
    };
    records.into_iter().filter_map(tell).collect()
}

impl EditorTool for GetErrorLog {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let count = self.last_n_lines.filter(|count| *count > 0).unwrap_or(100);
        if let Some(path) = self.log_path.filter(|path| !path.is_empty()) {
            return read_log_file(&path, self.filter, count);
        }
        let (mut records, cursor) = {
            let log = log();
            // A cursor from the future is one from before the editor restarted.
            (
                log.since(self.since.filter(|since| *since <= log.cursor()).unwrap_or(0)),
                log.cursor(),
            )
        };
        records.retain(|record| {
            passes(self.filter, record.entry.level())
                && self.source.is_none_or(|source| source == record.source)
        });
        let all = told_once(records);
        let lines = tail(all.iter().map(|(_, line)| line.as_str().into()), count, Budget::share(2));
        // Those with more to say than their line does, and those that prints have pushed out.
        let is_problem = |(index, (Record { entry, .. }, _)): &(usize, &(Record, String))| {
            let is_located = !entry.stack.is_empty() || entry.file.contains("://");
            !entry.is_print() && (is_located || *index < all.len() - lines.len())
        };
        let problems = all.iter().enumerate().filter(is_problem);
        let problems = problems.map(|(_, (r, _))| r.to_json().with("source", json!(r.source)));
        let problems = tail(problems, count, Budget::share(3));
        let note = (lines.len() < all.len())
            .then_some("Older lines are left out. Raise last_n_lines, or use filter or source.");
        Ok(json!({"lines": lines, "total": all.len(), "cursor": cursor})
            .with("problems", problems)
            .with("note", note))
    }
}

/// A file in the project or in its `user://` folder.
pub(super) fn project_or_user_file(path: &str) -> Result<ResPath> {
    let (folder, path) = (files::user_folder(), path.trim());
    match path.strip_prefix("user://").or_else(|| path.strip_prefix(folder.root().to_str()?)) {
        Some(inside) => folder.readable(inside.trim_start_matches('/')),
        None => project().readable(path),
    }
}

fn read_log_file(path: &str, filter: LogFilter, count: usize) -> Result<Json> {
    let text = TextFile::read(&project_or_user_file(path)?)?.text();
    let level = |line: &str| {
        ["error", "warning"].into_iter().find(|level| line.contains(&level.to_uppercase()))
    };
    let lines: Vec<&str> =
        text.lines().filter(|line| passes(filter, level(line).unwrap_or("info"))).collect();
    let shown = tail(lines.iter().map(|line| (*line).into()), count, Budget::share(1));
    Ok(json!({"lines": shown, "total": lines.len(), "log_path": path}))
}
