//! Answers the calls that the main thread has not begun in time, and keeps them from ever running.

use godot_mcp_protocol::catalog::Tool;
use godot_mcp_protocol::catalog::editor::GetStatus;
use godot_mcp_protocol::limits::{QUEUE_WAIT, STATUS_WAIT};
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Json, json};

use super::activity::activity;
use super::{Client, switches};
use crate::dispatch::Call;

/// Starts the clock on a call that is about to be queued.
pub(super) fn watch(call: &mut Call) {
    let is_status = call.tool() == GetStatus::spec().name;
    let wait = if is_status { STATUS_WAIT } else { QUEUE_WAIT };
    let claim = call.claim();
    tokio::spawn(async move {
        let Some(responder) = claim.after(wait).await else { return };
        let doing = activity().describe();
        if is_status {
            let clients: Json = Client::connected().iter().map(|client| client.name()).collect();
            let problem = format!("The editor is {doing}. Calls wait until it is done.");
            let status = json!({"clients": clients, "busy": doing, "problems": [problem]});
            return responder.send(Ok(Output::new(&switches::add_to(status), Vec::new())));
        }
        let message = format!(
            "The call did not begin within {} seconds, as the editor is {doing}.",
            wait.as_secs()
        );
        let hint = "It has not run and will not. Call again when get_status no longer says busy.";
        responder.send(Err(Error::new(Code::Timeout, message).hint(hint)));
    });
}
