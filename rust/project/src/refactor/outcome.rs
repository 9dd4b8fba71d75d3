//! A plan as the editor needs it: files to write, and changes to make to what it has loaded.

use std::collections::HashSet;
use std::sync::Arc;

use godot_mcp_protocol::limits::DEFAULT_REPLY_BYTES;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Json, Result};
use rayon::prelude::*;
use similar::TextDiff;

use super::Plan;
use super::changes::{self, Change};
use super::nodes::{Relocation, counterparts, relocate};
use crate::Project;
use crate::document::Document;
use crate::index::{FileId, Index, Use};
use crate::tools::cite_all;

#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: String,
    /// What the plan was made from. The file must still hold it.
    pub before: Arc<str>,
    pub after: String,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// For an unsaved scene, its file with this change alone.
    pub rewrites: Vec<Rewrite>,
    /// The same for the unsaved scenes as the editor has them.
    unsaved: Vec<Rewrite>,
    /// By scene or resource, going by its unsaved state if it has one.
    pub changes: Vec<(String, Vec<Change>)>,
    /// Scenes that cannot follow in memory, since nodes that they get from others change.
    pub reshaped: HashSet<String>,
    edit_count: usize,
    unproved: Vec<Json>,
    unreadable: Vec<Json>,
}

impl Outcome {
    /// Plans against the project as the editor has it, and again for unsaved scenes' files.
    pub fn of(project: &Project, plan: impl Fn(&Index) -> Result<Plan>) -> Result<Self> {
        Self::twice(project, |index, _| plan(index))
    }

    /// As [`Self::of`], for the nodes that `find` picks in the project as the editor has it.
    pub fn of_nodes(
        project: &Project,
        find: impl Fn(&Index) -> Result<Vec<Relocation>>,
    ) -> Result<Self> {
        Self::twice(project, |index, seen| relocate(index, &counterparts(find(seen)?, seen, index)))
    }

    fn twice(project: &Project, plan: impl Fn(&Index, &Index) -> Result<Plan>) -> Result<Self> {
        let (saved, seen) = project.indexes();
        let mut outcome = Self::seen(project, &seen, plan(&seen, &seen)?);
        // What exists only in the editor has nothing to patch on disk.
        let on_disk =
            (!project.editor.unsaved.is_empty()).then(|| plan(&saved, &seen).ok()).flatten();
        if let Some(plan) = on_disk {
            let files =
                plan.files().filter(|id| project.editor.unsaved.contains_key(&saved[*id].path));
            outcome.rewrites.extend(files.map(|file| Rewrite::of(&saved, &plan, file)));
        }
        Ok(outcome)
    }

    /// Leaves the files of unsaved scenes alone.
    pub fn seen(project: &Project, index: &Index, mut plan: Plan) -> Self {
        plan.unproved = Use::in_order(plan.unproved);
        let files: Vec<FileId> = plan.files().collect();
        let changed = |file: &FileId| {
            let before = index[*file].document.as_ref()?;
            let after = Document::parse(plan.edited(index, *file)).ok()?;
            Some((index[*file].path.clone(), changes::between(before, &after)))
        };
        let rewrites = files.par_iter().map(|file| Rewrite::of(index, &plan, *file));
        let (unsaved, rewrites) =
            rewrites.partition(|r| project.editor.unsaved.contains_key(&r.path));
        Self {
            rewrites,
            unsaved,
            changes: files.par_iter().filter_map(changed).collect(),
            reshaped: plan.reshaped.iter().map(|scene| index[*scene].path.clone()).collect(),
            edit_count: plan.edits.values().map(|edits| edits.len()).sum(),
            unproved: cite_all(index, &plan.unproved),
            unreadable: index.unreadable(),
        }
    }

    /// Each file's change as the editor has that file, in the order of their paths.
    fn shown(&self) -> Vec<&Rewrite> {
        let mut shown: Vec<&Rewrite> = self.unsaved.iter().chain(&self.rewrites).collect();
        shown.sort_by_key(|rewrite| &rewrite.path);
        shown.dedup_by_key(|rewrite| &rewrite.path);
        shown
    }

    pub fn touches_other_than(&self, scene: &str) -> bool {
        self.unsaved.iter().chain(&self.rewrites).any(|rewrite| rewrite.path != scene)
    }

    /// Whether the scene changes in the editor in a way that its file cannot follow.
    pub fn is_unsaved_only(&self, scene: &str) -> bool {
        let has = |list: &[Rewrite]| list.iter().any(|rewrite| rewrite.path == scene);
        has(&self.unsaved) && !has(&self.rewrites)
    }

    /// Adds which files change and how often.
    pub fn with_files(&self, reply: Json) -> Json {
        const LISTED: usize = 100;
        let shown = self.shown();
        let paths = shown.iter().take(LISTED).map(|rewrite| Json::from(&*rewrite.path));
        reply
            .with("files", Json::from_iter(paths))
            .with("file_count", (shown.len() > LISTED).then_some(shown.len()))
            .with("edits", (self.edit_count > 0).then_some(self.edit_count))
    }

    /// Adds what was left alone, and for a dry run the diff.
    pub fn report(&self, reply: Json, dry_run: bool) -> Json {
        reply
            .with("dry_run", dry_run)
            .with("diff", dry_run.then(|| self.diff()))
            .with("unproved", self.unproved.clone())
            .with("unreadable", self.unreadable.clone())
    }

    fn diff(&self) -> String {
        const BYTES: usize = DEFAULT_REPLY_BYTES / 2;
        let (shown, mut diff) = (self.shown(), String::new());
        for (done, Rewrite { path, before, after }) in shown.iter().enumerate() {
            let lines = TextDiff::from_lines(&**before, after.as_str());
            diff += &lines.unified_diff().context_radius(0).header(path, path).to_string();
            if diff.len() > BYTES {
                diff.truncate(diff.floor_char_boundary(BYTES));
                return format!("{diff}\n(Cut. {} more files change.)", shown.len() - done - 1);
            }
        }
        diff
    }
}

impl Rewrite {
    fn of(index: &Index, plan: &Plan, id: FileId) -> Self {
        let file = &index[id];
        Self { path: file.path.clone(), before: file.text.clone(), after: plan.text(index, id) }
    }
}
