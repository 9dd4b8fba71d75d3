//! The scenes that the rows work on. Each has a root named `Root`.

use std::fmt::Write;

/// A root with `groups` children, `Group0` on, each with `leaves` children, `Leaf0` on.
/// A leaf's position is its group's number and its own.
#[derive(Clone, Copy)]
pub struct Scene {
    pub groups: u32,
    pub leaves: u32,
}

pub const SMALL: Scene = Scene { groups: 4, leaves: 9 };
pub const LARGE: Scene = Scene { groups: 50, leaves: 99 };

impl Scene {
    pub fn node_count(self) -> u32 {
        1 + self.groups * (1 + self.leaves)
    }

    pub fn text(self) -> String {
        let mut text = "[gd_scene format=3]\n\n[node name=\"Root\" type=\"Node2D\"]\n".to_owned();
        let mut add = |name: &str, parent: &str, x: u32, y: u32| {
            let header = format!("[node name=\"{name}\" type=\"Node2D\" parent=\"{parent}\"]");
            writeln!(text, "\n{header}\nposition = Vector2({x}, {y})").expect("a string grows");
        };
        for group in 0..self.groups {
            let name = format!("Group{group}");
            add(&name, ".", group, 0);
            (0..self.leaves).for_each(|leaf| add(&format!("Leaf{leaf}"), &name, group, leaf));
        }
        text
    }
}
