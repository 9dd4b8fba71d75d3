//! A refactoring as one change: many files at once, and whatever the editor has loaded from them.
//!
//! An open scene is changed twice over, in its file and in memory, so it keeps its unsaved edits
//! and its history, and discarding it leaves no dead reference.

use std::collections::{BTreeMap, HashSet};
use std::io;

use godot_mcp_project::backups::Reason;
use godot_mcp_project::gdscript::class_name;
use godot_mcp_project::refactor::changes::Change as Alteration;
use godot_mcp_project::refactor::files::Move;
use godot_mcp_project::refactor::{Outcome, Rewrite};
use godot_mcp_project::{ResPath, disk};
use godot_mcp_protocol::{Code, Error, Result};

use super::files::cannot_write;
use super::loaded::Alterations;
use super::moves::Moving;
use super::renewal::{Renewal, source_among};
use super::{Change, Edit, settle};
use crate::editor::{Scene, backups, files, outside, resources, scripts, tabs};
use crate::engine::project;

/// Paths are those before any move.
struct Patch {
    rewrites: Vec<Rewrite>,
    alterations: Vec<(String, Vec<Alteration>)>,
    /// The scenes that change in memory. Any other is reloaded if it is open.
    live: HashSet<String>,
    moving: Option<Moving>,
    is_applied: bool,
}

/// One file's part in a swap.
struct Write {
    path: ResPath,
    old: Vec<u8>,
    new: Vec<u8>,
    is_open: bool,
}

impl Patch {
    /// Where a file is now.
    fn locate(&self, path: &str) -> String {
        let moving = self.moving.as_ref().filter(|_| self.is_applied);
        moving.and_then(|moving| moving.change.apply(path)).unwrap_or_else(|| path.to_owned())
    }

    /// `None` for an open scene that has been saved since. It must be saved again instead.
    fn write_for(
        &self,
        rewrite: &Rewrite,
        path: ResPath,
        old: io::Result<Vec<u8>>,
    ) -> Result<Option<Write>> {
        let mut texts = [&*rewrite.before, &rewrite.after];
        texts.rotate_left(usize::from(self.is_applied));
        let old = old.map_err(|cause| cannot_write(&path, cause))?;
        let is_open = self.live.contains(&rewrite.path) && tabs::find(path.as_str()).is_some();
        let new = if old == texts[0].as_bytes() {
            texts[1].into()
        } else if path.has_extension(&["import"]) {
            with_lines_swapped(&String::from_utf8_lossy(&old), texts).into()
        } else if is_open {
            return Ok(None);
        } else {
            return Err(Error::new(Code::Conflict, format!("{path} has changed meanwhile."))
                .hint("Nothing was changed. Call again."));
        };
        Ok(Some(Write { path, old, new, is_open }))
    }

    /// All of it or none.
    fn change_disk(&mut self, writes: &[Write]) -> Result<()> {
        let old: Vec<_> =
            writes.iter().map(|write| (write.path.as_str(), &write.old[..])).collect();
        backups::with_store(|store| store.keep_all(Reason::Overwritten, &old)).map_err(
            |cause| {
                Error::io("back up the files", cause)
                    .hint("Check ~/.godot-mcp/backups. Nothing was changed.")
            },
        )?;
        let mut outcomes = disk::each(writes, |write| write.put(&write.new));
        let failed = outcomes
            .iter_mut()
            .zip(writes)
            .find_map(|(outcome, write)| Some(cannot_write(&write.path, outcome.as_ref().err()?)));
        let is_applied = self.is_applied;
        let rename = || self.moving.iter_mut().try_for_each(|moving| moving.rename(is_applied));
        failed.map_or_else(rename, Err).inspect_err(|_| {
            let written = writes.iter().zip(outcomes).filter(|(_, outcome)| outcome.is_ok());
            written.for_each(|(write, _)| drop(write.put(&write.old)));
        })
    }

    /// Tells the editor of every file, scripts last and together, since they need each other.
    fn announce(&self, renewal: &mut Renewal) -> Result<()> {
        // By whether its class keeps its name. The others need one that does not to be compiled first.
        let mut changed_scripts = BTreeMap::new();
        let (mut scenes, mut others) = (Vec::new(), Vec::new());
        for rewrite in &self.rewrites {
            let path = project().resolve(&self.locate(&rewrite.path))?;
            outside::note_known(&path);
            if path.has_extension(&["gd"]) {
                changed_scripts
                    .insert(path, class_name(&rewrite.before) == class_name(&rewrite.after));
            } else if path.has_extension(tabs::EXTENSIONS) {
                scenes.push((path, self.live.contains(&rewrite.path)));
            } else {
                others.push(path);
            }
        }
        let moved = self.moving.as_ref().map(|moving| moving.announce(self.is_applied, renewal));
        let (involved, _vacated) = moved.transpose()?.unwrap_or_default();
        changed_scripts.extend(involved.into_iter().map(|path| (path, true)));
        for (path, is_live) in scenes {
            resources::uncache(&path);
            renewal.changed.push(path.to_string());
            if is_live {
                tabs::adopt_own_write(&path)
            } else {
                renewal.stale.push(path.to_string())
            }
        }
        for path in others {
            match path.as_str().strip_suffix(".import") {
                Some(source) => files::refresh(&project().resolve(source)?),
                // What is loaded of it is altered in place, which keeps its unsaved edits.
                None if path.has_extension(&["tres"]) => {
                    files::update_index(&path);
                    resources::note_in_step(&path);
                }
                None => files::refresh(&path),
            }
        }
        let mut ordered = Vec::from_iter(changed_scripts.keys().cloned());
        ordered.sort_by_key(|path| changed_scripts[path]);
        scripts::refresh_together(&ordered);
        Ok(())
    }
}

impl Change for Patch {
    fn swap(&mut self) -> Result<()> {
        let (mut writes, mut saved_since) = (Vec::new(), Vec::new());
        let located =
            self.rewrites.iter().map(|rewrite| project().resolve(&self.locate(&rewrite.path)));
        let paths: Vec<ResPath> = located.collect::<Result<_>>()?;
        let contents = disk::each(&paths, |path| std::fs::read(path.absolute()));
        for ((rewrite, path), old) in self.rewrites.iter().zip(paths).zip(contents) {
            match self.write_for(rewrite, path, old)? {
                Some(write) => writes.push(write),
                None => saved_since.push(rewrite.path.clone()),
            }
        }
        let mut alterations = Alterations::default();
        for (path, list) in &self.alterations {
            alterations.find(&self.locate(path), self.live.contains(path), list, !self.is_applied);
        }

        self.change_disk(&writes)?;
        self.is_applied = !self.is_applied;
        alterations.detach();
        let to_save = saved_since.iter().map(|path| self.locate(path)).collect();
        let mut renewal = Renewal { to_save, ..Renewal::default() };
        self.announce(&mut renewal)?;
        alterations.attach();

        settle::later(renewal.run(move || alterations.set_again()));
        Ok(())
    }
}

impl Write {
    /// The editor asks about an open scene whose file is newer than its tab, and renews the
    /// instances of a scene only if the file's time differs in whole seconds.
    fn put(&self, bytes: &[u8]) -> io::Result<()> {
        match self.path.has_extension(tabs::EXTENSIONS) {
            true => disk::write_in_another_second(self.path.absolute(), bytes, self.is_open),
            false => disk::write(self.path.absolute(), bytes),
        }
    }
}

/// For a file that the importer rewrites as well. No edit adds or removes a line of one.
fn with_lines_swapped(text: &str, [from, to]: [&str; 2]) -> String {
    let changed = from.lines().zip(to.lines()).filter(|(from, to)| from != to);
    changed.fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

impl Edit {
    /// Applies a refactoring, along with the move that it was planned for, if any.
    pub fn patch(&mut self, outcome: &mut Outcome, moving: Option<Moving>) -> Result<()> {
        let change: Option<&Move> = moving.as_ref().map(|moving| &moving.change);
        let mut pending =
            self.scenes.iter().map(|it| &**it).chain(self.saves.iter().map(|it| &**it));
        if let Some(scene) = pending.find(|it| change.is_some_and(|to| to.apply(it).is_some())) {
            let message = format!("This batch has changed {scene}, so it cannot also move it.");
            return Err(super::not_editable(message, "Use two calls."));
        }
        // The editor keeps the path of a scene's base where no script can change it.
        let loses_base = |scene: &Scene| {
            change.is_some_and(|change| {
                scene.inherited_files().first().is_some_and(|base| change.apply(base).is_some())
            })
        };
        let rewritten: HashSet<&str> =
            outcome.rewrites.iter().map(|rewrite| &*rewrite.path).collect();
        let is_changed = |file: &str| {
            rewritten.contains(file) || change.is_some_and(|change| change.apply(file).is_some())
        };
        self.spans_files |= !rewritten.is_empty() || change.is_some();
        let mut live = HashSet::new();
        for scene in tabs::all() {
            if outcome.reshaped.contains(&*scene.path) || loses_base(&scene) {
                self.claim_patched(&project().resolve(&scene.path)?)?;
                self.remark("reloaded", &*scene.path);
            } else {
                if self.spans_files && source_among(&scene, is_changed).is_some() {
                    self.remark("reloaded", &*scene.path);
                }
                live.insert(scene.path.to_string());
            }
        }
        let (rewrites, alterations) =
            (outcome.rewrites.clone(), std::mem::take(&mut outcome.changes));
        // The importer has its own say in an `.import` file, so that is not watched.
        let watched =
            rewrites.iter().filter(|r| !live.contains(&r.path) && !r.path.ends_with(".import"));
        for rewrite in watched {
            let moved = change.and_then(|change| change.apply(&rewrite.path));
            for path in moved.iter().chain([&rewrite.path]) {
                self.claim_patched(&project().resolve(path)?)?;
            }
        }
        if rewrites.is_empty()
            && moving.is_none()
            && alterations.iter().all(|(_, list)| list.is_empty())
        {
            return Ok(());
        }
        self.apply(None, Patch { rewrites, alterations, live, moving, is_applied: false })
    }

    /// As [`Self::patch`], but an open scene changes in memory alone, and is left unsaved.
    pub fn patch_unless_open(&mut self, outcome: &mut Outcome) -> Result<()> {
        for scene in tabs::all() {
            outcome.rewrites.retain(|rewrite| rewrite.path != *scene.path);
            if outcome.changes.iter().any(|(path, _)| **path == *scene.path)
                && !self.has_changed(&scene)
            {
                self.scenes.push(scene.path);
            }
        }
        self.patch(outcome, None)
    }

    fn claim_patched(&mut self, path: &ResPath) -> Result<()> {
        self.check_free(path)?;
        if resources::is_resource_file(path) {
            resources::catch_up(path)?;
        }
        self.patched.insert(path.clone());
        Ok(())
    }
}
