//! The game's window: drawn only when it matters, alive while frozen, and the user's to take over.

use std::cell::Cell;
use std::time::{Duration, Instant};

use godot::classes::{
    DisplayServer, Input, InputEvent, InputEventMouseMotion, ProjectSettings, RenderingServer,
    Window,
};
use godot::prelude::*;
use godot_mcp_protocol::input::Event;

use super::heard::describe;
use super::{clock, input, journal};
use crate::engine::{self, Subscription};

/// How often a game that is stepping, lagging or standing still is drawn: the least time between
/// two draws, and how many times the last one's cost must pass, which matters with no GPU.
const STEPPING: (Duration, u32) = (Duration::from_millis(500), 20);
const LAGGING: (Duration, u32) = (Duration::from_millis(30), 1);
const STANDING: (Duration, u32) = (Duration::from_secs(1), 50);
/// How long after a step its result is drawn. Another step often follows sooner.
const SETTLE: Duration = Duration::from_millis(60);

struct State {
    drawn: Cell<Instant>,
    draw_cost: Cell<Duration>,
    /// When a frame last ran, if it has not been drawn.
    undrawn: Cell<Option<Instant>>,
    has_stopped_drawing: Cell<bool>,
    is_tending: Cell<bool>,
    /// Whether the game has had a node that hears of the screen only when frames are drawn.
    has_notifiers: Cell<bool>,
    is_measured: Cell<bool>,
}

thread_local! {
    static STATE: State = State {
        drawn: Cell::new(Instant::now()),
        draw_cost: Cell::new(Duration::ZERO),
        undrawn: Cell::new(None),
        has_stopped_drawing: Cell::new(false),
        is_tending: Cell::new(false),
        has_notifiers: Cell::new(false),
        is_measured: Cell::new(false),
    };
}

impl State {
    fn is_due(&self, (least, costs): (Duration, u32)) -> bool {
        self.drawn.get().elapsed() > least.max(self.draw_cost.get() * costs)
    }

    fn draw(&self) {
        let start = Instant::now();
        RenderingServer::singleton().force_draw();
        self.draw_cost.set(start.elapsed());
        self.drawn.set(Instant::now());
    }
}

pub fn watch(root: &Gd<Window>) -> Vec<Subscription> {
    if engine::is_headless() {
        return vec![Subscription::new(root, "tree_entered", |_| give_project_size())];
    }
    vec![
        Subscription::new(root, "window_input", |arguments| hear(arguments[0].to())),
        // Quitting takes a frame.
        Subscription::new(root, "close_requested", |_| clock::resume()),
    ]
}

pub fn watch_for_notifiers(tree: &Gd<SceneTree>) -> Subscription {
    Subscription::new(tree, "node_added", |arguments| {
        let node: Gd<Node> = arguments[0].to();
        if node.is_class("VisibleOnScreenNotifier2D") || node.is_class("VisibleOnScreenNotifier3D")
        {
            STATE.with(|state| state.has_notifiers.set(true));
        }
    })
}

/// A note with `remedy`, if the game would behave otherwise with a window.
pub fn missed_screen(remedy: &str) -> Option<String> {
    (engine::is_headless() && STATE.with(|state| state.has_notifiers.get())).then(|| {
        format!("VisibleOnScreen nodes never fire headless, so what they free piles up. {remedy}")
    })
}

/// With no display the root is 64 pixels wide, and the game would be laid out for that.
fn give_project_size() {
    let side = |name: &str| {
        let read = |setting: String| {
            let path = format!("display/window/size/{setting}");
            ProjectSettings::singleton().get_setting_with_override(&path).try_to().unwrap_or(0)
        };
        let window: i32 = read(format!("window_{name}_override"));
        if window > 0 { window } else { read(format!("viewport_{name}")) }
    };
    engine::root().set_size(Vector2i::new(side("width"), side("height")));
}

fn hear(event: Gd<InputEvent>) {
    if input::is_injected(&event) {
        return;
    }
    if let Ok(motion) = event.clone().try_cast::<InputEventMouseMotion>()
        && (clock::is_frozen() || input::is_echo(&motion))
    {
        return input::mute(motion);
    }
    if !clock::is_lockstep() {
        return;
    }
    // An action is the game's own doing, and it will do that again in a replay.
    let Some(heard) = describe(&event).filter(|e| !matches!(e, Event::Action { .. })) else {
        return;
    };
    // Switching windows begins with a modifier, and sticks drift.
    let is_deliberate = match &heard {
        Event::Key { key, .. } => !["Alt", "Ctrl", "Shift", "Meta", "Command", "Option", "Windows"]
            .contains(&key.as_str()),
        Event::MouseButton { button, .. } => !button.is_wheel(),
        other => !matches!(other, Event::JoyAxis { .. }),
    };
    if event.is_pressed() && is_deliberate && STATE.with(|state| state.is_tending.get()) {
        clock::resume();
    }
    journal::note_input(heard);
}

/// Answers the desktop while the game is frozen, and shows where the game stands.
pub fn tend() {
    if engine::is_headless() {
        return;
    }
    STATE.with(|state| {
        if state.undrawn.get().is_some_and(|ran| ran.elapsed() < SETTLE) {
            return;
        }
        // What the game has sent itself is no sign of the user.
        Input::singleton().flush_buffered_events();
        state.is_tending.set(true);
        DisplayServer::singleton().process_events();
        state.is_tending.set(false);
        let is_settled = |ran: Instant| ran.elapsed() > state.draw_cost.get();
        if state.undrawn.get().map_or(state.is_due(STANDING), is_settled) {
            state.undrawn.set(None);
            state.draw();
        }
    });
}

/// While frames are being measured, every one is drawn.
pub fn set_measured(is_measured: bool) {
    STATE.with(|state| state.is_measured.set(is_measured));
}

/// Decides whether the coming frame is drawn. Drawing is most of what a step would cost.
pub fn before_frame() {
    STATE.with(|state| {
        if !clock::is_lockstep() || engine::is_headless() {
            return;
        }
        let needs_every_frame = state.has_notifiers.get() || state.is_measured.get();
        let draws = needs_every_frame || !(clock::is_frozen() || clock::is_behind());
        // The window is up to date when a step begins.
        if state.undrawn.replace(Some(Instant::now())).is_none() || draws {
            state.drawn.set(Instant::now());
        } else if state.is_due(if clock::is_frozen() { STEPPING } else { LAGGING }) {
            state.draw();
        }
        if state.has_stopped_drawing.replace(!draws) == draws {
            RenderingServer::singleton().set_render_loop_enabled(draws);
        }
    });
}
