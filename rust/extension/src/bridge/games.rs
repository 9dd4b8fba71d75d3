//! The connections of running games: their presence, their messages, and calls to them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use futures_util::{SinkExt, StreamExt};
use godot_mcp_protocol::catalog::GAME_PID;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::log::Record;
use godot_mcp_protocol::wire::{GameNotice, Halt, Output, Request, ToolCall, ToolResult, encode};
use godot_mcp_protocol::{Code, Error, Json, Object, Result};
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::Message;

use super::Shared;
use super::accept::Socket;
use crate::dispatch::Event;
use crate::log::{log, problems_since};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Booting,
    Running,
    Ended,
}

#[derive(Debug)]
pub struct Game {
    pub pid: u32,
    pub phase: Phase,
    pub halt: Option<Halt>,
    /// Its debugger session in the editor, once it has told.
    pub session: Option<i32>,
    /// How often it has halted or resumed.
    pub turns: u64,
    outbox: mpsc::UnboundedSender<String>,
    /// By call id.
    waiting: HashMap<String, oneshot::Sender<Result<Output>>>,
}

/// The games of the latest launch, ended ones included.
pub fn games() -> MutexGuard<'static, Vec<Game>> {
    static GAMES: Mutex<Vec<Game>> = Mutex::new(Vec::new());
    godot_mcp_project::lock(&GAMES)
}

pub fn with_game<T>(pid: u32, work: impl FnOnce(&mut Game) -> T) -> Option<T> {
    games().iter_mut().rfind(|game| game.pid == pid).map(work)
}

pub fn running() -> Vec<u32> {
    games().iter().filter(|game| game.phase != Phase::Ended).map(|game| game.pid).collect()
}

/// The game that a call's `game_pid` names.
pub fn named_in(args: &Object) -> Option<u32> {
    args.get(GAME_PID)?.as_i64().map(|pid| pid.try_into().unwrap_or(0))
}

/// The game that is `named`, or else the only one.
pub fn choose(named: Option<u32>) -> Result<u32> {
    let running = running();
    let choices = || format!("Pass a {GAME_PID} from {running:?}.");
    match (named, &running[..]) {
        (_, []) => Err(Error::new(Code::NoGame, "No game is running.").hint("Call play_scene.")),
        (None, [only]) => Ok(*only),
        (None, _) => Err(Error::argument("Several games are running.").hint(choices())),
        (Some(pid), _) if running.contains(&pid) => Ok(pid),
        (Some(pid), _) => {
            Err(Error::new(Code::NoGame, format!("No game {pid} is running.")).hint(choices()))
        }
    }
}

/// Runs a tool in a game. Fails as soon as the game ends or halts. Dropping the future cancels.
pub async fn call(pid: u32, tool: &str, mut args: Object) -> Result<Output> {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    args.shift_remove(GAME_PID);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed).to_string();
    let frame = encode(&Request::ToolCall(ToolCall { id: id.clone(), tool: tool.into(), args }));
    let cursor = log().cursor();
    let (reply, answer) = oneshot::channel();
    with_game(pid, |game| match &game.halt {
        Some(halt) => drop(reply.send(Err(halted(halt)))),
        None if game.phase == Phase::Ended => {}
        None => {
            game.waiting.insert(id.clone(), reply);
            let _ = game.outbox.send(frame);
        }
    });
    let _unanswered = CancelOnDrop { pid, id };
    match answer.await {
        Ok(Err(error)) if error.code != Code::Disconnected => Err(error),
        Ok(Ok(output)) => Ok(output),
        _ => {
            let problems = problems_since(cursor, LogSource::Game);
            let errors: Json = problems.iter().take(10).map(Record::to_json).collect();
            let error = Error::new(Code::NoGame, "The game ended during the call.")
                .hint("get_error_log has its last output, and play_scene starts it again.");
            Err(if problems.is_empty() { error } else { error.detail("errors", errors) })
        }
    }
}

struct CancelOnDrop {
    pid: u32,
    id: String,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        with_game(self.pid, |game| game.abandon(&self.id));
    }
}

impl Game {
    fn abandon(&mut self, id: &str) -> Option<oneshot::Sender<Result<Output>>> {
        let reply = self.waiting.remove(id)?;
        let _ = self.outbox.send(encode(&Request::Cancel { id: id.to_owned() }));
        Some(reply)
    }

    fn stop_at(&mut self, halt: Halt) {
        for id in self.waiting.keys().cloned().collect::<Vec<_>>() {
            self.abandon(&id).map(|reply| reply.send(Err(halted(&halt))));
        }
        (self.session, self.turns) = (Some(halt.session), self.turns + 1);
        self.halt = Some(halt);
    }
}

/// What every call gets from a game that the debugger has stopped.
pub fn halted(halt: &Halt) -> Error {
    let cause = halt.error.as_ref().map_or(".".into(), |error| format!(": {error}"));
    let top = halt.stack.first();
    let place = top.map(|top| format!(" at {} line {}", top.file, top.line)).unwrap_or_default();
    let error = Error::new(
        Code::DebuggerBreak,
        format!("The game is stopped in the debugger{place}{cause}"),
    )
    .hint("debug_game shows its variables, and goes on with action continue.");
    let Some(top) = top else { return error };
    error
        .detail("file", top.file.as_str())
        .detail("line", top.line)
        .detail("stack", halt.stack.iter().map(ToString::to_string).collect::<Json>())
}

pub(super) async fn serve(socket: &mut Socket, shared: &Shared) {
    let (outbox, mut outgoing) = mpsc::unbounded_channel();
    let (mut sink, mut stream) = socket.split();
    let mut own_pid = 0;
    let change = |pid: u32, change: &mut dyn FnMut(&mut Game)| {
        with_game(pid, change);
        shared.inbox.send(Event::Wake);
    };
    let reading = async {
        while let Some(Ok(message)) = stream.next().await {
            let Message::Text(text) = message else { continue };
            if let Ok(result) = serde_json::from_str::<ToolResult>(&text) {
                let reply = with_game(own_pid, |game| game.waiting.remove(&result.id));
                reply.flatten().map(|reply| reply.send(result.outcome()));
                continue;
            }
            match serde_json::from_str(&text) {
                Ok(GameNotice::Booted { pid }) => {
                    own_pid = pid;
                    let (outbox, waiting) = (outbox.clone(), HashMap::new());
                    games().push(Game {
                        pid,
                        phase: Phase::Booting,
                        halt: None,
                        session: None,
                        turns: 0,
                        outbox,
                        waiting,
                    });
                }
                Ok(GameNotice::Started) => change(own_pid, &mut |game| game.phase = Phase::Running),
                Ok(GameNotice::Halted(at)) => change(own_pid, &mut |game| game.stop_at(at.clone())),
                Ok(GameNotice::Resumed) => {
                    change(own_pid, &mut |game| (game.halt, game.turns) = (None, game.turns + 1))
                }
                Ok(GameNotice::InStep { session }) => {
                    change(own_pid, &mut |game| game.session = Some(session))
                }
                Ok(GameNotice::Log(entry)) => log().push(LogSource::Game, entry),
                Err(_) => {}
            }
        }
    };
    let writing = async {
        while let Some(text) = outgoing.recv().await {
            // A game that has gone may have left messages that are still to be read.
            let _ = sink.send(Message::text(text)).await;
        }
    };
    tokio::select! {
        () = reading => {}
        () = writing => {}
        () = shared.closed() => {}
    }
    change(own_pid, &mut |game| {
        (game.phase, game.halt) = (Phase::Ended, None);
        game.waiting.clear();
    });
}
