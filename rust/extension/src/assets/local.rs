//! Assets on this machine.

use std::fs::File;
use std::path::Path;

use godot_mcp_project::address::unescaped;
use godot_mcp_protocol::{Code, Error, Json, Result};

use super::{Bundle, check_kind, file_name, too_large};

pub fn read(path: &Path) -> Result<Bundle> {
    let mut bundle = Bundle::default();
    check_kind(&file_name(path))?;
    add(&mut bundle, file_name(path), path)?;
    Ok(bundle)
}

fn add(bundle: &mut Bundle, name: String, path: &Path) -> Result<()> {
    let real = path.canonicalize().ok().filter(|real| real.is_file()).ok_or_else(|| {
        Error::new(Code::FileNotFound, format!("There is no file {}.", path.display()))
            .hint("Give its absolute path.")
    })?;
    // A link must not pass another kind of file off as an asset.
    if real.extension() != path.extension() {
        check_kind(&file_name(&real))?;
    }
    let file =
        File::open(&real).map_err(|cause| Error::io(format!("read {}", path.display()), cause))?;
    if file.metadata().is_ok_and(|about| about.len() > bundle.room() as u64) {
        return Err(too_large());
    }
    bundle.add(name, file)
}

/// The buffers and images that a lone `.gltf` names, relative to itself.
pub fn needs(bundle: &Bundle) -> Vec<String> {
    let models = bundle.files.iter().filter(|(name, _)| super::ends_in(name, &["gltf"]));
    let Some(model) =
        models.filter_map(|(_, bytes)| serde_json::from_slice::<Json>(bytes).ok()).next()
    else {
        return Vec::new();
    };
    let parts =
        ["buffers", "images"].into_iter().filter_map(|list| model[list].as_array()).flatten();
    let uris =
        parts.filter_map(|part| part["uri"].as_str()).filter(|uri| !uri.starts_with("data:"));
    let names: std::collections::BTreeSet<String> = uris.map(unescaped).collect();
    names.into_iter().collect()
}

/// Adds the files `names` from beside `path`.
pub fn add_beside(mut bundle: Bundle, path: &Path, names: Vec<String>) -> Result<Bundle> {
    for name in names {
        if let Some(name) = bundle.admit(&name)? {
            let beside = path.with_file_name(&name);
            add(&mut bundle, name, &beside)?;
        }
    }
    Ok(bundle)
}
