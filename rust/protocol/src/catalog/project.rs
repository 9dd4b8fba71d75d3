//! Tools for the project as a whole: its settings and its files.

use crate::Json;

choice! {
    #[derive(Default)]
    pub enum SearchKind {
        #[default]
        Name,
        Content,
    }
}

tools! {
    "project";

    /// The project's name, version, folder and main scene, and the engine's version.
    #[tool("get_project_info", "Project Info", Editor, Reads)]
    pub struct GetProjectInfo {}

    /// List files under a folder, recursively. Skips dot entries and folders with a .gdignore.
    #[tool("list_project_files", "List Files", Project, Reads)]
    pub struct ListProjectFiles {
        /// Default res://
        pub path: Option<String>,
        /// Name suffix, such as .tscn
        pub filter: Option<String>,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Find files by part of their name (any case) or of their text (exact case).
    #[tool("search_files", "Search Files", Project, Reads)]
    pub struct SearchFiles {
        pub query: String,
        #[serde(default, rename = "type")]
        pub kind: SearchKind,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Read one setting, all under a prefix such as display/window, or by default the common ones.
    #[tool("get_project_settings", "Read Project Settings", Editor, Reads)]
    pub struct GetProjectSettings {
        pub setting_path: Option<String>,
    }

    /// Change a setting and save it, touching only its line in project.godot. The value converts to
    /// the setting's type; null resets it. A new path makes a custom setting.
    #[tool("set_project_setting", "Set Project Setting", Editor, Edits)]
    pub struct SetProjectSetting {
        pub setting_path: String,
        pub value: Json,
    }

    /// Give the path of a uid://, or the uid of a path.
    #[tool("convert_uid", "Convert UID", Editor, Reads)]
    pub struct ConvertUid {
        pub uid: Option<String>,
        pub path: Option<String>,
    }

    /// The renderer, viewport size, 2D gravity and feature tags.
    #[tool("get_project_metadata", "Project Metadata", Editor, Reads)]
    pub struct GetProjectMetadata {}

    /// Read any text file in the project. A long one is cut unless end_line is given.
    #[tool("read_file", "Read File", Project, Reads)]
    pub struct ReadFile {
        pub path: String,
        pub start_line: Option<usize>,
        pub end_line: Option<usize>,
    }

    /// Write any text file (JSON, SVG, CSV...), making folders and importing it as needed.
    #[tool("write_file", "Write File", Editor, Destroys, seconds(60))]
    pub struct WriteFile {
        pub path: String,
        pub content: String,
        /// Needed to replace a file
        #[serde(default)]
        pub overwrite: bool,
    }

    /// With no id, list the backups of files that tools overwrote or deleted, and of unsaved scenes
    /// after a crash. With an id, restore that one.
    #[tool("restore_backup", "Restore Backup", Editor, Destroys, seconds(60))]
    pub struct RestoreBackup {
        pub id: Option<String>,
        /// Listing: only this file or folder. Restoring: a new place for it
        pub path: Option<String>,
    }
}
