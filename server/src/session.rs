//! Takes a call by name to whoever can answer it: the editor, or else the project's files.

use std::time::Duration;

use godot_mcp_project::Project;
use godot_mcp_project::span::whole_words;
use godot_mcp_protocol::catalog::editor::{GetEditorVersion, GetStatus};
use godot_mcp_protocol::catalog::guidance::CallTool;
use godot_mcp_protocol::catalog::insight::SearchCode;
use godot_mcp_protocol::catalog::node::GetNodeProperties;
use godot_mcp_protocol::catalog::{self, GAME_PID, Place, Spec, Tool};
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Json, Object, Result, args, limits};
use serde_json::value::RawValue;

use crate::filter::Filter;
use crate::guidance::Rests;
use crate::link::{Link, Progress, Target};
use crate::rate::RateLimit;
use crate::{handlers, project, semantic, status};

pub struct Session {
    link: Link,
    filter: Filter,
    rate: RateLimit,
    /// What is wrong with the environment variables.
    mistakes: Vec<String>,
    game_pid: Option<u32>,
    pub(crate) rests: Rests,
}

/// A call that is allowed, with its arguments repaired.
pub(crate) struct Call {
    pub spec: &'static Spec,
    pub args: Object,
}

impl Session {
    /// Needs a tokio runtime.
    pub fn new(target: Target) -> Self {
        let filter = Filter::from_environment();
        let mut mistakes = [filter.typos.clone(), Target::environment_mistakes()].concat();
        let rate = RateLimit::from_environment(&mut mistakes);
        for mistake in &mistakes {
            tracing::warn!("{mistake}");
        }
        Self {
            link: Link::new(target),
            filter,
            rate,
            mistakes,
            game_pid: None,
            rests: Rests::default(),
        }
    }

    /// Sends the calls that name no game to this one.
    pub fn for_game(self, game_pid: Option<u32>) -> Self {
        Self { game_pid, ..self }
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    pub fn is_read_only(&self) -> bool {
        self.filter.is_read_only
    }

    /// The tools that the profile lists.
    pub fn tools(&self) -> impl Iterator<Item = &'static Spec> {
        catalog::all().filter(|spec| self.lists(spec))
    }

    /// The tools that may be called, listed or not.
    pub fn allowed_tools(&self) -> impl Iterator<Item = &'static Spec> {
        catalog::all().filter(|spec| self.allows(spec))
    }

    pub fn lists(&self, spec: &Spec) -> bool {
        self.filter.lists(spec)
    }

    pub fn allows(&self, spec: &Spec) -> bool {
        self.filter.allows(spec)
    }

    /// Says how to reach the tools that `advice` names, if the profile does not list them.
    pub(crate) fn with_way_to_tools(&self, advice: String) -> String {
        let is_named = |spec: &&Spec| {
            // `undo` and `batch` are words too.
            spec.name.contains('_') && whole_words(&advice, spec.name).next().is_some()
        };
        let unlisted = self.allowed_tools().filter(|spec| !self.lists(spec)).filter(is_named);
        match Vec::from_iter(unlisted.map(|spec| spec.name)).join(" and ") {
            names if names.is_empty() => advice,
            names => format!("{advice} Reach {names} through call_tool."),
        }
    }

    /// The project that calls are meant for. If only a running editor can tell, it is dialled.
    pub(crate) async fn project(&self) -> Option<Project> {
        if self.link.project().is_none() {
            let (tool, patience) = (GetStatus::spec().name, limits::HANDSHAKE);
            self.link.call(tool, Object::new(), patience, None).await.ok();
        }
        self.link.project()
    }

    /// Orders and cancels as [`Link::call`] does, so nothing may be awaited ahead of that.
    pub async fn call(&self, name: &str, args: Object) -> Result<Output> {
        self.call_reporting(name, args, None).await
    }

    /// As [`Self::call`], passing on what a long call says meanwhile.
    pub async fn call_reporting(
        &self,
        name: &str,
        args: Object,
        progress: Option<Progress>,
    ) -> Result<Output> {
        self.run(self.admit(name, args)?, progress).await
    }

    /// Checks a call. One through `call_tool` becomes the call that it holds.
    pub(crate) fn admit(&self, name: &str, args: Object) -> Result<Call> {
        let mut call = self.checked(name, args)?;
        if call.spec.name == CallTool::spec().name {
            let CallTool { tool, args } = args::parse(call.args)?;
            call = self.checked(&tool, args)?;
        }
        self.rate.admit()?;
        Ok(call)
    }

    fn checked(&self, name: &str, args: Object) -> Result<Call> {
        let spec = catalog::find(name)?;
        self.filter.check(spec)?;
        let mut args = args::repair(spec.schema(), args)?;
        if let Some(pid) =
            self.game_pid.filter(|_| spec.schema()["properties"][GAME_PID].is_object())
        {
            args.entry(GAME_PID).or_insert(pid.into());
        }
        // The other profiles owe their callers version 1's reply, with every property.
        if spec.name == GetNodeProperties::spec().name && self.filter.is_lean() {
            args.entry("changed_only").or_insert(true.into());
        }
        self.filter.check_arguments(spec, &args)?;
        Ok(Call { spec, args })
    }

    pub(crate) async fn run(&self, call: Call, progress: Option<Progress>) -> Result<Output> {
        let Call { spec, args } = call;
        if spec.place == Place::Server {
            return handlers::run(self, spec, args).await;
        }
        if spec.name == SearchCode::spec().name && semantic::is_installed() {
            // Waits behind this client's earlier edits, and learns which project is meant.
            let turn = self.link.call(
                GetEditorVersion::spec().name,
                Object::new(),
                limits::QUEUE_WAIT,
                None,
            );
            let absence = match turn.await {
                Err(refusal) if refusal.code != Code::NoEditor => return Err(refusal),
                outcome => outcome.err(),
            };
            return self.on_files(absence, move |project| semantic::search(project, args)).await;
        }
        let offline_args = (spec.place == Place::Project).then(|| args.clone());
        let is_status = spec.name == GetStatus::spec().name;
        // The bridge ends both waits itself and says why. This is for an editor that is frozen whole.
        let queue_wait = if is_status { Duration::ZERO } else { limits::QUEUE_WAIT };
        let time_limit = spec.time_limit(&args) + queue_wait;
        let outcome = self.link.call(spec.name, args, time_limit, progress).await;
        if is_status {
            return Ok(status::complete(outcome, self, &self.mistakes));
        }
        match (outcome, offline_args) {
            (Err(absence), Some(args)) if absence.code == Code::NoEditor => {
                let run =
                    move |project: &Project| godot_mcp_project::tools::run(project, spec, args);
                self.on_files(Some(absence), run).await
            }
            (outcome, _) => outcome,
        }
    }

    /// The tool of that name, if nothing here needs a look at its arguments.
    pub(crate) fn takes_unread(&self, name: &str) -> Option<&'static Spec> {
        let spec = catalog::find(name).ok()?;
        let edits_a_scene = spec.place == Place::Scene && !spec.is_read_only();
        let has_own_time = spec.schema()["properties"].get("timeout").is_some();
        (edits_a_scene && !has_own_time && self.filter.allows_all()).then_some(spec)
    }

    /// Leaves all checks to the editor, which spares reading thousands of values twice.
    pub(crate) async fn forward(
        &self,
        spec: &Spec,
        args: &RawValue,
        progress: Option<Progress>,
    ) -> Result<Output> {
        self.rate.admit()?;
        let time_limit = spec.time_limit(&Object::new()) + limits::QUEUE_WAIT;
        self.link.call(spec.name, args, time_limit, progress).await
    }

    /// Answers in this process. `absence` is why no editor did, should the project be unknown.
    async fn on_files(
        &self,
        absence: Option<Error>,
        run: impl FnOnce(&Project) -> Result<Json> + Send + 'static,
    ) -> Result<Output> {
        let project = self.link.project().ok_or_else(|| absence.unwrap_or_else(no_project))?;
        project::check_exists(&project)?;
        let (project, _wanted) = project.cancellable();
        let reply = tokio::task::spawn_blocking(move || run(&project))
            .await
            .map_err(|panic| Error::new(Code::Internal, panic.to_string()))??;
        Ok(Output::new(&reply, Vec::new()))
    }
}

pub(crate) fn no_project() -> Error {
    Error::new(Code::NoEditor, "No project is known.").hint("Pass --project.")
}
