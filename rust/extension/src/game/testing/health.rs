//! Looks for what is wrong in any game: NaN positions, bodies out of the world and leaking nodes.

use std::collections::{BTreeMap, HashMap};

use godot::prelude::*;
use godot_mcp_protocol::playtest::{Cause, Failure};

use crate::game::{World, clock};

const BODIES: [&str; 4] = ["CharacterBody2D", "RigidBody2D", "CharacterBody3D", "RigidBody3D"];
/// A body has left the world when it has sunk for this long without a break,
const FALL_SECONDS: f64 = 3.0;
/// and lies this far below every node that is not a body or a part of one: in pixels, in metres.
const FALL_DEPTH: [f32; 2] = [1000.0, 20.0];
/// Nodes of one kind leak when they have grown in this many seconds, by this many, and never
/// become fewer: in the tree, and outside it.
const LEAK: [(u32, usize); 2] = [(10, 50), (5, 5)];

#[derive(Default)]
pub struct Health {
    /// Each body's depth, and for how many ticks that has grown.
    falls: HashMap<InstanceId, (f32, u64)>,
    /// By whether they are orphans, and by kind.
    growth: BTreeMap<(bool, String), Growth>,
}

#[derive(Default)]
struct Growth {
    first: usize,
    last: usize,
    rises: u32,
}

/// Whether it is 3D, and how far down it lies. NaN if any part of its transform is not finite.
fn depth(node: &Gd<Node>) -> Option<(bool, f32)> {
    let (is_3d, is_finite, depth) = match node.clone().try_cast::<Node2D>() {
        Ok(node) => (false, node.get_transform().is_finite(), node.get_global_position().y),
        Err(node) => {
            let node = node.try_cast::<Node3D>().ok()?;
            (true, node.get_transform().is_finite(), -node.get_global_position().y)
        }
    };
    // A child of a node that is NaN is not at fault itself.
    (!is_finite || depth.is_finite()).then_some((is_3d, if is_finite { depth } else { f32::NAN }))
}

fn is_body(node: &Gd<Node>) -> bool {
    BODIES.iter().any(|class| node.is_class(*class))
}

/// What its copies share, unlike their generated names.
fn kind(node: &Gd<Node>) -> String {
    let scene = Some(node.get_scene_file_path().to_string());
    let files = [scene, crate::nodes::script_path(node)].into_iter().flatten();
    files.into_iter().find(|file| !file.is_empty()).unwrap_or_else(|| node.get_class().to_string())
}

fn failure(cause: Cause, node: &Gd<Node>, what: &str) -> Failure {
    let message = format!("{} ({}) {what}.", World::game().path_of(node), kind(node));
    Failure { subject: kind(node), ..Failure::new(cause, message) }
}

/// Whether nothing that stands still lies near or below `level`.
fn is_below_the_world(nodes: &[Gd<Node>], is_3d: bool, level: f32) -> bool {
    let is_scenery = |node: &&Gd<Node>| {
        !std::iter::successors(Some((*node).clone()), |node| node.get_parent()).any(|n| is_body(&n))
    };
    let is_near = |node: &&Gd<Node>| {
        let reach = level - FALL_DEPTH[usize::from(is_3d)];
        depth(node).is_some_and(|(in_3d, depth)| in_3d == is_3d && depth > reach)
    };
    // These follow the player wherever it goes.
    let follows = |node: &&Gd<Node>| {
        ["Camera", "Parallax"].iter().any(|class| node.get_class().to_string().starts_with(class))
            || node.get_parent().is_some_and(|p| p.get_class().to_string().starts_with("Parallax"))
    };
    !nodes.iter().filter(is_near).filter(is_scenery).any(|node| !follows(&node))
}

impl Health {
    pub fn look(&mut self, nodes: &[Gd<Node>], frame: u64) -> Vec<Failure> {
        let second = clock::ticks_per_second() as u64;
        let is_new_second = frame.is_multiple_of(second);
        let (mut found, mut falls) = (Vec::new(), HashMap::new());
        for node in nodes {
            let Some((is_3d, depth)) = depth(node) else { continue };
            if depth.is_nan() {
                found.push(failure(Cause::Nan, node, "has a transform that is not a number"));
                continue;
            }
            let (before, ticks) =
                self.falls.get(&node.instance_id()).copied().unwrap_or((depth, 0));
            let ticks = match depth > before {
                true => ticks + 1,
                false if node.can_process() => 0,
                false => ticks,
            };
            falls.insert(node.instance_id(), (depth, ticks));
            let has_sunk = ticks as f64 >= FALL_SECONDS * second as f64;
            if is_new_second && has_sunk && is_body(node) && is_below_the_world(nodes, is_3d, depth)
            {
                found.push(failure(Cause::Fall, node, "fell out of the world"));
            }
        }
        self.falls = falls;
        if is_new_second {
            found.extend(self.leaks(nodes, frame == 0));
        }
        found
    }

    fn leaks(&mut self, nodes: &[Gd<Node>], is_first: bool) -> Vec<Failure> {
        let orphans = Node::get_orphan_node_ids();
        let orphans = (orphans.iter_shared())
            .filter_map(|id| Gd::<Node>::try_from_instance_id(InstanceId::try_from_i64(id)?).ok());
        // The parts of a scene leak with it.
        let whole = |node: &Gd<Node>| node.get_owner().is_none();
        let mut counts = BTreeMap::new();
        for node in nodes.iter().cloned().chain(orphans).filter(whole) {
            *counts.entry((!node.is_inside_tree(), kind(&node))).or_insert(0) += 1;
        }
        self.growth.retain(|key, _| counts.contains_key(key));
        let leak = |((is_orphan, kind), count): ((bool, String), usize)| {
            let growth = self.growth.entry((is_orphan, kind.clone())).or_default();
            if is_first || count < growth.last {
                *growth = Growth { first: count, last: count, rises: 0 };
            }
            growth.rises += u32::from(count > std::mem::replace(&mut growth.last, count));
            let (rises, nodes) = LEAK[usize::from(is_orphan)];
            (growth.rises >= rises && count - growth.first >= nodes).then(|| {
                let (place, first) = (if is_orphan { "outside" } else { "in" }, growth.first);
                let subject = format!("{kind} {place} the tree");
                let message =
                    format!("Nodes of {subject} grew from {first} to {count}, never freed.");
                Failure { subject, ..Failure::new(Cause::Leak, message) }
            })
        };
        counts.into_iter().filter_map(leak).collect()
    }
}
