//! Long seeded runs. The suite has a slice of each, and `cargo xtask soak` runs them whole.

mod arguments;
mod flood;
mod kills;
mod model;
mod parsers;

use self::arguments::every_tool_survives_bad_arguments;
use self::flood::eight_clients_lose_no_reply;
use self::kills::kills_damage_nothing;
use self::model::random_edits_match_a_model;
use self::parsers::{
    scene_text_never_panics, value_spellings_never_panic, wire_messages_never_panic,
};

tests! {
    shared: eight_clients_lose_no_reply, random_edits_match_a_model;
    own: every_tool_survives_bad_arguments;
    alone: kills_damage_nothing;
    bare: scene_text_never_panics, value_spellings_never_panic, wire_messages_never_panic;
}

fn size<T>(slice: T, whole: T) -> T {
    if std::env::var_os("GODOT_MCP_SOAK").is_some() { whole } else { slice }
}

fn pick<T: Clone>(random: &mut fastrand::Rng, items: &[T]) -> T {
    items[random.usize(..items.len())].clone()
}
