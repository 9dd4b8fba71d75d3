//! The scripts and scenes that a game starts with.

use godot::classes::Script;
use godot::classes::packed_scene::GenEditState;
use godot::prelude::*;
use godot_mcp_project::{ResPath, gdscript};
use godot_mcp_protocol::catalog::resource::{AutoloadAction, GetProjectAutoloads, SetAutoload};
use godot_mcp_protocol::catalog::runtime::ListAutoloads;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::resource::load_as;
use crate::classes;
use crate::editor::scripts::{self, Diagnostic};
use crate::editor::{Cx, settings, tabs};
use crate::engine::{project, setting_text};
use crate::value::resolve_uid;

/// Version 1's two tools differ only in what they call the count.
fn list(count_key: &str) -> Result<Json> {
    let describe = |name: String| {
        let value = setting_text(&format!("autoload/{name}"));
        let path = value.trim_start_matches('*');
        json!({"name": name, "path": resolve_uid(path).unwrap_or(path.into()), "is_singleton": path != value})
    };
    let autoloads: Vec<Json> = settings::keys_in("autoload")?.into_iter().map(describe).collect();
    Ok(json!({count_key: autoloads.len(), "autoloads": autoloads}))
}

impl EditorTool for GetProjectAutoloads {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        list("count")
    }
}

impl EditorTool for ListAutoloads {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        list("total")
    }
}

fn check_name(name: &str) -> Result<()> {
    // The compiler knows the keywords, and the names of the engine's classes and types.
    let compiles = || {
        Ok(scripts::check(&format!("const {name} = 0"), &project().resolve("unsaved.gd")?)
            .is_empty())
    };
    if gdscript::is_identifier(name) && classes::script_path(name).is_none() && compiles()? {
        return Ok(());
    }
    Err(Error::argument(format!("'{name:.80}' cannot name an autoload."))
        .hint("Use an identifier that is no keyword, type or class, not even the script's own class_name."))
}

/// The game would not start with anything else.
fn check_makes_node(path: &ResPath) -> Result<()> {
    if path.has_extension(tabs::EXTENSIONS) {
        return tabs::instantiate(path, GenEditState::DISABLED).map(|copy| copy.root.free());
    }
    let base = load_as::<Script>(path.as_str())?.get_instance_base_type().to_string();
    match &scripts::diagnostics(path)[..] {
        [] if classes::extends(&base, "Node") => Ok(()),
        [] => Err(Error::argument(format!("{path} extends {base}.")).hint("Make it extend Node.")),
        diagnostics => Err(Diagnostic::error(diagnostics).within(path)),
    }
}

impl EditorTool for SetAutoload {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (name, existing) = (self.name.trim(), settings::keys_in("autoload")?);
        match (self.action, existing.iter().any(|other| other == name)) {
            (AutoloadAction::Add, false) => check_name(name)?,
            (AutoloadAction::Add, true) => {
                return Err(Error::new(
                    Code::AlreadyExists,
                    format!("The autoload {name} already exists."),
                )
                .hint("Pass action=modify to repoint it."));
            }
            (_, true) => {}
            (_, false) => {
                return Err(Error::new(
                    Code::NotFound,
                    format!("There is no autoload '{name:.80}'."),
                )
                .suggest(name, existing)
                .or_hint("Pass action=add."));
            }
        }
        let (setting, reply) =
            (format!("autoload/{name}"), json!({"action": self.action, "name": name}));
        if self.action == AutoloadAction::Remove {
            return cx.edit.set_setting(&setting, &Variant::nil()).map(|()| reply);
        }
        let path = self.path.ok_or_else(|| {
            Error::argument("An autoload needs a path.").hint("Pass a script or a scene.")
        })?;
        let path = project().existing(&resolve_uid(&path)?)?;
        check_makes_node(&path)?;
        let is_singleton =
            self.action == AutoloadAction::Add || setting_text(&setting).starts_with('*');
        let mark = if is_singleton { "*" } else { "" };
        cx.edit.set_setting(&setting, &format!("{mark}{path}").to_variant())?;
        Ok(reply.with("path", &path))
    }
}
