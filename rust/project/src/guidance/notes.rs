//! Notes for later conversations. Each is a file, so that neither servers nor branches collide.

use std::{fs, io};

use godot_mcp_protocol::catalog::guidance::{NoteAction, Remember};
use godot_mcp_protocol::limits::NOTE_BYTES;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{FOLDER, visible_names};
use crate::text::TextFile;
use crate::tools::ProjectTool;
use crate::{Project, disk};

const FORMAT: u32 = 1;
const HEADER: [&str; 2] = ["<!-- godot-mcp note, format", "-->"];
const ENDING: &str = ".md";

pub struct Note {
    file_name: String,
    pub text: Result<String>,
}

impl Note {
    fn id(&self) -> &str {
        &self.file_name[..self.file_name.len() - ENDING.len()]
    }
}

fn path_of(file_name: &str) -> String {
    format!("res://{FOLDER}/notes/{file_name}")
}

/// In the order of their ids.
pub fn all(project: &Project) -> Result<Vec<Note>> {
    let folder = project.resolve(&path_of(""))?;
    let names = match visible_names(folder.absolute()) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other.map_err(|cause| Error::io(format!("read {folder}"), cause))?,
    };
    let read = |name: &str| {
        let path = project.readable(&path_of(name))?;
        parse(&TextFile::read(&path)?.text()).map_err(|error| error.within(path))
    };
    let names = names.into_iter().filter(|name| name.to_ascii_lowercase().ends_with(ENDING));
    Ok(names.map(|file_name| Note { text: read(&file_name), file_name }).collect())
}

/// A file that somebody wrote by hand needs no header.
fn parse(file: &str) -> Result<String> {
    let header = file.trim_start().strip_prefix(HEADER[0]).and_then(|it| it.split_once(HEADER[1]));
    let Some((format, text)) = header else { return Ok(file.trim().to_owned()) };
    if format.trim().parse().is_ok_and(|format: u32| format <= FORMAT) {
        return Ok(text.trim().to_owned());
    }
    let message = format!("it has format {:.20}, and this version knows {FORMAT}.", format.trim());
    Err(Error::new(Code::Unsupported, message).hint("Update godot-mcp and its addon."))
}

/// The first words, and a hash that is the same on every machine (FNV-1a).
fn new_id(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: String = words.take(4).map(|word| format!("{word:.12}-")).collect();
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{}{:08x}", words.to_lowercase(), text.bytes().fold(0x811c_9dc5, mix))
}

fn add(project: &Project, text: &str) -> Result<Json> {
    let text = text.replace("\r\n", "\n");
    let text = text.trim();
    if text.is_empty() || text.len() > NOTE_BYTES || text.contains('\0') {
        return Err(Error::argument(format!("A note needs text, of at most {NOTE_BYTES} bytes."))
            .hint("Keep to one fact. action=list shows the notes."));
    }
    let notes = all(project)?;
    if let Some(same) = notes.iter().find(|note| note.text.as_deref() == Ok(text)) {
        return Ok(json!({"success": true, "id": same.id(), "note": "It was there already."}));
    }
    // A note that was edited by hand keeps the id of its first text.
    let mut id = new_id(text);
    while notes.iter().any(|note| note.id().eq_ignore_ascii_case(&id)) {
        id.push('b');
    }
    let path = project.writable(&path_of(&format!("{id}{ENDING}")))?;
    let file = format!("{} {FORMAT} {}\n{text}\n", HEADER[0], HEADER[1]);
    disk::write_with_folders(path.absolute(), file.as_bytes())
        .map_err(|cause| Error::io(format!("write {path}"), cause))?;
    Ok(json!({"success": true, "id": id}))
}

fn remove(project: &Project, id: &str) -> Result<Json> {
    let notes = all(project)?;
    let exact = notes.iter().find(|note| note.id() == id);
    let alike = || notes.iter().find(|note| note.id().eq_ignore_ascii_case(id.trim()));
    let note = exact.or_else(alike).ok_or_else(|| {
        Error::new(Code::NotFound, format!("No note has the id '{id:.100}'."))
            .hint("action=list shows the ids.")
    })?;
    // The reply is what lets a caller put it back, so what cannot be read stays.
    let text = note.text.clone()?;
    let path = project.writable(&path_of(&note.file_name))?;
    disk::check_writable(path.absolute())
        .and_then(|()| fs::remove_file(path.absolute()))
        .map_err(|cause| Error::io(format!("remove {path}"), cause))?;
    Ok(json!({"success": true, "removed": text}))
}

fn list(project: &Project) -> Result<Json> {
    let notes = all(project)?;
    let shown = notes.iter().map(|note| match &note.text {
        Ok(text) => json!({"id": note.id(), "text": text}),
        Err(fault) => json!({"id": note.id()}).with("unreadable", fault.to_string()),
    });
    Ok(json!({"notes": shown.collect::<Json>()}))
}

impl ProjectTool for Remember {
    fn run(self, project: &Project) -> Result<Json> {
        match self.action {
            NoteAction::Add if self.id.as_ref().is_some_and(|id| !id.is_empty()) => {
                Err(Error::argument("add takes no id.")
                    .hint("To change a note, add the new text and remove the old note."))
            }
            NoteAction::Add => add(project, &self.text.unwrap_or_default()),
            NoteAction::List => list(project),
            NoteAction::Remove => remove(project, &self.id.unwrap_or_default()),
        }
    }
}
