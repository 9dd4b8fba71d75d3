//! An unfocused editor on the project, and the timing of one call to it either way.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use godot_mcp_e2e::process::is_running;
use godot_mcp_e2e::{Json, Launch, json};

use super::library;
use super::project::{MAIN_SCENE, Project};
use super::script::{Call, Step};
use crate::bench::row::timed;
use crate::bench::session::{Focus, Session, Side, await_rest};
use crate::host;

/// A row that has taken this long is not repeated.
const LONG_ROW: Duration = Duration::from_secs(2);
/// A call of more milliseconds is not made by command too, as a program's start is lost in it.
pub const LONG_CALL: f64 = 20_000.0;
/// A frame that ends within this many milliseconds had little to do but sleep.
const IDLE_FRAME: f64 = 125.0;
/// The most frames to wait for such a one.
const FRAMES_TO_REST: u32 = 4;
/// The largest project can outlast the harness's patience, above all with a window.
const LONGEST_WAIT: Duration = Duration::from_secs(900);

/// Milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub mcp: f64,
    pub command_line: Option<f64>,
}

#[derive(Clone, Copy)]
enum Way {
    Mcp,
    CommandLine,
}

pub struct Rig<'a> {
    project: &'a Project,
    session: Session,
    is_at_rest: Cell<bool>,
}

impl<'a> Rig<'a> {
    pub fn start(project: &'a Project, has_window: bool) -> Result<Self> {
        if has_window {
            host::require_xvfb()?;
            project.lighten_for_window()?;
        }
        let sleep = u32::try_from(Focus::Unfocused.frame().as_micros())?;
        let origin = library::serve()?;
        let editor = if has_window { Launch::windowed() } else { Launch::headless() }
            .frame_sleep(sleep)
            .env("GODOT_MCP_ASSET_ORIGINS", &origin)
            .env("GODOT_MCP_POLYHAVEN_API", &origin)
            .env("GODOT_MCP_AMBIENTCG_API", &origin)
            .without_bridge()
            .start(&project.sandbox)?;
        let mut client = project.sandbox.client("sweep")?;
        client.patience = LONGEST_WAIT;
        let session = Session { side: Side::Ours, client, editor };
        let rig = Self { project, session, is_at_rest: Cell::new(false) };
        rig.recover()?;
        let ask = json!({"code": "return OS.low_processor_usage_mode_sleep_usec"});
        let reply = rig.insist("execute_script", &ask)?;
        ensure!(reply["result"] == sleep, "The editor's frame sleep is not {sleep}: {reply}");
        await_rest(&rig.session.editor)?;
        Ok(rig)
    }

    pub fn prepare(&self, call: &Call) -> Result<()> {
        self.send(Way::Mcp, call, &self.project.facts).map(drop)
    }

    /// Opens the main scene, which a failed row may have closed. Fails if the editor is lost.
    pub fn recover(&self) -> Result<()> {
        self.insist("open_scene", &json!({"scene_path": MAIN_SCENE})).map(drop)
    }

    /// Makes a call until the editor is ready for it.
    fn insist(&self, tool: &str, args: &Json) -> Result<Json> {
        let start = Instant::now();
        loop {
            let error = match self.session.timed_call(tool, args.clone()) {
                Ok((reply, _)) => return Ok(reply),
                Err(error) => error,
            };
            if start.elapsed() > LONGEST_WAIT || !is_running(self.session.editor.pid()) {
                return Err(error.context(self.session.editor.recent_output()));
            }
            std::thread::sleep(Focus::Unfocused.frame());
        }
    }

    /// The best of up to `rounds` calls each way. An error in the engine's output fails the row.
    pub fn measure(&self, step: &Step, rounds: u32) -> Result<Times> {
        self.is_at_rest.set(false);
        let (start, mut mcp, mut command_line) = (Instant::now(), f64::INFINITY, None::<f64>);
        for _ in (0..rounds).take_while(|_| start.elapsed() < LONG_ROW) {
            mcp = mcp.min(self.sample(Way::Mcp, step)?);
            if step.mcp_only.is_none() && mcp <= LONG_CALL {
                let time = self.sample(Way::CommandLine, step).context("On the command line")?;
                command_line = Some(command_line.map_or(time, |best| best.min(time)));
            }
        }
        self.session.editor.check_output()?;
        Ok(Times { mcp, command_line })
    }

    /// All of its calls go one way, since a client can undo only its own steps.
    fn sample(&self, way: Way, step: &Step) -> Result<f64> {
        let mut facts = self.project.facts.clone();
        for call in &step.before {
            facts["before"] = self.send(way, call, &facts)?.0;
        }
        if !step.call.spec.place.is_game() {
            self.rest()?;
        }
        let (reply, time) = self.send(way, &step.call, &facts)?;
        for call in &step.after {
            // A call is turned away if the editor's own work keeps it waiting too long.
            self.insist("get_editor_version", &json!({}))?;
            self.send(way, call, &facts)?;
        }
        for (name, value) in &step.gives {
            ensure!(reply[name] == *value, "{name} is not {value} in {:.400}", reply.to_string());
        }
        Ok(time)
    }

    /// Returns as an idle frame's sleep begins, so that a call which waits it out pays in full.
    fn rest(&self) -> Result<()> {
        if self.is_at_rest.replace(true) {
            return Ok(());
        }
        let frame = json!({"code": "await Engine.get_main_loop().process_frame", "timeout": 60});
        for _ in 0..FRAMES_TO_REST {
            if self.session.timed_call("execute_script", frame.clone())?.1 < IDLE_FRAME {
                break;
            }
        }
        Ok(())
    }

    /// The reply, and the milliseconds that it took.
    fn send(&self, way: Way, call: &Call, facts: &Json) -> Result<(Json, f64)> {
        let (tool, args) = (call.spec.name, call.args_with(facts)?);
        if !call.only_reads() {
            self.is_at_rest.set(false);
        }
        match way {
            Way::Mcp => self.session.timed_call(tool, args),
            Way::CommandLine => self.run_command(tool, &args),
        }
    }

    fn run_command(&self, tool: &str, args: &Json) -> Result<(Json, f64)> {
        let sandbox = &self.project.sandbox;
        let mut command = sandbox.server();
        command.args(["call", tool, &args.to_string(), "--images"]).arg(sandbox.home());
        let (output, time) = timed(|| Ok(command.output()?))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        ensure!(output.status.success(), "{tool} failed ({}): {printed}", output.status);
        Ok((serde_json::from_str(&printed)?, time))
    }
}
