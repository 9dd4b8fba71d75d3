//! Finds a project's tests, and runs each in a child engine, for the tools and the command line.

mod discover;
mod frameworks;
mod game;
mod junit;
mod probe;
mod process;
mod report;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

pub use discover::{Kind, Suite, discover};
use godot_mcp_protocol::playtest::{
    Cause, Changes, Failure, Job, Played, Playtest, differences, differing,
};
use godot_mcp_protocol::{Code, Error, Result};
pub use probe::{Finding, random_play};
use rayon::prelude::*;
pub use report::{Case, Report, Status, SuiteResult, failure_json};

use self::game::{Game, Outcome, invalid};
use self::process::{Limit, Process, crash};
use crate::Project;
use crate::text::TextFile;

#[derive(Clone)]
pub struct Runner {
    pub project: Project,
    pub godot: PathBuf,
    /// The script that brings the agent into a game, if one can.
    pub boot: Option<String>,
    pub ticks_per_second: u64,
    /// For each test.
    pub timeout: Duration,
    /// Engines at once.
    pub jobs: usize,
    /// Once set, each test that has not ended fails.
    pub stop: Arc<AtomicBool>,
}

impl Runner {
    pub const DEFAULT_SECONDS: f64 = 60.0;

    pub fn new(project: Project, godot: PathBuf, boot: Option<String>, ticks: u64) -> Self {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        let (timeout, stop) = (Duration::from_secs_f64(Self::DEFAULT_SECONDS), Arc::default());
        Self { project, godot, boot, ticks_per_second: ticks, timeout, jobs, stop }
    }

    pub fn with_timeout(self, seconds: f64) -> Result<Self> {
        if !(seconds > 0.0 && seconds <= 86_400.0) {
            let message = format!("A test cannot be given {seconds} seconds.");
            return Err(Error::argument(message).hint("Give more than 0, up to a day."));
        }
        Ok(Self { timeout: Duration::from_secs_f64(seconds), ..self })
    }

    /// Imports assets and lists script classes, as opening the editor would.
    pub fn import(&self) -> Result<()> {
        let mut process = Process::start(self, |command, _| {
            command.args(["--headless", "--import"]);
            Ok(())
        })?;
        let failure = match process.wait(&Limit::new(self, Duration::MAX)) {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => crash(status, &process.child.output()),
            Err(failure) => *failure,
        };
        Err(Error::new(Code::Failed, failure.message).within("The import failed"))
    }

    /// Tells `progress` of each suite as it ends.
    pub fn run(&self, suites: &[Suite], progress: impl Fn(&SuiteResult) + Sync) -> Report {
        let run = |suite: &Suite| {
            let start = Instant::now();
            let cases = Limit::new(self, Duration::MAX).check().and_then(|()| match &suite.kind {
                Kind::Playtest => self.playtest(suite).map(|case| vec![case]),
                Kind::Script => self.script(suite),
                Kind::Gut(script) => frameworks::gut(self, suite, script),
                Kind::GdUnit(script) => frameworks::gd_unit(self, suite, script),
            });
            let result = SuiteResult::new(suite, cases, start.elapsed());
            progress(&result);
            result
        };
        Report { suites: self.in_parallel(suites, run) }
    }

    fn in_parallel<T: Sync, R: Send>(&self, all: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        // A pool of its own, since these threads only wait, and would starve the index.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.max(1)).build();
        let pool = pool.expect("threads can be started");
        pool.install(|| all.par_iter().with_max_len(1).map(&work).collect())
    }

    fn play(&self, playtest: &Playtest, traces: bool) -> Played {
        self.play_and_keep(playtest, traces).0
    }

    /// With the game, unless that has ended.
    fn play_and_keep(&self, playtest: &Playtest, traces: bool) -> (Played, Option<Game<'_>>) {
        let play = || {
            if !playtest.scene.starts_with("uid://") {
                self.project.existing(&playtest.scene).map_err(invalid)?;
            }
            let job = Job::Play { playtest: playtest.clone().into(), traces };
            let mut game = Game::start(self, Some(playtest))?;
            Ok((game.ask(&job, self.timeout)?, Some(game)))
        };
        play().unwrap_or_else(|failure: Box<Failure>| ((*failure).into(), None))
    }

    fn changes(&self, game: &mut Option<Game>, frame: u64) -> Option<Changes> {
        game.as_mut()?.ask(&Job::Changes { frame }, self.timeout).ok()
    }

    /// Plays twice, and gives one run and the first frame at which the other differed.
    pub fn rehearse(&self, playtest: &Playtest) -> (Played, Option<u64>) {
        let mut runs = self.in_parallel(&[(); 2], |()| self.play_and_keep(playtest, true));
        let ((other, mut other_game), (mut one, mut game)) = (runs.remove(1), runs.remove(0));
        let diverged = differences(&one.trace, &other.trace).next();
        if let Some(frame) = diverged {
            let both = self.changes(&mut game, frame).zip(self.changes(&mut other_game, frame));
            one.diverged_in = both.map(|(one, other)| differing(&one, &other)).unwrap_or_default();
        }
        (one, diverged)
    }

    fn playtest(&self, suite: &Suite) -> Outcome<Case> {
        let start = Instant::now();
        let file = self.project.existing(&suite.path).and_then(|path| TextFile::read(&path));
        let (playtest, lines) = file.and_then(|f| Playtest::parse(f.raw())).map_err(invalid)?;
        let (mut played, mut game) = self.play_and_keep(&playtest, !playtest.trace.is_empty());
        for failure in &mut played.failures {
            failure.line = failure.assertion.map_or(failure.line, |index| lines[index]);
        }
        // Frame 0 changes with any node that is added to the scene, however idle.
        let later = differences(&playtest.trace, &played.trace).find(|frame| *frame > 0);
        if let Some(frame) = later.filter(|_| playtest.exact) {
            // The saved run has only checksums, so any of these may be the one that differs.
            let changed =
                differing(&self.changes(&mut game, frame).unwrap_or_default(), &Vec::new());
            let message = format!(
                "The game diverged from the saved run. It has changed, or it reseeds itself or \
                 uses the wall clock or threads. What changed in that frame: [{}].",
                changed.join(", ")
            );
            let failure = Failure::new(Cause::Diverged, message);
            played.failures.push(Failure { frame: Some(frame), ..failure });
        }
        let diverged_at = later.or_else(|| differences(&playtest.trace, &played.trace).next());
        Ok(Case { diverged_at, ..Case::of(&suite.tests[0], played, start.elapsed()) })
    }

    /// One engine serves all methods, and is replaced when one of them ends it.
    fn script(&self, suite: &Suite) -> Outcome<Vec<Case>> {
        let open = || -> Outcome<(Game<'_>, Vec<String>)> {
            let mut game = Game::start(self, None)?;
            let allowed = self.timeout.max(Duration::from_secs_f64(Self::DEFAULT_SECONDS));
            let names = game.ask(&Job::Open { script: suite.path.clone() }, allowed)?;
            Ok((game, names))
        };
        let (game, names) = open()?;
        let mut kept = Some(game);
        let run = |name: &String| {
            let start = Instant::now();
            let game = kept.take().map_or_else(|| open().map(|(game, _)| game), Ok);
            let played = game.and_then(|mut game| {
                let played = game.ask(&Job::Method { name: name.clone() }, self.timeout)?;
                kept = Some(game);
                Ok(played)
            });
            let mut played: Played = played.unwrap_or_else(|failure| (*failure).into());
            for failure in played.failures.iter_mut().filter(|failure| failure.file.is_empty()) {
                failure.line = suite.line_of(name);
            }
            Case::of(name, played, start.elapsed())
        };
        Ok(names.iter().filter(|name| suite.runs(name)).map(run).collect())
    }
}
