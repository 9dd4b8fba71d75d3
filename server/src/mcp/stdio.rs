//! Runs a server on stdin and stdout, and ends it when either closes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use tokio::io::Empty;
use tokio::sync::Notify;

use super::incoming::{Incoming, Reader};

/// How long calls may still finish once a pipe has closed, so that piped requests get replies.
const GRACE: Duration = Duration::from_secs(1);

pub async fn serve(server: impl ServerHandler) -> anyhow::Result<()> {
    let (input, output) = stdio_pipes();
    let output = AsyncRwTransport::new(tokio::io::empty(), output);
    let closed = Arc::new(Notify::new());
    let pipes = Pipes { input: Reader::new(input), output, closed: closed.clone() };
    let service = match server.serve(pipes).await {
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
struct Pipes {
    input: Reader<StdioReader>,
    output: AsyncRwTransport<RoleServer, Empty, StdioWriter>,
    closed: Arc<Notify>,
}

impl Transport<RoleServer> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (sent, closed) = (self.output.send(message), self.closed.clone());
        async move { sent.await.inspect_err(|_| closed.notify_one()) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(incoming) = self.input.next().await {
            match incoming {
                Incoming::Message(message) => return Some(message),
                Incoming::Invalid(refusal) => drop(tokio::spawn(self.send(refusal))),
            }
        }
        self.closed.notify_one();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}
