//! Keeps every default reply short, and holds what was cut for `read_more`.

use std::collections::VecDeque;
use std::sync::Mutex;

use godot_mcp_project::lock;
use godot_mcp_protocol::catalog::Tool;
use godot_mcp_protocol::catalog::guidance::ReadMore;
use godot_mcp_protocol::limits::{DEFAULT_REPLY_BYTES, KEPT_REPLIES, REPLY_BYTES};
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Json, Object, Result, json};

use super::split::split;
use crate::Session;
use crate::handlers::ServerTool;

/// The arguments with which a caller says how much it wants.
const LIMITS: [&str; 6] =
    ["max_results", "max_files", "max_resources", "end_line", "last_n_lines", "names"];
const CUT: &str = "cut";

/// The latest rests, each with its cursor.
#[derive(Default)]
pub struct Rests(Mutex<VecDeque<(u64, Json)>>);

impl Rests {
    fn keep(&self, rest: Json) -> u64 {
        let mut kept = lock(&self.0);
        let cursor = kept.back().map_or(1, |(last, _)| last + 1);
        if kept.len() == KEPT_REPLIES {
            kept.pop_front();
        }
        kept.push_back((cursor, rest));
        cursor
    }
}

pub fn names_a_limit(args: &Object) -> bool {
    LIMITS.iter().any(|name| args.contains_key(*name))
}

/// Tools with a list page it themselves. This catches the rest, such as a script's huge result.
pub fn shorten(session: &Session, output: Output) -> Output {
    let text = Some(output.json.get()).filter(|text| text.len() >= REPLY_BYTES);
    let Some(Ok(mut reply @ Json::Object(_))) = text.map(serde_json::from_str) else {
        return output;
    };
    if let Some(rest) = split(&mut reply, DEFAULT_REPLY_BYTES) {
        let fields = rest.as_object().into_iter().flat_map(Object::keys);
        let fields = Vec::from_iter(fields.take(5).map(|name| format!("{name:.50}"))).join(", ");
        let cursor = session.rests.keep(rest);
        let way = if session.lists(ReadMore::spec()) { "" } else { " (through call_tool)" };
        let note = format!("There is more of {fields}. Pass this cursor to read_more{way}.");
        reply[CUT] = json!({"cursor": cursor, "note": note});
    }
    Output::new(&reply, output.images)
}

impl ServerTool for ReadMore {
    async fn run(self, session: &Session) -> Result<Output> {
        let kept = lock(&session.rests.0);
        let (_, rest) =
            kept.iter().find(|(cursor, _)| *cursor == self.cursor).ok_or_else(|| {
                Error::new(Code::NotFound, format!("No cut reply has the cursor {}.", self.cursor))
                    .hint(format!("The last {KEPT_REPLIES} are kept. Make the first call again."))
            })?;
        Ok(Output::new(rest, Vec::new()))
    }
}
