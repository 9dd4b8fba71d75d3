//! A raw MCP client over stdio, for any server command.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt::Display;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::calls::Recorder;
use crate::log::Log;
use crate::process::{PATIENCE, Process, wait_for};
use crate::{Json, json};

/// A call that was sent and not yet received.
#[derive(Debug)]
pub struct CallId {
    id: u64,
    tool: String,
    args: String,
    sent: Instant,
}

#[derive(Debug)]
pub struct Reply {
    /// The first text item, parsed, or as a string where it is not JSON.
    pub json: Json,
    /// The bytes of each image item.
    pub images: Vec<Vec<u8>>,
    /// From writing the request to having parsed the response, whose text a client only passes on.
    pub took: Duration,
}

/// A parsed message, and when it was.
type Message = (Json, Instant);

pub struct Client {
    /// How long the server may stay silent.
    pub patience: Duration,
    input: ChildStdin,
    messages: Receiver<Result<Message>>,
    /// Responses that came while another was awaited.
    early: RefCell<HashMap<u64, Message>>,
    /// The parameters of each progress notification so far.
    progress: RefCell<Vec<Json>>,
    last_id: Cell<u64>,
    recorder: Recorder,
    stderr: Log,
    process: Process,
}

impl Client {
    /// Starts the server and introduces this client as `name`.
    pub fn start(mut command: Command, name: &str) -> Result<Self> {
        let stderr = Log::new()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.sink()?);
        let mut process = Process::spawn(&mut command)?;
        let input = process.0.stdin.take().expect("piped");
        let output = BufReader::new(process.0.stdout.take().expect("piped"));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| {
                let message =
                    line.parse().with_context(|| format!("The server printed {line:.200}"));
                sender.send(message.map(|message| (message, Instant::now())))
            })
        });
        let (early, progress, last_id, recorder) = Default::default();
        let client = Self {
            patience: PATIENCE,
            input,
            messages,
            early,
            progress,
            last_id,
            recorder,
            stderr,
            process,
        };
        let info = json!({"name": name, "version": godot_mcp_protocol::VERSION});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info});
        client.request("initialize", hello)?;
        client.write("notifications/initialized", r#""params":{}"#);
        Ok(client)
    }

    /// Any MCP request, such as `tools/list`. Gives its `result`.
    pub fn request(&self, method: &str, params: Json) -> Result<Json> {
        Ok(self.response(self.begin(method, params).0)?.0)
    }

    /// The tool's result, or its `{code, message, hint}`. A broken server gives code `transport`.
    pub fn call(&self, tool: &str, args: Json) -> Result<Json, Json> {
        self.receive(self.send(tool, args)).map(|reply| reply.json)
    }

    /// Panics unless the call succeeds.
    #[track_caller]
    pub fn ok(&self, tool: &str, args: Json) -> Json {
        let call = format!("{tool} {:.400}", args.to_string());
        match self.call(tool, args) {
            Ok(result) => result,
            Err(error) => panic!("{call} failed: {error}"),
        }
    }

    /// Panics unless the call fails with `code`.
    #[track_caller]
    pub fn err(&self, tool: &str, args: Json, code: &str) -> Json {
        let call = format!("{tool} {:.400}", args.to_string());
        match self.call(tool, args) {
            Err(error) if error["code"] == code => error,
            Ok(other) | Err(other) => panic!("{call} should fail with {code}, but gave {other}"),
        }
    }

    /// The whole of `get_status`. An editor that is busy for a second gives only a part of it.
    #[track_caller]
    pub fn status(&self) -> Json {
        let ask = || Ok(Some(self.ok("get_status", json!({}))).filter(|it| it["busy"].is_null()));
        wait_for("a whole status", ask).unwrap()
    }

    /// Starts a call without waiting for it.
    pub fn send(&self, tool: &str, args: Json) -> CallId {
        let args = args.to_string();
        let (id, sent) = self
            .begin("tools/call", format_args!(r#"{{"name":{},"arguments":{args}}}"#, json!(tool)));
        CallId { id, tool: tool.to_owned(), args, sent }
    }

    /// As [`Self::send`], asking for progress. Returns once the first notification has come.
    pub fn send_watched(&self, tool: &str, args: Json) -> Result<CallId> {
        self.progress.take();
        let call = json!({"name": tool, "arguments": args, "_meta": {"progressToken": tool}});
        let (id, sent) = self.begin("tools/call", call);
        while self.progress.borrow().is_empty() {
            if let Some((response, _)) = self.early.borrow().get(&id) {
                bail!("{tool} ended with no progress: {response}");
            }
            self.read_message()?;
        }
        Ok(CallId { id, tool: tool.to_owned(), args: args.to_string(), sent })
    }

    pub fn progress(&self) -> Vec<Json> {
        self.progress.borrow().clone()
    }

    pub fn receive(&self, call: CallId) -> Result<Reply, Json> {
        let transport = |error| json!({"code": "transport", "message": format!("{error:#}")});
        let (result, arrived) = self.response(call.id).map_err(transport)?;
        let reply = parse(&result, arrived - call.sent).map_err(transport)?;
        if result["isError"] == true {
            return Err(reply.json.get("error").unwrap_or(&reply.json).clone());
        }
        self.recorder.note(call.tool, call.args);
        Ok(reply)
    }

    pub fn cancel(&self, call: CallId) {
        self.write(
            "notifications/cancelled",
            format_args!(r#""params":{{"requestId":{}}}"#, call.id),
        );
    }

    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }

    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// Closes the server's input, as a departing client does, and waits for it to exit.
    pub fn close(mut self) -> Result<ExitStatus> {
        drop(self.input);
        self.process.wait()
    }

    fn begin(&self, method: &str, params: impl Display) -> (u64, Instant) {
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        (id, self.write(method, format_args!(r#""id":{id},"params":{params}"#)))
    }

    /// Gives the moment at which it began to write.
    fn write(&self, method: &str, fields: impl Display) -> Instant {
        let line = format!("{{\"jsonrpc\":\"2.0\",\"method\":\"{method}\",{fields}}}\n");
        let began = Instant::now();
        // A server that has gone is reported, with its last words, when its response is awaited.
        let _ = (&self.input).write_all(line.as_bytes());
        began
    }

    fn read_message(&self) -> Result<()> {
        let heard = self.messages.recv_timeout(self.patience);
        let (message, arrived) =
            heard.map_err(|why| anyhow!("No response ({why}).\n{}", self.stderr()))??;
        if let (Some(id), None) = (message["id"].as_u64(), message.get("method")) {
            self.early.borrow_mut().insert(id, (message, arrived));
        } else if message["method"] == "notifications/progress" {
            self.progress.borrow_mut().push(message["params"].clone());
        }
        Ok(())
    }

    fn response(&self, id: u64) -> Result<Message> {
        let (mut response, arrived) = loop {
            if let Some(response) = self.early.borrow_mut().remove(&id) {
                break response;
            }
            self.read_message()?;
        };
        if let Some(error) = response.get("error") {
            bail!("JSON-RPC error {error}");
        }
        Ok((response["result"].take(), arrived))
    }
}

fn parse(result: &Json, took: Duration) -> Result<Reply> {
    let items = result["content"].as_array().context("A tool result has no content")?;
    let text = items.iter().find_map(|item| item["text"].as_str()).unwrap_or_default();
    let images = items.iter().filter_map(|item| item["data"].as_str());
    Ok(Reply {
        json: serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
        images: images.map(|data| BASE64_STANDARD.decode(data)).collect::<Result<_, _>>()?,
        took,
    })
}
