//! Writes and deletes files.

use std::io;
use std::path::PathBuf;

use godot::classes::resource_saver::SaverFlags;
use godot::classes::{ResourceSaver, ResourceUid};
use godot::prelude::*;
use godot_mcp_project::backups::Reason;
use godot_mcp_project::index::Kind;
use godot_mcp_project::{ResPath, disk};
use godot_mcp_protocol::{Error, Result};

use super::{Change, Edit, not_editable, settle};
use crate::editor::{backups, files, history, outside, resources, settings, tabs};
use crate::log;

/// They give a file its identity, and the editor deletes them along with it.
pub const SIDECARS: [&str; 2] = [".uid", ".import"];

struct Contents {
    path: ResPath,
    /// `None` is no file.
    other: Option<Vec<u8>>,
    /// While there is no file: its sidecars.
    sidecars: Vec<(ResPath, Vec<u8>)>,
    /// While there is one: the folders that were made for it.
    folders: Vec<PathBuf>,
    /// Whether it was saved from the loaded resource, which other changes keep in step with it.
    is_from_cache: bool,
}

impl Contents {
    fn new(path: &ResPath, other: Option<Vec<u8>>) -> Self {
        Self {
            path: path.clone(),
            other,
            sidecars: Vec::new(),
            folders: Vec::new(),
            is_from_cache: false,
        }
    }

    fn exchange(&mut self) -> io::Result<()> {
        let file = self.path.absolute();
        let current = disk::read(file)?;
        self.back_up(current.as_deref(), self.other.is_some())?;
        if let Some(bytes) = &self.other {
            self.folders.extend(disk::make_parents(file)?);
            let written = match current.is_some() && tabs::is_instanced(&self.path) {
                true => replace_instanced(&self.path, bytes),
                false => disk::write(file, bytes),
            };
            written.inspect_err(|_| remove_empty(&mut self.folders))?;
            self.sidecars
                .drain(..)
                .try_for_each(|(sidecar, bytes)| disk::write(sidecar.absolute(), &bytes))?;
        } else if current.is_some() {
            self.keep_sidecars()?;
            std::fs::remove_file(self.path.absolute())?;
        }
        self.other = current;
        Ok(())
    }

    fn back_up(&self, current: Option<&[u8]>, stays: bool) -> io::Result<()> {
        let reason = if stays { Reason::Overwritten } else { Reason::Deleted };
        let Some(current) = current else { return Ok(()) };
        for sidecar in SIDECARS.iter().filter(|_| !stays).map(|suffix| self.path.sidecar(suffix)) {
            let bytes = disk::read(sidecar.absolute())?;
            bytes.map(|bytes| backups::keep(sidecar.as_str(), reason, &bytes)).transpose()?;
        }
        backups::keep(self.path.as_str(), reason, current).map(drop)
    }

    fn keep_sidecars(&mut self) -> io::Result<()> {
        for sidecar in SIDECARS.map(|suffix| self.path.sidecar(suffix)) {
            self.sidecars.extend(disk::read(sidecar.absolute())?.map(|bytes| (sidecar, bytes)));
        }
        Ok(())
    }

    fn announce(&mut self) {
        if self.is_from_cache {
            files::update_index(&self.path);
            resources::note_in_step(&self.path);
        } else {
            files::refresh(&self.path);
        }
        outside::note_known(&self.path);
        settle::file_changed(&self.path);
        if !self.path.exists() {
            remove_empty(&mut self.folders);
        }
    }
}

/// An open scene would keep its old instances, and save what differs as its own changes.
fn replace_instanced(path: &ResPath, bytes: &[u8]) -> io::Result<()> {
    disk::write_in_another_second(path.absolute(), bytes, tabs::find(path.as_str()).is_some())?;
    let path = path.clone();
    settle::later(async move {
        let loading = tabs::loads_afresh(&path).then(|| path.to_string());
        super::renew_instances_of(Vec::from_iter(loading)).await
    });
    Ok(())
}

impl Change for Contents {
    fn swap(&mut self) -> Result<()> {
        self.exchange().map_err(|cause| cannot_write(&self.path, cause))?;
        self.announce();
        Ok(())
    }
}

/// Innermost first.
struct Folders {
    paths: Vec<PathBuf>,
    are_there: bool,
}

impl Change for Folders {
    fn swap(&mut self) -> Result<()> {
        if self.are_there {
            remove_empty(&mut self.paths.clone());
        } else {
            let made = self.paths.iter().try_for_each(std::fs::create_dir_all);
            made.map_err(|cause| Error::io("make a folder again", cause))?;
        }
        self.are_there = !self.are_there;
        settle::rescan_later();
        Ok(())
    }
}

/// A folder that something else has moved into stays.
pub(super) fn remove_empty(folders: &mut Vec<PathBuf>) {
    folders.drain(..).for_each(|folder| drop(std::fs::remove_dir(folder)));
}

pub(super) fn cannot_write(path: &ResPath, cause: impl std::fmt::Display) -> Error {
    Error::io(format!("write {path}"), cause).hint("Check its permissions and the free space.")
}

impl Edit {
    pub(super) fn check_free(&self, path: &ResPath) -> Result<()> {
        files::check_unclaimed(path)?;
        if self.scenes.iter().any(|scene| **scene == *path.as_str()) {
            let message = format!(
                "This batch has changed nodes of {path}, so it cannot also replace the file."
            );
            return Err(not_editable(message, "Use two calls."));
        }
        Ok(())
    }

    fn claim(&mut self, path: &ResPath) -> Result<()> {
        self.check_free(path)?;
        self.files.insert(path.to_string(), path.clone());
        Ok(())
    }

    /// For a tool that tells of it in its own way.
    pub fn drop_remark(&mut self, list: &str) {
        self.remarks.shift_remove(list);
    }

    /// Tells which open scenes lose their undo steps to a write of `path`.
    pub fn remark_ended_histories(&mut self, path: &ResPath, is_from_tab: bool) {
        if path.has_extension(tabs::EXTENSIONS) && path.exists() {
            for scene in history::ended_by_writing(path.as_str(), is_from_tab) {
                self.remark("ends_undo_of", scene);
            }
        }
    }

    pub fn write_file(&mut self, path: &ResPath, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.write_with_sidecars(path, bytes.into(), Vec::new())
    }

    /// The editor hears of the file only once they are there too, or it would make its own.
    pub fn write_with_sidecars(
        &mut self,
        path: &ResPath,
        bytes: Vec<u8>,
        sidecars: Vec<(ResPath, Vec<u8>)>,
    ) -> Result<()> {
        self.claim(path)?;
        backups::keep_discarded_resource(path)?;
        self.remark_ended_histories(path, false);
        self.apply(None, Contents { sidecars, ..Contents::new(path, Some(bytes)) })
    }

    /// Lets `work` write or remove the file by its own means.
    fn change_file(
        &mut self,
        path: &ResPath,
        stays: bool,
        is_from_cache: bool,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.claim(path)?;
        if !is_from_cache {
            backups::keep_discarded_resource(path)?;
        }
        let prepare = || {
            let mut contents = Contents::new(path, disk::read(path.absolute())?);
            disk::check_writable(path.absolute())?;
            contents.is_from_cache = is_from_cache;
            contents.back_up(contents.other.as_deref(), stays)?;
            contents.keep_sidecars()?;
            contents.folders = disk::make_parents(path.absolute())?;
            Ok(contents)
        };
        let mut contents = prepare().map_err(|cause: io::Error| cannot_write(path, cause))?;
        let outcome = work();
        if path.exists() {
            contents.sidecars.clear();
        }
        contents.announce();
        self.record(None, contents);
        outcome
    }

    pub fn save_resource(&mut self, resource: &Gd<Resource>, path: &ResPath) -> Result<()> {
        self.remark_ended_histories(path, false);
        let is_from_cache = self.snapshots.contains(&resource.instance_id())
            && resource.get_path() == path.as_str();
        // Parts learn which file they are in, as when the editor saves.
        let flags =
            if is_from_cache { SaverFlags::REPLACE_SUBRESOURCE_PATHS } else { SaverFlags::NONE };
        self.change_file(path, true, is_from_cache, || {
            let save = || {
                ResourceSaver::singleton().save_ex(resource).path(path.as_str()).flags(flags).done()
            };
            let (status, problems) =
                disk::guard_against_no_room(path.absolute(), || log::capture(save))
                    .map_err(|cause| cannot_write(path, cause))?;
            if status == godot::global::Error::OK {
                Ok(())
            } else {
                Err(cannot_write(path, log::reason(&problems)))
            }
        })
    }

    /// Writes a new file with its import settings. A binary resource gets a uid of its own.
    pub fn add_copy(
        &mut self,
        path: &ResPath,
        bytes: &[u8],
        import: Option<Vec<u8>>,
    ) -> Result<()> {
        self.change_file(path, true, false, || {
            let sidecar = path.sidecar(".import");
            let written = disk::write(path.absolute(), bytes).and_then(|()| {
                import.iter().try_for_each(|text| disk::write(sidecar.absolute(), text))
            });
            if import.is_none() && Kind::of(path.as_str()) == Kind::Binary {
                let uid = ResourceUid::singleton().create_id();
                ResourceSaver::singleton().set_uid(path.as_str(), uid);
            }
            written.map_err(|cause| cannot_write(path, cause))
        })
    }

    /// Removes `folder` and those in it, as far as they hold no file.
    pub fn remove_empty_folders(&mut self, folder: &ResPath) -> Result<()> {
        self.apply(None, Folders { paths: disk::folders(folder.absolute()), are_there: true })
    }

    /// Moves a file to the system's trash, so that it outlives the undo history.
    pub fn trash_file(&mut self, path: &ResPath) -> Result<()> {
        self.change_file(path, false, false, || {
            let failed = |cause| {
                Error::io(format!("move {path} to the trash"), cause).hint("Delete it by hand.")
            };
            trash::delete(path.absolute()).map_err(failed)
        })
    }

    /// Null resets it.
    pub fn set_setting(&mut self, name: &str, value: &Variant) -> Result<()> {
        self.write_file(settings::file(), settings::text_with(name, value)?)?;
        // The file may have said so already while the engine's copy differed.
        let value = if value.is_nil() { settings::default_of(name) } else { value.clone() };
        godot::classes::ProjectSettings::singleton().set_setting(name, &value);
        Ok(())
    }
}
