//! How other threads reach the main thread.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::task::{Wake, Waker};

use super::Call;

pub enum Event {
    Call(Call),
    /// A client's id, and the id of one of its calls.
    Cancel(u64, String),
    Left(u64),
    /// Something that a call may be waiting for has happened.
    Wake,
}

#[derive(Clone)]
pub struct Inbox(Sender<Event>);

impl Inbox {
    pub(super) fn new() -> (Self, Receiver<Event>) {
        let (sender, receiver) = channel();
        (Self(sender), receiver)
    }

    /// Does nothing once the dispatcher is gone.
    pub fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }

    pub(super) fn waker(&self) -> Waker {
        Arc::new(self.clone()).into()
    }
}

impl Wake for Inbox {
    fn wake(self: Arc<Self>) {
        self.send(Event::Wake);
    }
}
