//! Tools for the meshes, cameras, lights, environment and grid maps of a 3D scene.

use schemars::JsonSchema;
use serde::Deserialize;

use super::placing::Child;
use crate::{Json, Object};

choice! {
    pub enum MeshType { Box, Sphere, Cylinder, Plane, Capsule, Torus, Quad, Prism }
}

choice! {
    pub enum LightType { Directional, Omni, Spot }
}

// The members of these choices are in the order of the engine's enums.
choice! {
    pub enum Projection { Perspective, Orthogonal, Frustum }
}

choice! {
    pub enum Background { ClearColor, Color, Sky, Canvas, Keep, CameraFeed }
}

choice! {
    pub enum Tonemap { Linear, Reinhard, Filmic, Aces, Agx }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Cells {
    pub at: Json,
    /// Far corner, to fill a box
    pub to: Option<Json>,
    /// Name or id; -1 erases
    pub item: Json,
    pub rotation: Option<Json>,
}

tools! {
    "scene-3d";

    /// Add a primitive mesh. rotation is in degrees.
    #[tool("add_mesh", "Add Mesh", Scene, Edits)]
    pub struct AddMesh {
        #[serde(flatten)]
        pub child: Child,
        pub mesh_type: Option<MeshType>,
        pub position: Option<Json>,
        pub rotation: Option<Json>,
        pub scale: Option<Json>,
        #[serde(default)]
        pub mesh_properties: Object,
        pub material: Option<String>,
        pub material_color: Option<Json>,
    }

    /// Add a Camera3D.
    #[tool("add_camera", "Add Camera", Scene, Edits)]
    pub struct AddCamera {
        #[serde(flatten)]
        pub child: Child,
        pub projection: Option<Projection>,
        pub fov: Option<f64>,
        pub size: Option<f64>,
        pub near: Option<f64>,
        pub far: Option<f64>,
        pub current: Option<bool>,
        pub position: Option<Json>,
        pub rotation: Option<Json>,
        pub look_at: Option<Json>,
    }

    /// Add a 3D light.
    #[tool("add_light", "Add Light", Scene, Edits)]
    pub struct AddLight {
        #[serde(flatten)]
        pub child: Child,
        pub light_type: Option<LightType>,
        pub color: Option<Json>,
        pub energy: Option<f64>,
        pub cast_shadow: Option<bool>,
        pub position: Option<Json>,
        pub rotation: Option<Json>,
    }

    /// Change the environment, adding a WorldEnvironment if the scene has none.
    #[tool("set_environment", "Set Environment", Scene, Edits)]
    pub struct SetEnvironment {
        pub node_path: Option<String>,
        pub node_name: Option<String>,
        pub background_mode: Option<Background>,
        pub background_color: Option<Json>,
        pub background_energy: Option<f64>,
        pub ambient_light_color: Option<Json>,
        pub ambient_light_energy: Option<f64>,
        pub fog_enabled: Option<bool>,
        pub fog_density: Option<f64>,
        pub tonemap_mode: Option<Tonemap>,
    }

    /// Add a GridMap. set_gridmap_cells fills it.
    #[tool("add_gridmap", "Add GridMap", Scene, Edits)]
    pub struct AddGridmap {
        #[serde(flatten)]
        pub child: Child,
        pub cell_size: Option<Json>,
        pub mesh_library: Option<String>,
        pub position: Option<Json>,
    }

    /// Paint or erase GridMap cells. library_scene first makes an item of each mesh in that scene,
    /// named after its node, with the collision shapes below it.
    #[tool("set_gridmap_cells", "Set GridMap Cells", Scene, Edits, seconds(60))]
    pub struct SetGridmapCells {
        pub node_path: String,
        pub library_scene: Option<String>,
        #[serde(default)]
        pub cells: Vec<Cells>,
    }

    /// A GridMap's cells, in rows as set_gridmap_cells takes them, and its items.
    #[tool("get_gridmap_cells", "GridMap Cells", Scene, Reads)]
    pub struct GetGridmapCells {
        pub node_path: String,
        /// Corners of a box; default all
        pub at: Option<Json>,
        pub to: Option<Json>,
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// A flat list of 3D nodes, with their transforms and main settings.
    #[tool("get_3d_scene_info", "3D Scene Info", Scene, Reads)]
    pub struct Get3dSceneInfo {
        #[serde(default)]
        pub node_path: String,
        pub depth: Option<u32>,
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }
}
