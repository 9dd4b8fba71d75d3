//! What is done around every handler: checks, panics, deadlines, cancellation and engine errors.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;
use std::time::{Duration, Instant};

use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::catalog::{self, Spec};
use godot_mcp_protocol::limits::MESSAGE_BYTES;
use godot_mcp_protocol::log::Record;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::wire::{Notice, Output, ToolCall, ToolResult, encode};
use godot_mcp_protocol::{Code, Error, Json, Object, Result, args};
use tokio::sync::mpsc::{UnboundedSender, WeakUnboundedSender};
use tokio::sync::oneshot;

use super::frames;
use crate::bridge::Client;
use crate::bridge::journal::Note;
use crate::{engine, log};

pub struct Call {
    pub(super) client: Arc<Client>,
    pub(super) tool: String,
    pub(super) args: Object,
    pub(super) responder: Responder,
    /// Set by whoever takes the call: the main thread to run it, or the bridge to turn it away.
    taken: Arc<AtomicBool>,
    /// Dropping it ends the wait of its [`Claim`].
    pub(super) waiting: Option<oneshot::Sender<()>>,
}

/// The bridge's right to answer a call that has waited too long.
pub struct Claim {
    taken: Arc<AtomicBool>,
    waiting: oneshot::Receiver<()>,
    id: String,
    outbox: WeakUnboundedSender<String>,
    note: Option<Arc<Note>>,
}

impl Claim {
    /// The call's responder, if it is still queued after `wait`. Then it never runs.
    pub async fn after(self, wait: Duration) -> Option<Responder> {
        let is_overdue = tokio::time::timeout(wait, self.waiting).await.is_err();
        let is_ours = is_overdue && !self.taken.swap(true, Ordering::AcqRel);
        Some(Responder::new(self.id, self.outbox.upgrade().filter(|_| is_ours)?).noting(self.note))
    }
}

impl Call {
    pub fn new(client: Arc<Client>, call: ToolCall, responder: Responder) -> Self {
        Self {
            client,
            tool: call.tool,
            args: call.args,
            responder,
            taken: Arc::default(),
            waiting: None,
        }
    }

    pub fn tool(&self) -> &str {
        &self.tool
    }

    pub fn claim(&mut self) -> Claim {
        let (sender, waiting) = oneshot::channel();
        self.waiting = Some(sender);
        let Responder { id, outbox, note } = self.responder.clone();
        Claim { taken: self.taken.clone(), waiting, id, outbox: outbox.downgrade(), note }
    }

    /// False if the bridge has answered it already.
    pub(super) fn take(&self) -> bool {
        !self.taken.swap(true, Ordering::AcqRel)
    }
}

#[derive(Clone)]
pub struct Responder {
    pub id: String,
    outbox: UnboundedSender<String>,
    note: Option<Arc<Note>>,
}

impl Responder {
    pub fn new(id: String, outbox: UnboundedSender<String>) -> Self {
        Self { id, outbox, note: None }
    }

    /// Also gives the outcome to the dock's list.
    pub fn noting(self, note: Option<Arc<Note>>) -> Self {
        Self { note, ..self }
    }

    pub fn send(&self, outcome: Result<Output>) {
        self.note.iter().for_each(|note| note.end(outcome.as_ref()));
        let message = encode(&ToolResult::new(self.id.clone(), outcome));
        if message.len() > MESSAGE_BYTES {
            let text = format!(
                "The call ran, but its reply has {} bytes; the limit is {MESSAGE_BYTES}.",
                message.len()
            );
            return self.send(Err(Error::new(Code::TooLarge, text).hint("Ask for a part of it.")));
        }
        let _ = self.outbox.send(message);
    }
}

/// Whose calls wait behind a call that has begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Everyone,
    Caller,
    Nobody,
}

/// A running call's link to the dispatcher.
#[derive(Clone)]
pub struct Ticket(Rc<TicketState>);

struct TicketState {
    client: Arc<Client>,
    /// `None` for the editor's own chores.
    responder: Option<Responder>,
    hold: Cell<Hold>,
    wants_hold: Cell<bool>,
    interruption: RefCell<Option<Error>>,
}

impl Ticket {
    pub(super) fn new(client: Arc<Client>, responder: Option<Responder>) -> Self {
        Self(Rc::new(TicketState {
            client,
            responder,
            wants_hold: Cell::new(false),
            hold: Cell::new(Hold::Everyone),
            interruption: RefCell::new(None),
        }))
    }

    pub fn client(&self) -> &Arc<Client> {
        &self.0.client
    }

    pub(super) fn hold(&self) -> Hold {
        self.0.hold.get()
    }

    /// Lets other calls run while this one waits. It must change nothing afterwards.
    pub fn release(&self, to: Hold) {
        self.0.hold.set(to);
    }

    /// Waits until no other call can change anything, so that this one may again.
    pub async fn reclaim(&self) {
        self.0.wants_hold.set(self.hold() != Hold::Everyone);
        frames::frames_until(|| self.hold() == Hold::Everyone).await;
    }

    /// Answers [`Self::reclaim`], and says whether it was waiting.
    pub(super) fn grant_hold(&self) -> bool {
        let is_wanted = self.0.wants_hold.take();
        if is_wanted {
            self.0.hold.set(Hold::Everyone);
        }
        is_wanted
    }

    /// Tells the caller what the call is doing now.
    pub fn progress(&self, message: String) {
        if let Some(Responder { id, outbox, .. }) = &self.0.responder {
            let _ = outbox.send(encode(&Notice::Progress { call: id.clone(), message }));
        }
    }

    /// Tells the dock's list which scene the call's node paths are in, unless it names one.
    pub fn note_scene(&self, scene: &str) {
        self.0.responder.iter().flat_map(|it| &it.note).for_each(|note| note.set_scene(scene));
    }

    pub(super) fn interrupt(&self, error: Error) {
        self.0.interruption.replace(Some(error));
    }

    /// Runs a handler until it ends, panics, is cancelled or runs out of time.
    pub async fn guard<T>(
        &self,
        limit: Duration,
        handler: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let deadline = Instant::now() + limit;
        let mut handler = pin!(handler);
        poll_fn(|context| {
            if let Some(error) = self.0.interruption.take() {
                return Poll::Ready(Err(error));
            }
            let polled = catch_unwind(AssertUnwindSafe(|| handler.as_mut().poll(context)));
            match polled.unwrap_or_else(|panic| Poll::Ready(Err(panicked(&*panic)))) {
                Poll::Pending if Instant::now() >= deadline => {
                    let message =
                        format!("The call did not finish within {} seconds.", limit.as_secs_f64());
                    let hint =
                        "Its edits were rolled back, but a tab that it opened, saved or closed stays so. get_status shows what the editor is doing.";
                    Poll::Ready(Err(Error::new(Code::Timeout, message).hint(hint)))
                }
                Poll::Pending => {
                    frames::want_by(deadline);
                    Poll::Pending
                }
                ready => ready,
            }
        })
        .await
    }
}

pub(super) fn panicked(panic: &(dyn Any + Send)) -> Error {
    let text = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    Error::new(Code::Internal, format!("Godot MCP failed: {}", text.unwrap_or("no message")))
        .hint("Its edits were rolled back. This is a bug; please report it.")
}

/// The tool of that name, if it can run in this engine.
pub fn runnable(tool: &str) -> Result<&'static Spec> {
    let spec = catalog::find(tool)?;
    spec.check_version(engine::version()).map(|()| spec)
}

/// As [`runnable`], with its repaired arguments.
pub fn checked(tool: &str, args: Object) -> Result<(&'static Spec, Object)> {
    let spec = runnable(tool)?;
    Ok((spec, args::repair(spec.schema(), args)?))
}

/// Adds the errors and warnings that the engine raised after `cursor` to a call's outcome.
pub fn engine_errors(outcome: Result<Json>, cursor: u64, source: LogSource) -> Result<Json> {
    const SHOWN: usize = 10;
    let problems: Vec<Json> =
        log::problems_since(cursor, source).iter().take(SHOWN).map(Record::to_json).collect();
    with_errors(outcome, "engine_errors", problems)
}

/// Adds `errors` to a reply or to a failure.
pub fn with_errors(outcome: Result<Json>, key: &str, errors: Vec<Json>) -> Result<Json> {
    match outcome {
        Ok(reply) => Ok(reply.with(key, errors)),
        Err(error) => Err(among_errors(error, key, errors)),
    }
}

pub fn among_errors(error: Error, key: &str, errors: Vec<Json>) -> Error {
    if errors.is_empty() { error } else { error.detail(key, errors) }
}
