//! The game's side of the engine's debugger, whose messages arrive even at a break.

use std::cell::Cell;

use godot::classes::{Engine, EngineDebugger, ScriptBacktrace};
use godot::prelude::*;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::log::{Frame, Kind};
use godot_mcp_protocol::reply::Budget;
use godot_mcp_protocol::wire::{DEBUGGER_CAPTURE, GameNotice, Halt};
use godot_mcp_protocol::{Json, Object as Fields, json};

use super::link::Sender;
use super::{World, clock};
use crate::log::{log, problems_since};
use crate::value::Codec;

const MOST_FRAMES: i32 = 32;

thread_local! {
    static HAS_HALTED: Cell<bool> = const { Cell::new(false) };
    /// The log's cursor at the last break or end of a frame.
    static CURSOR: Cell<u64> = const { Cell::new(0) };
}

pub fn is_attached() -> bool {
    EngineDebugger::singleton().is_active()
}

pub fn attach(editor: Sender, breakpoints: &[(String, u32)]) {
    if !is_attached() {
        return;
    }
    let mut debugger = EngineDebugger::singleton();
    for (script, line) in breakpoints {
        debugger.insert_breakpoint(*line as i32, script);
    }
    let answer = Callable::from_fn("godot_mcp", move |arguments| {
        let session = arguments[1].to::<VarArray>().at(0).to();
        editor.send(match &*arguments[0].to_string() {
            "halted" => GameNotice::Halted(halt(session)),
            _ => GameNotice::InStep { session },
        });
        true
    });
    debugger.register_message_capture(DEBUGGER_CAPTURE, &answer);
}

pub fn detach() {
    let mut debugger = EngineDebugger::singleton();
    if debugger.has_capture(DEBUGGER_CAPTURE) {
        debugger.unregister_message_capture(DEBUGGER_CAPTURE);
    }
}

/// Answers the editor's debugger, and its Remote tree, while no frames run.
pub fn poll() {
    const LINES_PER_POLL: usize = 2048;
    if is_attached() {
        let mut debugger = EngineDebugger::singleton();
        (0..LINES_PER_POLL).for_each(|_| debugger.line_poll());
    }
}

/// Tells the editor that a break is over, and runs the addon's own script, which stepping skips.
pub fn outside_game(editor: &Sender, script: impl FnOnce()) {
    CURSOR.set(log().cursor());
    if !HAS_HALTED.take() {
        return script();
    }
    let mut debugger = EngineDebugger::singleton();
    let lines_left = debugger.get_lines_left();
    debugger.set_lines_left(-1);
    script();
    if lines_left > 0 && !clock::is_frozen() {
        debugger.set_lines_left(lines_left);
        HAS_HALTED.set(true);
    } else {
        editor.send(GameNotice::Resumed);
    }
}

fn halt(session: i32) -> Halt {
    HAS_HALTED.set(true);
    let traces = Engine::singleton().capture_script_backtraces_ex().include_variables(true).done();
    // While autoloads are being loaded there is no tree yet.
    let has_tree = Engine::singleton().get_main_loop().is_some();
    let codec = if has_tree { World::game().codec() } else { Codec::default() };
    let (mut stack, mut variables) = (Vec::new(), Vec::new());
    for trace in traces.iter_shared() {
        for index in 0..trace.get_frame_count().min(MOST_FRAMES) {
            stack.push(Frame {
                file: trace.get_frame_file(index).to_string(),
                line: trace.get_frame_line(index) as usize,
                function: trace.get_frame_function(index).to_string(),
            });
            variables.push(variables_of(&trace, index, &codec));
        }
    }
    let cursor = log().cursor();
    let last = problems_since(CURSOR.replace(cursor), LogSource::Game).pop().map(|r| r.entry);
    let error =
        last.filter(|entry| entry.kind == Kind::Script).and_then(|entry| match stack.first() {
            Some(top) if (&top.file, top.line) == (&entry.file, entry.line) => Some(entry.message),
            _ if entry.is_compile_error() => {
                Some(format!("{} line {}: {}", entry.file, entry.line, entry.message))
            }
            _ => None,
        });
    Halt { session, error, stack, variables }
}

fn variables_of(trace: &Gd<ScriptBacktrace>, frame: i32, codec: &Codec) -> Json {
    let list = |count: i32, read: &dyn Fn(i32) -> (GString, Variant)| -> Fields {
        let mut budget = Budget::share(3);
        let entries = (0..count).map(read).map(|(name, v)| (name.to_string(), codec.brief(&v)));
        let fits = |(_, value): &(String, Json)| {
            budget.spend(value);
            !budget.is_spent()
        };
        entries.take_while(fits).collect()
    };
    let locals = list(trace.get_local_variable_count(frame), &|n| {
        (trace.get_local_variable_name(frame, n), trace.get_local_variable_value(frame, n))
    });
    let members = list(trace.get_member_variable_count(frame), &|n| {
        (trace.get_member_variable_name(frame, n), trace.get_member_variable_value(frame, n))
    });
    json!({"locals": locals, "members": members})
}
