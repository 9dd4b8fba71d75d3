//! Follows the engine's sleeps by arithmetic, to know how much of each frame is idle.
//!
//! It hears no `process_frame` signal, which would add a thirtieth to an idle editor's CPU time.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Only an editor in the background sleeps this long.
const LONG_SLEEP: Duration = Duration::from_millis(50);
/// How often a resting editor does its chores.
const REST: Duration = Duration::from_secs(1);

pub struct Schedule {
    /// The latest time that the engine's last sleep can have been meant to end.
    slept_until: Cell<Instant>,
    /// The length of that sleep, and when the engine was asked for it.
    sleep: Cell<(Duration, Instant)>,
}

impl Schedule {
    pub fn new(now: Instant) -> Self {
        // Unknown, as a sleep may still come before the first frame that is paced.
        Self { slept_until: Cell::new(now + REST), sleep: Cell::new((Duration::ZERO, now)) }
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

    pub(super) fn note_sleep(&self, sleep: Duration, now: Instant) {
        // A call may have changed it just before the engine slept, which would leave us behind.
        if self.sleep.replace((sleep, now)).0 != sleep {
            self.slept_until.set(now);
        }
    }

    /// The engine sleeps until one frame's time after its last sleep was to end. Waiting that long
    /// leaves it nothing to sleep, and so no time in which a call would go unheard.
    pub(super) fn idle_end(&self, now: Instant) -> Instant {
        let idle_end = self.slept_until.get().min(now) + self.sleep.get().0;
        self.slept_until.set(idle_end.max(now));
        idle_end
    }

    pub(super) fn end_frame(&self, now: Instant, is_hurried: bool) {
        self.slept_until.set(if is_hurried { now } else { now.max(self.slept_until.get()) });
        if is_hurried {
            self.rouse();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each frame is when its work ends and the sleep then, and gives when its wait ends. All in ms.
    fn idle_ends<const N: usize>(frames: [(u64, u64); N]) -> [u128; N] {
        let start = Instant::now();
        let schedule = Schedule::new(start);
        frames.map(|(at, sleep)| {
            let now = start + Duration::from_millis(at);
            schedule.note_sleep(Duration::from_millis(sleep), now);
            let idle_end = schedule.idle_end(now);
            schedule.end_frame(idle_end.max(now), false);
            (idle_end - start).as_millis()
        })
    }

    #[test]
    fn a_frames_work_comes_out_of_its_sleep() {
        assert_eq!(idle_ends([(0, 100), (103, 100), (240, 100)]), [100, 200, 300]);
    }

    #[test]
    fn a_sleep_that_grew_during_a_call_is_waited_out_from_the_next_frame() {
        assert_eq!(idle_ends([(0, 7), (101, 100), (202, 100)]), [7, 201, 301]);
    }
}
