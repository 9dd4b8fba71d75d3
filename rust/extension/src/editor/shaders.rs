//! Asks the engine's compiler about shader code, and keeps a shader's tab in step with its file.

use godot::classes::{CodeEdit, ResourceLoader, Shader};
use godot::prelude::*;
pub use godot_mcp_project::shader::{TYPES, declared_type};
use godot_mcp_project::text::TextFile;
use godot_mcp_project::{ResPath, shader};
use godot_mcp_protocol::log::Kind;

use super::scripts::{self, Diagnostic};
use super::{quirks, resources};
use crate::engine::project;
use crate::log;
use crate::value::Property;

pub const EXTENSIONS: &[&str] = &["gdshader", "gdshaderinc"];

pub struct Verdict {
    pub uniforms: Vec<Property>,
    /// The compiler stops at its first error.
    pub error: Option<Diagnostic>,
}

pub fn type_of(shader: &Gd<Shader>) -> &'static str {
    TYPES.get(shader.get_mode().ord() as usize).unwrap_or(&"unknown")
}

/// Compiles `code` as if it were the file at `path`, which relative includes start from.
pub fn compile(code: &str, path: &str) -> Verdict {
    if let Some(message) = shader::type_fault(project(), path, code) {
        return Verdict {
            uniforms: Vec::new(),
            error: Some(Diagnostic { file: None, line: 1, message }),
        };
    }
    let mut shader = Shader::new_gd();
    shader.set_path_cache(path);
    let (uniforms, mut problems) = log::capture(|| {
        shader.set_code(code.trim_start_matches('\u{feff}'));
        shader.get_shader_uniform_list()
    });
    // Other errors count only alone, as when the renderer has no fog shaders.
    problems.retain(|problem| problem.kind != Kind::Warning);
    problems.sort_by_key(|problem| problem.kind != Kind::Shader);
    let error = problems.into_iter().next().map(|problem| Diagnostic {
        file: Some(problem.file).filter(|file| file.starts_with("res://") && file != path),
        line: if problem.kind == Kind::Shader { problem.line } else { 1 },
        message: shader::explained(&problem.message).into(),
    });
    Verdict {
        uniforms: uniforms.iter_shared().map(|entry| Property::new(&entry.to())).collect(),
        error,
    }
}

fn loaded_with_tab(path: &ResPath) -> Option<(Gd<Resource>, Gd<CodeEdit>)> {
    let shader = ResourceLoader::singleton().get_cached_ref(path.as_str())?;
    quirks::shader_tab(&shader).map(|tab| (shader, tab))
}

pub fn has_unsaved_typing(path: &ResPath) -> bool {
    path.has_extension(EXTENSIONS)
        && loaded_with_tab(path).is_some_and(|(_, tab)| scripts::is_modified(&tab))
}

/// Runs `reload` with the file's text in the shader's tab, which would put its own text back.
pub fn reload_with_tab(path: &ResPath, reload: impl FnOnce()) {
    let open = loaded_with_tab(path).filter(|(_, tab)| !scripts::is_modified(tab));
    let shown = open.zip(TextFile::read(path).ok()).map(|((shader, mut tab), file)| {
        tab.set_text(&file.text());
        tab.tag_saved_version();
        shader
    });
    // What is wrong with the code belongs to the call that wrote or uses it.
    log::capture(reload);
    shown.iter().for_each(resources::mark_saved);
}
