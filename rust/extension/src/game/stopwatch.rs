//! Splits the time of each frame among the parts of the engine's loop.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use godot::classes::RenderingServer;
use godot::prelude::*;

use crate::engine::{self, Subscription};

const SCRIPTS: usize = 0;
const PHYSICS: usize = 1;
const DRAWING: usize = 2;

pub struct Stopwatch {
    frame: Rc<RefCell<Frame>>,
    _signals: [Subscription; 3],
}

#[derive(Default)]
struct Frame {
    /// The part that is running, and since when.
    running: Option<(usize, Instant)>,
    milliseconds: [f64; 3],
}

impl Frame {
    fn enter(&mut self, part: usize) {
        let now = Instant::now();
        if let Some((last, since)) = self.running.replace((part, now)) {
            self.milliseconds[last] += (now - since).as_secs_f64() * 1000.0;
        }
    }

    /// A frame counts from its first tick, which leaves out the engine's sleep.
    fn go_on_to(&mut self, part: usize) {
        if self.running.is_some() {
            self.enter(part);
        }
    }
}

impl Stopwatch {
    pub const PARTS: [&str; 3] = ["scripts", "physics", "drawing"];

    pub fn new() -> Self {
        let frame = Rc::<RefCell<Frame>>::default();
        let mark = |part: usize| {
            let frame = frame.clone();
            move |_: &[&Variant]| frame.borrow_mut().go_on_to(part)
        };
        // Deferred calls are made as soon as all nodes have had their tick.
        let (ticking, after_nodes) = (frame.clone(), Callable::from_fn("godot_mcp", mark(PHYSICS)));
        let tick = move |_: &[&Variant]| {
            ticking.borrow_mut().enter(SCRIPTS);
            after_nodes.call_deferred(&[]);
        };
        let signals = [
            Subscription::new(&engine::tree(), "physics_frame", tick),
            Subscription::new(&engine::tree(), "process_frame", mark(SCRIPTS)),
            Subscription::new(&RenderingServer::singleton(), "frame_pre_draw", mark(DRAWING)),
        ];
        Self { frame, _signals: signals }
    }

    /// The milliseconds in each of [`Self::PARTS`] of the frame that has just run, if it had a tick.
    pub fn lap(&self) -> Option<[f64; 3]> {
        let mut frame = self.frame.take();
        frame.running?;
        frame.enter(SCRIPTS);
        Some(frame.milliseconds)
    }
}
