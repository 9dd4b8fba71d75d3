//! Finds where a symbol, file, node, group or action is used.

use godot_mcp_protocol::catalog::analysis::{FindReferences, ReferenceKind};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Code, Error, Json, Result};

use super::ProjectTool;
use super::scenes::scene_or_edited;
use crate::Project;
use crate::index::{FileId, Index, Kind, Named, Proof, Use};
use crate::refactor::nodes;

fn cite(index: &Index, found: &Use) -> Json {
    index[found.file].cite(found.span).with("kind", found.kind)
}

/// The first of `uses`, for a reply whose subject is something else.
pub fn cite_all(index: &Index, uses: &[Use]) -> Vec<Json> {
    const LISTED: usize = 40;
    let more = (uses.len() > LISTED)
        .then(|| format!("{} more; see find_references.", uses.len() - LISTED));
    uses.iter().take(LISTED).map(|found| cite(index, found)).chain(more.map(Json::from)).collect()
}

impl ProjectTool for FindReferences {
    fn run(self, project: &Project) -> Result<Json> {
        let (index, name) = (&*project.index(), self.name.trim());
        if name.is_empty() {
            return Err(Error::argument("name is empty.").hint("Give what to look for."));
        }
        let is_path = name.contains("://") || project.resolve(name).is_ok_and(|path| path.exists());
        let uses = match self.kind.unwrap_or(if is_path {
            ReferenceKind::File
        } else {
            ReferenceKind::Symbol
        }) {
            ReferenceKind::Symbol => symbol_uses(index, name, self.path.as_deref())?,
            ReferenceKind::File => index.file_uses(&index.find_all(name)?),
            ReferenceKind::Group => index.name_uses(Named::Group, name),
            ReferenceKind::Action => index.name_uses(Named::Action, name),
            ReferenceKind::Node => {
                let scene = scene_or_edited(project, index, self.path.as_deref())?;
                nodes::references(index, index.find_node(scene, name)?)?
            }
        };
        let rows = uses
            .iter()
            .map(|found| cite(index, found).with("unproved", found.proof != Proof::Proved));
        Ok(page(["references", "count"], rows, self.max_results, self.offset)
            .with("unreadable", index.unreadable()))
    }
}

fn symbol_uses(index: &Index, name: &str, script: Option<&str>) -> Result<Vec<Use>> {
    let class = name.split_once('.').and_then(|(class, _)| index.class_named(class));
    let script = script.map(|path| index.find_parsed(path, Kind::Script)).transpose()?;
    if let Some(script) = script.or(class) {
        return Ok(index.uses(index.symbol(script, name)?));
    }
    let symbols = index.symbols_named(name);
    let homes: Vec<FileId> = symbols.iter().map(|symbol| index.declaration(*symbol).0).collect();
    match symbols[..] {
        [symbol] => Ok(index.uses(symbol)),
        [] => Err(Error::new(Code::NotFound, format!("No script declares '{name:.80}'.")).hint(
            "Pass kind for a node, group or action. For the engine's names, use search_in_scripts.",
        )),
        _ => {
            let paths: Vec<&str> = homes.iter().take(20).map(|home| &*index[*home].path).collect();
            Err(Error::argument(format!("{} unrelated symbols are named '{name}'.", homes.len()))
                .hint(format!("Pass path, such as: {}.", paths.join(", "))))
        }
    }
}
