//! Lists the files that the editor would show.

use std::path::Path;

use crate::{Project, ResPath};

impl Project {
    /// Every file under `folder`, sorted. Leaves out dot entries, links, and folders that have a
    /// `.gdignore`, other than `folder` itself.
    pub fn files(&self, folder: &ResPath) -> Vec<ResPath> {
        let is_ignored = |path: &Path| path.join(".gdignore").exists();
        let walk = ignore::WalkBuilder::new(folder.absolute())
            .standard_filters(false)
            .hidden(true)
            .filter_entry(move |entry| {
                !(entry.file_type().is_some_and(|kind| kind.is_dir()) && is_ignored(entry.path()))
            })
            .build();
        let files =
            walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut files: Vec<ResPath> = files
            .filter_map(|entry| {
                self.resolve(entry.path().strip_prefix(self.root()).ok()?.to_str()?).ok()
            })
            .collect();
        files.sort_unstable_by(|a, b| a.as_str().cmp(b.as_str()));
        files
    }
}
