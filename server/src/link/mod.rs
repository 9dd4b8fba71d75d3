//! The way to the editor: found and dialled on demand, with calls kept in order.

mod connection;
mod dial;
mod target;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use godot_mcp_project::Project;
use godot_mcp_protocol::wire::{self, Output};
use godot_mcp_protocol::{Code, Error, Result, VERSION, limits};
use tokio::sync::{mpsc, oneshot, watch};

pub use dial::Editor;
pub use target::{Endpoint, Target};
pub(crate) use target::{editor_on, is_alive, running};

use crate::status;

pub struct Link {
    commands: mpsc::UnboundedSender<Command>,
    shared: Arc<Shared>,
    editor: watch::Receiver<Option<Editor>>,
    next_id: AtomicU64,
}

struct Shared {
    target: Target,
    client: OnceLock<String>,
    /// The project of the first editor reached, or the last launched. No other is dialled.
    adopted: watch::Sender<Option<Project>>,
}

enum Command {
    Call(Call),
    Cancel(String),
    /// Hang up, so that the next call looks for its editor afresh.
    Leave,
}

struct Call {
    id: String,
    frame: String,
    reply: oneshot::Sender<Result<Output>>,
    progress: Option<Progress>,
}

/// Takes what a long call says that it is doing.
pub type Progress = mpsc::UnboundedSender<String>;

impl Link {
    /// Needs a tokio runtime. Dials nothing before the first call.
    pub fn new(target: Target) -> Self {
        let shared =
            Arc::new(Shared { target, client: OnceLock::new(), adopted: watch::Sender::new(None) });
        let (commands, queue) = mpsc::unbounded_channel();
        let (greeted, editor) = watch::channel(None);
        tokio::spawn(run(shared.clone(), queue, greeted));
        Self { commands, shared, editor, next_id: AtomicU64::new(1) }
    }

    /// Gives the name that editors show for this client. The first one stays.
    pub fn introduce(&self, client: impl FnOnce() -> String) {
        self.shared.client.get_or_init(client);
    }

    /// The project that calls are meant for, if that is known.
    pub fn project(&self) -> Option<Project> {
        self.shared.project()
    }

    pub(crate) fn target(&self) -> &Target {
        &self.shared.target
    }

    /// A second link of the same client, to the editor on `project`.
    pub(crate) fn to(&self, project: &Project) -> Self {
        let link = Self::new(Target { project: Some(project.clone()), ..self.target().clone() });
        self.shared.client.get().inspect(|name| link.introduce(|| name.to_string()));
        link
    }

    /// Sends later calls to the editor on `project`.
    pub(crate) fn switch_to(&self, project: &Project) {
        if self.shared.adopted.send_replace(Some(project.clone())).as_ref() != Some(project) {
            self.send(Command::Leave);
        }
    }

    /// The editor that was last reached.
    pub fn editor(&self) -> Option<Editor> {
        self.editor.borrow().clone()
    }

    /// Calls reach the editor in the order that their futures are first polled. Dropping the
    /// future cancels the call. After [`Code::NoEditor`] the call has certainly not run.
    pub async fn call(
        &self,
        tool: &str,
        args: impl serde::Serialize,
        time_limit: Duration,
        progress: Option<Progress>,
    ) -> Result<Output> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed).to_string();
        let frame = wire::encode_call(&id, tool, args);
        check_size(frame.len())?;

        let (reply, answer) = oneshot::channel();
        self.send(Command::Call(Call { id: id.clone(), frame, reply, progress }));
        let mut unanswered = CancelOnDrop { link: self, id: Some(id) };
        let answer = tokio::time::timeout(time_limit, answer).await.map_err(|_| {
            let seconds = time_limit.as_secs();
            Error::new(Code::Timeout, format!("{tool} did not finish within {seconds} seconds."))
                .hint("It was cancelled. The editor is busy or frozen; look for a dialog in it.")
        })?;
        unanswered.id = None;
        let stopped = |_| Err(Error::new(Code::Internal, "The editor link has stopped."));
        answer.unwrap_or_else(stopped).map_err(|error| self.blame_versions(error))
    }

    /// Another version of the addon may lack a tool or an argument that this server offers.
    fn blame_versions(&self, error: Error) -> Error {
        let is_suspect =
            matches!(error.code, Code::UnknownTool | Code::InvalidArgument | Code::Failed);
        match self.version_problem().filter(|_| is_suspect) {
            Some(problem) => error.detail("version_mismatch", problem),
            None => error,
        }
    }

    /// Which side to update, if the editor last reached is not of this server's version.
    pub(crate) fn version_problem(&self) -> Option<String> {
        let running = self.editor()?.plugin_version;
        (running != VERSION).then(|| status::mismatch(&running, self.project().as_ref()))
    }

    fn send(&self, command: Command) {
        // A command that cannot be queued is dropped, which its caller hears of.
        self.commands.send(command).ok();
    }
}

struct CancelOnDrop<'a> {
    link: &'a Link,
    id: Option<String>,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            self.link.send(Command::Cancel(id));
        }
    }
}

impl Shared {
    fn project(&self) -> Option<Project> {
        self.adopted.borrow().clone().or_else(|| self.target.project())
    }

    async fn connect(&self) -> Result<(dial::Socket, Editor)> {
        let (endpoint, project) = self.target.locate(self.project())?;
        let client = self.client.get().map_or("unnamed", String::as_str);
        let connected = dial::dial(&self.target.host, &endpoint, client).await?;
        self.adopted.send_modify(|adopted| *adopted = adopted.take().or(project));
        tracing::info!("Connected to the editor on port {}.", endpoint.port);
        Ok(connected)
    }
}

async fn run(
    shared: Arc<Shared>,
    mut queue: mpsc::UnboundedReceiver<Command>,
    greeted: watch::Sender<Option<Editor>>,
) {
    while let Some(command) = queue.recv().await {
        let Command::Call(first) = command else { continue };
        match shared.connect().await {
            Ok((socket, editor)) => {
                greeted.send_replace(Some(editor));
                connection::serve(socket, first, &mut queue).await;
            }
            // Calls that waited on this attempt share its failure, or each would wait again.
            Err(error) => {
                let waiting = std::iter::from_fn(|| queue.try_recv().ok());
                for command in [Command::Call(first)].into_iter().chain(waiting) {
                    if let Command::Call(call) = command {
                        call.reply.send(Err(error.clone())).ok();
                    }
                }
            }
        }
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    if bytes <= limits::REQUEST_BYTES {
        return Ok(());
    }
    let message = format!("The call is {bytes} bytes, and the limit is {}.", limits::REQUEST_BYTES);
    Err(Error::new(Code::TooLarge, message).hint("Split it into several calls."))
}

/// Worded so that callers who retry on "not connected" do.
fn no_editor(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::NoEditor, format!("{cause}, so the server is not connected."))
}
