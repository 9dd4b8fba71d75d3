//! Writing batches, and seeing them roll back.

use godot_mcp_e2e::Client;

use super::{Json, assert_has, json};

/// The arguments of `batch`, from a list of `[tool, args]`.
pub fn batch(calls: Json) -> Json {
    let call = |pair: &Json| json!({"tool": pair[0], "args": pair[1]});
    json!({"calls": calls.as_array().unwrap().iter().map(call).collect::<Json>()})
}

/// Makes the call in a batch whose next step fails.
#[track_caller]
pub fn roll_back(client: &Client, call: &Json) {
    let failing = json!({"tool": "convert_uid", "args": {"path": "res://nowhere"}});
    let error = client.err("batch", json!({"calls": [call, failing]}), "file_not_found");
    assert_has(&error, json!({"step": 1, "engine_errors": null}));
}
