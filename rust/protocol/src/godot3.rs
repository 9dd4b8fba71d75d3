//! The Godot 3 names that models still write, and what Godot 4 calls them.

/// Each line is an old name, then its new ones, the commonest first.
const RENAMED: &str = include_str!("godot3_names.txt");

/// What changed by more than its name.
const REWRITTEN: [(&str, &str); 12] = [
    ("yield", "Write `await object.signal`."),
    ("export", "Write `@export var`."),
    ("onready", "Write `@onready var`."),
    ("tool", "Write `@tool`."),
    ("setget", "Write `var x: set = set_x, get = get_x`."),
    ("remote", "Write `@rpc(\"any_peer\")` above the function."),
    ("remotesync", "Write `@rpc(\"any_peer\", \"call_local\")` above the function."),
    ("puppet", "Write `@rpc` above the function."),
    ("funcref", "Use the method's name, or `Callable(object, \"name\")`."),
    ("move_and_slide_with_snap", "Set floor_snap_length, and call move_and_slide()."),
    ("parse_json", "Use `JSON.parse_string(text)`."),
    ("to_json", "Use `JSON.stringify(value)`."),
];

/// Each old name, with its new ones.
pub fn renames() -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    let lines = RENAMED.lines().filter_map(|line| line.split_once(' '));
    lines.map(|(old, new)| (old, new.split(' ').collect()))
}

pub fn new_names(old: &str) -> Vec<&'static str> {
    renames().find(|(name, _)| *name == old).map(|(_, new)| new).unwrap_or_default()
}

pub fn renamed_to(old: &str, new: &str) -> String {
    format!("'{old}' is Godot 3's name; Godot 4 has '{new}'.")
}

pub fn rewritten(old: &str) -> Option<String> {
    let (_, cure) = REWRITTEN.iter().find(|(name, _)| *name == old)?;
    Some(format!("'{old}' is from Godot 3. {cure}"))
}

/// A compiler's message, with the new name if it is about a Godot 3 class and does not give one.
pub fn explained(message: &str) -> String {
    let is_unknown = message.starts_with("Could not find") || message.contains("not declared");
    let old = message.split('"').nth(1).filter(|name| name.starts_with(char::is_uppercase));
    let new = old.filter(|_| is_unknown).and_then(|old| new_names(old).first().copied());
    match old.zip(new).filter(|(_, new)| !message.contains(&format!("\"{new}\""))) {
        Some((old, new)) => format!("{message} {}", renamed_to(old, new)),
        None => message.to_owned(),
    }
}
