//! Renames and moves nodes, and carries along every path that leads to, from or through them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use godot_mcp_protocol::{Code, Error, Result};
use regex::Regex;

use super::Plan;
use super::after::{After, mentions};
use crate::document::{Document, Section};
use crate::index::{FileId, Index, Layer, Place, Proof, Tree, Use};
use crate::span::Span;

/// What becomes of one node. It holds in every scene that instances or inherits the node's.
#[derive(Clone, Debug)]
pub struct Relocation {
    pub node: Place,
    pub name: String,
    /// A node of the same scene.
    pub parent: Option<usize>,
}

/// The same in another state of the project, where a node may have another path or be absent.
pub(super) fn counterparts(all: Vec<Relocation>, own: &Index, other: &Index) -> Vec<Relocation> {
    fn id(index: &Index, place: Place) -> Option<(FileId, &str)> {
        let section = index.section(*index.node(place).layers.last()?);
        Some((place.scene, section.attribute("unique_id")?.value()))
    }
    if std::ptr::eq(own, other) {
        return all;
    }
    let mut by_id = HashMap::new();
    for scene in BTreeSet::from_iter(all.iter().map(|it| it.node.scene)) {
        for (place, _) in other.own_places(scene) {
            id(other, place).map(|id| by_id.entry(id).or_insert(place.node));
        }
    }
    let counterpart = |Relocation { node: Place { scene, node }, name, parent }| {
        let find = |node: usize| {
            let place = Place { scene, node };
            let by_path = other.tree(scene).find(0, &own.path_of(place));
            let Some(wanted) = id(own, place) else { return by_path };
            let same =
                by_path.filter(|node| id(other, Place { scene, node: *node }) == Some(wanted));
            same.or(by_id.get(&wanted).copied()).or(by_path)
        };
        let node = find(node)?;
        let is_outside =
            |parent: &usize| other.tree(scene).ancestry(*parent).all(|above| above != node);
        let parent = match parent {
            Some(parent) => Some(find(parent).filter(is_outside)?),
            None => None,
        };
        Some(Relocation { node: Place { scene, node }, name, parent })
    };
    all.into_iter().filter_map(counterpart).collect()
}

/// The nodes that `scenes` themselves name, with `pattern` replaced in those names.
pub fn matching(
    index: &Index,
    scenes: &[FileId],
    pattern: &str,
    is_regex: bool,
    replacement: &str,
) -> Result<Vec<Relocation>> {
    static GROUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$(\d+)").unwrap());
    let (pattern, replacement) = match is_regex {
        // Without braces, `$1_a` would be a group named `1_a`.
        true => (pattern.to_owned(), GROUP.replace_all(replacement, "$${$1}").into_owned()),
        false => (regex::escape(pattern), replacement.replace('$', "$$")),
    };
    let pattern = Regex::new(&pattern).ok().filter(|_| !pattern.is_empty()).ok_or_else(|| {
        Error::argument("match is empty, or not a regular expression.")
            .hint("Look-around is not supported.")
    })?;
    let renamed = |(node, _): (Place, Section)| {
        let own = Some(index.node(node))
            .filter(|own| own.origin.is_some_and(|origin| origin.file == node.scene))?;
        let is_in_model =
            own.is_opaque && index.section(own.origin?).attribute("instance").is_none();
        let name = pattern.replace_all(&own.name, &replacement).into_owned();
        (name != *own.name && !is_in_model).then_some(Relocation { node, name, parent: None })
    };
    Ok(scenes.iter().flat_map(|scene| index.own_places(*scene)).filter_map(renamed).collect())
}

/// Where a node is named: all that renaming it would change, or leave in doubt.
pub fn references(index: &Index, node: Place) -> Result<Vec<Use>> {
    let Plan { edits, unproved, .. } = any_rename(index, &[node])?;
    let home = index.node(node).origin.map(|origin| origin.file);
    let changed = edits.into_iter().flat_map(|(file, edits)| {
        let kind = if Some(file) == home { "declaration" } else { "override" };
        edits.into_keys().map(move |span| Use { file, span, kind, proof: Proof::Proved })
    });
    // The paths come first and so stay, which leaves only the sections' names of what is changed.
    Ok(Use::in_order(index.node_uses(node).into_iter().chain(changed).chain(unproved).collect()))
}

/// What may or may not name one of `nodes`.
pub fn doubts(index: &Index, nodes: &[Place]) -> Result<Vec<Use>> {
    Ok(Use::in_order(any_rename(index, nodes)?.unproved))
}

fn any_rename(index: &Index, nodes: &[Place]) -> Result<Plan> {
    // No node's name has this sign, so none clashes.
    let name = |node: Place| format!("{}@", index.node(node).name);
    let renamed = nodes.iter().map(|&node| Relocation { node, name: name(node), parent: None });
    relocate(index, &Vec::from_iter(renamed))
}

pub fn relocate(index: &Index, relocations: &[Relocation]) -> Result<Plan> {
    let by_origin = relocations.iter().filter_map(|r| Some((index.node(r.node).origin?, r)));
    let by_origin: HashMap<Layer, &Relocation> = by_origin.collect();
    let trees = index
        .gather(|scene| Some(changed_tree(index, scene, &by_origin)?.map(|tree| (scene, tree))));
    let after = After { index, trees: trees.into_iter().collect::<Result<_>>()? };
    let names: BTreeSet<&str> = relocations.iter().map(|r| &*index.node(r.node).name).collect();

    let mut plan = Plan::default();
    let is_foreign = |place: &Place| {
        index
            .node(*place)
            .origin
            .is_some_and(|origin| origin.file != place.scene && by_origin.contains_key(&origin))
    };
    let is_overridden =
        |scene: &FileId| index.own_places(*scene).any(|(place, _)| is_foreign(&place));
    plan.reshaped.extend(after.trees.keys().copied().filter(is_overridden));
    let mut wanted: BTreeMap<(FileId, Span), BTreeSet<String>> = BTreeMap::new();
    for (site, texts) in
        index.gather(|file| index.path_sites(file).iter().map(|site| (site, after.spellings(site))))
    {
        let path = site.path(index);
        let is_own = |start: &&Place| start.scene == site.file;
        if site
            .starts
            .iter()
            .filter(is_own)
            .any(|start| index.route(*start, &path).steps().iter().any(is_foreign))
        {
            plan.reshaped.insert(site.file);
        }
        if site.starts.is_empty() && mentions(&path, &names) {
            plan.doubt(site.file, site.span, "path from an unknown node");
        }
        wanted.entry((site.file, site.span)).or_default().extend(texts);
    }
    after.doubts(&names, &wanted, &mut plan);
    for ((file, span), mut texts) in wanted {
        match texts.pop_first() {
            Some(text) if texts.is_empty() => plan.replace(index, file, span, text),
            Some(_) => plan.doubt(file, span, "shared with a scene that needs another path"),
            None => {}
        }
    }
    after.trees.keys().for_each(|scene| after.headers(*scene, &mut plan));
    for relocation in relocations.iter().filter(|relocation| relocation.parent.is_some()) {
        after.keep_context(relocation.node, &mut plan);
    }
    Ok(plan)
}

fn changed_tree(
    index: &Index,
    scene: FileId,
    relocations: &HashMap<Layer, &Relocation>,
) -> Option<Result<Tree>> {
    let relocation =
        |place: Place| Some((place.node, *relocations.get(&index.node(place).origin?)?));
    let affected: Vec<_> = index.places(scene).filter_map(relocation).collect();
    let (_, first) = affected.first()?;
    let before = index.tree(scene);
    let mut tree = before.clone();
    for (node, Relocation { node: declared, name, parent }) in &affected {
        let path = parent.map(|node| index.path_of(Place { node, ..*declared }));
        let parent = path.and_then(|path| before.find(before.nodes[*node].owner, &path));
        tree.relocate(*node, parent.or(before.nodes[*node].parent), name);
    }
    let clash = || {
        let message = format!(
            "In {}, two nodes would share a name such as '{}'.",
            index[scene].path, first.name
        );
        Error::new(Code::AlreadyExists, message).hint("Choose another name.")
    };
    Some(if tree.name_count() == before.name_count() { Ok(tree) } else { Err(clash()) })
}

/// The scene with each node's section after its parent's, as the engine needs.
pub(super) fn in_tree_order(text: String) -> String {
    let Ok(document) = Document::parse(&*text) else { return text };
    let nodes: Vec<Section> = document.tagged("node").collect();
    let paths: Vec<String> = nodes.iter().map(|node| node.node_path()).collect();
    let numbers: HashMap<&str, usize> = paths.iter().map(String::as_str).zip(0..).collect();
    let lineage = |path: &String| {
        let ancestors = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path.as_str()]);
        ancestors.filter_map(|path| numbers.get(path).copied()).collect::<Vec<_>>()
    };
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by_cached_key(|node| lineage(&paths[*node]));
    // The blank lines between sections stay where they are.
    let body = |node: &Section| node.span().part(0..node.span().of(&text).trim_end().len());
    let edits =
        nodes.iter().zip(order).map(|(slot, node)| (body(slot), body(&nodes[node]).of(&text)));
    crate::span::splice(&text, edits)
}
