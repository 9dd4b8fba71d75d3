//! Runs many tools within one edit.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use godot_mcp_protocol::catalog::editor::{Batch, BatchCall};
use godot_mcp_protocol::catalog::{Spec, Tool};
use godot_mcp_protocol::limits::BATCH_CALLS;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Object, Result, args, json};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{EditorTool, complete, invoke, invoke_with_text};
use crate::dispatch::runnable;
use crate::editor::Cx;

/// A longer batch lists only its first few plain successes.
const LISTED_WHOLE: usize = 100;
const LISTED_OF_LONGER: usize = 10;
/// The fields that make a success more than a plain one.
const TELLING: [&str; 12] = [
    "diagnostics",
    "warnings",
    "skipped",
    "broken",
    "unproved",
    "cleared",
    "disconnected",
    "ends_undo_of",
    "playtests_to_check",
    "unreadable",
    "reloaded",
    "shared_resources",
];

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
        let text = cx.calls_as_text.take();
        let calls = match &text {
            Some(text) => unread(text)?,
            None => read(self),
        };
        let count = calls.len();
        if count > BATCH_CALLS {
            let message = format!("A batch takes {BATCH_CALLS} calls, not {count}.");
            return Err(Error::new(Code::TooLarge, message).hint("Split it."));
        }
        // All that has been read is checked before any runs.
        let mut steps = Vec::with_capacity(count);
        for (index, (tool, args)) in calls.into_iter().enumerate() {
            steps.push(step(&tool, args).map_err(|error| at_step(error, index, &tool))?);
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
            cx.step = Some((index, spec.name));
            let reply = match args {
                Arguments::Read(fields) => invoke(cx, spec, fields).await,
                Arguments::Text(text) => invoke_with_text(cx, spec, text.get()).await,
            }?;
            // Said once for the whole batch.
            scenes.extend(cx.touched_scene.take().filter(|scene| !scenes.contains(scene)));
            let remarks = cx.edit.take_remarks();
            let tells = |fields: &Object| fields.keys().any(|key| TELLING.contains(&&**key));
            let is_plain = !reply.as_object().is_some_and(tells) && !tells(&remarks);
            if has_room || spec.is_read_only() || !is_plain {
                let reply =
                    complete(spec, reply, remarks).with("step", (!has_room).then_some(index));
                budget.spend(&reply);
                results.push(reply);
            } else {
                omitted += 1;
            }
        }
        cx.step = None;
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

/// Those of a long batch stay text until their turn, which spares building thousands at once.
enum Arguments<'a> {
    Read(Object),
    Text(&'a RawValue),
}

type Call<'a> = (Cow<'a, str>, Arguments<'a>);

/// Takes a batch's calls out of its arguments if they are still text.
pub(super) fn take_text(tool: &str, args: &mut Object) -> Option<String> {
    let calls =
        args.get_mut("calls").filter(|calls| calls.is_string() && tool == Batch::spec().name)?;
    serde_json::from_value(std::mem::replace(calls, json!([]))).ok()
}

/// Whether `text` is an object whose keys are all among `known`.
pub(super) fn has_only_keys(text: &str, known: &[&str]) -> bool {
    struct Keys<'a>(&'a [&'a str]);
    impl<'de> Visitor<'de> for Keys<'_> {
        type Value = bool;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> std::result::Result<bool, M::Error> {
            let mut are_known = true;
            while let Some((key, IgnoredAny)) = map.next_entry::<&str, _>()? {
                are_known &= self.0.contains(&key);
            }
            Ok(are_known)
        }
    }
    serde_json::Deserializer::from_str(text).deserialize_map(Keys(known)).unwrap_or(false)
}

fn read<'a>(batch: Batch) -> Vec<Call<'a>> {
    batch.calls.into_iter().map(|call| (call.tool.into(), Arguments::Read(call.args))).collect()
}

fn unread(text: &str) -> Result<Vec<Call<'_>>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Plain<'a> {
        tool: &'a str,
        #[serde(borrow)]
        args: &'a RawValue,
    }
    match serde_json::from_str::<Vec<Plain>>(text) {
        Ok(calls) if calls.iter().all(|call| call.args.get().starts_with('{')) => Ok(calls
            .into_iter()
            .map(|call| (call.tool.into(), Arguments::Text(call.args)))
            .collect()),
        _ => {
            let args = Object::from_iter([("calls".into(), text.into())]);
            Batch::parse(args::repair(Batch::spec().schema(), args)?).map(read)
        }
    }
}

fn step<'a>(tool: &str, args: Arguments<'a>) -> Result<(&'static Spec, Arguments<'a>)> {
    let spec = runnable(tool)?;
    if !spec.batchable {
        return Err(Error::argument("It cannot be rolled back, so it cannot be batched.")
            .hint("Call it on its own."));
    }
    Ok(match args {
        Arguments::Read(fields) => (spec, Arguments::Read(args::repair(spec.schema(), fields)?)),
        text => (spec, text),
    })
}

pub(super) fn at_step(error: Error, index: usize, tool: &str) -> Error {
    let tool = format!("{tool:.100}");
    error
        .within(format!("Step {index} ({tool}) failed, and nothing was changed"))
        .detail("step", index)
        .detail("tool", tool)
}
