//! Renames many nodes by a pattern.

use std::cmp::Reverse;

use godot::prelude::*;
use godot_mcp_project::index::{Index, Kind};
use godot_mcp_project::refactor::Outcome;
use godot_mcp_project::refactor::nodes::{Relocation, matching};
use godot_mcp_protocol::catalog::batch::{BulkRename, RenameScope};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Result, json};

use super::nodes::apply_to_nodes;
use super::planned;
use crate::edit::Edit;
use crate::editor::{Cx, Scene, tabs};
use crate::nodes;
use crate::tools::EditorTool;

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
        let (mut outcome, renamed, playtests) = planned(cx, move |project| {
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
            let playtests = index.playtests_naming(renamed.iter().map(|node| &*node.old));
            Ok((Outcome::of_nodes(project, find)?, renamed, playtests))
        })
        .await?;
        renamed.iter().try_for_each(|node| nodes::check_name(&node.new).map(drop))?;
        super::remark_playtests(cx, playtests);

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
