//! Copies of what tools overwrite or delete, kept outside the project.
//!
//! A backup is one file: a line of JSON, then the original's bytes.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use godot_mcp_protocol::limits::{BACKUP_BYTES, BACKUP_FILES};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Overwritten,
    Deleted,
    /// A scene as it was in the editor, with edits that its file lacked.
    Unsaved,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    format: u32,
    pub path: String,
    pub reason: Reason,
    /// How many bytes follow, which tells a whole backup from one that a crash cut short.
    bytes: usize,
}

pub struct Backups {
    folder: PathBuf,
    /// Ids and sizes, oldest first. An id is the time in microseconds since 1970.
    kept: VecDeque<(u64, u64)>,
    bytes: u64,
    most_bytes: u64,
}

impl Backups {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder)?;
        let backup = |entry: fs::DirEntry| {
            Some((
                entry.file_name().to_str()?.strip_suffix(".backup")?.parse().ok()?,
                entry.metadata().ok()?.len(),
            ))
        };
        let mut kept: Vec<(u64, u64)> =
            fs::read_dir(&folder)?.flatten().filter_map(backup).collect();
        kept.sort_unstable();
        let bytes = kept.iter().map(|(_, size)| size).sum();
        Ok(Self { folder, kept: kept.into(), bytes, most_bytes: BACKUP_BYTES })
    }

    fn file(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id}.backup"))
    }

    /// Gives the new backup's id. The oldest make room for it.
    pub fn keep(&mut self, path: &str, reason: Reason, contents: &[u8]) -> io::Result<u64> {
        self.keep_all(reason, &[(path, contents)])
    }

    /// As [`Self::keep`] for many files at once, which get consecutive ids. Gives the first.
    pub fn keep_all(&mut self, reason: Reason, files: &[(&str, &[u8])]) -> io::Result<u64> {
        let now =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64;
        let first = now.max(self.kept.back().map_or(0, |(newest, _)| newest + 1));
        fs::create_dir_all(&self.folder)?;
        let write = |(index, (path, contents)): (usize, &(&str, &[u8]))| {
            let header =
                Header { format: FORMAT, path: (*path).to_owned(), reason, bytes: contents.len() };
            let whole = [&serde_json::to_vec(&header)?, &b"\n"[..], contents].concat();
            let id = first + index as u64;
            fs::write(self.file(id), &whole).map(|()| (id, whole.len() as u64))
        };
        let written: Vec<(u64, u64)> =
            files.par_iter().enumerate().map(write).collect::<io::Result<_>>()?;
        self.bytes += written.iter().map(|(_, size)| size).sum::<u64>();
        self.kept.extend(written);
        while self.kept.len() > files.len()
            && (self.bytes > self.most_bytes || self.kept.len() > BACKUP_FILES)
        {
            self.remove(self.kept[0].0);
        }
        Ok(first)
    }

    pub fn remove(&mut self, id: u64) {
        if let Some((_, size)) = self
            .kept
            .binary_search_by_key(&id, |(id, _)| *id)
            .ok()
            .and_then(|at| self.kept.remove(at))
        {
            self.bytes -= size;
            let _ = fs::remove_file(self.file(id));
        }
    }

    /// Newest first.
    pub fn list(&self) -> impl Iterator<Item = (u64, Header)> {
        self.kept.iter().rev().filter_map(|(id, _)| Some((*id, self.open_one(*id).ok()?.0)))
    }

    pub fn read(&self, id: u64) -> io::Result<(Header, Vec<u8>)> {
        let (header, mut rest) = self.open_one(id)?;
        let mut contents = Vec::new();
        rest.read_to_end(&mut contents)?;
        if contents.len() != header.bytes {
            return Err(io::Error::other("it was cut short"));
        }
        Ok((header, contents))
    }

    fn open_one(&self, id: u64) -> io::Result<(Header, impl Read + use<>)> {
        let mut file = BufReader::new(fs::File::open(self.file(id))?);
        let mut line = String::new();
        file.read_line(&mut line)?;
        let header: Header = serde_json::from_str(&line)?;
        if header.format != FORMAT {
            return Err(io::Error::other("a later Godot MCP wrote it"));
        }
        Ok((header, file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_one_still_opens() {
        let folder = tempfile::tempdir().unwrap();
        let stored = b"{\"format\":1,\"path\":\"res://a b.png\",\"reason\":\"deleted\",\"bytes\":3}\n\xff\n\0";
        fs::write(folder.path().join("17.backup"), stored).unwrap();
        fs::write(folder.path().join("18.backup"), &stored[..stored.len() - 1]).unwrap();
        assert!(Backups::open(folder.path().into()).unwrap().read(18).is_err());
        let (header, contents) = Backups::open(folder.path().into()).unwrap().read(17).unwrap();
        assert_eq!(
            (&*header.path, header.reason, &contents[..]),
            ("res://a b.png", Reason::Deleted, &b"\xff\n\0"[..])
        );
    }

    #[test]
    fn the_oldest_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let mut backups =
            Backups { most_bytes: 2_500, ..Backups::open(folder.path().into()).unwrap() };
        for name in ["a", "b", "c"] {
            backups.keep(name, Reason::Overwritten, &[0; 1_000]).unwrap();
        }
        let reopened = Backups::open(folder.path().into()).unwrap();
        assert_eq!(reopened.list().map(|(_, header)| header.path).collect::<Vec<_>>(), ["c", "b"]);
    }
}
