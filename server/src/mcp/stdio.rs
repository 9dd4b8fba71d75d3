//! Runs a server on stdin and stdout, and ends it when either closes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use godot_mcp_protocol::limits;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::stdio_pipes;
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Notify;

/// How long calls may still finish once a pipe has closed, so that piped requests get replies.
const GRACE: Duration = Duration::from_secs(1);

pub async fn serve(server: impl ServerHandler) -> anyhow::Result<()> {
    let (input, output) = stdio_pipes();
    // Above the limit on calls, so that one which is too large is told so in our own words.
    let pipes = AsyncRwTransport::new(input, output).with_max_line_length(limits::MESSAGE_BYTES);
    let closed = Arc::new(Notify::new());
    let service = match server.serve(Watched { pipes, closed: closed.clone() }).await {
        Err(
            ServerInitializeError::ConnectionClosed(_)
            | ServerInitializeError::TransportError { .. },
        ) => return Ok(()),
        started => started?,
    };
    let client_gone = async {
        closed.notified().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        stopped = service.waiting() => drop(stopped?),
        () = client_gone => {}
    }
    Ok(())
}

/// Tells when a pipe closes. Left alone, rmcp goes on after a failed write.
struct Watched<T> {
    pipes: T,
    closed: Arc<Notify>,
}

impl<T: Transport<RoleServer, Error = io::Error>> Transport<RoleServer> for Watched<T> {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (sent, closed) = (self.pipes.send(message), self.closed.clone());
        async move { sent.await.inspect_err(|_| closed.notify_one()) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.pipes.receive().await;
        if message.is_none() {
            self.closed.notify_one();
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.pipes.close().await
    }
}
