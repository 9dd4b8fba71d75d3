//! Sends one client's calls on their way, in order. A call for a game goes straight there when
//! none of that client's is in the editor, so it never waits for the editor's main thread.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use godot_mcp_protocol::catalog::{self, Spec};
use godot_mcp_protocol::limits::QUEUED_CALLS;
use godot_mcp_protocol::wire::{Output, ToolCall};
use godot_mcp_protocol::{Code, Error, Result};
use tokio::sync::mpsc::UnboundedSender;

use super::journal::Note;
use super::{Client, games, overdue, switches};
use crate::dispatch::{Call, Event, Inbox, Responder, cancelled};

pub(super) struct Lane<'a> {
    client: Arc<Client>,
    inbox: &'a Inbox,
    /// Each unanswered call holds a copy, and nothing else does.
    outbox: &'a UnboundedSender<String>,
    relayed: Option<(Responder, BoxFuture<'static, Result<Output>>)>,
    /// The calls behind the relayed one.
    backlog: VecDeque<(ToolCall, Option<Arc<Note>>)>,
}

impl<'a> Lane<'a> {
    pub fn new(client: Arc<Client>, inbox: &'a Inbox, outbox: &'a UnboundedSender<String>) -> Self {
        Self { client, inbox, outbox, relayed: None, backlog: VecDeque::new() }
    }

    pub fn is_full(&self) -> bool {
        self.backlog.len() >= QUEUED_CALLS
    }

    pub fn push(&mut self, call: ToolCall) {
        let note = Note::begin(&self.client, &call);
        self.backlog.push_back((call, note));
        self.advance();
    }

    pub fn cancel(&mut self, id: String) {
        if let Some(position) = self.backlog.iter().position(|(call, _)| call.id == id) {
            self.backlog.remove(position);
            Responder::new(id, self.outbox.clone()).send(Err(cancelled()));
        } else if self.relayed.as_ref().is_some_and(|(responder, _)| responder.id == id) {
            self.answer(Err(cancelled()));
        } else {
            self.inbox.send(Event::Cancel(self.client.id, id));
        }
    }

    /// Ends when the relayed call has been answered. Dropping the future loses nothing.
    pub async fn relay(&mut self) {
        let Some((_, call)) = &mut self.relayed else { return std::future::pending().await };
        let outcome = call.await;
        self.answer(outcome);
    }

    fn answer(&mut self, outcome: Result<Output>) {
        self.relayed.take().inspect(|(responder, _)| responder.send(outcome));
        self.advance();
    }

    fn advance(&mut self) {
        while self.relayed.is_none()
            && let Some((call, note)) = self.backlog.pop_front()
        {
            let responder = Responder::new(call.id.clone(), self.outbox.clone()).noting(note);
            let spec = catalog::find(&call.tool).ok();
            if let Some(Err(refusal)) = spec.map(|spec| switches::admit(spec, &call.args)) {
                responder.send(Err(refusal));
                continue;
            }
            let Some((pid, limit)) = spec.and_then(|spec| self.direct_route(spec, &call)) else {
                let mut call = Call::new(self.client.clone(), call, responder);
                overdue::watch(&mut call);
                self.inbox.send(Event::Call(call));
                continue;
            };
            let ToolCall { tool, args, .. } = call;
            let relayed = async move {
                let answer = tokio::time::timeout(limit, games::call(pid, &tool, args)).await;
                answer.unwrap_or_else(|_| Err(unanswered(limit)))
            };
            self.relayed = Some((responder, Box::pin(relayed)));
        }
    }

    fn direct_route(&self, spec: &Spec, call: &ToolCall) -> Option<(u32, Duration)> {
        // The lane has one sender, and this call the other.
        let is_direct = spec.place.is_game() && !spec.only_waits && self.outbox.strong_count() == 2;
        let pid = is_direct.then(|| games::choose(games::named_in(&call.args)))?.ok()?;
        Some((pid, spec.time_limit(&call.args)))
    }
}

fn unanswered(limit: Duration) -> Error {
    let message = format!("The game did not finish within {} seconds.", limit.as_secs_f64());
    Error::new(Code::Timeout, message)
        .hint("A script may be in an endless loop. debug_game with action pause shows where.")
}
