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
    let (count, newest) = {
        let log = log();
        let errors = || log.problems_since(0).filter(|record| record.entry.level() == "error");
        (errors().count(), Json::from_iter(errors().rev().take(ERRORS).map(|it| it.to_line())))
    };
    let state = json!({"godot_version": engine::version_text(), "error_count": count})
        .with("open_scene", active.as_ref().map(|scene| &*scene.path))
        .with("selection", selected.take(SELECTED).collect::<Json>())
        .with("errors", newest);
    args::into_fields(state)
}
