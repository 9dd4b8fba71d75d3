//! Moves, copies and deletes files and folders.

use std::collections::HashMap;

use godot::classes::ResourceUid;
use godot::prelude::*;
use godot_mcp_project::index::Proof;
use godot_mcp_project::refactor::Outcome;
use godot_mcp_project::refactor::files::Move;
use godot_mcp_project::tools::cite_all;
use godot_mcp_project::{Project, ResPath, disk};
use godot_mcp_protocol::catalog::files::{CopyFile, DeleteFile, MoveFile};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::refactor::planned;
use crate::edit::{Moving, SIDECARS};
use crate::editor::{Cx, files};
use crate::engine::project;
use crate::value::resolve_uid;

/// A file or folder that a tool may move, copy or delete.
fn source(typed: &str) -> Result<ResPath> {
    let (typed, project) = (resolve_uid(typed)?, project());
    let path = project.folder(Some(&typed)).or_else(|_| project.readable(&typed))?;
    // A folder is as writable as a file in it would be.
    project.writable(&if path.exists() { path.to_string() } else { format!("{path}/.file") })?;
    let refuse = |why: &str, hint: &str| {
        Err(Error::new(Code::InvalidPath, format!("{path} {why}.")).hint(hint))
    };
    match path.relative() {
        "" | "addons" | Project::FILE => {
            refuse("is needed where it is", "Choose something inside the project.")
        }
        _ if path.exists() && path.has_extension(&["uid", "import"]) => {
            refuse("goes wherever its file goes", "Name that file instead.")
        }
        _ => Ok(path),
    }
}

/// A path that names a folder, or ends in a slash, means "into that folder".
fn change(from: &ResPath, typed: &str) -> Result<Move> {
    let named = project().resolve(typed)?;
    let is_respelt = named.as_str().eq_ignore_ascii_case(from.as_str());
    let is_inside =
        typed.trim().ends_with(['/', '\\']) || (named.absolute().is_dir() && !is_respelt);
    let to = project().resolve(&if is_inside {
        format!("{named}/{}", from.file_name())
    } else {
        named.to_string()
    })?;
    if to == *from || disk::is_taken(to.absolute(), from.absolute()) {
        return Err(Error::new(Code::AlreadyExists, format!("{to} already exists."))
            .hint("Choose another path."));
    }
    project().writable(&if from.exists() { to.to_string() } else { format!("{to}/.file") })?;
    let change = Move { from: from.to_string(), to: to.to_string() };
    if change.apply(to.as_str()).is_some() {
        return Err(
            Error::argument(format!("{to} lies inside {from}.")).hint("Choose a path outside it.")
        );
    }
    let extension = from.absolute().extension().unwrap_or_default().to_string_lossy();
    if from.exists() && !extension.is_empty() {
        to.expect("the same kind of file", &[&extension])?;
    }
    Ok(change)
}

/// The file, or those in the folder, without their sidecars.
fn contents(path: &ResPath) -> Vec<ResPath> {
    let mut files = if path.exists() { vec![path.clone()] } else { project().files(path) };
    files.retain(|file| !file.has_extension(&["uid", "import"]));
    files
}

/// What a folder holds beyond its [`contents`], which are sorted. The editor shows none of it.
fn unlisted(folder: &ResPath, contents: &[ResPath]) -> Vec<ResPath> {
    let all = disk::entries(folder.absolute());
    let all = all.iter().filter_map(|file| project().resolve(file.to_str()?).ok());
    let is_listed = |file: &ResPath| {
        let own = SIDECARS.iter().find_map(|end| file.as_str().strip_suffix(end));
        contents.binary_search_by_key(&own.unwrap_or(file.as_str()), ResPath::as_str).is_ok()
    };
    let mut rest = Vec::from_iter(all.filter(|file| !is_listed(file)));
    rest.sort_by_key(|file| !Project::APART.contains(&file.file_name()));
    rest
}

impl EditorTool for MoveFile {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let change = change(&source(&self.path)?, &self.new_path)?;
        if !files::is_indexed(&project().resolve(&change.to)?) {
            cx.edit
                .remark("warnings", format!("The editor neither scans nor exports {}.", change.to));
        }
        let planner = change.clone();
        let (mut outcome, scripts) = planned(cx, move |project| {
            let outcome = Outcome::of(project, |index| Ok(planner.plan(index)))?;
            Ok((outcome, planner.scripts_involved(&project.index())))
        })
        .await?;
        let mut reply = outcome.with_files(json!({"path": change.from, "new_path": change.to}));
        if !self.dry_run {
            for file in reply.get_mut("files").and_then(Json::as_array_mut).into_iter().flatten() {
                if let Some(moved) = file.as_str().and_then(|file| change.apply(file)) {
                    *file = moved.into();
                }
            }
            cx.edit.patch(&mut outcome, Some(Moving::new(change, scripts)))?;
        }
        Ok(outcome.report(reply, self.dry_run))
    }
}

impl EditorTool for CopyFile {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let from = source(&self.path)?;
        let change = change(&from, &self.new_path)?;
        let index = planned(cx, |project| Ok(project.indexes().0)).await?;
        let new_uid = || {
            let mut uids = ResourceUid::singleton();
            let id = uids.create_id();
            uids.id_to_text(id).to_string()
        };
        let copied = |file: &ResPath| -> Result<Option<Vec<u8>>> {
            let text = index.id(file.as_str()).and_then(|id| change.copied(&index, id, new_uid));
            let as_it_is = || {
                disk::read(file.absolute())
                    .map_err(|cause| Error::io(format!("read {file}"), cause))
            };
            text.map_or_else(as_it_is, |text| Ok(Some(text.into())))
        };
        let files = contents(&from);
        let classes: HashMap<&str, &str> =
            index.class_names().map(|(class, script)| (&*index[script].path, class)).collect();
        let vacant = |file: &ResPath| {
            project().writable(&change.apply(file.as_str()).unwrap_or_default())?.vacant(false)
        };
        // First, since what sets a folder apart must be there before the editor hears of its files.
        let mut left_out = Vec::new();
        for file in unlisted(&from, &files) {
            let is_plain = file.absolute().symlink_metadata().is_ok_and(|it| it.is_file());
            match vacant(&file).ok().filter(|_| is_plain && !file.is_secret()) {
                Some(to) => cx.edit.add_copy(&to, &copied(&file)?.unwrap_or_default(), None)?,
                None => left_out.push(file),
            }
        }
        if let [first, ..] = &left_out[..] {
            let count = left_out.len();
            let warning =
                format!("{count} links, keys or Git files were not copied, such as {first}.");
            cx.edit.remark("warnings", warning);
        }
        for file in &files {
            let (to, import) = (vacant(file)?, copied(&file.sidecar(".import"))?);
            cx.edit.add_copy(&to, &copied(file)?.unwrap_or_default(), import)?;
            if let Some(class) = classes.get(file.as_str()) {
                cx.edit
                    .remark("warnings", format!("{to} has no class_name, since {class} is taken."));
            }
        }
        Ok(json!({"path": change.from, "new_path": change.to})
            .with("file_count", (!from.exists()).then_some(files.len())))
    }
}

impl EditorTool for DeleteFile {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = source(&self.path)?;
        let typed = path.to_string();
        let (certain, possible) = planned(cx, move |project| {
            let index = project.index();
            let uses = index.file_uses(&index.find_all(&typed).unwrap_or_default());
            let (certain, possible): (Vec<_>, Vec<_>) =
                uses.into_iter().partition(|found| found.proof == Proof::Proved);
            Ok((cite_all(&index, &certain), cite_all(&index, &possible)))
        })
        .await?;
        if !certain.is_empty() && !self.force {
            return Err(Error::new(Code::Conflict, format!("{path} is in use."))
                .hint("Remove those references first, or pass force=true.")
                .detail("references", certain));
        }
        let (files, is_folder) = (contents(&path), !path.exists());
        files.iter().try_for_each(|file| cx.edit.trash_file(file))?;
        if is_folder {
            cx.edit.remove_empty_folders(&path)?;
            if path.absolute().exists() {
                cx.edit.remark(
                    "warnings",
                    format!("{path} stays, with the files that the editor does not show."),
                );
            }
        }
        Ok(json!({"deleted_path": path.as_str()})
            .with("file_count", is_folder.then_some(files.len()))
            .with("broken", certain)
            .with("unproved", possible))
    }
}
