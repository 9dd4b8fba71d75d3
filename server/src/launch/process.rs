//! An editor's process while it starts, which other servers may be waiting for too.

use std::fs::{self, File, TryLockError};
use std::io;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use godot_mcp_project::{Project, disk};
use godot_mcp_protocol::discovery::{self, Instance};
use godot_mcp_protocol::{Code, Error, Json, Result};

use super::{Deadline, search};
use crate::link;

/// How the addon begins the errors after which it will not listen.
const ADDON_FAILURES: [&str; 2] = ["ERROR: Godot MCP: ", "ERROR: Godot MCP could not start"];

/// The sole right to start one project's editor.
pub struct Launcher {
    _lock: File,
    pub log: PathBuf,
    child: Option<Child>,
    pid: Option<u32>,
}

impl Launcher {
    pub async fn claim(project: &Project, deadline: &Deadline) -> Result<Self> {
        let failed = |cause| Error::io("write to ~/.godot-mcp/editors", cause);
        let project_path = project.root().to_string_lossy().into();
        let id = Instance { project_path, ..Instance::default() }.id();
        let path = discovery::own_folder("editors").map_err(failed)?.join(format!("{id}.lock"));
        disk::make_parents(&path).map_err(failed)?;
        let lock = File::create(&path).map_err(failed)?;
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) => deadline.pause("start").await?,
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
            }
        }
        Ok(Self { _lock: lock, log: path.with_extension("log"), child: None, pid: None })
    }

    /// Takes up a start that outlasted its call. Fails if somebody else's editor has the project.
    pub fn resume(&mut self, project: &Project) -> Result<()> {
        let editors = search::editors_on(project);
        if let Some(other) = editors.iter().find(|editor| !editor.is_launched) {
            let message =
                format!("Godot (pid {}) has this project open, but takes no calls.", other.pid);
            return Err(Error::new(Code::Conflict, message).hint(
                "If it is just starting, call again. Otherwise the user must run `godot-mcp setup`, \
                 then Project > Reload Current Project, or close it.",
            ));
        }
        self.pid = editors.first().map(|editor| editor.pid);
        Ok(())
    }

    pub fn is_starting(&self) -> bool {
        self.pid.is_some()
    }

    pub fn spawn(&mut self, godot: &Path, project: &Project, headless: bool) -> io::Result<()> {
        let mut command = Command::new(godot);
        command.current_dir(project.root()).arg("--editor").arg("--path").arg(project.root());
        command.env_remove("GODOT_MCP_PORT");
        if headless {
            // The usual ports stay free for an editor that a person works in.
            let [debugger, language, adapter] = free_ports()?.map(|port| port.to_string());
            command.args(["--headless", "--lsp-port", &language, "--dap-port", &adapter]);
            command.args(["--debug-server", &format!("tcp://127.0.0.1:{debugger}")]);
            command.env("GODOT_MCP_PORT", "0");
        }
        command.args(["--", search::MARK]);
        let log = File::create(&self.log)?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        self.pid = Some(self.child.insert(detached(&mut command).spawn()?).id());
        Ok(())
    }

    /// Fails if the editor that is starting will never take a call.
    pub fn check(&mut self) -> Result<()> {
        let ending = match (&mut self.child, self.pid) {
            (Some(child), _) => child.try_wait().ok().flatten().map(|it| format!(" ({it})")),
            (None, Some(pid)) => (!link::is_alive(pid)).then(String::new),
            (None, None) => return Ok(()),
        };
        let output = String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned();
        let is_failure = |line: &&str| ADDON_FAILURES.iter().any(|start| line.contains(start));
        let error = match (ending, output.lines().find(is_failure)) {
            (Some(status), _) => {
                let message = format!("Godot ended before it could take calls{status}.");
                Error::new(Code::Failed, message)
                    .hint("See output for why. With no display or graphics driver, pass headless.")
                    .detail("output", last_lines(&output))
            }
            (None, Some(line)) => {
                // It has only just opened, and nothing could end it later.
                self.child.as_mut().map(|child| child.kill().and_then(|()| child.wait()));
                Error::new(Code::Failed, format!("The addon did not start. {line}"))
                    .hint("`godot-mcp doctor` checks the installation.")
            }
            (None, None) => return Ok(()),
        };
        Err(error.detail("log", self.log.to_string_lossy()))
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // Unless somebody waits for it, an editor that ends stays in the process table.
        self.child.take().map(|mut child| std::thread::spawn(move || child.wait()));
    }
}

/// Without the progress bars.
fn last_lines(output: &str) -> Json {
    let lines = output.lines().filter(|line| !line.is_empty() && !line.starts_with(['[', '\x1b']));
    let lines = Vec::from_iter(lines);
    lines[lines.len().saturating_sub(15)..].iter().map(|line| format!("{line:.300}")).collect()
}

fn free_ports() -> io::Result<[u16; 3]> {
    let listeners = [(); 3].map(|()| TcpListener::bind((discovery::DEFAULT_HOST, 0)));
    let [a, b, c] = listeners.map(|it| it.and_then(|it| it.local_addr()).map(|it| it.port()));
    Ok([a?, b?, c?])
}

/// Out of reach of the signals that end the server, such as Ctrl+C in its terminal.
#[cfg(unix)]
fn detached(command: &mut Command) -> &mut Command {
    std::os::unix::process::CommandExt::process_group(command, 0)
}

/// A child here also gets every inheritable handle, whatever its own stdio is, and whoever reads
/// the server's output would wait for the editor to end.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no stable way to keep a handle back")]
fn detached(command: &mut Command) -> &mut Command {
    use std::os::windows::io::{AsHandle, BorrowedHandle};
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn SetHandleInformation(handle: BorrowedHandle<'_>, mask: u32, flags: u32) -> i32;
    }
    const HANDLE_FLAG_INHERIT: u32 = 0x1;
    for handle in [io::stdin().as_handle(), io::stdout().as_handle(), io::stderr().as_handle()] {
        SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
    }
    const DETACHED_PROCESS: u32 = 0x8;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    let flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    std::os::windows::process::CommandExt::creation_flags(command, flags)
}
