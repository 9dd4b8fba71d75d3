//! Moves and copies files and folders.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use super::Plan;
use crate::gdscript::mask;
use crate::index::{File, FileId, Index, Kind, Link, RES, folder_of, joined};
use crate::span::{Span, splice};

/// From one `res://` path to another, of a file or of a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub from: String,
    pub to: String,
}

impl Move {
    /// Where `path` ends up, if it is what moves, lies inside that, or is its sidecar.
    pub fn apply(&self, path: &str) -> Option<String> {
        let rest = path.strip_prefix(&self.from)?;
        let is_part = matches!(rest, "" | ".uid" | ".import")
            || rest.starts_with('/')
            || rest.starts_with("::");
        is_part.then(|| format!("{}{rest}", self.to))
    }

    pub fn reversed(&self) -> Self {
        Self { from: self.to.clone(), to: self.from.clone() }
    }

    fn after(&self, path: &str) -> String {
        self.apply(path).unwrap_or_else(|| path.to_owned())
    }

    /// Updates every path. The edits are to the files where they are now.
    pub fn plan(&self, index: &Index) -> Plan {
        let mut plan = Plan::default();
        for file in index.ids() {
            index[file].links.iter().for_each(|link| self.relink(index, file, link, &mut plan));
            if index[file].error.is_some() && index[file].kind != Kind::Text {
                let found = index[file].text.find(&self.from);
                found
                    .into_iter()
                    .for_each(|at| plan.doubt(file, Span::at(at), "in a file that does not parse"));
            }
        }
        plan
    }

    /// The scripts that move, and those that use one which does, at any remove.
    pub fn scripts_involved(&self, index: &Index) -> Vec<String> {
        let autoloads =
            index.settings("autoload").filter_map(|(name, _)| Some((name, index.autoload(name)?)));
        let autoloads: Vec<_> = autoloads.collect();
        let mut users: HashMap<FileId, Vec<FileId>> = HashMap::new();
        for (needed, user) in index.gather(|user| {
            let is_named = |(name, _): &&(&str, _)| {
                index[user].script.is_some() && index[user].text.contains(name)
            };
            let named: Vec<FileId> =
                autoloads.iter().filter(is_named).map(|(_, file)| *file).collect();
            index.dependencies(user).into_iter().chain(named).map(move |needed| (needed, user))
        }) {
            users.entry(needed).or_default().push(user);
        }
        let is_script = |id: &FileId| index[*id].kind == Kind::Script;
        let moved = index.under(&self.from).filter(|id| self.apply(&index[*id].path).is_some());
        let (mut pending, mut involved) =
            (Vec::from_iter(moved.filter(is_script)), BTreeSet::new());
        while let Some(file) = pending.pop() {
            involved.insert(file);
            pending.extend(users.remove(&file).into_iter().flatten());
        }
        involved.into_iter().filter(is_script).map(|id| index[id].path.clone()).collect()
    }

    fn relink(&self, index: &Index, file: FileId, link: &Link, plan: &mut Plan) {
        let (own, written) = (&index[file].path, index.written(file, link));
        let target = index.target(file, link).map(|target| &index[target].path);
        let new = match target {
            _ if written.starts_with("uid://") => return,
            Some(target) if written.starts_with(RES) => self.apply(target),
            Some(target) => {
                let is_beside = joined(folder_of(own), &written) == *target;
                let from =
                    if is_beside { folder_of(&self.after(own)).to_owned() } else { RES.to_owned() };
                let target = self.after(target);
                let new =
                    Some(relative(&from, &target)).filter(|_| joined(&from, &written) != target);
                // In a script or in data, it may be only the end of a path.
                let is_certain = link.is_required
                    || !(index[file].kind == Kind::Script
                        || own.ends_with(".cs")
                        || own.ends_with(".json"));
                if new.is_some() && !is_certain {
                    return plan.doubt(file, link.span, "relative path");
                }
                new.map(|new| {
                    if own.ends_with(".gltf") {
                        new.replace('%', "%25").replace(' ', "%20")
                    } else {
                        new
                    }
                })
            }
            None => self.apply(&written),
        };
        match new {
            Some(new) => plan.requote(index, file, link.span, &new),
            None if index
                .fixed_start(file, link)
                .is_some_and(|start| self.from.starts_with(start)) =>
            {
                plan.doubt(file, link.span, "path built in code");
            }
            None => {}
        }
    }

    /// The text of a copy of `file`, with a uid of its own, or `None` if its bytes will do.
    /// A copied script loses its `class_name`, which only one script can have.
    pub fn copied(
        &self,
        index: &Index,
        id: FileId,
        new_uid: impl FnOnce() -> String,
    ) -> Option<String> {
        let (file, mut plan) = (&index[id], Plan::default());
        if !file.is_editable() {
            return None;
        }
        for link in &file.links {
            let target = index.target(id, link).map(|target| &index[target].path);
            let is_relative = !file.slice(link.span).contains("://");
            match target {
                Some(target) if is_relative && link.is_required && self.apply(target).is_none() => {
                    plan.requote(index, id, link.span, target);
                }
                _ if is_relative
                    && file.path.ends_with(".gltf")
                    && target.is_some_and(|t| self.apply(t).is_none()) =>
                {
                    self.relink(index, id, link, &mut plan);
                }
                _ if file.kind == Kind::Sidecar => self.relink(index, id, link, &mut plan),
                _ => {}
            }
        }
        if let Some(uid) = file.uid {
            plan.replace(index, id, uid, new_uid());
        }
        let text = (!plan.edits.is_empty()).then(|| plan.text(index, id));
        without_class_name(file, text.as_deref().unwrap_or(&file.text)).or(text)
    }
}

fn without_class_name(file: &File, text: &str) -> Option<String> {
    static STATEMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bclass_name\s+\w+[ \t;]*").unwrap());
    file.class_name()?;
    let mut range = STATEMENT.find(&mask(text))?.range();
    if text[..range.start].ends_with('\n') || range.start == 0 {
        range.end += ["\r\n", "\n"]
            .iter()
            .find(|end| text[range.end..].starts_with(**end))
            .map_or(0, |end| end.len());
    }
    Some(splice(text, [(Span::new(range), "")]))
}

/// The path to `target` from `folder`, which ends in a slash.
fn relative(folder: &str, target: &str) -> String {
    let mut shared = folder;
    let mut ups = String::new();
    while !target.starts_with(shared) {
        shared = folder_of(&shared[..shared.len() - 1]);
        ups += "../";
    }
    ups + &target[shared.len()..]
}
