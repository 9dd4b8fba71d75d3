//! `launch_editor`: starts a project's editor, or ends one that it started.

pub(crate) mod engine;
mod process;
mod quit;
mod search;
mod start;

use std::path::Path;
use std::time::{Duration, Instant};

use godot_mcp_project::Project;
use godot_mcp_protocol::catalog::Tool;
use godot_mcp_protocol::catalog::editor::GetEditorVersion;
use godot_mcp_protocol::catalog::launch::LaunchEditor;
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use crate::handlers::ServerTool;
use crate::link::Link;
use crate::{Session, project};

const DEFAULT_SECONDS: f64 = 120.0;
const MOST_SECONDS: f64 = 600.0;

impl ServerTool for LaunchEditor {
    async fn run(self, session: &Session) -> Result<Output> {
        let link = session.link();
        let deadline = Deadline::after(self.timeout.unwrap_or(DEFAULT_SECONDS))?;
        if self.quit && (self.create || self.headless.is_some()) {
            return Err(Error::argument("quit does not go with create or headless.")
                .hint("Quit first, then launch in a second call."));
        }
        if link.target().pinned.is_some() {
            return Err(Error::new(
                Code::Unsupported,
                "GODOT_MCP_PORT ties this server to a port.",
            )
            .hint("Unset it to use launch_editor, or start and quit that editor yourself."));
        }
        let project = choose_project(link, self.project.as_deref(), &deadline).await?;
        let own_link = link.to(&project);
        let reply = if self.quit {
            quit::run(&project, self.discard, &own_link, &deadline).await?
        } else {
            let reply = start::run(&self, &project, &own_link, &deadline).await?;
            link.switch_to(&project);
            reply
        };
        Ok(Output::new(&reply, Vec::new()))
    }
}

async fn choose_project(link: &Link, named: Option<&str>, deadline: &Deadline) -> Result<Project> {
    // Waits behind this client's earlier calls, and learns of the only editor if there is one.
    ask::<GetEditorVersion>(link, json!({}), deadline).await.ok();
    let named = named.filter(|path| !path.is_empty());
    if named.is_some_and(|path| path.starts_with('~') || path.contains("://")) {
        return Err(Error::new(Code::InvalidPath, "project is not a plain path.")
            .hint("Pass the folder's absolute path."));
    }
    let named = named.map(|path| project::named(Path::new(path)));
    if let Some((named, only)) = named.as_ref().zip(link.target().project.as_ref())
        && named != only
    {
        let message = format!("This server works only on {}.", only.root().display());
        return Err(Error::new(Code::InvalidPath, message)
            .hint("Leave project out, or start the server without --project."));
    }
    named
        .or_else(|| link.project())
        .ok_or_else(|| Error::argument("No project is known.").hint("Pass its folder as project."))
}

async fn ask<T: Tool>(link: &Link, args: Json, deadline: &Deadline) -> Result<Json> {
    let args = args.as_object().cloned().unwrap_or_default();
    let output = link.call(T::spec().name, args, deadline.left(), None).await?;
    Ok(serde_json::from_str(output.json.get()).unwrap_or_default())
}

struct Deadline {
    end: Instant,
    seconds: f64,
}

impl Deadline {
    fn after(seconds: f64) -> Result<Self> {
        if seconds <= 0.0 || seconds > MOST_SECONDS {
            return Err(Error::argument(format!("timeout is {seconds}."))
                .hint(format!("Pass more than 0 and at most {MOST_SECONDS} seconds.")));
        }
        Ok(Self { end: Instant::now() + Duration::from_secs_f64(seconds), seconds })
    }

    fn left(&self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    /// Waits a moment, or fails if the time is up. `awaited` completes "The editor did not ...".
    async fn pause(&self, awaited: &str) -> Result<()> {
        if self.left().is_zero() {
            let message =
                format!("The editor did not {awaited} within {:.0} seconds.", self.seconds);
            return Err(Error::new(Code::Timeout, message)
                .hint("It is still running. Call again to go on waiting."));
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
        Ok(())
    }
}
