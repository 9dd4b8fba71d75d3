//! Breakpoints and stepping, through the editor's debugger.

use godot::classes::EditorDebuggerSession;
use godot::prelude::*;
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::catalog::runtime::{DebugAction, DebugGame};
use godot_mcp_protocol::log::Frame;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::wire::Halt;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::relay::choose_game;
use crate::bridge::games::{self, Phase, games, with_game};
use crate::dispatch::{Hold, next_frame};
use crate::editor::Cx;
use crate::editor::debugger::{self, await_session, patiently};
use crate::engine::{self, project};
use crate::value::resolve_uid;

impl EditorTool for DebugGame {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        cx.release(Hold::Caller);
        let command = match self.action {
            DebugAction::SetBreakpoint | DebugAction::ClearBreakpoint => {
                change_breakpoints(&self).await?;
                return Ok(json!({"breakpoints": breakpoints()}));
            }
            DebugAction::Status if games::running().is_empty() => {
                return Ok(json!({"state": "no_game"}).with("breakpoints", breakpoints()));
            }
            DebugAction::StepOut if engine::version() < (4, 6) => {
                return Err(Error::new(Code::Unsupported, "step_out needs Godot 4.6.")
                    .hint("Use step_over."));
            }
            DebugAction::Status => None,
            DebugAction::Pause => Some("break"),
            DebugAction::Continue => Some("continue"),
            DebugAction::StepOver => Some("next"),
            DebugAction::StepInto => Some("step"),
            DebugAction::StepOut => Some("out"),
        };
        let pid = choose_game(self.game_pid)?;
        match (command, halt_of(pid).is_some()) {
            (None, _) | (Some("break"), true) => {}
            (Some(command @ "break"), false) | (Some(command), true) => order(pid, command).await?,
            (Some(_), false) => {
                return Err(Error::new(Code::Failed, "The game is not stopped in the debugger.")
                    .hint("Set a breakpoint, or use action pause. resume_game ends a freeze."));
            }
        }
        // A print runs the addon's logger.
        while command.is_some()
            && halt_of(pid).is_some_and(|halt| halt.stack.first().is_some_and(Frame::is_in_addon))
        {
            order(pid, "next").await?;
        }
        let reply = match halt_of(pid) {
            Some(halt) => describe(&halt, self.stack_frame)?,
            None if games::running().contains(&pid) => json!({"state": "running"}),
            None => json!({"state": "no_game"}),
        };
        Ok(reply.with("breakpoints", command.is_none().then(breakpoints)))
    }
}

async fn change_breakpoints(call: &DebugGame) -> Result<()> {
    let resolve = |path: &String| project().readable(&resolve_uid(path)?);
    let script = call.script_path.as_ref().map(resolve).transpose()?;
    let is_set = call.action == DebugAction::SetBreakpoint;
    let changed: Vec<(String, u32)> = match (script, call.line) {
        (Some(script), Some(line)) => {
            if is_set {
                check_line(&TextFile::read(&script)?.text(), line)?;
            }
            vec![(script.to_string(), line)]
        }
        (script, None) if !is_set => debugger::with_breakpoints(|all| {
            let is_meant = |path: &str| script.as_ref().is_none_or(|s| s.as_str() == path);
            all.iter().filter(|(path, _)| is_meant(path)).cloned().collect()
        }),
        _ => {
            return Err(Error::argument("A breakpoint needs a script and a line.")
                .hint("Pass script_path and line."));
        }
    };
    await_session().await;
    for place in changed {
        for (_, mut session) in debugger::active_sessions() {
            // Not `set_breakpoint`, whose row in the editor's list leaks when it is cleared.
            let data = varray![place.0.as_str(), place.1, is_set];
            session.send_message_ex("breakpoint").data(&data).done();
        }
        debugger::with_breakpoints(
            |all| if is_set { all.insert(place) } else { all.remove(&place) },
        );
    }
    get_in_step().await;
    Ok(())
}

fn check_line(source: &str, line: u32) -> Result<()> {
    let text = source.lines().nth((line as usize).wrapping_sub(1)).unwrap_or_default().trim();
    let is_header = ["func ", "static func "].iter().any(|word| text.starts_with(word));
    if text.is_empty() || text.starts_with('#') || (is_header && text.ends_with(':')) {
        return Err(Error::argument(format!(
            "Line {line} holds no statement, so it is never hit."
        ))
        .hint("Choose a line inside a function."));
    }
    Ok(())
}

fn breakpoints() -> Vec<String> {
    debugger::with_breakpoints(|all| all.iter().map(|(path, n)| format!("{path}:{n}")).collect())
}

fn halt_of(pid: u32) -> Option<Halt> {
    with_game(pid, |game| game.halt.clone()).flatten()
}

/// Waits until every game has taken in what its session sent, and has said which that is.
async fn get_in_step() {
    let mut sessions = debugger::active_sessions();
    games().iter_mut().for_each(|game| game.session = None);
    sessions.iter_mut().for_each(|(number, session)| debugger::ask(session, *number, "in_step"));
    let answered = || games().iter().filter(|game| game.session.is_some()).count();
    patiently(|| answered() >= sessions.len().min(games::running().len())).await;
}

async fn session_of(pid: u32) -> Result<Gd<EditorDebuggerSession>> {
    let number = || with_game(pid, |game| game.session).flatten();
    if number().is_none() {
        await_session().await;
        get_in_step().await;
    }
    let mut sessions = debugger::active_sessions().into_iter();
    let found = sessions.find(|(index, _)| Some(*index as i32) == number());
    found.map(|(_, session)| session).ok_or_else(|| {
        Error::new(Code::Unsupported, "This game is not connected to the editor's debugger.")
            .hint("Play it without additional.")
    })
}

/// Gives a debugger command, and waits for the next break or for the end of the frame.
async fn order(pid: u32, command: &str) -> Result<()> {
    let mut session = session_of(pid).await?;
    // The editor asks for the stack and then its variables, and logs errors if those come late.
    for _ in 0..2 {
        get_in_step().await;
        next_frame().await;
    }
    let progress = || with_game(pid, |game| (game.turns, game.phase == Phase::Ended));
    let before = progress();
    session.send_message(command);
    patiently(|| progress() != before).await;
    if progress() == before && !session.is_breaked() {
        with_game(pid, |game| game.halt = None);
    }
    Ok(())
}

fn describe(halt: &Halt, frame: usize) -> Result<Json> {
    let mut reply = json!({"state": "break"}).with("error", halt.error.clone());
    if halt.stack.is_empty() {
        return Ok(reply.with("note", "No script is running at this moment."));
    }
    let (place, variables) =
        halt.stack.get(frame).zip(halt.variables.get(frame)).ok_or_else(|| {
            Error::argument(format!("The stack has no frame {frame}."))
                .hint(format!("Use 0 to {}.", halt.variables.len() - 1))
        })?;
    reply = reply.with("file", place.file.as_str()).with("line", place.line);
    Ok(reply
        .with("stack", halt.stack.iter().map(Frame::to_string).collect::<Json>())
        .with("locals", variables["locals"].clone())
        .with("members", variables["members"].clone()))
}
