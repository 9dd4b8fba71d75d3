//! The plugin's part in an export. It keeps its name out of the packed settings, its only trace there.

use godot::classes::{EditorPlugin, IEditorExportPlugin, ProjectSettings};
use godot::prelude::*;

const PLUGINS: &str = "editor_plugins/enabled";

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
struct GodotMcpExportFilter {
    /// The setting as it was, while an export runs.
    enabled: Option<PackedStringArray>,
}

#[godot_api]
impl IEditorExportPlugin for GodotMcpExportFilter {
    fn get_name(&self) -> GString {
        "GodotMcp".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _: bool, _: GString, _: u32) {
        // From the command line, the engine logs a line for each file, in a panel that nobody sees.
        if super::is_exporting() {
            super::quirks::mute_output_panel();
        }
        let mut settings = ProjectSettings::singleton();
        let Ok(enabled) = settings.get_setting(PLUGINS).try_to::<PackedStringArray>() else {
            return;
        };
        let others = enabled.as_slice().iter().filter(|path| !path.contains("/godot_mcp/"));
        settings.set_setting(PLUGINS, &others.cloned().collect::<PackedStringArray>().to_variant());
        self.enabled.get_or_insert(enabled);
    }

    fn export_end(&mut self) {
        if let Some(enabled) = self.enabled.take() {
            ProjectSettings::singleton().set_setting(PLUGINS, &enabled.to_variant());
        }
    }

    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

/// The filter, which takes part in exports until this is dropped.
pub struct Installed(Gd<EditorPlugin>, Gd<GodotMcpExportFilter>);

impl Installed {
    pub fn new(plugin: &Gd<EditorPlugin>) -> Self {
        let mut installed = Self(plugin.clone(), GodotMcpExportFilter::new_gd());
        installed.0.add_export_plugin(&installed.1);
        installed
    }
}

impl Drop for Installed {
    fn drop(&mut self) {
        self.0.remove_export_plugin(&self.1);
    }
}
