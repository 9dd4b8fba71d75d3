//! Random edits, failing batches, outside edits, undo and redo, beside a model of the result.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{pick, size};
use crate::support::*;

#[derive(Clone, Debug, Default, PartialEq)]
struct Model {
    /// Each node's `z_index`, by path.
    nodes: BTreeMap<String, i64>,
    files: BTreeMap<String, String>,
}

impl Model {
    fn relocate(&mut self, from: &str, to: Option<&str>) {
        let is_inside =
            |path: &String, _: &mut i64| path == from || path.starts_with(&format!("{from}/"));
        let moved: Vec<_> = self.nodes.extract_if(.., is_inside).collect();
        self.nodes.extend(
            moved
                .into_iter()
                .filter_map(|(path, z)| Some((format!("{}{}", to?, &path[from.len()..]), z))),
        );
    }

    /// Makes a random change here, and gives the call that should make it there.
    fn change(&mut self, random: &mut Rng, folder: &str) -> Json {
        let paths: Vec<String> = self.nodes.keys().cloned().collect();
        let name = format!("N{}", random.u64(..));
        let parent = pick(random, &[&paths[..], &[".".into()]].concat());
        let under = |parent: &str, name: &str| {
            if parent == "." { name.to_owned() } else { format!("{parent}/{name}") }
        };
        let node = random.choice(&paths).cloned().unwrap_or_default();
        let (above, leaf) = node.rsplit_once('/').unwrap_or((".", &node));
        let (tool, args) = match random.u8(..7) {
            0 if !node.is_empty() => {
                self.relocate(&node, None);
                ("delete_node", json!({"node_path": node}))
            }
            1 if !node.is_empty() => {
                self.relocate(&node, Some(&under(above, &name)));
                ("rename_node", json!({"node_path": node, "new_name": name}))
            }
            2 if !node.is_empty() && !format!("{parent}/").starts_with(&format!("{node}/")) => {
                self.relocate(&node, Some(&under(&parent, leaf)));
                (
                    "move_node",
                    json!({"node_path": node, "new_parent_path": parent, "index": random.i32(-1..3)}),
                )
            }
            3 if !node.is_empty() => {
                let z = self.nodes.get_mut(&node).unwrap();
                *z += random.i64(1..9);
                ("set_node_property", json!({"node_path": node, "property": "z_index", "value": z}))
            }
            4 => {
                let path = format!("{folder}/{}.txt", random.u8(..3));
                self.files.insert(path.clone(), name.clone());
                ("write_file", json!({"path": path, "content": name, "overwrite": true}))
            }
            _ => {
                self.nodes.insert(under(&parent, &name), 0);
                (
                    "add_node",
                    json!({"parent_path": parent, "node_type": "Node2D", "node_name": name}),
                )
            }
        };
        json!({"tool": tool, "args": args})
    }
}

pub fn random_edits_match_a_model(t: &Stage) {
    let sequences = size(25, 1_000);
    (0..sequences).for_each(|seed| sequence(t, seed));
    let megabytes = godot_mcp_e2e::usage::usage(t.editor.pid()).unwrap().resident_megabytes;
    println!(
        "{sequences} sequences of 16 steps matched the model. The editor has {megabytes:.0} MB."
    );
}

fn sequence(t: &Stage, seed: u64) {
    let (mut random, folder) = (Rng::with_seed(seed), "~/model".to_owned());
    let scene = format!("{folder}/s.tscn");
    t.scene("Root", &scene);
    let save = || t.ok("save_scene", json!({}));
    save();
    let mut first_bytes = t.read(&scene);
    // What each undo leads to, with the present last.
    let (mut past, mut future) = (vec![Model::default()], Vec::new());
    for _ in 0..16 {
        let mut next = past[past.len() - 1].clone();
        match random.u8(..12) {
            0 | 1 if past.len() > 1 => {
                t.ok("undo", json!({}));
                future.extend(past.pop());
                continue;
            }
            2 | 3 if !future.is_empty() => {
                t.ok("redo", json!({}));
                past.extend(future.pop());
                continue;
            }
            4 => {
                let mut calls: Vec<Json> = (0..3).map(|_| next.change(&mut random, &folder)).collect();
                calls.push(json!({"tool": "delete_node", "args": {"node_path": "Nobody"}}));
                t.err("batch", json!({"calls": calls}), "node_not_found");
                continue;
            }
            5 if random.u8(..3) == 0 => {
                save();
                let name = format!("Outside{}", random.u64(..));
                t.write_outside(&scene, &format!("{}\n[node name=\"{name}\" type=\"Node2D\" parent=\".\"]\n", t.read(&scene)));
                next.nodes.insert(name, 0);
                // The reload ends the scene's history, so this is the new beginning.
                save();
                (first_bytes, past, future) = (t.read(&scene), vec![next], Vec::new());
                continue;
            }
            6 => drop(t.ok("batch", json!({"calls": (0..3).map(|_| next.change(&mut random, &folder)).collect::<Json>()}))),
            _ => {
                let call = next.change(&mut random, &folder);
                t.ok(call["tool"].as_str().unwrap(), call["args"].clone());
            }
        }
        past.push(next);
        future.clear();
    }

    save();
    assert_eq!(reopened(t, &folder), past[past.len() - 1], "seed {seed}");
    if past.len() > 1 {
        t.ok("undo", json!({"steps": past.len() - 1}));
    }
    save();
    assert_eq!(
        (t.read(&scene), reopened(t, &folder)),
        (first_bytes, past[0].clone()),
        "seed {seed}"
    );
    t.ok("close_scene", json!({}));
    // A folder for each would have the editor scan and list them all, a thousand times.
    for file in std::fs::read_dir(t.editor.sandbox().path(&t.expand(&folder))).unwrap() {
        std::fs::remove_file(file.unwrap().path()).unwrap();
    }
}

/// The saved scene as the engine loads it afresh, and the files beside it.
fn reopened(t: &Stage, folder: &str) -> Model {
    let nodes = t.user(&format!(
        "var root = ResourceLoader.load('{folder}/s.tscn', '', ResourceLoader.CACHE_MODE_IGNORE).instantiate()\n\
         var found = {{}}\nfor node in root.find_children('*'):\n\tfound[str(root.get_path_to(node))] = node.z_index\n\
         root.free()\nreturn found"
    ));
    let files = (0..3).map(|number| format!("{folder}/{number}.txt")).filter(|path| t.exists(path));
    Model {
        nodes: serde_json::from_value(nodes).unwrap(),
        files: files.map(|path| (path.clone(), t.read(&path))).collect(),
    }
}
