//! Tools for finding one's way in a project and in the engine.

tools! {
    "analysis";

    /// Start here. The owner's conventions, notes, settings, autoloads, actions, layers, the most
    /// used scenes and classes, and what is open and failing in the editor, in about 2,000 tokens.
    #[tool("get_project_overview", "Project Overview", Project, Reads, indexed())]
    pub struct GetProjectOverview {}

    /// The reference of this Godot version, and the project's classes: a class, one member, or a
    /// search. Use it before guessing an API. Translates Godot 3 names.
    #[tool("get_class_docs", "Class Reference", Project, Reads, seconds(120))]
    pub struct GetClassDocs {
        /// A class, Class.member, or @GlobalScope
        pub class_name: Option<String>,
        pub member: Option<String>,
        /// Words to search for, within class_name if given
        pub query: Option<String>,
    }

    /// Compile every saved script and shader, with warnings, and find missing files, methods, node
    /// paths, tracks and actions. ok means no errors. Takes seconds.
    #[tool("check_project", "Check Project", Project, Reads, indexed(), seconds(600))]
    pub struct CheckProject {
        /// Only this file or folder
        pub path: Option<String>,
        #[serde(default)]
        pub errors_only: bool,
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// The functions and scenes that best fit a plain question, such as "where does the player
    /// take damage".
    #[tool("search_code", "Search Code", Project, Reads, indexed())]
    pub struct SearchCode {
        pub query: String,
        /// A file or folder; default all but addons/
        pub path: Option<String>,
        /// Default 10
        pub max_results: Option<usize>,
    }
}
