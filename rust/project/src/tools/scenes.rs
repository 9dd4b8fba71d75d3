//! Finds nodes across scenes, and describes one scene.

use godot_mcp_protocol::catalog::analysis::{AnalyzeSceneComplexity, TraceSignalFlow};
use godot_mcp_protocol::catalog::batch::{FindByGroup, FindByNodeType, FindByScript};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Code, Error, Json, Result, json};
use rayon::prelude::*;

use super::ProjectTool;
use super::overview::tally;
use crate::Project;
use crate::document::Section;
use crate::index::{FileId, Index, Kind, Place};

/// Looks at the nodes that each scene's own file lists, so that an instance's insides count once.
fn find_nodes(
    index: &Index,
    filter: Option<String>,
    max_results: Option<i64>,
    offset: Option<usize>,
    is_match: impl Fn(Place) -> bool + Sync,
) -> Json {
    let in_scene =
        |scene| index.own_places(scene).map(|(place, _)| place).filter(|place| is_match(*place));
    let found: Vec<Place> =
        index.scenes(filter.as_deref()).into_par_iter().flat_map_iter(in_scene).collect();
    let row = |place: &Place| {
        json!({
            "scene": index[place.scene].path,
            "node_path": index.path_of(*place),
            "node_name": index.node(*place).name,
            "node_type": index.class_of(*place),
        })
    };
    page(["results", "count"], found.iter().map(row), max_results, offset)
        .with("unreadable", index.unreadable())
}

impl ProjectTool for FindByNodeType {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.index();
        let is_match =
            index.class_filter(&self.node_type, self.include_inherited.unwrap_or(true))?;
        Ok(find_nodes(&index, self.scene_filter, self.max_results, self.offset, is_match))
    }
}

impl ProjectTool for FindByScript {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.index();
        let script = index.find(&self.script_path)?;
        let is_match = |place| index.script_of(place) == Some(script);
        Ok(find_nodes(&index, self.scene_filter, self.max_results, self.offset, is_match))
    }
}

impl ProjectTool for FindByGroup {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.index();
        let is_match = |place| index.groups_of(place).any(|group| group == self.group_name);
        Ok(find_nodes(&index, self.scene_filter, self.max_results, self.offset, is_match))
    }
}

/// The scene that a caller names, or else the one being edited.
pub(super) fn scene_or_edited(
    project: &Project,
    index: &Index,
    path: Option<&str>,
) -> Result<FileId> {
    let path = path.or(project.editor.edited_scene.as_deref()).ok_or_else(|| {
        Error::new(Code::NoScene, "No saved scene is being edited.").hint("Pass scene_path.")
    })?;
    index.find_parsed(path, Kind::Scene)
}

impl ProjectTool for AnalyzeSceneComplexity {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.index();
        let scene = scene_or_edited(project, &index, self.scene_path.as_deref())?;
        let counts = tally(
            index.places(scene).map(|place| index.class_of(place).unwrap_or("imported".into())),
        );
        let depth = |place: Place| index.tree(scene).ancestry(place.node).count() - 1;
        let is_scripted = |place: &Place| {
            index.property(*place, "script").is_some_and(|(_, s)| s.value() != "null")
        };
        let is_instance = |node: &Section| {
            node.attribute("instance").is_some() && node.attribute("parent").is_some()
        };
        Ok(json!({
            "scene_path": index[scene].path,
            "node_count": index.places(scene).count(),
            "max_depth": index.places(scene).map(depth).max(),
            "scripted_nodes": index.places(scene).filter(is_scripted).count(),
            "instanced_scenes": index[scene].tagged( "node").filter(is_instance).count(),
            "signal_connections": index[scene].tagged( "connection").count(),
            "unique_external_resources": index[scene].tagged( "ext_resource").count(),
            "node_type_breakdown": Json::from_iter(counts.iter().map(|(class, count)| json!({"type": class, "count": count}))),
        }))
    }
}

impl ProjectTool for TraceSignalFlow {
    fn run(self, project: &Project) -> Result<Json> {
        const PERSIST: i64 = 2;
        let index = project.index();
        let scene = scene_or_edited(project, &index, self.scene_path.as_deref())?;
        let top = index.find_node(scene, self.node_path.as_deref().unwrap_or("."))?.node;
        let tree = index.tree(scene);
        let is_inside = |connection: &Section, end| {
            let node = connection.string(end).and_then(|path| tree.find(0, &path));
            top == 0 || node.is_some_and(|node| tree.ancestry(node).any(|above| above == top))
        };
        let row = |connection: Section| {
            let flags = connection.attribute("flags").and_then(|flags| flags.value().parse().ok());
            let row = json!({
                "signal": connection.string("signal"),
                "source": connection.string("from"),
                "target": connection.string("to"),
                "method": connection.string("method"),
            });
            row.with("flags", self.include_flags.then(|| flags.unwrap_or(PERSIST)))
        };
        let touching = index[scene]
            .tagged("connection")
            .filter(|c| is_inside(c, "from") || is_inside(c, "to"));
        let rows: Vec<Json> = touching.map(row).collect();
        Ok(page(["connections", "count"], rows.into_iter(), self.max_results, self.offset)
            .with("scene_path", &*index[scene].path))
    }
}
