//! Counts the lines and constructs of scripts.

use godot_mcp_protocol::catalog::analysis::GetCodeMetrics;
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Json, Result, json};

use super::ProjectTool;
use crate::Project;
use crate::gdscript::{MemberKind, Script, mask};
use crate::index::{File, Kind};

const NAMES: [&str; 10] = [
    "total_lines",
    "code_lines",
    "comment_lines",
    "blank_lines",
    "function_count",
    "class_count",
    "signal_count",
    "export_count",
    "branch_count",
    "loop_count",
];

/// In the order of `NAMES`.
type Counts = [usize; NAMES.len()];

fn counts(file: &File, script: &Script) -> Counts {
    let text = file.text.trim_start_matches('\u{feff}');
    let (masked, mut start) = (mask(text), 0);
    let [mut code, mut comments, mut blank] = [0; 3];
    for line in text.split_inclusive('\n') {
        let is_code = !masked[start..start + line.len()].trim().is_empty();
        start += line.len();
        *if is_code {
            &mut code
        } else if line.trim().is_empty() {
            &mut blank
        } else {
            &mut comments
        } += 1;
    }
    let members =
        |is_it: fn(MemberKind) -> bool| script.members.iter().filter(|m| is_it(m.kind)).count();
    [
        code + comments + blank,
        code,
        comments,
        blank,
        members(|kind| kind == MemberKind::Function),
        members(|kind| matches!(kind, MemberKind::Class(_))),
        members(|kind| kind == MemberKind::Signal),
        script.members.iter().filter(|member| member.is_exported).count(),
        script.branches as usize,
        script.loops as usize,
    ]
}

fn row(mut row: Json, counts: Counts) -> Json {
    let [total, _, comments, ..] = counts;
    NAMES.iter().zip(counts).for_each(|(name, count)| row[name] = count.into());
    row.with("comment_ratio", (comments as f64 / total.max(1) as f64 * 100.0).round() / 100.0)
}

impl ProjectTool for GetCodeMetrics {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.on_disk();
        let one =
            self.script_path.map(|path| index.find_parsed(&path, Kind::Script)).transpose()?;
        let folder = project.folder(self.directory.as_deref())?.prefix();
        let measured = index.gather(|id| {
            let file = &index[id];
            let is_wanted = one.map_or(file.path.starts_with(&folder), |one| one == id);
            file.script
                .as_ref()
                .filter(|_| is_wanted)
                .map(|script| (&file.path, counts(file, script)))
        });
        let rows = measured.iter().map(|(path, counts)| row(json!({"script": path}), *counts));
        if one.is_some() {
            return Ok(rows.into_iter().next().unwrap_or_default());
        }
        let totals = std::array::from_fn(|n| measured.iter().map(|(_, counts)| counts[n]).sum());
        let mut reply = page(["scripts", "count"], rows, self.max_files, self.offset);
        if let Some(note) = reply["note"].as_str() {
            reply["note"] = note.replace("max_results", "max_files").into();
        }
        Ok(reply.with("totals", row(json!({}), totals)))
    }
}
