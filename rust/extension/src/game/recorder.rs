//! Notes the input that reaches the game's window, by tick.

use std::cell::RefCell;
use std::rc::Rc;

use godot_mcp_protocol::input::{Event, Timed};
use godot_mcp_protocol::limits::INPUT_EVENTS;

use super::clock;
use super::heard::describe;
use crate::engine::{self, Subscription};

pub struct Recorder {
    events: Rc<RefCell<Vec<Timed>>>,
    _input: Subscription,
}

impl Recorder {
    /// Mouse motion within `motion_ticks` becomes one event.
    pub fn start(motion_ticks: u64) -> Self {
        let (events, start) = (Rc::<RefCell<Vec<Timed>>>::default(), clock::frame());
        let heard = events.clone();
        let input = Subscription::new(&engine::root(), "window_input", move |arguments| {
            let Some(mut event) = describe(&arguments[0].to()) else { return };
            let (mut heard, at) = (heard.borrow_mut(), clock::frame() - start);
            if let Some(last) = heard.last_mut().filter(|last| at < last.at + motion_ticks)
                && let Event::MouseMotion { relative_x: x, relative_y: y, .. } = last.event
                && let Event::MouseMotion { relative_x, relative_y, .. } = &mut event
            {
                (*relative_x, *relative_y) = (*relative_x + x, *relative_y + y);
                last.event = event;
            } else if heard.len() < INPUT_EVENTS {
                heard.push(Timed::new(at, event));
            }
        });
        Self { events, _input: input }
    }

    pub fn finish(self) -> Vec<Timed> {
        self.events.take()
    }
}
