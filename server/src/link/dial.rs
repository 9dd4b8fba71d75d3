//! Opens the WebSocket and exchanges greetings.

use futures_util::{SinkExt, StreamExt};
use godot_mcp_protocol::wire::{self, Notice, Request};
use godot_mcp_protocol::{Error, Result, discovery, limits};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use super::{Endpoint, no_editor};

/// The whole buffer is cleared for each read, so a large one slows every small reply.
const READ_BUFFER_BYTES: usize = 16 * 1024;

pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// What an editor says of itself when it lets a client in.
#[derive(Clone)]
pub struct Editor {
    pub godot_version: String,
    pub plugin_version: String,
}

pub async fn dial(host: &str, endpoint: &Endpoint, client: &str) -> Result<(Socket, Editor)> {
    let address = format!("{host}:{}", endpoint.port);
    let url = discovery::url(host, endpoint.port, &endpoint.token);
    let greeting = tokio::time::timeout(limits::HANDSHAKE, greet(&url, &address, client)).await;
    greeting.unwrap_or_else(|_| {
        Err(no_editor(format!("The editor at {address} does not answer"))
            .hint("It may be frozen. Call again, or restart it."))
    })
}

async fn greet(url: &str, address: &str, client: &str) -> Result<(Socket, Editor)> {
    let failed = |error| unreachable(address, error);
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(limits::MESSAGE_BYTES))
        .max_frame_size(Some(limits::MESSAGE_BYTES));
    let no_delay = true;
    let (mut socket, _) =
        connect_async_with_config(url, Some(config), no_delay).await.map_err(failed)?;
    loop {
        let message = socket.next().await.unwrap_or(Err(tungstenite::Error::ConnectionClosed));
        match message.map_err(failed)? {
            Message::Text(text) => {
                if let Ok(Notice::Ready { godot_version, plugin_version, .. }) =
                    serde_json::from_str(&text)
                {
                    let hello = wire::encode(&Request::Hello { client: client.to_owned() });
                    socket.send(hello.into()).await.map_err(failed)?;
                    if let Ok(executable) = crate::setup::server() {
                        let executable = executable.to_string_lossy().into();
                        let place = wire::encode(&Request::Server { executable });
                        socket.send(place.into()).await.map_err(failed)?;
                    }
                    return Ok((socket, Editor { godot_version, plugin_version }));
                }
            }
            Message::Close(Some(close)) if u16::from(close.code) == wire::CLOSE_BAD_TOKEN => {
                return Err(no_editor(format!("The editor at {address} refused the token")).hint(
                    "It changes at each launch. With GODOT_MCP_PORT, set GODOT_MCP_TOKEN to the \
                     token in the editor's file in ~/.godot-mcp/instances.",
                ));
            }
            Message::Close(Some(close)) => {
                return Err(no_editor(format!("The editor at {address} hung up: {close}"))
                    .hint("Call again in a moment."));
            }
            _ => {}
        }
    }
}

fn unreachable(address: &str, error: tungstenite::Error) -> Error {
    // Other errors may quote the URL, which holds the token.
    let cause = match error {
        tungstenite::Error::Io(error) => error.to_string(),
        _ => "the WebSocket handshake failed".to_owned(),
    };
    no_editor(format!("No running Godot editor found at {address} ({cause})")).hint(
        "Open the project in Godot with the Godot MCP plugin enabled. \
         If GODOT_MCP_HOST or GODOT_MCP_PORT is set, it must be the same for both.",
    )
}
