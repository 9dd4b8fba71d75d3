//! Loads resources by the paths that callers give.

use godot::classes::{ResourceLoader, ResourceUid};
use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Result};

use crate::{editor, engine, log};

/// The path behind a `uid://`. Any other path comes back as it is.
pub fn resolve_uid(path: &str) -> Result<String> {
    if !path.trim().starts_with("uid://") {
        return Ok(path.to_owned());
    }
    let uids = ResourceUid::singleton();
    let id = uids.text_to_id(path.trim());
    if !uids.has_id(id) {
        return Err(Error::new(Code::FileNotFound, format!("No file has the uid {path:.80}."))
            .hint("Use the file's res:// path."));
    }
    Ok(uids.get_id_path(id).to_string())
}

pub fn load_resource(path: &str) -> Result<Gd<Resource>> {
    let mut loader = ResourceLoader::singleton();
    if let Some(built_in) = path.contains("::").then(|| loader.get_cached_ref(path)).flatten() {
        return Ok(built_in);
    }
    let path = engine::project().existing(&resolve_uid(path)?)?;
    if engine::is_editor() {
        editor::files::prepare_to_load(&path);
    }
    let (resource, errors) = log::capture(|| loader.load(path.as_str()));
    resource.ok_or_else(|| {
        Error::new(Code::InvalidValue, format!("{path} does not load: {}.", log::reason(&errors)))
            .hint("Mend the file, or choose one that Godot can load.")
    })
}
