//! Runs many tools within one edit.

use std::rc::Rc;

use godot_mcp_protocol::catalog::editor::{Batch, BatchCall};
use godot_mcp_protocol::limits::BATCH_CALLS;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Object, Result, args, json};

use super::{EditorTool, complete, invoke};
use crate::dispatch::checked;
use crate::editor::Cx;

/// A longer batch lists only its first few plain successes.
const LISTED_WHOLE: usize = 100;
const LISTED_OF_LONGER: usize = 10;

impl EditorTool for Batch {
    fn parse(mut args: Object) -> Result<Self> {
        let call = |call: Json| {
            let mut step = BatchCall { tool: String::new(), args: Object::new() };
            for value in args::into_fields(call).into_values() {
                match value {
                    Json::String(tool) => step.tool = tool,
                    fields => step.args = args::into_fields(fields),
                }
            }
            step
        };
        Ok(Self { calls: args::take_list(&mut args, "calls").into_iter().map(call).collect() })
    }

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
        let mut scenes: Vec<Rc<str>> = Vec::new();
        let mut omitted = 0;
        for (index, (spec, args)) in steps.into_iter().enumerate() {
            cx.named_scene.clone_from(&default_scene);
            let has_room =
                !budget.is_spent() && (count <= LISTED_WHOLE || index < LISTED_OF_LONGER);
            cx.is_reply_shown = has_room;
            let reply =
                invoke(cx, spec, args).await.map_err(|error| at_step(error, index, spec.name))?;
            // Said once for the whole batch.
            scenes.extend(cx.touched_scene.take().filter(|scene| !scenes.contains(scene)));
            let remarks = cx.edit.take_remarks();
            let tells = |key: &&str| reply.get(key).is_some() || remarks.contains_key(*key);
            if has_room || spec.is_read_only() || ["diagnostics", "warnings"].iter().any(tells) {
                let reply =
                    complete(spec, reply, remarks).with("step", (!has_room).then_some(index));
                budget.spend(&reply);
                results.push(reply);
            } else {
                omitted += 1;
            }
        }
        let mut scenes: Vec<Json> = scenes.iter().map(|scene| Json::from(&**scene)).collect();
        let note = (omitted > 0)
            .then(|| format!("All {count} calls ran. {omitted} plain successes are left out."));
        let mut reply = json!({});
        reply["results"] = results.into();
        let reply = reply.with("note", note);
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
