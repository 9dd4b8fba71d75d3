//! Lists the files that the editor would show.

use std::fs::{self, DirEntry};
use std::path::Path;

use rayon::prelude::*;

use crate::{Project, ResPath};

impl Project {
    /// Every file under `folder`, sorted. Leaves out dot entries, links, and folders that have a
    /// `.gdignore` or a project of their own, other than `folder` itself.
    pub fn files(&self, folder: &ResPath) -> Vec<ResPath> {
        walk(folder, |path, _| self.resolve(&path).ok())
    }
}

/// What `keep` makes of each file that [`Project::files`] lists, given its `res://` path.
pub(crate) fn walk<T: Send>(
    folder: &ResPath,
    keep: impl Fn(String, &DirEntry) -> Option<T> + Sync,
) -> Vec<T> {
    descend(entries(folder.absolute()), &folder.prefix(), &keep)
}

/// Folders' names end in a slash, so that sorting each folder sorts the whole paths.
fn entries(folder: &Path) -> Vec<(String, DirEntry)> {
    let named = |entry: DirEntry| {
        let kind = entry.file_type().ok().filter(|kind| kind.is_dir() || kind.is_file())?;
        let name = entry.file_name().into_string().ok()?;
        Some((if kind.is_dir() { name + "/" } else { name }, entry))
    };
    let mut entries: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(named).collect();
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    entries
}

fn descend<T: Send>(
    listed: Vec<(String, DirEntry)>,
    prefix: &str,
    keep: &(impl Fn(String, &DirEntry) -> Option<T> + Sync),
) -> Vec<T> {
    let visit = |(name, entry): (String, DirEntry)| {
        let path = [prefix, &name].concat();
        if !name.ends_with('/') {
            return Vec::from_iter(keep(path, &entry));
        }
        let inside = entries(&entry.path());
        let is_apart = inside.iter().any(|(name, _)| Project::APART.contains(&&**name));
        if is_apart { Vec::new() } else { descend(inside, &path, keep) }
    };
    listed.into_par_iter().filter(|(name, _)| !name.starts_with('.')).flat_map_iter(visit).collect()
}
