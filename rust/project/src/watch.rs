//! Hears which of a project's files change, so that nobody has to look at them all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::{Project, ResPath};

pub struct Watcher {
    project: Project,
    /// The root as the system names it in events.
    real_root: PathBuf,
    system: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
}

impl Watcher {
    pub fn start(project: &Project) -> notify::Result<Self> {
        let (sender, events) = channel();
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut system = RecommendedWatcher::new(sender, config)?;
        let real_root = project.root().canonicalize()?;
        // Folder by folder, which leaves out the thousands in `.godot` and `.git`.
        system.watch(&real_root, RecursiveMode::NonRecursive)?;
        for entry in std::fs::read_dir(&real_root)?
            .flatten()
            .filter(|entry| is_watched_folder(&entry.path()))
        {
            system.watch(&entry.path(), RecursiveMode::Recursive)?;
        }
        Ok(Self { project: project.clone(), real_root, system, events })
    }

    /// Waits for the events that the system has queued, so that [`Self::take`] misses no write
    /// which has finished. macOS offers no such wait, and reports some milliseconds late.
    pub fn catch_up(&mut self) {
        // The root is watched already, but the request is answered only after all queued events.
        if cfg!(target_os = "linux") {
            let _ = self.system.watch(&self.real_root, RecursiveMode::NonRecursive);
        }
    }

    /// The files that were written, added or removed since the last call.
    pub fn take(&mut self) -> BTreeSet<ResPath> {
        let mut changed = BTreeSet::new();
        while let Ok(event) = self.events.try_recv() {
            let paths = match event {
                Ok(event) if event.need_rescan() => vec![self.real_root.clone()],
                // A folder whose time or permissions changed holds nothing new.
                // Linux reports a change to its modification time alone as one to its data.
                Ok(Event {
                    kind: notify::EventKind::Modify(ModifyKind::Metadata(_) | ModifyKind::Data(_)),
                    paths,
                    ..
                }) => paths.into_iter().filter(|path| path.is_file()).collect(),
                Ok(event) => event.paths,
                Err(_) => continue,
            };
            paths.iter().for_each(|path| self.note(path, &mut changed));
        }
        changed
    }

    fn note(&mut self, real: &Path, changed: &mut BTreeSet<ResPath>) {
        let relative = real.strip_prefix(&self.real_root).ok().and_then(Path::to_str);
        let path = relative.and_then(|relative| self.project.resolve(relative).ok());
        let Some(path) = path.filter(|path| !path.as_str().contains("/.")) else { return };
        if !real.is_dir() {
            changed.insert(path);
            return;
        }
        if real.parent() == Some(&self.real_root) {
            let _ = self.system.watch(real, RecursiveMode::Recursive);
        }
        // What was put into a new folder before it was watched raised no event.
        changed.extend(self.project.files(&path));
    }
}

fn is_watched_folder(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && path.symlink_metadata().is_ok_and(|entry| entry.is_dir())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn no_finished_write_is_missed() {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::new(folder.path());
        let mut watcher = Watcher::start(&project).unwrap();
        for round in 0..300 {
            let path = project.resolve(&format!("a{}/b{}/c.gd", round % 7, round % 50)).unwrap();
            for file in [path.absolute(), &folder.path().join(".godot/cache")] {
                crate::disk::make_parents(file).unwrap();
                crate::disk::write(file, b"x").unwrap();
            }
            watcher.catch_up();
            assert_eq!(watcher.take(), BTreeSet::from([path]), "round {round}");
        }
    }

    #[test]
    fn a_folders_new_time_changes_none_of_its_files() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.gd"), "").unwrap();
        let mut watcher = Watcher::start(&Project::new(folder.path())).unwrap();
        std::fs::File::open(folder.path()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        watcher.catch_up();
        assert_eq!(watcher.take(), BTreeSet::new());
    }
}
