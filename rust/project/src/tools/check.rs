//! Joins what the engine finds in a project with what its files show.

use std::collections::HashSet;

use godot_mcp_protocol::catalog::insight::CheckProject;
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Json, Result, json};

use super::ProjectTool;
use crate::Project;
use crate::godot::Godot;
use crate::godot::reference::Reference;
use crate::index::check::{self, Problem, Severity};
use crate::index::{FileId, Index};

/// A shader's errors are reported in the file that holds the code.
fn with_includes(index: &Index, mut waiting: Vec<FileId>) -> impl Iterator<Item = FileId> {
    let mut all: HashSet<FileId> = waiting.iter().copied().collect();
    while let Some(file) = waiting.pop() {
        let needed = index.dependencies(file).into_iter();
        let included = needed.filter(|id| index[*id].path.ends_with(".gdshaderinc"));
        waiting.extend(included.filter(|id| all.insert(*id)));
    }
    all.into_iter()
}

impl ProjectTool for CheckProject {
    fn run(self, project: &Project) -> Result<Json> {
        let (index, _) = project.indexes();
        let wanted = self.path.map(|path| index.find_all(&path)).transpose()?;
        let mut problems = Godot::find(project)?.compile(project, &index, wanted.as_deref())?;

        let is_error = |problem: &&Problem| problem.severity == Severity::Error;
        let wanted: Option<HashSet<&str>> =
            wanted.map(|wanted| with_includes(&index, wanted).map(|id| &*index[id].path).collect());
        let is_wanted = |it: &Problem| wanted.as_ref().is_none_or(|all| all.contains(&*it.file));
        problems.retain(is_wanted);
        // It only says that something else has failed, which may lie outside the path.
        let is_echo = |it: &Problem| it.message.contains("Failed to compile depended scripts");
        if problems.iter().filter(is_error).any(|it| !is_echo(it)) {
            problems.retain(|it| !is_echo(it));
        }
        let place = |problem: &Problem| (problem.file.clone(), problem.line);
        let missing = problems.iter().filter(|it| it.message.starts_with("Preload file"));
        let refused: HashSet<_> = missing.map(place).collect();
        let reference = Reference::of(project)?;
        let in_files = check::problems(&index, &|class, member| reference.may_have(class, member));
        // Both find a missing `preload`.
        problems.extend(
            in_files.into_iter().filter(|it| is_wanted(it) && !refused.contains(&place(it))),
        );

        problems.retain(|problem| !self.errors_only || is_error(&problem));
        problems.sort_by(|a, b| a.severity.cmp(&b.severity).then(a.cmp(b)));
        problems.dedup();
        let errors = problems.iter().filter(is_error).count();
        let rows = problems.iter().map(|it| {
            let severity = if is_error(&it) { "error" } else { "warning" };
            json!({"file": it.file, "line": it.line, "severity": severity, "message": it.message})
        });
        let mut reply = page(["problems", "count"], rows, self.max_results, self.offset);
        reply["errors"] = errors.into();
        reply["ok"] = (errors == 0).into();
        Ok(reply
            .with("unsaved_and_unchecked", Json::from_iter(project.editor.unsaved.keys().cloned())))
    }
}
