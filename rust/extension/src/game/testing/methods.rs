//! Calls the `test_*` methods of a plain script.

use godot::classes::{GDScript, ResourceLoader};
use godot::prelude::*;
use godot_mcp_protocol::log::{Entry, Kind};
use godot_mcp_protocol::playtest::{Cause, Failure, Played};
use godot_mcp_protocol::{Code, Error, Json, Result};

use super::new_errors;
use crate::dispatch::{next_frame, until};
use crate::engine;
use crate::game::World;
use crate::log::log;
use crate::signals::Returned;

/// The tree's root keeps the script's object, so that it goes when the engine does.
const SUBJECT: &str = "godot_mcp_test";

fn is_script_error(entry: &Entry) -> bool {
    entry.kind == Kind::Script
}

pub async fn open(path: &str) -> Result<Vec<String>> {
    let mut cursor = log().cursor();
    // Not `try_load`, which silences the compiler.
    let script = ResourceLoader::singleton().load(path).and_then(|s| s.try_cast::<GDScript>().ok());
    let mut script = script.filter(|script| script.can_instantiate());
    let object = script.as_mut().and_then(|script| script.try_instantiate(&[]).ok());
    let object = object.filter(|object| !object.is_nil());
    if let Some(object) = &object {
        engine::root().set_meta(SUBJECT, object);
        if let Ok(node) = object.try_to::<Gd<Node>>() {
            engine::root().add_child(&node);
        }
        next_frame().await;
    }
    if let Some(entry) = new_errors(&mut cursor).into_iter().find(is_script_error) {
        let error = Error::new(Code::CompileError, entry.message);
        return Err(error.detail("file", entry.file).detail("line", entry.line));
    }
    let script = script.filter(|_| object.is_some()).ok_or_else(|| {
        Error::new(Code::CompileError, "No object can be made of this script in a game.")
            .hint("Extend Node or RefCounted, and give _init no parameters.")
    })?;
    let mut tests = Vec::new();
    for name in engine::names(&script.clone().get_script_method_list()) {
        if name.starts_with("test_") && !tests.contains(&name) {
            tests.push(name);
        }
    }
    Ok(tests)
}

pub async fn call(name: &str) -> Played {
    let mut cursor = log().cursor();
    let object = engine::root().get_meta(SUBJECT).try_to::<Gd<Object>>();
    let Some(returned) = object.ok().and_then(|mut object| object.try_call(name, &[]).ok()) else {
        let message = "It cannot be called: it takes arguments, or its object has been freed.";
        return Failure::new(Cause::Invalid, message).into();
    };
    let mut errors = new_errors(&mut cursor);
    let returned = Returned::new(returned);
    // An error may leave it waiting for good.
    until(|| {
        errors.extend(new_errors(&mut cursor));
        returned.get().is_some() || errors.iter().any(is_script_error)
    })
    .await;
    let verdict = verdict(&World::game().codec().whole(&returned.get().unwrap_or_default()));
    // What it deferred is its own doing too.
    next_frame().await;
    errors.extend(new_errors(&mut cursor));

    let (fatal, others): (Vec<Entry>, Vec<Entry>) = errors.into_iter().partition(is_script_error);
    // A function that was aborted returns its type's default, which says nothing.
    let failures = fatal.first().map(Failure::from).or(verdict).into_iter().collect();
    let note =
        others.first().map(|e| format!("It logged: {:.200} ({}:{})", e.message, e.file, e.line));
    Played { failures, note, ..Played::default() }
}

fn verdict(returned: &Json) -> Option<Failure> {
    let (message, values) = match (returned, returned.get("error")) {
        (Json::Bool(false), _) => ("It returned false.".into(), Some((true.into(), false.into()))),
        (_, Some(error)) => {
            let values = returned.get("expected").cloned().zip(returned.get("actual").cloned());
            (error.as_str().map_or_else(|| error.to_string(), str::to_owned), values)
        }
        _ => return None,
    };
    Some(Failure { values, ..Failure::new(Cause::Assertion, message) })
}
