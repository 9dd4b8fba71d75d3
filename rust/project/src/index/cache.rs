//! Keeps each project's index between calls, and brings it up to date before each.
//!
//! A watcher's events can arrive after the call that needs them, so every call compares the
//! files' stamps instead. That reads no file that is unchanged.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, SystemTime};

use godot_mcp_protocol::Object;
use rayon::prelude::*;

use super::{File, Index, Kind};
use crate::disk::Stamp;
use crate::text::TextFile;
use crate::walk::walk;
use crate::{Project, ResPath, lock};

/// The coarsest clock of a common file system. A second write within it may keep the stamp.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// What an editor knows beyond the text files on disk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EditorView {
    pub edited_scene: Option<String>,
    /// For a binary scene its scene text, or else the paths that it needs, one to a line.
    pub binaries: Texts,
    pub unsaved: Texts,
    pub executable: Option<PathBuf>,
    /// Its version, selection and errors, as fields of the project's overview.
    pub state: Object,
}

/// By `res://` path.
pub type Texts = BTreeMap<String, Arc<str>>;

/// Each file, with the stamp that would prove it unchanged, if there is one.
pub(crate) type Listing = Arc<[(String, Option<Stamp>)]>;

#[derive(Default)]
struct Cache {
    on_disk: Option<Arc<Index>>,
    /// For each file of `on_disk`, the stamp that proves it unchanged, if there is one.
    stamps: Vec<Option<Stamp>>,
    with_binaries: Overlay,
    with_unsaved: Overlay,
}

/// An index, the texts that were last laid over it, and the result.
#[derive(Default)]
struct Overlay(Option<(Arc<Index>, Texts, Arc<Index>)>);

impl Project {
    /// The project as it is now, unsaved scenes included. Slow the first time, so keep it off
    /// the editor's main thread.
    pub fn index(&self) -> Arc<Index> {
        self.indexes().1
    }

    /// A copy for one call, which walks the folders now and never again.
    pub fn listed(&self) -> Self {
        let mut listed = self.clone();
        listed.listing = Some(self.listing());
        listed
    }

    fn listing(&self) -> Listing {
        self.listing.clone().unwrap_or_else(|| {
            let settled = SystemTime::now() - CLOCK_STEP;
            let files = walk(&self.resolve("").expect("the root is a path"), |path, entry| {
                let is_text = Kind::of(&path).is_text();
                let stamp =
                    is_text.then(|| Stamp::from_metadata(&entry.metadata().ok()?)).flatten();
                Some((path, stamp.filter(|stamp| stamp.modified < settled)))
            });
            files.into()
        })
    }

    /// The files that only the engine can read.
    pub fn binary_files(&self) -> Vec<(ResPath, Option<Stamp>)> {
        let listing = self.listing();
        let binaries = listing.par_iter().filter(|(path, _)| Kind::of(path) == Kind::Binary);
        let paths = binaries.filter_map(|(path, _)| self.resolve(path).ok());
        paths.map(|path| (path.clone(), Stamp::of(path.absolute()))).collect()
    }

    fn cache(&self) -> Arc<Mutex<Cache>> {
        static CACHES: LazyLock<Mutex<HashMap<PathBuf, Arc<Mutex<Cache>>>>> =
            LazyLock::new(Mutex::default);
        lock(&CACHES).entry(self.root().to_owned()).or_default().clone()
    }

    /// The files alone, for a tool that is not `indexed()`. It keeps what an editor has laid over
    /// them for the next that is.
    pub fn on_disk(&self) -> Arc<Index> {
        lock(&self.cache()).refresh(self)
    }

    /// The project as it is on disk, and as the editor has it. Their files have the same ids.
    pub fn indexes(&self) -> (Arc<Index>, Arc<Index>) {
        let cache = self.cache();
        let mut cache = lock(&cache);
        let on_disk = cache.refresh(self);
        let saved = cache.with_binaries.over(on_disk, &self.editor.binaries);
        (saved.clone(), cache.with_unsaved.over(saved, &self.editor.unsaved))
    }
}

impl Cache {
    fn refresh(&mut self, project: &Project) -> Arc<Index> {
        let current = |&(ref path, stamp): &(String, Option<Stamp>)| {
            let known = self.on_disk.as_ref().and_then(|index| {
                index.id(path).map(|id| (&index.files[id.number()], self.stamps[id.number()]))
            });
            match known {
                Some((file, old)) if !file.kind.is_text() || (old.is_some() && old == stamp) => {
                    (file.clone(), stamp)
                }
                _ => (read(project, path.clone(), known.map(|(file, _)| file)), stamp),
            }
        };
        let (files, stamps): (Vec<_>, Vec<_>) = project.listing().par_iter().map(current).unzip();
        self.stamps = stamps;
        let is_same = |index: &Arc<Index>| {
            index.files.iter().map(Arc::as_ptr).eq(files.iter().map(Arc::as_ptr))
        };
        let index = self
            .on_disk
            .take()
            .filter(is_same)
            .unwrap_or_else(|| Arc::new(Index::new(Project::new(project.root()), files)));
        self.on_disk.insert(index).clone()
    }
}

fn read(project: &Project, path: String, known: Option<&Arc<File>>) -> Arc<File> {
    if !Kind::of(&path).is_text() {
        return Arc::new(File::unread(path, None));
    }
    let text = project.resolve(&path).and_then(|path| {
        if path.is_secret() { Ok(TextFile::default()) } else { TextFile::read(&path) }
    });
    match (text, known) {
        (Ok(text), Some(known)) if *known.text == *text.raw() && !text.raw().is_empty() => {
            known.clone()
        }
        (Ok(text), _) => Arc::new(File::parse(path, text.raw())),
        (Err(error), _) => Arc::new(File::unread(path, Some(error))),
    }
}

impl Overlay {
    fn over(&mut self, base: Arc<Index>, texts: &Texts) -> Arc<Index> {
        let last = self.0.take();
        if texts.is_empty() {
            return base;
        }
        let seen = |file: &Arc<File>| {
            let Some(text) = texts.get(&file.path) else { return file.clone() };
            let known = last
                .as_ref()
                .and_then(|(.., last)| Some(&last.files[last.id(&file.path)?.number()]));
            let known = known.filter(|known| known.text == *text).cloned();
            known.unwrap_or_else(|| Arc::new(File::parse(file.path.clone(), text)))
        };
        let index = match &last {
            Some((old, same, index)) if Arc::ptr_eq(old, &base) && same == texts => index.clone(),
            _ => {
                let mut index =
                    Index::new(base.project.clone(), base.files.par_iter().map(seen).collect());
                // These texts were written elsewhere, so they lack their files' uids.
                index.uids.extend(base.uids.iter().map(|(uid, id)| (uid.clone(), *id)));
                Arc::new(index)
            }
        };
        self.0 = Some((base, texts.clone(), index.clone()));
        index
    }
}
