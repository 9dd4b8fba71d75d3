//! Tools that build the game for a platform.

use crate::Object;

choice! {
    pub enum Platform {
        Linux,
        Windows,
        Macos,
        Web,
        Android,
        Ios,
    }
}

tools! {
    "export";

    /// The project's export presets.
    #[tool("list_export_presets", "Export Presets", Editor, Reads)]
    pub struct ListExportPresets {}

    /// Add an export preset that packs the whole project.
    #[tool("create_export_preset", "Create Export Preset", Editor, Edits)]
    pub struct CreateExportPreset {
        pub name: String,
        pub platform: Platform,
        /// Default under build/
        pub export_path: Option<String>,
        /// Such as {"binary_format/embed_pck":true}
        #[serde(default)]
        pub options: Object,
        /// Globs of further files, such as *.txt
        pub include_filter: Option<String>,
        pub exclude_filter: Option<String>,
        /// Change the preset of that name
        #[serde(default)]
        pub overwrite: bool,
    }

    /// Save open edits and build a preset. Other calls go on meanwhile. A .pck needs no templates.
    #[tool("export_project", "Export Project", Editor, Acts, not_in_batch(), seconds(600))]
    pub struct ExportProject {
        pub preset_name: String,
        /// Default the preset's
        pub output_path: Option<String>,
        #[serde(default)]
        pub debug: bool,
    }

    /// Where this engine's export templates belong, and which are there.
    #[tool("get_template_info", "Export Templates", Editor, Reads)]
    pub struct GetTemplateInfo {}
}
