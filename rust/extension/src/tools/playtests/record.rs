//! Builds a list of events by hand, one call at a time.

use std::cell::RefCell;
use std::collections::HashMap;

use godot_mcp_protocol::catalog::playtests::{RecordAction, RecordTest};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object, Result, json};

use crate::editor::Cx;
use crate::game::Timeline;
use crate::tools::EditorTool;
use crate::tools::tests::ticks_per_second;

thread_local! {
    /// By client: the name and the events of the test that it is building.
    static RECORDINGS: RefCell<HashMap<u64, (String, Vec<Object>)>> = RefCell::default();
}

impl EditorTool for RecordTest {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let idle = || {
            Error::new(Code::NotFound, "No test is being recorded.").hint("Use action start first.")
        };
        let client = cx.client().identity();
        RECORDINGS.with_borrow_mut(|all| match self.action {
            RecordAction::Start => {
                let name = self.test_name.unwrap_or_else(|| "unnamed_test".into());
                all.insert(client, (name.clone(), Vec::new()));
                let message = "Add events with add_event, then stop.";
                Ok(json!({"status": "recording", "test_name": name, "message": message}))
            }
            RecordAction::AddEvent => {
                let (_, events) = all.get_mut(&client).ok_or_else(idle)?;
                let event = self.event.unwrap_or_default();
                Timeline::new(ticks_per_second() as f64).add(&event, |_| Ok(()))?;
                events.push(event);
                Ok(json!({"status": "event_added", "event_count": events.len()}))
            }
            RecordAction::Stop => {
                let (name, events) = all.remove(&client).ok_or_else(idle)?;
                let count = events.len();
                Ok(json!({"status": "stopped", "test_name": name, "event_count": count, "events": events}))
            }
            RecordAction::Status => {
                let own = all.get(&client);
                let count = own.map_or(0, |(_, events)| events.len());
                Ok(json!({"recording": own.is_some(), "event_count": count})
                    .with("test_name", own.map(|(name, _)| name.as_str())))
            }
        })
    }
}
