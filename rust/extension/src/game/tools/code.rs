//! Runs the caller's GDScript in the game.

use godot_mcp_protocol::catalog::runtime::EvalInGame;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Json, Result, args, json};

use super::{Cx, GameTool, take_errors, with_errors};
use crate::game::{World, clock};
use crate::snippet::Run;

impl GameTool for EvalInGame {
    const INTERVENES: bool = true;

    async fn run(self, _: &mut Cx) -> Result<Json> {
        let (earlier, start) = (take_errors(), clock::frame());
        let encode = |result: &_| World::game().codec().result(result);
        let run =
            async { clock::run_during(Run::start(&self.code, self.timeout)?.finish(encode)).await };
        let (outcome, ran) = (run.await, clock::frame() - start);
        if outcome.is_err() || ran == 0 {
            // The outcome holds them, in the caller's line numbers.
            take_errors();
        }
        let mut fields = args::into_fields(with_errors(outcome, "earlier_errors", earlier)?);
        fields.retain(|key, value| key != "output" || *value != json!([]));
        Ok(Json::Object(fields).with("frames", (ran > 0).then_some(ran)))
    }
}
