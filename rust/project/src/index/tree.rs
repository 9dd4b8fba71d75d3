//! A scene's nodes as the engine would build them, with instanced and inherited scenes filled in.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{FileId, Index, Kind};
use crate::document::{Field, Quoted, Section, unescape};

/// Instances of instances multiply, so past this many nodes they are left closed.
const NODES: usize = 500_000;
const NESTING: usize = 64;

/// One section of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layer {
    pub file: FileId,
    pub section: u32,
}

/// One node of one scene's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub scene: FileId,
    pub node: usize,
}

#[derive(Clone, Debug, Default)]
pub struct TreeNode {
    pub name: Box<str>,
    pub parent: Option<usize>,
    /// The root of the scene that adds it, within which `%Name` is looked up.
    pub owner: usize,
    /// The sections that describe it. Later ones override earlier ones.
    pub layers: Vec<Layer>,
    /// The section that gives it its name.
    pub origin: Option<Layer>,
    /// Whether it comes from a model, or a scene that cannot be read, and so may have any child.
    pub is_opaque: bool,
}

/// The root is node 0.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: Vec<TreeNode>,
    /// Keyed by parent and name, or by owner and `%name`.
    names: HashMap<(usize, Box<str>), usize>,
}

impl Tree {
    /// One step of a node path.
    pub fn step(&self, from: usize, name: &str) -> Option<usize> {
        let below = |node: usize| self.names.get(&(node, name.into())).copied();
        match name {
            "" | "." => Some(from),
            ".." => self.nodes[from].parent,
            _ if name.starts_with('%') => below(from).or_else(|| below(self.nodes[from].owner)),
            _ => below(from),
        }
    }

    pub fn find(&self, from: usize, path: &str) -> Option<usize> {
        path.split('/').try_fold(from, |node, name| self.step(node, name))
    }

    /// `node`, its parent, and so on to the root.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// The shortest path between two nodes.
    pub fn path(&self, from: usize, to: usize) -> String {
        let [mut up, mut down] = [from, to].map(|node| self.ancestry(node).collect::<Vec<_>>());
        while !up.is_empty() && up.last() == down.last() {
            up.pop();
            down.pop();
        }
        let names = down.iter().rev().map(|node| &*self.nodes[*node].name);
        let names: Vec<&str> = up.iter().map(|_| "..").chain(names).collect();
        if names.is_empty() { ".".to_owned() } else { names.join("/") }
    }

    /// Gives `node` another parent or name.
    pub fn relocate(&mut self, node: usize, parent: Option<usize>, name: &str) {
        let TreeNode { parent: old_parent, owner, name: old_name, .. } = self.nodes[node].clone();
        if let Some(old_parent) = old_parent {
            self.forget((old_parent, old_name.clone()), node);
        }
        if self.forget((owner, format!("%{old_name}").into()), node) {
            self.names.insert((owner, format!("%{name}").into()), node);
        }
        self.names.extend(parent.map(|parent| ((parent, name.into()), node)));
        (self.nodes[node].parent, self.nodes[node].name) = (parent, name.into());
    }

    /// Falls if two nodes come to share a name.
    pub fn name_count(&self) -> usize {
        self.names.len()
    }

    /// Another node may have taken the name over already.
    fn forget(&mut self, key: (usize, Box<str>), node: usize) -> bool {
        self.names.get(&key) == Some(&node) && self.names.remove(&key).is_some()
    }

    fn child(&mut self, parent: usize, name: &str, owner: usize) -> usize {
        *self.names.entry((parent, name.into())).or_insert_with(|| {
            let node =
                TreeNode { name: name.into(), parent: Some(parent), owner, ..TreeNode::default() };
            self.nodes.push(TreeNode { is_opaque: true, ..node });
            self.nodes.len() - 1
        })
    }

    /// Builds the last scene of `open` at `root`.
    fn graft(&mut self, index: &Index, open: &mut Vec<FileId>, root: usize) {
        let file = *open.last().expect("a scene is open");
        let Some(document) = &index[file].document else { return };
        for section in document.tagged("node") {
            let name = section.string("name").unwrap_or_default();
            let node = section.string("parent").map_or(root, |parent| {
                let names = parent.split('/').filter(|name| *name != ".").chain([&*name]);
                names.fold(root, |parent, name| self.child(parent, name, root))
            });
            let instance = section.attribute("instance");
            if section.attribute("type").is_some() {
                self.nodes[node].is_opaque = false;
            }
            let inner = instance.and_then(|field| index.external(file, field.quoted()?));
            let fits = self.nodes.len() < NODES && open.len() < NESTING;
            if let Some(inner) = inner.filter(|inner| fits && !open.contains(inner)) {
                open.push(inner);
                self.graft(index, open, node);
                open.pop();
            }
            let layer = Layer { file, section: section.number as u32 };
            self.nodes[node].layers.push(layer);
            if node == root || instance.is_some() || self.nodes[node].origin.is_none() {
                self.nodes[node].origin = Some(layer);
            }
            let is_unique =
                section.property("unique_name_in_owner").map(Field::value) == Some("true");
            if is_unique && node != root {
                self.names.insert((self.nodes[node].owner, format!("%{name}").into()), node);
            }
        }
    }
}

impl Index {
    pub fn tree(&self, scene: FileId) -> &Tree {
        self.trees[scene.number()].get_or_init(|| {
            let mut tree = Tree::default();
            tree.nodes.push(TreeNode { is_opaque: true, ..TreeNode::default() });
            tree.graft(self, &mut vec![scene], 0);
            let name = tree.nodes[0].origin.and_then(|layer| self.section(layer).string("name"));
            tree.nodes[0].name = name.unwrap_or_default().into();
            tree
        })
    }

    pub fn node(&self, place: Place) -> &TreeNode {
        &self.tree(place.scene).nodes[place.node]
    }

    /// Every node of a scene. Other files have none.
    pub fn places(&self, scene: FileId) -> impl Iterator<Item = Place> + use<> {
        let is_scene = self[scene].kind == Kind::Scene;
        let count = if is_scene { self.tree(scene).nodes.len() } else { 0 };
        (0..count).map(move |node| Place { scene, node })
    }

    /// The nodes that the scene's own file has a section for, with that section.
    pub fn own_places(&self, scene: FileId) -> impl Iterator<Item = (Place, Section<'_>)> {
        self.places(scene).filter_map(move |place| {
            let layer = self.node(place).layers.last().filter(|layer| layer.file == scene)?;
            Some((place, self.section(*layer)))
        })
    }

    pub fn path_of(&self, place: Place) -> String {
        self.tree(place.scene).path(0, place.node)
    }

    pub fn section(&self, layer: Layer) -> Section<'_> {
        let document = self[layer.file].document.as_ref().expect("layers lie in documents");
        document.section(layer.section as usize)
    }

    /// The file that an `ExtResource("id")` in `file` leads to.
    pub fn external(&self, file: FileId, reference: Quoted) -> Option<FileId> {
        let section = self[file].document.as_ref()?.resource(reference)?;
        let by_uid = section.string("uid").and_then(|uid| self.by_uid(&uid));
        by_uid.or_else(|| self.follow(file, &section.string("path")?))
    }

    /// The value that a node ends up with, and the file that gives it.
    pub fn property(&self, place: Place, key: &str) -> Option<(FileId, Field<'_>)> {
        let mut layers = self.node(place).layers.iter().rev();
        layers.find_map(|layer| Some((layer.file, self.section(*layer).property(key)?)))
    }

    /// Its engine class.
    pub fn class_of(&self, place: Place) -> Option<Cow<'_, str>> {
        self.node(place).layers.iter().find_map(|layer| self.section(*layer).string("type"))
    }

    /// Its script, unless that is built into the scene.
    pub fn script_of(&self, place: Place) -> Option<FileId> {
        let (file, script) = self.property(place, "script")?;
        self.external(file, script.quoted()?)
    }

    /// The script of a scene's root. Any other file stands for itself.
    pub fn root_script(&self, file: FileId) -> Option<FileId> {
        self.places(file).next().map_or(Some(file), |root| self.script_of(root))
    }

    pub fn groups_of(&self, place: Place) -> impl Iterator<Item = Cow<'_, str>> {
        self.node(place).layers.iter().flat_map(|layer| {
            let groups =
                self.section(*layer).attribute("groups").into_iter().flat_map(Field::strings);
            groups.map(|group| unescape(self[layer.file].slice(group.span)))
        })
    }

    /// The nodes that run `script`, or a script that extends it, in every scene.
    pub fn placements(&self, script: FileId) -> &[Place] {
        // Not in parallel: a worker that waited here could be handed a job that waits here too.
        let all = self.placements.get_or_init(|| {
            let mut all: HashMap<FileId, Vec<Place>> = HashMap::new();
            for place in self.ids().flat_map(|scene| self.places(scene)) {
                let classes =
                    self.script_of(place).into_iter().flat_map(|id| self.lineage(id.into()));
                for class in classes.filter(|class| class.class == 0) {
                    all.entry(class.file).or_default().push(place);
                }
            }
            all
        });
        all.get(&script).map_or(&[], Vec::as_slice)
    }
}
