//! Gives a row a fresh project, editor and server for one side.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use godot_mcp_e2e::usage::usage;
use godot_mcp_e2e::{Client, Editor, Json, Launch, Sandbox, json};

use super::peer::{self, Peer};
use super::row::{Both, beside, timed_call};
use super::scenes::Scene;
use crate::godot::{self, Godot};
use crate::typecheck::ADDON;

pub const SCENE: &str = "res://godot_mcp_bench.tscn";

const PROJECT: &str =
    "config_version=5\n\n[rendering]\n\nrenderer/rendering_method=\"gl_compatibility\"\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Ours,
    Peer,
    /// An editor with neither addon.
    PluginOff,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    Focused,
    Unfocused,
}

impl Focus {
    /// How long the editor sleeps in a frame, by its default settings.
    pub fn frame(self) -> Duration {
        Duration::from_micros(match self {
            Self::Focused => 6_900,
            Self::Unfocused => 100_000,
        })
    }
}

/// How an editor is being used.
#[derive(Clone, Copy)]
pub struct Desk {
    pub focus: Focus,
    pub has_window: bool,
}

impl Desk {
    pub const ALL: [Self; 4] = [
        Self { focus: Focus::Unfocused, has_window: false },
        Self { focus: Focus::Focused, has_window: false },
        Self { focus: Focus::Unfocused, has_window: true },
        Self { focus: Focus::Focused, has_window: true },
    ];

    pub fn launch(self) -> Launch {
        if self.has_window { Launch::windowed() } else { Launch::headless() }
    }

    pub fn is_headless_and(self, focus: Focus) -> bool {
        self.focus == focus && !self.has_window
    }

    /// `work` as a row's name.
    pub fn name(self, work: &str) -> String {
        let focus = if self.focus == Focus::Focused { "focused" } else { "unfocused" };
        format!("{work}, {focus}{}", if self.has_window { ", in a window" } else { "" })
    }
}

/// Our session and the peer's, each started when a row first needs it.
pub struct Sessions<'a> {
    bench: &'a Bench,
    desk: Desk,
    scene: String,
    started: [OnceCell<Session>; 2],
}

impl<'a> Sessions<'a> {
    pub fn new(bench: &'a Bench, desk: Desk, scene: String) -> Self {
        Self { bench, desk, scene, started: Default::default() }
    }

    pub fn of(&self, side: Side) -> Result<&Session> {
        let cell = &self.started[usize::from(side == Side::Peer)];
        if let Some(session) = cell.get() {
            return Ok(session);
        }
        let session =
            self.bench.session_in(self.desk.launch(), side, self.desk.focus, &self.scene)?;
        Ok(cell.get_or_init(|| session))
    }

    pub fn both(&self, measure: impl Fn(&Session) -> Result<Vec<f64>>) -> Result<Both> {
        beside(Side::Peer, |side| measure(self.of(side)?))
    }
}

pub struct Bench {
    godot: Godot,
    server: PathBuf,
    peer: Peer,
    project: Option<PathBuf>,
}

impl Bench {
    pub fn prepare(project: Option<PathBuf>, server: PathBuf) -> Result<Self> {
        Ok(Self { godot: godot::find()?, peer: Peer::install()?, server, project })
    }

    /// What a reader of the figures must know.
    pub fn conditions(&self) -> Result<String> {
        let project = self.project.as_ref().map(|path| path.display().to_string());
        Ok(format!(
            "Godot {}, on {} cores of {} {}, in {}. The peer is {} {}.",
            self.godot.version,
            std::thread::available_parallelism()?,
            std::env::consts::ARCH,
            std::env::consts::OS,
            project.as_deref().unwrap_or("a generated project"),
            peer::PACKAGE,
            peer::VERSION,
        ))
    }

    /// A copy of the project with that side's addon in it.
    pub fn sandbox(&self, side: Side) -> Result<Arc<Sandbox>> {
        let sandbox = Sandbox::new()?.with_server(&self.server).with_godot(&self.godot.executable);
        match &self.project {
            Some(project) => sandbox.copy_in(project, "")?,
            None => sandbox.write("project.godot", PROJECT)?,
        }
        // Both addons use this folder.
        if sandbox.path(ADDON).exists() {
            std::fs::remove_dir_all(sandbox.path(ADDON))?;
        }
        match side {
            Side::Ours => drop(sandbox.setup()?),
            Side::Peer => sandbox.copy_in(self.peer.addon(), ADDON)?,
            Side::PluginOff => {}
        }
        Ok(Arc::new(sandbox))
    }

    pub fn server(&self, side: Side, sandbox: &Sandbox) -> Result<Command> {
        if side == Side::Peer { self.peer.server(sandbox) } else { Ok(sandbox.server()) }
    }

    /// An editor at rest with `scene` open, and a client whose server has reached it.
    pub fn session(&self, side: Side, focus: Focus, scene: Scene) -> Result<Session> {
        self.session_in(Launch::headless(), side, focus, &scene.text())
    }

    /// As [`Self::session`], with the scene given as text.
    pub fn session_in(
        &self,
        launch: Launch,
        side: Side,
        focus: Focus,
        scene: &str,
    ) -> Result<Session> {
        let sandbox = self.sandbox(side)?;
        sandbox.write(SCENE, scene)?;
        let server = self.server(side, &sandbox)?;
        let sleep = u32::try_from(focus.frame().as_micros())?;
        let launch = launch.frame_sleep(sleep).with_user();
        let editor =
            if side == Side::Ours { launch } else { launch.without_bridge() }.start(&sandbox)?;
        if side == Side::Peer {
            editor.user(ENABLE_PLUGIN)?;
        }
        let state = editor.user(&format!("var scene := \"{SCENE}\"\n{OPEN_AND_SETTLE}"))?;
        ensure!(state == json!([SCENE, sleep]), "The editor's scene and frame sleep are {state}.");

        let session = Session { side, client: Client::start(server, "bench")?, editor };
        if side != Side::PluginOff {
            session.editor.wait_for("a first answer", || Ok(session.position(".").ok()))?;
        }
        await_rest(&session.editor)?;
        Ok(session)
    }
}

/// A new editor builds its class reference on a thread, which would take a core from the first row.
pub fn await_rest(editor: &Editor) -> Result<()> {
    editor.wait_for("the editor to come to rest", || {
        let before = usage(editor.pid())?.cpu_milliseconds;
        std::thread::sleep(Duration::from_secs(1));
        Ok((usage(editor.pid())?.cpu_milliseconds - before < 300.0).then_some(()))
    })
}

const ENABLE_PLUGIN: &str = "\
if not EditorInterface.is_plugin_enabled(\"godot_mcp\"):
\tEditorInterface.set_plugin_enabled(\"godot_mcp\", true)";

/// The first pause lets the editor import, and open the project's main scene.
const OPEN_AND_SETTLE: &str = "\
await user.get_tree().create_timer(2).timeout
EditorInterface.open_scene_from_path(scene)
await user.get_tree().create_timer(3).timeout
return [EditorInterface.get_edited_scene_root().scene_file_path, OS.low_processor_usage_mode_sleep_usec]";

pub struct Session {
    pub side: Side,
    pub client: Client,
    pub editor: Editor,
}

impl Session {
    pub fn call(&self, tool: &str, args: Json) -> Result<Json> {
        Ok(self.timed_call(tool, args)?.0)
    }

    pub fn timed_call(&self, tool: &str, args: Json) -> Result<(Json, f64)> {
        timed_call(&self.client, tool, args)
    }

    /// A scene-relative path as this side spells it.
    pub fn path(&self, node: &str) -> String {
        match (self.side, node) {
            (Side::Peer, ".") => "/root/Root".to_owned(),
            (Side::Peer, _) => format!("/root/Root/{node}"),
            _ => node.to_owned(),
        }
    }

    /// Reads all of a node's properties. Gives its position, and the milliseconds that it took.
    pub fn position(&self, node: &str) -> Result<([f64; 2], f64)> {
        let path = self.path(node);
        let (reply, time, position);
        if self.side == Side::Peer {
            let args = json!({"action": "get_properties", "node_path": path});
            (reply, time) = self.timed_call("godot_node_read", args)?;
            position = reply.get("position");
        } else {
            (reply, time) = self.timed_call("get_node_properties", json!({"node_path": path}))?;
            let mut properties = reply["properties"].as_array().into_iter().flatten();
            position = properties.find(|p| p["name"] == "position").map(|p| &p["value"]);
        }
        let parts = position.and_then(|p| Some([p["x"].as_f64()?, p["y"].as_f64()?]));
        Ok((parts.ok_or_else(|| anyhow!("No position in {reply}"))?, time))
    }
}
