//! The agent's side of testing: the jobs that a test runner or the editor gives it.

mod checks;
mod health;
mod history;
mod methods;
mod play;
pub mod recording;
mod state;

use std::time::Duration;

use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::log::{Entry, Kind};
use godot_mcp_protocol::playtest::{Job, Session};
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Object, Result, args, json};

use super::expression::Expression;
use super::{World, journal};
use crate::dispatch::Ticket;
use crate::log::{log, problems_since};
use crate::{engine, nodes};

/// The runner keeps the time, since it alone can end an endless loop.
const NO_LIMIT: Duration = Duration::from_secs(100_000);

pub async fn run(ticket: Ticket, job: Object) -> Result<Output> {
    let work = async {
        Ok(match args::parse(job)? {
            Job::Session { snapshot } => json!(session(&snapshot)?),
            Job::Play { playtest, traces } => json!(play::play(&ticket, &playtest, traces).await?),
            Job::Changes { frame } => json!(history::changes_at(frame)),
            Job::Open { script } => json!(methods::open(&script).await?),
            Job::Method { name } => json!(methods::call(&name).await),
        })
    };
    Ok(Output::new(&ticket.guard(NO_LIMIT, work).await?, Vec::new()))
}

fn session(snapshot: &[String]) -> Result<Session> {
    let journal = journal::read(Clone::clone).ok_or_else(|| {
        Error::new(Code::Unsupported, "The game is not in lockstep, so it cannot be replayed.")
            .hint("Call play_scene with mode lockstep, or pass recorded events.")
    })?;
    if journal.overflowed {
        return Err(Error::new(Code::TooLarge, "The session has had too much input to be kept.")
            .hint("Play a shorter one."));
    }
    let value =
        |text: &String| Ok(World::game().codec().whole(&Expression::parse(text)?.evaluate()?));
    let nodes = nodes::subtree(&engine::root().upcast());
    let is_notifier = |class: String| class.starts_with("VisibleOnScreen");
    Ok(Session {
        journal,
        state: state::Checksum::default().of(&nodes, |_, _, _| {}),
        needs_window: !engine::is_headless()
            && nodes.iter().any(|node| is_notifier(node.get_class().to_string())),
        snapshot: snapshot.iter().map(value).collect::<Result<_>>()?,
    })
}

/// The errors after `cursor`, which moves on.
fn new_errors(cursor: &mut u64) -> Vec<Entry> {
    let now = log().cursor();
    let records = problems_since(std::mem::replace(cursor, now), LogSource::Game);
    records.into_iter().map(|record| record.entry).filter(|e| e.kind != Kind::Warning).collect()
}
