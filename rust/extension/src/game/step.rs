//! Advances the game tick by tick, with input. It needs no editor, only the agent's frame hook.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use godot_mcp_protocol::Result;
use godot_mcp_protocol::input::Timed;

use super::{clock, events, input};

#[derive(Debug, PartialEq, Eq)]
pub enum Stop<T> {
    /// All frames ran.
    Frames,
    /// The observer asked for it.
    Asked(T),
    Quit,
}

/// Lets go of what is held however the step ends.
struct Timeline {
    waiting: VecDeque<Timed>,
    /// Events before this tick have been sent.
    sent_before: u64,
}

impl Timeline {
    fn send_due(&mut self, tick: u64) {
        while let Some(due) = self.waiting.pop_front_if(|timed| timed.at <= tick) {
            input::queue(due.event);
        }
        self.sent_before = tick + 1;
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        for timed in self.waiting.drain(..) {
            if timed.held_since.is_some_and(|since| since < self.sent_before) {
                input::queue(timed.event);
            }
        }
    }
}

/// Runs `frames` physics ticks, and gives how many ran and why no more did. A game that is not
/// frozen goes on at its own pace, and may run several ticks in a frame.
///
/// `input` is in order, and counts ticks from now. `observe` gets the ticks run so far: 0 before
/// the first, and then once after each. Nothing has run if this fails.
pub async fn advance<T>(
    frames: u64,
    input: Vec<Timed>,
    mut observe: impl FnMut(u64) -> ControlFlow<T>,
) -> Result<(u64, Stop<T>)> {
    input.iter().try_for_each(|timed| events::check(&timed.event))?;
    let mut timeline = Timeline { waiting: input.into(), sent_before: 0 };
    let start = clock::frame();
    loop {
        let ran = clock::frame() - start;
        if let ControlFlow::Break(reason) = observe(ran) {
            return Ok((ran, Stop::Asked(reason)));
        }
        // Several ticks in one frame may have passed the time of an event.
        let is_overdue = timeline.waiting.front().is_some_and(|timed| timed.at < frames);
        if ran >= frames && !is_overdue {
            return Ok((ran, Stop::Frames));
        }
        timeline.send_due(ran);
        if !clock::tick().await {
            return Ok((ran, Stop::Quit));
        }
    }
}

/// Runs until the game has had a tick with the last of `input`. False if it quit instead.
pub async fn play(input: Vec<Timed>) -> Result<bool> {
    let Some(last) = input.last().map(|timed| timed.at) else { return Ok(true) };
    Ok(advance(last + 1, input, |_| ControlFlow::<()>::Continue(())).await?.1 != Stop::Quit)
}
