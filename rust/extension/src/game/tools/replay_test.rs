//! Plays the events that `record_test` built.

use std::ops::ControlFlow;

use godot_mcp_protocol::catalog::playtests::ReplayTest;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Error, Json, Result, json};

use super::{Cx, GameTool};
use crate::game::step::{Stop, advance};
use crate::game::testing::recording::Timeline;
use crate::game::{clock, events};

impl GameTool for ReplayTest {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        if self.events.is_empty() {
            return Err(
                Error::argument("There are no events.").hint("Build some with record_test.")
            );
        }
        let (mut timeline, mut errors) = (Timeline::new(clock::ticks_per_second()), Vec::new());
        for (index, event) in self.events.iter().enumerate() {
            if let Err(error) = timeline.add(event, events::check) {
                errors.push(json!({"index": index, "error": error.to_string()}));
            }
        }
        let (total, replayed) = (self.events.len(), self.events.len() - errors.len());
        let go_on = |_| ControlFlow::<()>::Continue(());
        let (frames, stop) = advance(timeline.frames(), timeline.events, go_on).await?;
        let status = if replayed == total && stop == Stop::Frames { "pass" } else { "partial" };
        let errors = Budget::share(2).take(errors);
        Ok(json!({"status": status, "replayed": replayed, "total": total, "errors": errors})
            .with("frames", frames)
            .with("game_quit", stop == Stop::Quit))
    }
}
