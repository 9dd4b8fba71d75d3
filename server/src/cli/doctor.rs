//! `godot-mcp doctor`: checks each link from Godot to a round trip, and says how to mend it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::ValueEnum;
use godot_mcp_project::Project;
use godot_mcp_protocol::catalog::Tool;
use godot_mcp_protocol::catalog::editor::{GetEditorVersion, GetStatus};
use godot_mcp_protocol::{Code, Json, Object, VERSION, discovery, json, limits};

use crate::launch::engine;
use crate::setup::clients::Client;
use crate::setup::entry::{self, Entry};
use crate::setup::{self, addon, plan};
use crate::{Session, project, status};

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Ok,
    /// Calls work, but something else will not.
    Warn,
    Fail,
}

type Finding = (Verdict, String);

pub fn run(project: Option<PathBuf>, as_json: bool) -> anyhow::Result<ExitCode> {
    let findings = super::block_on(async { examine(&super::session(project)).await })?;
    let is_sound = findings.iter().all(|(_, (verdict, _))| *verdict != Verdict::Fail);
    let checks = findings
        .into_iter()
        .map(|(link, (verdict, text))| json!({"check": link, "status": verdict, "message": text}));
    if as_json {
        super::print(json!({"ok": is_sound, "checks": checks.collect::<Json>()}))?;
    } else {
        for check in checks {
            let [status, link, text] =
                ["status", "check", "message"].map(|key| check[key].as_str().unwrap_or_default());
            super::print(format_args!("{status:<5} {link:<10} {text}"))?;
        }
    }
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn examine(session: &Session) -> Vec<(&'static str, Finding)> {
    // First, since the editor that answers may be what tells which project is meant.
    let (editor, is_connected) = editor(session).await;
    let project = session.link().project();
    let project = project.unwrap_or_else(|| project::named(Path::new(".")));
    let godot = match engine::find(&project).await {
        Ok((godot, version)) => (Verdict::Ok, format!("{version} at {}", godot.display())),
        Err(error) if is_connected => {
            (Verdict::Warn, format!("{error} Only launch_editor, check and test need that."))
        }
        Err(error) => (Verdict::Fail, error.to_string()),
    };
    let mut findings = vec![("godot", godot), ("server", server()), ("home", home())];
    match project::check_exists(&project) {
        Ok(()) => {
            findings.push(("project", (Verdict::Ok, project.root().display().to_string())));
            findings.push(("addon", installed_addon(&project)));
            findings.extend(clients(&project).into_iter().map(|finding| ("client", finding)));
        }
        Err(error) => findings.push(("project", (Verdict::Fail, error.to_string()))),
    }
    findings.extend(editor);
    findings
}

fn server() -> Finding {
    match setup::server().and_then(|server| addon::files(&server).map(|_| server)) {
        Ok(server) => (Verdict::Ok, format!("{VERSION} at {}", server.display())),
        Err(error) => (Verdict::Warn, format!("It cannot install the addon. {error:#}")),
    }
}

fn home() -> Finding {
    let writable = discovery::directory().and_then(|folder| {
        std::fs::create_dir_all(&folder)?;
        tempfile::tempfile_in(&folder).map(|_| folder)
    });
    match writable {
        Ok(folder) => (Verdict::Ok, format!("Editors announce themselves in {}", folder.display())),
        Err(cause) => {
            let fix = "Make it a folder that you can write to, with the same HOME for Godot.";
            (Verdict::Fail, format!("Could not write to ~/.godot-mcp/instances: {cause}. {fix}"))
        }
    }
}

fn installed_addon(project: &Project) -> Finding {
    if let Some(problem) = status::install_problem(project).unwrap_or_else(|e| Some(e.to_string()))
    {
        return (Verdict::Fail, problem);
    }
    let version = addon::version(project).unwrap_or_else(|| "of no version".into());
    if version != VERSION {
        return (Verdict::Fail, status::mismatch(&version, None));
    }
    if plan::install(project).is_ok_and(|changes| changes.count() > 0) {
        let fix = "Run `godot-mcp setup` on the project, then reload it.";
        return (Verdict::Warn, format!("Its files differ from this server's. {fix}"));
    }
    (Verdict::Ok, format!("{version}, installed and enabled"))
}

fn clients(project: &Project) -> Vec<Finding> {
    let entry = Entry { project, name: entry::DEFAULT_NAME, profile: None };
    let examine = |client: &Client| {
        let file = client.file(project).ok()?;
        let place = format!("{} ({})", client.title(), file.display());
        let fix =
            format!("Run `godot-mcp setup --client {}`.", client.to_possible_value()?.get_name());
        let command = match entry.command(*client) {
            Ok(command) => PathBuf::from(command.filter(|command| entry::is_ours(command))?),
            Err(error) => {
                return Some((Verdict::Warn, format!("{place}: mend the file. {error:#}")));
            }
        };
        let shown = command.display();
        Some(if command.is_absolute() && !command.is_file() {
            (Verdict::Fail, format!("{place} starts {shown}, which is gone. {fix}"))
        } else if setup::server().is_ok_and(|server| server != project::canonical(&command)) {
            (Verdict::Warn, format!("{place} starts {shown}, which may be another version. {fix}"))
        } else {
            (Verdict::Ok, place)
        })
    };
    let findings = Vec::from_iter(Client::value_variants().iter().filter_map(examine));
    let none = "None is configured in the usual places. Run `godot-mcp setup --client NAME`.";
    if findings.is_empty() { vec![(Verdict::Warn, none.into())] } else { findings }
}

/// Also gives whether an editor answered.
async fn editor(session: &Session) -> (Vec<(&'static str, Finding)>, bool) {
    let link = session.link();
    let status = session.call(GetStatus::spec().name, Object::new()).await;
    let status = status.ok().and_then(|it| serde_json::from_str::<Json>(it.json.get()).ok());
    let status = status.unwrap_or_default();
    let start = Instant::now();
    let trip = link.call(GetEditorVersion::spec().name, Object::new(), limits::HANDSHAKE, None);
    let trip = match trip.await {
        Ok(_) => (Verdict::Ok, format!("{:.1} ms", start.elapsed().as_secs_f64() * 1e3)),
        Err(error) if error.code == Code::NoEditor => {
            let fix = "In a shell: `godot-mcp call launch_editor`.";
            return (vec![("editor", (Verdict::Fail, format!("{error} {fix}")))], false);
        }
        Err(error) => (Verdict::Fail, error.to_string()),
    };
    let [godot, addon] =
        ["godot_version", "plugin_version"].map(|key| status[key].as_str().unwrap_or_default());
    let mismatch = link.version_problem();
    let mut findings = vec![match &mismatch {
        Some(problem) => ("editor", (Verdict::Fail, problem.clone())),
        None => ("editor", (Verdict::Ok, format!("Godot {godot} with addon {addon}"))),
    }];
    let problems = status["problems"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let problems = problems.filter(|problem| Some(*problem) != mismatch.as_deref());
    findings.extend(problems.map(|problem| ("editor", (Verdict::Warn, problem.to_owned()))));
    for (key, switch) in [("paused", "Pause"), ("read_only", "Read-only")] {
        let text =
            format!("{switch} is on, so calls are refused. Turn it off in the editor's dock.");
        findings.extend((status[key] == true).then_some(("editor", (Verdict::Warn, text))));
    }
    findings.push(("round trip", trip));
    (findings, true)
}
