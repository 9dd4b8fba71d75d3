//! GPU particle emitters, their materials, and the stock effects.

use godot::classes::particle_process_material::EmissionShape as EngineShape;
use godot::classes::{Gradient, GradientTexture1D, ParticleProcessMaterial};
use godot::prelude::*;
use godot_mcp_protocol::catalog::particles::{
    CreateParticleSystem, EmissionShape, GetParticleInfo, LoadParticlePreset, Preset, Ramp,
    SetParticleGradient, SetParticleMaterial, Stop,
};
use godot_mcp_protocol::catalog::placing::Dimension;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Error, Json, Result, json};

use super::{
    Spawned, about, argument, choice_name, dimension_of, fill, given, identify, merged, node_of,
    put, report, resource_in,
};
use crate::editor::{Cx, Scene};
use crate::tools::EditorTool;

const MATERIAL: &str = "process_material";
/// The stock effects are in metres, with y up.
const PIXELS_A_METRE: f32 = 50.0;

fn emitter(scene: &Scene, path: &str) -> Result<Gd<Node>> {
    node_of(scene, path, &["GPUParticles3D", "GPUParticles2D"])
}

fn shape_name(material: &Gd<ParticleProcessMaterial>) -> Json {
    match material.get_emission_shape() {
        EngineShape::RING => json!(EmissionShape::Ring),
        EngineShape::POINTS => "points".into(),
        EngineShape::DIRECTED_POINTS => "directed_points".into(),
        other => choice_name::<EmissionShape>(other.ord()),
    }
}

impl EditorTool for CreateParticleSystem {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let properties = json!({
            "amount": self.amount.unwrap_or(100), "lifetime": self.lifetime,
            "one_shot": self.one_shot, "emitting": self.emitting, "position": self.position,
        });
        let class = self.dimension.class("GPUParticles");
        let new = Spawned::new(cx, self.child, &class, properties).await?;
        Ok(new.reply(json!({"dimension": self.dimension}), &["amount", "lifetime"]))
    }
}

/// Gives a 3D emitter something to draw, unless it has it: a small quad in each particle's colour.
fn make_visible(cx: &mut Cx, scene: &Scene, node: &Gd<Node>) -> Result<()> {
    if dimension_of(node) == Dimension::ThreeD && !node.get("draw_pass_1").booleanize() {
        let material = json!({
            "class": "StandardMaterial3D", "transparency": 1, "shading_mode": 0,
            "vertex_color_use_as_albedo": true, "billboard_mode": 3, "billboard_keep_scale": true,
        });
        let quad = json!({"class": "QuadMesh", "size": [0.1, 0.1], "material": material});
        cx.edit.set(scene, node, "draw_pass_1", &quad)?;
    }
    Ok(())
}

impl EditorTool for SetParticleMaterial {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let node = emitter(&scene, &self.node_path)?;
        let is_new = !node.get(MATERIAL).booleanize();
        let material = resource_in::<ParticleProcessMaterial>(cx, &scene, &node, MATERIAL)?;
        cx.edit.change_resource(Some(&scene), &material, |material| {
            if is_new && dimension_of(&node) == Dimension::TwoD {
                // As the editor does for a 2D emitter.
                fill(material, json!({"particle_flag_disable_z": true, "gravity": [0, 98, 0]}))?;
            }
            fill(material, json!(self.motion))
        })?;
        make_visible(cx, &scene, &node)?;
        let reply = about(&scene, &node).with("material", "ParticleProcessMaterial");
        Ok(reply.with("emission_shape", shape_name(&material)))
    }
}

fn ramp(mut stops: Vec<Stop>) -> Result<Gd<GradientTexture1D>> {
    if stops.len() < 2 || stops.iter().any(|stop| !(0.0..=1.0).contains(&stop.offset)) {
        return Err(Error::argument("A ramp needs two or more stops, with offsets from 0 to 1.")
            .hint(r##"Such as [{"offset":0,"color":"#fff"},{"offset":1,"color":"#f000"}]."##));
    }
    stops.sort_by(|a, b| a.offset.total_cmp(&b.offset));
    let colors = stops.iter().map(|stop| argument("color", &stop.color, Color::WHITE));
    let (mut gradient, mut texture) = (Gradient::new_gd(), GradientTexture1D::new_gd());
    gradient.set_offsets(&stops.iter().map(|stop| stop.offset).collect());
    gradient.set_colors(&colors.collect::<Result<_>>()?);
    texture.set_gradient(&gradient);
    Ok(texture)
}

impl EditorTool for SetParticleGradient {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let node = emitter(&scene, &self.node_path)?;
        if !node.get(MATERIAL).booleanize() {
            return Err(Error::argument("The emitter has no process material.")
                .hint("Call set_particle_material or load_particle_preset first."));
        }
        let (kind, count) = (self.gradient_type.unwrap_or(Ramp::ColorRamp), self.colors.len());
        let texture = ramp(self.colors)?;
        let material = resource_in::<ParticleProcessMaterial>(cx, &scene, &node, MATERIAL)?;
        cx.edit.change_resource(Some(&scene), &material, |material| {
            match kind {
                Ramp::ColorRamp => material.set_color_ramp(&texture),
                Ramp::ColorInitialRamp => material.set_color_initial_ramp(&texture),
            }
            Ok(())
        })?;
        Ok(about(&scene, &node).with("gradient_type", json!(kind)).with("point_count", count))
    }
}

/// Amount, lifetime, spread in degrees, speed upwards, pull upwards, half the width of the source,
/// scale, and the colours over a particle's life.
type Effect = (i32, f32, f32, f32, f32, f32, f32, [&'static str; 3]);

fn effect(preset: Preset) -> Effect {
    match preset {
        Preset::Fire => (120, 1.0, 15.0, 1.5, 1.0, 0.2, 2.0, ["#ffe680", "#ff6a00", "#80100000"]),
        Preset::Smoke => {
            (60, 3.0, 20.0, 0.8, 0.1, 0.2, 4.0, ["#66666699", "#80808066", "#99999900"])
        }
        Preset::Sparks => (80, 0.6, 60.0, 6.0, -9.8, 0.0, 0.5, ["#ffffff", "#ffc040", "#ff600000"]),
        Preset::Rain => {
            (500, 1.5, 2.0, -10.0, -9.8, 5.0, 0.4, ["#a0c0ffb0", "#a0c0ffb0", "#a0c0ff60"])
        }
        Preset::Snow => (300, 5.0, 25.0, -0.8, -0.2, 5.0, 0.7, ["#ffffff", "#ffffff", "#ffffff00"]),
        Preset::Explosion => {
            (150, 0.8, 180.0, 7.0, -2.0, 0.1, 2.5, ["#fff4c0", "#ff5a00", "#30303000"])
        }
        Preset::Magic => (90, 2.0, 180.0, 0.7, 0.4, 0.5, 0.8, ["#80f0ff", "#c060ff", "#ff80e000"]),
    }
}

impl EditorTool for LoadParticlePreset {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let node = emitter(&scene, &self.node_path)?;
        let (amount, lifetime, spread, speed, pull, width, scale, colors) = effect(self.preset);
        let dimension = dimension_of(&node);
        // With no texture, a 2D particle is one pixel, where a 3D one is a tenth of a metre.
        let dot = if node.get("texture").booleanize() { 1.0 } else { PIXELS_A_METRE / 10.0 };
        let (unit, up, dot) = dimension.pick((PIXELS_A_METRE, -1.0, dot), (1.0, 1.0, 1.0));
        let mut material = ParticleProcessMaterial::new_gd();
        let motion = json!({
            "particle_flag_disable_z": dimension == Dimension::TwoD,
            "direction": [0, up * speed.signum(), 0], "spread": spread,
            "gravity": [0, up * pull * unit, 0],
            "initial_velocity_max": speed.abs() * unit,
            "initial_velocity_min": speed.abs() * unit / 2.0,
            "scale_max": scale * dot, "scale_min": scale * dot / 2.0,
            "emission_shape": EmissionShape::Box,
            "emission_box_extents": [width * unit, 0, width * unit],
        });
        fill(&material, motion)?;
        let stops = [0.0, 0.5, 1.0].into_iter().zip(colors);
        let stops = stops.map(|(offset, color)| Stop { offset, color: color.into() });
        material.set_color_ramp(&ramp(stops.collect())?);
        put(cx, &scene, &node, MATERIAL, &material.to_variant())?;
        let is_burst = self.preset == Preset::Explosion;
        let settings = json!({
            "amount": amount, "lifetime": lifetime, "one_shot": is_burst,
            "explosiveness": u8::from(is_burst),
        });
        for (property, value) in given(settings) {
            cx.edit.set(&scene, &node, &property, &value)?;
        }
        make_visible(cx, &scene, &node)?;
        let reply = about(&scene, &node).with("preset", json!(self.preset));
        Ok(merged(reply, report(&node, &["amount", "lifetime", "one_shot"])))
    }
}

fn describe(material: Gd<Object>) -> Json {
    let reply = json!({"type": material.get_class().to_string()});
    let Ok(material) = material.try_cast::<ParticleProcessMaterial>() else { return reply };
    let read = [
        "direction",
        "spread",
        "gravity",
        "initial_velocity_min",
        "initial_velocity_max",
        "scale_min",
        "scale_max",
        "color",
    ];
    let derived = json!({
        "emission_shape": shape_name(&material),
        "has_color_ramp": material.get_color_ramp().is_some(),
        "has_color_initial_ramp": material.get_color_initial_ramp().is_some(),
    });
    merged(merged(reply, report(&material, &read)), derived)
}

impl EditorTool for GetParticleInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let node = emitter(&scene, &self.node_path)?;
        let read = ["amount", "lifetime", "emitting", "one_shot", "explosiveness", "speed_scale"];
        let reply = identify(&scene, &node).with("dimension", json!(dimension_of(&node)));
        let material = node.get(MATERIAL).try_to().ok().map(describe);
        Ok(merged(merged(reply, report(&node, &read)), json!({"material": material})))
    }
}
