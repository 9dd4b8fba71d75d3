//! Follows the references to a node that is renamed, moved or deleted.

use godot::prelude::*;
use godot_mcp_project::Project;
use godot_mcp_project::index::Kind;
use godot_mcp_project::refactor::Outcome;
use godot_mcp_project::refactor::nodes::{Relocation, doubts};
use godot_mcp_project::tools::cite_all;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Json, Result, json};

use super::remark_playtests;
use super::unnamed::{self, Fate};
use crate::dispatch::off_main_thread;
use crate::edit::Edit;
use crate::editor::{Cx, Scene, index, tabs};

/// The project for all parts of one call, so that its folders are walked once.
async fn listed() -> Result<Project> {
    let project = crate::engine::project();
    off_main_thread(|| project.listed()).await
}

/// Plans for `node` to have `name` and `parent`. It can run off the main thread.
fn planner(
    project: Project,
    scene: &Scene,
    node: &Gd<Node>,
    name: &str,
    parent: Option<&Gd<Node>>,
) -> impl FnOnce() -> Result<Outcome> + use<> {
    let (file, path, name) = (scene.path.to_string(), scene.path_of(node), name.to_owned());
    let parent = parent.map(|parent| scene.path_of(parent));
    move || {
        Outcome::of_nodes(&project, |index| {
            let find = |path: &str| index.find_node(index.find_parsed(&file, Kind::Scene)?, path);
            let parent = parent.as_deref().map(find).transpose()?.map(|parent| parent.node);
            Ok(vec![Relocation { node: find(&path)?, name: name.clone(), parent }])
        })
    }
}

/// The reply to a dry run of [`carry_references`].
pub async fn preview(
    cx: &Cx,
    scene: &Scene,
    node: &Gd<Node>,
    name: &str,
    parent: Option<&Gd<Node>>,
) -> Result<Json> {
    tabs::file_of(scene)?;
    let project = index::seen(cx).await?;
    let outcome = off_main_thread(planner(project, scene, node, name, parent)).await??;
    Ok(outcome.report(outcome.with_files(json!({})), true))
}

/// Updates what refers to a node, then has `rearrange` give it `name` and `parent`.
pub async fn carry_references(
    cx: &mut Cx,
    scene: &Scene,
    node: &Gd<Node>,
    name: &str,
    parent: Option<&Gd<Node>>,
    rearrange: impl FnOnce(&mut Edit) -> Result<()>,
) -> Result<()> {
    if node.get_name() == name && parent.is_none() {
        return cx.edit.with_references_carried(rearrange);
    }
    if !scene.path.ends_with(".tscn") {
        return rearrange(&mut cx.edit);
    }
    let (project, old_name) = (listed().await?, node.get_name().to_string());
    let files = project.clone();
    remark_playtests(
        cx,
        off_main_thread(move || files.on_disk().playtests_naming([&*old_name])).await?,
    );
    let fate = if parent.is_some() { Fate::Moved } else { Fate::Renamed(name) };
    if unnamed::is_proved(cx, &project, scene, std::slice::from_ref(node), fate).await? {
        return cx.edit.with_references_carried(rearrange);
    }
    let project = index::seen_over(cx, project).await?;
    let mut outcome = match off_main_thread(planner(project, scene, node, name, parent)).await? {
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
pub(super) fn apply_to_nodes(cx: &mut Cx, outcome: &mut Outcome, scene: &str) -> Result<()> {
    if !outcome.touches_other_than(scene) && tabs::find(scene).is_some() {
        outcome.rewrites.clear();
    } else if outcome.is_unsaved_only(scene) {
        let warning =
            format!("Other files now count on {scene} as it is in the editor, so save it.");
        cx.edit.remark("warnings", warning);
    }
    cx.edit.patch(outcome, None)
}

/// Adds to `reply` where scripts, properties and tracks outside the nodes at `paths` lead into
/// them, or may.
pub async fn with_broken(cx: &Cx, scene: &Scene, paths: Vec<String>, reply: Json) -> Result<Json> {
    let nodes = Vec::from_iter(paths.iter().filter_map(|path| scene.root.get_node_or_null(path)));
    let project = listed().await?;
    if unnamed::is_proved(cx, &project, scene, &nodes, Fate::Deleted).await? {
        return Ok(reply);
    }
    let (project, file) = (index::seen_over(cx, project).await?, scene.path.to_string());
    off_main_thread(move || {
        let index = project.index();
        let nodes = paths.iter().filter_map(|path| index.find_node(index.id(&file)?, path).ok());
        let nodes = Vec::from_iter(nodes);
        Ok(reply
            .with("broken", cite_all(&index, &index.broken_without(&nodes)))
            .with("unproved", cite_all(&index, &doubts(&index, &nodes)?)))
    })
    .await?
}
