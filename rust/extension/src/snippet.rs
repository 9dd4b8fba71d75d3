//! Compiles and runs the code that a caller submits, in the editor or in a game.

use std::time::{Duration, Instant};

use godot::classes::{GDScript, Time};
use godot::prelude::*;
use godot_mcp_project::gdscript::snippet::{OUT_OF_TIME, Snippet};
use godot_mcp_protocol::log::{Entry, Kind};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use crate::dispatch::until_or;
use crate::editor::scripts::Diagnostic;
use crate::engine;
use crate::log;
use crate::signals::Returned;

/// Code that has begun. Dropping it frees its object, so that what it awaits never resumes it.
pub struct Run {
    snippet: Snippet,
    /// The name that the engine gives the code in errors and stacks.
    file: String,
    object: Gd<Object>,
    seconds: f64,
    deadline: Instant,
    result: Returned,
    /// What the engine has said while the code ran, or about it.
    heard: Vec<Entry>,
    tap: log::Tap,
}

impl Run {
    /// Compiles `code`, and runs it as far as its first `await`.
    pub fn start(code: &str, timeout: Option<f64>) -> Result<Self> {
        let seconds = timeout.unwrap_or(10.0).clamp(0.1, 60.0);
        let deadline = Instant::now() + Duration::from_secs_f64(seconds);
        let snippet =
            Snippet::new(code, Time::singleton().get_ticks_msec() + (seconds * 1000.0) as u64);
        let mut script = GDScript::new_gd();
        let file = format!("gdscript://{}.gd", script.instance_id().to_i64());
        script.set_source_code(&snippet.source);
        let mut diagnostics = Diagnostic::list(&log::capture(|| script.reload()).1, &file);
        if !diagnostics.is_empty() {
            diagnostics
                .iter_mut()
                .filter(|d| d.file.is_none())
                .for_each(|d| d.line = snippet.callers_line(d.line));
            return Err(Diagnostic::error(&diagnostics));
        }

        let tap = log::Tap::new();
        let object =
            script.try_instantiate(&[]).ok().and_then(|object| object.try_to::<Gd<Object>>().ok());
        let unrunnable = || {
            Error::argument("The script has no _run() to call.")
                .hint("Define func _run() with no parameters, or send bare statements.")
        };
        let object = object.ok_or_else(unrunnable)?;
        let mut run = Self {
            snippet,
            file,
            object,
            seconds,
            deadline,
            result: Returned::new(Variant::nil()),
            heard: Vec::new(),
            tap,
        };
        if let Ok(node) = run.object.clone().try_cast::<Node>() {
            engine::root()
                .add_child_ex(&node)
                .internal(godot::classes::node::InternalMode::BACK)
                .done();
        }
        let returned = run.object.clone().try_call("_run", &[]).map_err(|_| unrunnable())?;
        run.heard = run.tap.take();
        run.result = Returned::new(returned);
        Ok(run)
    }

    /// Waits for the code's end, and gives `result`, `output` and `errors`.
    pub async fn finish(mut self, encode: impl FnOnce(&Variant) -> Json) -> Result<Json> {
        let deadline = self.deadline;
        until_or(deadline, || {
            // Other calls and the engine go on meanwhile, so only what passed through this code counts.
            let mut later = self.tap.take();
            later.retain(|entry| {
                entry.file == self.file || entry.stack.iter().any(|frame| frame.file == self.file)
            });
            self.heard.append(&mut later);
            self.result.get().is_some() || self.abort().is_some()
        })
        .await;

        let lines = |wanted: fn(Kind) -> bool| {
            self.heard
                .iter()
                .filter(move |entry| wanted(entry.kind))
                .map(|entry| entry.message.as_str().into())
        };
        let output = Budget::new(None).take(lines(|kind| kind == Kind::Stdout));
        let errors = Budget::new(None).take(lines(|kind| kind != Kind::Stdout));
        let dropped = self.heard.len() - output.len() - errors.len();
        let timed_out = |place: String| {
            Error::new(
                Code::Timeout,
                format!("{place}The script did not finish within {} seconds.", self.seconds),
            )
            .hint("It was stopped; what it had done stays done. Raise timeout if it needs longer.")
        };
        let error = match (self.abort(), self.result.get()) {
            (None, _) if self.heard.iter().any(|entry| entry.message == log::STACK_OVERFLOW) => {
                Error::new(Code::ScriptError, log::STACK_OVERFLOW)
                    .hint("What ran before it stays done.")
            }
            (None, Some(result)) => {
                let mut reply = json!({"result": null, "output": output});
                reply["result"] = encode(&result);
                return Ok(reply
                    .with("errors", errors)
                    .with("output_dropped", (dropped > 0).then_some(dropped)));
            }
            (None, None) => timed_out(String::new()),
            (Some((line, entry)), _) if entry.message.contains(OUT_OF_TIME) => {
                timed_out(format!("line {line}: ")).detail("line", line)
            }
            (Some((line, entry)), _) => {
                let place = if entry.file == self.file {
                    String::new()
                } else {
                    format!(" ({}:{})", entry.file, entry.line)
                };
                Error::new(Code::ScriptError, format!("line {line}: {}{place}", entry.message))
                    .hint("What ran before that line stays done.")
                    .detail("line", line)
            }
        };
        Err(if output.is_empty() { error } else { error.detail("output", output) })
    }

    /// The error that ended the code or a function that it called, with the caller's line.
    fn abort(&self) -> Option<(usize, &Entry)> {
        let is_abort = |entry: &&Entry| entry.kind == Kind::Script && !entry.is_compile_error();
        self.heard.iter().filter(is_abort).find_map(|entry| {
            let frames = entry.stack.iter().map(|frame| (&frame.file, frame.line));
            let (_, line) = std::iter::once((&entry.file, entry.line))
                .chain(frames)
                .find(|(file, _)| **file == self.file)?;
            Some((self.snippet.callers_line(line), entry))
        })
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if self.object.is_instance_valid() && !self.object.is_class("RefCounted") {
            self.object.clone().free();
        }
    }
}
