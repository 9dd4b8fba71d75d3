//! What a file needs, and which files nothing needs.

use std::collections::BTreeSet;

use godot_mcp_protocol::catalog::analysis::FindUnusedResources;
use godot_mcp_protocol::catalog::batch::{FindDependencies, OrphanedResources};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Json, Result};

use super::ProjectTool;
use crate::Project;
use crate::index::{FileId, Index, Kind, extension};

impl ProjectTool for FindDependencies {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.index();
        let file = index.find(&self.resource_path)?;
        let (mut needed, mut missing, mut pending) =
            (BTreeSet::from([file]), BTreeSet::new(), vec![file]);
        while let Some(next) = pending.pop() {
            missing.extend(index.missing(next).map(|link| index[next].slice(link.span)));
            let new = index.dependencies(next).into_iter().filter(|id| needed.insert(*id));
            pending.extend(new.filter(|_| self.recursive));
        }
        let note = unread_binaries(
            &index,
            needed.iter().copied().filter(|id| self.recursive || *id == file),
        );
        needed.remove(&file);
        let paths = needed.iter().map(|id| Json::from(&*index[*id].path));
        let mut reply = page(["dependencies", "count"], paths, self.max_results, self.offset);
        reply["recursive"] = self.recursive.into();
        Ok(reply
            .with("resource_path", &*index[file].path)
            .with("missing", Json::from_iter(missing))
            .with("unreadable", index.unreadable())
            .with("message", note))
    }
}

fn unread_binaries(index: &Index, files: impl Iterator<Item = FileId>) -> Option<String> {
    let count =
        files.filter(|id| index[*id].kind == Kind::Binary && index[*id].text.is_empty()).count();
    (count > 0)
        .then(|| format!("What {count} binary files refer to is known only with the editor open."))
}

/// The files with one of `extensions` that no file passing `counts` refers to.
fn unused(
    index: &Index,
    key: &str,
    extensions: &[&str],
    counts: impl Fn(FileId) -> bool + Sync,
    (max_results, offset): (Option<i64>, Option<usize>),
) -> Json {
    let is_checked = |id: &FileId| {
        let own = extension(&index[*id].path);
        let is_wanted =
            extensions.iter().any(|e| e.trim_start_matches(['*', '.']).eq_ignore_ascii_case(own));
        is_wanted && !index[*id].is_in_addons()
    };
    let (checked, used) = (Vec::from_iter(index.ids().filter(is_checked)), index.used(counts));
    let unused: Vec<&str> =
        checked.iter().filter(|id| !used.contains(id)).map(|id| &*index[*id].path).collect();
    page([key, "count"], unused.into_iter().map(Json::from), max_results, offset)
        .with("total_checked", checked.len())
        .with("unreadable", index.unreadable())
        .with("message", unread_binaries(index, index.ids()))
}

fn given_or<'a>(given: &'a [String], default: &'a str) -> Vec<&'a str> {
    if given.is_empty() {
        default.split(' ').collect()
    } else {
        given.iter().map(String::as_str).collect()
    }
}

impl ProjectTool for OrphanedResources {
    fn run(self, project: &Project) -> Result<Json> {
        let mut extensions = given_or(&self.extensions, "tres res gdshader");
        extensions.extend(self.include_scripts.then_some("gd"));
        extensions.extend(self.include_scenes.then_some(["tscn", "scn"]).into_iter().flatten());
        Ok(unused(
            &project.index(),
            "orphaned",
            &extensions,
            |_| true,
            (self.max_results, self.offset),
        ))
    }
}

impl ProjectTool for FindUnusedResources {
    fn run(self, project: &Project) -> Result<Json> {
        const MEDIA: &str = "png jpg jpeg webp svg bmp ogg mp3 wav ttf otf woff glb gltf obj";
        let index = project.index();
        let scenes = index.scenes(self.scene_filter.as_deref());
        let counts = |id: FileId| {
            index[id].kind != Kind::Scene
                || self.scene_filter.is_none()
                || scenes.binary_search(&id).is_ok()
        };
        Ok(unused(
            &index,
            "unused",
            &given_or(&self.extensions, MEDIA),
            counts,
            (self.max_results, self.offset),
        ))
    }
}
