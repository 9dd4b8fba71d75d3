//! Starting and ending an editor.

tools! {
    "editor";

    /// Start Godot on a project, installing the addon if need be, or reuse the editor that has it
    /// open. Replies once it takes calls; later calls go to it. It runs until you pass quit.
    #[tool("launch_editor", "Launch Editor", Server, Acts)]
    pub struct LaunchEditor {
        /// Its folder; default the current project
        pub project: Option<String>,
        /// Default true only with no display. Screenshots need a window
        pub headless: Option<bool>,
        /// Make a new project there
        #[serde(default)]
        pub create: bool,
        /// Save all scenes and end an editor that this tool started
        #[serde(default)]
        pub quit: bool,
        /// With quit: drop changes to resources and settings that only the editor holds
        #[serde(default)]
        pub discard: bool,
        /// Seconds; default 120
        pub timeout: Option<f64>,
    }
}
