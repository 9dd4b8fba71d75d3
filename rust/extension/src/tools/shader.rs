//! Writes and checks shader code.

use godot::classes::{Shader, ShaderMaterial};
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::catalog::shader::{CreateShader, EditShader, ShaderKind, ValidateShader};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Error, Json, Result, json};

use super::EditorTool;
use super::project::in_style_of;
use super::resource::{load_as, new_file, save_new};
use crate::editor::Cx;
use crate::editor::shaders::{self, Verdict};
use crate::engine::project;
use crate::value::resolve_uid;

/// Adds `valid`, and the error both as a sentence and in parts.
pub(super) fn with_verdict(mut reply: Json, Verdict { error, .. }: &Verdict) -> Json {
    reply["valid"] = error.is_none().into();
    reply
        .with("issues", error.iter().map(ToString::to_string).collect::<Json>())
        .with("diagnostics", error.iter().map(|error| error.to_json()).collect::<Json>())
}

pub(super) fn uniforms(verdict: &Verdict) -> Json {
    verdict
        .uniforms
        .iter()
        .map(|uniform| json!({"name": uniform.name, "type": uniform.declared().to_string()}))
        .collect()
}

pub(super) fn material_for(shader: &Gd<Shader>) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(shader);
    material
}

fn write(cx: &mut Cx, path: &ResPath, code: &str) -> Result<Json> {
    cx.edit.write_file(path, in_style_of(path, code))?;
    let reply = json!({"shader_path": path.as_str(), "code_length": code.chars().count()});
    // An include means something only within a shader.
    let is_whole = path.has_extension(&["gdshader"]);
    Ok(if is_whole { with_verdict(reply, &shaders::compile(code, path.as_str())) } else { reply })
}

impl EditorTool for CreateShader {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = project()
            .writable(&self.shader_path)?
            .expect("a shader", &["gdshader"])?
            .vacant(self.overwrite)?;
        let material = self.material_path.filter(|path| !path.is_empty());
        let material = material.map(|path| new_file(&path, self.overwrite)).transpose()?;
        let kind = self.shader_type.unwrap_or(ShaderKind::Spatial);
        let entry = match kind {
            ShaderKind::Spatial | ShaderKind::CanvasItem => "fragment",
            ShaderKind::Particles => "process",
            ShaderKind::Sky => "sky",
            ShaderKind::Fog => "fog",
        };
        let code = self
            .code
            .filter(|code| !code.trim().is_empty())
            .unwrap_or(format!("void {entry}() {{\n}}\n"));
        let declared = shaders::declared_type(project(), path.as_str(), &code);
        let (declared, code) = match (declared, shaders::TYPES[kind as usize]) {
            (Some(declared), _) => (declared, code),
            (None, asked) => (asked.to_owned(), format!("shader_type {asked};\n\n{code}")),
        };
        let reply = write(cx, &path, &code)?.with("shader_type", declared);
        if let Some(material) = &material {
            save_new(cx, material_for(&load_as(path.as_str())?), material)?;
        }
        Ok(reply.with("material_path", material.as_ref()))
    }
}

impl EditorTool for EditShader {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = project().existing(&resolve_uid(&self.shader_path)?)?;
        let path = project().writable(path.as_str())?.expect("shader code", shaders::EXTENSIONS)?;
        let mut code = if self.append { TextFile::read(&path)?.text() } else { String::new() };
        if !code.is_empty() && !code.ends_with('\n') {
            code.push('\n');
        }
        write(cx, &path, &(code + &self.code))
    }
}

/// The code that a shader's file holds now, or that its graph comes to.
pub(super) fn current_code(path: &str) -> Result<String> {
    if path.to_lowercase().ends_with(".gdshader") {
        return TextFile::read(&project().readable(path)?).map(|file| file.text());
    }
    Ok(load_as::<Shader>(path)?.get_code().to_string())
}

impl EditorTool for ValidateShader {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let path = self.shader_path.filter(|path| !path.is_empty());
        let path = path.map(|path| project().resolve(&resolve_uid(&path)?)).transpose()?;
        let code = match (self.code, &path) {
            (Some(code), _) => code,
            (None, Some(path)) => current_code(path.as_str())?,
            (None, None) => {
                return Err(
                    Error::argument("There is nothing to check.").hint("Pass code or shader_path.")
                );
            }
        };
        let place = path.as_ref().map_or("res://unsaved.gdshader", ResPath::as_str);
        let verdict = shaders::compile(&code, place);
        let declared = shaders::declared_type(project(), place, &code).unwrap_or_default();
        let reply = json!({
                    "declared_type": declared,
                    "detected_type": shaders::TYPES.into_iter().find(|known| *known == declared),
                    "uniforms": uniforms(&verdict),
                    "uniform_count": verdict.uniforms.len(),
                    "code_length": code.chars().count(),
                    "issues": [],
        });
        Ok(with_verdict(reply, &verdict))
    }
}
