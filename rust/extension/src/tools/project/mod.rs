//! The project's facts.

mod settings;
mod writing;

use godot::classes::{ProjectSettings, ResourceLoader, ResourceUid};
use godot::prelude::*;
use godot_mcp_protocol::catalog::project::{ConvertUid, GetProjectInfo, GetProjectMetadata};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{EditorTool, either};
use crate::editor::{Cx, files};
use crate::engine::{self, project, setting_text};
use crate::value::{Codec, resolve_uid};

pub(super) use self::settings::settings_reply;
pub(super) use self::writing::in_style_of;

pub(super) const MAIN_SCENE: &str = "application/run/main_scene";
pub(super) const VIEWPORT_SIZE: [&str; 2] =
    ["display/window/size/viewport_width", "display/window/size/viewport_height"];
const RENDERER: &str = "rendering/renderer/rendering_method";

fn setting(name: &str) -> Json {
    Codec::default().whole(&ProjectSettings::singleton().get_setting(name))
}

impl EditorTool for GetProjectInfo {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let main_scene = setting_text(MAIN_SCENE);
        Ok(json!({
            "project_name": setting_text("application/config/name"),
            "project_version": setting_text("application/config/version"),
            "godot_version": engine::version_text(),
            "project_path": engine::project_path(),
            "main_scene": resolve_uid(&main_scene).unwrap_or(main_scene),
        }))
    }
}

impl EditorTool for GetProjectMetadata {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let renderer = setting_text(RENDERER);
        let mut platforms = vec!["Windows", "macOS", "Linux", "Android", "iOS"];
        platforms.extend((renderer == "gl_compatibility").then_some("Web"));
        Ok(json!({
            "features": setting("application/config/features"),
            "renderer": renderer,
            "viewport_size": {"width": setting(VIEWPORT_SIZE[0]), "height": setting(VIEWPORT_SIZE[1])},
            "physics_2d_gravity": setting("physics/2d/default_gravity"),
            "supported_platforms": platforms,
        }))
    }
}

impl EditorTool for ConvertUid {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let path =
            project().existing(&resolve_uid(&either(["uid", "path"], self.uid, self.path)?)?)?;
        let uid_of = || ResourceLoader::singleton().get_resource_uid(path.as_str());
        if uid_of() < 0 {
            files::prepare_to_load(&path);
        }
        if uid_of() < 0 {
            return Err(
                Error::new(Code::NotFound, format!("{path} has no uid.")).hint("Use its path.")
            );
        }
        Ok(
            json!({"uid": ResourceUid::singleton().id_to_text(uid_of()).to_string(), "path": path.as_str()}),
        )
    }
}
