//! Tools that search or change many scenes at once.

choice! {
    #[derive(Default)]
    pub enum RenameScope {
        #[default]
        CurrentScene,
        AllScenes,
    }
}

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

    /// Replace text in node names, and update the paths to them as rename_node does.
    #[tool("bulk_rename", "Rename Nodes", Scene, Edits, indexed())]
    pub struct BulkRename {
        #[serde(rename = "match")]
        pub pattern: String,
        /// With regex, $1 is the first group
        pub replacement: String,
        #[serde(default)]
        pub regex: bool,
        #[serde(default)]
        pub scope: RenameScope,
        /// Part of a scene's path
        pub scene_filter: Option<String>,
        /// Only show the diff
        #[serde(default)]
        pub dry_run: bool,
    }

    /// Set a property on every node of a class, subclasses too. In closed scenes only those lines
    /// change; open ones change in memory and are left unsaved.
    #[tool("cross_scene_update", "Update Scenes", Editor, Edits, indexed())]
    pub struct CrossSceneUpdate {
        /// Engine class or class_name
        pub node_type: String,
        pub property: String,
        /// As in set_node_property
        pub value: crate::Json,
        /// Part of a scene's path
        pub scene_filter: Option<String>,
        /// Only show the diff
        #[serde(default)]
        pub dry_run: bool,
    }

    /// Point saved connections at another method. Scripts stay as they are; rename_symbol does both.
    #[tool("refactor_signals", "Repoint Signals", Editor, Edits, indexed())]
    pub struct RefactorSignals {
        pub old_method: String,
        pub new_method: String,
        pub signal_name: Option<String>,
        /// Part of a scene's path
        pub scene_filter: Option<String>,
        /// Only show the diff
        #[serde(default)]
        pub dry_run: bool,
    }

    /// Rename a GDScript function, variable, signal, constant or class, with its overrides, uses,
    /// connections, stored values and tracks. Uses that cannot be proved are listed as unproved and
    /// left alone. Rolls back on new compile errors.
    #[tool("rename_symbol", "Rename Symbol", Editor, Edits, indexed())]
    pub struct RenameSymbol {
        pub script_path: String,
        /// Inner.name if nested
        pub symbol: String,
        pub new_name: String,
        /// Also change untyped receivers, and strings given to call(), connect() and the like
        #[serde(default)]
        pub change_unproved: bool,
        /// Only show the diff
        #[serde(default)]
        pub dry_run: bool,
    }
}
