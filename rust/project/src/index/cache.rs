//! Keeps each project's index between calls, and brings it up to date before each.
//!
//! A watcher's events can arrive after the call that needs them, so every call compares the
//! files' stamps instead. That reads no file that is unchanged.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use super::{File, Index, Kind};
use crate::Project;
use crate::disk::Stamp;
use crate::text::TextFile;
use crate::walk::walk;

/// The coarsest clock of a common file system. A second write within it may keep the stamp.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// What an editor knows beyond the text files on disk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EditorView {
    pub edited_scene: Option<String>,
    /// By path: scene text for each unsaved or binary scene, and for each other binary resource
    /// the paths that it needs, one to a line.
    pub texts: BTreeMap<String, Arc<str>>,
}

#[derive(Default)]
struct Cache {
    saved: Option<Arc<Index>>,
    /// For each file of `saved`, the stamp that proves it unchanged, if there is one.
    stamps: Vec<Option<Stamp>>,
    /// `saved` with the last view's texts laid over it.
    seen: Option<(Arc<EditorView>, Arc<Index>)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Project {
    /// The project as it is now, unsaved scenes included. Slow the first time, so keep it off
    /// the editor's main thread.
    pub fn index(&self) -> Arc<Index> {
        self.indexes().1
    }

    /// The project as it is on disk, and as the editor has it. Their files have the same ids.
    pub fn indexes(&self) -> (Arc<Index>, Arc<Index>) {
        static CACHES: LazyLock<Mutex<HashMap<PathBuf, Arc<Mutex<Cache>>>>> =
            LazyLock::new(Mutex::default);
        let cache = lock(&CACHES).entry(self.root().to_owned()).or_default().clone();
        let mut cache = lock(&cache);
        let saved = cache.refresh(self);
        if self.editor.texts.is_empty() {
            return (saved.clone(), saved);
        }
        let kept = cache.seen.take().filter(|(view, _)| view.texts == self.editor.texts);
        let seen = kept.unwrap_or_else(|| (self.editor.clone(), overlaid(&saved, &self.editor)));
        (saved, cache.seen.insert(seen).1.clone())
    }
}

impl Cache {
    fn refresh(&mut self, project: &Project) -> Arc<Index> {
        let settled = SystemTime::now() - CLOCK_STEP;
        let root = project.resolve("").expect("the root is a path");
        let listed = walk(&root, |path, entry| {
            let is_text = Kind::of(&path).is_text();
            let stamp = is_text.then(|| Stamp::from_metadata(&entry.metadata().ok()?)).flatten();
            Some((path, stamp.filter(|stamp| stamp.modified < settled)))
        });
        let current = |(path, stamp): (String, Option<Stamp>)| {
            let known = self.saved.as_ref().and_then(|index| {
                index.id(&path).map(|id| (&index.files[id.number()], self.stamps[id.number()]))
            });
            match known {
                Some((file, old)) if !file.kind.is_text() || (old.is_some() && old == stamp) => {
                    (file.clone(), stamp)
                }
                _ => (read(project, path, known.map(|(file, _)| file)), stamp),
            }
        };
        let (files, stamps): (Vec<_>, Vec<_>) = listed.into_par_iter().map(current).unzip();
        self.stamps = stamps;
        let is_same = |index: &Arc<Index>| {
            index.files.iter().map(Arc::as_ptr).eq(files.iter().map(Arc::as_ptr))
        };
        let index = self.saved.take().filter(is_same).unwrap_or_else(|| {
            self.seen = None;
            Arc::new(Index::new(Project::new(project.root()), files))
        });
        self.saved.insert(index).clone()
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

fn overlaid(saved: &Index, view: &EditorView) -> Arc<Index> {
    let seen = |file: &Arc<File>| match view.texts.get(&file.path) {
        Some(text) => Arc::new(File::parse(file.path.clone(), text)),
        None => file.clone(),
    };
    let mut index = Index::new(saved.project.clone(), saved.files.par_iter().map(seen).collect());
    // The text of an unsaved scene was written elsewhere, so it lacks the file's uid.
    index.uids.extend(saved.uids.iter().map(|(uid, id)| (uid.clone(), *id)));
    Arc::new(index)
}
