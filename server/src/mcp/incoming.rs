//! Reads the client's messages. rmcp's own reader passes over a line that it cannot parse, such as
//! one with half a surrogate pair, and the client would wait for its reply for ever.

use std::borrow::Cow;
use std::collections::HashMap;

use godot_mcp_protocol::wire::unreadable;
use godot_mcp_protocol::{Error, Json, Object, json, limits};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonRpcRequest,
    ServerJsonRpcMessage,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::link;

/// Far above the limit on calls, since a refusal needs the id, which may come last.
const LINE_BYTES: usize = 16 * limits::REQUEST_BYTES;

pub enum Incoming {
    /// A call whose arguments were unusable carries an [`Error`] among its extensions.
    Message(ClientJsonRpcMessage),
    Invalid(ServerJsonRpcMessage),
}

pub struct Reader<R> {
    input: BufReader<R>,
    line: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Reader<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::with_capacity(64 * 1024, input), line: Vec::new() }
    }

    /// Loses nothing when cancelled. Input that never ends its line counts as closed.
    pub async fn next(&mut self) -> Option<Incoming> {
        loop {
            let room = (LINE_BYTES - self.line.len()) as u64;
            (&mut self.input).take(room).read_until(b'\n', &mut self.line).await.ok()?;
            let line = std::mem::take(&mut self.line);
            if line.len() == LINE_BYTES {
                tracing::error!("A message is over {LINE_BYTES} bytes long.");
            }
            if line.is_empty() || line.len() == LINE_BYTES {
                return None;
            }
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !line.is_empty() {
                return Some(parse(line));
            }
        }
    }
}

/// The arguments of a long call, among its extensions. rmcp would copy each value several times.
#[derive(Clone)]
pub struct LongArguments(pub Box<RawValue>);

/// Reads a message as a call, where rmcp would try each kind of request in turn.
fn call(line: &str) -> Option<ClientJsonRpcMessage> {
    let (long, line) = match without_long_arguments(line) {
        Some((arguments, rest)) => (Some(arguments), Cow::Owned(rest)),
        None => (None, Cow::Borrowed(line)),
    };
    let JsonRpcRequest::<CallToolRequest> { id, mut request, .. } =
        serde_json::from_str(&line).ok()?;
    if let Some(long) = long {
        request.extensions.insert(long);
    }
    Some(ClientJsonRpcMessage::request(request.into(), id))
}

fn without_long_arguments(line: &str) -> Option<(LongArguments, String)> {
    const LONG: usize = 2048;
    #[derive(Deserialize)]
    struct Envelope<P> {
        params: P,
    }
    #[derive(Deserialize)]
    struct Parameters<'a> {
        #[serde(borrow)]
        arguments: &'a RawValue,
    }
    let line = Some(line).filter(|line| line.len() > LONG)?;
    let arguments = serde_json::from_str::<Envelope<Parameters>>(line).ok()?.params.arguments;
    let text = Some(arguments.get()).filter(|text| text.starts_with('{'))?;
    let start = text.as_ptr().addr() - line.as_ptr().addr();
    let rest = [&line[..start], "{}", &line[start + text.len()..]].concat();
    Some((LongArguments(arguments.to_owned()), rest))
}

fn parse(line: &[u8]) -> Incoming {
    let parsed = link::check_size(line.len()).and_then(|()| {
        if let Some(call) = str::from_utf8(line).ok().and_then(call) {
            return Ok(call);
        }
        let message = serde_json::from_slice(line).map_err(unreadable)?;
        if is_understood(&message) { Ok(message) } else { Err(unreadable("wrong parameters")) }
    });
    parsed.map_or_else(|fault| salvage(&String::from_utf8_lossy(line), fault), Incoming::Message)
}

/// rmcp takes a `tools/call` of the wrong shape for a method of the client's own.
fn is_understood(message: &ClientJsonRpcMessage) -> bool {
    let ClientJsonRpcMessage::Request(message) = message else { return true };
    !matches!(&message.request, ClientRequest::CustomRequest(it) if it.method == "tools/call")
}

/// Rebuilds a call from the parts of `line` that can be read.
fn salvage(line: &str, fault: Error) -> Incoming {
    let fields =
        |text| serde_json::from_str::<HashMap<String, &RawValue>>(text).unwrap_or_default();
    let value = |raw: Option<&&RawValue>| serde_json::from_str::<Json>(raw?.get()).ok();
    let envelope = fields(line);
    let params = fields(envelope.get("params").map_or("", |raw| raw.get()));
    let id = value(envelope.get("id")).unwrap_or_default();

    let is_readable = line.len() <= limits::REQUEST_BYTES && !line.contains('\u{fffd}');
    let arguments = params.get("arguments").filter(|_| is_readable);
    let arguments: Option<Object> = value(arguments).and_then(|sent| match sent {
        Json::Null => Some(Object::new()),
        Json::String(text) => serde_json::from_str(&text).ok(),
        _ => None,
    });
    let call = json!({
        "jsonrpc": "2.0",
        "id": id,
        "method": value(envelope.get("method")),
        "params": {
            "name": value(params.get("name")),
            "arguments": arguments.as_ref().unwrap_or(&Object::new()),
            "_meta": value(params.get("_meta")).unwrap_or(json!({})),
        },
    });
    match serde_json::from_value(call) {
        Ok(ClientJsonRpcMessage::Request(mut call))
            if matches!(call.request, ClientRequest::CallToolRequest(_)) =>
        {
            if arguments.is_none() {
                call.request.extensions_mut().insert(fault);
            }
            Incoming::Message(ClientJsonRpcMessage::Request(call))
        }
        _ => {
            let error = ErrorData::invalid_request(fault.message, None);
            Incoming::Invalid(ServerJsonRpcMessage::error(error, serde_json::from_value(id).ok()))
        }
    }
}
