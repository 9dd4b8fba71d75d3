//! The node or file that a call was about, and the way there.

use std::fmt;

use godot::classes::Script;
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Json, Object, Result};
use serde::{Deserialize, Serialize};

use crate::bridge::journal::Record;
use crate::dispatch::Work;
use crate::editor::{interface, resources, shaders, tabs};
use crate::engine::project;
use crate::value::load_resource;

/// The fields of replies and arguments that name one, the most telling first.
const NODES: [&str; 5] = ["new_path", "node_path", "player_path", "path", "parent_path"];
const FILES: [&str; 10] = [
    "new_path",
    "script_path",
    "shader_path",
    "resource_path",
    "scene_path",
    "theme_path",
    "tileset_path",
    "material_path",
    "file_path",
    "path",
];

#[derive(Serialize, Deserialize)]
pub struct Place {
    /// With a node, its scene. `None` is then the active tab.
    file: Option<String>,
    node: Option<String>,
}

impl Place {
    /// The reply knows best, since it has the name that a new node or file was given.
    pub fn of(record: &Record) -> Self {
        let reply = record.end.get().and_then(|end| end.outcome.as_ref().ok());
        let reply: Object =
            reply.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let find = |keys: &[&str], fits: fn(&str) -> bool| {
            let texts = [&reply, &record.args]
                .into_iter()
                .flat_map(|fields| keys.iter().filter_map(|key| fields.get(*key)?.as_str()));
            texts.filter(|text| !text.is_empty()).find(|text| fits(text)).map(String::from)
        };
        // A node's name has no dot or colon.
        let is_node = |text: &str| text == "." || !text.contains(['.', ':']);
        match find(&NODES, is_node) {
            None => Self { file: find(&FILES, |_| true), node: None },
            node => Self { file: find(&["scene"], |_| true).or(record.scene.get().cloned()), node },
        }
    }

    /// The last part of its path.
    pub fn name(&self) -> &str {
        let path = self.node.as_deref().filter(|node| *node != ".").or(self.file.as_deref());
        path.and_then(|path| path.rsplit('/').next()).unwrap_or_default()
    }

    pub fn visit(self) -> Work {
        Box::pin(async move {
            if let Err(error) = self.show().await {
                super::toast(&error.message);
            }
            Ok(Output::new(&Json::Null, Vec::new()))
        })
    }

    async fn show(&self) -> Result<()> {
        let file = self.file.as_deref().map(tabs::resolve).transpose()?;
        let scene = match file {
            Some(file) if file.has_extension(tabs::EXTENSIONS) => {
                Some(tabs::activate(file.as_str()).await?)
            }
            Some(file) => return show_file(file.as_str()),
            None => tabs::active(),
        };
        if let Some((scene, path)) = scene.zip(self.node.as_ref()) {
            let node = scene.node(path)?;
            interface().get_selection().iter_mut().for_each(|selection| selection.clear());
            interface().edit_node(&node);
        }
        Ok(())
    }
}

fn show_file(path: &str) -> Result<()> {
    let file = project().existing(path)?;
    interface().select_file(path);
    if resources::is_resource_file(&file)
        || file.has_extension(shaders::EXTENSIONS)
        || file.has_extension(&["gd"])
    {
        match load_resource(path)?.try_cast::<Script>() {
            Ok(script) => {
                interface().edit_script(&script);
                interface().set_main_screen_editor("Script");
            }
            Err(resource) => interface().edit_resource(&resource),
        }
    }
    Ok(())
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<&str> = self.node.iter().chain(&self.file).map(String::as_str).collect();
        f.write_str(&parts.join(" in "))
    }
}
