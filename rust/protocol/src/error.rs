//! The one error type: what was wrong, what is there instead, and what to do next.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Json, Object, godot3};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of a failure, for callers that branch on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    UnknownTool,
    InvalidArgument,
    InvalidValue,
    InvalidPath,
    NoScene,
    NodeNotFound,
    PropertyNotFound,
    FileNotFound,
    NotFound,
    AlreadyExists,
    /// The change would not survive a save, or would break the scene.
    NotEditable,
    /// Going on would overwrite somebody's work.
    Conflict,
    /// The user has paused calls, or allows only reading.
    NotAllowed,
    CompileError,
    ScriptError,
    NoDisplay,
    NoGame,
    /// The game stands at a breakpoint or an error, and runs no calls.
    DebuggerBreak,
    Unsupported,
    TooLarge,
    Timeout,
    Cancelled,
    NoEditor,
    /// The connection broke during the call, so its outcome is unknown.
    Disconnected,
    Io,
    Internal,
    #[default]
    #[serde(other)]
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Further fields for the caller, such as `file` and `line`.
    #[serde(flatten)]
    pub details: Box<Object>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: bounded(message.into()), hint: None, details: Box::default() }
    }

    pub fn argument(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    /// `action` completes "Could not ...", as in "write res://a.gd".
    pub fn io(action: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(Code::Io, format!("Could not {action}: {cause}."))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(bounded(hint.into()));
        self
    }

    pub fn detail(mut self, key: &str, value: impl Into<Json>) -> Self {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    /// Says where in a larger input the failure lies.
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.message = bounded(format!("{place}: {}", self.message));
        self
    }

    /// Hints at the new name for `wanted` or the closest one, or else lists the names there are.
    pub fn suggest<S: AsRef<str>>(self, wanted: &str, names: impl IntoIterator<Item = S>) -> Self {
        const LISTED: usize = 24;
        let names: Vec<S> = names.into_iter().collect();
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        // A node or a file is named by its owner, not by the engine.
        if !matches!(self.code, Code::NodeNotFound | Code::FileNotFound)
            && let Some(new) = godot3::new_names(wanted).iter().find(|new| names.contains(new))
        {
            return self.hint(godot3::renamed_to(wanted, new));
        }
        match nearest(wanted, names.iter().copied()) {
            Some(name) => self.hint(format!("Did you mean '{name}'?")),
            None if names.is_empty() || names.len() > LISTED => self,
            None => self.hint(format!("Choose from: {}.", names.join(", "))),
        }
    }

    /// Sets a hint unless there is one already.
    pub fn or_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint.get_or_insert_with(|| hint.into());
        self
    }
}

/// Messages quote the caller's input, which may be megabytes. The middle of a long one goes.
fn bounded(mut text: String) -> String {
    const END_BYTES: usize = 2_000;
    if text.len() > 2 * END_BYTES {
        let middle =
            text.floor_char_boundary(END_BYTES)..text.ceil_char_boundary(text.len() - END_BYTES);
        text.replace_range(middle, "...");
    }
    text
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " {hint}"))
    }
}

impl std::error::Error for Error {}

/// The name that `wanted` is most likely a slip for.
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nothing this long is a mistyped name.
    if wanted.len() > 512 {
        return None;
    }
    let wanted = wanted.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let contained = wanted.len() > 2 && name.contains(&wanted);
        strsim::normalized_damerau_levenshtein(&wanted, &name) + if contained { 0.4 } else { 0.0 }
    };
    let scored = names.into_iter().map(|name| (likeness(name), name));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|(score, _)| *score >= 0.6).map(|(_, name)| name)
}
