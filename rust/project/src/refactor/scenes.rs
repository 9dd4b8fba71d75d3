//! Changes properties and connections in many scenes, in their text alone.

use std::collections::BTreeMap;

use super::Plan;
use crate::document::{Section, escape};
use crate::index::{FileId, Index, Layer, Place};

/// A property's value in a scene file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    /// As engine text.
    Text(String),
    File {
        path: String,
        class: String,
        uid: Option<String>,
    },
}

/// The nodes on which `key` must be set for all that match to have it. A node that gets its value
/// from another of `scenes` is left out, so that no override is added. `scenes` is sorted.
pub fn setters(
    index: &Index,
    scenes: &[FileId],
    key: &str,
    is_match: impl Fn(Place) -> bool + Sync,
) -> Vec<Place> {
    let is_set_there = |layer: &Layer| {
        let node = || index.tree(layer.file).find(0, &index.section(*layer).node_path());
        scenes.binary_search(&layer.file).is_ok()
            && node().is_some_and(|node| is_match(Place { scene: layer.file, node }))
    };
    let needs_it = |(place, section): &(Place, Section)| {
        let inherited = index.node(*place).layers.iter().rev().nth(1);
        is_match(*place)
            && (section.property(key).is_some() || !inherited.is_some_and(is_set_there))
    };
    index.gather(|scene| {
        let own = scenes.binary_search(&scene).is_ok().then(|| index.own_places(scene));
        own.into_iter().flatten().filter(needs_it).map(|(place, _)| place)
    })
}

/// Each node must have a section in its scene's own file.
pub fn set_properties<'a>(
    index: &Index,
    values: impl IntoIterator<Item = (Place, &'a str, &'a Stored)>,
) -> Plan {
    let mut plan = Plan::default();
    let mut added: BTreeMap<(FileId, &str), String> = BTreeMap::new();
    for (place, key, value) in values {
        let Some(layer) = index.node(place).layers.last() else { continue };
        let (scene, section) = (layer.file, index.section(*layer));
        let text = match value {
            Stored::Text(text) => text,
            Stored::File { path, class, uid } => {
                &*added.entry((scene, path)).or_insert_with(|| {
                    let id = external_id(
                        index,
                        scene,
                        section,
                        [path, class],
                        uid.as_deref(),
                        &mut plan,
                    );
                    format!("ExtResource({id})")
                })
            }
        };
        plan.set(index, scene, section, key, text);
    }
    plan
}

/// The quoted id of the scene's `ext_resource` for a file, which is added if need be.
fn external_id(
    index: &Index,
    scene: FileId,
    any: Section,
    [path, class]: [&str; 2],
    uid: Option<&str>,
    plan: &mut Plan,
) -> String {
    let document = any.document();
    let externals = || document.tagged("ext_resource");
    let present = externals().find(|section| section.string("path").is_some_and(|own| own == path));
    if let Some(id) = present.and_then(|section| section.attribute("id")) {
        return id.value().to_owned();
    }
    let first = externals().count() + plan.edits.get(&scene).map_or(0, BTreeMap::len) + 1;
    let id = (first..).map(|n| format!("\"{n}_added\"")).find(|id| !document.text().contains(id));
    let (id, last) = (id.expect("numbers do not run out"), externals().last());
    let uid = uid.map_or(String::new(), |uid| format!(" uid=\"{uid}\""));
    let gap = if last.is_some() { "" } else { "\n" };
    let line =
        format!("{gap}\n[ext_resource type=\"{class}\"{uid} path=\"{}\" id={id}]", escape(path));
    plan.add_lines(index, scene, last.unwrap_or(document.section(0)).header().end(), &line);
    id
}

/// The connections to `method`, of any signal unless one is named.
pub fn connections<'a>(
    index: &'a Index,
    scene: FileId,
    method: &'a str,
    signal: Option<&'a str>,
) -> impl Iterator<Item = Section<'a>> {
    let all = index[scene].document.iter().flat_map(|document| document.tagged("connection"));
    all.filter(move |connection| {
        let has = |key, wanted| connection.string(key).is_some_and(|own| own == wanted);
        has("method", method) && signal.is_none_or(|signal| has("signal", signal))
    })
}

pub fn reconnect(index: &Index, scene: FileId, connection: Section, method: &str, plan: &mut Plan) {
    if let Some(old) = connection.attribute("method").and_then(|field| field.quoted()) {
        plan.requote(index, scene, old.span, method);
    }
}
