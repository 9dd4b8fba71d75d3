//! The toolbar light and the dock.
//!
//! A redraw can cost more than a hundred calls do. So no call touches a widget: the state is looked
//! at a few times a second, and only what is visible and has changed is written.

mod calls;
mod dock;
mod light;
mod place;
mod state;
mod style;

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use godot::classes::EditorPlugin;
use godot::prelude::*;

use self::dock::Dock;
use self::light::Light;
use self::place::Place;
use self::state::State;
use crate::bridge::journal::{Journal, journal};
use crate::bridge::switches::{PAUSE, READ_ONLY};
use crate::editor::interface;
use crate::engine::{self, Subscription};

const SHORTEST_PAUSE: Duration = Duration::from_millis(400);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

struct Ui {
    _theme_changes: Subscription,
    light: Light,
    dock: Dock,
    /// Between looks. `None` until the frame after the last one has shown what that cost.
    pause: Option<Duration>,
    address: Option<String>,
    problem: Option<String>,
}

thread_local! {
    static UI: RefCell<Option<Ui>> = const { RefCell::new(None) };
    /// `None` when the user has just done something, which should show at once.
    static LAST_LOOK: Cell<Option<Instant>> = const { Cell::new(None) };
    static HAS_NEW_THEME: Cell<bool> = const { Cell::new(false) };
    static CLICKED: RefCell<Option<Place>> = const { RefCell::new(None) };
}

/// `address` is where the bridge listens, if it does.
pub fn start(plugin: &Gd<EditorPlugin>, address: Option<String>, problem: Option<String>) {
    let Some(base) = interface().get_base_control().filter(|_| !engine::is_headless()) else {
        return;
    };
    *journal() = Some(Journal::default());
    let dock = Dock::new(plugin);
    let light = Light::new(plugin, dock.control());
    let _theme_changes = Subscription::new(&base, "theme_changed", |_| HAS_NEW_THEME.set(true));
    UI.set(Some(Ui { _theme_changes, light, dock, pause: None, address, problem }));
    look_now();
}

/// With the dock gone, nobody could turn its switches off.
pub fn stop() {
    drop(UI.take());
    *journal() = None;
    [&PAUSE, &READ_ONLY].into_iter().for_each(|switch| switch.set(false));
}

fn look_now() {
    LAST_LOOK.set(None);
}

/// Call every frame.
pub fn refresh() {
    UI.with_borrow_mut(|ui| {
        let Some(ui) = ui else { return };
        // Where a redraw is slow, a fixed pause would have every frame redraw and starve the calls.
        let pause_after = |frame: Duration| (frame * 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let since = LAST_LOOK.get().map(|last| last.elapsed());
        if since.is_some_and(|since| since < *ui.pause.get_or_insert(pause_after(since))) {
            return;
        }
        ui.pause = None;
        LAST_LOOK.set(Some(Instant::now()));
        if HAS_NEW_THEME.take() {
            ui.light.forget();
            ui.dock.forget();
        }
        let state = State::now(ui.address.clone(), ui.problem.clone());
        ui.light.show(&state);
        ui.dock.show(&state);
    });
}

/// Where the user has asked to go.
pub fn take_click() -> Option<Place> {
    CLICKED.take()
}

/// A short message in the editor's corner.
pub fn toast(message: &str) {
    if let Some(mut toaster) = interface().get_editor_toaster() {
        toaster.push_toast(message);
    }
}
