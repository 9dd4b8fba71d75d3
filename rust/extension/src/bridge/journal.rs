//! The latest calls, for the dock. A call only leaves a note here; the dock reads when it likes.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use godot_mcp_protocol::wire::{Output, ToolCall};
use godot_mcp_protocol::{Error, Object, Result};

use super::Client;
use crate::dispatch::cancelled;

pub const KEPT_CALLS: usize = 200;
/// A longer reply is a listing, not the name of what the call made.
const KEPT_REPLY_BYTES: usize = 2_000;
const KEPT_ARGUMENT_BYTES: usize = 400;

#[derive(Default)]
pub struct Journal {
    /// Changes whenever `calls` does.
    pub revision: u64,
    /// Oldest first.
    pub calls: VecDeque<Arc<Record>>,
    /// When each call that has no answer yet arrived, by its number.
    unanswered: BTreeMap<u64, Instant>,
    /// The program of the server that connected last.
    pub server: Option<String>,
}

/// `None` while there is no dock.
pub fn journal() -> MutexGuard<'static, Option<Journal>> {
    static JOURNAL: Mutex<Option<Journal>> = Mutex::new(None);
    godot_mcp_project::lock(&JOURNAL)
}

impl Journal {
    pub fn longest_wait(&self) -> Duration {
        self.unanswered.values().next().map(Instant::elapsed).unwrap_or_default()
    }
}

pub struct Record {
    pub number: u64,
    pub time: SystemTime,
    pub client: Arc<Client>,
    pub tool: String,
    /// The short texts among its arguments.
    pub args: Object,
    /// The scene that its client was working in.
    pub scene: OnceLock<String>,
    pub end: OnceLock<End>,
}

pub struct End {
    pub took: Duration,
    /// The reply as JSON text, or nothing if it was long.
    pub outcome: Result<String>,
}

/// Ends a record: with the call's outcome, or as cancelled if the call is dropped without one.
pub struct Note(Arc<Record>);

impl Note {
    pub fn begin(client: &Arc<Client>, call: &ToolCall) -> Option<Arc<Self>> {
        const KEPT_ARGUMENTS: usize = 12;
        let mut journal = journal();
        let journal = journal.as_mut()?;
        let is_short = |text: &str| text.len() <= KEPT_ARGUMENT_BYTES;
        let texts = call.args.iter().take(KEPT_ARGUMENTS);
        let texts =
            texts.filter(|(key, value)| is_short(key) && value.as_str().is_some_and(is_short));
        journal.revision += 1;
        let record = Arc::new(Record {
            number: journal.revision,
            time: SystemTime::now(),
            client: client.clone(),
            tool: format!("{:.60}", call.tool),
            args: texts.map(|(key, value)| (key.clone(), value.clone())).collect(),
            scene: OnceLock::new(),
            end: OnceLock::new(),
        });
        journal.unanswered.insert(record.number, Instant::now());
        journal.calls.drain(..journal.calls.len().saturating_sub(KEPT_CALLS - 1));
        journal.calls.push_back(record.clone());
        Some(Arc::new(Self(record)))
    }

    pub fn set_scene(&self, scene: &str) {
        self.0.scene.get_or_init(|| scene.to_owned());
    }

    pub fn end(&self, outcome: Result<&Output, &Error>) {
        let mut journal = journal();
        let Some(journal) = journal.as_mut() else { return };
        let Some(arrived) = journal.unanswered.remove(&self.0.number) else { return };
        let outcome = match outcome.map(|output| output.json.get()) {
            Ok(reply) => {
                Ok(if reply.len() <= KEPT_REPLY_BYTES { reply.into() } else { String::new() })
            }
            Err(error) => Err(Error::new(error.code, &*error.message)),
        };
        self.0.end.get_or_init(|| End { took: arrived.elapsed(), outcome });
        journal.revision += 1;
    }
}

impl Drop for Note {
    fn drop(&mut self) {
        if self.0.end.get().is_none() {
            self.end(Err(&cancelled()));
        }
    }
}
