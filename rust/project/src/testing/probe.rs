//! Plays at random, and cuts each run that went wrong down to a short playtest.

use godot_mcp_protocol::playtest::{Cause, Failure, Playtest};
use godot_mcp_protocol::{Json, json};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::Runner;

/// How many findings get their input cut down, and how many runs each may take for that.
const SHORTENED: usize = 5;
const ATTEMPTS: usize = 12;

pub struct Finding {
    pub failure: Failure,
    pub playtest: Playtest,
    /// Whether that playtest has been seen to fail in the same way.
    pub is_confirmed: bool,
}

/// Taps and holds of `actions`, several at a time, over `frames`.
pub fn random_play(actions: &[String], seed: i64, frames: u64, ticks_per_second: u64) -> Vec<Json> {
    let mut dice = StdRng::seed_from_u64(seed as u64);
    let ticks = |seconds: f64| ((seconds * ticks_per_second as f64) as u64).max(1);
    let mut free_at = vec![0; actions.len()];
    let (mut input, mut at) = (Vec::new(), 0);
    while at < frames && !actions.is_empty() {
        let chosen = dice.random_range(0..actions.len());
        if free_at[chosen] <= at {
            let longest = if dice.random_bool(0.5) { 0.2 } else { 2.0 };
            let held = ticks(dice.random_range(0.0..longest));
            free_at[chosen] = at + held + 1;
            input.push(json!({"action": actions[chosen], "at": at, "frames": held}));
        }
        at += ticks(dice.random_range(0.0..0.3));
    }
    input
}

fn cut(mut playtest: Playtest, frames: u64) -> Playtest {
    playtest.frames = frames;
    playtest.input.retain(|cue| cue["at"].as_u64() < Some(frames));
    playtest
}

impl Runner {
    /// The project's own actions, or else the built-in ones that small games use.
    pub fn actions(&self) -> Vec<String> {
        let index = self.project.on_disk();
        let own = index.settings("input").map(|(name, _)| name.to_owned());
        let own: Vec<String> = own.filter(|name| !name.starts_with("ui_")).collect();
        let built_in = ["left", "right", "up", "down", "accept"].map(|name| format!("ui_{name}"));
        if own.is_empty() { built_in.into() } else { own }
    }

    /// What went wrong, and a note on the run.
    pub fn probe(&self, playtest: &Playtest) -> (Vec<Finding>, Option<String>) {
        let played = self.play(playtest, false);
        let (quits, failures): (Vec<Failure>, _) =
            played.failures.into_iter().partition(|failure| failure.cause == Cause::Quit);
        let quit = quits.first().map(|quit| format!("{} Leave out that action.", quit.message));
        let numbered: Vec<(usize, Failure)> = failures.into_iter().enumerate().collect();
        let shorten = |(number, failure): &(usize, Failure)| {
            let is_hopeless = matches!(failure.cause, Cause::Timeout | Cause::Invalid);
            let attempts = if *number < SHORTENED { ATTEMPTS } else { 0 };
            self.shorten(playtest, failure, if is_hopeless { 0 } else { attempts })
        };
        (self.in_parallel(&numbered, shorten), quit.or(played.note))
    }

    fn shorten(&self, whole: &Playtest, failure: &Failure, mut attempts: usize) -> Finding {
        let playtest = cut(whole.clone(), failure.frame.unwrap_or(whole.frames));
        let mut best = Finding { failure: failure.clone(), playtest, is_confirmed: false };
        let mut attempt = |best: &mut Finding, candidate: Playtest| {
            if attempts == 0 || (best.is_confirmed && candidate == best.playtest) {
                return false;
            }
            attempts -= 1;
            let failures = self.play(&candidate, false).failures;
            let Some(failure) = failures.into_iter().find(|f| f.is_like(&best.failure)) else {
                return false;
            };
            let frames = failure.frame.unwrap_or(candidate.frames);
            *best = Finding { failure, playtest: cut(candidate, frames), is_confirmed: true };
            true
        };
        let keeping = |best: &Finding, keeps: &dyn Fn(&Json) -> bool| {
            let input = best.playtest.input.iter().filter(|cue| keeps(cue)).cloned().collect();
            Playtest { input, ..best.playtest.clone() }
        };

        let same = best.playtest.clone();
        if !attempt(&mut best, same) {
            return best;
        }
        // A crash does not say when it came.
        while best.failure.frame.is_none() && {
            let half = cut(best.playtest.clone(), best.playtest.frames / 2);
            attempt(&mut best, half)
        } {}
        let idle = keeping(&best, &|_| false);
        attempt(&mut best, idle);
        // Most faults come of the last press alone, whenever it is made.
        if let Some(mut last) = best.playtest.input.last().cloned() {
            let frames = best.playtest.frames - last["at"].as_u64().unwrap_or(0);
            last["at"] = 0.into();
            let alone = Playtest { input: vec![last], frames, ..best.playtest.clone() };
            attempt(&mut best, alone);
        }
        let mut actions: Vec<Json> = Vec::new();
        for cue in &best.playtest.input {
            actions.extend(Some(cue["action"].clone()).filter(|action| !actions.contains(action)));
        }
        for action in actions {
            let without = keeping(&best, &|cue| cue["action"] != action);
            if !without.input.is_empty() {
                attempt(&mut best, without);
            }
        }
        best
    }
}
