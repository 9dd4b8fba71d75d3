//! The editor's state, settings and selection.

use godot::classes::{DisplayServer, Engine};
use godot::prelude::*;
use godot_mcp_protocol::catalog::editor::{
    FocusEditor, GetEditorState, GetEditorVersion, GetStatus, OpenEditorSettings,
    SelectNodeInEditor,
};
use godot_mcp_protocol::catalog::runtime::NavigateToNode;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, VERSION, json};

use super::EditorTool;
use super::project::settings_reply;
use crate::bridge::games::{self, games};
use crate::bridge::{Client, switches};
use crate::editor::{Cx, backups, interface, outside, scripts, tabs};
use crate::engine::{self, field, text};
use crate::value::{Codec, Property};

impl EditorTool for GetStatus {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let running = games::running();
        let halt = games().iter().find_map(|game| game.halt.clone());
        let game = json!({"running": interface().is_playing_scene() || !running.is_empty()})
            .with("scene", interface().get_playing_scene().to_string())
            .with("pid", running.first().copied())
            .with("pids", (running.len() > 1).then_some(running))
            .with("break", halt.map(|halt| games::halted(&halt).message));
        let unsaved: Vec<String> = tabs::unsaved()
            .iter()
            .map(|scene| scene.name().to_owned())
            .chain(scripts::unsaved())
            .collect();
        let status = json!({
            "godot_version": engine::version_text(),
            "plugin_version": VERSION,
            "project_name": engine::setting_text("application/config/name"),
            "project_path": engine::project_path(),
            "clients": Client::connected().iter().map(|client| client.name()).collect::<Json>(),
            "game": game,
            "unsaved": unsaved,
        });
        let files = tabs::unsaved().into_iter().filter_map(|scene| tabs::file_of(&scene).ok());
        let conflicts = outside::contested()
            .into_iter()
            .chain(files.filter(tabs::has_changed_outside))
            .map(|file| format!("{file} changed on disk, and has unsaved edits in the editor."));
        let lost = backups::recoverable().into_iter().map(|(id, lost)| {
            format!("An earlier run of the editor left unsaved edits of {}. restore_backup with id {id} brings them back.", lost.path)
        });
        Ok(switches::add_to(status)
            .with("problems", conflicts.chain(lost).collect::<Json>())
            .with("current_scene", cx.scene_path().ok())
            .with("headless", engine::is_headless()))
    }
}

impl EditorTool for GetEditorVersion {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let info = Engine::singleton().get_version_info();
        let built = godot::classes::Time::singleton()
            .get_date_dict_from_unix_time(field(&info, "timestamp"));
        let number = |key| field::<i64>(&info, key);
        let version = json!({
            "major": number("major"), "minor": number("minor"), "patch": number("patch"),
            "string": text(&info, "string"), "build": text(&info, "build"), "status": text(&info, "status"),
        });
        // Builds made outside the engine's repository carry no date.
        Ok(version.with("year", (number("timestamp") > 0).then(|| field::<i64>(&built, "year"))))
    }
}

impl EditorTool for GetEditorState {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let active = tabs::active();
        let selection = tabs::selected();
        let selected = active
            .iter()
            .flat_map(|scene| selection.iter_shared().map(|node| scene.summary(&node)));
        Ok(json!({
            "active_scene": active.as_ref().map_or("", |scene| &scene.path),
            "open_scenes": tabs::all().iter().map(|scene| &*scene.path).collect::<Json>(),
            "selected_nodes": Budget::new(None).take(selected),
            "has_open_scene": active.is_some(),
            "plugin_version": VERSION,
            "godot_version": engine::version_text(),
        }))
    }
}

impl EditorTool for OpenEditorSettings {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        const SECRETS: [&str; 5] = ["_pass", "password", "token", "secret", "api_key"];
        let settings = interface().get_editor_settings().expect("the editor has settings");
        let all = Property::all(&settings.clone().upcast());
        let names = all.iter().map(|property| property.name.as_str());
        let names: Vec<&str> =
            names.filter(|name| name.contains('/') && name.starts_with(&self.prefix)).collect();
        Ok(settings_reply(&names, |name| {
            let value = settings.get_setting(name);
            let is_secret = value.get_type() == VariantType::STRING
                && SECRETS.iter().any(|word| name.to_lowercase().contains(word));
            if is_secret { "<hidden>".into() } else { Codec::default().brief(&value) }
        }))
    }
}

impl EditorTool for SelectNodeInEditor {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let paths = std::iter::once(&self.node_path).chain(&self.additional_paths);
        let nodes: Vec<Gd<Node>> = paths.map(|path| scene.node(path)).collect::<Result<_>>()?;
        let mut selection = interface().get_selection().expect("the editor has a selection");
        selection.clear();
        nodes.iter().for_each(|node| selection.add_node(node));
        Ok(json!({"selected": nodes.iter().map(|node| scene.path_of(node)).collect::<Json>()}))
    }
}

impl EditorTool for NavigateToNode {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let select = SelectNodeInEditor { node_path: self.node_path, additional_paths: Vec::new() };
        Ok(json!({"selected": select.run(cx).await?["selected"][0]}))
    }
}

pub(super) fn require_display() -> Result<()> {
    if engine::is_headless() {
        return Err(Error::new(
            Code::NoDisplay,
            "The editor is headless, so it has no window and draws nothing.",
        )
        .hint("Start it with a display; on a server, under xvfb-run."));
    }
    Ok(())
}

impl EditorTool for FocusEditor {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        DisplayServer::singleton().window_move_to_foreground();
        Ok(json!({}).with(
            "note",
            engine::is_headless().then_some("The editor is headless, so it has no window."),
        ))
    }
}
