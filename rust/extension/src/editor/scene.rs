//! A scene as tools see it: its root, and the nodes under it by path.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::rc::Rc;

use godot::classes::PackedScene;
use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Json, Result};

use crate::engine::project;
use crate::value::{Codec, load_resource};
use crate::{log, nodes};

#[derive(Clone)]
pub struct Scene {
    pub root: Gd<Node>,
    /// Empty for a scene that has never been saved.
    pub path: Rc<str>,
}

impl Scene {
    pub fn new(root: Gd<Node>) -> Self {
        Self { path: root.get_scene_file_path().to_string().into(), root }
    }

    /// For messages.
    pub fn name(&self) -> &str {
        if self.path.is_empty() { "the untitled scene" } else { &self.path }
    }

    pub fn node(&self, path: &str) -> Result<Gd<Node>> {
        nodes::find(&self.root, path)
    }

    pub fn path_of(&self, node: &Gd<Node>) -> String {
        nodes::path_of(&self.root, node)
    }

    pub fn summary(&self, node: &Gd<Node>) -> Json {
        nodes::summary(node, &self.path_of(node))
    }

    pub fn codec(&self) -> Codec {
        Codec::within(&self.root)
    }

    pub fn contains(&self, node: &Gd<Node>) -> bool {
        *node == self.root || self.root.is_ancestor_of(node)
    }

    pub fn owns(&self, node: &Gd<Node>) -> bool {
        node.get_owner().is_some_and(|owner| owner == self.root)
    }

    /// A node that this scene itself defines, and so can delete, move or rename. Not the root.
    pub fn own_node(&self, path: &str) -> Result<Gd<Node>> {
        let node = self.node(path)?;
        if node == self.root {
            return Err(Error::new(Code::NotEditable, "This cannot be done to the scene's root.")
                .hint("Choose one of its children, or make another scene with create_scene."));
        }
        let path = self.path_of(&node);
        let origin = match node.get_owner() {
            Some(owner) if owner != self.root => owner.get_scene_file_path().to_string(),
            Some(_) if self.inherited_paths().contains(&path) => {
                "the scene that this one inherits".into()
            }
            Some(_) => return Ok(node),
            None => "a tool script".into(),
        };
        Err(Error::new(
            Code::NotEditable,
            format!("'{path}' comes from {origin}, so the change would not be saved."),
        )
        .hint("Make the change there. Here, its properties can be set."))
    }

    /// As a text scene would have it, but for its uid and the ids of its references.
    pub fn as_text(&self) -> Result<String> {
        let mut packed = PackedScene::new_gd();
        let (text, problems) = log::capture(|| {
            (packed.pack(&self.root) == godot::global::Error::OK)
                .then(|| scene_text(&packed.upcast()))?
        });
        text.ok_or_else(|| {
            let message = format!("{} could not be read: {}.", self.name(), log::reason(&problems));
            Error::new(Code::Failed, message).hint("Save or close that scene.")
        })
    }

    /// The scene files that this one instances, at any depth.
    pub fn instanced_files(&self) -> HashSet<String> {
        let files =
            nodes::subtree(&self.root).into_iter().skip(1).map(|node| node.get_scene_file_path());
        files.filter(|file| !file.is_empty()).map(|file| file.to_string()).collect()
    }

    /// The scene files that it instances or inherits.
    pub fn source_files(&self) -> HashSet<String> {
        let mut files = self.instanced_files();
        files.extend(self.inherited_files());
        files
    }

    pub fn is_built_from(&self, path: &str) -> bool {
        self.source_files().contains(path)
    }

    pub fn inherited_files(&self) -> Vec<String> {
        self.base_states().iter().map(|state| state.get_path().to_string()).collect()
    }

    /// The scene that this one inherits, the one that that inherits, and so on.
    fn base_states(&self) -> Vec<Gd<godot::classes::SceneState>> {
        if !self.may_inherit() {
            return Vec::new();
        }
        let packed =
            load_resource(&self.path).ok().and_then(|scene| scene.try_cast::<PackedScene>().ok());
        let own = packed.and_then(|scene| scene.get_state());
        std::iter::successors(own, |state| state.get_base_scene_state()).skip(1).collect()
    }

    /// A look at the root's line spares loading the file, which may lag behind the tab and name
    /// files that are gone.
    fn may_inherit(&self) -> bool {
        let file = project().resolve(&self.path).ok().filter(|file| file.has_extension(&["tscn"]));
        let Some(file) = file.and_then(|file| File::open(file.absolute()).ok()) else {
            return true;
        };
        let root = BufReader::new(file)
            .lines()
            .map_while(Result::ok)
            .find(|line| line.starts_with("[node "));
        root.is_none_or(|line| line.contains(" instance="))
    }

    /// Remembered for the last root, since it means loading the file. A changed base gives a new root.
    fn inherited_paths(&self) -> Rc<HashSet<String>> {
        type Known = (InstanceId, Rc<HashSet<String>>);
        thread_local!(static LAST: RefCell<Option<Known>> = const { RefCell::new(None) });
        let known = LAST.take().filter(|(root, _)| *root == self.root.instance_id());
        let paths = known.map(|(_, paths)| paths).unwrap_or_else(|| {
            let paths = self.base_states().into_iter().flat_map(|state| {
                (0..state.get_node_count()).map(move |index| state.get_node_path(index).to_string())
            });
            Rc::new(paths.map(|path| path.trim_start_matches("./").to_owned()).collect())
        });
        LAST.set(Some((self.root.instance_id(), paths.clone())));
        paths
    }
}

pub fn scene_text(scene: &Gd<Resource>) -> Option<String> {
    String::from_utf8(super::resources::written_out(scene, "scene.tscn", None).ok()?).ok()
}
