//! Writes the tool reference from the catalog.

mod examples;

use anyhow::Result;
use godot_mcp_protocol::catalog::{self, CATEGORIES, Effect, Place, Spec};
use godot_mcp_protocol::{Json, Object};

use crate::host;

const PAGE: &str = "docs/tools.md";

const INTRODUCTION: &str = "\
<!-- Generated from rust/protocol/src/catalog by `cargo xtask docs`. -->
# Tools

Parameters in **bold** are required. `GODOT_MCP_CATEGORIES` chooses among the categories, and
`GODOT_MCP_PROFILE=core` allows those marked core; see [profiles](configuration.md#profiles).
Each example is a call that an end-to-end test makes with
success, with that test's own folder written as `res://`.
";

pub fn write() -> Result<()> {
    let path = host::repository().join(PAGE);
    examples::update()?;
    std::fs::write(&path, page(&examples::read()?))?;
    println!("Wrote {}", path.display());
    Ok(())
}

fn page(examples: &Object) -> String {
    let mut contents = String::from("| Category | Core | Tools |\n| --- | --- | --- |\n");
    let mut sections = String::new();
    for (category, is_core) in CATEGORIES {
        let tools: Vec<&Spec> = catalog::all().filter(|spec| spec.category == category).collect();
        if tools.is_empty() {
            continue;
        }
        let links: Vec<_> = tools.iter().map(|spec| format!("[{0}](#{0})", spec.name)).collect();
        let core = if is_core { "yes" } else { "no" };
        contents += &format!("| `{category}` | {core} | {} |\n", links.join(", "));
        sections += &format!("\n## Category `{category}`\n");
        sections.extend(tools.into_iter().map(|spec| section(spec, examples.get(spec.name))));
    }
    format!("{INTRODUCTION}\n{contents}{sections}")
}

fn section(spec: &Spec, example: Option<&Json>) -> String {
    let description = escape(spec.description());
    let mut text = format!("\n### {}\n\n{description}\n\n*{}*\n", spec.name, traits(spec));
    let rows = parameters("", spec.schema());
    if !rows.is_empty() {
        text += &format!("\n| Parameter | Type | Notes |\n| --- | --- | --- |\n{rows}");
    }
    // With no parameters there is nothing to show.
    if let Some(example) = example.filter(|_| !rows.is_empty()) {
        text += &format!("\n```json\n{example}\n```\n");
    }
    text
}

fn traits(spec: &Spec) -> String {
    let effect = match spec.effect {
        Effect::Reads => "Only reads.",
        Effect::Edits => "Edits, as one undo step.",
        Effect::Destroys => "Deletes or overwrites, as one undo step.",
        Effect::Acts => "Adds no undo step.",
        Effect::RunsCode => "Runs your code, which cannot be undone.",
    };
    let (major, minor) = spec.since;
    let since = format!(" Needs Godot {major}.{minor}.");
    let extras = [
        (matches!(spec.place, Place::Server | Place::Project), " Works with no editor."),
        (!spec.batchable, " Not in a batch."),
        (spec.since > crate::godot::OLDEST, &since),
    ];
    let extras = extras.into_iter().filter_map(|(applies, text)| applies.then_some(text));
    std::iter::once(effect).chain(extras).collect()
}

/// A table row for each field of an object, and for the fields within those.
fn parameters(prefix: &str, schema: &Json) -> String {
    let mut rows = String::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_required =
            schema["required"].as_array().is_some_and(|all| all.contains(&name.as_str().into()));
        let bold = if is_required { "**" } else { "" };
        // The schema spends no tokens on describing this one, which most tools have.
        let usual = (name == "scene").then_some("Which scene; default the one you are working in");
        let notes = [
            field["description"].as_str().or(usual).map(escape),
            field.get("default").map(|default| format!("Default `{default}`")),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(". ");
        rows += &format!("| {bold}`{prefix}{name}`{bold} | {} | {notes} |\n", type_name(field));
        rows += &parameters(&format!("{prefix}{name}."), field);
        rows += &parameters(&format!("{prefix}{name}[]."), &field["items"]);
    }
    rows
}

fn type_name(schema: &Json) -> String {
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(members), _) => {
            members.iter().map(|member| format!("`{member}`")).collect::<Vec<_>>().join(", ")
        }
        (None, Some("array")) => format!("array of {}", type_name(&schema["items"])),
        (None, name) => name.unwrap_or("any").to_owned(),
    }
}

/// Descriptions are plain text, in which `<name>` or `*.gd` must not turn into markup.
fn escape(text: &str) -> String {
    text.replace('<', "\\<").replace('|', "\\|").replace('*', "\\*")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tool_reference_is_up_to_date() {
        let written = std::fs::read_to_string(host::repository().join(PAGE)).unwrap();
        let page = page(&examples::read().unwrap());
        assert!(written.lines().eq(page.lines()), "{PAGE} is stale. Run `cargo xtask docs`.");
    }
}
