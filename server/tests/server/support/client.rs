//! An MCP client that writes raw lines, so that it can pipeline and misbehave.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use godot_mcp_protocol::{Json, json};

use super::PATIENCE;

pub struct Client {
    pub server: Child,
    lines: Receiver<String>,
    early: HashMap<String, Json>,
    last_id: u64,
}

impl Client {
    /// Sends no `initialize`.
    pub fn spawn(command: &mut Command) -> Self {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { server, lines, early: HashMap::new(), last_id: 0 }
    }

    pub fn start(command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        client.initialize("2025-11-25");
        client
    }

    pub fn initialize(&mut self, version: &str) -> Json {
        let me = json!({"name": "tester", "version": "1"});
        let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": me});
        let result = self.request("initialize", params);
        self.notify("notifications/initialized", json!({}));
        result
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.write(format!("{}\n", json!({"jsonrpc": "2.0", "method": method, "params": params})));
    }

    fn send(&mut self, method: &str, params: Json) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({"method": method, "params": params, "jsonrpc": "2.0", "id": id});
        self.write(format!("{request}\n"));
        id
    }

    /// The whole JSON-RPC response. Anything else on stdout fails the test.
    pub fn response(&mut self, id: impl Into<Json>) -> Json {
        let id = id.into().to_string();
        loop {
            if let Some(response) = self.early.remove(&id) {
                return response;
            }
            let line = self.lines.recv_timeout(PATIENCE).expect("a response");
            let response: Json = serde_json::from_str(&line).expect("only JSON on stdout");
            self.early.insert(response["id"].to_string(), response);
        }
    }

    pub fn result(&mut self, id: u64) -> Json {
        let mut response = self.response(id);
        assert!(response["result"].is_object(), "{response}");
        response["result"].take()
    }

    pub fn request(&mut self, method: &str, params: Json) -> Json {
        let id = self.send(method, params);
        self.result(id)
    }

    pub fn begin(&mut self, tool: &str, args: Json) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": args}))
    }

    pub fn call(&mut self, tool: &str, args: Json) -> Json {
        let id = self.begin(tool, args);
        self.result(id)
    }

    pub fn status(&mut self) -> Json {
        body(&self.call("get_status", json!({})))
    }

    /// Why a tool that needs the editor cannot reach it.
    pub fn refusal(&mut self) -> Json {
        let error = failure(&self.call("save_scene", json!({})));
        assert_eq!(error["code"], "no_editor");
        super::assert_says(&error["message"], &["not connected"]);
        assert!(error["hint"].is_string());
        error
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        let listed = self.request("tools/list", json!({}));
        let tools = listed["tools"].as_array().unwrap();
        tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// Closes stdin, expects a clean exit, and gives the log.
    pub fn finish(&mut self) -> String {
        self.server.stdin.take();
        let mut log = String::new();
        self.server.stderr.take().unwrap().read_to_string(&mut log).unwrap();
        assert!(self.server.wait().unwrap().success(), "{log}");
        log
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

fn text(result: &Json) -> Json {
    serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
}

#[track_caller]
pub fn body(result: &Json) -> Json {
    assert_eq!(result["isError"], false, "{result}");
    text(result)
}

#[track_caller]
pub fn failure(result: &Json) -> Json {
    assert_eq!(result["isError"], true, "{result}");
    text(result)["error"].take()
}
