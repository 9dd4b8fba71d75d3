//! A real Godot editor in a sandbox.

use std::cell::RefCell;
use std::net::TcpListener;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::display::Display;
use crate::log::Log;
use crate::process::{Process, wait_for};
use crate::user::Mailbox;
use crate::{Json, Sandbox, json, sandbox};

/// Closes the window as a person would, once no unsaved scene can raise a dialog.
const QUIT: &str = "\
EditorInterface.stop_playing_scene()
var tree: SceneTree = Engine.get_main_loop()
for _tab in EditorInterface.get_open_scenes().size() + 1:
\tEditorInterface.close_scene()
\tawait tree.process_frame
\tawait tree.process_frame
var editor: Node = EditorInterface.get_base_control().get_parent()
var close := editor.notification.bind(Node.NOTIFICATION_WM_CLOSE_REQUEST)
tree.create_timer(0.1).timeout.connect(close)";

/// How to start an editor.
#[derive(Clone, Default)]
pub struct Launch {
    windowed: bool,
    on_desktop: bool,
    has_user: bool,
    without_bridge: bool,
    settings: Vec<(String, Json)>,
    env: Vec<(String, String)>,
}

impl Launch {
    pub fn headless() -> Self {
        Self::default().env("GODOT_MCP_PORT", "0")
    }

    /// On Linux, in an Xvfb of its own.
    pub fn windowed() -> Self {
        Self { windowed: true, ..Self::default() }
    }

    /// In a window on the user's own display.
    pub fn on_desktop() -> Self {
        Self { on_desktop: true, ..Self::windowed() }
    }

    /// An editor setting, such as `interface/editor/editor_language`. It holds from then on.
    pub fn setting(mut self, name: &str, value: impl Into<Json>) -> Self {
        self.settings.push((name.to_owned(), value.into()));
        self
    }

    /// How long the editor sleeps in each frame, focused or not.
    pub fn frame_sleep(self, microseconds: u32) -> Self {
        self.setting("interface/editor/low_processor_mode_sleep_usec", microseconds)
            .setting("interface/editor/unfocused_low_processor_mode_sleep_usec", microseconds)
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Adds a plugin to the project, for [`Editor::user`].
    pub fn with_user(self) -> Self {
        Self { has_user: true, ..self }
    }

    /// Does not wait for a discovery file.
    pub fn without_bridge(self) -> Self {
        Self { without_bridge: true, ..self }
    }

    /// Returns once the editor can be discovered.
    pub fn start(&self, sandbox: &Arc<Sandbox>) -> Result<Editor> {
        self.write_settings(sandbox)?;
        let mut command = sandbox.godot()?;
        command.arg("--editor").envs(self.env.iter().cloned());
        let [debugger, lsp, dap] = free_ports()?;
        command.args(["--debug-server", &format!("tcp://127.0.0.1:{debugger}")]);
        command.args(["--lsp-port", &lsp.to_string(), "--dap-port", &dap.to_string()]);
        let is_virtual = self.windowed && !self.on_desktop && cfg!(target_os = "linux");
        let display = is_virtual.then(Display::start).transpose()?;
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"] {
            match std::env::var_os(name).filter(|_| self.on_desktop) {
                Some(own) => command.env(name, own),
                None => command.env_remove(name),
            };
        }
        command.envs(display.iter().map(|display| ("DISPLAY", &display.name)));
        if self.windowed {
            seed_script_docs(sandbox)?;
            command.args(["--rendering-driver", "opengl3", "--audio-driver", "Dummy"]);
        } else {
            command.arg("--headless");
        }
        let mailbox = self.has_user.then(|| Mailbox::install(sandbox)).transpose()?;
        command.envs(mailbox.iter().map(|mailbox| ("E2E_MAILBOX", &mailbox.0)));
        let log = Log::new()?;
        let stale = sandbox.instances();
        let process = Process::spawn(command.stdout(log.sink()?).stderr(log.sink()?))?.into();
        let editor = Editor { process, log, mailbox, _display: display, sandbox: sandbox.clone() };
        if !self.without_bridge {
            let is_published = || sandbox.instances().iter().any(|new| !stale.contains(new));
            editor.wait_for("the discovery file", || Ok(is_published().then_some(())))?;
        }
        if self.has_user {
            editor.user("await user.frames()")?;
        }
        Ok(editor)
    }

    fn write_settings(&self, sandbox: &Sandbox) -> Result<()> {
        let folder = match cfg!(target_os = "macos") {
            true => "Library/Application Support/Godot",
            false => ".config/godot",
        };
        let mut text = "[gd_resource type=\"EditorSettings\" format=3]\n\n[resource]\n".to_owned();
        text.extend(self.settings.iter().map(|(name, value)| format!("{name} = {value}\n")));
        // A later Godot that has no settings of its own takes those of the oldest one supported.
        sandbox::write(&sandbox.home().join(folder).join("editor_settings-4.5.tres"), text)
    }
}

/// Without this cache a windowed editor starts a thread that can be joined before it is stored,
/// which aborts Godot 4.6 now and then on a busy machine.
pub fn seed_script_docs(sandbox: &Sandbox) -> Result<()> {
    const SOURCE: &str = "extends SceneTree
func _init() -> void:
\tvar cache: Resource = Resource.new()
\tcache.set_meta('classes', [])
\tDirAccess.make_dir_recursive_absolute('res://.godot/editor')
\tquit(ResourceSaver.save(cache, 'res://.godot/editor/editor_script_doc_cache.res'))
";
    let script = sandbox.home().join("seed_script_docs.gd");
    sandbox::write(&script, SOURCE)?;
    let ran = sandbox.godot()?.args(["--headless", "--script"]).arg(script).output()?;
    ensure!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    Ok(())
}

fn free_ports() -> Result<[u16; 3]> {
    let bind = || TcpListener::bind("127.0.0.1:0");
    let (a, b, c) = (bind()?, bind()?, bind()?);
    Ok([a.local_addr()?.port(), b.local_addr()?.port(), c.local_addr()?.port()])
}

/// Killed on drop, with its game.
pub struct Editor {
    process: RefCell<Process>,
    log: Log,
    mailbox: Option<Mailbox>,
    _display: Option<Display>,
    sandbox: Arc<Sandbox>,
}

impl Editor {
    pub fn sandbox(&self) -> &Arc<Sandbox> {
        &self.sandbox
    }

    pub fn pid(&self) -> u32 {
        self.process.borrow().0.id()
    }

    /// All that the editor and its games have printed.
    pub fn output(&self) -> String {
        self.log.text()
    }

    /// The last lines printed since [`Self::check_output`], without the progress bars.
    pub fn recent_output(&self) -> String {
        let mut lines = self.log.unchecked();
        lines.retain(|line| !line.is_empty() && !line.starts_with(['[', '\u{1b}']));
        lines[lines.len().saturating_sub(30)..].join("\n")
    }

    /// Lets the next check pass errors whose first line holds `part`.
    pub fn expect_error(&self, part: &str) {
        self.log.expect(part);
    }

    /// Fails on an engine error, leak or crash since the last check.
    pub fn check_output(&self) -> Result<()> {
        self.log.check()
    }

    /// Runs GDScript statements behind the product's back, and gives what they return.
    /// In them, `user` is the plugin in `e2e/user/user.gd`.
    pub fn user(&self, statements: &str) -> Result<Json> {
        let mailbox = self.mailbox.as_ref().context("Launch the editor `with_user`.")?;
        mailbox.post(statements)?;
        self.wait_for("the user's script", || mailbox.collect())
    }

    /// Polls `probe`, and fails at once if the editor exits.
    pub fn wait_for<T>(
        &self,
        what: &str,
        mut probe: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        let status = || self.process.borrow_mut().0.try_wait();
        let found = wait_for(what, || match status()? {
            Some(status) => bail!("The editor ended ({status}) before {what}."),
            None => probe(),
        });
        found.with_context(|| self.recent_output())
    }

    /// Kills the editor alone, as a crash would.
    pub fn crash(&self) -> Result<()> {
        let mut process = self.process.borrow_mut();
        process.0.kill()?;
        process.wait().map(drop)
    }

    /// Discards unsaved scenes, closes the editor, and checks its exit code and output.
    pub fn quit(self) -> Result<()> {
        let sandbox = &self.sandbox;
        let mut asker = None;
        match &self.mailbox {
            Some(mailbox) => mailbox.post(QUIT)?,
            None => {
                let client = asker.insert(sandbox.client("quit")?);
                let asked = client.call("execute_script", json!({"code": QUIT}));
                if let Some(error) = asked.err().filter(|error| error["code"] != "disconnected") {
                    bail!("Could not ask the editor to quit: {error}");
                }
            }
        }
        let status = self.process.borrow_mut().wait().with_context(|| self.recent_output())?;
        self.mailbox.iter().try_for_each(|mailbox| mailbox.collect().map(drop))?;
        ensure!(status.success(), "The editor ended with {status}.\n{}", self.recent_output());
        self.check_output()
    }
}
