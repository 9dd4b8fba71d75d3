//! Editors that `launch_editor` started.

use std::fs;

use godot_mcp_e2e::Sandbox;
use godot_mcp_e2e::process::{is_running, kill};

use super::{Json, assert_lacks};

/// Ends the editors that a failed test leaves behind, since they are nobody's children.
pub struct Sweeper<'a>(pub &'a Sandbox);

impl Drop for Sweeper<'_> {
    fn drop(&mut self) {
        self.0.instances().into_iter().filter_map(|editor| editor.pid).for_each(kill);
    }
}

/// The editor of that `launch_editor` reply has ended, and has logged no fault.
#[track_caller]
pub fn assert_ended_cleanly(launched: &Json) {
    assert!(!is_running(launched["pid"].as_u64().unwrap() as u32));
    let log = fs::read_to_string(launched["log"].as_str().unwrap()).unwrap();
    ["ERROR", "leaked", "crashed"].into_iter().for_each(|fault| assert_lacks(&log, fault));
}
