//! Meshes, cameras, lights and the environment.

use godot::classes::base_material_3d::Transparency;
use godot::classes::environment::{AmbientSource, BgMode};
use godot::classes::{
    BoxMesh, CapsuleMesh, CylinderMesh, Environment, Mesh, MeshInstance3D, PlaneMesh, PrismMesh,
    QuadMesh, SphereMesh, StandardMaterial3D, TorusMesh,
};
use godot::obj::NewGd;
use godot::prelude::*;
use godot_mcp_protocol::catalog::placing::Child;
use godot_mcp_protocol::catalog::scene_3d::{
    AddCamera, AddLight, AddMesh, Background, Get3dSceneInfo, LightType, MeshType, Projection,
    SetEnvironment,
};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::value::{Shape, Type, Value};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{Spawned, about, argument, choice_name, fill, merged, node_of, report, resource_in};
use crate::editor::{Cx, Scene};
use crate::nodes;
use crate::tools::EditorTool;
use crate::tools::node::adopt;
use crate::tools::view::facing;
use crate::value::Codec;

type Adjust<'a> = Option<&'a mut dyn FnMut(&Gd<Object>) -> Result<()>>;

/// A node with a new mesh, which is adjusted first, since each later change would rebuild it.
fn primitive(kind: MeshType, adjust: Adjust) -> Result<Gd<MeshInstance3D>> {
    fn of<T: NewGd + Inherits<Mesh> + Inherits<Object>>(
        adjust: Adjust,
    ) -> Result<Gd<MeshInstance3D>> {
        let mesh = T::new_gd();
        adjust.map(|adjust| adjust(&mesh.clone().upcast())).transpose()?;
        let mut instance = MeshInstance3D::new_alloc();
        instance.set_mesh(&mesh);
        Ok(instance)
    }
    match kind {
        MeshType::Box => of::<BoxMesh>(adjust),
        MeshType::Sphere => of::<SphereMesh>(adjust),
        MeshType::Cylinder => of::<CylinderMesh>(adjust),
        MeshType::Plane => of::<PlaneMesh>(adjust),
        MeshType::Capsule => of::<CapsuleMesh>(adjust),
        MeshType::Torus => of::<TorusMesh>(adjust),
        MeshType::Quad => of::<QuadMesh>(adjust),
        MeshType::Prism => of::<PrismMesh>(adjust),
    }
}

fn paint(color: &Json) -> Result<Gd<StandardMaterial3D>> {
    let color = argument("material_color", color, Color::WHITE)?;
    let mut paint = StandardMaterial3D::new_gd();
    paint.set_albedo(color);
    if color.a < 1.0 {
        paint.set_transparency(Transparency::ALPHA);
    }
    Ok(paint)
}

impl EditorTool for AddMesh {
    const IS_BULK: bool = true;

    async fn run(self, cx: &mut Cx) -> Result<Json> {
        if self.material.is_some() && self.material_color.is_some() {
            return Err(Error::argument("Both material and material_color are given.")
                .hint("Pass one of them."));
        }
        let kind = self.mesh_type.unwrap_or(MeshType::Box);
        let vector = |name, json: &Option<Json>, initial: f64| {
            let Some(json) = json else { return Ok(None) };
            let (declared, guide) =
                (Type::Math(Shape::Vector3), Value::Math(Shape::Vector3, vec![initial; 3]));
            let decoded = Codec::default().decode_guided(json, &declared, &Variant::nil(), &guide);
            decoded.map(|vector| Some(vector.to::<Vector3>())).map_err(|error| error.within(name))
        };
        let position = vector("position", &self.position, 0.0)?;
        let rotation = vector("rotation", &self.rotation, 0.0)?;
        let scale = vector("scale", &self.scale, 1.0)?;
        let paint = self.material_color.as_ref().map(paint).transpose()?;
        let scene = cx.scene().await?;
        let parent = cx.edit.parent_at(&scene, &self.child.parent_path)?;

        let codec = Codec::default();
        let (mut set, mut unknown) = (json!({}), Vec::new());
        let mut adjust = |mesh: &Gd<Object>| {
            for (name, value) in &self.mesh_properties {
                match codec.slot(mesh, name) {
                    Err(error) if error.code == Code::PropertyNotFound => {
                        unknown.push(name.as_str());
                        cx.edit.remark("warnings", error.to_string());
                    }
                    slot => {
                        let written = slot.and_then(|slot| {
                            slot.write(&slot.decode(value)?).map(|()| codec.brief(&slot.get()))
                        });
                        set[name] = written.map_err(|error| error.within(name))?;
                    }
                }
            }
            Ok(())
        };
        let adjust: Adjust = if self.mesh_properties.is_empty() { None } else { Some(&mut adjust) };

        // Set up outside the tree, where the editor hears of none of it: levels have thousands.
        let mut instance = primitive(kind, adjust)?;
        position.into_iter().for_each(|position| instance.set_position(position));
        rotation.into_iter().for_each(|degrees| instance.set_rotation_degrees(degrees));
        scale.into_iter().for_each(|scale| instance.set_scale(scale));
        paint.iter().for_each(|paint| instance.set_material_override(paint));
        let node =
            adopt(cx, &scene, &parent, instance.upcast(), "MeshInstance3D", self.child.node_name)?;
        cx.edit.vouch_for_last();
        if let Some(material) = &self.material {
            cx.edit.set(&scene, &node, "material_override", &material.as_str().into())?;
        }
        if !cx.is_reply_shown {
            return Ok(json!({}));
        }
        let new = Spawned { scene, node };
        let material = self.material.or(self.material_color.map(|_| "StandardMaterial3D".into()));
        let reply = new.reply(json!({"mesh_type": kind}), &[]).with("mesh_properties", set);
        Ok(reply.with("unknown_properties", unknown).with("material", material))
    }
}

impl EditorTool for AddCamera {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let projection = self.projection.unwrap_or(Projection::Perspective);
        let properties = json!({
            "projection": projection as i32, "fov": self.fov, "size": self.size, "near": self.near,
            "far": self.far, "current": self.current, "position": self.position,
            "rotation_degrees": self.rotation,
        });
        let new = Spawned::new(cx, self.child, "Camera3D", properties).await?;
        if let Some(target) = &self.look_at {
            let mut camera = new.node.clone().cast::<Node3D>();
            let target = argument("look_at", target, Vector3::ZERO)?;
            let basis = facing(target - camera.get_global_position())?;
            camera.set_global_basis(basis);
        }
        let extent = if projection == Projection::Orthogonal { "size" } else { "fov" };
        Ok(new.reply(json!({"projection": projection}), &[extent]))
    }
}

impl EditorTool for AddLight {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let kind = self.light_type.unwrap_or(LightType::Directional);
        let properties = json!({
            "light_color": self.color, "light_energy": self.energy,
            "shadow_enabled": self.cast_shadow, "position": self.position,
            "rotation_degrees": self.rotation,
        });
        let new = Spawned::new(cx, self.child, &format!("{kind:?}Light3D"), properties).await?;
        Ok(new.reply(json!({"light_type": kind}), &[]))
    }
}

impl EditorTool for SetEnvironment {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        const CLASS: &str = "WorldEnvironment";
        let scene = cx.scene().await?;
        let found = match &self.node_path {
            Some(path) => Some(node_of(&scene, path, &[CLASS, "Camera3D"])?),
            None => nodes::of_class(&scene.root, CLASS).into_iter().next(),
        };
        let child = Child { parent_path: String::new(), node_name: self.node_name };
        let node = match found.clone() {
            Some(node) => node,
            None => Spawned::new(cx, child, CLASS, Json::Null).await?.node,
        };
        let environment = resource_in::<Environment>(cx, &scene, &node, "environment")?;
        cx.edit.change_resource(Some(&scene), &environment, |environment| {
            // Under the engine's defaults, these two colours would have no effect.
            if self.background_color.is_some()
                && environment.get_background() == BgMode::CLEAR_COLOR
            {
                environment.set_background(BgMode::COLOR);
            }
            if self.ambient_light_color.is_some()
                && environment.get_ambient_source() == AmbientSource::BG
            {
                environment.set_ambient_source(AmbientSource::COLOR);
            }
            let needs_sky =
                self.background_mode == Some(Background::Sky) && environment.get_sky().is_none();
            let sky = json!({"class": "Sky", "sky_material": {"class": "ProceduralSkyMaterial"}});
            let properties = json!({
                "background_mode": self.background_mode.map(|mode| mode as i32),
                "sky": needs_sky.then_some(sky),
                "background_color": self.background_color,
                "background_energy_multiplier": self.background_energy,
                "ambient_light_color": self.ambient_light_color,
                "ambient_light_energy": self.ambient_light_energy,
                "fog_enabled": self.fog_enabled, "fog_density": self.fog_density,
                "tonemap_mode": self.tonemap_mode.map(|mode| mode as i32),
            });
            fill(environment, properties)
        })?;
        let mode = choice_name::<Background>(environment.get_background().ord());
        Ok(merged(
            about(&scene, &node),
            json!({"created": found.is_none(), "background_mode": mode}),
        ))
    }
}

fn describe(scene: &Scene, node: &Gd<Node>) -> Json {
    let placed = report(node, &["position", "rotation=rotation_degrees", "scale", "visible"]);
    let details = if node.is_class("MeshInstance3D") {
        let mesh = node.get("mesh").try_to::<Gd<Object>>().ok();
        json!({"mesh": mesh.map(|mesh| mesh.get_class().to_string())})
    } else if node.is_class("Camera3D") {
        let projection = choice_name::<Projection>(node.get("projection").to());
        report(node, &["fov", "current"]).with("projection", projection)
    } else if node.is_class("Light3D") {
        report(node, &["light_color", "light_energy", "shadow_enabled"])
    } else if node.is_class("GridMap") {
        let has_library = node.get("mesh_library").booleanize();
        merged(report(node, &["cell_size"]), json!({"has_mesh_library": has_library}))
    } else {
        Json::Null
    };
    merged(merged(scene.summary(node), placed), details)
}

impl EditorTool for Get3dSceneInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let (mut found, mut waiting) = (Vec::new(), vec![(scene.node(&self.node_path)?, 0)]);
        while let Some((node, depth)) = waiting.pop() {
            let is_spatial = node.is_class("Node3D");
            if is_spatial && depth > self.depth.unwrap_or(64) {
                continue;
            }
            let children = (0..node.get_child_count()).rev().filter_map(|at| node.get_child(at));
            waiting.extend(children.map(|child| (child, depth + u32::from(is_spatial))));
            found.extend(is_spatial.then_some(node));
        }
        let described = found.iter().map(|node| describe(&scene, node));
        let list = page(["nodes", "node_count_3d"], described, self.max_results, self.offset);
        Ok(merged(json!({"scene_name": scene.root.get_name().to_string()}), list))
    }
}
