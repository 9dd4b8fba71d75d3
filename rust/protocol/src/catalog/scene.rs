//! Tools for scene files and their tabs.

use crate::Object;

tools! {
    "scene";

    /// The nested nodes of the edited scene, or of any scene file without opening it.
    #[tool("get_scene_tree", "Scene Tree", Scene, Reads)]
    pub struct GetSceneTree {
        pub scene_path: Option<String>,
        /// Start here instead of at the root
        pub node_path: Option<String>,
        /// Only nodes of this name, with * and ?, as a flat list
        pub name: Option<String>,
        /// 0 is the start node alone; default all
        pub max_depth: Option<i64>,
        /// Nodes; default 500, 0 for all
        pub max_results: Option<i64>,
        /// With name
        pub offset: Option<usize>,
    }

    /// Write a new scene file with one root node, and open it.
    #[tool("create_scene", "Create Scene", Editor, Edits)]
    pub struct CreateScene {
        /// The root's name
        pub name: String,
        /// Engine class or class_name
        pub root_type: Option<String>,
        /// A scene to inherit, in place of root_type
        pub inherits: Option<String>,
        /// Default res://<name>.tscn
        pub path: Option<String>,
        /// Default true
        pub open_after_create: Option<bool>,
        #[serde(default)]
        pub overwrite: bool,
    }

    /// Write a scene to disk. Node edits live only in the editor until then.
    #[tool("save_scene", "Save Scene", Scene, Acts, seconds(60))]
    pub struct SaveScene {
        /// Save as this file
        pub scene_path: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
        /// Every open scene that has unsaved edits
        #[serde(default)]
        pub all: bool,
    }

    /// Open a scene. Your later calls go to it unless they name another in `scene`.
    #[tool("open_scene", "Open Scene", Editor, Acts, seconds(60))]
    pub struct OpenScene {
        pub scene_path: String,
    }

    /// Close a scene's tab, which ends its undo history. Refuses while it has unsaved edits.
    #[tool("close_scene", "Close Scene", Scene, Acts, not_in_batch())]
    pub struct CloseScene {
        pub scene_path: Option<String>,
        /// Save first
        #[serde(default)]
        pub save: bool,
        /// Drop unsaved edits
        #[serde(default)]
        pub discard: bool,
    }

    /// Move a scene file to the trash and close its tab.
    #[tool("delete_scene", "Delete Scene", Editor, Destroys)]
    pub struct DeleteScene {
        pub scene_path: String,
    }

    /// Save open edits and run a scene, replacing a running game. Replies once it takes calls, or
    /// with the error that stopped it. In lockstep it waits for step_game, and the same seed and
    /// input give the same result.
    #[tool("play_scene", "Play Scene", Editor, Acts, not_in_batch(), seconds(60))]
    pub struct PlayScene {
        /// A file or "main"; default the edited scene
        pub scene_path: Option<String>,
        /// No window; default true only in a headless editor
        pub headless: Option<bool>,
        #[serde(default)]
        pub mode: super::runtime::Mode,
        /// For the global random functions; default 0 in lockstep
        pub seed: Option<i64>,
        /// For OS.get_cmdline_user_args()
        #[serde(default)]
        pub args: Vec<String>,
        /// Run beside the games already running, as for multiplayer
        #[serde(default)]
        pub additional: bool,
    }

    /// End the running games, or one of them.
    #[tool("stop_scene", "Stop Scene", Editor, Acts, not_in_batch())]
    pub struct StopScene {
        pub game_pid: Option<u32>,
    }

    /// Add an instance of a scene file under a node.
    #[tool("instantiate_scene", "Instantiate Scene", Scene, Edits)]
    pub struct InstantiateScene {
        pub scene_path: String,
        pub parent_path: String,
        /// Default the file's name
        pub node_name: Option<String>,
        /// As in set_node_property
        #[serde(default)]
        pub properties: Object,
    }

    /// A scene file's root class and script, its node count, and whether it is open.
    #[tool("get_scene_info", "Scene Info", Editor, Reads)]
    pub struct GetSceneInfo {
        pub scene_path: String,
    }

    /// The scene tabs, marking the active and the unsaved ones.
    #[tool("list_open_scenes", "Open Scenes", Editor, Reads)]
    pub struct ListOpenScenes {}
}
