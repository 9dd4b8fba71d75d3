//! Runs many tools within one edit.

use godot_mcp_protocol::catalog::editor::Batch;
use godot_mcp_protocol::limits::BATCH_CALLS;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{EditorTool, invoke};
use crate::dispatch::checked;
use crate::editor::Cx;

impl EditorTool for Batch {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let count = self.calls.len();
        if count > BATCH_CALLS {
            let message = format!("A batch takes {BATCH_CALLS} calls, not {count}.");
            return Err(Error::new(Code::TooLarge, message).hint("Split it."));
        }
        // All are checked before any runs.
        let mut steps = Vec::with_capacity(count);
        for (index, call) in self.calls.into_iter().enumerate() {
            let step =
                checked(&call.tool, call.args).and_then(|(spec, args)| match spec.batchable {
                    true => Ok((spec, args)),
                    false => {
                        Err(Error::argument("It cannot be rolled back, so it cannot be batched.")
                            .hint("Call it on its own."))
                    }
                });
            steps.push(step.map_err(|error| at_step(error, index, &call.tool))?);
        }

        cx.in_batch = true;
        let default_scene = cx.named_scene.take();
        let (mut results, mut budget) = (Vec::new(), Budget::share(1));
        let mut scenes: Vec<Json> = Vec::new();
        let mut omitted = 0;
        for (index, (spec, args)) in steps.into_iter().enumerate() {
            cx.named_scene.clone_from(&default_scene);
            let mut reply =
                invoke(cx, spec, args).await.map_err(|error| at_step(error, index, spec.name))?;
            // Said once for the whole batch.
            let scene = reply.as_object_mut().and_then(|fields| fields.shift_remove("scene"));
            scenes.extend(scene.filter(|scene| !scenes.contains(scene)));
            if !budget.is_spent() {
                budget.spend(&reply);
                results.push(reply);
            } else if spec.is_read_only()
                || ["diagnostics", "warnings"].iter().any(|key| reply.get(key).is_some())
            {
                results.push(reply.with("step", index));
            } else {
                omitted += 1;
            }
        }
        let note = (omitted > 0)
            .then(|| format!("All {count} calls ran. {omitted} plain successes are left out."));
        let reply = json!({"results": results}).with("note", note);
        Ok(if scenes.len() == 1 {
            reply.with("scene", scenes.pop())
        } else {
            reply.with("scenes", scenes)
        })
    }
}

fn at_step(error: Error, index: usize, tool: &str) -> Error {
    let tool = format!("{tool:.100}");
    error
        .within(format!("Step {index} ({tool}) failed, and nothing was changed"))
        .detail("step", index)
        .detail("tool", tool)
}
