//! Tools for bodies, shapes, rays and collision layers, in 2D and 3D.

use super::placing::{Child, Dimension};
use crate::Json;

choice! {
    pub enum BodyType { Rigid, Static, Character, Animatable, Area }
}

choice! {
    pub enum ShapeType { Box, Sphere, Capsule, Cylinder, Rectangle, Circle, Segment }
}

tools! {
    "physics";

    /// Add a physics body or area. It needs add_collision_shape.
    #[tool("add_rigid_body", "Add Physics Body", Scene, Edits)]
    pub struct AddRigidBody {
        #[serde(flatten)]
        pub child: Child,
        pub body_type: Option<BodyType>,
        #[serde(default)]
        pub dimension: Dimension,
        pub mass: Option<f64>,
        pub gravity_scale: Option<f64>,
        pub collision_layer: Option<Json>,
        pub collision_mask: Option<Json>,
        pub position: Option<Json>,
        pub rotation: Option<Json>,
    }

    /// Add a collision shape to a body or area. fit sizes it to the sprites or meshes beside it.
    #[tool("add_collision_shape", "Add Collision Shape", Scene, Edits)]
    pub struct AddCollisionShape {
        #[serde(flatten)]
        pub child: Child,
        pub shape_type: Option<ShapeType>,
        pub dimension: Option<Dimension>,
        #[serde(default)]
        pub fit: bool,
        pub size: Option<Json>,
        pub radius: Option<f64>,
        pub height: Option<f64>,
        pub point_a: Option<Json>,
        pub point_b: Option<Json>,
        pub position: Option<Json>,
        pub rotation: Option<Json>,
    }

    /// Set the layers that a node is on: a bit mask, or a list of layer numbers or project names.
    #[tool("set_collision_layer", "Set Collision Layer", Scene, Edits)]
    pub struct SetCollisionLayer {
        pub node_path: String,
        pub layers: Json,
    }

    /// Set the layers that a node collides with, spelled as in set_collision_layer.
    #[tool("set_collision_mask", "Set Collision Mask", Scene, Edits)]
    pub struct SetCollisionMask {
        pub node_path: String,
        pub layers: Json,
    }

    /// Add a ray, which points down by default.
    #[tool("add_raycast", "Add RayCast", Scene, Edits)]
    pub struct AddRaycast {
        #[serde(flatten)]
        pub child: Child,
        #[serde(default)]
        pub dimension: Dimension,
        pub target_position: Option<Json>,
        pub enabled: Option<bool>,
        pub collision_mask: Option<Json>,
        pub position: Option<Json>,
    }

    /// The layers, figures and shapes of a body, area or ray.
    #[tool("get_physics_info", "Physics Info", Scene, Reads)]
    pub struct GetPhysicsInfo {
        pub node_path: String,
    }
}
