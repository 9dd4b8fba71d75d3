//! Rows for reading and editing a scene in the editor.

use anyhow::{Context, Result, ensure};
use godot_mcp_e2e::{Json, json};

use super::row::{milliseconds, sample, sample_at_random_moments};
use super::scenes::{LARGE, SMALL};
use super::session::Focus::{self, Focused};
use super::session::{Bench, Desk, Session, Sessions, Side};
use super::table::{ENGINE, PEER, Row, Table};

const NEW_NODES: u32 = 200;

pub fn rows(bench: &Bench, table: &mut Table) {
    for desk in Desk::ALL {
        let focus = desk.focus;
        let row = |work, against, unfocused: f64, focused: f64| {
            Row::new(desk.name(work), against, if focus == Focused { focused } else { unfocused })
        };
        let small = Sessions::new(bench, desk, SMALL.text());
        table.add(row("Read a node", PEER, 50.0, 5.0), || small.both(|it| read_node(it, focus)));
        let floor = |work: &str| Row::new(desk.name(work), ENGINE, None);
        table.add(floor("Floor of reading a node"), || {
            let ours = small.of(Side::Ours)?;
            Ok([read_node(ours, focus)?, engine_alone(ours, focus, READ)?])
        });
        table.add(row("Set a property", PEER, 30.0, 3.0), || {
            small.both(|it| set_property(it, focus))
        });
        // The peer has no such tool. It answers once a frame, so each call would take a frame.
        let against_frames = |calls: u32, add| {
            let ours = add_nodes(small.of(Side::Ours)?, focus, add)?;
            Ok([ours, vec![milliseconds(focus.frame() * calls)]])
        };
        table.add(row("200 nodes, a call each", "200 frames", 50.0, 2.0), || {
            against_frames(NEW_NODES, one_by_one)
        });
        table.add(row("200 nodes in one batch", "One frame", 2.0, 2.0), || {
            against_frames(1, in_a_batch)
        });
        table.add(floor("Floor of 200 nodes in one batch"), || {
            let ours = small.of(Side::Ours)?;
            Ok([add_nodes(ours, focus, in_a_batch)?, engine_alone(ours, focus, ADD)?])
        });
        // The peer's addon has one port.
        drop(small);
        let large = Sessions::new(bench, desk, LARGE.text());
        table.add(row("Whole tree of 5,001 nodes", PEER, 2.0, 4.0), || {
            large.both(|it| whole_tree(it, focus))
        });
        table.add(row("Find by name in 5,001 nodes", PEER, 2.0, 2.0), || {
            large.both(|it| find_by_name(it, focus))
        });
    }
}

const READ: &str = "\
for property: Dictionary in node.get_property_list():
\tif property.usage & PROPERTY_USAGE_EDITOR: node.get(property.name)";

const ADD: &str = "\
for number in 200:
\tvar child := Node2D.new()
\tchild.name = 'New%d' % number
\tnode.add_child(child)
\tchild.owner = node.owner";

/// Times `work` on a node from inside the editor, after a frame's sleep, with no undo step.
fn engine_alone(session: &Session, focus: Focus, work: &str) -> Result<Vec<f64>> {
    let code = format!(
        "var node: Node = user.node('Group0/Leaf0')
await user.get_tree().create_timer({}).timeout
var start := Time.get_ticks_usec()
{work}
var time := Time.get_ticks_usec() - start
for added in node.get_children(): added.free()
return time / 1000.0",
        2.0 * focus.frame().as_secs_f64()
    );
    sample(21, |_| session.editor.user(&code)?.as_f64().context("The editor gave no time"))
}

fn read_node(session: &Session, focus: Focus) -> Result<Vec<f64>> {
    sample_at_random_moments(focus, 55, |number| {
        let (group, leaf) = (number % SMALL.groups, number % SMALL.leaves);
        let node = format!("Group{group}/Leaf{leaf}");
        let (position, time) = session.position(&node)?;
        ensure!(position == [group, leaf].map(f64::from), "{node} was read at {position:?}.");
        Ok(time)
    })
}

fn set_property(session: &Session, focus: Focus) -> Result<Vec<f64>> {
    const NODE: &str = "Group1/Leaf1";
    sample_at_random_moments(focus, 55, |number| {
        let [x, y] = [f64::from(number) + 0.5, -7.0];
        let mut args = json!({"node_path": session.path(NODE)});
        args["properties"] = json!({"position": {"x": x, "y": y}});
        let tool = if session.side == Side::Peer {
            args["action"] = json!("update");
            "godot_node_edit"
        } else {
            "set_node_property"
        };
        let (_, time) = session.timed_call(tool, args)?;
        let (position, _) = session.position(NODE)?;
        ensure!(position == [x, y], "Setting ({x}, {y}) left {position:?}.");
        // Drawing the change in software outlasts a focused pause, and is no part of the next sample.
        if focus == Focused {
            session.editor.user("await user.frames()")?;
        }
        Ok(time)
    })
}

/// Each sample adds the nodes to the small scene, and then takes them out again untimed.
fn add_nodes(
    session: &Session,
    focus: Focus,
    add: fn(&Session, &[Json]) -> Result<f64>,
) -> Result<Vec<f64>> {
    const ADDED: &str = "\
var children: Array[Node] = user.node(\"Group0/Leaf0\").get_children()
return children.filter(func(child): return child.owner != null).map(func(child): return child.name)";
    let names: Vec<String> = (0..NEW_NODES).map(|number| format!("New{number}")).collect();
    let node =
        |name| json!({"parent_path": "Group0/Leaf0", "node_type": "Node2D", "node_name": name});
    let nodes: Vec<Json> = names.iter().map(node).collect();
    let paths: Vec<String> = names.iter().map(|name| format!("Group0/Leaf0/{name}")).collect();
    sample_at_random_moments(focus, 15, |_| {
        let time = add(session, &nodes)?;
        let added = session.editor.user(ADDED)?;
        ensure!(added == json!(names), "The editor has {added}.");
        session.call("delete_node", json!({"node_paths": paths}))?;
        session.editor.user("await user.frames()")?;
        Ok(time)
    })
}

fn one_by_one(session: &Session, nodes: &[Json]) -> Result<f64> {
    nodes.iter().map(|node| Ok(session.timed_call("add_node", node.clone())?.1)).sum()
}

fn in_a_batch(session: &Session, nodes: &[Json]) -> Result<f64> {
    let calls: Json = nodes.iter().map(|node| json!({"tool": "add_node", "args": node})).collect();
    Ok(session.timed_call("batch", json!({"calls": calls}))?.1)
}

fn whole_tree(session: &Session, focus: Focus) -> Result<Vec<f64>> {
    fn count(node: &Json) -> u32 {
        let children = node["children"].as_array().into_iter().flatten();
        u32::from(node["type"] == "Node2D") + children.map(count).sum::<u32>()
    }
    sample_at_random_moments(focus, 21, |_| {
        let (reply, time) = match session.side {
            Side::Peer => {
                session.timed_call("godot_node_read", json!({"action": "get_scene_tree"}))
            }
            _ => session.timed_call("get_scene_tree", json!({"max_results": 0})),
        }?;
        let tree = reply.get("root").unwrap_or(&reply);
        let found = count(tree);
        ensure!(found == LARGE.node_count(), "{found} nodes in {:.300}", tree.to_string());
        Ok(time)
    })
}

fn find_by_name(session: &Session, focus: Focus) -> Result<Vec<f64>> {
    sample_at_random_moments(focus, 21, |number| {
        let name = format!("Leaf{}", 50 + number);
        let (found, time) = match session.side {
            Side::Peer => session
                .timed_call("godot_node_read", json!({"action": "find", "name_pattern": name})),
            _ => session.timed_call("get_scene_tree", json!({"name": name})),
        }?;
        let count = found.to_string().matches(&format!("/{name}")).count();
        ensure!(count == LARGE.groups as usize, "{count} nodes in {:.300}", found.to_string());
        Ok(time)
    })
}
