//! Everything that leans on the editor's insides or differs between versions, each with its reason.

use std::cell::Cell;
use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};
use std::thread::LocalKey;
use std::time::{Duration, Instant};

use filetime::FileTime;
use godot::classes::notify::NodeNotification;
use godot::classes::{
    ClassDb, CodeEdit, Control, EditorFileSystem, GDScript, InputMap, PopupMenu, ProjectSettings,
    Script, TabBar, Window,
};
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::{Code, Error, Result};

use super::{Scene, interface};
use crate::engine::{self, Subscription};
use crate::nodes;
use crate::signals::Connection;

fn editor_node() -> Gd<Node> {
    let mut ancestors =
        std::iter::successors(interface().get_base_control().map(Gd::upcast::<Node>), |n| {
            n.get_parent()
        });
    ancestors
        .find(|node| node.is_class("EditorNode"))
        .expect("the editor's controls lie under EditorNode")
}

/// Lazy, since `find_children` takes a whole frame's time to go through the editor.
fn descendants(parent: &Gd<Node>, class: &str) -> impl Iterator<Item = Gd<Node>> + use<> {
    let class = GString::from(class);
    nodes::walk(parent, true).skip(1).filter(move |node| node.is_class(&class))
}

/// Finds a part of the editor once, since it has some 20,000 nodes.
fn remembered<T: Inherits<Node>>(
    memory: &'static LocalKey<Cell<Option<InstanceId>>>,
    find: impl FnOnce() -> Option<Gd<Node>>,
) -> Option<Gd<T>> {
    if memory.get().is_none() {
        memory.set(find().map(|node| node.instance_id()));
    }
    Gd::try_from_instance_id(memory.get()?).ok()
}

/// No API tells that the editor is in the middle of a save or an import.
pub fn is_showing_progress() -> bool {
    IS_SHOWING_PROGRESS.get()
}

thread_local!(static IS_SHOWING_PROGRESS: Cell<bool> = const { Cell::new(false) });

/// Serves [`is_showing_progress`]. Asking the dialog would be the main cost of an idle frame.
pub fn watch_progress() -> Subscription {
    // It moves to whichever window is on top.
    let found = descendants(&engine::root().upcast(), "ProgressDialog").next();
    let dialog: Gd<Control> = found.expect("the editor has a progress dialog").cast();
    IS_SHOWING_PROGRESS.set(dialog.is_visible());
    let watched = dialog.clone();
    Subscription::new(&dialog, "visibility_changed", move |_| {
        IS_SHOWING_PROGRESS.set(watched.is_visible())
    })
}

pub fn top_dialog() -> Option<Gd<Window>> {
    let root = engine::root();
    root.get_last_exclusive_window().filter(|top| *top != root)
}

/// Whether each open scene has unsaved edits, in the order of `get_open_scene_roots`.
/// Before 4.7 the editor's verdict shows only as the untranslated mark on each tab.
pub fn unsaved_tabs() -> Vec<bool> {
    thread_local!(static TABS: Cell<Option<InstanceId>> = const { Cell::new(None) });
    let find =
        || descendants(&descendants(&editor_node(), "EditorSceneTabs").next()?, "TabBar").next();
    let mut tabs = remembered::<TabBar>(&TABS, find).expect("the editor has scene tabs");
    // The marks lag a frame behind. Moving the active tab to where it is renews them.
    let active = tabs.get_current_tab();
    tabs.emit_signal("active_tab_rearranged", &[active.to_variant()]);
    let with_scene = (0..tabs.get_tab_count()).filter(|tab| tabs.get_tab_icon(*tab).is_some());
    with_scene.map(|tab| tabs.get_tab_title(tab).ends_with("(*)")).collect()
}

/// Runs the Scene menu's entry for `ui_undo` or `ui_redo`. `EditorUndoRedoManager.undo` is not
/// exposed, and calling a history's own `UndoRedo` would leave the manager's stacks wrong.
pub fn run_menu_command(action: &str) -> Result<()> {
    thread_local!(static MENU: Cell<Option<InstanceId>> = const { Cell::new(None) });
    let key = InputMap::singleton().action_get_events(action).front();
    let entry = |menu: &Gd<PopupMenu>| {
        let has_key = |item: &i32| {
            menu.get_item_shortcut(*item)
                .zip(key.as_ref())
                .is_some_and(|(s, key)| s.matches_event(key))
        };
        (0..menu.get_item_count()).find(has_key).map(|item| menu.get_item_id(item))
    };
    let is_editors_own = |menu: &Gd<Node>| {
        let mut listeners =
            Connection::of(menu, "id_pressed").into_iter().filter_map(|c| c.callable.object());
        listeners.any(|listener| listener.is_class("EditorNode"))
    };
    let find = || {
        descendants(&editor_node(), "PopupMenu")
            .filter(is_editors_own)
            .find(|menu| entry(&menu.clone().cast()).is_some())
    };
    let menu = remembered::<PopupMenu>(&MENU, find);
    let (id, mut menu) = menu.as_ref().and_then(entry).zip(menu).ok_or_else(|| {
        Error::new(
            Code::Unsupported,
            format!("The editor has no menu entry with a shortcut for {action}."),
        )
        .hint("Give it a key in Editor Settings > Shortcuts.")
    })?;
    menu.emit_signal("id_pressed", &[id.to_variant()]);
    Ok(())
}

/// The 2D view, whose `center_at` is the only way to pan it, and the control that zooms it.
pub fn canvas_editor() -> Option<(Gd<Node>, Gd<Node>)> {
    let screen = interface().get_editor_main_screen()?.upcast();
    let editor = descendants(&screen, "CanvasItemEditor").next()?;
    descendants(&editor, "EditorZoomWidget").next().map(|zoom| (editor, zoom))
}

/// Each script that has a tab, with the tab's text box. A tab does not tell its script, but both
/// lists are in tab order.
pub fn script_tabs() -> Vec<(Gd<Script>, Gd<CodeEdit>)> {
    let Some(editor) = interface().get_script_editor() else { return Vec::new() };
    let (scripts, tabs) = (editor.get_open_scripts(), editor.get_open_script_editors());
    let tabs = tabs.iter_shared().filter(|tab| tab.is_class("ScriptTextEditor"));
    let text_box = |(script, tab): (_, Gd<godot::classes::ScriptEditorBase>)| {
        Some((script, tab.get_base_editor()?.try_cast().ok()?))
    };
    scripts.iter_shared().zip(tabs).filter_map(text_box).collect()
}

/// Makes a script's tab take the file's time as its own, and a running game reload the script.
pub fn announce_saved(script: &Gd<Script>) {
    editor_node().emit_signal("resource_saved", &[script.to_variant()]);
}

/// `update_file` ignores a file in a folder that the editor has not seen, and only a scan adds
/// folders. This one is driven to its end here, as undo cannot wait for frames.
pub fn index_new_folders(file_system: &mut Gd<EditorFileSystem>, file: &ResPath) {
    let folders =
        Path::new(file.relative()).ancestors().skip(1).zip(file.absolute().ancestors().skip(1));
    let is_known = |(relative, _): &(&Path, &Path)| {
        file_system.get_filesystem_path(&format!("res://{}", relative.display())).is_some()
    };
    let known = folders.enumerate().find(|(_, folder)| is_known(folder));
    let Some((1.., (_, known))) = known.filter(|_| file.exists()) else { return };
    let _changed = ChangedFolder::new(known);
    file_system.scan_sources();
    let deadline = Instant::now() + Duration::from_secs(30);
    while file_system.is_scanning() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_micros(100));
        file_system.notify(NodeNotification::PROCESS);
    }
}

/// A folder that scans look into while this lives. They go by its time, in whole seconds.
pub struct ChangedFolder<'a>(&'a Path);

impl<'a> ChangedFolder<'a> {
    pub fn new(folder: &'a Path) -> Self {
        const A_DAY: i64 = 86_400;
        static SCANS: AtomicI64 = AtomicI64::new(1);
        let unused = FileTime::from_unix_time(A_DAY + SCANS.fetch_add(2, Ordering::Relaxed), 0);
        let _ = filetime::set_file_mtime(folder, unused);
        Self(folder)
    }
}

impl Drop for ChangedFolder<'_> {
    fn drop(&mut self) {
        let _ = filetime::set_file_mtime(self.0, FileTime::now());
    }
}

/// An `AnimationTree` learns of a new root only when asked for a parameter, and until then logs an
/// error for each node that leaves that root.
pub fn list_tree_parameters(object: &Gd<Object>) {
    if object.is_class("AnimationTree") {
        object.get("parameters/");
    }
}

/// A copy that keeps instances as instances, by a flag that scripts cannot see and that 4.6 moved.
pub fn duplicate_as_editor(node: &Gd<Node>) -> Option<Gd<Node>> {
    const SIGNALS_GROUPS_SCRIPTS_INSTANCES: i64 = 15;
    let from_editor = if engine::version() >= (4, 6) { 32 } else { 16 };
    node.clone()
        .call("duplicate", &[(SIGNALS_GROUPS_SCRIPTS_INSTANCES | from_editor).to_variant()])
        .try_to()
        .ok()
}

/// Plays a scene with the agent's arguments. 4.5 has no `_run_scene` to ask for them, so there
/// they go into the project's run arguments, in memory and for this one launch.
pub fn play_with_arguments(scene: &str, arguments: impl FnOnce() -> Vec<String>) {
    const SETTING: &str = "editor/run/main_run_args";
    if engine::version() >= (4, 6) {
        return interface().play_custom_scene(scene);
    }
    let set = |value: &str| {
        let mut settings = ProjectSettings::singleton();
        settings.set_setting(SETTING, &value.to_variant());
        // The editor reads the setting on this signal, which the engine would defer.
        settings.emit_signal("settings_changed", &[]);
    };
    let own = engine::setting_text(SETTING);
    set(&format!("{} {own}", arguments().join(" ")));
    interface().play_custom_scene(scene);
    set(&own);
}

/// While this lives, Run leaves a saved scene's file alone. After any step in the global history,
/// such as a plugin's adding its autoload, it would rewrite the active scene if that has a path.
pub struct SparedAutosave(Scene);

impl SparedAutosave {
    pub fn new(mut scene: Scene) -> Self {
        scene.root.set_scene_file_path("");
        Self(scene)
    }
}

impl Drop for SparedAutosave {
    fn drop(&mut self) {
        self.0.root.set_scene_file_path(&*self.0.path);
    }
}

/// While this lives, a game that starts keeps its own window. The Game tab would shrink it to fit
/// and override `--headless`, but embeds nothing if the project's window starts minimised.
pub struct Unembedded(Variant);

impl Unembedded {
    const SETTING: &str = "display/window/size/mode";

    pub fn new() -> Self {
        let mut settings = ProjectSettings::singleton();
        let own = settings.get_setting(Self::SETTING);
        settings.set_setting(Self::SETTING, &godot::classes::window::Mode::MINIMIZED.to_variant());
        Self(own)
    }
}

impl Drop for Unembedded {
    fn drop(&mut self) {
        ProjectSettings::singleton().set_setting(Self::SETTING, &self.0);
    }
}

/// Hears every message from the games' debuggers. A plugin gets none that the editor knows itself.
pub fn hear_debuggers(
    handler: impl Fn(String, VarArray) + Clone + 'static,
) -> Vec<engine::Subscription> {
    thread_local!(static DEBUGGERS: Cell<Option<InstanceId>> = const { Cell::new(None) });
    let find =
        || descendants(&engine::root().upcast(), "ScriptEditorDebugger").next()?.get_parent();
    let tabs = remembered::<Node>(&DEBUGGERS, find).map(|tabs| tabs.get_children());
    let subscribe = |tab: Gd<Node>| {
        let handler = handler.clone();
        engine::Subscription::new(&tab, "debug_data", move |m| handler(m[0].to(), m[1].to()))
    };
    let tabs = tabs.unwrap_or_default();
    tabs.iter_shared().filter(|tab| tab.has_signal("debug_data")).map(subscribe).collect()
}

/// The text box of the tab that edits `shader`. Only its connection to the shader tells which.
pub fn shader_tab(shader: &Gd<Resource>) -> Option<Gd<CodeEdit>> {
    let connections = shader.get_signal_connection_list("changed");
    let listener = |entry: VarDictionary| entry.at("callable").to::<Callable>().object();
    let mut listeners = connections.iter_shared().filter_map(listener);
    let editor = listeners.find(|listener| listener.is_class("ShaderTextEditor"))?;
    descendants(&editor.cast(), "CodeEdit").next()?.try_cast().ok()
}

/// The compiler learns of a singleton only from the Project Settings dialog's list of autoloads.
pub fn update_autoloads() {
    thread_local!(static LIST: Cell<Option<InstanceId>> = const { Cell::new(None) });
    let find = || descendants(&editor_node(), "EditorAutoloadSettings").next();
    remembered::<Node>(&LIST, find).map(|mut list| list.call("update_autoload", &[]));
}

/// A scene that inherits `base` and changes nothing. No API marks a root as inherited, so this
/// writes the scene's own tables.
pub fn inheriting(base: &Gd<Resource>, root_name: &str) -> Gd<godot::classes::PackedScene> {
    const FROM_INSTANCE: i32 = i32::MAX;
    let mut scene = godot::classes::PackedScene::new_gd();
    let mut tables: VarDictionary = scene.get("_bundled").to();
    tables.set("names", &PackedStringArray::from([GString::from(root_name)]).to_variant());
    tables.set("variants", &varray![&base.to_variant()].to_variant());
    tables.set("base_scene", 0);
    tables.set("node_count", 1);
    // Parent, owner, type, name, instance, and the counts of properties and groups.
    tables.set("nodes", &PackedInt32Array::from([-1, -1, FROM_INSTANCE, 0, -1, 0, 0]).to_variant());
    scene.set("_bundled", &tables.to_variant());
    scene
}

/// A tab remembers its own path apart from its root's, and copies that only when given a root.
pub fn take_path_from_root(active_root: &Gd<Node>) {
    editor_node().call("set_edited_scene", &[active_root.to_variant()]);
}

/// An empty script at a path that another has left, for as long as this lives. The engine keeps
/// the paths that a script needed when it last looked, and loads them all at its next compile.
pub struct Vacated(Gd<GDScript>);

impl Vacated {
    /// Compiling it at the path itself would load what the last script there needed.
    const ASIDE: &str = "res://.godot/godot_mcp_vacated.gd";

    pub fn new(path: &str) -> Self {
        let mut script = GDScript::new_gd();
        script.take_over_path(Self::ASIDE);
        script.reload();
        script.take_over_path(path);
        Self(script)
    }
}

impl Drop for Vacated {
    fn drop(&mut self) {
        // Only another path takes a script out of the engine's cache.
        self.0.take_over_path(Self::ASIDE);
    }
}

/// The editor reads its export presets at start, and later saves its own list over the file. It
/// reads them again when a platform comes or goes.
pub fn reload_export_presets() {
    let mut plugin = godot::classes::EditorPlugin::new_alloc();
    let platform = ClassDb::singleton().instantiate("EditorExportPlatformExtension");
    for method in ["add_export_platform", "remove_export_platform"] {
        plugin.call(method, std::slice::from_ref(&platform));
    }
    plugin.free();
}

/// Once the Output panel is full, each further line costs it a pass over all the others. It leaves
/// out the lines that its search box, which is never saved, does not match.
pub fn mute_output_panel() {
    let panel = descendants(&editor_node(), "EditorLog").next();
    if let Some(mut search) = panel.and_then(|panel| descendants(&panel, "LineEdit").next()) {
        search.set("text", &"Muted by Godot MCP".to_variant());
    }
}

/// Brings a plugin's dock to the front. Godot 4.6 wraps it in a dock of its own; 4.5 has it as a tab.
pub fn show_dock(dock: &mut Gd<Control>) {
    match dock.get_parent().filter(|parent| parent.is_class("EditorDock")) {
        Some(mut wrapper) => drop(wrapper.call("make_visible", &[])),
        None => dock.show(),
    }
}
