//! Tools that arrange a scene's nodes: into a scene of their own, or on the screen.

use crate::{Json, Object};

// In the order of the engine's `LayoutPreset`.
choice! {
    pub enum AnchorPreset {
        TopLeft,
        TopRight,
        BottomLeft,
        BottomRight,
        CenterLeft,
        CenterTop,
        CenterRight,
        CenterBottom,
        Center,
        LeftWide,
        TopWide,
        RightWide,
        BottomWide,
        VcenterWide,
        HcenterWide,
        FullRect,
    }
}

tools! {
    "scene";

    /// Save a node and its children as a new scene, and put an instance of that in their place.
    #[tool("save_branch_as_scene", "Save Branch as Scene", Scene, Edits)]
    pub struct SaveBranchAsScene {
        pub node_path: String,
        pub scene_path: String,
        #[serde(default)]
        pub overwrite: bool,
    }

    /// Anchor and size a Control, and get its resulting rectangle. In a container only the size
    /// flags and min_size count.
    #[tool("set_control_layout", "Set Control Layout", Scene, Edits)]
    pub struct SetControlLayout {
        pub node_path: String,
        pub preset: Option<AnchorPreset>,
        /// From the preset's edges
        #[serde(default)]
        pub margin: i32,
        /// left, top, right, bottom
        #[serde(default)]
        pub offsets: Object,
        pub min_size: Option<Json>,
        /// fill, expand_fill, shrink_begin, shrink_center or shrink_end
        pub size_flags_horizontal: Option<Json>,
        pub size_flags_vertical: Option<Json>,
    }
}
