//! Remembers which properties each frame of a replay changed, to name those in which two differ.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::prelude::*;
use godot_mcp_protocol::playtest::Changes;

use crate::game::World;

/// Later changes are not kept. This many take 32 MB.
const MOST_CHANGES: usize = 1_000_000;

thread_local! {
    /// The frame, the `node:property` and its checksum, which is 0 once the node has gone.
    static CHANGES: RefCell<Vec<(u64, Rc<str>, u64)>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub struct History {
    /// By node, and by the hash of the property's name.
    known: HashMap<(InstanceId, u32), Known>,
}

struct Known {
    name: Rc<str>,
    checksum: u64,
    seen_at: u64,
}

impl History {
    pub fn see(&mut self, frame: u64, node: &Gd<Node>, property: &StringName, checksum: u64) {
        let known =
            self.known.entry((node.instance_id(), property.hash_u32())).or_insert_with(|| {
                let name = format!("{}:{property}", World::game().path_of(node)).into();
                Known { name, checksum: 0, seen_at: frame }
            });
        known.seen_at = frame;
        if std::mem::replace(&mut known.checksum, checksum) != checksum {
            keep(frame, &known.name, checksum);
        }
    }

    /// Called when all of `frame` has been seen.
    pub fn note_the_missing(&mut self, frame: u64) {
        for (_, gone) in self.known.extract_if(|_, known| known.seen_at != frame) {
            keep(frame, &gone.name, 0);
        }
    }
}

fn keep(frame: u64, name: &Rc<str>, checksum: u64) {
    CHANGES.with_borrow_mut(|all| {
        if all.len() < MOST_CHANGES {
            all.push((frame, name.clone(), checksum));
        }
    });
}

pub fn changes_at(frame: u64) -> Changes {
    CHANGES.with_borrow(|all| {
        let then = all.iter().filter(|(at, ..)| *at == frame);
        then.map(|(_, name, checksum)| (name.to_string(), *checksum)).collect()
    })
}
