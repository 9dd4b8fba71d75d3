//! Takes a call by name to whoever can answer it: the editor, or else the project's files.

use std::time::Duration;

use godot_mcp_protocol::catalog::editor::GetStatus;
use godot_mcp_protocol::catalog::{self, GAME_PID, Place, Spec, Tool};
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Object, Result, args, limits};

use crate::filter::Filter;
use crate::link::{Link, Progress, Target};
use crate::rate::RateLimit;
use crate::{project, status};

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
                let project = self.link.project().ok_or(absence)?;
                project::check_exists(&project)?;
                let run = move || godot_mcp_project::tools::run(&project, spec, args);
                let reply = tokio::task::spawn_blocking(run)
                    .await
                    .map_err(|panic| Error::new(Code::Internal, panic.to_string()))??;
                Ok(Output::new(&reply, Vec::new()))
            }
            (outcome, _) => outcome,
        }
    }
}
