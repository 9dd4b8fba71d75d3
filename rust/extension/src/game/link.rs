//! The game's connection to its editor, on a thread of its own. Nothing in here touches Godot.

use std::io;
use std::thread::JoinHandle;

use futures_util::{SinkExt, StreamExt};
use godot_mcp_protocol::wire::{GameLaunch, GameNotice, encode};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_tungstenite::connect_async_with_config;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::bridge::{socket_config, spawn_runtime};

pub struct Link {
    sender: Sender,
    thread: Option<JoinHandle<()>>,
}

/// `None` ends the link.
#[derive(Clone)]
pub struct Sender(UnboundedSender<Option<GameNotice>>);

impl Sender {
    /// Does nothing once the editor is gone.
    pub fn send(&self, notice: GameNotice) {
        let _ = self.0.send(Some(notice));
    }
}

impl Link {
    pub fn open(launch: GameLaunch) -> io::Result<Self> {
        let (sender, notices) = unbounded_channel();
        let run = async move {
            // From this thread, since the main one may be stuck in a loop or at a breakpoint.
            if relay(&launch.url, notices).await.is_err() && launch.owned {
                end_process();
            }
        };
        Ok(Self { sender: Sender(sender), thread: Some(spawn_runtime("godot-mcp game", run)?) })
    }

    pub fn sender(&self) -> Sender {
        self.sender.clone()
    }
}

impl Drop for Link {
    /// Waits until the last messages are out, since they often say why the game ends.
    fn drop(&mut self) {
        let _ = self.sender.0.send(None);
        self.thread.take().map(JoinHandle::join);
    }
}

/// Fails if the editor goes away first.
async fn relay(
    url: &str,
    mut notices: UnboundedReceiver<Option<GameNotice>>,
) -> tungstenite::Result<()> {
    let (mut socket, _) = connect_async_with_config(url, Some(socket_config()), true).await?;
    loop {
        tokio::select! {
            notice = notices.recv() => {
                let Some(Some(notice)) = notice else { return socket.close(None).await };
                socket.feed(Message::text(encode(&notice))).await?;
                if notices.is_empty() {
                    socket.flush().await?;
                }
            }
            message = socket.next() => drop(message.ok_or(tungstenite::Error::ConnectionClosed)??),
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
