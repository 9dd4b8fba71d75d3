//! Runs the project's tests in child engines, and keeps the last report.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use godot::classes::Os;
use godot::prelude::*;
use godot_mcp_project::testing::{Report, Runner, discover};
use godot_mcp_protocol::catalog::playtests::{GetTestReport, RunAutomatedTests};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result};

use super::EditorTool;
use super::scene::save_all;
use crate::dispatch::{Hold, until_or};
use crate::editor::{Cx, launch, scripts};
use crate::engine;

/// A run gives what it has before the call's time limit would lose it.
const LONGEST_RUN: Duration = Duration::from_secs(570);

thread_local! {
    /// With its `test_path`.
    static LAST: RefCell<Option<(String, Report)>> = const { RefCell::new(None) };
}

pub(super) fn ticks_per_second() -> u64 {
    engine::setting_text("physics/common/physics_ticks_per_second").parse().unwrap_or(60)
}

/// A runner on this engine, and the scenes that had to be saved for it to see them.
pub(super) async fn runner(cx: &mut Cx) -> Result<(Runner, Vec<String>)> {
    let saved = save_all(cx).await?;
    cx.edit.drop_remark("also_saved");
    let godot = Os::singleton().get_executable_path().to_string().into();
    let project = engine::project().clone();
    Ok((Runner::new(project, godot, launch::boot_script(), ticks_per_second()), saved))
}

/// Ends the children of a call that is cancelled, or whose editor closes.
struct Running<T> {
    stop: Arc<AtomicBool>,
    result: Receiver<T>,
}

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        // A matter of milliseconds, and the thread must not outlive the library.
        let _ = self.result.recv_timeout(Duration::from_secs(2));
    }
}

/// Does `work` on a thread while other callers go on. It may tell its progress.
pub(super) async fn supervise<T: Send + 'static>(
    cx: &Cx,
    runner: Runner,
    work: impl FnOnce(&Runner, &(dyn Fn(String) + Sync)) -> T + Send + 'static,
) -> Result<T> {
    cx.release(Hold::Caller);
    let ((sender, result), (teller, told)) = (mpsc::channel(), mpsc::channel());
    let running = Running { stop: runner.stop.clone(), result };
    std::thread::spawn(move || sender.send(work(&runner, &|line| drop(teller.send(line)))));
    let deadline = Instant::now() + LONGEST_RUN;
    loop {
        told.try_iter().for_each(|line| cx.progress(line));
        match running.result.try_recv() {
            Ok(result) => return Ok(result),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => {
                return Err(Error::new(Code::Internal, "Godot MCP's test runner failed.")
                    .hint("This is a bug; please report it."));
            }
        }
        running.stop.store(Instant::now() > deadline, Ordering::Relaxed);
        until_or(Instant::now() + Duration::from_millis(30), || false).await;
    }
}

impl EditorTool for RunAutomatedTests {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (runner, saved) = runner(cx).await?;
        let runner = runner.with_timeout(self.timeout_sec.unwrap_or(Runner::DEFAULT_SECONDS))?;
        let (unsaved, place) = (scripts::unsaved(), self.test_path.clone());
        let report = supervise(cx, runner, move |runner, tell| {
            let suites = discover(&runner.project, place.as_deref(), self.test_filter.as_deref());
            suites
                .map(|all| runner.run(&all, |s| tell(format!("{} {}", s.status().name(), s.path))))
        });
        let report = report.await??;
        LAST.set(Some((self.test_path.unwrap_or_else(|| "res://tests/".into()), report)));
        Ok(last_report(None)?.with("saved", saved).with("unsaved_and_untested", unsaved))
    }
}

impl EditorTool for GetTestReport {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        last_report(self.offset)
    }
}

fn last_report(offset: Option<usize>) -> Result<Json> {
    LAST.with_borrow(|last| {
        let (place, report) = last.as_ref().ok_or_else(|| {
            Error::new(Code::NotFound, "No tests have been run yet.")
                .hint("Call run_automated_tests.")
        })?;
        Ok(report.to_json(offset).with("test_path", place.as_str()))
    })
}
