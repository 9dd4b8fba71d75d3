//! A snapshot of a whole project, parsed: what each file holds, and what refers to what.

mod cache;
pub mod check;
mod classes;
pub mod engine;
mod file;
mod leads;
mod links;
mod mentions;
mod names;
mod node_paths;
mod node_uses;
mod search;
mod symbols;
mod tree;
mod types;
mod usage;

use std::collections::HashMap;
use std::ops;
use std::sync::{Arc, OnceLock};

pub(crate) use cache::Listing;
pub use cache::{EditorView, Texts};
pub use classes::{ClassId, MemberId};
pub use file::{File, Kind, extension};
use godot_mcp_protocol::value::Literal;
use godot_mcp_protocol::{Code, Error, Json, Result};
pub use links::{Link, folder_of, joined};
pub use mentions::Sought;
pub use names::Named;
pub use node_paths::{PathSite, Route, SiteKind};
use rayon::prelude::*;
pub use symbols::{Proof, Symbol, Use};
pub use tree::{Layer, Place, Tree, TreeNode};

use crate::Project;
use crate::config::Config;

pub const RES: &str = "res://";
pub const ADDONS: &str = "res://addons/";
pub const SETTINGS: &str = "res://project.godot";

/// A file of one [`Index`]. Ids are in the order of the files' paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

pub struct Index {
    project: Project,
    files: Vec<Arc<File>>,
    paths: HashMap<String, FileId>,
    uids: HashMap<String, FileId>,
    /// By `class_name`.
    classes: HashMap<String, FileId>,
    /// Those of `project.godot` as `section/key`, with their engine text.
    settings: Vec<(String, String)>,
    trees: Vec<OnceLock<Tree>>,
    path_sites: Vec<OnceLock<Vec<PathSite>>>,
    placements: OnceLock<HashMap<FileId, Vec<Place>>>,
}

impl FileId {
    fn number(self) -> usize {
        self.0 as usize
    }
}

impl ops::Index<FileId> for Index {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id.number()]
    }
}

impl Index {
    fn new(project: Project, files: Vec<Arc<File>>) -> Self {
        let numbered = || files.iter().zip((0..).map(FileId));
        let paths: HashMap<_, _> = numbered().map(|(file, id)| (file.path.clone(), id)).collect();
        let uid = |(file, id): (&Arc<File>, FileId)| {
            let owner = || paths.get(file.path.rsplit_once('.')?.0).copied();
            let owner = if file.kind == Kind::Sidecar { owner()? } else { id };
            Some((file.slice(file.uid?).to_owned(), owner))
        };
        let class = |(file, id): (&Arc<File>, FileId)| Some((file.class_name()?.to_owned(), id));
        let config =
            paths.get(SETTINGS).and_then(|id| Config::parse(&files[id.number()].text).ok());
        let entries = config.iter().flat_map(Config::entries);
        let settings = entries.map(|e| (format!("{}/{}", e.section, e.key), e.value.to_owned()));
        Self {
            project,
            uids: numbered().filter_map(uid).collect(),
            classes: numbered().filter_map(class).collect(),
            settings: settings.collect(),
            trees: files.iter().map(|_| OnceLock::new()).collect(),
            path_sites: files.iter().map(|_| OnceLock::new()).collect(),
            placements: OnceLock::new(),
            paths,
            files,
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + Clone + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// What `visit` finds in each file, on all cores, in the order of the files.
    pub fn gather<T: Send, I: IntoIterator<Item = T>>(
        &self,
        visit: impl Fn(FileId) -> I + Send + Sync,
    ) -> Vec<T> {
        (0..self.files.len() as u32).into_par_iter().map(FileId).flat_map_iter(visit).collect()
    }

    /// By its exact `res://` path.
    pub fn id(&self, path: &str) -> Option<FileId> {
        self.paths.get(path).copied()
    }

    pub fn by_uid(&self, uid: &str) -> Option<FileId> {
        self.uids.get(uid).copied()
    }

    /// The file that a caller means, by a path in any spelling or by its uid.
    pub fn find(&self, typed: &str) -> Result<FileId> {
        if let Some(id) = self.by_uid(typed.trim()) {
            return Ok(id);
        }
        let path = self.project.existing(typed)?;
        let in_any_case =
            || self.ids().find(|id| self[*id].path.eq_ignore_ascii_case(path.as_str()));
        self.id(path.as_str()).or_else(in_any_case).ok_or_else(|| {
            Error::new(Code::FileNotFound, format!("{path} is hidden from the editor."))
                .hint("It is a link, or lies in a dot folder or under a .gdignore.")
        })
    }

    /// The file that a caller means, or all of those in a folder.
    pub fn find_all(&self, typed: &str) -> Result<Vec<FileId>> {
        match self.project.folder(Some(typed)) {
            Ok(folder) => Ok(self.under(&folder.prefix()).collect()),
            Err(_) => Ok(vec![self.find(typed)?]),
        }
    }

    /// As [`Self::find`], for a file that must be a readable script or text scene.
    pub fn find_parsed(&self, typed: &str, kind: Kind) -> Result<FileId> {
        let id = self.find(typed)?;
        let file = &self[id];
        if let Some(error) = &file.error {
            return Err(error.clone().within(&file.path));
        }
        let (what, hint) = match kind {
            _ if file.kind == kind => return Ok(id),
            Kind::Script => ("a GDScript file", "Give a .gd file."),
            _ => ("a text scene", "Give a .tscn file. A binary scene needs the editor open."),
        };
        Err(Error::new(Code::InvalidPath, format!("{} is not {what}.", file.path)).hint(hint))
    }

    /// The readable text scenes whose path holds `filter`, in any case.
    pub fn scenes(&self, filter: Option<&str>) -> Vec<FileId> {
        let filter = filter.unwrap_or_default().replace('\\', "/").to_lowercase();
        let is_wanted = |file: &File| {
            let is_scene = file.kind == Kind::Scene && file.document.is_some();
            is_scene && file.path.to_lowercase().contains(&filter)
        };
        self.ids().filter(|id| is_wanted(&self[*id])).collect()
    }

    /// The settings under `section`, such as `autoload` or `input`, with their engine text.
    pub fn settings<'a>(&'a self, section: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.settings.iter().filter_map(move |(path, value)| {
            Some((path.strip_prefix(section)?.strip_prefix('/')?, value.as_str()))
        })
    }

    /// One setting, as engine text.
    pub fn setting<'a>(&'a self, section: &'a str, key: &str) -> Option<&'a str> {
        self.settings(section).find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    fn setting_file(&self, section: &str, key: &str) -> Option<FileId> {
        let path = Literal::parse(self.setting(section, key)?)?.into_json();
        self.follow(self.id(SETTINGS)?, path.as_str()?.trim_start_matches('*'))
    }

    pub fn main_scene(&self) -> Option<FileId> {
        self.setting_file("application", "run/main_scene")
    }

    /// An autoload's script or scene.
    pub fn autoload(&self, name: &str) -> Option<FileId> {
        self.setting_file("autoload", name)
    }

    /// The files that an answer could not take into account, each with the reason.
    pub fn unreadable(&self) -> Vec<Json> {
        const LISTED: usize = 20;
        let failed = self.files.iter().filter_map(|file| Some((file, file.error.as_ref()?)));
        let failed = failed.map(|(file, error)| format!("{}: {}", file.path, error.message));
        failed.take(LISTED).map(Json::from).collect()
    }
}
