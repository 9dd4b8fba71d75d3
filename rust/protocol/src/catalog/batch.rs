//! Tools that search or change many scenes at once.

tools! {
    "batch";

    /// Nodes of a class in all scenes, unsaved edits included.
    #[tool("find_by_node_type", "Find by Type", Project, Reads, indexed())]
    pub struct FindByNodeType {
        /// Engine class or class_name
        pub node_type: String,
        /// Part of a scene's path
        pub scene_filter: Option<String>,
        /// Subclasses too; default true
        pub include_inherited: Option<bool>,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Nodes that run a script, in all scenes.
    #[tool("find_by_script", "Find by Script", Project, Reads, indexed())]
    pub struct FindByScript {
        pub script_path: String,
        /// Part of a scene's path
        pub scene_filter: Option<String>,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Nodes saved in a group, in all scenes. find_references also covers scripts.
    #[tool("find_by_group", "Find by Group", Project, Reads, indexed())]
    pub struct FindByGroup {
        pub group_name: String,
        /// Part of a scene's path
        pub scene_filter: Option<String>,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// The files that a scene, resource or script names by path, uid or class, and those missing.
    #[tool("find_dependencies", "Find Dependencies", Project, Reads, indexed())]
    pub struct FindDependencies {
        pub resource_path: String,
        #[serde(default)]
        pub recursive: bool,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Resource files outside addons/ that no scene, script or setting refers to.
    #[tool("orphaned_resources", "Orphaned Resources", Project, Reads, indexed())]
    pub struct OrphanedResources {
        /// Default .tres, .res, .gdshader
        #[serde(default)]
        pub extensions: Vec<String>,
        #[serde(default)]
        pub include_scripts: bool,
        #[serde(default)]
        pub include_scenes: bool,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }
}
