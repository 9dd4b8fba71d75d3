//! Asks the engine how long it sleeps in a frame, and cuts that sleep when a call is waiting.

use std::cell::Cell;
use std::time::{Duration, Instant};

use godot::classes::{Engine, Os};
use godot::prelude::*;

use super::schedule::Schedule;
use crate::engine;

/// How long calls may delay a frame that has no idle time left.
const OVERTIME: Duration = Duration::from_millis(12);
/// How many frames show how deep in the stack the main loop's own frames end.
const FIRST_FRAMES: u32 = 30;

pub struct Pace {
    os: Gd<Os>,
    is_headless: bool,
    is_editor: bool,
    pub schedule: Schedule,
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
            schedule: Schedule::new(Instant::now()),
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

    /// Until when to wait for calls, and until when to work on them. Call once in every frame.
    pub fn deadlines(&self, now: Instant, is_resting: bool) -> (Instant, Instant) {
        if !is_resting {
            self.schedule.note_sleep(self.ask_sleep(), now);
        }
        let idle_end = self.schedule.idle_end(now);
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
        self.schedule.end_frame(Instant::now(), is_hurried);
        if is_hurried {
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
