//! Loads scene files, and fails where the editor would put up a dialog.

use std::collections::HashSet;

use godot::classes::packed_scene::GenEditState;
use godot::classes::{PackedScene, ResourceLoader};
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::{Code, Error, Result};

use crate::editor::{Scene, resources};
use crate::engine::project;
use crate::log;
use crate::value::{load_resource, resolve_uid};

pub(super) fn check_dependencies(path: &ResPath) -> Result<()> {
    let mut seen = HashSet::from([path.to_string()]);
    let mut waiting = vec![path.to_string()];
    while let Some(user) = waiting.pop() {
        let (needs, _) = log::capture(|| ResourceLoader::singleton().get_dependencies(&user));
        for need in needs.as_slice().iter().map(GString::to_string) {
            // Either `path::type` or `uid::type::path`.
            let mut places = need
                .split("::")
                .filter(|part| part.contains("://"))
                .filter_map(|part| resolve_uid(part).ok());
            let Some(found) =
                places.find(|place| project().resolve(place).is_ok_and(|file| file.exists()))
            else {
                let missing = need.rsplit("::").find(|part| part.contains("://")).unwrap_or(&need);
                return Err(missing_file(&user, missing));
            };
            waiting.extend(seen.insert(found.clone()).then_some(found));
        }
    }
    Ok(())
}

/// Loads a scene file, failing where the editor would put up a dialog or drop nodes.
pub(super) fn load(path: &ResPath) -> Result<Gd<PackedScene>> {
    check_dependencies(path)?;
    load_resource(path.as_str())?
        .try_cast()
        .map_err(|_| Error::argument(format!("{path} is not a scene.")).hint("Use a .tscn file."))
}

/// A copy of the scene as its file has it, which the caller must add to a tree or free.
pub fn instantiate(path: &ResPath, state: GenEditState) -> Result<Scene> {
    let root = load(path)?.instantiate_ex().edit_state(state).done().ok_or_else(|| {
        Error::new(Code::Failed, format!("{path} could not be instanced.")).hint("Mend the file.")
    })?;
    Ok(Scene { root, path: path.as_str().into() })
}

pub(super) fn missing_file(user: &str, missing: &str) -> Error {
    Error::new(Code::FileNotFound, format!("{user} needs {missing}, which is missing."))
        .hint("Restore that file, or mend the reference. The scene was left as it is.")
}

/// Whether the file on disk, as opposed to a cached copy, would open with no dialog.
pub fn loads_afresh(file: &ResPath) -> bool {
    check_dependencies(file).is_ok() && resources::load_afresh(file).0.is_some()
}
