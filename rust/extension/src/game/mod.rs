//! The agent inside a game that the editor started. It reports to that editor alone.

mod link;

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::Os;
use godot::prelude::*;
use godot_mcp_protocol::wire::{GAME_VARIABLE, GameLaunch, GameNotice};

use self::link::Link;
use crate::log::Listener;

thread_local! {
    static AGENT: RefCell<Option<Rc<Agent>>> = const { RefCell::new(None) };
}

struct Agent {
    // Declared first, so that it stops before the link is flushed.
    listener: Listener,
    link: Link,
    started: std::cell::OnceCell<()>,
}

/// The entry that `game_boot.gd` calls.
#[derive(GodotClass)]
#[class(init, tool, internal)]
struct GodotMcpGame {}

#[godot_api]
impl GodotMcpGame {
    #[func]
    fn start(&self) {
        let launch = Os::singleton().get_environment(GAME_VARIABLE).to_string();
        // Programs that the game starts have no business with the editor.
        Os::singleton().unset_environment(GAME_VARIABLE);
        let Ok(launch) = serde_json::from_str::<GameLaunch>(&launch) else { return };
        let link = match Link::open(launch) {
            Ok(link) => link,
            Err(error) => return godot_error!("Godot MCP: could not reach the editor: {error}"),
        };
        let sender = link.sender();
        sender.send(GameNotice::Booted { pid: std::process::id() });
        let listener = Listener::new(false, move |entry| sender.send(GameNotice::Log(entry)));
        AGENT.set(Some(Rc::new(Agent { listener, link, started: Default::default() })));
    }
}

pub fn end_of_frame() {
    let Some(agent) = AGENT.with_borrow(Clone::clone) else { return };
    agent.listener.flush();
    agent.started.get_or_init(|| agent.link.sender().send(GameNotice::Started));
}

pub fn stop() {
    if let Some(agent) = AGENT.take() {
        agent.listener.flush();
    }
}
