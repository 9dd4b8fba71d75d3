//! Runs calls on the main thread: in each client's order, one at a time until a call lets go.

mod call;
mod frames;
mod inbox;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

pub use call::{
    Call, Hold, Responder, Ticket, among_errors, checked, engine_errors, runnable, with_errors,
};
pub use frames::{
    drop_later, frame_number, frames_until, next_frame, off_main_thread, until, until_or,
};
use futures_util::future::LocalBoxFuture;
use godot_mcp_protocol::limits::QUEUED_CALLS;
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Object, Result};
pub use inbox::{Event, Inbox};
use tokio::sync::oneshot;

use crate::bridge::Client;

pub type Work = LocalBoxFuture<'static, Result<Output>>;
/// Begins a call, given its tool's name and its arguments.
pub type Runner = fn(Ticket, String, Object) -> Work;

struct Task {
    work: Work,
    ticket: Ticket,
    /// `None` for the editor's own chores.
    responder: Option<Responder>,
    /// Dropping it wakes the bridge, which should not come before the reply.
    _waiting: Option<oneshot::Sender<()>>,
}

pub struct Dispatcher {
    events: Receiver<Event>,
    waker: Waker,
    runner: Runner,
    /// One queue a client. A queue that was served goes to the back, so nobody starves.
    queues: VecDeque<VecDeque<Call>>,
    tasks: Vec<Task>,
    last_event: Instant,
}

impl Dispatcher {
    pub fn new(runner: Runner) -> (Self, Inbox) {
        let (inbox, events) = Inbox::new();
        let waker = inbox.waker();
        let (queues, tasks) = Default::default();
        (Self { events, waker, runner, queues, tasks, last_event: Instant::now() }, inbox)
    }

    /// Serves calls at the end of a frame, waiting for more until `idle_end`, and working no longer
    /// than `work_end`. Says whether a call needs the next frame without delay.
    ///
    /// While `may_begin` is false, calls stay queued and those that have begun go on.
    pub fn serve(
        &mut self,
        mut idle_end: Instant,
        work_end: Instant,
        may_begin: impl Fn() -> bool,
    ) -> bool {
        frames::advance();
        loop {
            while let Ok(event) = self.events.try_recv() {
                self.handle(event);
            }
            if !self.tasks.is_empty() && !self.is_held() && may_begin() {
                self.tasks.iter().any(|task| task.ticket.grant_hold());
            }
            self.poll_tasks();
            if !self.queues.is_empty() && Instant::now() >= work_end {
                return true;
            }
            if self.begin_next(&may_begin) {
                self.poll_tasks();
                // The caller's next call is often close behind, and should not cost a frame.
                idle_end = idle_end.max(work_end.min(Instant::now() + Duration::from_millis(1)));
                continue;
            }
            let wanted = frames::wanted_by().filter(|wanted| *wanted < idle_end);
            let wait = wanted.unwrap_or(idle_end).checked_duration_since(Instant::now());
            match wait.map(|wait| self.events.recv_timeout(wait)) {
                Some(Ok(event)) => self.handle(event),
                _ => return wanted.is_some(),
            }
        }
    }

    /// Runs `work` as a call would run, unless one holds the queue. Says whether it began.
    pub fn try_chore(&mut self, work: impl FnOnce() -> Work) -> bool {
        let is_free = !self.is_held();
        if is_free {
            self.tasks.push(Task {
                work: work(),
                ticket: Ticket::new(Client::new(), None),
                responder: None,
                _waiting: None,
            });
        }
        is_free
    }

    pub fn is_held(&self) -> bool {
        self.tasks.iter().any(|task| task.ticket.hold() == Hold::Everyone)
    }

    /// Whether it has had nothing to do for a while.
    pub fn is_quiet(&self, now: Instant) -> bool {
        const QUIET: Duration = Duration::from_secs(3);
        self.tasks.is_empty() && self.queues.is_empty() && now > self.last_event + QUIET
    }

    fn handle(&mut self, event: Event) {
        self.last_event = Instant::now();
        match event {
            Event::Wake => {}
            Event::Call(call) => {
                match self.queues.iter_mut().find(|queue| queue[0].client.id == call.client.id) {
                    Some(queue) if queue.len() >= QUEUED_CALLS => {
                        let message = format!("{QUEUED_CALLS} calls of yours are waiting already.");
                        let error = Error::new(Code::TooLarge, message)
                            .hint("Wait for replies, or use batch.");
                        call.responder.send(Err(error));
                    }
                    Some(queue) => queue.push_back(call),
                    None => self.queues.push_back(VecDeque::from([call])),
                }
            }
            Event::Cancel(client, id) => {
                self.abort(&cancelled(), |c, call| c == client && call == id)
            }
            Event::Left(client) => self.abort(&cancelled(), |c, _| c == client),
        }
    }

    /// Fails the calls that `chosen` picks by client and call id.
    fn abort(&mut self, error: &Error, chosen: impl Fn(u64, &str) -> bool) {
        for queue in &mut self.queues {
            queue.retain(|call| {
                let is_chosen = chosen(call.client.id, &call.responder.id);
                if is_chosen {
                    call.responder.send(Err(error.clone()));
                }
                !is_chosen
            });
        }
        self.queues.retain(|queue| !queue.is_empty());
        for Task { ticket, responder, .. } in &self.tasks {
            if responder.as_ref().is_some_and(|responder| chosen(ticket.client().id, &responder.id))
            {
                ticket.interrupt(error.clone());
            }
        }
    }

    fn begin_next(&mut self, may_begin: impl Fn() -> bool) -> bool {
        let is_free = |queue: &VecDeque<Call>| {
            let holds = |task: &Task| {
                task.ticket.client().id == queue[0].client.id && task.ticket.hold() == Hold::Caller
            };
            !self.tasks.iter().any(holds)
        };
        let Some(next) = self.queues.iter().position(is_free).filter(|_| !self.is_held()) else {
            return false;
        };
        if !may_begin() {
            frames::want_soon();
            return false;
        }
        let mut queue = self.queues.remove(next).expect("found just above");
        let call = queue.pop_front().expect("queues are never empty");
        self.queues.extend((!queue.is_empty()).then_some(queue));
        if !call.take() {
            return true;
        }
        let Call { client, tool, args, responder, waiting, .. } = call;
        let ticket = Ticket::new(client, Some(responder.clone()));
        let work = (self.runner)(ticket.clone(), tool, args);
        self.tasks.push(Task { work, ticket, responder: Some(responder), _waiting: waiting });
        true
    }

    /// Few calls wait at once, so all are polled on every event and frame.
    fn poll_tasks(&mut self) {
        let mut context = Context::from_waker(&self.waker);
        self.tasks.retain_mut(|task| {
            let polled = catch_unwind(AssertUnwindSafe(|| task.work.as_mut().poll(&mut context)));
            let Poll::Ready(outcome) =
                polled.unwrap_or_else(|panic| Poll::Ready(Err(call::panicked(&*panic))))
            else {
                return true;
            };
            if let Some(responder) = &task.responder {
                responder.send(outcome);
            }
            false
        });
    }
}

impl Drop for Dispatcher {
    fn drop(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.handle(event);
        }
        let closing =
            Error::new(Code::Disconnected, "The editor disconnected: its plugin is closing.")
                .hint("Nothing was changed. Call again once the plugin is back.");
        self.abort(&closing, |_, _| true);
        self.poll_tasks();
        frames::drop_spent();
    }
}

pub fn cancelled() -> Error {
    Error::new(Code::Cancelled, "The call was cancelled.")
}
