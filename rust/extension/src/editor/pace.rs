//! Works out how much of each frame is idle, and cuts the editor's sleep when a call is waiting.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::Os;
use godot::prelude::*;

use crate::engine::{self, Subscription};

/// How long calls may delay a frame that has no idle time left.
const OVERTIME: Duration = Duration::from_millis(12);

pub struct Pace {
    frame: Rc<Frame>,
    os: Gd<Os>,
    is_headless: bool,
    _frame_starts: Subscription,
}

struct Frame {
    start: Cell<Instant>,
    /// Frames that have begun and not ended.
    depth: Cell<u32>,
    /// The editor's own sleep, in microseconds, while it is set to none.
    usual_sleep: Cell<Option<i32>>,
}

impl Pace {
    pub fn new() -> Self {
        let frame = Rc::new(Frame {
            start: Cell::new(Instant::now()),
            depth: Cell::new(0),
            usual_sleep: Cell::new(None),
        });
        let begun = frame.clone();
        let frame_starts = Subscription::new(&engine::tree(), "process_frame", move |_| {
            begun.start.set(Instant::now());
            begun.depth.set(begun.depth.get() + 1);
            begun.restore_sleep();
        });
        Self {
            frame,
            os: Os::singleton(),
            is_headless: engine::is_headless(),
            _frame_starts: frame_starts,
        }
    }

    /// Says whether the frame that ends ran inside another.
    pub fn end_frame(&self) -> bool {
        self.frame.depth.set(self.frame.depth.get().saturating_sub(1));
        self.frame.depth.get() > 0
    }

    /// Until when to wait for calls, and until when to work on them.
    ///
    /// The engine deducts our wait from its sleep. Counting from the frame's start, not from the
    /// last wait's end, keeps it from taking that sleep back.
    pub fn deadlines(&self) -> (Instant, Instant) {
        let os = &self.os;
        let sleeps = self.is_headless || os.is_in_low_processor_usage_mode();
        let sleep = if sleeps { os.get_low_processor_usage_mode_sleep_usec().max(0) } else { 0 };
        let idle_end = self.frame.start.get() + Duration::from_micros(sleep as u64);
        (idle_end, idle_end.max(Instant::now() + OVERTIME))
    }

    pub fn skip_sleep(&self) {
        let mut os = Os::singleton();
        self.frame.restore_sleep();
        self.frame.usual_sleep.set(Some(os.get_low_processor_usage_mode_sleep_usec()));
        os.set_low_processor_usage_mode_sleep_usec(0);
    }
}

impl Frame {
    fn restore_sleep(&self) {
        let Some(usual) = self.usual_sleep.take() else { return };
        let mut os = Os::singleton();
        // A change of focus may have set a new one meanwhile.
        if os.get_low_processor_usage_mode_sleep_usec() == 0 {
            os.set_low_processor_usage_mode_sleep_usec(usual);
        }
    }
}

impl Drop for Pace {
    fn drop(&mut self) {
        self.frame.restore_sleep();
    }
}
