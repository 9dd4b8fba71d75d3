//! Derives schemas in the flat dialect that every MCP client accepts.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::{Json, json};

pub fn schema_of<T: JsonSchema>() -> Json {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    flatten(&mut schema);
    let fields = schema.as_object_mut().expect("parameters are a struct");
    // The description is sent beside the schema.
    fields.shift_remove("description");
    fields.entry("properties").or_insert_with(|| json!({}));
    schema
}

/// The name of the member of the choice `C` that stands at `ordinal`, or else the number.
pub fn choice_name<C: JsonSchema>(ordinal: i32) -> Json {
    schema_of::<C>()["enum"].get(ordinal as usize).cloned().unwrap_or(ordinal.into())
}

fn flatten(schema: &mut Json) {
    const KEPT: [&str; 7] =
        ["type", "description", "enum", "default", "properties", "required", "items"];
    let Json::Object(fields) = schema else {
        *schema = json!({});
        return;
    };
    // A default that is merely empty tells a model nothing.
    let is_empty =
        |value: &Json| [Json::Null, json!(false), json!(""), json!([]), json!({})].contains(value);
    fields.retain(|key, value| {
        KEPT.contains(&key.as_str()) && !(key == "default" && is_empty(value))
    });
    for (key, value) in fields {
        match (key.as_str(), &mut *value) {
            // `Option<T>` comes out as `[T, "null"]`.
            ("type", Json::Array(types)) => *value = types.swap_remove(0),
            ("enum", Json::Array(members)) => members.retain(|member| !member.is_null()),
            ("description", Json::String(text)) => *text = text.replace('\n', " "),
            ("properties", Json::Object(properties)) => properties.values_mut().for_each(flatten),
            ("items", items) => flatten(items),
            _ => {}
        }
    }
}
