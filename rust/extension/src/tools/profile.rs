//! Profiles a game. The agent times the frames, and the engine sends script times to the editor.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::prelude::*;
use godot_mcp_protocol::catalog::Tool;
use godot_mcp_protocol::catalog::profiling::ProfileGame;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::EditorTool;
use super::relay::call_game;
use crate::bridge::games;
use crate::dispatch::{Hold, frames_until};
use crate::editor::debugger::await_session;
use crate::editor::{Cx, quirks};
use crate::game::rounded;

const SHOWN: usize = 10;

thread_local! {
    /// By `profile_id`, less one.
    static PROFILES: RefCell<Vec<Json>> = const { RefCell::new(Vec::new()) };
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

    fn costliest(&self, frames: f64) -> Vec<Json> {
        let mut totals = self.totals.clone().unwrap_or_default();
        totals.sort_by(|a, b| b[2].total_cmp(&a[2]));
        let describe = |[id, calls, own, total, _]: [f64; 5]| {
            let mut parts = self.signatures.get(&(id as i64))?.rsplitn(3, "::");
            let (function, line, file) = (parts.next()?, parts.next()?, parts.next()?);
            let per_frame = |seconds: f64| rounded(seconds * 1000.0 / frames);
            (calls > 0.0 && !file.starts_with("res://addons/godot_mcp/")).then(|| {
                json!({
                    "function": function, "file": file, "line": line.parse::<u32>().ok(),
                    "calls": calls as u64, "self_ms": per_frame(own), "total_ms": per_frame(total),
                })
            })
        };
        totals.into_iter().filter_map(describe).take(SHOWN).collect()
    }
}

impl EditorTool for ProfileGame {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let earlier = self.compare_to.map(earlier_profile).transpose()?;
        let pid = games::choose(self.game_pid)?;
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
        let functions = times.costliest(reply["frames"].as_f64().unwrap_or(1.0));
        let missing = "The game's debugger gave no script times.";
        reply = reply
            .with("functions", functions)
            .with("note", times.totals.is_none().then_some(missing));
        let id = PROFILES.with_borrow_mut(|profiles| {
            profiles.push(reply.clone());
            profiles.len()
        });
        if let Some(earlier) = earlier {
            compare(&mut reply, &earlier);
        }
        Ok(reply.with("profile_id", id))
    }
}

fn earlier_profile(id: usize) -> Result<Json> {
    PROFILES.with_borrow(|profiles| profiles.get(id.wrapping_sub(1)).cloned()).ok_or_else(|| {
        Error::new(Code::NotFound, format!("There is no profile {id}."))
            .hint("Pass a profile_id from since the editor started.")
    })
}

/// Adds how much each figure has grown.
fn compare(reply: &mut Json, earlier: &Json) {
    let growth = |now: &Json, then: &Json| Some(rounded(now.as_f64()? - then.as_f64()?));
    let mut change = json!({});
    for group in ["frame_ms", "draw_calls", "nodes", "orphans"] {
        let figures = reply[group].as_object().into_iter().flatten();
        let grown =
            figures.map(|(key, now)| (key.clone(), json!(growth(now, &earlier[group][key]))));
        change = change.with(group, grown.collect::<Fields>());
    }
    reply["change"] = change;
    for now in reply.get_mut("functions").and_then(Json::as_array_mut).into_iter().flatten() {
        let is_same = |then: &&Json| ["file", "function"].iter().all(|key| then[key] == now[key]);
        if let Some(then) = earlier["functions"].as_array().into_iter().flatten().find(is_same) {
            now["self_ms_change"] = json!(growth(&now["self_ms"], &then["self_ms"]));
        }
    }
}
