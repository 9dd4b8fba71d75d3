//! The user's switches over all clients: pause, and read-only.

use std::sync::atomic::{AtomicBool, Ordering};

use godot_mcp_protocol::catalog::editor::{Batch, GetStatus};
use godot_mcp_protocol::catalog::{Spec, Tool};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object, Result};

pub struct Switch {
    pub label: &'static str,
    is_on: AtomicBool,
}

pub static PAUSE: Switch = Switch { label: "Pause", is_on: AtomicBool::new(false) };
pub static READ_ONLY: Switch = Switch { label: "Read-only", is_on: AtomicBool::new(false) };

impl Switch {
    pub fn is_on(&self) -> bool {
        self.is_on.load(Ordering::Relaxed)
    }

    pub fn set(&self, is_on: bool) {
        self.is_on.store(is_on, Ordering::Relaxed);
    }
}

/// Asked when a call arrives, and again as it and each step of a batch begin.
pub fn admit(spec: &Spec, args: &Object) -> Result<()> {
    let (switch, what) = if PAUSE.is_on() && spec.name != GetStatus::spec().name {
        (&PAUSE, "paused all calls")
    } else if READ_ONLY.is_on() && !spec.only_reads(args) && spec.name != Batch::spec().name {
        (&READ_ONLY, "allowed only tools that change nothing and run no code")
    } else {
        return Ok(());
    };
    let message = format!("{} did not run: the user has {what}.", spec.name);
    Err(Error::new(Code::NotAllowed, message).hint(format!(
        "Only the user can switch {} off, in the editor's MCP dock. Ask them, and do not work around it.",
        switch.label
    )))
}

pub fn add_to(status: Json) -> Json {
    status.with("paused", PAUSE.is_on()).with("read_only", READ_ONLY.is_on())
}
