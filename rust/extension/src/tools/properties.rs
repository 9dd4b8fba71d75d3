//! Reads and sets the properties of a node.

use godot::prelude::*;
use godot_mcp_protocol::catalog::node::{GetNodeProperties, SetNodeProperty};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::value::{Type, Value};
use godot_mcp_protocol::{Error, Json, Result, json};

use super::EditorTool;
use crate::editor::Cx;
use crate::value::{Codec, Property};

fn describe(name: &str, declared: &Type, value: &Variant, json: Json) -> Json {
    let fields = [("name", name.into()), ("type", declared.to_string().into()), ("value", json)];
    Json::from_iter(fields).with("label", label(declared, value))
}

/// The name of the enum value or the flags that `value` stands for.
fn label(declared: &Type, value: &Variant) -> Option<String> {
    let is_named = matches!(declared, Type::Enum(_) | Type::Flags(_));
    declared.label(&Value::Int(is_named.then(|| value.try_to().ok())??))
}

impl EditorTool for GetNodeProperties {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let node = scene.node(&self.node_path)?;
        let (object, codec) = (node.clone().upcast::<Object>(), scene.codec());
        let (mut properties, mut not_found, mut hint) = (Vec::new(), Vec::new(), None);
        for name in &self.names {
            match codec.slot(&object, name) {
                Ok(slot) => properties.push(describe(
                    name,
                    &slot.declared,
                    &slot.get(),
                    codec.whole(&slot.get()),
                )),
                Err(error) => {
                    not_found.push(name.as_str());
                    hint = hint.or(error.hint);
                }
            }
        }
        let mut unchanged = 0;
        for property in if self.names.is_empty() { Property::shown(&object) } else { Vec::new() } {
            if property.is_category() && self.include_categories {
                properties.push(json!({"name": property.name, "is_category": true}));
            } else if !property.is_heading() {
                let value = object.get(&property.name);
                // Dozens of unset theme overrides would drown the rest.
                if property.is_optional() && !value.booleanize() && !property.is_stored() {
                    continue;
                }
                if self.changed_only && property.is_default(&object, &value) {
                    unchanged += 1;
                    continue;
                }
                let (declared, json) = (property.described(), codec.brief(&value));
                properties.push(describe(&property.name, &declared, &value, json));
            }
        }
        let note = (unchanged > 0)
            .then(|| format!("{unchanged} more have their defaults. Pass changed_only=false."));
        let mut reply =
            json!({"node_path": scene.path_of(&node), "node_type": node.get_class().to_string()});
        reply["properties"] = properties.into();
        Ok(reply.with("not_found", not_found).with("hint", hint).with("note", note))
    }
}

impl EditorTool for SetNodeProperty {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let is_single = self.properties.is_empty();
        let mut wanted = self.properties;
        match (self.property, self.value) {
            (Some(property), Some(value)) => drop(wanted.insert(property, value)),
            (None, None | Some(Json::Null)) if !is_single => {}
            _ => {
                return Err(Error::argument("There is nothing to set.")
                    .hint("Pass property and value, or properties."));
            }
        }
        let scene = cx.scene().await?;
        let (node, codec) = (scene.node(&self.node_path)?, scene.codec());
        let mut changes = Vec::new();
        for (path, json) in Codec::script_first(&wanted) {
            let written = cx
                .edit
                .set(&scene, &node, path, json)
                .map_err(|error| error.within(format!("{path:.120}")))?;
            let change = json!({"property": path, "old_value": codec.brief(&written.old), "new_value": codec.brief(&written.new)});
            changes.push(change.with("new_label", label(&written.slot.declared, &written.new)));
        }
        let reply = if is_single { changes.remove(0) } else { json!({"properties": changes}) };
        Ok(reply.with("node_path", scene.path_of(&node)))
    }
}
