//! Outlines a script.

use godot_mcp_protocol::catalog::script::GetScriptInfo;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Result, json};

use super::ProjectTool;
use crate::Project;
use crate::gdscript::outline::{Item, Outline};
use crate::index::{FileId, Index, Kind};
use crate::text::TextFile;

impl Index {
    pub fn outline(&self, script: FileId) -> Outline {
        Outline::of(&TextFile::new(&*self[script].text).text())
    }

    pub fn class_name(&self, script: FileId) -> Option<&str> {
        Some(self[script].slice(self[script].script.as_ref()?.classes[0].name?))
    }

    /// Its `class_name`, or else its path.
    pub fn script_name(&self, script: FileId) -> &str {
        self.class_name(script).unwrap_or(&self[script].path)
    }

    /// A script and those that it extends, up to any inner class.
    pub fn script_lineage(&self, script: FileId) -> impl Iterator<Item = FileId> {
        self.lineage(script.into()).take_while(|it| it.class == 0).map(|it| it.file)
    }

    /// What the script extends: a class, or the path of a script that has no name.
    pub fn base_name(&self, script: FileId, outline: &Outline) -> String {
        let base = self.script_lineage(script).nth(1).map(|base| self.script_name(base));
        base.or(outline.extends.as_deref()).unwrap_or("RefCounted").to_owned()
    }
}

impl ProjectTool for GetScriptInfo {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.index();
        let named = index.class_named(self.script_path.trim());
        let id = named.map_or_else(|| index.find_parsed(&self.script_path, Kind::Script), Ok)?;
        let outlines: Vec<Outline> = index.script_lineage(id).map(|it| index.outline(it)).collect();
        let members = |keyword: &'static str| {
            let mut seen = std::collections::HashSet::new();
            outlines.iter().flat_map(|outline| &outline.items).filter(move |item| {
                item.keyword == keyword && !item.name.contains('.') && seen.insert(&item.name)
            })
        };
        let names = |keyword| Budget::share(6).take(members(keyword).map(|it| json!(it.name)));
        let property = |item: &Item| {
            json!({"name": item.name, "type": item.type_name()}).with("exported", item.is_exported)
        };
        let row = |item: &Item| {
            let depth = "  ".repeat(item.name.matches('.').count());
            match item.last_line > item.line {
                true => json!(format!("{depth}{}-{} {}", item.line, item.last_line, item.head)),
                false => json!(format!("{depth}{} {}", item.line, item.head)),
            }
        };
        let (file, own) = (&index[id], &outlines[0]);
        let rows = Budget::share(2).take(own.items.iter().map(row));
        let note = own.items.get(rows.len()).map(|next| {
            format!("Cut at line {}. read_script and search_in_scripts show the rest.", next.line)
        });
        let unread = file.script.as_ref().and_then(|script| script.unread);
        let reply = json!({
            "script_path": file.path,
            "class_name": index.class_name(id).unwrap_or_default(),
            "extends": index.base_name(id, own),
            "methods": names("func"),
            "signals": names("signal"),
            "properties": Budget::share(6).take(members("var").map(property)),
            "outline": rows,
        });
        Ok(reply.with("unparsed_line", unread.map(|span| file.line(span))).with("note", note))
    }
}
