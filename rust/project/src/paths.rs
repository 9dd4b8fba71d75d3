//! Turns the paths that callers type into paths that are known to lie inside the project.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use godot_mcp_protocol::{Code, Error, Json, Result, nearest};

use crate::index::{EditorView, Listing};

#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    pub(crate) editor: Arc<EditorView>,
    /// The files as one call found them, if this copy is that call's.
    pub(crate) listing: Option<Listing>,
    /// The call that this copy works for, if it can be cancelled.
    call: Option<Weak<()>>,
}

impl PartialEq for Project {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
    }
}

impl Eq for Project {}

/// A normalised `res://` path, with its place on disk.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResPath {
    res: String,
    absolute: PathBuf,
}

impl Project {
    pub const FILE: &str = "project.godot";
    /// The editor passes over a folder that holds one of these.
    pub const APART: [&str; 2] = [".gdignore", Self::FILE];

    /// `root` is the absolute path of the folder that holds `project.godot`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), editor: Arc::default(), listing: None, call: None }
    }

    /// The project as an editor has it, with what is not in its text files.
    pub fn seen_by(&self, editor: EditorView) -> Self {
        Self { editor: Arc::new(editor), ..self.clone() }
    }

    /// A copy whose child engines end when the second value is dropped.
    pub fn cancellable(&self) -> (Self, Arc<()>) {
        let wanted = Arc::new(());
        (Self { call: Some(Arc::downgrade(&wanted)), ..self.clone() }, wanted)
    }

    pub(crate) fn check_wanted(&self) -> Result<()> {
        match self.call.as_ref().map(Weak::strong_count) {
            Some(0) => Err(Error::new(Code::Cancelled, "The call was cancelled.")),
            _ => Ok(()),
        }
    }

    /// The project that the absolute path `place` lies in.
    pub fn containing(place: &Path) -> Option<Self> {
        place.ancestors().find(|folder| folder.join(Self::FILE).is_file()).map(Self::new)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Takes `res://a`, `a`, or an absolute path inside the project, with either kind of slash.
    pub fn resolve(&self, path: &str) -> Result<ResPath> {
        let typed = path.trim().replace('\\', "/");
        let relative = match typed.split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("res") => rest.to_owned(),
            Some(("uid", _)) => {
                return Err(refused(path, "is a uid").hint("Use the path that convert_uid gives."));
            }
            None if !Path::new(&typed).has_root() => typed,
            _ => match Path::new(&typed).strip_prefix(&self.root) {
                Ok(inside) => inside.to_string_lossy().into_owned(),
                Err(_) => return Err(refused(path, "lies outside the project")),
            },
        };
        let names: Vec<&str> =
            relative.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if names.contains(&"..") {
            return Err(refused(path, "holds '..', which could leave the project"));
        }
        if relative.contains(|c: char| c.is_control() || c == ':') || relative.len() > 4096 {
            return Err(refused(path, "is not a file name"));
        }
        let absolute = names.iter().fold(self.root.clone(), |folder, name| folder.join(name));
        Ok(ResPath { res: format!("res://{}", names.join("/")), absolute })
    }

    /// A file that exists.
    pub fn existing(&self, path: &str) -> Result<ResPath> {
        let path = self.resolve(path)?;
        if path.exists() {
            return Ok(path);
        }
        let error = Error::new(Code::FileNotFound, format!("There is no file {path}."));
        let files = self.files(&self.resolve("")?);
        let same_name =
            files.iter().find(|file| file.file_name().eq_ignore_ascii_case(path.file_name()));
        let alike = || nearest(path.relative(), files.iter().map(ResPath::relative));
        Err(match same_name.map(ResPath::relative).or_else(alike) {
            Some(meant) => error.hint(format!("Did you mean 'res://{meant}'?")),
            None => error.hint("list_project_files shows what there is."),
        })
    }

    /// A folder that exists; by default the whole project.
    pub fn folder(&self, path: Option<&str>) -> Result<ResPath> {
        let path = self.resolve(path.unwrap_or_default())?;
        if !path.absolute.is_dir() {
            return Err(Error::new(Code::FileNotFound, format!("There is no folder {path}."))
                .hint("Leave path out to cover the whole project."));
        }
        self.check_inside(&path)?;
        Ok(path)
    }

    /// An existing file whose contents may be shown to a caller.
    pub fn readable(&self, path: &str) -> Result<ResPath> {
        let path = self.existing(path)?;
        let real = self.check_inside(&path)?;
        if path.is_secret() || self.resolve(&real).is_ok_and(|real| real.is_secret()) {
            return Err(refused(&path.res, "holds keys or credentials").hint("Ask the owner."));
        }
        Ok(path)
    }

    /// A file that a tool may create, replace or delete.
    pub fn writable(&self, path: &str) -> Result<ResPath> {
        const NOT_ON_WINDOWS: [char; 6] = ['*', '?', '"', '<', '>', '|'];
        if Path::new(path.trim()).has_root() {
            return Err(refused(path, "is an absolute path"));
        }
        let path = self.resolve(path)?;
        if path.absolute.is_dir() {
            return Err(refused(&path.res, "is a folder"));
        }
        if path.res.contains(NOT_ON_WINDOWS) {
            return Err(
                refused(&path.res, "holds one of * ? \" < > |").hint("Choose another name.")
            );
        }
        let real = self.check_inside(&path)?.to_lowercase();
        if real.starts_with("addons/godot_mcp/") || real.starts_with(".godot/") {
            return Err(refused(&path.res, "belongs to the addon or the engine's cache"));
        }
        Ok(path)
    }

    /// Where `path` really leads, links followed, relative to the project.
    fn check_inside(&self, path: &ResPath) -> Result<String> {
        let real =
            |place: &Path| place.canonicalize().map_err(|e| Error::io(format!("follow {path}"), e));
        let present = path.absolute.ancestors().find(|place| place.symlink_metadata().is_ok());
        let present = present.unwrap_or(&self.root);
        let target = real(present)?.join(path.absolute.strip_prefix(present).unwrap_or(present));
        match target.strip_prefix(real(&self.root)?) {
            Ok(inside) if inside.iter().any(|name| name.eq_ignore_ascii_case(".git")) => {
                Err(refused(&path.res, "lies in .git"))
            }
            Ok(inside) => Ok(inside.to_string_lossy().replace('\\', "/")),
            Err(_) => Err(refused(&path.res, "leads out of the project through a link")),
        }
    }
}

fn refused(path: &str, reason: &str) -> Error {
    Error::new(Code::InvalidPath, format!("'{path:.200}' {reason}."))
        .hint("Use a path inside the project, such as res://scenes/main.tscn.")
}

impl ResPath {
    pub fn as_str(&self) -> &str {
        &self.res
    }

    /// Without `res://`.
    pub fn relative(&self) -> &str {
        &self.res["res://".len()..]
    }

    /// What the paths inside this folder begin with.
    pub fn prefix(&self) -> String {
        if self.relative().is_empty() { self.res.clone() } else { format!("{self}/") }
    }

    pub fn absolute(&self) -> &Path {
        &self.absolute
    }

    pub fn exists(&self) -> bool {
        self.absolute.is_file()
    }

    pub fn file_name(&self) -> &str {
        self.res.rsplit('/').next().unwrap_or_default()
    }

    pub fn stem(&self) -> &str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    /// In any letter case, as the engine takes it.
    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        let own = self.absolute.extension().unwrap_or_default();
        extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
    }

    /// `kind` names what the file should be, as in "a scene".
    pub fn expect(self, kind: &str, extensions: &[&str]) -> Result<Self> {
        if self.has_extension(extensions) {
            return Ok(self);
        }
        let hint = format!("Use a name that ends in .{}.", extensions.join(" or ."));
        Err(refused(&self.res, &format!("is not {kind}")).hint(hint))
    }

    /// The file beside this one with `suffix` added, such as its `.uid`.
    pub fn sidecar(&self, suffix: &str) -> Self {
        let mut absolute = self.absolute.clone().into_os_string();
        absolute.push(suffix);
        Self { res: format!("{}{suffix}", self.res), absolute: absolute.into() }
    }

    /// Refuses to replace a file unless the caller said so.
    pub fn vacant(self, overwrite: bool) -> Result<Self> {
        if overwrite || !self.exists() {
            return Ok(self);
        }
        Err(Error::new(Code::AlreadyExists, format!("{self} already exists."))
            .hint("Choose another path, or pass overwrite=true."))
    }

    pub fn is_secret(&self) -> bool {
        self.has_extension(&["keystore", "jks", "p12", "pfx", "key", "gdkey"])
            || self.file_name().eq_ignore_ascii_case("export_credentials.cfg")
    }
}

impl fmt::Display for ResPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.res)
    }
}

impl From<&ResPath> for Json {
    fn from(path: &ResPath) -> Self {
        path.as_str().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_agree() {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::new(folder.path());
        let absolute = folder.path().join("é a/b.gd");
        for typed in
            ["res://é a/b.gd", "é a\\b.gd", " RES://./é a//b.gd", absolute.to_str().unwrap()]
        {
            let path = project.resolve(typed).unwrap();
            assert_eq!((path.as_str(), path.absolute()), ("res://é a/b.gd", &*absolute));
        }
    }

    #[test]
    fn writes_stay_inside_the_project() {
        let [folder, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let project = Project::new(folder.path());
        let mut refused = vec![
            "../a",
            "res://a/../../b",
            "/a",
            "user://a",
            ".GIT/config",
            "addons/godot_mcp/a.gd",
            "",
            "C:/a",
        ];
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(outside.path(), folder.path().join("link")).unwrap();
            refused.push("link/new/a.txt");
        }
        for path in refused {
            assert_eq!(project.writable(path).unwrap_err().code, Code::InvalidPath, "{path}");
        }
        assert!(project.writable("new/folder/.gitignore").is_ok());
    }
}
