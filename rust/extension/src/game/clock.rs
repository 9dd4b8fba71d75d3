//! Decides when the game's next frame may run, and counts its physics ticks.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;

use crate::dispatch::next_frame;
use crate::editor::pace::Pace;

/// How long after a call the game keeps listening for the next in its idle time.
const ATTENTION: Duration = Duration::from_secs(10);
/// How far a lockstep game in real time may lag before it gives up catching up.
const MOST_LAG: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Clock {
    /// Whether the engine runs one tick a frame, and never sleeps.
    is_lockstep: Cell<bool>,
    is_frozen: Cell<bool>,
    has_ended: Cell<bool>,
    wants_frame: Cell<bool>,
    /// The engine's tick count at our tick 0.
    origin: Cell<u64>,
    /// When a lockstep game in real time should begin its next frame.
    due: Cell<Option<Instant>>,
    /// The game's own `max_physics_steps_per_frame`, while it is set to 1.
    usual_steps: Cell<Option<i32>>,
    /// Since the last call.
    attention: RefCell<Option<(Instant, Pace)>>,
}

thread_local! {
    static CLOCK: Clock = Clock::default();
}

pub fn begin_lockstep() {
    CLOCK.with(|clock| clock.is_lockstep.set(true));
    freeze();
}

/// Called when the first frame has run.
pub fn start() {
    if is_lockstep() {
        CLOCK.with(|clock| clock.origin.set(Engine::singleton().get_physics_frames()));
    }
}

pub fn end() {
    CLOCK.with(|clock| {
        clock.has_ended.set(true);
        clock.attention.take();
    });
}

pub fn is_lockstep() -> bool {
    CLOCK.with(|clock| clock.is_lockstep.get())
}

pub fn is_frozen() -> bool {
    CLOCK.with(|clock| clock.is_frozen.get())
}

/// Physics ticks so far.
pub fn frame() -> u64 {
    Engine::singleton().get_physics_frames() - CLOCK.with(|clock| clock.origin.get())
}

pub fn ticks_per_second() -> f64 {
    Engine::singleton().get_physics_ticks_per_second().into()
}

pub fn freeze() {
    CLOCK.with(|clock| {
        if !clock.is_frozen.replace(true) && !clock.is_lockstep.get() {
            // The engine would make up for the pause with several ticks in one frame.
            let mut engine = Engine::singleton();
            let usual = clock.usual_steps.get().unwrap_or(engine.get_max_physics_steps_per_frame());
            clock.usual_steps.set(Some(usual));
            engine.set_max_physics_steps_per_frame(1);
        }
    });
}

pub fn resume() {
    CLOCK.with(|clock| {
        clock.is_frozen.set(false);
        clock.due.set(None);
    });
}

/// Lets the game run until its next physics tick is over. False if it quit instead.
pub async fn tick() -> bool {
    let before = frame();
    while frame() == before {
        if CLOCK.with(|clock| clock.has_ended.get()) {
            return false;
        }
        CLOCK.with(|clock| clock.wants_frame.set(true));
        next_frame().await;
    }
    true
}

/// Keeps a frozen game going until `work` is done.
pub async fn run_during<T>(work: impl Future<Output = T>) -> T {
    let ticking = async { while is_frozen() && tick().await {} };
    let mut work = std::pin::pin!(work);
    tokio::select! {
        biased;
        done = &mut work => done,
        () = ticking => work.await,
    }
}

pub fn may_run() -> bool {
    CLOCK.with(|clock| !clock.is_frozen.get() || clock.wants_frame.get())
}

/// Whether a lockstep game in real time has no time left to draw its next frame.
pub fn is_behind() -> bool {
    let tick = Duration::from_secs_f64(1.0 / ticks_per_second());
    CLOCK.with(|clock| clock.due.get()).is_some_and(|due| Instant::now() > due + tick)
}

pub fn note_call() {
    CLOCK.with(|clock| {
        let mut attention = clock.attention.borrow_mut();
        if !clock.is_lockstep.get() {
            attention.get_or_insert_with(|| (Instant::now(), Pace::new())).0 = Instant::now();
        }
    });
}

/// Until when to wait for calls after this frame, and until when to work on them.
pub fn end_frame() -> (Instant, Instant) {
    const OVERTIME: Duration = Duration::from_millis(4);
    let now = Instant::now();
    let idle_end = CLOCK.with(|clock| {
        clock.wants_frame.set(false);
        if clock.is_frozen.get() {
            return now;
        }
        if let Some(usual) = clock.usual_steps.take() {
            Engine::singleton().set_max_physics_steps_per_frame(usual);
        }
        if clock.is_lockstep.get() {
            let last = clock.due.get().unwrap_or(now).max(now - MOST_LAG);
            let due = last + Duration::from_secs_f64(1.0 / ticks_per_second());
            clock.due.set(Some(due));
            return due;
        }
        let mut attention = clock.attention.borrow_mut();
        attention.take_if(|(called, _)| now > *called + ATTENTION);
        attention.as_ref().map_or(now, |(_, pace)| pace.deadlines(now, false).0)
    });
    (idle_end, idle_end.max(now + OVERTIME))
}

/// Waits out what is left of a lockstep frame in real time, which calls may have cut short.
pub fn keep_pace() {
    if let Some(due) = CLOCK.with(|clock| clock.due.get()).filter(|_| !is_frozen()) {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}
