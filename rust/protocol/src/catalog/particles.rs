//! Tools for GPU particle emitters, in 2D and 3D.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::placing::{Child, Dimension};
use crate::Json;

choice! {
    pub enum EmissionShape { Point, Sphere, SphereSurface, Box, Ring }
}

choice! {
    pub enum Ramp { ColorRamp, ColorInitialRamp }
}

choice! {
    pub enum Preset { Fire, Smoke, Sparks, Rain, Snow, Explosion, Magic }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Stop {
    pub offset: f32,
    pub color: Json,
}

// Each is a property of `ParticleProcessMaterial`.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct Motion {
    pub direction: Option<Json>,
    pub spread: Option<f64>,
    pub gravity: Option<Json>,
    pub initial_velocity_min: Option<f64>,
    pub initial_velocity_max: Option<f64>,
    pub angular_velocity_min: Option<f64>,
    pub angular_velocity_max: Option<f64>,
    pub scale_min: Option<f64>,
    pub scale_max: Option<f64>,
    pub damping_min: Option<f64>,
    pub damping_max: Option<f64>,
    pub color: Option<Json>,
    pub emission_shape: Option<EmissionShape>,
    pub emission_sphere_radius: Option<f64>,
    pub emission_box_extents: Option<Json>,
}

tools! {
    "particles";

    /// Add a GPU emitter. It shows nothing until load_particle_preset or set_particle_material.
    #[tool("create_particle_system", "Create Particles", Scene, Edits)]
    pub struct CreateParticleSystem {
        #[serde(flatten)]
        pub child: Child,
        #[serde(default)]
        pub dimension: Dimension,
        pub amount: Option<i32>,
        pub lifetime: Option<f64>,
        pub emitting: Option<bool>,
        pub one_shot: Option<bool>,
        pub position: Option<Json>,
    }

    /// Change an emitter's process material, creating it if needed. Vectors have three parts in 2D too.
    #[tool("set_particle_material", "Set Particle Material", Scene, Edits)]
    pub struct SetParticleMaterial {
        pub node_path: String,
        #[serde(flatten)]
        pub motion: Motion,
    }

    /// Colour particles over their life, or at birth, with two or more stops from 0 to 1.
    #[tool("set_particle_gradient", "Set Particle Gradient", Scene, Edits)]
    pub struct SetParticleGradient {
        pub node_path: String,
        pub colors: Vec<Stop>,
        pub gradient_type: Option<Ramp>,
    }

    /// Replace an emitter's material, amount and lifetime by a stock effect.
    #[tool("load_particle_preset", "Load Particle Preset", Scene, Edits)]
    pub struct LoadParticlePreset {
        pub node_path: String,
        pub preset: Preset,
    }

    /// An emitter's settings and process material.
    #[tool("get_particle_info", "Particle Info", Scene, Reads)]
    pub struct GetParticleInfo {
        pub node_path: String,
    }
}
