//! Plays a playtest in this game, which is in lockstep and has not yet moved.

use std::collections::VecDeque;

use futures_util::FutureExt;
use godot_mcp_protocol::Result;
use godot_mcp_protocol::input::Intervention;
use godot_mcp_protocol::playtest::{Cause, Failure, Played, Playtest};

use super::checks::Check;
use super::health::Health;
use super::history::History;
use super::new_errors;
use super::state::{Checksum, Trace};
use crate::dispatch::Ticket;
use crate::game::{clock, events, input, tools, window};
use crate::{engine, nodes};

const MOST_FAILURES: usize = 20;

pub async fn play(ticket: &Ticket, playtest: &Playtest, traces: bool) -> Result<Played> {
    let mut waiting = VecDeque::from(playtest.events()?);
    waiting.iter().try_for_each(|timed| events::check(&timed.event))?;
    let mut calls = playtest.calls.clone();
    calls.sort_by_key(|call| call.at);
    let mut calls: VecDeque<_> =
        calls.into_iter().map(|call| (call.at, Box::pin(repeat(ticket, call)))).collect();
    let mut checks: Vec<Check> = (playtest.assertions.iter().enumerate())
        .map(|(index, assertion)| Check::new(index, assertion, playtest.frames))
        .collect();
    let (mut checksum, mut trace, mut history) =
        (Checksum::default(), Trace::default(), History::default());
    let mut health = playtest.health.then(Health::default);
    let (mut played, mut cursor) = (Played::default(), 0);

    loop {
        let mut found = Vec::new();
        let frame = clock::frame();
        while let Some(due) = waiting.pop_front_if(|timed| timed.at <= frame) {
            input::queue(due.event);
        }
        // A call that awaits goes on over the next frames, and those after it wait for it.
        while let Some((_, call)) = calls.front_mut().filter(|(at, _)| *at <= frame)
            && let Some(failure) = call.now_or_never()
        {
            found.extend(failure);
            calls.pop_front();
        }
        if traces || health.is_some() {
            let nodes = nodes::subtree(&engine::root().upcast());
            if traces {
                played.state =
                    checksum.of(&nodes, |node, name, term| history.see(frame, node, name, term));
                history.note_the_missing(frame);
                trace.note(played.state);
            }
            found.extend(health.iter_mut().flat_map(|health| health.look(&nodes, frame)));
        }
        let is_ignored = |text: &str| playtest.ignore_errors.iter().any(|part| text.contains(part));
        let errors = new_errors(&mut cursor);
        found.extend(errors.iter().filter(|e| !is_ignored(&e.message)).map(Failure::from));
        checks.retain(|check| check.settle(frame).map(|failure| found.extend(failure)).is_none());
        note(&mut played.failures, found, frame);

        if frame >= playtest.frames {
            break;
        }
        if !clock::tick().await {
            let mut last: Vec<Failure> = new_errors(&mut cursor).iter().map(Into::into).collect();
            last.push(Failure::new(Cause::Quit, format!("The game quit at frame {frame}.")));
            note(&mut played.failures, last, frame + 1);
            break;
        }
    }
    if let Some((at, _)) = calls.front().filter(|_| played.failures.is_empty()) {
        let message = format!("The call at frame {at} had not ended by the last frame.");
        played.failures.push(Failure::new(Cause::Error, message));
    }
    played.trace = trace.text;
    played.note = window::missed_screen("Set window in the playtest.");
    Ok(played)
}

/// What goes wrong in every frame is told once.
fn note(failures: &mut Vec<Failure>, found: Vec<Failure>, frame: u64) {
    for failure in found {
        if failures.len() < MOST_FAILURES && !failures.iter().any(|old| old.is_like(&failure)) {
            failures.push(Failure { frame: Some(frame), ..failure });
        }
    }
}

async fn repeat(ticket: &Ticket, Intervention { at, tool, args }: Intervention) -> Option<Failure> {
    let error = tools::run(ticket.clone(), tool.clone(), args).await.err()?;
    let message = format!("The call of {tool} failed: {}", error.message);
    Some(Failure { subject: format!("{tool} {at}"), ..Failure::new(Cause::Error, message) })
}
