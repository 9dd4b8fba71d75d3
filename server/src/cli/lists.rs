//! `godot-mcp tools` and `godot-mcp instances`.

use std::collections::BTreeSet;

use anyhow::Result;
use godot_mcp_protocol::catalog::{self, Spec};
use godot_mcp_protocol::value::spelling::same_name;
use godot_mcp_protocol::{Error, Json, json};

use super::print;
use crate::link;

pub fn tool(name: &str, as_json: bool) -> Result<()> {
    let spec = catalog::find(name)?;
    Ok(print(if as_json { format!("{:#}", describe(spec)) } else { help(spec) })?)
}

pub fn tools(category: Option<&str>, as_json: bool) -> Result<()> {
    let is_listed = |spec: &&Spec| category.is_none_or(|name| same_name(spec.category, name));
    let mut listed = Vec::from_iter(catalog::all().filter(is_listed));
    if let Some(name) = category.filter(|_| listed.is_empty()) {
        let names = BTreeSet::from_iter(catalog::all().map(|spec| spec.category));
        return Err(Error::argument(format!("No category is '{name}'."))
            .suggest(name, names)
            .into());
    }
    if as_json {
        return Ok(print(listed.into_iter().map(describe).collect::<Json>())?);
    }
    let first_of = |spec: &Spec| catalog::all().position(|it| it.category == spec.category);
    listed.sort_by_cached_key(|spec| first_of(spec));
    let mut text = String::new();
    for group in listed.chunk_by(|a, b| a.category == b.category) {
        text += &format!("{}\n", group[0].category);
        for spec in group {
            let summary = spec.description().split(". ").next().unwrap_or_default();
            text += &format!("  {:<32}{}\n", spec.name, summary.trim_end_matches('.'));
        }
    }
    Ok(print(text + "\n`godot-mcp tools NAME` gives a tool's arguments.")?)
}

fn describe(spec: &Spec) -> Json {
    json!({
        "name": spec.name, "category": spec.category, "description": spec.description(),
        "read_only": spec.is_read_only(), "input_schema": spec.schema(),
    })
}

fn help(spec: &Spec) -> String {
    let required = spec.schema()["required"].as_array().into_iter().flatten();
    let usage: String =
        required.filter_map(Json::as_str).map(|key| format!(" {key}=...")).collect();
    let rows = rows("  ", spec.schema());
    let heading = if rows.is_empty() { "" } else { "\n\nArguments:" };
    format!("{}\n\nUsage: godot-mcp call {}{usage}{heading}{rows}", spec.description(), spec.name)
}

/// A line for each field, and for the fields within those.
fn rows(indent: &str, schema: &Json) -> String {
    let mut text = String::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|it| it.contains(&json!(name)));
        let notes = [
            is_required.then(|| "Required".to_owned()),
            field["description"].as_str().map(Into::into),
            field.get("default").map(|default| format!("Default {default}")),
        ];
        let notes = Vec::from_iter(notes.into_iter().flatten()).join(". ");
        text +=
            format!("\n{:<32}  {notes}", format!("{indent}{name} <{}>", kind(field))).trim_end();
        text += &rows(&format!("{indent}  "), field.get("items").unwrap_or(field));
    }
    text
}

fn kind(field: &Json) -> String {
    match (field["enum"].as_array(), field.get("items")) {
        (Some(members), _) => Vec::from_iter(members.iter().filter_map(Json::as_str)).join("|"),
        (None, Some(items)) => format!("{}...", kind(items)),
        (None, None) => field["type"].as_str().unwrap_or("any").to_owned(),
    }
}

/// Lists the running editors, without their tokens.
pub fn instances(as_json: bool) -> Result<()> {
    let mut editors = Vec::from_iter(link::running());
    editors.sort_by(|a, b| a.project_path.cmp(&b.project_path));
    if as_json {
        let mut editors = json!(editors);
        for editor in editors.as_array_mut().into_iter().flatten().filter_map(Json::as_object_mut) {
            editor.retain(|key, _| !["token", "format"].contains(&key.as_str()));
        }
        return Ok(print(editors)?);
    }
    if editors.is_empty() {
        eprintln!("No editor is running with the addon.");
    }
    for editor in editors {
        let pid = editor.pid.map_or("unknown".into(), |pid| pid.to_string());
        let private = if editor.private { " (private)" } else { "" };
        print(format_args!(
            "{}  {:?}  pid {pid}  port {}{private}  Godot {}  addon {}",
            editor.project_path,
            editor.project_name,
            editor.port,
            editor.godot_version,
            editor.plugin_version
        ))?;
    }
    Ok(())
}
