//! Offers a [`Session`] to an MCP client.

mod incoming;
mod stdio;

use std::convert::Infallible;

use godot_mcp_protocol::catalog::Spec;
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Json, VERSION, json};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::mpsc;

use crate::Session;

const INSTRUCTIONS: &str = "\
Works in the user's running Godot editor. Call get_status first, and whenever something is off. \
Scene tools act on the active tab unless `scene` names a res:// path. \
Node paths are relative to the scene's root, which is `.`. \
Each edit is one undo step; batch makes many edits one step, all or nothing. \
Scene edits stay in memory until save_scene. After play_scene, read get_error_log.";

/// Serves on stdin and stdout until the client goes. Needs a current-thread runtime: that starts
/// handlers in the order of their requests, which is what keeps pipelined calls in order.
pub async fn serve(session: Session) -> anyhow::Result<()> {
    let is_pretty = std::env::var_os("GODOT_MCP_PRETTY").is_some_and(|value| value == "1");
    stdio::serve(Server { session, is_pretty }).await
}

struct Server {
    session: Session,
    is_pretty: bool,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), VERSION))
            .with_instructions(INSTRUCTIONS)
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
        let client = || context.client_info().map_or("unnamed".into(), |client| client.name);
        self.session.link().introduce(client);
        let call = async {
            match context.extensions.get::<Error>() {
                Some(unreadable) => Err(unreadable.clone()),
                None => {
                    let (progress, messages) = mpsc::unbounded_channel();
                    let args = request.arguments.unwrap_or_default();
                    let call = self.session.call_reporting(&request.name, args, Some(progress));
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
            Err(error) => {
                let output = Output::new(&json!({"error": error}), Vec::new());
                CallToolResult::error(self.content(output))
            }
        };
        Ok(result.into())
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
