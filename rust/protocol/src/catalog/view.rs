//! Tools for where things are, and where the editor looks.

use super::placing::Dimension;
use crate::Json;

tools! {
    "editor";

    /// The global box around a 2D, 3D or Control node and its visible children.
    #[tool("get_bounds", "Bounds", Scene, Reads)]
    pub struct GetBounds {
        pub node_path: String,
        /// Default true
        pub include_children: Option<bool>,
    }

    /// Move the editor's 2D or 3D view, or frame a node in it. Replies with the view; pass nothing
    /// to read it.
    #[tool("set_editor_camera", "Editor Camera", Scene, Acts)]
    pub struct SetEditorCamera {
        pub dimension: Option<Dimension>,
        pub frame_node: Option<String>,
        /// In 2D, the centre
        pub position: Option<Json>,
        pub look_at: Option<Json>,
        pub rotation: Option<Json>,
        pub zoom: Option<f32>,
    }
}
