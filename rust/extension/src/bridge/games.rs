//! The connections of running games: their presence and their messages.

use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::StreamExt;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::wire::GameNotice;
use tokio_tungstenite::tungstenite::Message;

use super::Shared;
use super::accept::Socket;
use crate::dispatch::Event;
use crate::log::log;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Booting,
    Running,
    Ended,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub pid: u32,
    pub phase: Phase,
}

/// The games of the latest launch, ended ones included.
pub fn games() -> MutexGuard<'static, Vec<Game>> {
    static GAMES: Mutex<Vec<Game>> = Mutex::new(Vec::new());
    GAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) async fn serve(socket: &mut Socket, shared: &Shared) {
    let mut own_pid = None;
    let enter = |pid: Option<u32>, phase: Phase| {
        games().iter_mut().filter(|game| Some(game.pid) == pid).for_each(|game| game.phase = phase);
        shared.inbox.send(Event::Wake);
    };
    let reading = async {
        while let Some(Ok(message)) = socket.next().await {
            let Message::Text(text) = message else { continue };
            match serde_json::from_str(&text) {
                Ok(GameNotice::Booted { pid }) => {
                    own_pid = Some(pid);
                    games().push(Game { pid, phase: Phase::Booting });
                }
                Ok(GameNotice::Started) => enter(own_pid, Phase::Running),
                Ok(GameNotice::Log(entry)) => log().push(LogSource::Game, entry),
                Err(_) => {}
            }
        }
    };
    tokio::select! {
        () = reading => {}
        () = shared.closed() => {}
    }
    enter(own_pid, Phase::Ended);
}
