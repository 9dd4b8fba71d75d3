//! Reads and changes the game's nodes.

use godot::prelude::*;
use godot_mcp_protocol::catalog::assertion::{AssertNodeState, Expectation};
use godot_mcp_protocol::catalog::runtime::{
    GetNodeTreeRuntime, GetVariableValue, InspectNodeAtRuntime, SetVariableValue,
};
use godot_mcp_protocol::limits::DEFAULT_REPLY_BYTES;
use godot_mcp_protocol::reply::{Budget, Reply, size};
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::{Cx, GameTool, LiveTool};
use crate::game::World;
use crate::outline::Outliner;
use crate::value::{Property, Slot};
use crate::{engine, nodes};

fn summary(node: &Gd<Node>, world: &World) -> Json {
    let groups = node.get_groups();
    // The engine's own begin with an underscore.
    let groups = groups.iter_shared().map(|g| g.to_string()).filter(|g| !g.starts_with('_'));
    json!({"name": node.get_name().to_string(), "type": node.get_class().to_string(), "path": world.path_of(node)})
        .with("script", nodes::script_path(node))
        .with("groups", groups.collect::<Json>())
}

fn slot(node: &Gd<Node>, variable: &str, world: &World) -> Result<Slot> {
    world.codec().slot(&node.clone().upcast(), variable).map_err(|error| match &error.hint {
        Some(hint) if error.code == Code::PropertyNotFound && !hint.starts_with("Did you") => {
            error.hint("inspect_node_at_runtime lists them.")
        }
        _ => error,
    })
}

/// A value in full, unless it would fill more than a reply.
pub(super) fn bounded(value: &Variant, world: &World) -> Json {
    let whole = world.codec().result(value);
    if size(&whole) <= DEFAULT_REPLY_BYTES {
        return whole;
    }
    let note = "Too large to show. Read a part of it, or all with eval_in_game.";
    match world.codec().brief(value) {
        brief if brief != whole => brief.with("note", note),
        _ => json!({"start": format!("{:.2000}", value.to_string()), "note": note}),
    }
}

impl GameTool for GetNodeTreeRuntime {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let world = World::game();
        let top = self.node_path.map_or(Ok(engine::root().upcast()), |path| world.node(&path))?;
        let describe = |node: &Gd<Node>, _: &str| {
            let mut entry = summary(node, &world);
            if let Ok(visible) = node.get("visible").try_to::<bool>() {
                entry["visible"] = visible.into();
            }
            entry
        };
        let children = |node: &Gd<Node>| node.get_children().iter_shared().collect();
        let outliner = Outliner { describe: &describe, children: &children };
        let outline =
            outliner.outline(&top, String::new(), self.max_depth.or(Some(3)), self.max_results);
        Ok(outline.added_to(json!({"is_playing": true})))
    }
}

impl LiveTool for InspectNodeAtRuntime {
    fn read(self, world: &World) -> Result<Json> {
        let (node, codec) = (world.node(&self.node_path)?, world.codec());
        let mut all = Property::all(&node.clone().upcast());
        all.retain(|p| {
            (p.is_shown() || p.is_from_script()) && !p.is_heading() && p.name != "script"
        });
        all.sort_by_key(|property| !property.is_from_script());
        // These matter most in a running game, and the inspector has none of them.
        let live =
            ["global_position", "velocity"].into_iter().filter(|name| !node.get(*name).is_nil());
        let set = all.iter().filter(|p| !p.is_optional() || node.get(&p.name).booleanize());
        let (mut properties, mut budget) = (Fields::new(), Budget::share(2));
        let mut left_out = 0;
        for name in live.chain(set.map(|property| property.name.as_str())) {
            if budget.is_spent() {
                left_out += 1;
                continue;
            }
            let value = codec.brief(&node.get(name));
            budget.spend(&value);
            budget.spend_bytes(name.len());
            properties.insert(name.into(), value);
        }
        let note =
            (left_out > 0).then(|| format!("{left_out} more. get_variable_value reads each."));
        let reply = summary(&node, world).with("properties", properties).with("note", note);
        if !self.include_children {
            return Ok(reply);
        }
        let children = node.get_children();
        let shown =
            Budget::share(3).take(children.iter_shared().map(|child| summary(&child, world)));
        let cut = children.len() - shown.len();
        Ok(reply.with("children", shown).with("truncated_children", (cut > 0).then_some(cut)))
    }
}

impl LiveTool for GetVariableValue {
    fn read(self, world: &World) -> Result<Json> {
        let node = world.node(&self.node_path)?;
        let value = bounded(&slot(&node, &self.variable, world)?.get(), world);
        Ok(json!({"node_path": world.path_of(&node), "variable": self.variable, "value": value}))
    }
}

impl GameTool for SetVariableValue {
    const INTERVENES: bool = true;

    async fn run(self, _: &mut Cx) -> Result<Json> {
        let world = World::game();
        let slot = slot(&world.node(&self.node_path)?, &self.variable, &world)?;
        let old = world.codec().brief(&slot.get());
        slot.write(&slot.decode(&self.value)?)?;
        let new = world.codec().brief(&slot.get());
        Ok(json!({"variable": self.variable, "old_value": old, "new_value": new}))
    }
}

impl LiveTool for AssertNodeState {
    fn read(self, world: &World) -> Result<Json> {
        let mut expectations = self.assertions;
        match (self.property, self.expected) {
            (Some(property), Some(expected)) => {
                expectations.push(Expectation { property, expected })
            }
            (None, None | Some(Json::Null)) if !expectations.is_empty() => {}
            _ => {
                return Err(Error::argument("There is nothing to compare.")
                    .hint("Pass property and expected, or assertions."));
            }
        }
        let (node, codec) = (world.node(&self.node_path)?, world.codec());
        let text = |value: &Variant| format!("{:.500}", value.to_string());
        let check = |Expectation { property, expected }: Expectation| {
            let slot = slot(&node, &property, world);
            let actual = slot.as_ref().ok().map(Slot::get);
            let wanted = slot.and_then(|slot| slot.decode(&expected));
            let passed = (wanted.as_ref().ok().zip(actual.as_ref()))
                .is_some_and(|(wanted, actual)| codec.read(wanted).resembles(&codec.read(actual)));
            let shown =
                wanted.as_ref().map_or_else(|_| format!("{:.500}", expected.to_string()), text);
            json!({"property": property, "expected": shown, "actual": actual.as_ref().map(text), "passed": passed})
                .with("error", wanted.err().map(|error| error.to_string()))
        };
        let results: Vec<Json> = expectations.into_iter().map(check).collect();
        let passed = results.iter().all(|result| result["passed"] == true);
        Ok(json!({"node_path": world.path_of(&node), "passed": passed, "assertions": results}))
    }
}
