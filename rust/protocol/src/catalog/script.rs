//! Tools for script files.

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
pub struct ScriptEdit {
    pub old_text: Option<String>,
    /// Instead of old_text: name or Inner.name
    pub function: Option<String>,
    pub new_text: String,
    #[serde(default)]
    pub replace_all: bool,
}

tools! {
    "script";

    /// A script's text. A long one is cut unless end_line is given.
    #[tool("read_script", "Read Script", Project, Reads)]
    pub struct ReadScript {
        pub script_path: String,
        /// Only this function or other member
        pub symbol: Option<String>,
        pub start_line: Option<usize>,
        pub end_line: Option<usize>,
    }

    /// Write a new GDScript file, from content or as a stub. Code that does not compile is still
    /// written, and the reply has valid=false and the diagnostics.
    #[tool("create_script", "Create Script", Editor, Edits)]
    pub struct CreateScript {
        pub script_path: String,
        /// Default Node
        pub extends_type: Option<String>,
        pub class_name_str: Option<String>,
        pub content: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
    }

    /// Replace a script's whole text, or the lines start_line to end_line (1-based, inclusive).
    /// Replies with the compiler's diagnostics.
    #[tool("edit_script", "Edit Script", Editor, Destroys)]
    pub struct EditScript {
        pub script_path: String,
        pub content: String,
        pub start_line: Option<usize>,
        pub end_line: Option<usize>,
    }

    /// Replace exact texts or whole functions, in order, all or nothing. Prefer it to edit_script.
    /// Indentation is converted to the file's. Replies with the compiler's diagnostics.
    #[tool("patch_script", "Patch Script", Editor, Destroys)]
    pub struct PatchScript {
        pub script_path: String,
        pub edits: Vec<ScriptEdit>,
    }

    /// Set a node's script, writing a stub if the file is missing.
    #[tool("attach_script", "Attach Script", Scene, Edits)]
    pub struct AttachScript {
        pub node_path: String,
        pub script_path: String,
        /// For the stub; default the node's class
        pub extends_type: Option<String>,
    }

    /// Compile GDScript without saving or running it. With both arguments, the code is checked as
    /// if it were that file.
    #[tool("validate_syntax", "Validate Script", Editor, Reads)]
    pub struct ValidateSyntax {
        pub source_code: Option<String>,
        pub script_path: Option<String>,
    }

    /// Lines of .gd files that hold a plain substring.
    #[tool("search_in_scripts", "Search Scripts", Project, Reads)]
    pub struct SearchInScripts {
        pub query: String,
        /// Default res://
        pub path: Option<String>,
        #[serde(default)]
        pub case_sensitive: bool,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// A script's outline: class_name, base, members and their lines, even if it does not compile.
    #[tool("get_script_info", "Script Outline", Project, Reads, seconds(120))]
    pub struct GetScriptInfo {
        pub script_path: String,
    }

    /// Re-read scripts that changed on disk, and rescan the project's files.
    #[tool("reload_scripts", "Reload Scripts", Editor, Acts, seconds(120))]
    pub struct ReloadScripts {}
}
