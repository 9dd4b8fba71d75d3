//! The plugin's life in the editor, and the editor's state as tools see it.

pub mod backups;
mod context;
pub mod debugger;
mod dropped;
mod export_filter;
pub mod files;
mod glance;
pub mod history;
pub mod index;
pub mod launch;
pub mod outside;
pub mod pace;
pub mod quirks;
pub mod resources;
mod scene;
mod schedule;
pub mod scripts;
pub mod settings;
pub mod shaders;
pub mod tabs;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub use context::Cx;
use godot::classes::{EditorInterface, EditorPlugin, Os, Time};
use godot::prelude::*;
use godot_mcp_protocol::VERSION;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::discovery::{self, Instance};
pub use scene::Scene;

use self::pace::Pace;
use crate::bridge::Bridge;
use crate::bridge::activity::activity;
use crate::dispatch::Dispatcher;
use crate::engine::{self, Subscription};
use crate::log::{Listener, log};
use crate::{edit, tools, ui};

thread_local! {
    static HOST: RefCell<Option<Rc<Host>>> = const { RefCell::new(None) };
}

/// All that exists while the plugin is on. Fields drop in order: calls end before sockets close.
struct Host {
    dispatcher: RefCell<Dispatcher>,
    bridge: Bridge,
    listener: Listener,
    pace: Pace,
    debugger: debugger::Debugger,
    _subscriptions: Vec<Subscription>,
}

pub fn interface() -> Gd<EditorInterface> {
    EditorInterface::singleton()
}

/// The entry that `plugin.gd` calls.
#[derive(GodotClass)]
#[class(init, tool, internal)]
struct GodotMcpEditor {
    export_filter: RefCell<Option<export_filter::Installed>>,
}

#[godot_api]
impl GodotMcpEditor {
    #[func]
    fn start(&self, plugin: Gd<EditorPlugin>) {
        self.export_filter.replace(Some(export_filter::Installed::new(&plugin)));
        if !is_wanted() {
            return;
        }
        let (dispatcher, inbox) = Dispatcher::new(tools::run);
        let bridge = match Bridge::start(describe_instance(), inbox) {
            Ok(bridge) => bridge,
            Err(error) => {
                let problem = format!(
                    "Godot MCP could not start: {error}. Check GODOT_MCP_PORT, GODOT_MCP_HOST and ~/.godot-mcp."
                );
                godot_error!("{problem}");
                return ui::start(&plugin, None, Some(problem));
            }
        };
        let host = discovery::host();
        let is_local = host
            .parse()
            .map_or(host == "localhost", |address: std::net::IpAddr| address.is_loopback());
        let exposure = (!is_local).then(|| format!(
            "Godot MCP listens on {host}: other machines can reach it, unencrypted. Unset GODOT_MCP_HOST to stop that."
        ));
        exposure.iter().for_each(|warning| godot_warn!("{warning}"));
        ui::start(&plugin, Some(format!("{host}:{}", bridge.port())), exposure);
        settings::take_in_outside_edits();
        resources::start_watching();
        outside::start();
        let subscriptions = tabs::watch(&plugin)
            .into_iter()
            .chain(history::watch())
            .chain(index::watch())
            .chain([quirks::watch_progress()]);
        // An import may hold the main thread for long, with no frame in which to say so.
        let imports = Subscription::new(&files::file_system(), "resources_reimporting", |_| {
            activity().obstacle = Some("importing assets");
        });
        HOST.set(Some(Rc::new(Host {
            dispatcher: dispatcher.into(),
            bridge,
            listener: Listener::new(true, |entry| log().push(LogSource::Editor, entry)),
            pace: Pace::new(),
            debugger: debugger::Debugger::new(&plugin),
            _subscriptions: subscriptions.chain([imports]).collect(),
        })));
    }

    /// If a tool call is what switches the plugin off, the host lasts until the end of that frame.
    #[func]
    fn stop(&self) {
        self.export_filter.take();
        drop(HOST.take());
        outside::stop();
        ui::stop();
    }

    /// What quitting would lose beyond scenes and scripts, for the server's script that quits.
    #[func]
    fn unsaved_changes() -> PackedStringArray {
        let files = resources::edited().into_iter().map(|file| file.to_string());
        files.chain(history::global_steps_in_memory()).map(|it| GString::from(&it)).collect()
    }

    /// For the same script, before it drops them. Gives the reason if a backup fails.
    #[func]
    fn back_up_resources() -> String {
        let kept = resources::all().iter().try_for_each(backups::keep_discarded_resource);
        kept.err().map_or_else(String::new, |error| error.message)
    }

    #[func]
    fn rouse(&self) {
        host().inspect(|host| host.pace.schedule.rouse());
    }

    #[func]
    fn game_arguments(&self, arguments: PackedStringArray) -> PackedStringArray {
        let ours = launch::agent_arguments();
        // After `--` the engine takes every argument for the game's own.
        let split = ours.iter().position(|argument| argument == "--").unwrap_or(ours.len());
        let [engines, games] =
            [&ours[..split], &ours[split..]].map(|a| a.iter().map(GString::from));
        engines.chain(arguments.as_slice().iter().cloned()).chain(games).collect()
    }
}

/// Exports and headless imports run the plugin too, and must leave a live editor's file alone.
fn is_wanted() -> bool {
    let has_port = std::env::var_os("GODOT_MCP_PORT").is_some_and(|port| !port.is_empty());
    !is_exporting() && (has_port || !engine::is_headless())
}

/// Whether this editor was started only to export.
fn is_exporting() -> bool {
    const EXPORTS: [&str; 4] =
        ["--export-release", "--export-debug", "--export-pack", "--export-patch"];
    let arguments = Os::singleton().get_cmdline_args();
    arguments.as_slice().iter().any(|argument| EXPORTS.contains(&&*argument.to_string()))
}

fn describe_instance() -> Instance {
    Instance {
        format: discovery::FORMAT,
        project_path: engine::project_path(),
        project_name: engine::setting_text("application/config/name"),
        pid: Some(std::process::id()),
        godot_version: engine::version_text(),
        plugin_version: VERSION.into(),
        started_at: Time::singleton()
            .get_datetime_string_from_system_ex()
            .utc(true)
            .done()
            .to_string(),
        ..Instance::default()
    }
}

fn host() -> Option<Rc<Host>> {
    HOST.with_borrow(Clone::clone)
}

/// The title of a dialog that waits for the user, and keeps them from the rest of the editor.
pub fn open_dialog() -> Option<String> {
    quirks::top_dialog().map(|dialog| dialog.get_title().to_string())
}

/// Takes in what the engine's other threads have logged.
pub fn flush_log() {
    host().inspect(|host| host.listener.flush());
}

fn may_begin() -> bool {
    let is_scanning = files::is_scanning();
    activity().obstacle = is_scanning.then_some("scanning or importing the project's files");
    !is_scanning
}

/// Serves calls in the time that the editor would otherwise sleep away.
pub fn end_of_frame() {
    let Some(host) = host() else { return ui::refresh() };
    let now = Instant::now();
    let dispatcher = host.dispatcher.try_borrow_mut().ok();
    let is_resting =
        host.pace.schedule.may_rest(now) && dispatcher.as_ref().is_some_and(|it| it.is_quiet(now));
    let (idle_end, work_end) = host.pace.deadlines(now, is_resting);
    // Progress dialogs run frames inside a save or an import: ours, or the editor's own.
    let dispatcher =
        dispatcher.filter(|_| !quirks::is_showing_progress() && !host.pace.is_nested());
    activity().note_frame(now, dispatcher.is_none());
    let Some(mut dispatcher) = dispatcher else { return };
    if !is_resting {
        do_chores(&host, &mut dispatcher);
    }
    host.pace.end_frame(dispatcher.serve(idle_end, work_end, may_begin));
    if !dispatcher.is_held() {
        activity().call = None;
    }
}

/// Not inlined, so that a resting frame touches as little code as it can.
#[inline(never)]
fn do_chores(host: &Host, dispatcher: &mut Dispatcher) {
    // Each call flushes too, so this only keeps other threads' messages from piling up.
    if host.listener.is_due_for_flush(Duration::from_secs(10)) {
        host.listener.flush();
    }
    outside::listen();
    if !dispatcher.is_held() {
        backups::copy_unsaved_scenes();
    }
    host.debugger.follow_breaks();
    ui::refresh();
    if !dispatcher.is_held()
        && let Some(place) = ui::take_click()
    {
        dispatcher.try_chore(|| place.visit());
    }
    if edit::is_unsettled() {
        dispatcher.try_chore(edit::settle_chore);
    }
}
