//! Sets a property, or repoints connections, in many scenes at once.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use godot::classes::ResourceUid;
use godot::global::{str_to_var, var_to_str};
use godot::prelude::*;
use godot_mcp_project::index::{FileId, Index, Place};
use godot_mcp_project::refactor::Outcome;
use godot_mcp_project::refactor::scenes::{self, Stored};
use godot_mcp_protocol::catalog::batch::{CrossSceneUpdate, RefactorSignals};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::refactor::planned;
use crate::dispatch::off_main_thread;
use crate::editor::{Cx, tabs};
use crate::value::{Codec, Property, load_resource};
use crate::{classes, log};

type Values = Arc<[(String, Stored)]>;

/// All that decides what setting a property does to a node.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Sample {
    class: String,
    script: Option<String>,
    /// As engine text.
    properties: Vec<(String, String)>,
}

impl Sample {
    /// With the one property `key`, or else with all.
    fn of(index: &Index, place: Place, key: Option<&str>) -> Self {
        Self {
            class: index.class_of(place).unwrap_or("Node".into()).into(),
            script: index.script_of(place).map(|script| index[script].path.clone()),
            properties: scenes::loadable_properties(index, place, key),
        }
    }

    /// Sets the property on a stand-in for the node, and gives what a save would store differently.
    /// `None` if that depends on more than the sample's one property.
    fn stored(&self, path: &str, json: &Json, is_whole: bool) -> Result<Option<Values>> {
        let node = classes::instantiate::<Node>(&self.class)?;
        let stored = self.try_on(node.clone().upcast(), path, json, is_whole);
        node.free();
        stored
    }

    fn try_on(
        &self,
        mut node: Gd<Object>,
        path: &str,
        json: &Json,
        is_whole: bool,
    ) -> Result<Option<Values>> {
        if let Some(script) = &self.script {
            node.set("script", &load_resource(script)?.to_variant());
        }
        log::capture(|| {
            self.properties.iter().for_each(|(key, text)| node.set(key, &str_to_var(text)))
        });
        let slot = Codec::default().slot(&node, path)?;
        if !slot.route.is_empty() {
            return Err(Error::argument("It lies inside a resource, which other nodes may share.")
                .hint("Change the resource itself, or open the scene first."));
        }
        let names: Vec<String> = match slot.property.is_stored() || slot.property.is_optional() {
            true => vec![slot.property.name.clone()],
            false if is_whole => Property::all(&node)
                .into_iter()
                .filter(Property::is_stored)
                .map(|p| p.name)
                .collect(),
            false => return Ok(None),
        };
        let texts = || names.iter().map(|name| var_to_str(&node.get(name))).collect::<Vec<_>>();
        let before = texts();
        slot.write(&slot.decode(json)?)?;
        // A built-in resource is left out of the sample, so what it is replaced by is always news.
        let is_unknown = |name: &String| {
            self.properties.iter().any(|(key, text)| key == name && text.is_empty())
        };
        let compared = names.iter().zip(before.into_iter().zip(texts()));
        let changed = compared.filter(|(name, (old, new))| {
            old != new || (*name == &slot.property.name && is_unknown(name))
        });
        Ok(Some(changed.map(|(name, _)| (name.clone(), as_stored(&node.get(name)))).collect()))
    }
}

fn as_stored(value: &Variant) -> Stored {
    match value.try_to::<Gd<Resource>>().ok().filter(|resource| !resource.is_built_in()) {
        Some(file) => Stored::File {
            path: file.get_path().to_string(),
            class: file.get_class().to_string(),
            uid: Some(ResourceUid::path_to_uid(&file.get_path()).to_string())
                .filter(|uid| uid.starts_with("uid://")),
        },
        None => Stored::Text(var_to_str(value).to_string()),
    }
}

impl EditorTool for CrossSceneUpdate {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let Self { node_type, property, value, scene_filter, dry_run } = self;
        let key = property.trim().split([':', '.']).next().unwrap_or_default().to_owned();
        let (project, index, nodes) = planned(cx, move |project| {
            let index = project.index();
            let is_match = index.class_filter(&node_type, true)?;
            let nodes =
                scenes::setters(&index, &index.scenes(scene_filter.as_deref()), &key, is_match);
            let sampled =
                nodes.into_iter().map(|place| (place, Sample::of(&index, place, Some(&key))));
            Ok((project.clone(), index.clone(), sampled.collect::<Vec<_>>()))
        })
        .await?;

        let open: HashMap<String, _> =
            tabs::all().into_iter().map(|scene| (scene.path.to_string(), scene)).collect();
        let (mut known, mut in_text) = (HashMap::<Sample, Values>::new(), Vec::new());
        let mut counts = BTreeMap::<FileId, usize>::new();
        for (place, sample) in nodes {
            let file = &index[place.scene];
            let mut set = || -> Result<bool> {
                if let Some(scene) = open.get(&file.path).filter(|_| !dry_run) {
                    let written = cx.edit.set(
                        scene,
                        &scene.node(&index.path_of(place))?,
                        &property,
                        &value,
                    )?;
                    return Ok(written.old != written.new);
                }
                let values = match known.get(&sample) {
                    Some(values) => values.clone(),
                    None => match log::capture(|| sample.stored(&property, &value, false)).0 {
                        Ok(Some(values)) => known.entry(sample.clone()).or_insert(values).clone(),
                        _ => Sample::of(&index, place, None)
                            .stored(&property, &value, true)?
                            .unwrap_or_default(),
                    },
                };
                in_text.push((place, values.clone()));
                Ok(!values.is_empty() && file.is_editable())
            };
            if set().map_err(|error| {
                error.within(format!("'{}' in {}", index.path_of(place), file.path))
            })? {
                *counts.entry(place.scene).or_default() += 1;
            }
        }

        let count_key = if dry_run { "nodes_to_update" } else { "nodes_updated" };
        let rows = counts
            .iter()
            .map(|(scene, count)| json!({"scene": index[*scene].path, count_key: count}));
        let reply = by_scene(rows).with("total_nodes", counts.values().sum::<usize>());
        let mut outcome = off_main_thread(move || {
            let values = in_text.iter().flat_map(|(place, values)| {
                values.iter().map(|(key, value)| (*place, &**key, value))
            });
            Outcome::seen(&project, &index, scenes::set_properties(&index, values))
        })
        .await?;
        if !dry_run {
            cx.edit.patch(&mut outcome, None)?;
        }
        Ok(outcome.report(reply, dry_run))
    }
}

fn by_scene(rows: impl ExactSizeIterator<Item = Json>) -> Json {
    let count = rows.len();
    let shown = Budget::share(3).take(rows);
    json!({"scene_count": count}).with("truncated", shown.len() < count).with("scenes", shown)
}

impl EditorTool for RefactorSignals {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let Self { old_method, new_method, signal_name, scene_filter, dry_run } = self;
        if !godot_mcp_project::gdscript::is_identifier(&new_method) || new_method == old_method {
            return Err(Error::new(
                Code::InvalidArgument,
                format!("'{new_method:.80}' is not another method's name."),
            )
            .hint("Use letters, digits and underscores."));
        }
        let (mut outcome, rows) = planned(cx, move |project| {
            let index = project.index();
            let scenes = index.scenes(scene_filter.as_deref());
            let (plan, rows) = scenes::reconnect(
                &index,
                &scenes,
                [&old_method, &new_method],
                signal_name.as_deref(),
            )?;
            Ok((Outcome::seen(project, &index, plan), rows))
        })
        .await?;
        let reply = outcome.report(by_scene(rows.into_iter()), dry_run);
        if !dry_run {
            cx.edit.patch_unless_open(&mut outcome)?;
        }
        Ok(reply)
    }
}
