//! The templates that an export needs.

use std::path::{Path, PathBuf};

use godot::classes::{Engine, Os};
use godot::prelude::*;
use godot_mcp_protocol::catalog::export::GetTemplateInfo;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Json, Result, json};

use crate::editor::{Cx, interface};
use crate::engine::{self, field, text};
use crate::tools::EditorTool;

/// Where this version's templates belong.
fn templates_folder() -> PathBuf {
    let info = Engine::singleton().get_version_info();
    let mut parts: Vec<String> =
        ["major", "minor", "patch"].map(|key| field::<i64>(&info, key).to_string()).into();
    parts.pop_if(|patch| patch == "0");
    parts.push(text(&info, "status"));
    let variants =
        ["mono", "double"].into_iter().filter(|feature| Os::singleton().has_feature(*feature));
    parts.extend(variants.map(String::from));
    let data = interface().get_editor_paths().expect("the editor has paths").get_data_dir();
    Path::new(&data.to_string()).join("export_templates").join(parts.join("."))
}

pub fn how_to_get_templates() -> String {
    format!(
        "Ask the user to choose Editor > Manage Export Templates > Download and Install, or to unpack this version's .tpz from godotengine.org/download/archive into {}. A preset's custom_template/release and custom_template/debug options work too.",
        templates_folder().display()
    )
}

impl EditorTool for GetTemplateInfo {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let folder = templates_folder();
        let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
        names.retain(|name| name != "version.txt");
        names.sort();
        let note = names.is_empty().then(how_to_get_templates);
        Ok(json!({
            "engine_version": engine::version_text(),
            "templates_base_dir": folder.parent().map(Path::to_string_lossy),
            "version_dir": folder.to_string_lossy(),
            "templates_installed": !names.is_empty(),
            "platform_entries": names,
        })
        .with("note", note))
    }
}
