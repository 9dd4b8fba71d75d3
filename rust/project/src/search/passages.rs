//! Cuts files into what a search can find: functions, scenes, and whole files of other code.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use rayon::prelude::*;

use super::words::{Words, spelled_out};
use crate::gdscript::outline::Item;
use crate::index::{FileId, Index, Kind, RES, extension};
use crate::lock;

/// More than a model reads of a passage.
const PROSE_CHARS: usize = 900;

#[derive(Debug)]
pub struct Passage {
    pub line: usize,
    /// Empty for a whole file.
    pub function: String,
    pub summary: String,
    pub words: Words,
    /// As near to plain English as code gets, the most telling words first.
    pub prose: String,
}

impl Passage {
    fn new(name: &str, place: &str, comments: &str, body: &str) -> Self {
        let [name_words, place_words, body_words] = [name, place, body].map(spelled_out);
        let prose = format!("{place_words}: {name_words}. {comments} {body_words}");
        Self {
            line: 1,
            function: String::new(),
            summary: String::new(),
            words: Words::new(&[(name, 3.0), (place, 1.5), (comments, 1.5), (body, 1.0)]),
            prose: format!("{prose:.PROSE_CHARS$}"),
        }
    }
}

/// A path's last folder and name.
fn place_of(path: &str) -> (&str, &str) {
    let path = path[RES.len()..].rsplit_once('.').map_or(path, |(stem, _)| stem);
    let mut names = path.rsplit('/');
    let name = names.next().unwrap_or_default();
    (names.next().filter(|folder| *folder != name).unwrap_or_default(), name)
}

fn functions(index: &Index, id: FileId) -> Vec<Passage> {
    let (file, outline) = (&index[id], index.outline(id));
    let lines: Vec<&str> = file.text.lines().collect();
    let (folder, name) = place_of(&file.path);
    let class = file.class_name().filter(|class| spelled_out(class) != spelled_out(name));
    let place = format!("{folder} {name} {}", class.unwrap_or_default());
    let passage = |item: &Item| {
        let own = lines[item.first_line - 1..item.last_line].iter().map(|line| line.trim());
        let (comments, code): (Vec<&str>, Vec<&str>) = own.partition(|line| line.starts_with('#'));
        let comments = comments.join(" ").replace('#', "");
        Passage {
            line: item.line,
            function: item.name.clone(),
            summary: item.head.clone(),
            ..Passage::new(&item.name, &place, &comments, &code.join(" "))
        }
    };
    outline.items.iter().filter(|item| item.keyword == "func").map(passage).collect()
}

fn cut(index: &Index, id: FileId) -> Vec<Passage> {
    let file = &index[id];
    let (folder, name) = place_of(&file.path);
    let whole = |body: &str| vec![Passage::new(name, folder, "", body)];
    match (file.kind, &file.document) {
        (Kind::Script, _) => Some(functions(index, id))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| whole(&file.text)),
        (Kind::Scene, Some(document)) => {
            let mut seen = std::collections::HashSet::new();
            let labels = document.tagged("node").flat_map(|node| {
                let shown = node.property("text").and_then(|text| text.string());
                [node.string("name"), node.string("type"), node.string("groups"), shown]
            });
            let labels =
                labels.flatten().map(|it| it.trim_end_matches(char::is_numeric).to_owned());
            let labels: Vec<String> = labels.filter(|label| seen.insert(label.clone())).collect();
            vec![Passage::new(&format!("{name} scene"), folder, "", &labels.join(" "))]
        }
        _ if matches!(extension(&file.path), "cs" | "gdshader" | "gdshaderinc") => {
            whole(&file.text)
        }
        _ => Vec::new(),
    }
}

/// The passages of each of `files`. Only those that have changed are cut again.
pub fn of(index: &Index, files: &[FileId]) -> Vec<(FileId, Arc<[Passage]>)> {
    type Known = HashMap<String, (Arc<str>, Arc<[Passage]>)>;
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    let known = || lock(&KNOWN);
    known().retain(|path, (text, _)| {
        index.id(path).is_some_and(|id| Arc::ptr_eq(text, &index[id].text))
    });
    let passages = |id: &FileId| {
        let file = &index[*id];
        let old = known().get(&file.path).map(|(_, passages)| passages.clone());
        let passages = old.unwrap_or_else(|| {
            let new: Arc<[Passage]> = cut(index, *id).into();
            known().insert(file.path.clone(), (file.text.clone(), new.clone()));
            new
        });
        (*id, passages)
    };
    files.par_iter().map(passages).collect()
}
