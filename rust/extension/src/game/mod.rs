//! The agent inside a game that the editor started. It answers to that editor alone.

mod aim;
mod boot;
mod clock;
mod debugger;
pub mod events;
mod expression;
mod heard;
mod input;
mod journal;
mod link;
mod opening;
mod overlay;
mod recorder;
mod screen;
mod shortcuts;
mod sight;
mod step;
mod stopwatch;
mod testing;
mod tools;
mod ui;
mod watch;
mod window;
mod world;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::Os;
use godot::prelude::*;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::wire::{GAME_VARIABLE, GameLaunch, GameNotice};
pub use tools::{LiveTool, rounded};
pub use world::World;

use self::link::Link;
pub use self::testing::recording::Timeline;
use crate::dispatch::Dispatcher;
use crate::engine::{self, Subscription};
use crate::log::{Listener, log};

/// How long a frozen game waits for calls before it looks after its window.
const FROZEN_WAIT: Duration = Duration::from_millis(20);

thread_local! {
    static AGENT: RefCell<Option<Rc<Agent>>> = const { RefCell::new(None) };
}

/// Fields drop in order: calls end and the log stops before the link is flushed.
struct Agent {
    dispatcher: RefCell<Dispatcher>,
    listener: Listener,
    link: Link,
    has_run_a_frame: Cell<bool>,
    has_started: Cell<bool>,
    _subscriptions: Vec<Subscription>,
}

/// The entry that `game_boot.gd` calls.
#[derive(GodotClass)]
#[class(init, tool, internal)]
struct GodotMcpGame {}

#[godot_api]
impl GodotMcpGame {
    #[func]
    fn start(&self, tree: Gd<SceneTree>) {
        boot::hide_arguments();
        let launch = Os::singleton().get_environment(GAME_VARIABLE).to_string();
        // Programs that the game starts have no business with the editor.
        Os::singleton().unset_environment(GAME_VARIABLE);
        let Ok(launch) = serde_json::from_str::<GameLaunch>(&launch) else { return };
        let (dispatcher, inbox) = Dispatcher::new(tools::run);
        let link = match Link::open(launch.clone(), inbox) {
            Ok(link) => link,
            Err(error) => return godot_error!("Godot MCP: could not reach the editor: {error}"),
        };
        let sender = link.sender();
        sender.send(GameNotice::Booted { pid: std::process::id() });
        let listener = Listener::new(false, move |entry| {
            if !entry.is_print() {
                log().push(LogSource::Game, entry.clone());
            }
            sender.send(GameNotice::Log(entry));
        });

        debugger::attach(link.sender(), &launch.breakpoints);
        let root = tree.get_root().expect("a scene tree has a root");
        let mut subscriptions = window::watch(&root);
        subscriptions.push(Subscription::new(&root, "tree_exiting", |_| finish_calls()));
        launch.seed.inspect(|seed| godot::global::seed(*seed));
        if launch.lockstep {
            boot::make_navigation_repeat();
            clock::begin_lockstep();
            subscriptions.push(opening::hold_first_frame(&tree));
            journal::begin(launch.seed.unwrap_or(0));
        }
        if launch.lockstep || engine::is_headless() {
            subscriptions.push(window::watch_for_notifiers(&tree));
        }
        AGENT.set(Some(Rc::new(Agent {
            dispatcher: dispatcher.into(),
            listener,
            link,
            has_run_a_frame: Cell::new(false),
            has_started: Cell::new(false),
            _subscriptions: subscriptions,
        })));
    }
}

/// Serves calls. Staying in here is what freezes the game.
pub fn end_of_frame() {
    let Some(agent) = AGENT.with_borrow(Clone::clone) else { return };
    let Ok(mut dispatcher) = agent.dispatcher.try_borrow_mut() else { return };
    let flush_log = || debugger::outside_game(&agent.link.sender(), || agent.listener.flush());
    if !agent.has_started.get() || agent.listener.is_due_for_flush(Duration::from_secs(1)) {
        flush_log();
    }
    let is_first = !agent.has_run_a_frame.replace(true);
    if is_first {
        opening::release();
        clock::start();
        journal::note_scene();
    }
    let (mut idle_end, mut work_end) = clock::end_frame();
    let mut has_waited = false;
    loop {
        // Only a second frame shows that the game did not quit in its first.
        if (!is_first || clock::is_frozen()) && !agent.has_started.replace(true) {
            tools::take_errors();
            agent.link.sender().send(GameNotice::Started);
        }
        dispatcher.serve(idle_end, work_end, || true);
        if clock::may_run() {
            break;
        }
        if !agent.link.is_open() {
            // The user's own game must not stay frozen once nobody can resume it.
            clock::resume();
        }
        window::tend();
        // Not straight after a step, where it would delay the next one.
        if std::mem::replace(&mut has_waited, true) {
            debugger::poll();
        }
        flush_log();
        idle_end = Instant::now() + FROZEN_WAIT;
        work_end = idle_end;
    }
    clock::keep_pace();
    input::hand_over();
    window::before_frame();
}

/// Lets a step that the game's end cut short give its reply, while the engine still works.
fn finish_calls() {
    clock::end();
    let Some(agent) = AGENT.with_borrow(Clone::clone) else { return };
    if let Ok(mut dispatcher) = agent.dispatcher.try_borrow_mut() {
        dispatcher.serve(Instant::now(), Instant::now(), || false);
        // Calls that still wait hold objects of the game.
        *dispatcher = Dispatcher::new(tools::run).0;
    }
    input::forget();
    debugger::detach();
}

pub fn stop() {
    if let Some(agent) = AGENT.take() {
        agent.listener.flush();
    }
}
