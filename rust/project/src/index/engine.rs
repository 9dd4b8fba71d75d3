//! Which engine class extends which, for when no engine is there to ask.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Each line is a class, then those that extend it, as of Godot 4.6.
static PARENTS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let families = include_str!("engine_classes.txt").lines().filter_map(|l| l.split_once(' '));
    let pairs = families.flat_map(|(parent, all)| all.split(' ').map(move |child| (child, parent)));
    pairs.collect()
});

pub fn is_class(name: &str) -> bool {
    name == "Object" || PARENTS.contains_key(name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    PARENTS.keys().copied()
}

/// Whether `class` is `base` or extends it.
pub fn is_a(class: &str, base: &str) -> bool {
    std::iter::successors(Some(class), |class| PARENTS.get(class).copied()).any(|c| c == base)
}
