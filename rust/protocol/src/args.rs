//! Checks arguments against a tool's schema, first repairing what real clients mangle.

use heck::ToSnakeCase;
use serde::de::DeserializeOwned;

use crate::value::spelling::{boolean, describe, same_name};
use crate::{Error, Json, Object, Result};

/// Cline adds this to every call.
const CLIENT_NOISE: &str = "task_progress";

/// Returns `args` with the keys, types and enum spellings that `schema` declares.
pub fn repair(schema: &Json, mut args: Object) -> Result<Object> {
    mend(schema, &mut args).map(|()| args)
}

/// A scan beats hashing in objects this small, and a batch makes thousands of these look-ups.
fn field<'a>(fields: &'a Object, name: &str) -> Option<&'a Json> {
    fields.iter().find_map(|(key, value)| (key == name).then_some(value))
}

fn keyword<'a>(schema: &'a Json, name: &str) -> &'a Json {
    schema.as_object().and_then(|fields| field(fields, name)).unwrap_or(&Json::Null)
}

/// In place, so that arguments which need nothing cost no copy.
fn mend(schema: &Json, args: &mut Object) -> Result<()> {
    let Some(declared) = keyword(schema, "properties").as_object() else { return Ok(()) };
    if args.iter().any(|(key, value)| value.is_null() || field(declared, key).is_none()) {
        *args = with_declared_keys(declared, std::mem::take(args))?;
    }
    for (name, value) in args.iter_mut() {
        let property = field(declared, name).expect("only declared keys are left");
        coerce(property, value).map_err(|error| {
            let unknown = if property.get("enum").is_some() { "Unknown " } else { "" };
            error.within(format!("{unknown}{name}"))
        })?;
    }
    let required =
        || keyword(schema, "required").as_array().into_iter().flatten().filter_map(Json::as_str);
    match required().find(|name| field(args, name).is_none()) {
        Some(name) => Err(Error::argument(format!("Missing argument '{name}'."))
            .hint(format!("Required: {}.", required().collect::<Vec<_>>().join(", ")))),
        None => Ok(()),
    }
}

fn with_declared_keys(declared: &Object, args: Object) -> Result<Object> {
    let mut kept = Object::with_capacity(args.len());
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
        if kept.contains_key(&name) {
            return Err(Error::argument(format!("'{name}' is given twice.")).hint("Pass it once."));
        }
        kept.insert(name, value);
    }
    Ok(kept)
}

/// Turns repaired arguments into a tool's parameter struct.
pub fn parse<T: DeserializeOwned>(args: Object) -> Result<T> {
    serde_path_to_error::deserialize(Json::Object(args))
        .map_err(|error| Error::argument(format!("{}: {}.", error.path(), error.inner())))
}

/// Empties a list that may be long, and gives its items. [`parse`] would copy each of them.
pub fn take_list(args: &mut Object, name: &str) -> Vec<Json> {
    args.get_mut(name).and_then(Json::as_array_mut).map(std::mem::take).unwrap_or_default()
}

/// The fields of a value that [`repair`] has found to be an object, or that was left out.
pub fn into_fields(json: Json) -> Object {
    if let Json::Object(fields) = json { fields } else { Object::new() }
}

fn coerce(schema: &Json, value: &mut Json) -> Result<()> {
    let Some(expected) = keyword(schema, "type").as_str() else { return Ok(()) };
    let mismatch = |value: &Json| {
        Error::argument(format!("expected {expected}, got {}.", describe(value)))
            .hint("Send the type that the tool's schema gives.")
    };
    match (expected, &*value) {
        ("string", Json::Number(number)) => *value = number.to_string().into(),
        ("string", _) => {}
        (_, Json::String(text)) => match serde_json::from_str(text) {
            Ok(parsed) => *value = parsed,
            Err(cause) if text.starts_with(['[', '{']) => {
                return Err(crate::wire::unreadable(cause));
            }
            Err(_) => {}
        },
        _ => {}
    }
    match (expected, &mut *value) {
        ("string", Json::String(text)) => choose(schema, text)?,
        ("boolean", _) => *value = boolean(value).ok_or_else(|| mismatch(value))?.into(),
        ("integer", Json::Number(number)) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| float.fract() == 0.0);
            *value = (whole.ok_or_else(|| mismatch(value))? as i64).into();
        }
        ("number" | "integer", Json::Number(_)) => {}
        ("object", Json::Object(fields)) => mend(schema, fields)?,
        ("array", Json::Array(items)) => {
            let element = keyword(schema, "items");
            for (index, item) in items.iter_mut().enumerate() {
                coerce(element, item).map_err(|error| error.within(format!("item {index}")))?;
            }
        }
        _ => return Err(mismatch(value)),
    }
    Ok(())
}

/// The declared spelling of an enum member. Class names such as `BoxMesh` count as `box`.
fn choose(schema: &Json, text: &mut String) -> Result<()> {
    let Some(members) = keyword(schema, "enum").as_array() else { return Ok(()) };
    let members: Vec<&str> = members.iter().filter_map(Json::as_str).collect();
    let find = |spelling: &str| members.iter().find(|member| same_name(member, spelling));
    let member = find(text).or_else(|| find(class_stem(text))).ok_or_else(|| {
        Error::argument(format!("{} is not a choice.", describe(&text.as_str().into())))
            .hint(format!("Choose from: {}.", members.join(", ")))
    })?;
    (*member).clone_into(text);
    Ok(())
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
