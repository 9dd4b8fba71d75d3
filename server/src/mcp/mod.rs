//! Offers a [`Session`] to an MCP client.

mod incoming;
mod instructions;
mod prompts;
mod resources;
mod stdio;

use std::convert::Infallible;

use godot_mcp_protocol::catalog::Spec;
use godot_mcp_protocol::wire::{Output, unreadable};
use godot_mcp_protocol::{Code, Error, Json, Object, VERSION, json};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, Implementation, ListPromptsResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use self::incoming::LongArguments;
use crate::link::Progress;
use crate::{Session, guidance};

/// Serves on stdin and stdout until the client goes. Needs a current-thread runtime: that starts
/// handlers in the order of their requests, which is what keeps pipelined calls in order.
pub async fn serve(session: Session) -> anyhow::Result<()> {
    let is_pretty = std::env::var_os("GODOT_MCP_PRETTY").is_some_and(|value| value == "1");
    let instructions = instructions::of(&session);
    stdio::serve(Server { session, is_pretty, instructions }).await
}

struct Server {
    session: Session,
    is_pretty: bool,
    instructions: String,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let offered = ServerCapabilities::builder().enable_prompts().enable_resources();
        ServerConfig::new(offered.enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), VERSION))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            self.session.tools().map(|spec| listing(spec, self.session.is_read_only())).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.introduce(&context);
        let call = async {
            match context.extensions.get::<Error>() {
                Some(fault) => Err(fault.clone()),
                None => {
                    let (progress, messages) = mpsc::unbounded_channel();
                    let args = request.arguments.unwrap_or_default();
                    let call = async {
                        match context.extensions.get::<LongArguments>() {
                            Some(long) => {
                                answer_long(&self.session, &request.name, &long.0, progress).await
                            }
                            None => {
                                answer(&self.session, &request.name, args, Some(progress)).await
                            }
                        }
                    };
                    tokio::select! {
                        biased;
                        never = forward_progress(messages, &context) => match never {},
                        outcome = call => outcome,
                    }
                }
            }
        };
        let outcome = context.ct.run_until_cancelled(call).await;
        let cancelled = || Err(Error::new(Code::Cancelled, "The call was cancelled."));
        let result = match outcome.unwrap_or_else(cancelled) {
            Ok(output) => CallToolResult::success(self.content(output)),
            Err(mut error) => {
                error.hint = error.hint.take().map(|hint| self.session.with_way_to_tools(hint));
                let output = Output::new(&json!({"error": error}), Vec::new());
                CallToolResult::error(self.content(output))
            }
        };
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list(&self.session)))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.introduce(&context);
        Ok(prompts::get(&self.session, &request.name).await.map_err(refusal)?.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::list(&self.session)))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.introduce(&context);
        Ok(resources::read(&self.session, &request.uri).await.map_err(refusal)?.into())
    }
}

/// Runs a tool for a model, which pays for each byte of the reply.
async fn answer(
    session: &Session,
    tool: &str,
    args: Object,
    progress: Option<Progress>,
) -> Result<Output, Error> {
    let call = session.admit(tool, args)?;
    let has_own_limit = guidance::names_a_limit(&call.args);
    let output = session.run(call, progress).await?;
    Ok(if has_own_limit { output } else { guidance::shorten(session, output) })
}

async fn answer_long(
    session: &Session,
    tool: &str,
    args: &RawValue,
    progress: Progress,
) -> Result<Output, Error> {
    let Some(spec) = session.takes_unread(tool) else {
        let args = serde_json::from_str(args.get()).map_err(unreadable)?;
        return answer(session, tool, args, Some(progress)).await;
    };
    Ok(guidance::shorten(session, session.forward(spec, args, Some(progress)).await?))
}

/// Prompts and resources have no result that can hold an error.
fn refusal(error: Error) -> ErrorData {
    let (message, data) = (error.to_string(), Some(json!({"code": error.code})));
    match error.code {
        Code::FileNotFound => ErrorData::resource_not_found(message, data),
        Code::NotFound | Code::UnknownTool => ErrorData::invalid_params(message, data),
        _ => ErrorData::internal_error(message, data),
    }
}

/// Stages have no known total, so the number only counts the messages.
async fn forward_progress(
    mut messages: mpsc::UnboundedReceiver<String>,
    context: &RequestContext<RoleServer>,
) -> Infallible {
    let (token, mut count) = (context.meta.get_progress_token(), 0.0);
    while let Some(token) = &token
        && let Some(message) = messages.recv().await
    {
        count += 1.0;
        let notice = ProgressNotificationParam::new(token.clone(), count).with_message(message);
        context.peer.notify_progress(notice).await.ok();
    }
    std::future::pending().await
}

impl Server {
    fn introduce(&self, context: &RequestContext<RoleServer>) {
        let client = || context.client_info().map_or("unnamed".into(), |client| client.name);
        self.session.link().introduce(client);
    }

    fn content(&self, Output { json, images }: Output) -> Vec<ContentBlock> {
        let parsed = self.is_pretty.then(|| serde_json::from_str::<Json>(json.get()));
        let text = match parsed {
            Some(Ok(json)) => format!("{json:#}"),
            _ => Box::<str>::from(json).into(),
        };
        let images = images.into_iter().map(|it| ContentBlock::image(it.data, it.mime_type));
        [ContentBlock::text(text)].into_iter().chain(images).collect()
    }
}

fn listing(spec: &'static Spec, is_read_only: bool) -> Tool {
    let schema = spec.schema().as_object().cloned().unwrap_or_default();
    let hints = ToolAnnotations::new()
        .read_only(is_read_only || spec.is_read_only())
        .destructive(!is_read_only && spec.is_destructive());
    Tool::new(spec.name, spec.description(), schema).with_title(spec.title).with_annotations(hints)
}
