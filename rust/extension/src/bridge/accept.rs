//! The handshake: who may connect, and as what.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use godot_mcp_protocol::limits::{CLIENTS, HANDSHAKE};
use godot_mcp_protocol::wire::CLOSE_BAD_TOKEN;
use subtle::ConstantTimeEq;
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::server::{
    Callback, ErrorResponse, Request, Response,
};
use tokio_tungstenite::tungstenite::http::{StatusCode, header};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::{WebSocketStream, accept_hdr_async_with_config};

use super::{Client, Shared, client, games, socket_config};

pub(super) type Socket = WebSocketStream<TcpStream>;

/// Refuses browsers, and notes the token.
struct Gate<'a> {
    token: &'a mut String,
}

impl Callback for Gate<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        // Any web page may dial loopback, and only browsers send this header.
        if request.headers().contains_key(header::ORIGIN) {
            let mut refusal = ErrorResponse::new(Some("Browsers may not connect.".into()));
            *refusal.status_mut() = StatusCode::FORBIDDEN;
            return Err(refusal);
        }
        *self.token = request.uri().path().rsplit('/').next().unwrap_or_default().to_owned();
        Ok(response)
    }
}

pub(super) async fn serve(stream: TcpStream, shared: Arc<Shared>) {
    static UNAUTHENTICATED: Semaphore = Semaphore::const_new(CLIENTS);
    let Ok(permit) = UNAUTHENTICATED.try_acquire() else { return };
    let _ = stream.set_nodelay(true);
    let mut token = String::new();
    let upgrade =
        accept_hdr_async_with_config(stream, Gate { token: &mut token }, Some(socket_config()));
    let Ok(Ok(mut socket)) = timeout(HANDSHAKE, upgrade).await else { return };

    let is = |expected: &str| bool::from(token.as_bytes().ct_eq(expected.as_bytes()));
    if !is(&shared.instance.token) && !is(&shared.game_token) {
        return close(socket, CLOSE_BAD_TOKEN.into(), "bad or missing token").await;
    }
    drop(permit);
    if is(&shared.game_token) {
        games::serve(&mut socket, &shared).await;
    } else if Client::connected().len() < CLIENTS {
        client::serve(&mut socket, &shared).await;
    } else {
        return close(socket, CloseCode::Again, "too many clients").await;
    }
    close(socket, CloseCode::Away, "editor closing").await;
}

async fn close(mut socket: Socket, code: CloseCode, reason: &'static str) {
    let farewell = async {
        let _ = socket.close(Some(CloseFrame { code, reason: reason.into() })).await;
        // Closing with data unread resets the connection, which can lose the close frame.
        while let Some(Ok(_)) = socket.next().await {}
    };
    let _ = timeout(Duration::from_millis(200), farewell).await;
}
