//! Sends, records and replays input.

use std::time::{Duration, Instant};

use godot_mcp_protocol::catalog::input::{
    RecordInputSequence, ReplayInputSequence, SimulateKeyPress, SimulateMouseClick,
    SimulateMouseMove, TriggerInputAction,
};
use godot_mcp_protocol::catalog::runtime::{RecordGameplay, ReplayGameplay};
use godot_mcp_protocol::input::{Event, Modifiers, Timed, from_delays, with_delays};
use godot_mcp_protocol::limits::STEP_FRAMES;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{Cx, GameTool, counters, once};
use crate::dispatch::until_or;
use crate::game::recorder::Recorder;
use crate::game::step::play;
use crate::game::{clock, events, input};

/// Replies once a running game has seen the events. A frozen one gets them with its next tick.
async fn send(events: Vec<Event>, reply: Json) -> Result<Json> {
    if !clock::is_frozen() {
        let has_quit =
            !play(events.into_iter().map(|event| Timed::new(0, event)).collect()).await?;
        return Ok(reply.with("quit", has_quit));
    }
    events.iter().try_for_each(events::check)?;
    events.into_iter().for_each(input::queue);
    Ok(reply.with("note", once("The game is frozen, and gets input with the next step_game.")))
}

impl GameTool for SimulateKeyPress {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let Self { key, pressed, shift, ctrl, alt, echo } = self;
        let (reply, modifiers) =
            (json!({"key": key, "pressed": pressed}), Modifiers { shift, ctrl, alt, meta: false });
        send(vec![Event::Key { key, pressed, echo, modifiers }], reply).await
    }
}

impl GameTool for SimulateMouseClick {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let Self { x, y, button, pressed, double_click } = self;
        let modifiers = Modifiers::default();
        let click = Event::MouseButton { button, x, y, pressed, double_click, modifiers };
        let mut events = vec![Event::move_to(x, y), click];
        events.extend((button.is_wheel() && pressed).then(|| Event::click(button, x, y, false)));
        send(events, json!({"x": x, "y": y, "pressed": pressed})).await
    }
}

impl GameTool for SimulateMouseMove {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let [relative_x, relative_y] = [self.relative_x, self.relative_y].map(|n| n.unwrap_or(0.0));
        let motion =
            Event::MouseMotion { x: Some(self.x), y: Some(self.y), relative_x, relative_y };
        send(vec![motion], json!({"x": self.x, "y": self.y})).await
    }
}

impl GameTool for TriggerInputAction {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let (action, pressed, strength) =
            (self.action, self.pressed, self.strength.clamp(0.0, 1.0));
        let reply = json!({"action": action, "pressed": pressed, "strength": strength});
        send(vec![Event::Action { action, pressed, strength }], reply).await
    }
}

/// Records for `seconds`, calling `each_second` with the time so far.
async fn record(seconds: f64, count_key: &str, mut each_second: impl FnMut(f64)) -> Json {
    const MOTIONS_PER_SECOND: f64 = 10.0;
    let recorder = Recorder::start((clock::ticks_per_second() / MOTIONS_PER_SECOND) as u64);
    let (start, first_frame) = (Instant::now(), clock::frame());
    for elapsed in (1..=seconds.ceil() as u32).map(|second| seconds.min(second.into())) {
        until_or(start + Duration::from_secs_f64(elapsed), || false).await;
        each_second(elapsed);
    }
    let events = with_delays(&recorder.finish(), clock::ticks_per_second());
    let note = (clock::frame() == first_frame).then_some("The game was frozen. Call resume_game.");
    json!({"duration": seconds, count_key: events.len(), "events": events}).with("note", note)
}

impl GameTool for RecordInputSequence {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        Ok(record(self.duration.unwrap_or(3.0).clamp(0.1, 30.0), "count", drop).await)
    }
}

impl GameTool for RecordGameplay {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let mut snapshots = Vec::new();
        let snapshot = |elapsed: f64| {
            let now = counters::metrics();
            snapshots.extend(self.include_snapshots.then(|| {
                json!({"t": elapsed, "fps": now["fps"], "nodes": now["node_count"], "mem_mb": now["memory_static_mb"]})
            }));
        };
        let reply =
            record(self.duration.unwrap_or(5.0).clamp(0.1, 60.0), "event_count", snapshot).await;
        Ok(reply.with("snapshots", snapshots))
    }
}

impl GameTool for ReplayInputSequence {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        const MOST_SECONDS: f64 = 100.0;
        let speed = self.speed_scale.unwrap_or(1.0);
        if speed <= 0.0 {
            return Err(
                Error::argument("speed_scale must be above 0.").hint("1 is the recorded speed.")
            );
        }
        let events = from_delays(self.events, clock::ticks_per_second() / speed)?;
        let is_fast = clock::is_lockstep() && clock::is_frozen();
        let most =
            if is_fast { STEP_FRAMES } else { (MOST_SECONDS * clock::ticks_per_second()) as u64 };
        if events.last().is_some_and(|last| last.at > most) {
            let message = format!("The replay is longer than {most} ticks.");
            return Err(Error::new(Code::TooLarge, message).hint("Split it, or raise speed_scale."));
        }
        let count = events.len();
        let has_quit = !play(events).await?;
        Ok(json!({"replayed": count, "frame": clock::frame()}).with("quit", has_quit))
    }
}

impl GameTool for ReplayGameplay {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        ReplayInputSequence { events: self.events, speed_scale: self.speed_scale }.run(cx).await
    }
}
