//! Reads and writes whole files, so that a failure leaves the old one as it was.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use crate::lock;

/// The file's bytes, or `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Replaces or creates a file in one step, keeping its permissions and any link to it.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_dated(path, bytes, None)
}

/// As [`write`], and makes the folders that the file needs.
pub fn write_with_folders(path: &Path, bytes: &[u8]) -> io::Result<()> {
    make_parents(path).and_then(|_| write(path, bytes))
}

/// By file: the whole seconds that it was dated at, any of which a reader may still remember.
static DATES: Mutex<BTreeSet<(PathBuf, u64)>> = Mutex::new(BTreeSet::new());

pub fn whole_seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// Keeps [`write_in_another_second`] from ever giving the file the time that it has now.
pub fn note_date(path: &Path) {
    lock(&DATES).extend(Stamp::of(path).map(|it| (path.to_owned(), whole_seconds(it.modified))));
}

/// As [`write`], and the file's time changes by a second at least: back, or else forward.
pub fn write_in_another_second(path: &Path, bytes: &[u8], goes_back: bool) -> io::Result<()> {
    const SECOND: Duration = Duration::from_secs(1);
    let old = fs::metadata(path)?.modified()?;
    let mut time = if goes_back { old - SECOND } else { SystemTime::now().max(old + SECOND) };
    while goes_back && lock(&DATES).contains(&(path.to_owned(), whole_seconds(time))) {
        time -= SECOND;
    }
    write_dated(path, bytes, Some(time))
}

/// The time that a write to `path` would get now. A file system's clock can lag the system's.
pub fn clock_at(path: &Path) -> io::Result<SystemTime> {
    draft(path, &[])?.as_file().metadata()?.modified()
}

fn write_dated(path: &Path, bytes: &[u8], time: Option<SystemTime>) -> io::Result<()> {
    check_writable(path)?;
    let path = followed(path);
    let new = draft(&path, bytes)?;
    time.map(|time| new.as_file().set_modified(time)).transpose()?;
    new.persist(&path)?;
    Ok(())
}

fn followed(path: &Path) -> PathBuf {
    path.is_symlink().then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.to_owned())
}

/// A hidden file beside `path`, ready to take its place.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Through `File::create`, since a temporary file is otherwise private to its owner.
    let mut file = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(Path::new(".")), |name| fs::File::create_new(name))?;
    file.as_file_mut().write_all(bytes)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file)
}

/// Runs `save`, in which the engine writes `path`. When room runs out, the engine puts a cut-off
/// file in the old one's place and mostly says nothing. So if there is no room for a longer file
/// afterwards, the old one comes back, from a copy that has kept its space.
pub fn guard_against_no_room<T>(path: &Path, save: impl FnOnce() -> T) -> io::Result<T> {
    const BLOCK: [u8; 8192] = [0; 8192];
    let path = followed(path);
    let spare = read(&path)?.map(|old| draft(&path, &old)).transpose()?;
    let mut probe = draft(&path, &[])?;
    let saved = save();
    let length = fs::metadata(&path).map_or(0, |file| file.len());
    let probe = probe.as_file_mut();
    if let Err(no_room) = probe.seek(SeekFrom::Start(length)).and_then(|_| probe.write_all(&BLOCK))
    {
        match spare {
            Some(spare) => drop(spare.persist(&path)?),
            None => drop(fs::remove_file(&path)),
        }
        return Err(no_room);
    }
    Ok(saved)
}

/// Works on many files at once, on more threads than cores, since they mostly wait for the disk.
pub fn each<T: Sync, R: Send>(files: &[T], work: impl Fn(&T) -> R + Send + Sync) -> Vec<R> {
    const THREADS: usize = 12;
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
        ThreadPoolBuilder::new().num_threads(THREADS).build().expect("threads can be started")
    });
    if files.len() < THREADS {
        return files.iter().map(work).collect();
    }
    POOL.install(|| files.par_iter().map(work).collect())
}

/// Whether something other than `own` is at `path`. Some disks take two spellings for one file.
pub fn is_taken(path: &Path, own: &Path) -> bool {
    path.symlink_metadata().is_ok() && !same_file::is_same_file(path, own).unwrap_or(false)
}

/// `folder` and all folders inside it, innermost first. Links are not followed.
pub fn folders(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).contents_first(true).into_iter().flatten();
    let folders = entries.filter(|entry| entry.depth() == 0 || entry.file_type().is_dir());
    folders.map(DirEntry::into_path).collect()
}

/// All under `folder` but folders, hidden entries and links included.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path).collect()
}

/// A rename would replace a read-only file, which its owner has asked to be left alone.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|file| file.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    Ok(())
}

/// Makes the folders that `file` needs, and gives those that are new, innermost first.
pub fn make_parents(file: &Path) -> io::Result<Vec<PathBuf>> {
    let missing = file.ancestors().skip(1).take_while(|folder| !folder.exists());
    let missing: Vec<PathBuf> = missing.map(Path::to_owned).collect();
    missing.first().map(fs::create_dir_all).transpose()?;
    Ok(missing)
}

/// Where the cached file of that name lies, for every project of this user.
pub fn cached(name: &str) -> io::Result<PathBuf> {
    let file = godot_mcp_protocol::discovery::own_folder("cache")?.join(name);
    make_parents(&file).map(|_| file)
}

/// Tells cheaply whether a file has been written since it was last looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub modified: SystemTime,
    size: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        Self::from_metadata(&fs::metadata(path).ok()?)
    }

    pub fn from_metadata(file: &fs::Metadata) -> Option<Self> {
        Some(Self { modified: file.modified().ok()?, size: file.len() })
    }
}

/// Tells whether a file's contents have changed, reading it only when its [`Stamp`] has.
#[derive(Clone, Debug)]
pub struct Fingerprint {
    stamp: Option<Stamp>,
    hash: Option<u64>,
}

impl Fingerprint {
    pub fn of(path: &Path) -> Self {
        Self { stamp: Stamp::of(path), hash: hash(path) }
    }

    pub fn has_changed(&mut self, path: &Path) -> bool {
        let stamp = Stamp::of(path);
        let has_changed = stamp != self.stamp && hash(path) != self.hash;
        if !has_changed {
            self.stamp = stamp;
        }
        has_changed
    }
}

fn hash(path: &Path) -> Option<u64> {
    fs::read(path).ok().map(|bytes| BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_not_dated_back_to_a_second_that_it_had() {
        let file = NamedTempFile::new().unwrap();
        for second in [999, 1000] {
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(second);
            write_dated(file.path(), b"saved", Some(time)).unwrap();
            note_date(file.path());
        }
        write_in_another_second(file.path(), b"patched", true).unwrap();
        assert_eq!(whole_seconds(Stamp::of(file.path()).unwrap().modified), 998);
    }
}
