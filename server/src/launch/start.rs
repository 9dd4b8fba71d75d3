//! Brings a project from nothing, or from files on disk, to an editor that takes calls.

use godot_mcp_project::Project;
use godot_mcp_project::config::{Config, Entry};
use godot_mcp_project::godot::Godot;
use godot_mcp_protocol::catalog::editor::GetStatus;
use godot_mcp_protocol::catalog::launch::LaunchEditor;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::process::Launcher;
use super::{Deadline, ask, engine};
use crate::link::{self, Link};
use crate::setup::plan;
use crate::{project, status};

pub async fn run(
    wanted: &LaunchEditor,
    project: &Project,
    link: &Link,
    deadline: &Deadline,
) -> Result<Json> {
    if !wanted.create {
        project::check_exists(project).map_err(|error| {
            let hint = format!("{} Or pass create.", error.hint.as_deref().unwrap_or_default());
            error.hint(hint)
        })?;
    }
    let mut launcher = Launcher::claim(project, deadline).await?;
    let is_reused = link::editor_on(project).is_some();
    if !is_reused {
        launcher.resume(project)?;
    }
    if wanted.create && !launcher.is_starting() && project::exists(project) {
        let message = format!("A project exists in {}.", project.root().display());
        return Err(Error::new(Code::AlreadyExists, message).hint("Leave create out to open it."));
    }
    let mut reply = json!({"success": true}).with("reused", is_reused);
    if !is_reused && !launcher.is_starting() {
        let (godot, _) = engine::find(project).await?;
        if wanted.create || status::install_problem(project)?.is_some() {
            let notes = plan::install(project).and_then(|changes| changes.apply(project));
            let notes = notes.map_err(|error| {
                error.downcast().unwrap_or_else(|it| Error::new(Code::Failed, format!("{it:#}")))
            })?;
            let done = if wanted.create { "created" } else { "installed_addon" };
            reply = reply.with(done, true).with("notes", notes);
        }
        prepare_cache(project, deadline).await;
        let headless = wanted.headless.unwrap_or_else(|| !has_display());
        launcher
            .spawn(&godot, project, headless)
            .map_err(|cause| Error::io(format!("start {}", godot.display()), cause))?;
    }

    let mut status = await_status(&mut launcher, link, deadline).await?;
    reply["pid"] = link::editor_on(project).and_then(|editor| editor.pid).into();
    for key in ["project_path", "godot_version", "headless", "current_scene", "problems"] {
        reply = reply.with(key, status[key].take());
    }
    let log = (!is_reused).then(|| launcher.log.to_string_lossy());
    Ok(reply
        .with("version_mismatch", link.version_problem())
        .with("log", log)
        .with("note", (!is_reused).then_some("When you are done, call this again with quit=true.")))
}

/// The engine looks up an autoload's uid before its first scan. With no cache of uids yet, the
/// scripts that use that autoload would not compile until the editor's next start.
async fn prepare_cache(project: &Project, deadline: &Deadline) {
    let settings = project::settings(project).unwrap_or_default();
    let is_by_uid = |entry: &Entry| entry.section == "autoload" && entry.value.contains("uid://");
    let is_needed = Config::parse(&settings).is_ok_and(|it| it.entries().iter().any(is_by_uid));
    if is_needed && !project.root().join(".godot/uid_cache.bin").exists() {
        let ((project, _wanted), limit) = (project.cancellable(), deadline.left());
        let import = move || Godot::find(&project)?.import(project.root(), limit);
        // Whatever stops this stops the editor too, whose failure says more.
        drop(tokio::task::spawn_blocking(import).await);
    }
}

/// The editor is busy until its first scan and import are done.
async fn await_status(launcher: &mut Launcher, link: &Link, deadline: &Deadline) -> Result<Json> {
    let mut busy = Json::Null;
    loop {
        match ask::<GetStatus>(link, json!({}), deadline).await {
            Ok(status) if status["busy"].is_null() => return Ok(status),
            Ok(mut status) => busy = status["busy"].take(),
            Err(error) => match error.code {
                Code::Timeout => {}
                Code::NoEditor | Code::Disconnected if launcher.is_starting() => {}
                _ => return Err(error),
            },
        }
        launcher.check()?;
        if let Err(mut error) = deadline.pause("get ready").await {
            error.details.extend((!busy.is_null()).then(|| ("busy".into(), busy)));
            return Err(error.detail("log", launcher.log.to_string_lossy()));
        }
    }
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
