//! Proves that nothing refers to some nodes, without writing their scene out for the index.
//!
//! A path that leads to or through a node holds its name, so this looks only for that. Any doubt
//! counts as a reference, and leaves the answer to the index.

use std::collections::{HashMap, HashSet};

use godot::classes::{AnimationMixer, ClassDb, Script, class_db::ApiType};
use godot::prelude::*;
use godot_mcp_project::Project;
use godot_mcp_project::index::Sought;
use godot_mcp_protocol::Result;
use godot_mcp_protocol::value::Type;

use crate::dispatch::off_main_thread;
use crate::editor::{Cx, Scene};
use crate::nodes;
use crate::value::Property;

/// Their paths lie deep in resources.
const OPAQUE: [&str; 2] = ["AnimationTree", "MultiplayerSynchronizer"];
/// Each of these objects has a list of properties of its own.
const VARYING: [&str; 3] = ["SkeletonModifier3D", "SoftBody3D", "MissingNode"];
/// A container may hold itself.
const DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate<'a> {
    Renamed(&'a str),
    Moved,
    Deleted,
}

pub async fn is_proved(
    cx: &Cx,
    project: &Project,
    scene: &Scene,
    tops: &[Gd<Node>],
    fate: Fate<'_>,
) -> Result<bool> {
    let mut names = Vec::from_iter(tops.iter().map(|node| node.get_name().to_string()));
    // A scene that builds on this one may have given the new name away.
    names.extend(if let Fate::Renamed(new) = fate { Some(new.to_owned()) } else { None });
    let Some(sought) = Sought::new(&names) else { return Ok(false) };
    let inside = Vec::from_iter(tops.iter().flat_map(nodes::subtree));
    // `%Name` and a viewport's texture reach a node by other ways.
    let is_exposed = |node: &Gd<Node>| {
        (node.is_unique_name_in_owner() && scene.owns(node)) || node.is_class("Viewport")
    };
    let mut scan = Scan {
        sought: &sought,
        inside: inside.iter().map(Gd::instance_id).collect(),
        is_move: fate == Fate::Moved,
        kinds: HashMap::new(),
    };
    let mut others = cx.unsaved_scenes().into_iter().filter(|tab| tab.root != scene.root);
    if inside.iter().any(is_exposed)
        || scan.scene(scene)
        || others.any(|tab| tab.is_built_from(&scene.path) || scan.scene(&tab))
    {
        return Ok(false);
    }
    let (project, path) = (project.clone(), scene.path.to_string());
    off_main_thread(move || !project.files_may_name(&path, &sought)).await
}

/// What all nodes of one class and script have in common.
enum Kind {
    Doubtful,
    Varying,
    /// The properties that can lead to a node.
    Fixed(Vec<StringName>),
}

/// Each method tells whether its argument may refer to the nodes.
struct Scan<'a> {
    sought: &'a Sought,
    inside: HashSet<InstanceId>,
    is_move: bool,
    kinds: HashMap<(GString, Option<InstanceId>), Kind>,
}

fn leading_to_nodes<'a>(all: impl IntoIterator<Item = &'a Property>) -> Vec<StringName> {
    let holds_a_node = |it: &Property| it.is_stored() && matches!(it.declared(), Type::Node(_));
    let found = all.into_iter().filter(|it| it.may_store_node_paths() || holds_a_node(it));
    found.map(|it| StringName::from(&it.name)).collect()
}

impl Kind {
    fn of(node: &Gd<Node>, sought: &Sought) -> Self {
        let mut scripts = std::iter::successors(node.get_script(), |it| it.get_base_script());
        let is_naming = |script: Gd<Script>| {
            script.is_built_in() && sought.is_in(&script.get_source_code().to_string())
        };
        if OPAQUE.iter().any(|class| node.is_class(*class)) || scripts.any(is_naming) {
            return Self::Doubtful;
        }
        let class = node.get_class().to_string();
        // One that does not compile has no base, and its nodes keep whatever they were saved with.
        let is_varying = |it: Gd<Script>| it.is_tool() || it.get_instance_base_type().is_empty();
        if VARYING.iter().any(|class| node.is_class(*class))
            || node.get_script().is_some_and(is_varying)
            || ClassDb::singleton().class_get_api_type(&class) != ApiType::CORE
        {
            return Self::Varying;
        }
        let own = Property::all(&node.clone().upcast());
        let mut names = leading_to_nodes(own.iter().chain(&*Property::of_class(&class)));
        names.retain(|name| !name.begins_with("metadata/"));
        Self::Fixed(names)
    }
}

impl Scan<'_> {
    fn scene(&mut self, scene: &Scene) -> bool {
        nodes::subtree(&scene.root).iter().any(|node| self.node(node))
    }

    fn node(&mut self, node: &Gd<Node>) -> bool {
        let (script, mixer) = (node.get_script(), node.clone().try_cast::<AnimationMixer>().ok());
        // From a node that moves, a path changes whatever it names.
        let moves = self.is_move && self.inside.contains(&node.instance_id());
        if moves && (script.is_some() || mixer.is_some()) {
            return true;
        }
        let key = (node.get_class(), script.map(|script| script.instance_id()));
        self.kinds.entry(key.clone()).or_insert_with(|| Kind::of(node, self.sought));
        let names = match &self.kinds[&key] {
            Kind::Doubtful => return true,
            Kind::Varying => &leading_to_nodes(&Property::all(&node.clone().upcast())),
            Kind::Fixed(names) => names,
        };
        names.iter().any(|name| self.value(&node.get(name), moves, 0))
            || node
                .get_meta_list()
                .iter_shared()
                .any(|key| self.value(&node.get_meta(&key), moves, 0))
            || mixer.is_some_and(|mixer| self.tracks(&mixer))
    }

    fn tracks(&self, mixer: &Gd<AnimationMixer>) -> bool {
        let names = mixer.get_animation_list();
        let all = names.as_slice().iter().map(StringName::from);
        all.filter_map(|name| mixer.get_animation(&name)).any(|animation| {
            let mut tracks = 0..animation.get_track_count();
            tracks.any(|track| self.sought.is_in(&animation.track_get_path(track).to_string()))
        })
    }

    fn value(&self, value: &Variant, moves: bool, depth: usize) -> bool {
        let inner = |item: Variant| depth == DEPTH || self.value(&item, moves, depth + 1);
        match value.get_type() {
            VariantType::NODE_PATH => {
                let path = value.to::<NodePath>();
                !path.is_empty() && (moves || self.sought.is_in(&path.to_string()))
            }
            VariantType::OBJECT => {
                value.object_id_unchecked().is_some_and(|id| self.inside.contains(&id))
            }
            VariantType::ARRAY => value.to::<AnyArray>().iter_shared().any(inner),
            VariantType::DICTIONARY => value
                .to::<AnyDictionary>()
                .iter_shared()
                .any(|(key, item)| inner(key) || inner(item)),
            _ => false,
        }
    }
}
