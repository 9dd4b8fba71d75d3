//! The editor's debugger sessions. A break blocks a game's agent, so only they can tell of it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::{EditorDebuggerPlugin, EditorDebuggerSession, EditorPlugin};
use godot::prelude::*;
use godot_mcp_protocol::wire::DEBUGGER_CAPTURE;

use super::{host, interface};
use crate::bridge::games;
use crate::dispatch::frames_until;
use crate::engine::Subscription;

pub struct Debugger {
    owner: Gd<EditorPlugin>,
    plugin: Gd<EditorDebuggerPlugin>,
    /// By session.
    watched: RefCell<Vec<Watched>>,
    /// Those that tools have set, by script and line.
    pub breakpoints: RefCell<BTreeSet<(String, u32)>>,
}

struct Watched {
    has_new_break: Rc<Cell<bool>>,
    _breaks: Subscription,
}

impl Debugger {
    pub fn new(owner: &Gd<EditorPlugin>) -> Self {
        let (mut owner, plugin) = (owner.clone(), EditorDebuggerPlugin::new_gd());
        owner.add_debugger_plugin(&plugin);
        Self { owner, plugin, watched: RefCell::default(), breakpoints: RefCell::default() }
    }

    fn sessions(&self) -> Vec<Gd<EditorDebuggerSession>> {
        self.plugin.clone().get_sessions().iter_shared().map(|session| session.to()).collect()
    }

    /// Asks each game that has stopped since the last frame to say where.
    pub fn follow_breaks(&self) {
        if games::running().is_empty() {
            return;
        }
        let mut watched = self.watched.borrow_mut();
        for (index, mut session) in self.sessions().into_iter().enumerate() {
            if index == watched.len() {
                let has_new_break = Rc::new(Cell::new(true));
                let flag = has_new_break.clone();
                let breaks = Subscription::new(&session, "breaked", move |_| flag.set(true));
                watched.push(Watched { has_new_break, _breaks: breaks });
            }
            if watched[index].has_new_break.take() && session.is_breaked() {
                ask(&mut session, index, "halted");
            }
        }
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        if self.owner.is_instance_valid() {
            self.owner.remove_debugger_plugin(&self.plugin);
        }
    }
}

pub fn with_breakpoints<T: Default>(work: impl FnOnce(&mut BTreeSet<(String, u32)>) -> T) -> T {
    host().map(|host| work(&mut host.debugger.breakpoints.borrow_mut())).unwrap_or_default()
}

/// The sessions that have a game, with their numbers.
pub fn active_sessions() -> Vec<(usize, Gd<EditorDebuggerSession>)> {
    let sessions = host().map(|host| host.debugger.sessions()).unwrap_or_default();
    sessions.into_iter().enumerate().filter(|(_, session)| session.clone().is_active()).collect()
}

/// Sends a game's agent a message that it gets even at a break.
pub fn ask(session: &mut Gd<EditorDebuggerSession>, number: usize, question: &str) {
    let message = format!("{DEBUGGER_CAPTURE}:{question}");
    session.send_message_ex(&message).data(&varray![number as i32]).done();
}

/// Keeps the editor's debugger polling until `condition` holds, or a game has had time enough.
pub async fn patiently(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(5);
    frames_until(|| condition() || Instant::now() > deadline).await;
}

/// A game can take calls before the editor has accepted its debugger's connection.
pub async fn await_session() {
    patiently(|| !active_sessions().is_empty() || !interface().is_playing_scene()).await;
}
