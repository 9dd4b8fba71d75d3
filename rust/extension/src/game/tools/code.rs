//! Runs the caller's GDScript in the game.

use godot_mcp_protocol::catalog::runtime::EvalInGame;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Json, Result};

use super::{Cx, GameTool, take_errors};
use crate::game::{World, clock};
use crate::snippet::Run;

impl GameTool for EvalInGame {
    const INTERVENES: bool = true;

    async fn run(self, _: &mut Cx) -> Result<Json> {
        let (earlier, start) = (take_errors(), clock::frame());
        let run = Run::start(&self.code, self.timeout)?;
        let outcome =
            clock::run_during(run.finish(|result| World::game().codec().result(result))).await;
        let ran = clock::frame() - start;
        if outcome.is_err() || ran == 0 {
            // The outcome holds them, in the caller's line numbers.
            take_errors();
        }
        Ok(outcome?.with("frames", (ran > 0).then_some(ran)).with("earlier_errors", earlier))
    }
}
