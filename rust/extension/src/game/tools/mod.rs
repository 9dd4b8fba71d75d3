//! The handlers of the tools that run in the game, and the one path by which they are called.

mod code;
mod counters;
mod input;
mod nodes;
mod profile;
mod replay_test;
mod screenshot;
mod signals;
mod time;
mod ui;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use futures_util::future::LocalBoxFuture;
use godot_mcp_protocol::catalog::editor::{LogSource, TakeScreenshot};
use godot_mcp_protocol::catalog::profiling::ProfileGame;
use godot_mcp_protocol::catalog::{self, Register, Tool, place};
use godot_mcp_protocol::log::Record;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::wire::{Image, Output};
use godot_mcp_protocol::{Json, Object, Result, args, playtest};

use super::{World, clock, journal};
use crate::dispatch::{Hold, Ticket, Work, among_errors, checked, with_errors};
use crate::log::{log, problems_since};

const PLAY_IN_A_WINDOW: &str = "Play with headless false.";

/// What a game tool's handler may add to its reply.
struct Cx {
    images: Vec<Image>,
}

/// Implemented by the parameter struct of each tool whose place is `Game`.
trait GameTool: Tool {
    /// Whether a replay of the session's input alone would miss what this call did.
    const INTERVENES: bool = false;

    async fn run(self, cx: &mut Cx) -> Result<Json>;
}

/// Implemented by the parameter struct of each tool whose place is `Live`.
pub trait LiveTool: Tool {
    fn read(self, world: &World) -> Result<Json>;
}

type Handler = for<'a> fn(&'a mut Cx, Object) -> LocalBoxFuture<'a, Result<Json>>;

#[derive(Default)]
struct Handlers(HashMap<&'static str, Handler>);

impl<T: GameTool> Register<T, place::Game> for Handlers {
    fn register(&mut self) {
        self.0.insert(T::spec().name, |cx, args| {
            if T::INTERVENES {
                journal::note_call(T::spec().name, &args);
            }
            Box::pin(async {
                let outcome = async { args::parse::<T>(args)?.run(cx).await }.await;
                if T::INTERVENES && outcome.is_err() {
                    journal::forget_last_call();
                }
                outcome
            })
        });
    }
}

impl<T: LiveTool> Register<T, place::Live> for Handlers {
    fn register(&mut self) {
        self.0.insert(T::spec().name, |_, args| {
            Box::pin(async {
                Ok(args::parse::<T>(args)?.read(&World::game())?.with("source", "game"))
            })
        });
    }
}

godot_mcp_protocol::handled_elsewhere!(Handlers: Server, Project, Editor, Scene);

/// Runs one call from the editor.
pub fn run(ticket: Ticket, tool: String, args: Object) -> Work {
    static HANDLERS: LazyLock<Handlers> = LazyLock::new(|| {
        let mut handlers = Handlers::default();
        catalog::register(&mut handlers);
        // The editor's own tools that have a part in the game.
        Register::<TakeScreenshot, place::Game>::register(&mut handlers);
        Register::<ProfileGame, place::Game>::register(&mut handlers);
        handlers
    });
    Box::pin(async move {
        if tool == playtest::JOB {
            return super::testing::run(ticket, args).await;
        }
        let (spec, args) = checked(&tool, args)?;
        clock::note_call();
        if spec.only_waits {
            ticket.release(Hold::Nobody);
        }
        let mut cx = Cx { images: Vec::new() };
        let limit = spec.time_limit(&args);
        let outcome = ticket.guard(limit, HANDLERS.0[spec.name](&mut cx, args)).await;
        let mut reply = with_errors(outcome, "engine_errors", take_errors())?;
        if let Some(fields) = reply.as_object_mut().filter(|_| !spec.is_read_only()) {
            fields.shift_insert(0, "success".into(), true.into());
        }
        Ok(Output::new(&reply, cx.images))
    })
}

/// The game's errors and warnings that no reply has held yet.
pub fn take_errors() -> Vec<Json> {
    take_errors_until(u64::MAX)
}

/// As [`take_errors`], for a caller that tells of those after `last` in its own way.
fn take_errors_until(last: u64) -> Vec<Json> {
    const SHOWN: usize = 10;
    thread_local!(static REPORTED: Cell<u64> = const { Cell::new(0) });
    let cursor = log().cursor();
    let mut problems = problems_since(REPORTED.replace(cursor), LogSource::Game);
    problems.retain(|record| record.cursor <= last);
    problems.sort_by_key(|record| record.entry.level() != "error");
    problems.iter().take(SHOWN).map(Record::to_json).collect()
}

/// To three decimals, which is all that a measurement is worth.
pub fn rounded(number: f64) -> f64 {
    (number * 1e3).round() / 1e3
}

/// A note on what stays true for the whole game, the first time that it is asked for.
fn once(note: &'static str) -> Option<&'static str> {
    thread_local!(static SAID: RefCell<HashSet<&'static str>> = RefCell::default());
    SAID.with_borrow_mut(|said| said.insert(note)).then_some(note)
}
