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

impl ProjectTool for CheckProject {
    fn run(self, project: &Project) -> Result<Json> {
        let (index, _) = project.indexes();
        let wanted = self.path.map(|path| index.find_all(&path)).transpose()?;
        let mut problems = Godot::find(project)?.compile(project, &index, wanted.as_deref())?;

        let is_error = |problem: &&Problem| problem.severity == Severity::Error;
        let place = |problem: &Problem| (problem.file.clone(), problem.line);
        let missing = problems.iter().filter(|it| it.message.starts_with("Preload file"));
        let refused: HashSet<_> = missing.map(place).collect();
        let reference = Reference::of(project)?;
        let in_files = check::problems(&index, &|class, member| reference.may_have(class, member));
        // Both find a missing `preload`.
        problems.extend(in_files.into_iter().filter(|it| !refused.contains(&place(it))));

        if let Some(wanted) = wanted {
            let wanted: HashSet<&str> = wanted.iter().map(|id| &*index[*id].path).collect();
            problems.retain(|problem| wanted.contains(&*problem.file));
        }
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
