//! Reads the log.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot_mcp_project::Project;
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::catalog::editor::{GetErrorLog, LogFilter};
use godot_mcp_protocol::log::Record;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Result, json};

use super::EditorTool;
use crate::editor::Cx;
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
        let lines =
            tail(records.iter().map(|record| record.to_line().into()), count, Budget::share(2));
        // Apart from the lines, so that no number of prints can hide an error.
        let problems = records.iter().filter(|record| !record.entry.is_print());
        let problems = tail(
            problems.map(|r: &Record| r.to_json().with("source", json!(r.source))),
            count,
            Budget::share(3),
        );
        let note = (lines.len() < records.len())
            .then_some("Older lines are left out. Raise last_n_lines, or use filter or source.");
        Ok(json!({"lines": lines, "total": records.len(), "cursor": cursor})
            .with("problems", problems)
            .with("note", note))
    }
}

/// A file in the project or in its `user://` folder, where the engine keeps its logs.
fn read_log_file(path: &str, filter: LogFilter, count: usize) -> Result<Json> {
    let user_folder = ProjectSettings::singleton().globalize_path("user://").to_string();
    let file = match path.strip_prefix("user://").or_else(|| path.strip_prefix(&user_folder)) {
        Some(inside) => Project::new(&user_folder).readable(inside)?,
        None => project().readable(path)?,
    };
    let text = TextFile::read(&file)?.text();
    let level = |line: &str| {
        ["error", "warning"].into_iter().find(|level| line.contains(&level.to_uppercase()))
    };
    let lines: Vec<&str> =
        text.lines().filter(|line| passes(filter, level(line).unwrap_or("info"))).collect();
    let shown = tail(lines.iter().map(|line| (*line).into()), count, Budget::share(1));
    Ok(json!({"lines": shown, "total": lines.len(), "log_path": path}))
}
