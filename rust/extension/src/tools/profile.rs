//! Profiles a game. The agent times the frames, and the engine sends script times to the editor.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::prelude::*;
use godot_mcp_protocol::catalog::Tool;
use godot_mcp_protocol::catalog::profiling::ProfileGame;
use godot_mcp_protocol::log::Frame;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::EditorTool;
use super::relay::{call_game, choose_game};
use crate::dispatch::{Hold, frames_until};
use crate::editor::debugger::await_session;
use crate::editor::{Cx, quirks};
use crate::game::rounded;

const SHOWN: usize = 10;
/// A function that takes fewer milliseconds a tick is not worth a row.
const LEAST_MS: f64 = 0.005;

thread_local! {
    /// By `profile_id`, less one: the game's figures, and all functions that ran.
    static PROFILES: RefCell<Vec<(Json, Vec<Cost>)>> = const { RefCell::new(Vec::new()) };
}

/// Times are milliseconds a tick.
#[derive(Clone)]
struct Cost {
    place: Frame,
    calls: u64,
    own: f64,
    /// With all that it called, the engine included.
    total: f64,
}

#[derive(Default)]
struct ScriptTimes {
    /// By id: `file::line::function`.
    signatures: HashMap<i64, String>,
    /// For each function its id, calls, and own, total and native seconds.
    totals: Option<Vec<[f64; 5]>>,
}

impl ScriptTimes {
    fn hear(&mut self, message: &str, data: &VarArray) {
        if message == "servers:function_signature" {
            self.signatures.insert(data.at(1).to(), data.at(0).to_string());
        } else if message == "servers:profile_total" {
            // After six times, an empty list of servers, and a length.
            let numbers = data.iter_shared().skip(8).map(|n| n.try_to_relaxed().unwrap_or(0.0));
            self.totals = Some(numbers.collect::<Vec<f64>>().as_chunks().0.to_vec());
        }
    }

    fn costs(&self, frames: f64) -> Vec<Cost> {
        let cost = |&[id, calls, own, total, _]: &[f64; 5]| {
            let mut parts = self.signatures.get(&(id as i64))?.rsplitn(3, "::");
            let (function, line, file) = (parts.next()?, parts.next()?, parts.next()?);
            let place =
                Frame { file: file.into(), line: line.parse().ok()?, function: function.into() };
            let [own, total] = [own, total].map(|seconds| seconds * 1000.0 / frames);
            (calls > 0.0 && !place.is_in_addon()).then_some(Cost {
                place,
                calls: calls as u64,
                own,
                total,
            })
        };
        self.totals.iter().flatten().filter_map(cost).collect()
    }
}

/// The functions that take longest, or that took longest in `earlier`.
fn costliest(costs: &[Cost], earlier: Option<&[Cost]>) -> Vec<Json> {
    // An edit moves lines, so those only tell apart functions of one name, such as lambdas.
    let find = |among: &[Cost], Cost { place, .. }: &Cost| {
        let is_same = |other: &&Cost| {
            (&other.place.file, &other.place.function) == (&place.file, &place.function)
        };
        let nearest =
            among.iter().filter(is_same).min_by_key(|other| other.place.line.abs_diff(place.line));
        nearest.map(|other| (other.own, other.total))
    };
    let gone = earlier.into_iter().flatten().filter(|then| find(costs, then).is_none());
    let gone = gone.map(|then| Cost { calls: 0, own: 0.0, total: 0.0, ..then.clone() });
    let row = |cost: Cost| {
        let then = earlier.map(|earlier| find(earlier, &cost).unwrap_or_default());
        let Cost { place, calls, own, total } = cost;
        let row = json!({
            "function": place.function, "file": place.file, "line": place.line,
            "calls": calls, "self_ms": rounded(own), "total_ms": rounded(total),
        })
        .with("self_ms_change", then.map(|then| rounded(own - then.0)))
        .with("total_ms_change", then.map(|then| rounded(total - then.1)));
        (total.max(then.unwrap_or_default().1), row)
    };
    let mut rows: Vec<(f64, Json)> = costs.iter().cloned().chain(gone).map(row).collect();
    rows.retain(|(weight, _)| *weight >= LEAST_MS);
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    rows.into_iter().take(SHOWN).map(|(_, row)| row).collect()
}

impl EditorTool for ProfileGame {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let earlier = self.compare_to.map(earlier_profile).transpose()?;
        let pid = choose_game(self.game_pid)?;
        cx.release(Hold::Caller);
        await_session().await;
        let times = Rc::new(RefCell::new(ScriptTimes::default()));
        let heard = times.clone();
        let _hearing =
            quirks::hear_debuggers(move |message, data| heard.borrow_mut().hear(&message, &data));

        let args = Fields::from_iter([
            ("frames".into(), json!(self.frames)),
            ("input".into(), json!(self.input)),
        ]);
        let mut reply = call_game(cx, pid, Self::spec(), args).await?;
        let has_debugger = reply.as_object_mut().and_then(|r| r.shift_remove("has_debugger"));
        let deadline = Instant::now() + Duration::from_secs(10);
        frames_until(|| {
            has_debugger.is_none() || times.borrow().totals.is_some() || Instant::now() > deadline
        })
        .await;

        let times = times.borrow();
        let costs = times.costs(reply["frames"].as_f64().unwrap_or(1.0).max(1.0));
        let functions = costliest(&costs, earlier.as_ref().map(|(_, costs)| &costs[..]));
        let id = PROFILES.with_borrow_mut(|profiles| {
            profiles.push((reply.clone(), costs));
            profiles.len()
        });
        let missing = times.totals.is_none().then_some("The game's debugger gave no script times.");
        let notes: Vec<&str> = reply["note"].as_str().into_iter().chain(missing).collect();
        let (note, change) = (notes.join(" "), earlier.map(|(then, _)| change(&reply, &then)));
        Ok(reply
            .with("functions", functions)
            .with("change", change)
            .with("note", note)
            .with("profile_id", id))
    }
}

fn earlier_profile(id: usize) -> Result<(Json, Vec<Cost>)> {
    PROFILES.with_borrow(|profiles| profiles.get(id.wrapping_sub(1)).cloned()).ok_or_else(|| {
        Error::new(Code::NotFound, format!("There is no profile {id}."))
            .hint("Pass a profile_id from since the editor started.")
    })
}

/// How much each figure has grown.
fn change(reply: &Json, earlier: &Json) -> Json {
    let growth = |now: &Json, then: &Json| Some(rounded(now.as_f64()? - then.as_f64()?));
    let mut change = json!({});
    for group in ["frame_ms", "split_ms", "draw_calls", "nodes", "orphans"] {
        let figures = reply[group].as_object().into_iter().flatten();
        let grown =
            figures.map(|(key, now)| (key.clone(), json!(growth(now, &earlier[group][key]))));
        change = change.with(group, grown.collect::<Fields>());
    }
    change
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(function: &str, own: f64, total: f64) -> Cost {
        let place = Frame { file: "res://a.gd".into(), line: 1, function: function.into() };
        Cost { place, calls: 1, own, total }
    }

    #[test]
    fn time_in_the_engine_ranks_before_and_after_a_fix() {
        let before = [cost("busy", 2.0, 2.0), cost("haze", 0.2, 18.0), cost("dropped", 1.0, 1.0)];
        let after = [cost("busy", 2.0, 2.0), cost("haze", 0.1, 0.5), cost("idle", 0.001, 0.001)];
        let column =
            |rows: &[Json], key: &str| rows.iter().map(|row| row[key].clone()).collect::<Json>();
        assert_eq!(
            column(&costliest(&before, None), "function"),
            json!(["haze", "busy", "dropped"])
        );
        let rows = costliest(&after, Some(&before));
        assert_eq!(column(&rows, "function"), json!(["haze", "busy", "dropped"]));
        assert_eq!(column(&rows, "total_ms_change"), json!([-17.5, 0.0, -1.0]));
    }
}
