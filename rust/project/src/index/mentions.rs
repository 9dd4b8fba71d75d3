//! Tells, by names alone, whether any other file could hold a path to some nodes of a scene.

use regex::Regex;

use super::{FileId, Index, Kind, extension};
use crate::Project;
use crate::document::Section;
use crate::gdscript::{Expr, ExprKind};

/// The names of the nodes.
pub struct Sought(Regex);

impl Sought {
    /// `None` for too many names, and for one that a file may spell with an escape.
    pub fn new(names: &[String]) -> Option<Self> {
        let plain =
            names.iter().map(|name| (!name.contains(['\'', '\\'])).then(|| regex::escape(name)));
        let any = plain.collect::<Option<Vec<_>>>()?.join("|");
        Regex::new(&format!(r"(?-u:\b{{start-half}})(?:{any})(?-u:\b{{end-half}})")).ok().map(Self)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

impl Project {
    /// Errs towards yes. It goes by the files on disk, and needs nothing from an editor.
    pub fn files_may_name(&self, scene: &str, sought: &Sought) -> bool {
        let index = self.on_disk();
        let Some(scene) = index.id(scene) else { return true };
        !index
            .gather(|id| (id != scene && index.may_name(id, scene, sought)).then_some(()))
            .is_empty()
    }
}

impl Index {
    fn may_name(&self, id: FileId, scene: FileId, sought: &Sought) -> bool {
        let file = &self[id];
        // Only an editor can read a binary scene.
        let is_unread = file.error.is_some() && file.kind != Kind::Text;
        if is_unread || extension(&file.path).eq_ignore_ascii_case("scn") {
            return true;
        }
        if !sought.is_in(&file.text) {
            return false;
        }
        if let Some(script) = file.script.as_ref().filter(|script| script.unread.is_none()) {
            let is_path =
                |expr: &&Expr| matches!(expr.kind, ExprKind::Text | ExprKind::NodeShorthand);
            return script
                .exprs
                .iter()
                .filter(is_path)
                .any(|expr| sought.is_in(file.slice(expr.span)));
        }
        if file.document.is_none() {
            return file.script.is_some() || extension(&file.path) == "cs";
        }
        // In a scene that does not build on the other, a node's header names only a namesake.
        let names_it = |section: Section| {
            let (all, skipped) = (file.slice(section.span()), file.slice(section.header()).len());
            sought.is_in(if section.tag() == "node" { &all[skipped..] } else { all })
        };
        let mut layers = self.places(id).flat_map(|place| &self.node(place).layers);
        layers.any(|layer| layer.file == scene) || file.sections().any(names_it)
    }
}
