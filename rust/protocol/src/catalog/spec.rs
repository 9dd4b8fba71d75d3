//! What the catalog knows about one tool.

use std::sync::OnceLock;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::schema_of;
use crate::{Code, Error, Json, Object, Result, json};

/// The argument that chooses among several running games.
pub const GAME_PID: &str = "game_pid";

/// Major and minor.
pub type GodotVersion = (u32, u32);

/// A tool's parameter struct.
pub trait Tool: DeserializeOwned + 'static {
    fn spec() -> &'static Spec;
}

/// A table of handlers that can take tool `T`, which runs at [`place`] `P`.
pub trait Register<T, P> {
    fn register(&mut self);
}

/// Says that a table of handlers takes no tool of these places.
#[macro_export]
macro_rules! handled_elsewhere {
    ($table:ty: $($place:ident),+) => {
        $(impl<T> $crate::catalog::Register<T, $crate::catalog::place::$place> for $table {
            fn register(&mut self) {}
        })+
    };
}

/// [`Place`] as types, so that each place can demand its own kind of handler.
pub mod place {
    pub struct Server;
    pub struct Project;
    pub struct Editor;
    pub struct Scene;
    pub struct Game;
    pub struct Live;
}

/// Where a tool runs, which decides what its handler may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the server's own process, whether or not an editor is open.
    Server,
    /// On the project's files, with no engine. The server runs it when no editor is open.
    Project,
    /// On the editor's main thread.
    Editor,
    /// As `Editor`, on one scene, which the optional `scene` argument names.
    Scene,
    /// In the running game, which the optional `game_pid` argument chooses among several.
    Game,
    /// As `Game`, or in the editor when no game runs.
    Live,
}

impl Place {
    pub const fn is_game(self) -> bool {
        matches!(self, Self::Game | Self::Live)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Adds or adjusts, as one undo step.
    Edits,
    /// Deletes or overwrites, as one undo step.
    Destroys,
    /// Saves, opens, selects or plays, with no undo step.
    Acts,
    /// Runs the caller's code, which may do anything.
    RunsCode,
}

#[derive(Debug)]
pub struct Spec {
    pub category: &'static str,
    pub name: &'static str,
    /// Also names the undo step.
    pub title: &'static str,
    pub place: Place,
    pub effect: Effect,
    /// Whether `batch` takes it. What cannot be rolled back stays out.
    pub batchable: bool,
    /// Whether it reads the project's index, and so must be told of unsaved scenes.
    pub is_indexed: bool,
    /// Whether it listens to a game for a while, so that its caller's later calls may pass it.
    pub only_waits: bool,
    pub since: GodotVersion,
    pub before: GodotVersion,
    /// The `action` with which a tool that otherwise writes only reads.
    pub reading_action: Option<&'static str>,
    doc: &'static str,
    seconds: u64,
    make_schema: fn() -> Json,
    schema: OnceLock<Json>,
}

impl Spec {
    pub(super) const fn new<T: JsonSchema>(
        category: &'static str,
        name: &'static str,
        title: &'static str,
        doc: &'static str,
        place: Place,
        effect: Effect,
    ) -> Self {
        Self {
            category,
            name,
            title,
            place,
            effect,
            is_indexed: false,
            batchable: !matches!(effect, Effect::RunsCode)
                && !matches!(place, Place::Server)
                && !place.is_game(),
            only_waits: false,
            since: (4, 5),
            before: (5, 0),
            reading_action: None,
            doc,
            seconds: 15,
            make_schema: schema_of::<T>,
            schema: OnceLock::new(),
        }
    }

    pub const fn seconds(mut self, seconds: u64) -> Self {
        self.seconds = seconds;
        self
    }

    pub const fn since(mut self, major: u32, minor: u32) -> Self {
        self.since = (major, minor);
        self
    }

    pub const fn before(mut self, major: u32, minor: u32) -> Self {
        self.before = (major, minor);
        self
    }

    /// The first call waits for the whole project to be parsed.
    pub const fn indexed(mut self) -> Self {
        self.is_indexed = true;
        self.seconds(120)
    }

    pub const fn not_in_batch(mut self) -> Self {
        self.batchable = false;
        self
    }

    pub const fn waits(mut self) -> Self {
        self.only_waits = true;
        self
    }

    pub const fn reads_on(mut self, action: &'static str) -> Self {
        self.reading_action = Some(action);
        self
    }

    /// Whether a call with these repaired arguments changes nothing.
    pub fn only_reads(&self, args: &Object) -> bool {
        let action = args.get("action").and_then(Json::as_str);
        self.is_read_only() || (action.is_some() && action == self.reading_action)
    }

    pub fn description(&self) -> &'static str {
        self.doc.trim()
    }

    pub fn is_read_only(&self) -> bool {
        self.effect == Effect::Reads
    }

    pub fn is_destructive(&self) -> bool {
        matches!(self.effect, Effect::Destroys | Effect::RunsCode)
    }

    pub fn schema(&self) -> &Json {
        self.schema.get_or_init(|| {
            let mut schema = (self.make_schema)();
            if self.place == Place::Scene {
                schema["properties"]["scene"] = json!({"type": "string"});
            }
            if self.place.is_game() {
                schema["properties"][GAME_PID] = json!({"type": "integer"});
            }
            schema
        })
    }

    /// How long a call may run once begun. A `timeout` or `duration` argument can extend it.
    pub fn time_limit(&self, args: &Object) -> Duration {
        let seconds =
            |key: &str| crate::value::spelling::number(args.get(key)?).filter(|s| *s > 0.0);
        match seconds("timeout").or_else(|| seconds("duration")) {
            Some(asked) => Duration::from_secs_f64((asked + 10.0).clamp(15.0, 600.0)),
            None => Duration::from_secs(self.seconds),
        }
    }

    pub fn check_version(&self, running: GodotVersion) -> Result<()> {
        if (self.since..self.before).contains(&running) {
            return Ok(());
        }
        let [since, before, running] =
            [self.since, self.before, running].map(|(major, minor)| format!("{major}.{minor}"));
        let message = format!("{} does not work in Godot {running}.", self.name);
        let hint = format!("Use Godot {since} or later, before {before}.");
        Err(Error::new(Code::Unsupported, message).hint(hint))
    }
}
