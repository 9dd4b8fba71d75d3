//! Lists and restores backups.

use godot::classes::{ResourceLoader, ResourceUid, Time};
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::catalog::project::RestoreBackup;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use crate::edit::SIDECARS;
use crate::editor::{Cx, backups};
use crate::engine::project;

impl EditorTool for RestoreBackup {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let Some(id) = self.id else { return list(self.path.as_deref()) };
        let read = |id: u64| Some((id, backups::with_store(|store| store.read(id)).ok()?));
        let (id, (header, contents)) = id.trim().parse().ok().and_then(read).ok_or_else(|| {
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
        let contents = with_uid_for(&path, contents);
        if path.as_str() == header.path {
            cx.edit.write_with_sidecars(&path, contents, lost_sidecars(&path, id))?;
        } else {
            cx.edit.add_copy(&path, &contents, None)?;
        }
        Ok(json!({"restored": path.as_str()}))
    }
}

/// Those of a deleted file, with its uid and import options, were backed up just ahead of it.
fn lost_sidecars(path: &ResPath, id: u64) -> Vec<(ResPath, Vec<u8>)> {
    let ahead = backups::with_store(|store| {
        let ids = store.list().map(|(id, _)| id).filter(|earlier| *earlier < id);
        ids.take(SIDECARS.len()).map(|id| store.read(id)).collect::<Result<Vec<_>, _>>()
    });
    let lost = ahead.unwrap_or_default().into_iter().filter_map(|(header, contents)| {
        let mut own = SIDECARS.iter().map(|suffix| path.sidecar(suffix));
        Some((own.find(|it| it.as_str() == header.path && !it.exists())?, contents))
    });
    lost.collect()
}

/// A copy of an unsaved scene has no uid, and other files refer to the scene by the one it had.
/// A uid that another file has would turn that file's users to this one.
fn with_uid_for(path: &ResPath, contents: Vec<u8>) -> Vec<u8> {
    let text = str::from_utf8(&contents).ok();
    let text = text.filter(|text| text.trim_start_matches('\u{feff}').starts_with("[gd_"));
    let Some((header, body)) = text.and_then(|text| text.split_once(']')) else { return contents };
    let (before, rest) = header.split_once(" uid=\"").unwrap_or((header, ""));
    let (uid, after) = rest.split_once('"').unwrap_or_default();
    let uids = ResourceUid::singleton();
    let holder = Some(uids.text_to_id(uid)).filter(|id| uids.has_id(*id));
    let holder = holder.and_then(|id| project().resolve(&uids.get_id_path(id).to_string()).ok());
    if !uid.is_empty() && holder.is_none_or(|holder| holder == *path || !holder.exists()) {
        return contents;
    }
    let own = path.exists().then(|| ResourceLoader::singleton().get_resource_uid(path.as_str()));
    let own = own.filter(|id| *id >= 0).map(|id| format!(" uid=\"{}\"", uids.id_to_text(id)));
    format!("{before}{after}{}]{body}", own.unwrap_or_default()).into()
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
