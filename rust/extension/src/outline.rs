//! A tree of nodes as nested JSON that fits a reply, in the editor or in a game.

use std::collections::VecDeque;

use godot::prelude::*;
use godot_mcp_protocol::Json;
use godot_mcp_protocol::reply::{Budget, Reply};

pub struct Outliner<'a> {
    /// Gets a node and its path.
    pub describe: &'a dyn Fn(&Gd<Node>, &str) -> Json,
    pub children: &'a dyn Fn(&Gd<Node>) -> Vec<Gd<Node>>,
}

pub struct Outline {
    root: Json,
    node_count: usize,
    over_budget: usize,
}

struct Listed {
    summary: Json,
    parent: usize,
    children: Vec<Json>,
    left_out: usize,
}

impl Outliner<'_> {
    /// Level by level, so that a cut takes the deepest nodes and not the later branches.
    pub fn outline(
        &self,
        top: &Gd<Node>,
        path: String,
        max_depth: Option<i64>,
        max_results: Option<i64>,
    ) -> Outline {
        let max_depth = max_depth.filter(|depth| *depth >= 0).unwrap_or(i64::MAX);
        let mut budget = Budget::new(max_results);
        let mut listed: Vec<Listed> = Vec::new();
        let mut waiting = VecDeque::from([(top.clone(), path, 0, 0)]);
        let mut over_budget = 0;
        while let Some((node, path, parent, depth)) = waiting.pop_front() {
            if budget.is_spent() {
                listed[parent].left_out += 1;
                over_budget += self.count(&node);
                continue;
            }
            let (summary, children) = ((self.describe)(&node, &path), (self.children)(&node));
            budget.spend(&summary);
            if !children.is_empty() {
                budget.spend_bytes(r#","truncated_children":000"#.len());
            }
            let mut entry = Listed { summary, parent, children: Vec::new(), left_out: 0 };
            if depth < max_depth {
                let prefix = if path == "." { String::new() } else { path + "/" };
                waiting.extend(children.into_iter().map(|child| {
                    let mut path = prefix.clone();
                    path.extend(GString::from(&child.get_name()).chars());
                    (child, path, listed.len(), depth + 1)
                }));
            } else {
                entry.left_out = children.len();
            }
            listed.push(entry);
        }

        let node_count = listed.len();
        let mut root = Json::Null;
        while let Some(Listed { summary, parent, mut children, left_out }) = listed.pop() {
            children.reverse();
            let node = summary
                .with("children", children)
                .with("truncated_children", (left_out > 0).then_some(left_out));
            match listed.get_mut(parent) {
                Some(parent) => parent.children.push(node),
                None => root = node,
            }
        }
        Outline { root, node_count, over_budget }
    }

    fn count(&self, node: &Gd<Node>) -> usize {
        1 + (self.children)(node).iter().map(|child| self.count(child)).sum::<usize>()
    }
}

impl Outline {
    pub fn added_to(self, reply: Json) -> Json {
        let Self { root, node_count, over_budget } = self;
        let note = (over_budget > 0)
            .then(|| format!("{over_budget} more nodes. Pass node_path, or raise max_results."));
        reply
            .with("root", root)
            .with("node_count", node_count)
            .with("truncated", over_budget > 0)
            .with("note", note)
    }
}
