//! The WebSocket listener, on a thread of its own. Nothing in here touches Godot.

mod accept;
pub mod activity;
mod client;
pub mod games;
pub mod journal;
mod lane;
mod overdue;
mod request;
pub mod switches;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

pub use client::Client;
use godot_mcp_protocol::discovery::{self, Instance};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::dispatch::Inbox;

pub struct Bridge {
    shared: Arc<Shared>,
    game_url: String,
    closing: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

struct Shared {
    instance: Instance,
    /// Games get their own token, which cannot call tools.
    game_token: String,
    inbox: Inbox,
    closing: watch::Receiver<bool>,
}

impl Bridge {
    /// Listens, fills in the port and token of `instance`, and publishes it.
    pub fn start(instance: Instance, inbox: Inbox) -> io::Result<Self> {
        let pinned = discovery::pinned_port();
        let listener =
            TcpListener::bind((discovery::host().trim_matches(['[', ']']), pinned.unwrap_or(0)))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let instance = Instance {
            port: address.port(),
            token: new_token(),
            private: pinned.is_some(),
            ..instance
        };

        let game_token = new_token();
        let own_host = match address.ip() {
            any if any.is_unspecified() => discovery::DEFAULT_HOST.to_owned(),
            one => one.to_string(),
        };
        let game_url = discovery::url(&own_host, address.port(), &game_token);

        let (closing, on_closing) = watch::channel(false);
        let shared = Arc::new(Shared { instance, game_token, inbox, closing: on_closing });
        let thread = Some(spawn_runtime("godot-mcp bridge", listen(listener, shared.clone()))?);
        let bridge = Self { shared, game_url, closing, thread };
        bridge.shared.instance.publish()?;
        Ok(bridge)
    }

    pub fn port(&self) -> u16 {
        self.shared.instance.port
    }

    pub fn game_url(&self) -> &str {
        &self.game_url
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        // A file that stays behind names a dead process or a closed port, and servers skip it.
        let _ = self.shared.instance.withdraw();
        self.closing.send_replace(true);
        self.thread.take().map(JoinHandle::join);
    }
}

/// Runs `work` to its end on a new thread with its own runtime.
pub fn spawn_runtime(
    name: &str,
    work: impl Future<Output = ()> + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    std::thread::Builder::new().name(name.into()).spawn(move || runtime.block_on(work))
}

pub fn socket_config() -> WebSocketConfig {
    let limit = Some(godot_mcp_protocol::limits::MESSAGE_BYTES);
    // The read buffer is zeroed before each read, so a large one slows every small message.
    WebSocketConfig::default()
        .max_message_size(limit)
        .max_frame_size(limit)
        .read_buffer_size(16 * 1024)
}

fn new_token() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

async fn listen(listener: TcpListener, shared: Arc<Shared>) {
    const FAREWELL: Duration = Duration::from_millis(500);
    let Ok(listener) = tokio::net::TcpListener::from_std(listener) else { return };
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(connections.spawn(accept::serve(stream, shared.clone()))),
                // Out of file handles, most likely.
                Err(_) => tokio::time::sleep(FAREWELL).await,
            },
            Some(_) = connections.join_next() => {}
            () = shared.closed() => break,
        }
    }
    drop(listener);
    let _ = tokio::time::timeout(FAREWELL, connections.join_all()).await;
}

impl Shared {
    async fn closed(&self) {
        let _ = self.closing.clone().wait_for(|closing| *closing).await;
    }
}
