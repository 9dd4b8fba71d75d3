//! The JSON text frames between server, editor and game.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Code, Error, Json, Object, Result};

/// WebSocket close code for a bad or missing token.
pub const CLOSE_BAD_TOKEN: u16 = 4001;
/// The name under which every `godot-mcp call` says hello. They all count as one client.
pub const COMMAND_LINE: &str = "command line";

/// From the side that calls tools.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Names the MCP client, for `get_status` and the undo history.
    Hello {
        client: String,
    },
    /// Where the server's program is, for the configuration that the dock copies.
    Server {
        executable: String,
    },
    ToolCall(ToolCall),
    /// A call that has not begun never runs; one that has is rolled back.
    Cancel {
        id: String,
    },
    Ping,
    Pong,
}

/// The error for a call whose arguments are no JSON that we can hold.
pub fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::argument(format!("The request cannot be read: {cause}."))
        .hint("Send the arguments as one JSON object, in valid Unicode, under 120 levels deep.")
}

/// As [`Request::ToolCall`], with arguments that may still be text.
pub fn encode_call(id: &str, tool: &str, args: impl Serialize) -> String {
    #[derive(Serialize)]
    #[serde(tag = "type", rename = "tool_call")]
    struct Call<'a, A> {
        id: &'a str,
        tool: &'a str,
        args: A,
    }
    encode(&Call { id, tool, args })
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ToolCall<A = Object> {
    pub id: String,
    pub tool: String,
    #[serde(default)]
    pub args: A,
}

/// From the side that runs tools, other than a [`ToolResult`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Notice {
    Ready {
        godot_version: String,
        plugin_version: String,
        plugin_id: String,
    },
    /// What a long call is doing now. It has no `id`, which would make it read as a result.
    Progress {
        call: String,
        message: String,
    },
    Ping,
    Pong,
}

/// The variable through which a game learns of the editor that started it. Holds a [`GameLaunch`].
pub const GAME_VARIABLE: &str = "GODOT_MCP_GAME";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GameLaunch {
    pub url: String,
    /// Started by a tool rather than by the user, so it ends when the editor does.
    pub owned: bool,
    /// Started with `--fixed-fps`, and to wait before its first physics tick.
    pub lockstep: bool,
    pub seed: Option<i64>,
    pub breakpoints: Vec<(String, u32)>,
}

/// The prefix of the messages that the editor sends a game through the engine's debugger.
pub const DEBUGGER_CAPTURE: &str = "godot_mcp";

/// Where the debugger has stopped a game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Halt {
    /// The editor's debugger session for this game.
    pub session: i32,
    /// The script error, unless it is a breakpoint or a step.
    pub error: Option<String>,
    /// Innermost first.
    pub stack: Vec<crate::log::Frame>,
    /// The `locals` and `members` of each frame.
    pub variables: Vec<Json>,
}

/// From a game to the editor that started it, other than a [`ToolResult`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum GameNotice {
    Booted {
        pid: u32,
    },
    /// The first frame has run.
    Started,
    Log(crate::log::Entry),
    Halted(Halt),
    Resumed,
    /// The game has handled all that the editor's debugger session of this number sent before.
    InStep {
        session: i32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub mime_type: String,
    /// Base64.
    pub data: String,
}

/// What a call that succeeded gives. The JSON stays text on its way through the server.
#[derive(Debug)]
pub struct Output {
    pub json: Box<RawValue>,
    pub images: Vec<Image>,
}

impl Output {
    pub fn new(json: &Json, images: Vec<Image>) -> Self {
        let json = serde_json::value::to_raw_value(json).expect("a JSON value serialises");
        Self { json, images }
    }
}

/// Not a variant of [`Notice`], since serde cannot keep raw JSON inside a tagged enum.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename = "tool_result")]
pub struct ToolResult {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    result: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    images: Vec<Image>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// `error` in full.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    failure: Option<Error>,
}

impl ToolResult {
    pub fn new(id: String, outcome: Result<Output>) -> Self {
        let empty = Self { id, result: None, images: Vec::new(), error: None, failure: None };
        match outcome {
            Ok(Output { json, images }) => Self { result: Some(json), images, ..empty },
            Err(error) => Self { error: Some(error.to_string()), failure: Some(error), ..empty },
        }
    }

    pub fn outcome(self) -> Result<Output> {
        match self.result {
            Some(json) => Ok(Output { json, images: self.images }),
            None => Err(self
                .failure
                .unwrap_or_else(|| Error::new(Code::Failed, self.error.unwrap_or_default()))),
        }
    }
}

pub fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("wire messages hold only string keys")
}
