//! The handlers of the tools that run in the editor, and the one path by which they are called.

mod across;
mod assets;
mod authoring;
mod autoload;
mod backups;
mod batch;
mod branch;
mod code;
mod compare;
mod debug;
mod editor;
mod export;
mod files;
mod history;
mod input_map;
mod layout;
mod links;
mod log;
mod material;
mod node;
mod play;
mod playtests;
mod presets;
mod profile;
mod project;
mod properties;
mod refactor;
mod relay;
mod resource;
mod scaffold;
mod scene;
mod screenshot;
mod script;
mod shader;
mod shader_ports;
mod tests;
mod theme;
mod tile_data;
mod tile_info;
mod tile_layer;
mod tiles;
mod tileset;
mod tree;
mod view;
mod visual_shader;

use std::collections::HashMap;
use std::sync::LazyLock;

use futures_util::future::LocalBoxFuture;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::catalog::{self, Place, Register, Spec, Tool, place};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::wire::{Output, unreadable};
use godot_mcp_protocol::{Error, Json, Object, Result, args};

use crate::bridge::activity::activity;
use crate::bridge::switches;
use crate::dispatch::{Hold, Ticket, Work, checked, drop_later, engine_errors, off_main_thread};
use crate::editor::{Cx, flush_log, index, open_dialog, outside};

/// Implemented by each tool's parameter struct. The catalog finds the implementation by itself.
trait EditorTool: Tool {
    /// Whether batches hold it by the thousand. Arguments that need no repair are then read
    /// straight from their text. It must have no parameter with fields of its own to check.
    const IS_BULK: bool = false;

    fn parse(args: Object) -> Result<Self> {
        args::parse(args)
    }

    async fn run(self, cx: &mut Cx) -> Result<Json>;
}

type Handler = for<'a> fn(&'a mut Cx, Object) -> LocalBoxFuture<'a, Result<Json>>;

/// `None` if the text is not the tool's parameters as they stand.
type TextHandler = for<'a> fn(&'a mut Cx, &str) -> Option<LocalBoxFuture<'a, Result<Json>>>;

#[derive(Default)]
struct Handlers(HashMap<&'static str, Handler>, Vec<Bulk>);

struct Bulk {
    tool: &'static str,
    parameters: Vec<&'static str>,
    handler: TextHandler,
}

static HANDLERS: LazyLock<Handlers> = LazyLock::new(|| {
    let mut handlers = Handlers::default();
    catalog::register(&mut handlers);
    handlers
});

impl<T: EditorTool> Register<T, place::Editor> for Handlers {
    fn register(&mut self) {
        if const { T::IS_BULK } {
            let declared = T::spec().schema()["properties"].as_object().into_iter().flatten();
            let names = declared.map(|(name, _)| name.as_str());
            self.1.push(Bulk {
                tool: T::spec().name,
                parameters: names.filter(|name| *name != "scene").collect(),
                handler: |cx, text| Some(Box::pin(serde_json::from_str::<T>(text).ok()?.run(cx))),
            });
        }
        self.0.insert(T::spec().name, |cx, args| Box::pin(async { T::parse(args)?.run(cx).await }));
    }
}

impl<T: EditorTool> Register<T, place::Scene> for Handlers {
    fn register(&mut self) {
        Register::<T, place::Editor>::register(self);
    }
}

impl<T: Tool> Register<T, place::Project> for Handlers {
    fn register(&mut self) {
        self.0.insert(T::spec().name, |cx, args| Box::pin(run_on_worker(cx, T::spec(), args)));
    }
}

impl<T: Tool> Register<T, place::Server> for Handlers {
    fn register(&mut self) {
        self.0.insert(T::spec().name, |_, _| {
            let message = format!("{} runs in the godot-mcp server.", T::spec().name);
            Box::pin(async { Err(Error::argument(message).hint("Call it through godot-mcp.")) })
        });
    }
}

async fn run_on_worker(cx: &mut Cx, spec: &'static Spec, args: Object) -> Result<Json> {
    if spec.name == catalog::insight::CheckProject::spec().name {
        // The engine that compiles reads the list of classes and the imports that a scan leaves.
        crate::editor::files::rescan().await;
    }
    let project = if spec.is_indexed { index::seen(cx).await? } else { index::unseen() };
    let (project, _wanted) = project.cancellable();
    cx.release(Hold::Caller);
    off_main_thread(move || godot_mcp_project::tools::run(&project, spec, args)).await?
}

/// Runs one call from a client as one edit.
pub fn run(ticket: Ticket, tool: String, mut args: Object) -> Work {
    Box::pin(async move {
        let calls_as_text = batch::take_text(&tool, &mut args);
        let (spec, args) = checked(&tool, args)?;
        activity().call = Some((spec.name, ticket.client().name().to_owned()));
        outside::take_in().await;
        flush_log();
        let mut cx = Cx::new(ticket.clone(), spec.is_read_only());
        cx.calls_as_text = calls_as_text;
        let chosen_before = cx.chosen_scene();
        chosen_before.iter().for_each(|scene| ticket.note_scene(scene));
        let limit = spec.time_limit(&args);
        let handler = async {
            let reply = invoke(&mut cx, spec, args).await?;
            let reply = complete(spec, reply, cx.edit.take_remarks());
            let reply = reply.with("scene", cx.touched_scene.take().as_deref());
            let reply = cx.edit.warn(reply, ticket.client().identity());
            cx.edit.prepare_commit().await.map(|()| reply)
        };
        let outcome = ticket.guard(limit, handler).await.map_err(|error| match cx.step {
            Some((index, tool)) => batch::at_step(error, index, tool),
            None => error,
        });

        let edit = std::mem::take(&mut cx.edit);
        let outcome = match outcome {
            Ok(reply) => {
                edit.commit(&format!("MCP: {}", spec.title), ticket.client()).await.map(|()| reply)
            }
            Err(error) if !edit.has_changes() && !cx.in_batch => Err(error),
            Err(error) => {
                edit.roll_back().await;
                cx.choose_scene(chosen_before);
                Err(error)
            }
        };
        if !spec.is_read_only() {
            cx.forget_closed_scene();
            index::forget_unsaved_scenes();
        }
        flush_log();
        let reply = engine_errors(outcome, cx.log_cursor, LogSource::Editor);
        let reply = match open_dialog() {
            Some(title) => reply
                .map_err(|error| error.detail("open_dialog", &*title))?
                .with("open_dialog", title),
            None => reply?,
        };
        let output = Output::new(&reply, std::mem::take(&mut cx.images));
        drop_later(reply);
        Ok(output)
    })
}

/// Runs one tool within the call's edit.
async fn invoke(cx: &mut Cx, spec: &'static Spec, mut args: Object) -> Result<Json> {
    switches::admit(spec, &args)?;
    // A scan, since most calls name none and a batch makes thousands.
    if spec.place == Place::Scene
        && args.keys().any(|key| key == "scene")
        && let Some(Json::String(scene)) = args.shift_remove("scene")
    {
        cx.named_scene = Some(scene);
    }
    let reply = HANDLERS.0[spec.name](cx, args).await?;
    if cx.in_batch && crate::edit::has_stale_tabs() {
        crate::edit::settle().await?;
    }
    Ok(reply)
}

/// As [`invoke`], for arguments that are still text.
async fn invoke_with_text(cx: &mut Cx, spec: &'static Spec, text: &str) -> Result<Json> {
    if let Some(bulk) = HANDLERS.1.iter().find(|bulk| bulk.tool == spec.name)
        && batch::has_only_keys(text, &bulk.parameters)
        && let Some(work) = (bulk.handler)(cx, text)
    {
        switches::admit(spec, &Object::new())?;
        return work.await;
    }
    let args = serde_json::from_str(text).map_err(unreadable)?;
    invoke(cx, spec, args::repair(spec.schema(), args)?).await
}

/// Adds the fields that all replies share.
fn complete(spec: &Spec, mut reply: Json, remarks: Object) -> Json {
    if let Json::Object(fields) = &mut reply {
        if !spec.is_read_only() && !fields.contains_key("success") {
            fields.shift_insert(0, "success".into(), true.into());
        }
        fields.extend(remarks);
    }
    reply
}

/// The one of two alternative arguments that was given.
fn either<T>(names: [&str; 2], first: Option<T>, second: Option<T>) -> Result<T> {
    let [a, b] = names;
    first.xor(second).ok_or_else(|| {
        Error::argument(format!("Exactly one of {a} and {b} is needed."))
            .hint(format!("Pass {a} or {b}."))
    })
}
