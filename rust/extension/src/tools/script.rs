//! Writes, patches, attaches and checks scripts.

use godot_mcp_project::text::{TextFile, line_count};
use godot_mcp_project::{ResPath, gdscript};
use godot_mcp_protocol::catalog::script::{
    AttachScript, CreateScript, EditScript, PatchScript, ReloadScripts, ValidateSyntax,
};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Error, Json, Result, json};

use super::EditorTool;
use super::project::in_style_of;
use crate::classes;
use crate::editor::scripts::{self, Diagnostic};
use crate::editor::{Cx, files};
use crate::engine::project;
use crate::value::resolve_uid;

fn writable_script(path: &str) -> Result<ResPath> {
    project().writable(&resolve_uid(path)?)?.expect("a GDScript file", &["gd"])
}

fn with_diagnostics(reply: Json, path: &ResPath) -> Json {
    reply.with(
        "diagnostics",
        scripts::diagnostics(path).iter().map(Diagnostic::to_json).collect::<Json>(),
    )
}

/// Writes a script, and adds the compiler's verdict to `reply`.
pub(super) fn write_script(
    cx: &mut Cx,
    path: &ResPath,
    contents: String,
    mut reply: Json,
) -> Result<Json> {
    reply["line_count"] = line_count(&contents).into();
    cx.edit.write_file(path, contents)?;
    reply["valid"] = scripts::diagnostics(path).is_empty().into();
    Ok(with_diagnostics(reply, path))
}

fn stub(base: &str, class_name: Option<&str>) -> Result<String> {
    if !base.starts_with("res://") && !classes::extends(base, "Object") {
        return Err(classes::unknown(base, "Object"));
    }
    gdscript::stub(base, class_name.filter(|name| !name.is_empty()))
}

impl EditorTool for CreateScript {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = writable_script(&self.script_path)?.vacant(self.overwrite)?;
        let source = match self.content.filter(|content| !content.is_empty()) {
            Some(content) => gdscript::with_head(
                &content,
                self.extends_type.as_deref(),
                self.class_name_str.as_deref(),
            )?,
            None => stub(
                self.extends_type.as_deref().unwrap_or("Node"),
                self.class_name_str.as_deref(),
            )?,
        };
        write_script(cx, &path, in_style_of(&path, &source), json!({"script_path": path.as_str()}))
    }
}

/// Replaces an existing script's contents with what `change` makes of them.
fn rewrite(
    cx: &mut Cx,
    path: &str,
    change: impl FnOnce(&ResPath, TextFile) -> Result<String>,
) -> Result<Json> {
    let path = project().writable(&resolve_uid(path)?)?;
    let path = project().existing(path.as_str())?.expect("a script", &["gd", "cs"])?;
    let contents = change(&path, TextFile::read(&path)?)?;
    let reply = json!({"script_path": path.as_str()});
    if path.has_extension(&["gd"]) {
        return write_script(cx, &path, contents, reply);
    }
    let reply = reply.with("line_count", line_count(&contents));
    cx.edit.write_file(&path, contents).map(|()| reply)
}

impl EditorTool for EditScript {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        rewrite(cx, &self.script_path, |_, file| match (self.start_line, self.end_line) {
            (None, None) => Ok(file.replaced(&self.content)),
            (Some(first), Some(last)) => file.with_lines(first, last, &self.content),
            _ => Err(Error::argument("start_line and end_line go together.")
                .hint("Pass both, or neither for the whole file.")),
        })
    }
}

impl EditorTool for PatchScript {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        rewrite(cx, &self.script_path, |path, file| {
            gdscript::patch::apply(file, &self.edits, path.has_extension(&["gd"]))
        })
    }
}

impl EditorTool for AttachScript {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let node = scene.node(&self.node_path)?;
        let path = project().resolve(&resolve_uid(&self.script_path)?)?;
        let is_new = !path.exists();
        if is_new {
            let base = self.extends_type.unwrap_or_else(|| node.get_class().to_string());
            cx.edit.write_file(&writable_script(&self.script_path)?, stub(&base, None)?)?;
        }
        cx.edit.set(&scene, &node, "script", &(&path).into())?;
        let reply = json!({"node_path": scene.path_of(&node), "script_path": path.as_str(), "created_file": is_new});
        Ok(with_diagnostics(reply, &path))
    }
}

impl EditorTool for ValidateSyntax {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let typed = self.script_path.as_deref().map(resolve_uid).transpose()?;
        let source = match (self.source_code, &typed) {
            (Some(source), _) => source,
            (None, Some(path)) => TextFile::read(&project().readable(path)?)?.text(),
            (None, None) => {
                return Err(Error::argument("There is nothing to check.")
                    .hint("Pass source_code or script_path."));
            }
        };
        // Code that names an existing class is taken for a new version of that class's file.
        let path = typed.or_else(|| classes::script_path(&gdscript::class_name(&source)?));
        let path = project()
            .resolve(path.as_deref().unwrap_or("res://unsaved.gd"))?
            .expect("a GDScript file", &["gd"])?;
        match &scripts::check(&source, &path)[..] {
            [] => Ok(json!({"valid": true, "line_count": line_count(&source)})),
            diagnostics => Err(Diagnostic::error(diagnostics)),
        }
    }
}

impl EditorTool for ReloadScripts {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        files::rescan().await;
        let typed_in = scripts::unsaved();
        let mut reloaded = scripts::open();
        reloaded.retain(|path| !typed_in.contains(path) && !path.contains("::"));
        let open = reloaded.iter().filter_map(|path| project().resolve(path).ok());
        open.chain(scripts::known()).for_each(|path| scripts::refresh_if_stale(&path));
        crate::editor::tabs::all()
            .iter()
            .flat_map(|scene| crate::nodes::subtree(&scene.root))
            .for_each(|node| scripts::refresh_scripts_of(&node));
        Ok(json!({"count": reloaded.len(), "reloaded": reloaded}).with("kept_unsaved", typed_in))
    }
}
