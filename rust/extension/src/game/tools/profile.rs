//! Times the game's frames, with the engine's script profiler on.

use std::ops::ControlFlow;

use godot::classes::performance::Monitor;
use godot::classes::{EngineDebugger, Performance};
use godot::prelude::*;
use godot_mcp_protocol::catalog::profiling::ProfileGame;
use godot_mcp_protocol::input::{Cue, schedule};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Error, Json, Result, json};

use super::{Cx, GameTool, PLAY_IN_A_WINDOW, rounded};
use crate::engine;
use crate::game::step::{Stop, advance};
use crate::game::stopwatch::Stopwatch;
use crate::game::{debugger, window};

/// The profiler sends a message a frame, and the debugger's queue holds 2,048.
const MOST_FRAMES: u64 = 1_800;

/// Switches measuring off however the call ends.
struct Measuring;

impl Measuring {
    fn set(is_on: bool) {
        const FUNCTIONS: i32 = 64;
        window::set_measured(is_on);
        if debugger::is_attached() {
            let options = varray![FUNCTIONS, false];
            EngineDebugger::singleton()
                .profiler_enable_ex("servers", is_on)
                .arguments(&options)
                .done();
        }
    }
}

impl Drop for Measuring {
    fn drop(&mut self) {
        Self::set(false);
    }
}

impl GameTool for ProfileGame {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let frames = self.frames.unwrap_or(120);
        if !(1..=MOST_FRAMES).contains(&frames) {
            return Err(
                Error::argument("frames is out of range.").hint(format!("Use 1 to {MOST_FRAMES}."))
            );
        }
        let cues: Vec<Cue> = self.input.into_iter().map(Cue::parse).collect::<Result<_>>()?;
        let input = schedule(&cues, frames)?;
        let count = |monitor| Performance::singleton().get_monitor(monitor);
        let census = || {
            [Monitor::OBJECT_NODE_COUNT, Monitor::OBJECT_ORPHAN_NODE_COUNT].map(|m| count(m) as i64)
        };

        let stopwatch = Stopwatch::new();
        let (before, mut times, mut draws) = (census(), Vec::new(), Vec::new());
        let observe = |_| {
            if let Some(lap) = stopwatch.lap() {
                times.push(lap);
                draws.push(count(Monitor::RENDER_TOTAL_DRAW_CALLS_IN_FRAME));
            }
            ControlFlow::<()>::Continue(())
        };
        Measuring::set(true);
        let _measuring = Measuring;
        let (ran, stop) = advance(frames, input, observe).await?;

        let after = census();
        let growth = |index: usize| json!({"start": before[index], "end": after[index]});
        let mean = |(part, name): (usize, &'static str)| {
            (name, rounded(times.iter().map(|lap| lap[part]).sum::<f64>() / ran.max(1) as f64))
        };
        Ok(json!({"frames": ran})
            .with("frame_ms", percentiles(times.iter().map(|lap| lap.iter().sum()).collect()))
            .with("split_ms", Stopwatch::PARTS.into_iter().enumerate().map(mean).collect::<Json>())
            .with("draw_calls", percentiles(draws).filter(|_| !engine::is_headless()))
            .with("nodes", growth(0))
            .with("orphans", growth(1))
            .with("quit", stop == Stop::Quit)
            .with("note", window::missed_screen(PLAY_IN_A_WINDOW))
            .with("has_debugger", debugger::is_attached()))
    }
}

/// By nearest rank.
fn percentiles(mut samples: Vec<f64>) -> Option<Json> {
    samples.sort_by(f64::total_cmp);
    let rank = |(key, percent): (&'static str, usize)| {
        let index = (samples.len() * percent).div_ceil(100).checked_sub(1)?;
        Some((key, rounded(samples[index])))
    };
    [("p50", 50), ("p95", 95), ("p99", 99), ("max", 100)].into_iter().map(rank).collect()
}
