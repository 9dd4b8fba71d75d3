//! Every tool, declared once. Schemas, checks, hints, profiles and the reference derive from here.

#[macro_use]
mod declare;
pub mod placing;
mod profile;
mod schema;
mod spec;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use profile::Profile;
pub use schema::{choice_name, schema_of};
pub use spec::{Effect, GAME_PID, GodotVersion, Place, Register, Spec, Tool, place};

use crate::{Code, Error, Result};

modules!(
    project,
    scene,
    node,
    script,
    editor,
    input,
    runtime,
    playtests,
    assertion,
    profiling,
    view,
    animation,
    animation_tree,
    scene_3d,
    physics,
    particles,
    navigation,
    audio,
    batch,
    analysis,
    files,
    insight,
    export,
    assets,
    resource,
    shader,
    structure,
    theme,
    tilemap,
    guidance,
    scaffold,
    launch
);

/// The groups that `GODOT_MCP_CATEGORIES` chooses among, each with whether `core` allows it.
pub const CATEGORIES: [(&str, bool); 23] = [
    ("project", true),
    ("scene", true),
    ("node", true),
    ("script", true),
    ("editor", true),
    ("input", true),
    ("runtime", true),
    ("animation", true),
    ("animation-tree", false),
    ("scene-3d", true),
    ("physics", true),
    ("particles", false),
    ("navigation", false),
    ("audio", false),
    ("tilemap", false),
    ("theme", false),
    ("shader", true),
    ("resource", true),
    ("batch", true),
    ("analysis", true),
    ("testing", false),
    ("profiling", false),
    ("export", false),
];

pub fn find(name: &str) -> Result<&'static Spec> {
    static BY_NAME: LazyLock<HashMap<&str, &Spec>> =
        LazyLock::new(|| all().map(|spec| (spec.name, spec)).collect());
    BY_NAME.get(name).copied().ok_or_else(|| {
        Error::new(Code::UnknownTool, format!("Tool not found: {name:.100}"))
            .suggest(name, all().map(|spec| spec.name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Json;

    /// Fails on each construct that some MCP client rejects.
    fn lint(tool: &str, schema: &Json) {
        let fields = schema.as_object().unwrap_or_else(|| panic!("{tool}: {schema} is no object"));
        for key in ["oneOf", "anyOf", "allOf", "$ref", "$defs", "$schema", "format", "const"] {
            assert!(!fields.contains_key(key), "{tool} uses {key}");
        }
        assert!(!schema["type"].is_array(), "{tool} has a type array");
        if schema["type"] == "array" {
            lint(tool, &schema["items"]);
        }
        for property in schema["properties"].as_object().into_iter().flat_map(|all| all.values()) {
            lint(tool, property);
        }
    }

    #[test]
    fn schemas_are_flat_enough_for_every_client() {
        for spec in all() {
            assert_eq!(spec.schema()["type"], "object");
            lint(spec.name, spec.schema());
        }
    }

    #[test]
    fn every_tool_has_its_own_name_a_category_and_a_description() {
        for spec in all() {
            assert!(
                std::ptr::eq(find(spec.name).unwrap(), spec),
                "{} is declared twice",
                spec.name
            );
            assert!(CATEGORIES.iter().any(|(slug, _)| *slug == spec.category), "{}", spec.name);
            assert!(spec.description().ends_with('.'), "{}", spec.name);
        }
    }

    #[test]
    fn a_tool_refuses_outside_its_godot_range() {
        let spec = Spec::new::<node::AddNode>("node", "a", "A", "", Place::Scene, Effect::Edits);
        let spec = spec.since(4, 6).before(5, 0);
        assert_eq!(spec.check_version((4, 6)), Ok(()));
        for version in [(4, 5), (5, 0)] {
            assert_eq!(spec.check_version(version).unwrap_err().code, Code::Unsupported);
        }
    }
}
