//! Takes a call by name to whoever can answer it: the editor, or else the project's files.

use std::time::Duration;

use godot_mcp_project::Project;
use godot_mcp_protocol::catalog::editor::{GetEditorVersion, GetStatus};
use godot_mcp_protocol::catalog::insight::SearchCode;
use godot_mcp_protocol::catalog::{self, GAME_PID, Place, Spec, Tool};
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Json, Object, Result, args, limits};

use crate::filter::Filter;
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
        Self { link: Link::new(target), filter, rate, mistakes, game_pid: None }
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

    pub fn tools(&self) -> impl Iterator<Item = &'static Spec> {
        catalog::all().filter(|spec| self.filter.offers(spec))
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
        let spec = catalog::find(name)?;
        self.filter.check(spec)?;
        self.rate.admit()?;
        let mut args = args::repair(spec.schema(), args)?;
        if let Some(pid) =
            self.game_pid.filter(|_| spec.schema()["properties"][GAME_PID].is_object())
        {
            args.entry(GAME_PID).or_insert(pid.into());
        }
        self.filter.check_steps(spec, &args)?;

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
            let absence = turn.await.err();
            return self.on_files(absence, move |project| semantic::search(project, args)).await;
        }
        let offline_args = (spec.place == Place::Project).then(|| args.clone());
        let is_status = spec.name == GetStatus::spec().name;
        // The bridge ends both waits itself and says why. This is for an editor that is frozen whole.
        let queue_wait = if is_status { Duration::ZERO } else { limits::QUEUE_WAIT };
        let time_limit = spec.time_limit(&args) + queue_wait;
        let outcome = self.link.call(spec.name, args, time_limit, progress).await;
        if is_status {
            return Ok(status::complete(outcome, &self.link, &self.mistakes));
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

    /// Answers in this process. `absence` is why no editor did, should the project be unknown.
    async fn on_files(
        &self,
        absence: Option<Error>,
        run: impl FnOnce(&Project) -> Result<Json> + Send + 'static,
    ) -> Result<Output> {
        let unknown = || Error::new(Code::NoEditor, "No project is known.").hint("Pass --project.");
        let project = self.link.project().ok_or_else(|| absence.unwrap_or_else(unknown))?;
        project::check_exists(&project)?;
        let reply = tokio::task::spawn_blocking(move || run(&project))
            .await
            .map_err(|panic| Error::new(Code::Internal, panic.to_string()))??;
        Ok(Output::new(&reply, Vec::new()))
    }
}
