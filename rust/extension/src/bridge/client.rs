//! One server's connection: its calls go to the main thread, and the results come back.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use futures_util::{SinkExt, StreamExt};
use godot_mcp_protocol::wire::{
    COMMAND_LINE, Notice, Request, ToolCall, ToolResult, encode, unreadable,
};
use serde::de::IgnoredAny;
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;

use super::Shared;
use super::accept::Socket;
use super::journal::journal;
use super::lane::Lane;
use crate::dispatch::Event;

#[derive(Debug)]
pub struct Client {
    pub id: u64,
    name: OnceLock<String>,
}

fn roster() -> MutexGuard<'static, Vec<Arc<Client>>> {
    static ROSTER: Mutex<Vec<Arc<Client>>> = Mutex::new(Vec::new());
    godot_mcp_project::lock(&ROSTER)
}

impl Client {
    /// The identity that outlives its connections. No `id` is this low.
    pub const COMMAND_LINE: u64 = 0;

    pub fn new() -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Arc::new(Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), name: OnceLock::new() })
    }

    pub fn connected() -> Vec<Arc<Self>> {
        roster().clone()
    }

    /// Whose steps, scene and recording: the `id`, except that command-line calls share one.
    pub fn identity(&self) -> u64 {
        if self.name() == COMMAND_LINE { Self::COMMAND_LINE } else { self.id }
    }

    pub fn is_connected(&self) -> bool {
        roster().iter().any(|client| client.id == self.id)
    }

    pub fn name(&self) -> &str {
        self.name.get().map_or("unnamed client", String::as_str)
    }
}

/// Takes the client off the roster however its connection ends.
struct Presence<'a>(Arc<Client>, &'a Shared);

impl Drop for Presence<'_> {
    fn drop(&mut self) {
        roster().retain(|client| client.id != self.0.id);
        self.1.inbox.send(Event::Left(self.0.id));
    }
}

pub(super) async fn serve(socket: &mut Socket, shared: &Shared) {
    let client = Client::new();
    roster().push(client.clone());
    let _presence = Presence(client.clone(), shared);

    let (outbox, mut outgoing) = mpsc::unbounded_channel();
    let _ = outbox.send(encode(&Notice::Ready {
        godot_version: shared.instance.godot_version.clone(),
        plugin_version: shared.instance.plugin_version.clone(),
        plugin_id: shared.instance.id(),
    }));
    let (mut sink, mut stream) = socket.split();

    let reading = async {
        let mut lane = Lane::new(client.clone(), &shared.inbox, &outbox);
        loop {
            let has_room = !lane.is_full();
            let message = tokio::select! {
                biased;
                () = lane.relay() => continue,
                message = stream.next(), if has_room => message,
            };
            let Some(Ok(message)) = message else { break };
            let Message::Text(text) = message else { continue };
            match super::request::parse(&text) {
                Ok(Request::ToolCall(call)) => lane.push(call),
                Ok(Request::Cancel { id }) => lane.cancel(id),
                Ok(Request::Hello { client: name }) => drop(client.name.set(format!("{name:.80}"))),
                Ok(Request::Server { executable }) => journal()
                    .iter_mut()
                    .for_each(|it| it.server = Some(format!("{executable:.4096}"))),
                Ok(Request::Ping) => drop(outbox.send(encode(&Notice::Pong))),
                Ok(Request::Pong) => {}
                Err(cause) => {
                    if let Ok(ToolCall::<IgnoredAny> { id, .. }) = serde_json::from_str(&text) {
                        let _ = outbox.send(encode(&ToolResult::new(id, Err(unreadable(cause)))));
                    }
                }
            }
        }
    };
    // Beside the reading, or two large messages that cross would wait for each other.
    let writing = async {
        loop {
            let text = tokio::select! {
                biased;
                Some(text) = outgoing.recv() => text,
                () = shared.closed() => break,
            };
            if sink.send(Message::text(text)).await.is_err() {
                break;
            }
        }
    };
    tokio::select! {
        () = reading => {}
        () = writing => {}
    }
}
