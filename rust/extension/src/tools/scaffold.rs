//! Writes a working part of a game, with the input actions that it needs.

use godot::classes::ProjectSettings;
use godot::global::var_to_str;
use godot::obj::Singleton;
use godot_mcp_project::config::Config;
use godot_mcp_project::text::TextFile;
use godot_mcp_project::{ResPath, scaffold};
use godot_mcp_protocol::catalog::input::Binding;
use godot_mcp_protocol::catalog::resource::{AutoloadAction, SetAutoload};
use godot_mcp_protocol::catalog::scaffold::Scaffold;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::input_map::action_with;
use crate::classes;
use crate::editor::scripts::{self, Diagnostic};
use crate::editor::{Cx, files, settings};
use crate::engine::{project, setting_text};
use crate::value::resolve_uid;

impl EditorTool for Scaffold {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let part = scaffold::plan(project(), &self.template, self.options, classes::script_path)?;
        for (path, text) in &part.files {
            write(cx, path, text)?;
        }
        let added = add_actions(cx, part.actions)?;
        if let Some((name, path)) = &part.autoload {
            add_autoload(cx, name, path).await?;
        }
        Ok(json!({})
            .with("files", part.files.iter().map(|(path, _)| path).collect::<Json>())
            .with("reused", part.reused.iter().collect::<Json>())
            .with("added_actions", added)
            .with("autoload", part.autoload.map(|(name, _)| name))
            .with("options", part.options)
            .with("use", part.usage))
    }
}

fn write(cx: &mut Cx, path: &ResPath, text: &str) -> Result<()> {
    if !files::is_indexed(path) {
        return Err(Error::new(Code::InvalidPath, format!("The editor would not see {path}."))
            .hint("Choose a folder that is not hidden and has no .gdignore."));
    }
    cx.edit.write_file(path, text)?;
    match &scripts::diagnostics(path)[..] {
        [] => Ok(()),
        diagnostics => Err(Diagnostic::error(diagnostics)
            .within(format!("{path} does not compile in this project, so nothing was made"))
            .hint("Rename the class or autoload that it clashes with.")),
    }
}

/// Those that the project lacks, in one write, since the editor saves its settings after each.
fn add_actions<'a>(cx: &mut Cx, mut actions: Vec<(&'a str, &[Json])>) -> Result<Vec<&'a str>> {
    actions.retain(|(name, _)| !ProjectSettings::singleton().has_setting(&format!("input/{name}")));
    if actions.is_empty() {
        return Ok(Vec::new());
    }
    let file = settings::file();
    let mut text = TextFile::read(file)?.raw().to_owned();
    for (name, bindings) in &actions {
        let bindings: Vec<Binding> = serde_json::from_value(json!(bindings)).expect("it is tested");
        let value = var_to_str(&action_with(&bindings)?).to_string();
        text =
            Config::parse(&text).map_err(|error| error.within(file))?.with("input", name, &value);
    }
    cx.edit.write_file(file, text)?;
    Ok(actions.into_iter().map(|(name, _)| name).collect())
}

async fn add_autoload(cx: &mut Cx, name: &str, path: &ResPath) -> Result<()> {
    let present = setting_text(&format!("autoload/{name}"));
    if resolve_uid(present.trim_start_matches('*')).is_ok_and(|present| present == path.as_str()) {
        return Ok(());
    }
    let (name, path) = (name.to_owned(), Some(path.to_string()));
    let added = SetAutoload { name, action: AutoloadAction::Add, path }.run(cx).await;
    added.map(drop).map_err(|error| error.hint("Use the one that has this name, or remove it."))
}
