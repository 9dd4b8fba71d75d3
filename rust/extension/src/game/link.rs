//! The game's connection to its editor, on a thread of its own. Nothing in here touches Godot.
//!
//! The game dials out and listens nowhere, so only the editor that started it can call it.

use std::io;
use std::thread::JoinHandle;

use futures_util::{SinkExt, StreamExt};
use godot_mcp_protocol::wire::{GameLaunch, GameNotice, Request, encode};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_tungstenite::connect_async_with_config;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::bridge::{Client, socket_config, spawn_runtime};
use crate::dispatch::{Call, Event, Inbox, Responder};

pub struct Link {
    sender: Sender,
    thread: Option<JoinHandle<()>>,
}

/// An empty message ends the link.
#[derive(Clone)]
pub struct Sender(UnboundedSender<String>);

impl Sender {
    /// Does nothing once the editor is gone.
    pub fn send(&self, notice: GameNotice) {
        let _ = self.0.send(encode(&notice));
    }
}

impl Link {
    pub fn open(launch: GameLaunch, inbox: Inbox) -> io::Result<Self> {
        let (sender, outgoing) = unbounded_channel();
        let outbox = sender.clone();
        let run = async move {
            let editor = Client::new();
            let receive = |request| match request {
                Request::ToolCall(call) => {
                    let responder = Responder::new(call.id.clone(), outbox.clone());
                    inbox.send(Event::Call(Call::new(editor.clone(), call, responder)));
                }
                Request::Cancel { id } => inbox.send(Event::Cancel(editor.id, id)),
                _ => {}
            };
            // From this thread, since the main one may be stuck in a loop or at a breakpoint.
            if relay(&launch.url, outgoing, receive).await.is_err() && launch.owned {
                end_process();
            }
            inbox.send(Event::Left(editor.id));
        };
        Ok(Self { sender: Sender(sender), thread: Some(spawn_runtime("godot-mcp game", run)?) })
    }

    pub fn sender(&self) -> Sender {
        self.sender.clone()
    }

    pub fn is_open(&self) -> bool {
        !self.sender.0.is_closed()
    }
}

impl Drop for Link {
    /// Waits until the last messages are out, since they often say why the game ends.
    fn drop(&mut self) {
        let _ = self.sender.0.send(String::new());
        self.thread.take().map(JoinHandle::join);
    }
}

/// Fails if the editor goes away first.
async fn relay(
    url: &str,
    mut outgoing: UnboundedReceiver<String>,
    receive: impl Fn(Request),
) -> tungstenite::Result<()> {
    let (mut socket, _) = connect_async_with_config(url, Some(socket_config()), true).await?;
    loop {
        tokio::select! {
            text = outgoing.recv() => {
                let Some(text) = text.filter(|text| !text.is_empty()) else {
                    return socket.close(None).await;
                };
                socket.feed(Message::text(text)).await?;
                if outgoing.is_empty() {
                    socket.flush().await?;
                }
            }
            message = socket.next() => {
                if let Message::Text(text) = message.ok_or(tungstenite::Error::ConnectionClosed)??
                    && let Ok(request) = serde_json::from_str(&text)
                {
                    receive(request);
                }
            }
        }
    }
}

/// Ends at once. `exit` would run the engine's static destructors under its running threads.
#[expect(unsafe_code, reason = "the standard library has no immediate exit")]
fn end_process() -> ! {
    unsafe extern "C" {
        safe fn _exit(code: i32) -> !;
    }
    _exit(0)
}
