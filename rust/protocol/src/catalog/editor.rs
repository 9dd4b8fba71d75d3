//! Tools for the editor itself: its state, its log, its history, and running code in it.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Object;

choice! {
    #[derive(Default)]
    pub enum View {
        #[default]
        Editor,
        #[serde(rename = "2d")]
        TwoD,
        #[serde(rename = "3d")]
        ThreeD,
        Camera,
        Game,
    }
}

choice! {
    #[derive(Default)]
    pub enum LogFilter {
        #[default]
        All,
        Errors,
        Warnings,
    }
}

choice! {
    pub enum LogSource {
        Editor,
        Game,
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BatchCall {
    pub tool: String,
    #[serde(default)]
    pub args: Object,
}

tools! {
    "editor";

    /// Call this first, or when something is off: versions, project, clients, game, unsaved files,
    /// and what to do next. Works with no editor.
    #[tool("get_status", "Status", Editor, Reads, not_in_batch())]
    pub struct GetStatus {}

    /// A picture of the editor window, its 2D or 3D view, what a camera in the scene sees, or the
    /// running game. For a game, pixels divided by image_scale are the coordinates of clicks.
    #[tool("take_screenshot", "Screenshot", Scene, Acts, not_in_batch(), seconds(60))]
    pub struct TakeScreenshot {
        #[serde(default)]
        pub viewport: View,
        /// Default the current or first camera
        pub camera_path: Option<String>,
        /// First move the 2D or 3D view to this node
        pub frame_node: Option<String>,
        /// Default: the full size on disk, at most 1024 in the reply
        pub width: Option<u32>,
        pub height: Option<u32>,
        #[serde(default)]
        pub transparent_bg: bool,
        /// A .png; default outside the project's assets
        pub save_path: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
        /// Game only: crop to this node
        pub node_path: Option<String>,
        /// Game only: draw collision shapes
        #[serde(default)]
        pub collisions: bool,
        /// Game only: draw node names
        #[serde(default)]
        pub labels: bool,
        pub game_pid: Option<u32>,
    }

    /// Prints, warnings and errors from the editor and the latest game. Those of scripts are also in
    /// problems, with a stack. Pass cursor as since for what is new.
    #[tool("get_error_log", "Log", Editor, Reads)]
    pub struct GetErrorLog {
        /// Default 100
        pub last_n_lines: Option<usize>,
        #[serde(default)]
        pub filter: LogFilter,
        pub source: Option<LogSource>,
        pub since: Option<u64>,
        /// Read this log file instead
        pub log_path: Option<String>,
    }

    /// Run GDScript in the editor: bare statements, or a script with func _run(). It may await and
    /// return a value; prints are captured. What it changes is not undoable, so prefer other tools.
    #[tool("execute_script", "Execute Script", Scene, RunsCode, seconds(20))]
    pub struct ExecuteScript {
        pub code: Option<String>,
        /// Run this file instead
        pub script_path: Option<String>,
        /// Seconds; default 10, at most 60
        pub timeout: Option<f64>,
    }

    /// Read editor settings by key prefix. Opens no dialog.
    #[tool("open_editor_settings", "Read Editor Settings", Editor, Reads)]
    pub struct OpenEditorSettings {
        #[serde(default)]
        pub prefix: String,
    }

    /// The engine's version, in parts.
    #[tool("get_editor_version", "Godot Version", Editor, Reads)]
    pub struct GetEditorVersion {}

    /// The active scene, the open tabs and the selected nodes.
    #[tool("get_editor_state", "Editor State", Editor, Reads)]
    pub struct GetEditorState {}

    /// Replace the editor's selection, to show the user a node.
    #[tool("select_node_in_editor", "Select Node", Scene, Acts)]
    pub struct SelectNodeInEditor {
        pub node_path: String,
        #[serde(default)]
        pub additional_paths: Vec<String>,
    }

    /// Bring the editor's window to the front.
    #[tool("focus_editor", "Focus Editor", Editor, Acts)]
    pub struct FocusEditor {}

    /// Revert your last edits, file changes included. Refuses if someone else's work lies on top.
    #[tool("undo", "Undo", Editor, Acts, not_in_batch(), seconds(60))]
    pub struct Undo {
        #[serde(default)]
        pub skip_lost: bool,
        /// Default 1
        pub steps: Option<usize>,
    }

    /// Apply again what was undone.
    #[tool("redo", "Redo", Editor, Acts, not_in_batch(), seconds(60))]
    pub struct Redo {
        /// Default 1
        pub steps: Option<usize>,
    }

    /// Run several tools in order as one undo step. If one fails, all roll back, files too.
    /// Playing, closing, undoing and running code cannot be batched.
    #[tool("batch", "Batch", Scene, Destroys, not_in_batch(), seconds(120))]
    pub struct Batch {
        pub calls: Vec<BatchCall>,
    }
}
