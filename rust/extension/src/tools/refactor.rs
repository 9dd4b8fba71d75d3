//! Renames symbols and nodes along with all that refers to them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use godot::classes::ClassDb;
use godot::prelude::*;
use godot_mcp_project::index::{Index, Kind, Proof, Symbol};
use godot_mcp_project::refactor::nodes::{Relocation, matching};
use godot_mcp_project::refactor::{Outcome, symbol};
use godot_mcp_project::span::whole_words;
use godot_mcp_project::tools::cite_all;
use godot_mcp_project::{Project, ResPath};
use godot_mcp_protocol::catalog::batch::{BulkRename, RenameScope, RenameSymbol};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use crate::dispatch::off_main_thread;
use crate::edit::Edit;
use crate::editor::scripts::{self, Diagnostic};
use crate::editor::{Cx, Scene, index, tabs};
use crate::engine::names;
use crate::nodes;

/// Runs `plan` on a worker thread, on the project as the editor has it.
pub(super) async fn planned<T: Send + 'static>(
    cx: &Cx,
    plan: impl FnOnce(&Project) -> Result<T> + Send + 'static,
) -> Result<T> {
    for scene in tabs::all().into_iter().filter(|scene| !cx.edit.has_changed(scene)) {
        // One that changed on both sides is left to the tools that save it.
        if !tabs::is_unsaved(&scene.path) {
            tabs::in_step_with_file(scene).await?;
        }
    }
    let project = index::seen(cx).await?;
    off_main_thread(move || plan(&project)).await?
}

/// What the engine must be asked about a symbol's rename.
struct Doubts {
    old_name: String,
    /// The engine class under the symbol's own.
    base: Option<String>,
    /// Those that hold the old name, and so may stop compiling.
    scripts: BTreeSet<ResPath>,
}

impl Doubts {
    fn of(index: &Index, symbol: Symbol) -> Self {
        let (home, span) = index.declaration(symbol);
        let name = index[home].slice(span);
        let base = match symbol {
            Symbol::Member(member) => index.native_base(index.class_of_member(member)),
            Symbol::Class(_) => None,
        };
        let scripts = index.gather(|id| {
            let holds_it = index[id].kind == Kind::Script
                && whole_words(&index[id].text, name).next().is_some();
            holds_it.then(|| index.project().resolve(&index[id].path).ok()).flatten()
        });
        Self {
            old_name: name.into(),
            base: base.map(Into::into),
            scripts: scripts.into_iter().collect(),
        }
    }

    /// The engine calls `_ready` and the like by name, and says nothing if one comes or goes.
    fn check_engine_methods(&self, new_name: &str) -> Result<()> {
        let Some(base) = &self.base else { return Ok(()) };
        let methods = names(&ClassDb::singleton().class_get_method_list(base));
        match [&self.old_name, new_name]
            .into_iter()
            .find(|name| *name == "_static_init" || methods.iter().any(|m| m == name))
        {
            Some(name) => {
                Err(Error::argument(format!("'{name}' is a method of the engine's {base}."))
                    .hint("Only the project's own names can be renamed, and only to free ones."))
            }
            None => Ok(()),
        }
    }

    fn diagnostics(&self) -> Vec<Vec<Diagnostic>> {
        self.scripts.iter().map(scripts::diagnostics).collect()
    }
}

impl EditorTool for RenameSymbol {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let Self { script_path, symbol, new_name, change_unproved, dry_run } = self;
        let least = if change_unproved { Proof::Likely } else { Proof::Proved };
        let name = new_name.clone();
        let (mut outcome, doubts) = planned(cx, move |project| {
            let find = |index: &Index| {
                index.symbol(index.find_parsed(&script_path, Kind::Script)?, symbol.trim())
            };
            let outcome =
                Outcome::of(project, |index| symbol::rename(index, find(index)?, &name, least))?;
            let index = project.index();
            Ok((outcome, Doubts::of(&index, find(&index)?)))
        })
        .await?;
        doubts.check_engine_methods(&new_name)?;
        let reply = outcome.with_files(json!({"old_name": doubts.old_name, "new_name": new_name}));
        if dry_run {
            return Ok(outcome.report(reply, true));
        }

        doubts.scripts.iter().for_each(scripts::refresh_if_stale);
        let before = doubts.diagnostics();
        cx.edit.patch(&mut outcome, None)?;
        let is_patched = |script: &&ResPath| {
            outcome.rewrites.iter().any(|rewrite| rewrite.path == script.as_str())
        };
        doubts.scripts.iter().filter(|script| !is_patched(script)).for_each(scripts::refresh);
        let compared = doubts.scripts.iter().zip(before).zip(doubts.diagnostics());
        let worse = compared.filter(|((_, before), after)| after.len() > before.len());
        let new_errors: Vec<Diagnostic> = worse
            .flat_map(|((script, _), after)| {
                after.into_iter().map(|found| Diagnostic {
                    file: found.file.or_else(|| Some(script.to_string())),
                    ..found
                })
            })
            .take(20)
            .collect();
        if !new_errors.is_empty() {
            return Err(Diagnostic::error(&new_errors)
                .within("The rename was rolled back, as it would not compile")
                .hint(
                    "Choose another name, give those values a type, or pass change_unproved=true.",
                ));
        }
        Ok(outcome.report(reply, false))
    }
}

/// Updates what refers to a node, then has `rearrange` give it `name` and `parent`.
pub(super) async fn carry_references(
    cx: &mut Cx,
    scene: &Scene,
    node: &Gd<Node>,
    name: &str,
    parent: Option<&Gd<Node>>,
    rearrange: impl FnOnce(&mut Edit) -> Result<()>,
) -> Result<()> {
    if !scene.path.ends_with(".tscn") || (node.get_name() == name && parent.is_none()) {
        return rearrange(&mut cx.edit);
    }
    let (file, path, name) = (scene.path.to_string(), scene.path_of(node), name.to_owned());
    let parent = parent.map(|parent| scene.path_of(parent));
    let project = index::seen(cx).await?;
    let planned = off_main_thread(move || {
        Outcome::of_nodes(&project, |index| {
            let find = |path: &str| index.find_node(index.find_parsed(&file, Kind::Scene)?, path);
            let parent = parent.as_deref().map(find).transpose()?.map(|parent| parent.node);
            Ok(vec![Relocation { node: find(&path)?, name: name.clone(), parent }])
        })
    });
    let mut outcome = match planned.await? {
        Ok(outcome) => outcome,
        Err(clash) if clash.code == Code::AlreadyExists => return Err(clash),
        Err(error) => {
            cx.edit.remark("warnings", format!("Other files were not updated: {}", error.message));
            return rearrange(&mut cx.edit);
        }
    };
    let reply = if outcome.touches_other_than(&scene.path) {
        outcome.with_files(json!({}))
    } else {
        json!({})
    };
    apply_to_nodes(cx, &mut outcome, &scene.path)?;
    if let Json::Object(fields) = outcome.report(reply, false) {
        cx.edit.remark_all(fields);
    }
    cx.edit.with_references_carried(rearrange)
}

/// An open scene's file is patched only if another file has come to depend on that.
fn apply_to_nodes(cx: &mut Cx, outcome: &mut Outcome, scene: &str) -> Result<()> {
    if !outcome.touches_other_than(scene) && tabs::find(scene).is_some() {
        outcome.rewrites.clear();
    } else if outcome.is_unsaved_only(scene) {
        let warning =
            format!("Other files now count on {scene} as it is in the editor, so save it.");
        cx.edit.remark("warnings", warning);
    }
    cx.edit.patch(outcome, None)
}

/// Where scripts, properties and tracks outside the nodes at `paths` lead into them.
pub(super) async fn broken_by_deleting(
    cx: &Cx,
    scene: &Scene,
    paths: Vec<String>,
) -> Result<Vec<Json>> {
    let (project, file) = (index::seen(cx).await?, scene.path.to_string());
    off_main_thread(move || {
        let index = project.index();
        let nodes = paths.iter().filter_map(|path| index.find_node(index.id(&file)?, path).ok());
        cite_all(&index, &index.broken_without(&nodes.collect::<Vec<_>>()))
    })
    .await
}

struct Renamed {
    scene: String,
    path: String,
    old: String,
    new: String,
}

impl EditorTool for BulkRename {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let Self { pattern, replacement, regex, scope, scene_filter, dry_run } = self;
        let current = match scope {
            RenameScope::CurrentScene => Some(tabs::file_of(&cx.scene().await?)?.to_string()),
            RenameScope::AllScenes => None,
        };
        let only = current.clone();
        let (mut outcome, renamed) = planned(cx, move |project| {
            let find = |index: &Index| {
                let scenes = match &only {
                    Some(scene) => vec![index.find_parsed(scene, Kind::Scene)?],
                    None => index.scenes(scene_filter.as_deref()),
                };
                matching(index, &scenes, &pattern, regex, &replacement)
            };
            let index = project.index();
            let describe = |Relocation { node, name, .. }| Renamed {
                scene: index[node.scene].path.clone(),
                path: index.path_of(node),
                old: index.node(node).name.to_string(),
                new: name,
            };
            let renamed: Vec<Renamed> = find(&index)?.into_iter().map(describe).collect();
            Ok((Outcome::of_nodes(project, find)?, renamed))
        })
        .await?;
        renamed.iter().try_for_each(|node| nodes::check_name(&node.new).map(drop))?;

        let reply = outcome.with_files(listed(&renamed, current.is_some()));
        if !dry_run && !renamed.is_empty() {
            let open =
                tabs::all().into_iter().filter(|scene| !outcome.reshaped.contains(&*scene.path));
            let open: Vec<Scene> = open.collect();
            apply_to_nodes(cx, &mut outcome, &renamed[0].scene)?;
            cx.edit.with_references_carried(|edit| {
                open.iter().try_for_each(|scene| rename_in_memory(edit, scene, &renamed))
            })?;
        }
        Ok(outcome.report(reply, dry_run))
    }
}

fn listed(renamed: &[Renamed], is_one_scene: bool) -> Json {
    let mut budget = Budget::share(3);
    let mut rows = |nodes: &[Renamed]| {
        let rows =
            nodes.iter().map(|node| json!({"old": node.old, "new": node.new, "path": node.path}));
        let fitting =
            rows.map_while(|row| (!budget.is_spent()).then(|| (budget.spend(&row), row).1));
        fitting.collect::<Vec<_>>()
    };
    let reply = if is_one_scene {
        json!({"renamed": rows(renamed)})
    } else {
        let scenes =
            renamed.chunk_by(|a, b| a.scene == b.scene).map(|nodes| (&nodes[0].scene, rows(nodes)));
        let shown = scenes.take_while(|(_, rows)| !rows.is_empty());
        json!({"scenes": Json::from_iter(shown.map(|(scene, rows)| json!({"scene": scene, "renamed": rows})))})
    };
    reply.with("count", renamed.len()).with("truncated", budget.is_spent())
}

fn rename_in_memory(edit: &mut Edit, scene: &Scene, renamed: &[Renamed]) -> Result<()> {
    let own = renamed.iter().filter(|node| node.scene == *scene.path);
    let mut nodes: Vec<(Gd<Node>, &Renamed)> =
        own.map(|node| Ok((scene.node(&node.path)?, node))).collect::<Result<_>>()?;
    nodes.sort_by_key(|(_, node)| Reverse(node.path.len()));
    // A name may still be held by a sibling that has yet to be renamed.
    let is_taken =
        |node: &Gd<Node>, name: &str| *node != scene.root && node.has_node(&format!("../{name}"));
    let mut waiting = Vec::new();
    for (node, Renamed { new, .. }) in nodes {
        if is_taken(&node, new) {
            edit.rename_node(scene, &node, &format!("{new} {}", node.instance_id()))?;
            waiting.push((node, new));
        } else {
            edit.rename_node(scene, &node, new)?;
        }
    }
    waiting.into_iter().try_for_each(|(node, name)| edit.rename_node(scene, &node, name))
}
