//! Tools for navigation regions, agents and paths, in 2D and 3D.

use super::placing::{Child, Dimension};
use crate::Json;

tools! {
    "navigation";

    /// Add a navigation region. Put the level under it, then bake_navigation.
    #[tool("add_navigation_region", "Add Navigation Region", Scene, Edits)]
    pub struct AddNavigationRegion {
        #[serde(flatten)]
        pub child: Child,
        #[serde(default)]
        pub dimension: Dimension,
        pub navigation_layers: Option<Json>,
    }

    /// Add a navigation agent under the node that is to move.
    #[tool("add_navigation_agent", "Add Navigation Agent", Scene, Edits)]
    pub struct AddNavigationAgent {
        #[serde(flatten)]
        pub child: Child,
        #[serde(default)]
        pub dimension: Dimension,
        pub max_speed: Option<f64>,
        pub path_desired_distance: Option<f64>,
        pub target_desired_distance: Option<f64>,
        pub navigation_layers: Option<Json>,
    }

    /// Bake a region from the meshes and static bodies under it, and wait. A 3D mesh lies
    /// above_floor: an agent with its origin at its feet needs that as path_height_offset.
    #[tool("bake_navigation", "Bake Navigation", Scene, Edits, seconds(120))]
    pub struct BakeNavigation {
        pub node_path: String,
        /// 2D: corners of the walkable area
        pub outline: Option<Json>,
        pub agent_radius: Option<f64>,
        /// 3D
        pub agent_height: Option<f64>,
        /// 3D
        pub agent_max_climb: Option<f64>,
    }

    /// Set the layers of a region, agent or link: a bit mask, or a list of numbers or project names.
    #[tool("set_navigation_layer", "Set Navigation Layer", Scene, Edits)]
    pub struct SetNavigationLayer {
        pub node_path: String,
        pub navigation_layers: Json,
    }

    /// Waypoints between the walkable points nearest to two global ones; empty if there is no way.
    /// reached is false if it ends over 1 m or 10 px from to.
    #[tool("get_navigation_path", "Navigation Path", Scene, Reads, seconds(60))]
    pub struct GetNavigationPath {
        pub from: Json,
        pub to: Json,
        #[serde(default)]
        pub dimension: Dimension,
        pub navigation_layers: Option<Json>,
    }

    /// The settings of a region or agent, or a list of all in the scene.
    #[tool("get_navigation_info", "Navigation Info", Scene, Reads)]
    pub struct GetNavigationInfo {
        pub node_path: Option<String>,
    }
}
