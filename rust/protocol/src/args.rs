//! Checks arguments against a tool's schema, first repairing what real clients mangle.

use heck::ToSnakeCase;
use serde::de::DeserializeOwned;

use crate::value::spelling::{boolean, describe, same_name};
use crate::{Error, Json, Object, Result};

/// Cline adds this to every call.
const CLIENT_NOISE: &str = "task_progress";

/// Returns `args` with the keys, types and enum spellings that `schema` declares.
pub fn repair(schema: &Json, args: Object) -> Result<Object> {
    let Some(declared) = schema["properties"].as_object() else { return Ok(args) };
    let required = || schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let mut repaired = Object::with_capacity(args.len());
    for (key, value) in args {
        let name = if declared.contains_key(&key) { key } else { key.to_snake_case() };
        let Some(property) = declared.get(&name) else {
            if name == CLIENT_NOISE {
                continue;
            }
            let error =
                Error::argument(format!("Unknown argument {}.", describe(&name.as_str().into())));
            return Err(error.suggest(&name, declared.keys()).or_hint("Leave it out."));
        };
        // Clients in strict mode send null for what they mean to omit.
        if value.is_null() && property.get("type").is_some() {
            continue;
        }
        let value = coerce(property, value).map_err(|error| {
            let unknown = if property.get("enum").is_some() { "Unknown " } else { "" };
            error.within(format!("{unknown}{name}"))
        })?;
        if repaired.contains_key(&name) {
            return Err(Error::argument(format!("'{name}' is given twice.")).hint("Pass it once."));
        }
        repaired.insert(name, value);
    }
    match required().find(|name| !repaired.contains_key(*name)) {
        Some(name) => Err(Error::argument(format!("Missing argument '{name}'."))
            .hint(format!("Required: {}.", required().collect::<Vec<_>>().join(", ")))),
        None => Ok(repaired),
    }
}

/// Turns repaired arguments into a tool's parameter struct.
pub fn parse<T: DeserializeOwned>(args: Object) -> Result<T> {
    serde_path_to_error::deserialize(Json::Object(args))
        .map_err(|error| Error::argument(format!("{}: {}.", error.path(), error.inner())))
}

fn coerce(schema: &Json, value: Json) -> Result<Json> {
    let Some(expected) = schema["type"].as_str() else { return Ok(value) };
    let mismatch = |value: &Json| {
        Error::argument(format!("expected {expected}, got {}.", describe(value)))
            .hint("Send the type that the tool's schema gives.")
    };
    let value = match value {
        Json::String(text) if expected != "string" => {
            serde_json::from_str(&text).unwrap_or(Json::String(text))
        }
        other => other,
    };
    match (expected, value) {
        ("string", Json::String(text)) => choose(schema, text),
        ("string", Json::Number(number)) => choose(schema, number.to_string()),
        ("boolean", value) => boolean(&value).map(Json::Bool).ok_or_else(|| mismatch(&value)),
        ("number", value @ Json::Number(_)) => Ok(value),
        ("integer", Json::Number(number)) => match number.as_f64() {
            Some(float) if number.is_f64() && float.fract() == 0.0 => Ok((float as i64).into()),
            _ if number.is_f64() => Err(mismatch(&number.into())),
            _ => Ok(number.into()),
        },
        ("object", Json::Object(fields)) => repair(schema, fields).map(Json::Object),
        ("array", Json::Array(items)) => (items.into_iter().enumerate())
            .map(|(index, item)| {
                coerce(&schema["items"], item)
                    .map_err(|error| error.within(format!("item {index}")))
            })
            .collect(),
        (_, value) => Err(mismatch(&value)),
    }
}

/// The declared spelling of an enum member. Class names such as `BoxMesh` count as `box`.
fn choose(schema: &Json, text: String) -> Result<Json> {
    let Some(members) = schema["enum"].as_array() else { return Ok(text.into()) };
    let members: Vec<&str> = members.iter().filter_map(Json::as_str).collect();
    let find = |spelling: &str| members.iter().find(|member| same_name(member, spelling));
    match find(&text).or_else(|| find(class_stem(&text))) {
        Some(member) => Ok((*member).into()),
        None => {
            let choices = members.join(", ");
            Err(Error::argument(format!("{} is not a choice.", describe(&text.into())))
                .hint(format!("Choose from: {choices}.")))
        }
    }
}

/// What tells a class from its siblings: `Directional` of `DirectionalLight3D`.
fn class_stem(class: &str) -> &str {
    const PREFIXES: [&str; 3] = ["AnimationNode", "AudioEffect", "StyleBox"];
    const SUFFIXES: [&str; 8] =
        ["Mesh", "Light3D", "Shape2D", "Shape3D", "Body2D", "Body3D", "Filter", "Material"];
    let stem = PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)).unwrap_or(class);
    SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix)).unwrap_or(stem)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{catalog, json};

    fn repaired(tool: &str, args: Json) -> Result<Json> {
        let Json::Object(args) = args else { panic!("arguments are an object") };
        repair(catalog::find(tool)?.schema(), args).map(Json::Object)
    }

    #[test]
    fn what_clients_mangle_is_repaired() {
        let sent =
            json!({"nodePath": "A", "newParentPath": ".", "index": "2", "task_progress": "x"});
        let meant = json!({"node_path": "A", "new_parent_path": ".", "index": 2});
        assert_eq!(repaired("move_node", sent), Ok(meant));

        let sent = json!({"node_path": "A", "names": "[\"a\"]", "include_categories": "Yes", "scene": null});
        let meant = json!({"node_path": "A", "names": ["a"], "include_categories": true});
        assert_eq!(repaired("get_node_properties", sent), Ok(meant));

        let sent = json!({"query": "a", "type": "CONTENT", "max_results": 5.0});
        let meant = json!({"query": "a", "type": "content", "max_results": 5});
        assert_eq!(repaired("search_files", sent), Ok(meant));
    }

    #[test]
    fn values_and_property_names_are_left_as_sent() {
        let sent = json!({"node_path": "A", "property": "text", "value": "[1]", "properties": {"myVar": null}});
        assert_eq!(repaired("set_node_property", sent.clone()), Ok(sent));
    }

    #[test]
    fn other_mistakes_name_what_would_be_right() {
        let hint = |tool, args| repaired(tool, args).unwrap_err().hint.unwrap();
        assert_eq!(hint("get_node_groups", json!({"node_pth": "A"})), "Did you mean 'node_path'?");
        assert_eq!(hint("get_node_groups", json!({})), "Required: node_path.");
        assert_eq!(
            hint("search_files", json!({"query": "a", "type": "x"})),
            "Choose from: name, content."
        );
    }
}
