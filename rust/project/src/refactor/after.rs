//! How paths and headers must be written once some nodes have other names or parents.

use std::collections::{BTreeMap, BTreeSet};

use super::Plan;
use crate::document::escape;
use crate::gdscript::is_identifier;
use crate::index::{FileId, Index, PathSite, Place, SiteKind, Tree};
use crate::span::{Span, whole_words};

/// The trees that change, as they will be. Their nodes keep their numbers.
pub(super) struct After<'a> {
    pub index: &'a Index,
    pub trees: BTreeMap<FileId, Tree>,
}

impl After<'_> {
    /// How the site must be written, for each node that it starts from.
    pub fn spellings(&self, site: &PathSite) -> BTreeSet<String> {
        let (old, written) = (site.path(self.index), self.index[site.file].slice(site.span));
        let spell = |path: String| match site.kind {
            _ if path == old => written.to_owned(),
            SiteKind::Shorthand => shorthand(&path, written.ends_with(['"', '\''])),
            _ => self.index[site.file].escaped_for(site.span, &path),
        };
        let paths = site.starts.iter().filter_map(|start| self.path(*start, &old));
        paths.map(spell).collect()
    }

    /// `None` if the path led nowhere from here, so that any spelling will do.
    fn path(&self, start: Place, old: &str) -> Option<String> {
        let route = self.index.route(start, old);
        let last = *route.steps().last()?;
        let Some(tree) = self.trees.get(&last.scene) else {
            return route.end().map(|_| old.to_owned());
        };
        let (nodes, properties) = old.split_at(old.find(':').unwrap_or(old.len()));
        let relative = nodes.strip_prefix("/root/");
        let mut names: Vec<String> =
            relative.unwrap_or(nodes).split('/').map(str::to_owned).collect();
        let before = self.index.tree(last.scene);
        for (name, step) in names.iter_mut().zip(route.steps()) {
            let (sigil, own) = name.split_at(usize::from(name.starts_with('%')));
            let is_autoload = step.node == 0 && self.index.autoload(own).is_some();
            if own == &*before.nodes[step.node].name && !is_autoload {
                *name = format!("{sigil}{}", tree.nodes[step.node].name);
            }
        }
        let (from, first) = if relative.is_some() { (0, 1) } else { (start.node, 0) };
        let known = first..route.steps().len();
        if tree.find(from, &names[known.clone()].join("/")) != Some(last.node) {
            names.splice(known, [tree.path(from, last.node)]);
        }
        let root = if relative.is_some() { "/root/" } else { "" };
        Some(format!("{root}{}{properties}", names.join("/")))
            .filter(|new| route.end().is_some() || new != old)
    }

    /// The `name` and `parent` of a scene's own sections, overrides included.
    pub fn headers(&self, scene: FileId, plan: &mut Plan) {
        let (index, tree) = (self.index, &self.trees[&scene]);
        for (place, section) in index.own_places(scene) {
            let (old, new) = (index.node(place), &tree.nodes[place.node]);
            let mut set = |key, text: &str| {
                let span = section.attribute(key).and_then(|field| field.quoted());
                span.into_iter().for_each(|quoted| plan.requote(index, scene, quoted.span, text));
            };
            if old.name != new.name {
                set("name", &new.name);
            }
            if let Some(parent) = new.parent.filter(|parent| Some(*parent) != old.parent) {
                set("parent", &tree.path(0, parent));
                plan.reparented.insert(scene);
            }
        }
    }

    /// A moved node has another parent, which its tracks and its script may have counted on.
    pub fn keep_context(&self, place: Place, plan: &mut Plan) {
        let index = self.index;
        let (node, tree) = (index.node(place), &self.trees[&place.scene]);
        let unset_root = index.root_key(place).filter(|key| index.property(place, key).is_none());
        if let (Some(key), Some(parent), Some(layer)) = (unset_root, node.parent, node.origin) {
            let value = format!("NodePath(\"{}\")", escape(&tree.path(place.node, parent)));
            plan.set(index, layer.file, index.section(layer), key, &value);
        }
        for class in
            index.script_of(place).into_iter().flat_map(|script| index.lineage(script.into()))
        {
            let file = &index[class.file];
            let calls = file.script.iter().flat_map(|script| script.calls());
            for call in calls
                .filter(|call| call.receiver.is_none() && file.slice(call.name) == "get_parent")
            {
                plan.doubt(class.file, call.name, "get_parent() gives another node now");
            }
        }
    }

    /// Strings and built-in code in the changed scenes that hold one of the old names.
    pub fn doubts<T>(
        &self,
        names: &BTreeSet<&str>,
        sites: &BTreeMap<(FileId, Span), T>,
        plan: &mut Plan,
    ) {
        let index = self.index;
        let places = self.trees.keys().flat_map(|scene| index.places(*scene));
        let classes = places
            .filter_map(|place| index.script_of(place))
            .flat_map(|id| index.lineage(id.into()));
        let files: BTreeSet<FileId> =
            classes.map(|class| class.file).chain(self.trees.keys().copied()).collect();
        for id in files {
            let file = &index[id];
            let strings = file.strings();
            for span in strings.filter(|span| {
                !sites.contains_key(&(id, *span)) && mentions(file.slice(*span), names)
            }) {
                plan.doubt(id, span, "string");
            }
            let sections = file.sections();
            let built_in =
                sections.filter_map(|section| Some(section.property("script/source")?.value_span));
            let is_unread = file.path.ends_with(".cs")
                || file.script.as_ref().is_some_and(|s| s.unread.is_some());
            for code in built_in.chain(is_unread.then(|| Span::new(0..file.text.len()))) {
                for word in names.iter().flat_map(|name| whole_words(file.slice(code), name)) {
                    plan.doubt(
                        id,
                        code.part(word.start()..word.end()),
                        "code that is not understood",
                    );
                }
            }
        }
    }
}

fn shorthand(path: &str, was_quoted: bool) -> String {
    let is_plain = |name: &str| is_identifier(name.strip_prefix('%').unwrap_or(name));
    let is_plain = !was_quoted && path.trim_start_matches('/').split('/').all(is_plain);
    let (sigil, path) = path.strip_prefix('%').map_or(('$', path), |rest| ('%', rest));
    if is_plain { format!("{sigil}{path}") } else { format!("{sigil}\"{}\"", escape(path)) }
}

pub(super) fn mentions(path: &str, names: &BTreeSet<&str>) -> bool {
    path.split(['/', ':']).any(|name| names.contains(name.trim_start_matches('%')))
}
