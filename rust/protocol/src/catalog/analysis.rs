//! Tools that measure a project and follow its references.

choice! {
    pub enum ReferenceKind {
        Symbol,
        File,
        Node,
        Group,
        Action,
    }
}

tools! {
    "analysis";

    /// A scene's node count, depth and classes, the insides of instances included.
    #[tool("analyze_scene_complexity", "Scene Complexity", Project, Reads, indexed())]
    pub struct AnalyzeSceneComplexity {
        /// Default the edited scene
        pub scene_path: Option<String>,
    }

    /// The signal connections saved in a scene. Those made in code are not listed.
    #[tool("trace_signal_flow", "Signal Flow", Project, Reads, indexed())]
    pub struct TraceSignalFlow {
        /// Default the edited scene
        pub scene_path: Option<String>,
        /// Only those touching this subtree
        pub node_path: Option<String>,
        #[serde(default)]
        pub include_flags: bool,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Images, sounds, fonts and models outside addons/ that no scene, script or setting refers to.
    /// A folder named in code counts as using all that is in it.
    #[tool("find_unused_resources", "Unused Media", Project, Reads, indexed())]
    pub struct FindUnusedResources {
        #[serde(default)]
        pub extensions: Vec<String>,
        /// Count only scenes whose path holds this
        pub scene_filter: Option<String>,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Counts of lines, functions, branches and the like, for one GDScript file or a folder.
    #[tool("get_code_metrics", "Code Metrics", Project, Reads, seconds(120))]
    pub struct GetCodeMetrics {
        pub script_path: Option<String>,
        /// Default res://
        pub directory: Option<String>,
        /// Rows; totals cover every file
        pub max_files: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Where something is used, across scripts, scenes, animations and settings. Follows types, so
    /// namesakes are left out; what may or may not be a use is marked unproved.
    #[tool("find_references", "Find References", Project, Reads, indexed())]
    pub struct FindReferences {
        /// A symbol (or Class.member), file, folder, node path, group or action
        pub name: String,
        /// Default file for a path, else symbol
        pub kind: Option<ReferenceKind>,
        /// The symbol's script, or the node's scene
        pub path: Option<String>,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }
}
