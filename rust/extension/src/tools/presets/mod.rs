//! Export presets.

pub(super) mod templates;

use std::path::Path;

use godot::classes::Engine;
use godot::global::{str_to_var, var_to_str};
use godot::prelude::*;
use godot_mcp_project::config::Config;
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::catalog::export::{CreateExportPreset, ListExportPresets, Platform};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::value::Type;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::EditorTool;
use crate::editor::Cx;
use crate::editor::files::EXPORT_PRESETS as FILE;
use crate::engine::project;
use crate::value::Codec;

pub(super) struct Preset {
    index: usize,
    fields: Fields,
    options: Fields,
}

impl Preset {
    pub fn all() -> Result<Vec<Self>> {
        let text = file_text()?;
        let config = Config::parse(&text).map_err(|error| error.within(FILE))?;
        let section = |name: String| -> Fields {
            let entries = config.entries().iter().filter(|entry| entry.section == name);
            // Parsing an object would load its script.
            let plain =
                entries.filter(|e| !e.value.contains("Object(") && !e.value.contains("Resource("));
            plain.map(|e| (e.key.clone(), Codec::default().brief(&str_to_var(e.value)))).collect()
        };
        let preset = |index| Self {
            index,
            fields: section(format!("preset.{index}")),
            options: section(format!("preset.{index}.options")),
        };
        Ok((0..).map(preset).take_while(|preset| !preset.fields.is_empty()).collect())
    }

    pub fn text(&self, key: &str) -> &str {
        self.fields.get(key).and_then(Json::as_str).unwrap_or_default()
    }
}

fn file_text() -> Result<String> {
    let file = project().resolve(FILE)?;
    if !file.exists() {
        return Ok(String::new());
    }
    TextFile::read(&file).map(|file| file.replaced(&file.text()))
}

impl EditorTool for ListExportPresets {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let presets = Preset::all()?;
        let count = presets.len();
        let describe = |Preset { index, fields, options }| {
            let mut entry = json!({"index": index});
            for key in [
                "name",
                "platform",
                "runnable",
                "export_path",
                "dedicated_server",
                "custom_features",
            ] {
                entry[key] = fields.get(key).cloned().unwrap_or_default();
            }
            // Older projects keep passwords here, and Android alone has 150 unset permissions.
            let is_secret = |key: &str| {
                ["password", "keystore/", "api_key"].iter().any(|part| key.contains(part))
            };
            let is_unset = |key: &str, value: &Json| {
                *value == "" || (key.starts_with("permissions/") && *value == false)
            };
            let shown =
                options.into_iter().filter(|(key, value)| !is_secret(key) && !is_unset(key, value));
            entry["options"] = shown.collect::<Fields>().into();
            entry
        };
        let presets = Budget::share(1).take(presets.into_iter().map(describe));
        let note = match presets.len() {
            0 => "There are none; create_export_preset adds one.",
            shown if shown < count => "For the rest, read_file export_presets.cfg.",
            _ => "",
        };
        Ok(json!({"presets": presets, "count": count}).with("note", note))
    }
}

/// The engine would take such a name for an option, or change it on the way.
pub(super) fn check_name(name: &str) -> Result<()> {
    if name.is_empty()
        || name.starts_with('-')
        || name.contains("%20")
        || name.contains(char::is_control)
    {
        return Err(Error::argument(format!("'{name:.80}' cannot name a preset."))
            .hint("Use one line of text that does not begin with a dash."));
    }
    Ok(())
}

/// Keeps an export from being written over something that is not one.
pub(super) fn check_artifact_name(path: &str) -> Result<()> {
    const ENDINGS: [&str; 18] = [
        "x86_64",
        "x86_32",
        "arm64",
        "arm32",
        "rv64",
        "ppc64",
        "loongarch64",
        "exe",
        "html",
        "zip",
        "pck",
        "apk",
        "aab",
        "app",
        "dmg",
        "pkg",
        "ipa",
        "xcodeproj",
    ];
    let ending = Path::new(path).extension().unwrap_or_default();
    if ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
        return Ok(());
    }
    Err(Error::new(Code::InvalidPath, format!("'{path:.200}' is not the name of a build."))
        .hint(format!("End it in one of: {}.", ENDINGS.join(", "))))
}

impl EditorTool for CreateExportPreset {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (platform, default_path) = match self.platform {
            Platform::Linux => (
                "Linux",
                format!("build/linux/game.{}", Engine::singleton().get_architecture_name()),
            ),
            Platform::Windows => ("Windows Desktop", "build/windows/game.exe".into()),
            Platform::Macos => ("macOS", "build/macos/game.zip".into()),
            Platform::Web => ("Web", "build/web/index.html".into()),
            Platform::Android => ("Android", "build/android/game.apk".into()),
            Platform::Ios => ("iOS", "build/ios/game.ipa".into()),
        };
        let (name, presets) = (self.name.trim(), Preset::all()?);
        check_name(name)?;
        self.export_path.as_deref().map(check_artifact_name).transpose()?;
        let old = presets.iter().find(|preset| preset.text("name") == name);
        if old.is_some_and(|old| !self.overwrite || old.text("platform") != platform) {
            return Err(Error::new(
                Code::AlreadyExists,
                format!("A preset '{name}' already exists."),
            )
            .hint("Choose another name, or pass overwrite=true with its platform."));
        }
        let index = old.map_or(presets.len(), |old| old.index);
        let (mut fields, mut options) = (json!({}), Fields::new());
        if old.is_none() {
            let is_first = presets.iter().all(|preset| preset.text("platform") != platform);
            fields = json!({
                "name": name, "platform": platform, "runnable": is_first, "dedicated_server": false,
                "custom_features": "", "export_filter": "all_resources", "include_filter": "",
                "exclude_filter": "", "export_path": default_path,
            });
            // The engine reports an error for a preset with no options at all.
            options.insert("custom_template/release".into(), "".into());
            if self.platform == Platform::Linux {
                let own = Engine::singleton().get_architecture_name().to_string();
                options.insert("binary_format/architecture".into(), own.into());
            }
        }
        let export_path = self.export_path.map(|path| path.trim_start_matches("res://").to_owned());
        for (key, value) in [
            ("export_path", export_path),
            ("include_filter", self.include_filter),
            ("exclude_filter", self.exclude_filter),
        ] {
            value.into_iter().for_each(|value| fields[key] = value.into());
        }
        options.extend(self.options);

        let mut text = file_text()?;
        let fields = fields.as_object().into_iter().flatten().map(|field| ("", field));
        for (suffix, (key, value)) in
            fields.chain(options.iter().map(|option| (".options", option)))
        {
            let declared = match value {
                Json::String(_) => Type::String,
                Json::Bool(_) | Json::Number(_) => Type::Variant,
                _ => {
                    return Err(Error::argument(format!(
                        "{key:.80} is not text, a number or a boolean."
                    )));
                }
            };
            let value = var_to_str(&Codec::default().decode(value, &declared, &Variant::nil())?);
            text = Config::parse(&text)?.with(
                &format!("preset.{index}{suffix}"),
                key,
                &value.to_string(),
            );
        }
        cx.edit.write_file(&project().writable(FILE)?, text)?;
        Ok(json!({
            "name": name,
            "index": index,
            "platform": platform,
            "export_path": Preset::all()?[index].text("export_path"),
        }))
    }
}
