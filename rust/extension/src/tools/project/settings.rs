//! Reads and changes the project's settings.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot_mcp_protocol::catalog::project::{GetProjectSettings, SetProjectSetting};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::value::Type;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json, nearest};

use super::{MAIN_SCENE, RENDERER, VIEWPORT_SIZE, setting};
use crate::editor::{Cx, settings, tabs};
use crate::tools::EditorTool;
use crate::value::{Codec, Property};

fn all_settings() -> Vec<Property> {
    let all = Property::all(&ProjectSettings::singleton().upcast());
    all.into_iter().filter(|property| property.name.contains('/')).collect()
}

/// `{settings: {name: value}, count}`, cut to the default size.
pub fn settings_reply(names: &[&str], value_of: impl Fn(&str) -> Json) -> Json {
    let entries = Budget::share(1).take(names.iter().map(|name| json!({*name: value_of(name)})));
    let settings: Fields = entries
        .iter()
        .filter_map(Json::as_object)
        .flatten()
        .map(|(k, v)| (k.clone(), v.clone()))
        .collect();
    let is_cut = settings.len() < names.len();
    json!({"settings": settings, "count": names.len()})
        .with("truncated", is_cut)
        .with("note", is_cut.then_some("Narrow the prefix for the rest."))
}

impl EditorTool for GetProjectSettings {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let Some(wanted) = self.setting_path.filter(|path| !path.is_empty()) else {
            let common = [
                "application/config/name",
                MAIN_SCENE,
                RENDERER,
                "display/window/stretch/mode",
                "physics/common/physics_ticks_per_second",
            ];
            return Ok(settings_reply(&[&common[..], &VIEWPORT_SIZE].concat(), setting));
        };
        if ProjectSettings::singleton().has_setting(&wanted) {
            return Ok(json!({"settings": {&wanted: setting(&wanted)}}));
        }
        let all = all_settings();
        let names = || all.iter().map(|property| property.name.as_str());
        let prefix = format!("{}/", wanted.trim_end_matches('/'));
        let found: Vec<&str> = names().filter(|name| name.starts_with(&prefix)).collect();
        if found.is_empty() {
            return Err(no_setting(&wanted)
                .suggest(&wanted, names())
                .or_hint("Pass a prefix such as display/window."));
        }
        Ok(settings_reply(&found, setting))
    }
}

fn no_setting(name: &str) -> Error {
    Error::new(Code::PropertyNotFound, format!("There is no project setting '{name:.120}'."))
}

impl EditorTool for SetProjectSetting {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let name = self.setting_path.trim();
        let current = ProjectSettings::singleton().get_setting(name);
        let value = match self.value {
            Json::Null if current.is_nil() => setting_type(name).map(|_| Variant::nil())?,
            Json::Null => Variant::nil(),
            json => Codec::default()
                .decode(&json, &setting_type(name)?, &current)
                .map_err(|error| error.within(name))?,
        };
        if name == MAIN_SCENE && value.booleanize() {
            tabs::resolve(&value.to_string())?;
        }
        if value != current {
            cx.edit.set_setting(name, &value)?;
        }
        let default = settings::default_of(name);
        let is_default =
            !default.is_nil() && default == ProjectSettings::singleton().get_setting(name);
        let note = match () {
            () if is_default => {
                Some("This is the engine's default, so project.godot has no line for it.")
            }
            () if current.is_nil() && !value.is_nil() => Some("This is a new setting."),
            () => None,
        };
        Ok(json!({"path": name, "value": setting(name), "is_engine_default": is_default})
            .with("note", note))
    }
}

/// The type of an engine setting. A slip in the name of one is refused; other names are custom.
fn setting_type(name: &str) -> Result<Type> {
    let is_plain = |part: &str| {
        !part.trim().is_empty() && !part.contains(|c: char| c.is_control() || "[]".contains(c))
    };
    if !name.contains('/') || !name.split('/').all(is_plain) {
        return Err(no_setting(name)
            .hint("A setting's path is section/name, such as application/config/name."));
    }
    let all = all_settings();
    let engine_settings =
        || all.iter().filter(|property| !settings::default_of(&property.name).is_nil());
    // `name.mobile` overrides `name` on one platform.
    let base = name.split('.').next().unwrap_or(name);
    if let Some(property) = engine_settings().find(|property| property.name == base) {
        // The hint of a text setting lists only what is built in, such as the physics engines.
        return Ok(match property.declared() {
            Type::Choice(_) if name.starts_with("physics/") => Type::String,
            declared => declared,
        });
    }
    let is_open_section = ["input/", "autoload/", "global_group/", "shader_globals/"]
        .iter()
        .any(|section| name.starts_with(section));
    let group = |name: &str| name.rsplit_once('/').map(|(group, _)| group.to_owned());
    let siblings = engine_settings()
        .map(|property| property.name.as_str())
        .filter(|other| group(other) == group(name));
    let leaf = |name: &'_ str| name.rsplit('/').next().unwrap_or_default().to_owned();
    let leaves: Vec<String> = siblings.map(leaf).collect();
    match nearest(&leaf(name), leaves.iter().map(String::as_str)) {
        Some(meant) if !is_open_section && !ProjectSettings::singleton().has_setting(name) => {
            Err(no_setting(name)
                .hint(format!("Did you mean '{}/{meant}'?", group(name).unwrap_or_default())))
        }
        _ => Ok(Type::Variant),
    }
}
