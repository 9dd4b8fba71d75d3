//! Rows for reading and editing a scene in the editor.

use anyhow::{Result, ensure};
use godot_mcp_e2e::{Json, json};

use super::row::{Against, Row, sample_at_random_moments, timed};
use super::scenes::{LARGE, SMALL};
use super::session::Focus::{self, Focused, Unfocused};
use super::session::{Bench, Session, Side};

const NEW_NODES: u32 = 200;

pub const ROWS: &[Row] = &[
    Row {
        name: "Read a node at a random moment, unfocused",
        unit: "ms",
        against: Against::Peer,
        target: 50.0,
        measure: |bench, side| read_node(bench, side, Unfocused),
    },
    Row {
        name: "Read a node at a random moment, focused",
        unit: "ms",
        against: Against::Peer,
        target: 5.0,
        measure: |bench, side| read_node(bench, side, Focused),
    },
    Row {
        name: "Set a property at a random moment, unfocused",
        unit: "ms",
        against: Against::Peer,
        target: 30.0,
        measure: |bench, side| set_property(bench, side, Unfocused),
    },
    Row {
        name: "Set a property at a random moment, focused",
        unit: "ms",
        against: Against::Peer,
        target: 3.0,
        measure: |bench, side| set_property(bench, side, Focused),
    },
    Row {
        name: "200 nodes, a call each, unfocused",
        unit: "ms",
        against: Against::Frames(NEW_NODES, Unfocused),
        target: 50.0,
        measure: |bench, _| add_nodes(bench, Unfocused, one_by_one),
    },
    Row {
        name: "200 nodes in one batch, focused",
        unit: "ms",
        against: Against::Frames(1, Focused),
        target: 2.0,
        measure: |bench, _| add_nodes(bench, Focused, in_a_batch),
    },
    Row {
        name: "Whole tree of 5,001 nodes, focused",
        unit: "ms",
        against: Against::Peer,
        target: 4.0,
        measure: whole_tree,
    },
    Row {
        name: "Find by name in 5,001 nodes, focused",
        unit: "ms",
        against: Against::Peer,
        target: 2.0,
        measure: find_by_name,
    },
];

fn read_node(bench: &Bench, side: Side, focus: Focus) -> Result<Vec<f64>> {
    let session = bench.session(side, focus, SMALL)?;
    sample_at_random_moments(focus, 60, |number| {
        let (group, leaf) = (number % SMALL.groups, number % SMALL.leaves);
        let node = format!("Group{group}/Leaf{leaf}");
        let (position, time) = timed(|| session.position(&node))?;
        ensure!(position == [group, leaf].map(f64::from), "{node} was read at {position:?}.");
        Ok(time)
    })
}

fn set_property(bench: &Bench, side: Side, focus: Focus) -> Result<Vec<f64>> {
    const NODE: &str = "Group1/Leaf1";
    let session = bench.session(side, focus, SMALL)?;
    sample_at_random_moments(focus, 60, |number| {
        let [x, y] = [f64::from(number) + 0.5, -7.0];
        let mut args = json!({"node_path": session.path(NODE)});
        args["properties"] = json!({"position": {"x": x, "y": y}});
        let tool = if side == Side::Peer {
            args["action"] = json!("update");
            "godot_node_edit"
        } else {
            "set_node_property"
        };
        let (_, time) = session.timed_call(tool, &args)?;
        let position = session.position(NODE)?;
        ensure!(position == [x, y], "Setting ({x}, {y}) left {position:?}.");
        Ok(time)
    })
}

/// Each sample adds the nodes to the small scene, and then takes them out again untimed.
fn add_nodes(
    bench: &Bench,
    focus: Focus,
    add: fn(&Session, &[Json]) -> Result<f64>,
) -> Result<Vec<f64>> {
    const ADDED: &str = "\
var children: Array[Node] = user.node(\"Group0/Leaf0\").get_children()
return children.filter(func(child): return child.owner != null).map(func(child): return child.name)";
    let session = bench.session(Side::Ours, focus, SMALL)?;
    let names: Vec<String> = (0..NEW_NODES).map(|number| format!("New{number}")).collect();
    let node =
        |name| json!({"parent_path": "Group0/Leaf0", "node_type": "Node2D", "node_name": name});
    let nodes: Vec<Json> = names.iter().map(node).collect();
    let paths: Vec<String> = names.iter().map(|name| format!("Group0/Leaf0/{name}")).collect();
    sample_at_random_moments(focus, 10, |_| {
        let time = add(&session, &nodes)?;
        let added = session.editor.user(ADDED)?;
        ensure!(added == json!(names), "The editor has {added}.");
        session.call("delete_node", json!({"node_paths": paths}))?;
        session.editor.user("await user.frames()")?;
        Ok(time)
    })
}

fn one_by_one(session: &Session, nodes: &[Json]) -> Result<f64> {
    nodes.iter().map(|node| Ok(session.timed_call("add_node", node)?.1)).sum()
}

fn in_a_batch(session: &Session, nodes: &[Json]) -> Result<f64> {
    let calls: Json = nodes.iter().map(|node| json!({"tool": "add_node", "args": node})).collect();
    Ok(session.timed_call("batch", &json!({"calls": calls}))?.1)
}

fn whole_tree(bench: &Bench, side: Side) -> Result<Vec<f64>> {
    fn count(node: &Json) -> u32 {
        let children = node["children"].as_array().into_iter().flatten();
        u32::from(node["type"] == "Node2D") + children.map(count).sum::<u32>()
    }
    let session = bench.session(side, Focused, LARGE)?;
    sample_at_random_moments(Focused, 30, |_| {
        let (tree, time) = timed(|| match side {
            Side::Peer => session.call("godot_node_read", json!({"action": "get_scene_tree"})),
            _ => Ok(session.call("get_scene_tree", json!({"max_results": 0}))?["root"].take()),
        })?;
        let found = count(&tree);
        ensure!(found == LARGE.node_count(), "{found} nodes in {:.300}", tree.to_string());
        Ok(time)
    })
}

fn find_by_name(bench: &Bench, side: Side) -> Result<Vec<f64>> {
    let session = bench.session(side, Focused, LARGE)?;
    sample_at_random_moments(Focused, 30, |number| {
        let name = format!("Leaf{}", 50 + number);
        let (found, time) = timed(|| match side {
            Side::Peer => {
                session.call("godot_node_read", json!({"action": "find", "name_pattern": name}))
            }
            _ => session.call("get_scene_tree", json!({"name": name})),
        })?;
        let count = found.to_string().matches(&format!("/{name}")).count();
        ensure!(count == LARGE.groups as usize, "{count} nodes in {:.300}", found.to_string());
        Ok(time)
    })
}
