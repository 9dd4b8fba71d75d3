//! Carries calls over one open socket until it breaks.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use godot_mcp_protocol::wire::{self, Notice, Output, Request, ToolResult};
use godot_mcp_protocol::{Code, Error, Result};
use tokio::sync::{Notify, mpsc, oneshot};
use tokio_tungstenite::tungstenite::{self, Message};

use super::dial::Socket;
use super::{Call, Command, Progress};

type Replies = HashMap<String, (oneshot::Sender<Result<Output>>, Option<Progress>)>;
type Queue = mpsc::UnboundedReceiver<Command>;

#[derive(Default)]
struct Connection {
    in_flight: Mutex<Replies>,
    pinged: Notify,
}

/// Calls not yet sent when the socket breaks stay in `queue`, for the next connection.
pub async fn serve(socket: Socket, first: Call, queue: &mut Queue) {
    let connection = Connection::default();
    let first = connection.frame(Command::Call(first));
    let (sink, stream) = socket.split();
    // Side by side, so that a long write holds up no reply. Reading goes first, so that no call
    // is written to a socket that is known to be closed.
    let ending = tokio::select! {
        biased;
        ending = connection.read(stream) => ending,
        ending = connection.write(sink, first, queue) => ending,
    };
    let cause = ending.err().map_or_else(String::new, |error| format!(" ({error})"));
    tracing::info!("The editor disconnected{cause}.");
    let message =
        format!("The editor disconnected during the call{cause}, so its outcome is unknown.");
    let lost = Error::new(Code::Disconnected, message)
        .hint("Once the editor is back, check whether the call took effect before repeating it.");
    for (_, (reply, _)) in connection.in_flight().drain() {
        reply.send(Err(lost.clone())).ok();
    }
}

impl Connection {
    fn in_flight(&self) -> MutexGuard<'_, Replies> {
        godot_mcp_project::lock(&self.in_flight)
    }

    async fn read(&self, mut stream: SplitStream<Socket>) -> tungstenite::Result<()> {
        while let Some(message) = stream.next().await {
            match message? {
                Message::Text(text) => self.receive(&text),
                Message::Close(_) => break,
                _ => {}
            }
        }
        Ok(())
    }

    fn receive(&self, text: &str) {
        if let Ok(result) = serde_json::from_str::<ToolResult>(text) {
            if let Some((reply, _)) = self.in_flight().remove(&result.id) {
                reply.send(result.outcome()).ok();
            }
            return;
        }
        match serde_json::from_str(text) {
            Ok(Notice::Ping) => self.pinged.notify_one(),
            Ok(Notice::Progress { call, message }) => {
                if let Some((_, Some(progress))) = self.in_flight().get(&call) {
                    progress.send(message).ok();
                }
            }
            _ => {}
        }
    }

    async fn write(
        &self,
        mut sink: SplitSink<Socket, Message>,
        mut frame: Option<String>,
        queue: &mut Queue,
    ) -> tungstenite::Result<()> {
        loop {
            if let Some(frame) = frame {
                sink.send(frame.into()).await?;
            }
            frame = tokio::select! {
                () = self.pinged.notified() => Some(wire::encode(&Request::Pong)),
                command = queue.recv() => match command {
                    Some(Command::Leave) | None => return sink.close().await,
                    Some(command) => self.frame(command),
                },
            };
        }
    }

    /// What to send for `command`. A call cancelled before its turn is never sent.
    fn frame(&self, command: Command) -> Option<String> {
        match command {
            Command::Call(Call { reply, .. }) if reply.is_closed() => None,
            Command::Call(Call { id, frame, reply, progress }) => {
                self.in_flight().insert(id, (reply, progress));
                Some(frame)
            }
            Command::Cancel(id) => {
                self.in_flight().remove(&id).map(|_| wire::encode(&Request::Cancel { id }))
            }
            Command::Leave => None,
        }
    }
}
