//! What the main thread is doing, so that the bridge can say why a call has to wait.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

pub struct Activity {
    /// When the editor last finished a frame.
    pub last_frame: Option<Instant>,
    /// Why the editor begins no call, if it does not.
    pub obstacle: Option<&'static str>,
    /// The tool whose call holds the queue, and its caller.
    pub call: Option<(&'static str, String)>,
}

pub fn activity() -> MutexGuard<'static, Activity> {
    static ACTIVITY: Mutex<Activity> =
        Mutex::new(Activity { last_frame: None, obstacle: None, call: None });
    godot_mcp_project::lock(&ACTIVITY)
}

impl Activity {
    pub fn note_frame(&mut self, now: Instant, is_nested: bool) {
        self.obstacle = is_nested.then_some("saving or importing, behind a progress dialog");
        // The frames of the progress dialog at start do not count.
        self.last_frame = (!is_nested || self.last_frame.is_some()).then_some(now);
    }

    /// Completes "The editor is ...".
    pub fn describe(&self) -> String {
        let stalled = self
            .last_frame
            .map(|time| time.elapsed())
            .filter(|time| *time > Duration::from_millis(400));
        match (&self.call, self.obstacle, stalled) {
            (Some((tool, client)), ..) => format!("running {tool} for '{client}'"),
            (_, Some(obstacle), _) => obstacle.to_owned(),
            (.., Some(time)) => format!(
                "not responding: its main thread has been busy for {:.1} seconds",
                time.as_secs_f64()
            ),
            _ if self.last_frame.is_none() => "starting".to_owned(),
            _ => "working through earlier calls".to_owned(),
        }
    }
}
