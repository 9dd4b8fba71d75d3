//! Outlines a script.

use godot_mcp_protocol::catalog::script::GetScriptInfo;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Result, json};

use super::ProjectTool;
use crate::Project;
use crate::gdscript::outline::{Item, Outline};
use crate::index::Kind;

impl ProjectTool for GetScriptInfo {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.on_disk();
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
            "class_name": file.class_name().unwrap_or_default(),
            "extends": index.base_name(id, own),
            "methods": names("func"),
            "signals": names("signal"),
            "properties": Budget::share(6).take(members("var").map(property)),
            "outline": rows,
        });
        Ok(reply.with("unparsed_line", unread.map(|span| file.line(span))).with("note", note))
    }
}
