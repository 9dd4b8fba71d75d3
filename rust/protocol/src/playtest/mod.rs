//! A playtest, and what a test runner asks of the agent in a game.

mod assertion;
mod text;

use std::collections::HashSet;

pub use assertion::Assertion;
use serde::{Deserialize, Serialize};
pub use text::readable_input;

use crate::input::{Cue, Intervention, Journal, Timed, in_order};
use crate::limits::STEP_FRAMES;
use crate::log::Entry;
use crate::{Code, Error, Json, Result, catalog};

pub const VERSION: u64 = 1;
pub const SUFFIX: &str = ".playtest.json";
/// The characters that a trace spends on each frame.
pub const TRACE_WIDTH: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Playtest {
    pub version: u64,
    pub scene: String,
    #[serde(default)]
    pub seed: i64,
    pub frames: u64,
    #[serde(default)]
    pub args: Vec<String>,
    /// Whether the game needs a display.
    #[serde(default)]
    pub window: bool,
    /// Whether leaving the trace is a failure.
    #[serde(default)]
    pub exact: bool,
    /// Whether NaN positions, falls out of the world and leaks are failures.
    #[serde(default)]
    pub health: bool,
    /// Parts of the messages of errors that are no failure.
    #[serde(default)]
    pub ignore_errors: Vec<String>,
    /// Each is a [`Cue`], or with a `type` a [`Timed`].
    #[serde(default)]
    pub input: Vec<Json>,
    #[serde(default)]
    pub calls: Vec<Intervention>,
    #[serde(default)]
    pub assertions: Vec<Assertion>,
    /// A checksum of the first state, and then one of what each frame changed.
    #[serde(default)]
    pub trace: String,
}

impl Playtest {
    pub fn new(scene: String, seed: i64, frames: u64) -> Self {
        Self { version: VERSION, scene, seed, frames, ..Self::default() }
    }

    /// The input, in order.
    pub fn events(&self) -> Result<Vec<Timed>> {
        in_order(self.input.iter().map(|item| events_of(item, self.frames)))
    }

    /// Refuses what could never run, so that nothing passes by being left out.
    pub fn check(&self) -> Result<()> {
        if self.frames > STEP_FRAMES {
            let message = format!("A playtest may have {STEP_FRAMES} frames.");
            return Err(Error::new(Code::TooLarge, message).hint("Split it."));
        }
        let checked = self.assertions.iter().flat_map(|assertion| [assertion.at, assertion.by]);
        let last = checked.flatten().chain(self.calls.iter().map(|call| call.at)).max();
        if let Some(last) = last.filter(|last| *last > self.frames) {
            let message = format!("Frame {last} lies after the last one, {}.", self.frames);
            return Err(Error::argument(message).hint("Lower at or by, or raise frames."));
        }
        for call in &self.calls {
            if !catalog::find(&call.tool)?.place.is_game() {
                let message = format!("{} does not run in a game.", call.tool);
                return Err(Error::argument(message).hint("Take it out of calls."));
            }
        }
        if self.exact && self.trace.len() != TRACE_WIDTH * (self.frames as usize + 1) {
            return Err(Error::argument("exact needs a trace of every frame.")
                .hint("Remove exact, or renew the trace with save_playtest and from."));
        }
        self.events().map(drop)
    }
}

fn events_of(item: &Json, frames: u64) -> Result<Vec<Timed>> {
    let unread = |cause| Error::argument(format!("{cause}."));
    if item.get("type").is_none() {
        return Cue::deserialize(item).map_err(unread)?.events(frames);
    }
    Ok(vec![Timed::deserialize(item).map_err(unread)?])
}

/// The frames at which two traces differ, as far as both go.
pub fn differences<'a>(one: &'a str, other: &'a str) -> impl Iterator<Item = u64> + 'a {
    let frames = |trace: &'a str| trace.as_bytes().chunks(TRACE_WIDTH);
    (0..).zip(frames(one).zip(frames(other))).filter(|(_, (a, b))| a != b).map(|(frame, _)| frame)
}

/// Each `node:property` that a frame changed, in the tree's order, with its new value's checksum.
pub type Changes = Vec<(String, u64)>;

/// The first few properties that one frame left otherwise in two runs.
pub fn differing(one: &Changes, other: &Changes) -> Vec<String> {
    const MOST: usize = 8;
    let shared = &one.iter().collect::<HashSet<_>>() & &other.iter().collect();
    let mut named = HashSet::new();
    let unshared = one.iter().chain(other).filter(|change| !shared.contains(change));
    unshared.map(|(name, _)| name).filter(|name| named.insert(*name)).take(MOST).cloned().collect()
}

/// The name under which a [`Job`] travels to a game. No tool has it.
pub const JOB: &str = "test job";

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "snake_case")]
pub enum Job {
    /// Gives a [`Session`].
    Session { snapshot: Vec<String> },
    /// Gives a [`Played`].
    Play { playtest: Box<Playtest>, traces: bool },
    /// After a play with traces, gives the [`Changes`] of one frame.
    Changes { frame: u64 },
    /// Makes an object of a test script, and gives the names of its tests.
    Open { script: String },
    /// Calls one of those, and gives a [`Played`].
    Method { name: String },
}

/// A lockstep game as it stands.
#[derive(Debug, Serialize, Deserialize)]
pub struct Session {
    pub journal: Journal,
    /// A checksum of all nodes.
    pub state: u64,
    pub needs_window: bool,
    /// The values of the expressions that were asked for.
    pub snapshot: Vec<Json>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Played {
    pub failures: Vec<Failure>,
    pub trace: String,
    /// As in [`Session`], after the last frame.
    pub state: u64,
    /// Where it first differs from another run, as the runner finds.
    pub diverged_in: Vec<String>,
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    #[default]
    Assertion,
    Error,
    Diverged,
    Nan,
    Fall,
    Leak,
    Quit,
    Crash,
    Timeout,
    /// The test could not be read or begun.
    Invalid,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    /// Empty for the test's own file.
    pub file: String,
    pub line: usize,
    pub frame: Option<u64>,
    /// Expected and actual.
    pub values: Option<(Json, Json)>,
    /// Its place in the playtest's list.
    pub assertion: Option<usize>,
    /// What tells it from other failures of its cause, the same in every run.
    pub subject: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), ..Self::default() }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (self.cause, &self.subject) == (other.cause, &other.subject)
    }
}

impl From<&Entry> for Failure {
    fn from(entry: &Entry) -> Self {
        let (file, line) = (entry.file.clone(), entry.line);
        let subject = format!("{file}:{line}");
        Self { file, line, subject, ..Self::new(Cause::Error, &entry.message) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let file = error.details.get("file").and_then(Json::as_str).unwrap_or_default().into();
        let line = error.details.get("line").and_then(Json::as_u64).unwrap_or(0) as usize;
        let cause = if error.code == Code::CompileError { Cause::Error } else { Cause::Invalid };
        Self { file, line, ..Self::new(cause, error.to_string()) }
    }
}

impl From<Failure> for Played {
    fn from(failure: Failure) -> Self {
        Self { failures: vec![failure], ..Self::default() }
    }
}
