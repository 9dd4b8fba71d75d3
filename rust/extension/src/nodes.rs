//! Finds and describes the nodes under a scene's root.

use godot::prelude::*;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, nearest};

use crate::engine::string;

/// The node at `path`. `.`, an empty path, the root's name and `/root/<name>` all mean the root.
pub fn find(root: &Gd<Node>, path: &str) -> Result<Gd<Node>> {
    lookup(root, path).ok_or_else(|| not_found(root, trimmed(path)))
}

fn trimmed(path: &str) -> &str {
    path.trim().trim_start_matches('$').trim_end_matches('/')
}

/// As [`find`], whose error goes through the whole scene for a hint.
pub fn lookup(root: &Gd<Node>, path: &str) -> Option<Gd<Node>> {
    let typed = trimmed(path);
    let below = |path: &str| {
        // What follows a colon is a property, which the engine would drop in silence.
        let node = root.get_node_or_null(if path.is_empty() { "." } else { path });
        node.filter(|node| !path.contains(':') && (node == root || root.is_ancestor_of(node)))
    };
    let from_root_name = |path: &str| {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        below(rest).filter(|_| root.get_name() == first)
    };
    match typed.strip_prefix("/root/") {
        Some(rest) => from_root_name(rest),
        None if typed.starts_with('/') => None,
        None => below(typed).or_else(|| from_root_name(typed)),
    }
}

fn not_found(root: &Gd<Node>, path: &str) -> Error {
    let scene = Some(root.get_scene_file_path().to_string()).filter(|file| !file.is_empty());
    let message = format!("No node '{path:.200}' in {}.", scene.as_deref().unwrap_or("the scene"));
    let paths: Vec<String> = subtree(root).iter().map(|node| path_of(root, node)).collect();
    let name = |path: &str| path.rsplit(['/', '%']).next().unwrap_or_default().to_lowercase();
    let same_name = paths.iter().map(String::as_str).filter(|other| name(other) == name(path));
    let meant = same_name
        .max_by(|a, b| b.len().cmp(&a.len()))
        .or_else(|| nearest(path, paths.iter().map(String::as_str)));
    let error = Error::new(Code::NodeNotFound, message);
    match meant {
        Some(meant) => error.hint(format!("Did you mean '{meant}'?")),
        None => error.suggest(path, &paths).or_hint("get_scene_tree shows the paths."),
    }
}

pub fn path_of(root: &Gd<Node>, node: &Gd<Node>) -> String {
    root.get_path_to(node).to_string()
}

/// `node` and all below it, parents first.
pub fn subtree(node: &Gd<Node>) -> Vec<Gd<Node>> {
    walk(node, false).collect()
}

/// As [`subtree`], one at a time. Internal nodes are those that the engine adds for itself.
pub fn walk(node: &Gd<Node>, with_internal: bool) -> impl Iterator<Item = Gd<Node>> + use<> {
    let mut waiting = vec![node.clone()];
    std::iter::from_fn(move || {
        let node = waiting.pop()?;
        let count = node.get_child_count_ex().include_internal(with_internal).done();
        let child = |index| node.get_child_ex(index).include_internal(with_internal).done();
        waiting.extend((0..count).rev().filter_map(child));
        Some(node)
    })
}

/// The nodes of `class` that a scene saves, its root included. The engine's search is the faster.
pub fn of_class(root: &Gd<Node>, class: &str) -> Vec<Gd<Node>> {
    let below = root.find_children_ex("").type_(class).done();
    root.is_class(class).then(|| root.clone()).into_iter().chain(below.iter_shared()).collect()
}

pub fn script_path(node: &Gd<Node>) -> Option<String> {
    node.get_script().map(|script| script.get_path().to_string())
}

/// `name`, `type` and `path`, with `script` and `instance` where they apply.
pub fn summary(node: &Gd<Node>, path: &str) -> Json {
    let name = match path.rsplit('/').next() {
        Some(name) if name != "." => name.to_owned(),
        _ => node.get_name().to_string(),
    };
    let instance = (path != ".").then(|| string(&node.get_scene_file_path()));
    // Not `json!`, which would copy each text once more, for thousands of nodes.
    let fields = [("name", name), ("type", string(&node.get_class())), ("path", path.into())];
    Json::from_iter(fields).with("script", script_path(node)).with("instance", instance)
}

/// Refuses a name that the engine would alter in silence.
pub fn check_name(name: &str) -> Result<&str> {
    let is_reserved = |c: char| ".:@/\"%".contains(c) || c.is_control();
    if name.trim().is_empty() || name.contains(is_reserved) {
        return Err(Error::argument(format!("'{name:.80}' cannot be a node's name."))
            .hint("Use a name that is not empty and has none of . : @ / \" %"));
    }
    Ok(name)
}
