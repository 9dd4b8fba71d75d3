//! Reads a client's message.

use std::collections::BTreeMap;

use godot_mcp_protocol::catalog::{self, Place};
use godot_mcp_protocol::wire::{Request, ToolCall};
use godot_mcp_protocol::{Json, Object};
use serde_json::value::RawValue;

pub(super) fn parse(text: &str) -> serde_json::Result<Request> {
    // A call first: to find an enum's tag, serde would copy all of the arguments.
    match with_lists_as_text(text).map_or_else(|| serde_json::from_str(text), Ok) {
        Ok(call) => Ok(Request::ToolCall(call)),
        Err(_) => serde_json::from_str(text),
    }
}

/// A long edit, whose lists `args::repair` will read on the main thread. Thousands of values take
/// longer to reach it from another core's cache than to be parsed there.
fn with_lists_as_text(text: &str) -> Option<ToolCall> {
    const LONG: usize = 8 * 1024;
    let text = Some(text).filter(|text| text.len() > LONG)?;
    let ToolCall::<BTreeMap<String, &RawValue>> { id, tool, args } =
        serde_json::from_str(text).ok()?;
    let spec = catalog::find(&tool).ok().filter(|spec| spec.place == Place::Scene)?;
    let argument = |(name, value): (String, &RawValue)| {
        let is_list =
            spec.schema()["properties"][&name]["type"] == "array" && value.get().starts_with('[');
        let value = if is_list {
            Json::from(value.get())
        } else {
            serde_json::from_str(value.get()).ok()?
        };
        Some((name, value))
    };
    Some(ToolCall { args: args.into_iter().map(argument).collect::<Option<Object>>()?, id, tool })
}
