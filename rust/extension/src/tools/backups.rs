//! Lists and restores backups.

use godot::classes::{ResourceLoader, ResourceUid, Time};
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::catalog::project::RestoreBackup;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use crate::editor::{Cx, backups};
use crate::engine::project;

impl EditorTool for RestoreBackup {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let Some(id) = self.id else { return list(self.path.as_deref()) };
        let found =
            id.trim().parse().ok().and_then(|id| backups::with_store(|store| store.read(id)).ok());
        let (header, contents) = found.ok_or_else(|| {
            Error::new(Code::NotFound, format!("There is no backup '{id:.40}'."))
                .hint("Call without id for the list.")
        })?;
        let path = match &self.path {
            Some(other) if project().resolve(other)?.as_str() != header.path => {
                project().writable(other)?.vacant(false)?
            }
            _ => project().writable(&header.path)?,
        };
        if project().resolve(&header.path)?.is_secret() && !path.is_secret() {
            let message = format!("{} holds keys or credentials.", header.path);
            return Err(Error::new(Code::InvalidPath, message).hint("Restore it to its own path."));
        }
        if header.path.ends_with(".scn")
            && contents.starts_with(b"[gd_scene")
            && !path.has_extension(&["tscn"])
        {
            return Err(Error::argument("The unsaved edits of a binary scene are kept as text.")
                .hint("Pass a new path that ends in .tscn."));
        }
        cx.edit.write_file(&path, with_uid_of(&path, contents))?;
        Ok(json!({"restored": path.as_str()}))
    }
}

/// A copy of an unsaved scene has no uid, and other files refer to the scene by the one it had.
fn with_uid_of(path: &ResPath, mut contents: Vec<u8>) -> Vec<u8> {
    let uid = ResourceLoader::singleton().get_resource_uid(path.as_str());
    let header_end = contents
        .iter()
        .position(|byte| *byte == b']')
        .filter(|_| contents.starts_with(b"[gd_scene"));
    if let Some(end) = header_end
        .filter(|end| uid >= 0 && !String::from_utf8_lossy(&contents[..*end]).contains("uid="))
    {
        let attribute = format!(" uid=\"{}\"", ResourceUid::singleton().id_to_text(uid));
        contents.splice(end..end, attribute.into_bytes());
    }
    contents
}

fn list(path: Option<&str>) -> Result<Json> {
    const SHOWN: usize = 50;
    let prefix = project().resolve(path.unwrap_or_default())?;
    let describe = |(id, header): (u64, godot_mcp_project::backups::Header)| {
        let time = Time::singleton().get_datetime_string_from_unix_time((id / 1_000_000) as i64);
        json!({"id": id.to_string(), "path": header.path, "reason": header.reason, "time": format!("{time}Z")})
    };
    let listed = backups::with_store(|store| {
        let matching = store.list().filter(|(_, header)| header.path.starts_with(prefix.as_str()));
        Ok(Budget::share(1).take(matching.take(SHOWN).map(describe)))
    });
    let listed = listed.map_err(|cause| {
        Error::io("read the backups", cause).hint("Check ~/.godot-mcp/backups.")
    })?;
    let note = (listed.len() == SHOWN)
        .then_some("These are the newest. Pass path for those of one file or folder.");
    Ok(json!({"backups": listed}).with("note", note))
}
