//! Changes properties and connections in many scenes, in their text alone.

use std::collections::BTreeMap;

use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::Plan;
use super::changes::loadable;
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

/// A node's one property `key`, or else all, in the order that the engine sets them.
/// A value that holds a built-in resource is given as empty text.
pub fn loadable_properties(
    index: &Index,
    place: Place,
    key: Option<&str>,
) -> Vec<(String, String)> {
    let mut properties = Vec::new();
    for section in index.node(place).layers.iter().map(|layer| index.section(*layer)) {
        for field in section
            .properties()
            .filter(|field| key.map_or(field.key() != "script", |key| key == field.key()))
        {
            let is_built_in = field.strings().any(|quoted| quoted.wrapper == "SubResource");
            let text =
                if is_built_in { String::new() } else { loadable(section.document(), field) };
            properties.push((field.key().to_owned(), text));
        }
    }
    properties
}

/// Points the connections to one method at another, and gives a reply's row for each scene.
pub fn reconnect(
    index: &Index,
    scenes: &[FileId],
    [old, new]: [&str; 2],
    signal: Option<&str>,
) -> Result<(Plan, Vec<Json>)> {
    let (mut plan, mut rows) = (Plan::default(), Vec::new());
    let ends = |connection: Section| {
        ["signal", "from", "to"].map(|key| connection.string(key).unwrap_or_default().into_owned())
    };
    for scene in scenes.iter().copied() {
        let calling = |method| {
            index[scene]
                .tagged("connection")
                .filter(move |c: &Section| c.string("method").is_some_and(|own| own == method))
        };
        let taken: Vec<[String; 3]> = calling(new).map(ends).collect();
        let mut listed = Vec::new();
        for connection in calling(old).filter(|c| signal.is_none_or(|signal| ends(*c)[0] == signal))
        {
            let [signal, source, target] = ends(connection);
            if taken.contains(&ends(connection)) {
                let message =
                    format!("In {}, {source}'s {signal} calls {new} already.", index[scene].path);
                return Err(Error::new(Code::AlreadyExists, message)
                    .hint("Remove one with disconnect_signal."));
            }
            let script =
                index.find_node(scene, &target).ok().and_then(|node| index.script_of(node));
            let has =
                |method| script.and_then(|script| index.lookup(script.into(), method)).is_some();
            let method = connection.attribute("method").and_then(|field| field.quoted());
            method.into_iter().for_each(|method| plan.requote(index, scene, method.span, new));
            let row = json!({"signal": signal, "source": source, "target": target, "old_method": old, "new_method": new});
            listed.push(row.with(
                "warning",
                (has(old) && !has(new)).then_some("The target's script has no such method yet."),
            ));
        }
        if !listed.is_empty() {
            let updated = if index[scene].is_editable() { listed.len() } else { 0 };
            rows.push(
                json!({"scene": index[scene].path, "updated": updated, "connections": listed}),
            );
        }
    }
    Ok((plan, rows))
}
