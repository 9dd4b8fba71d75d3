//! Calls that keep the editor busy until the file `~/go` exists.

use godot_mcp_e2e::CallId;

use super::{Stage, json};

/// Holds the queue, while the editor's frames go on.
pub fn begin_long_call(t: &Stage) -> CallId {
    begin(t, "\n\tawait get_tree().process_frame", 60)
}

/// Holds the main thread.
pub fn block_the_editor(t: &Stage) -> CallId {
    begin(t, " OS.delay_msec(5)", 100)
}

fn begin(t: &Stage, pause: &str, timeout: u32) -> CallId {
    let code = format!(
        "FileAccess.open('~/begun', FileAccess.WRITE).close()\n\
         while not FileAccess.file_exists('~/go'):{pause}"
    );
    let call = t.client.send("execute_script", t.args(json!({"code": code, "timeout": timeout})));
    t.wait_until("the call to begin", || t.exists("~/begun"));
    call
}
