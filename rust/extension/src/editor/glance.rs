//! What the user has before them, for the project's overview.

use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Json, Object, args, json};

use super::tabs;
use crate::engine;
use crate::log::log;

pub fn state() -> Object {
    const SELECTED: usize = 8;
    const ERRORS: usize = 5;
    let active = tabs::active();
    let selection = tabs::selected();
    let selected =
        active.iter().flat_map(|scene| selection.iter_shared().map(|node| scene.path_of(&node)));
    let mut errors = log().since(0);
    errors.retain(|record| !record.entry.is_print() && record.entry.level() == "error");
    let newest = errors.iter().rev().take(ERRORS).map(|record| record.to_line());
    let state = json!({"godot_version": engine::version_text(), "error_count": errors.len()})
        .with("open_scene", active.as_ref().map(|scene| &*scene.path))
        .with("selection", selected.take(SELECTED).collect::<Json>())
        .with("errors", newest.collect::<Json>());
    args::into_fields(state)
}
