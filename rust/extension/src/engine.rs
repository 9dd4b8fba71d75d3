//! Small conveniences over the engine's API, for editor and game alike.

use std::sync::LazyLock;

use godot::classes::{DisplayServer, Engine, GDExtensionManager, ProjectSettings, Window};
use godot::prelude::*;
use godot_mcp_project::Project;
use godot_mcp_protocol::catalog::GodotVersion;

pub fn project() -> &'static Project {
    static PROJECT: LazyLock<Project> =
        LazyLock::new(|| Project::new(project_path().trim_end_matches('/')));
    &PROJECT
}

/// Absolute, with forward slashes and a trailing one.
pub fn project_path() -> String {
    ProjectSettings::singleton().globalize_path("res://").to_string()
}

/// A file of the addon that this library came with. `godot-mcp test` brings a copy of its own.
pub fn addon_file(name: &str) -> String {
    let loaded = GDExtensionManager::singleton().get_loaded_extensions();
    let mut paths = loaded.as_slice().iter().map(GString::to_string);
    let folder =
        paths.find_map(|path| Some(path.strip_suffix("godot_mcp.gdextension")?.to_owned()));
    folder.expect("the library is loaded") + name
}

pub fn setting_text(name: &str) -> String {
    Some(ProjectSettings::singleton().get_setting(name))
        .filter(|v| !v.is_nil())
        .map_or_else(String::new, |v| v.to_string())
}

pub fn version() -> GodotVersion {
    static VERSION: LazyLock<GodotVersion> = LazyLock::new(|| {
        let info = Engine::singleton().get_version_info();
        (field(&info, "major"), field(&info, "minor"))
    });
    *VERSION
}

/// Such as `4.6.3-stable (official)`.
pub fn version_text() -> String {
    text(&Engine::singleton().get_version_info(), "string")
}

pub fn is_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

pub fn is_headless() -> bool {
    DisplayServer::singleton().get_name() == "headless"
}

pub fn tree() -> Gd<SceneTree> {
    Engine::singleton().get_main_loop().expect("tools run inside the main loop").cast()
}

pub fn root() -> Gd<Window> {
    tree().get_root().expect("a scene tree has a root")
}

/// As `to_string`, which grows its text by a character at a time.
pub fn string(text: &GString) -> String {
    text.chars().iter().collect()
}

/// A field of one of the engine's own dictionaries, such as a property's description.
pub fn field<T: FromGodot + Default>(dictionary: &VarDictionary, key: &str) -> T {
    dictionary.get(key).and_then(|value| value.try_to_relaxed().ok()).unwrap_or_default()
}

pub fn text(dictionary: &VarDictionary, key: &str) -> String {
    string(&field(dictionary, key))
}

/// The `name` of each entry in a list of methods, signals or properties.
pub fn names(list: &Array<VarDictionary>) -> Vec<String> {
    list.iter_shared().map(|entry| text(&entry, "name")).collect()
}

/// A signal connection that ends when this is dropped.
pub struct Subscription {
    signal: Signal,
    callable: Callable,
}

impl Subscription {
    pub fn new<T: Inherits<Object>>(
        object: &Gd<T>,
        signal: &str,
        mut handler: impl FnMut(&[&Variant]) + 'static,
    ) -> Self {
        let signal = Signal::from_object_signal(object, signal);
        let callable = Callable::from_fn("godot_mcp", move |arguments| handler(arguments));
        // Not `Signal::connect`, which tracks the connection for hot reloads and warns of it at exit.
        signal.to_variant().call("connect", &[callable.to_variant()]);
        Self { signal, callable }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if self.signal.object().is_some() && self.signal.is_connected(&self.callable) {
            self.signal.disconnect(&self.callable);
        }
    }
}
