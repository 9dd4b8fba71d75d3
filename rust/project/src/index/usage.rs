//! Which files need which: by path, by uid, by class name, or by a path that code completes.

use std::collections::{BTreeSet, HashSet};

use super::{FileId, Index, Kind, Proof, SETTINGS, Use};
use crate::credits;
use crate::gdscript::ExprKind;

impl Index {
    /// The file that a sidecar belongs to. Any other file stands for itself.
    pub fn principal(&self, file: FileId) -> FileId {
        let path = self[file].path.rsplit_once('.').filter(|_| self[file].kind == Kind::Sidecar);
        path.and_then(|(path, _)| self.id(path)).unwrap_or(file)
    }

    pub fn sidecars(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let beside = move |suffix| self.id(&format!("{}.{suffix}", self[file].path));
        ["uid", "import"].into_iter().filter_map(beside)
    }

    /// What `file` names directly, itself left out.
    pub fn dependencies(&self, file: FileId) -> BTreeSet<FileId> {
        let targets =
            |from| self[from].links.iter().filter_map(move |link| self.target(from, link));
        let mut needed: BTreeSet<FileId> =
            self.sidecars(file).chain([file]).flat_map(targets).collect();
        let exprs = self[file].script.iter().flat_map(|script| &script.exprs);
        let names = exprs.filter(|expr| expr.kind == ExprKind::Name);
        needed.extend(names.filter_map(|expr| self.class_named(self[file].slice(expr.span))));
        needed.remove(&file);
        needed
    }

    /// The paths and uids that `file` cannot load without, and that lead nowhere.
    pub fn missing(&self, file: FileId) -> impl Iterator<Item = &super::Link> {
        self[file].links.iter().filter(move |link| {
            // The engine loads from under a `.gdignore` and through links, which are not indexed.
            let is_on_disk = || {
                let path =
                    super::joined(super::folder_of(&self[file].path), &self.written(file, link));
                self.project.resolve(&path).is_ok_and(|path| path.exists())
            };
            link.is_required && self.target(file, link).is_none() && !is_on_disk()
        })
    }

    /// Where other files name one of `targets`, which are sorted.
    pub fn file_uses(&self, targets: &[FileId]) -> Vec<Use> {
        let is_target = |file: FileId| targets.binary_search(&file).is_ok();
        let mut found = self.gather(|file| {
            let is_user =
                move || !is_target(self.principal(file)) && self[file].path != credits::FILE;
            let links = self[file].links.iter().filter(move |_| is_user());
            links.filter_map(move |link| {
                let (kind, proof) = match self.target(file, link) {
                    Some(target) => is_target(target).then_some(("path", Proof::Proved))?,
                    None => {
                        let start = self.fixed_start(file, link)?;
                        let first = targets.partition_point(|id| *self[*id].path < *start);
                        let may_be = self[*targets.get(first)?].path.starts_with(start);
                        may_be.then_some(("path built in code", Proof::Mention))?
                    }
                };
                Some(Use { file, span: link.span, kind, proof })
            })
        });
        found.extend(self.gather(|file| {
            let script = self[file].script.as_ref().filter(|_| !is_target(file));
            let exprs = script.into_iter().flat_map(|script| script.ids().zip(&script.exprs));
            let classes = exprs.filter(move |(id, expr)| {
                expr.kind == ExprKind::Name
                    && self.class_named(self[file].slice(expr.span)).is_some_and(is_target)
                    && self.in_scope(file, *id).is_none()
            });
            classes.map(move |(_, expr)| Use {
                file,
                span: expr.span,
                kind: "use",
                proof: Proof::Proved,
            })
        }));
        found.sort_by_key(|found| (found.file, found.span));
        found
    }

    /// The files that some file passing `counts` refers to, or that the engine loads by itself.
    pub fn used(&self, counts: impl Fn(FileId) -> bool + Sync) -> HashSet<FileId> {
        const IMPLICIT: [&str; 3] = ["default_bus_layout.tres", "plugin.cfg", "override.cfg"];
        let counts = |file: FileId| {
            self[file].kind != Kind::Sidecar
                && self[file].path != credits::FILE
                && (counts(file) || self[file].path == SETTINGS)
        };
        let named =
            self.gather(|file| counts(file).then(|| self.dependencies(file)).into_iter().flatten());
        let starts = self.gather(|file| {
            let links = self[file].links.iter().filter(move |_| counts(file));
            links.filter_map(move |link| self.fixed_start(file, link))
        });
        let mut used: HashSet<FileId> = named.into_iter().collect();
        for start in starts.into_iter().collect::<HashSet<_>>() {
            used.extend(self.under(start));
        }
        let is_implicit = |id: &FileId| IMPLICIT.iter().any(|name| self[*id].path.ends_with(name));
        used.extend(self.ids().filter(is_implicit));
        used.extend(self.ids().filter(|id| self.is_extracted(*id)));
        used
    }

    /// The importer writes a model's embedded images beside it, as `<model>_<image>`.
    fn is_extracted(&self, file: FileId) -> bool {
        let path = &self[file].path;
        let is_model = |stem| {
            ["glb", "gltf", "blend", "fbx"]
                .iter()
                .any(|e| self.id(&format!("{stem}.{e}")).is_some())
        };
        let is_image = matches!(super::extension(path), "png" | "jpg" | "webp");
        is_image && path.match_indices('_').any(|(at, _)| is_model(&path[..at]))
    }

    /// The files whose paths begin with `start`.
    pub fn under<'a>(&'a self, start: &'a str) -> impl Iterator<Item = FileId> + 'a {
        let first = self.files.partition_point(|file| file.path.as_str() < start);
        let rest = (first as u32..self.files.len() as u32).map(FileId);
        rest.take_while(move |id| self[*id].path.starts_with(start))
    }
}
