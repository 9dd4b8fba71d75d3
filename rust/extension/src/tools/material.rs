//! Shader materials on nodes.

use godot::classes::{Material, MeshInstance3D, Shader, ShaderMaterial};
use godot::prelude::*;
use godot_mcp_protocol::catalog::shader::{AssignMaterial, GetShaderInfo, SetShaderParam};
use godot_mcp_protocol::limits::DEFAULT_REPLY_BYTES;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::value::Type;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::resource::{load_as, new_file, save_new};
use super::shader::{current_code, material_for, uniforms};
use super::{EditorTool, either};
use crate::editor::{Cx, Scene, shaders};
use crate::value::{Codec, Property};

/// The property path through which `node` takes a material of one shader type.
fn place_for(node: &Gd<Node>, shader_type: &str, surface: u16) -> Option<String> {
    let is = |class: &str| node.is_class(class);
    Some(match shader_type {
        "spatial" if is("MeshInstance3D") => format!("surface_material_override/{surface}"),
        "spatial" if is("GeometryInstance3D") => "material_override".into(),
        "canvas_item" if is("CanvasItem") => "material".into(),
        "fog" if is("FogVolume") => "material".into(),
        "particles" if is("GPUParticles2D") || is("GPUParticles3D") => "process_material".into(),
        "sky" if is("WorldEnvironment") => "environment:sky:sky_material".into(),
        _ => return None,
    })
}

fn shader_type(material: &Gd<Material>) -> &'static str {
    match material.get_class().to_string().as_str() {
        "CanvasItemMaterial" => "canvas_item",
        "ParticleProcessMaterial" => "particles",
        "FogMaterial" => "fog",
        class if class.ends_with("SkyMaterial") => "sky",
        _ => material.get("shader").try_to().map_or("spatial", |shader| shaders::type_of(&shader)),
    }
}

/// The shader material that `node` shows, and the property path to it.
fn find(scene: &Scene, node: &Gd<Node>, surface: u16) -> Result<(String, Gd<ShaderMaterial>)> {
    let own = shaders::TYPES.into_iter().filter_map(|kind| place_for(node, kind, surface));
    let of_mesh = ["mesh:material".into(), format!("mesh:surface_{surface}/material")];
    let held = |path: String| {
        let value = scene.codec().slot(&node.clone().upcast(), &path).ok()?.get();
        Some((path, value.try_to().ok()?))
    };
    ["material_override".into()].into_iter().chain(own).chain(of_mesh).find_map(held).ok_or_else(
        || {
            Error::new(Code::NotFound, format!("'{}' has no ShaderMaterial.", scene.path_of(node)))
                .hint("assign_material gives it one.")
        },
    )
}

fn check_surface(node: &Gd<Node>, surface: u16) -> Result<()> {
    let count = node
        .clone()
        .try_cast::<MeshInstance3D>()
        .map_or(1, |mesh| mesh.get_surface_override_material_count());
    if i32::from(surface) < count {
        return Ok(());
    }
    Err(Error::argument(format!(
        "'{}' has {count} surfaces, and so no surface {surface}.",
        node.get_name()
    ))
    .hint("Give it a mesh, or lower surface_index."))
}

impl EditorTool for AssignMaterial {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let node = scene.node(&self.node_path)?;
        let is_new = self.shader_path.is_some();
        let source =
            either(["shader_path", "material_path"], self.shader_path, self.material_path)?;
        let mut material: Gd<Material> =
            if is_new { material_for(&load_as(&source)?).upcast() } else { load_as(&source)? };
        let kind = shader_type(&material);
        let place = place_for(&node, kind, self.surface_index).ok_or_else(|| {
            let fitting =
                shaders::TYPES.into_iter().filter(|kind| place_for(&node, kind, 0).is_some());
            Error::argument(format!("A {} cannot show a {kind} material.", node.get_class()))
                .suggest("", fitting)
                .or_hint("Choose a node that draws something.")
        })?;
        check_surface(&node, self.surface_index)?;
        if let Some(path) = self.save_material_path.filter(|path| !path.is_empty()) {
            material = save_new(cx, material, &new_file(&path, false)?)?;
        }
        let file = material.get_path().to_string();
        let shader = material
            .get("shader")
            .try_to::<Gd<Shader>>()
            .ok()
            .map(|shader| shader.get_path().to_string());
        let value = if file.is_empty() {
            json!({"class": "ShaderMaterial", "shader": shader})
        } else {
            json!(file)
        };
        cx.edit.set(&scene, &node, &place, &value)?;
        if place != "material_override" && node.get("material_override").booleanize() {
            cx.edit.remark("warnings", "The node's material_override hides this material.");
        }
        let reply = json!({"node_path": scene.path_of(&node), "surface_index": self.surface_index});
        Ok(reply.with("shader_path", shader).with("material_path", file))
    }
}

impl EditorTool for SetShaderParam {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        if self.param_value.is_null() {
            return Err(Error::argument("param_value is null.")
                .hint("To reset a uniform, give set_node_property null for material:shader_parameter/NAME."));
        }
        let scene = cx.scene().await?;
        let node = scene.node(&self.node_path)?;
        let (place, found) = find(&scene, &node, self.surface_index)?;
        let material = cx.edit.own_resource(&scene, &node, &place)?.unwrap_or(found);
        let (object, name) =
            (material.clone().upcast(), self.param_name.trim_start_matches("shader_parameter/"));
        let slot =
            Codec::default().slot(&object, &format!("shader_parameter/{name}")).map_err(|_| {
                let properties = Property::all(&object);
                Error::new(
                    Code::PropertyNotFound,
                    format!("The shader has no uniform '{name:.80}'."),
                )
                .suggest(
                    name,
                    properties.iter().filter_map(|p| p.name.strip_prefix("shader_parameter/")),
                )
                .or_hint("validate_shader lists them, or says why it does not compile.")
            })?;
        let value = match (self.param_value.as_array().map(Vec::as_slice), &slot.declared) {
            (Some([only]), Type::Float | Type::Int) => slot.decode(only)?,
            _ => slot.decode(&self.param_value)?,
        };
        let codec = scene.codec();
        let old = codec.brief(&slot.get());
        cx.edit.change_resource(Some(&scene), &material, |_| slot.write(&value))?;
        Ok(
            json!({"node_path": scene.path_of(&node), "param_name": name, "old_value": old, "new_value": codec.brief(&slot.get())}),
        )
    }
}

impl EditorTool for GetShaderInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let material: Option<Gd<ShaderMaterial>> = match (&self.material_path, &self.node_path) {
            (Some(path), _) => Some(load_as(path)?),
            (_, Some(path)) => {
                let scene = cx.view().await?;
                Some(find(&scene, &scene.node(path)?, self.surface_index)?.1)
            }
            _ => None,
        };
        let named = self.shader_path.map(|path| load_as::<Shader>(&path)).transpose()?;
        let shader = named.or_else(|| material.as_ref()?.get_shader()).ok_or_else(|| {
            Error::argument("There is no shader.")
                .hint("Pass shader_path, or a material_path or node_path that has one.")
        })?;
        let path = shader.get_path().to_string();
        let code =
            if shader.is_built_in() { shader.get_code().to_string() } else { current_code(&path)? };
        let verdict = shaders::compile(&code, &path);
        let shown = &code[..code.floor_char_boundary(DEFAULT_REPLY_BYTES / 2)];
        let reply = json!({"shader_path": path, "shader_type": shaders::type_of(&shader), "code": shown, "uniforms": uniforms(&verdict)})
            .with("note", (shown.len() < code.len()).then_some("The code is cut; read_file has the rest."))
            .with("issues", verdict.error.iter().map(ToString::to_string).collect::<Json>());
        let Some(material) = material else { return Ok(reply) };
        let value = |uniform: &Property| {
            (
                uniform.name.clone(),
                Codec::default().brief(&material.get_shader_parameter(&uniform.name)),
            )
        };
        let values: Fields = verdict.uniforms.iter().map(value).collect();
        Ok(reply
            .with("material_path", material.get_path().to_string())
            .with("param_values", values))
    }
}
