//! Works out how much of each frame is idle, and cuts the editor's sleep when a call is waiting.
//!
//! It hears no `process_frame` signal, which would add a thirtieth to an idle editor's CPU time.

use std::cell::Cell;
use std::time::{Duration, Instant};

use godot::classes::{Engine, Os};
use godot::prelude::*;

use crate::engine;

/// How long calls may delay a frame that has no idle time left.
const OVERTIME: Duration = Duration::from_millis(12);
/// How many frames show how deep in the stack the main loop's own frames end.
const FIRST_FRAMES: u32 = 30;
/// Only an editor in the background sleeps this long.
const LONG_SLEEP: Duration = Duration::from_millis(50);
/// How often a resting editor does its chores.
const REST: Duration = Duration::from_secs(1);

pub struct Pace {
    os: Gd<Os>,
    is_headless: bool,
    is_editor: bool,
    /// The latest time that the engine's last sleep can have been meant to end.
    slept_until: Cell<Instant>,
    /// The length of that sleep, and when the engine was asked for it.
    sleep: Cell<(Duration, Instant)>,
    /// The editor's own sleep, in microseconds, while it is set to none.
    usual_sleep: Cell<Option<i32>>,
    /// The frames that were looked at, and the lowest stack address among them.
    main_loop: Cell<(u32, usize)>,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            os: Os::singleton(),
            is_headless: engine::is_headless(),
            is_editor: engine::is_editor(),
            // Unknown, as a sleep may still come before the first frame that is paced.
            slept_until: Cell::new(Instant::now() + REST),
            sleep: Cell::new((Duration::ZERO, Instant::now())),
            usual_sleep: Cell::new(None),
            main_loop: Cell::new((0, usize::MAX)),
        }
    }

    /// Whether the frame that ends ran inside another, which leaves it deeper in the stack.
    /// Ask from one place only, and not of a frame that is known to be nested.
    pub fn is_nested(&self) -> bool {
        let here = 0_u8;
        let here = std::ptr::from_ref(std::hint::black_box(&here)).addr();
        let (frames, lowest) = self.main_loop.get();
        if frames < FIRST_FRAMES {
            self.main_loop.set((frames + 1, lowest.min(here)));
        }
        frames == FIRST_FRAMES && here < lowest
    }

    /// Whether this frame can do with no chores and no question to the engine, if nobody calls.
    pub fn may_rest(&self, now: Instant) -> bool {
        let (sleep, asked) = self.sleep.get();
        sleep >= LONG_SLEEP && now < asked + REST
    }

    /// Ends a rest. Call when the editor comes to the front.
    pub fn rouse(&self) {
        self.sleep.set((Duration::ZERO, Instant::now()));
    }

    /// Until when to wait for calls, and until when to work on them. Call once in every frame.
    ///
    /// The engine sleeps until one frame's time after its last sleep was to end. Waiting that long
    /// leaves it nothing to sleep, and so no time in which a call would go unheard.
    pub fn deadlines(&self, now: Instant, is_resting: bool) -> (Instant, Instant) {
        if !is_resting {
            let sleep = self.ask_sleep();
            // A call may have changed it just before the engine slept, which would leave us behind.
            if self.sleep.replace((sleep, now)).0 != sleep {
                self.slept_until.set(now);
            }
        }
        let idle_end = self.slept_until.get().min(now) + self.sleep.get().0;
        self.slept_until.set(idle_end.max(now));
        (idle_end, idle_end.max(now + OVERTIME))
    }

    fn ask_sleep(&self) -> Duration {
        self.restore_sleep();
        let os = &self.os;
        let sleeps = self.is_headless || os.is_in_low_processor_usage_mode();
        let sleep = if sleeps { os.get_low_processor_usage_mode_sleep_usec().max(0) } else { 0 };
        // The editor ignores the limit on frames a second.
        let limit = (!self.is_editor).then(|| Engine::singleton().get_max_fps());
        let least = limit.and_then(|fps| 1_000_000_i32.checked_div(fps)).unwrap_or(0);
        Duration::from_micros(sleep.max(least) as u64)
    }

    /// Call when the calls are served. With `is_hurried`, the next frame comes at once.
    pub fn end_frame(&self, is_hurried: bool) {
        let now = Instant::now();
        self.slept_until.set(if is_hurried { now } else { now.max(self.slept_until.get()) });
        if is_hurried {
            self.rouse();
            self.usual_sleep.set(Some(self.os.get_low_processor_usage_mode_sleep_usec()));
            self.os.clone().set_low_processor_usage_mode_sleep_usec(0);
        }
    }

    fn restore_sleep(&self) {
        // A change of focus may have set a new one meanwhile.
        let is_none = |_: &i32| self.os.get_low_processor_usage_mode_sleep_usec() == 0;
        if let Some(usual) = self.usual_sleep.take().filter(is_none) {
            self.os.clone().set_low_processor_usage_mode_sleep_usec(usual);
        }
    }
}

impl Drop for Pace {
    fn drop(&mut self) {
        self.restore_sleep();
    }
}
