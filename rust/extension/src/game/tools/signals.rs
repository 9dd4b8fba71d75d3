//! Calls methods, and emits, awaits and lists signals.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::prelude::*;
use godot_mcp_protocol::catalog::runtime::{
    CallFunction, Direction, EmitSignal, GetSignalConnections, ListenToSignal,
};
use godot_mcp_protocol::log::Kind;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::value::Type;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::nodes::bounded;
use super::{Cx, GameTool, LiveTool, among_errors, rounded, take_errors_until};
use crate::dispatch::until_or;
use crate::engine::{self, Subscription, names, text};
use crate::game::{World, clock};
use crate::log::{Tap, log};
use crate::signals::{Arity, Connection, Returned, find_method, find_signal};
use crate::value::Property;

/// `given` converted to the types that the entry `name` of `list` declares.
fn arguments(
    given: &[Json],
    (name, list): (&str, Array<VarDictionary>),
    Arity { required, most }: Arity,
    world: &World,
) -> Result<Vec<Variant>> {
    let entry = list.iter_shared().find(|entry| text(entry, "name") == name);
    let declared = entry.map(|entry| entry.at("args").to::<AnyArray>());
    let declared: Vec<Property> = declared
        .iter()
        .flat_map(AnyArray::iter_shared)
        .map(|arg| Property::new(&arg.to()))
        .collect();
    if !(required..=most).contains(&given.len()) {
        let typed: Vec<String> =
            declared.iter().map(|p| format!("{}: {}", p.name, p.declared())).collect();
        return Err(Error::argument(format!("{name} does not take {} arguments.", given.len()))
            .hint(format!("It is {name}({}).", typed.join(", "))));
    }
    let convert = |(index, json): (usize, &Json)| {
        let kind = declared.get(index).map_or(Type::Variant, Property::declared);
        let value = world.codec().decode(json, &kind, &Variant::nil());
        value.map_err(|error| error.within(format!("argument {index}")))
    };
    given.iter().enumerate().map(convert).collect()
}

/// Calls a method, and fails if a script error cut it short.
fn call(node: &Gd<Node>, method: &str, arguments: &[Variant]) -> Result<Variant> {
    let (tap, cursor) = (Tap::new(), log().cursor());
    let returned = node.clone().try_call(method, arguments);
    if let Some(error) = tap.take().into_iter().find(|entry| entry.kind == Kind::Script) {
        let earlier = take_errors_until(cursor);
        let message = format!("{} line {}: {}", error.file, error.line, error.message);
        let error = Error::new(Code::ScriptError, message)
            .hint("What ran before that line stays done.")
            .detail("file", error.file.as_str())
            .detail("line", error.line)
            .detail("stack", error.to_json()["stack"].take());
        return Err(among_errors(error, "earlier_errors", earlier));
    }
    returned.map_err(|error| {
        Error::argument(format!("The engine refused the call: {}", error.message(false)))
            .hint("Check the arguments' types, or use eval_in_game.")
    })
}

impl GameTool for CallFunction {
    const INTERVENES: bool = true;

    async fn run(self, _: &mut Cx) -> Result<Json> {
        let world = World::game();
        let node = world.node(&self.node_path)?;
        let arity = find_method(&node, &self.method)?;
        let arguments =
            arguments(&self.args, (&self.method, node.get_method_list()), arity, &world)?;
        let Some(returned) = Returned::new(call(&node, &self.method, &arguments)?).get() else {
            let note =
                "It awaits, and goes on as the game does. eval_in_game can await its result.";
            return Ok(json!({"return_value": null, "note": note}));
        };
        Ok(json!({"return_value": bounded(&returned, &World::game())}))
    }
}

impl GameTool for EmitSignal {
    const INTERVENES: bool = true;

    async fn run(self, _: &mut Cx) -> Result<Json> {
        let (world, name) = (World::game(), &self.signal_name);
        let node = world.node(&self.node_path)?;
        let arity = find_signal(&node, name)?;
        let mut arguments = arguments(&self.args, (name, node.get_signal_list()), arity, &world)?;
        arguments.insert(0, StringName::from(name).to_variant());
        let listeners = Connection::of(&node, name).len();
        call(&node, "emit_signal", &arguments)?;
        Ok(json!({"signal": name, "listeners": listeners}))
    }
}

impl GameTool for ListenToSignal {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let node = World::game().node(&self.node_path)?;
        find_signal(&node, &self.signal_name)?;
        let (timeout, start) = (self.timeout.unwrap_or(5.0).clamp(0.1, 30.0), Instant::now());
        let heard = Rc::new(RefCell::new(None::<Json>));
        let note = heard.clone();
        let _listening = Subscription::new(&node, &self.signal_name, move |arguments| {
            let codec = World::game().codec();
            note.borrow_mut()
                .get_or_insert_with(|| arguments.iter().map(|a| codec.brief(a)).collect());
        });
        let deadline = start + Duration::from_secs_f64(timeout);
        until_or(deadline, || heard.borrow().is_some() || !node.is_instance_valid()).await;

        let arguments = heard.take();
        let elapsed = rounded(start.elapsed().as_secs_f64());
        let reply =
            json!({"fired": arguments.is_some(), "signal": self.signal_name, "elapsed": elapsed});
        Ok(match arguments {
            Some(arguments) => reply.with("args", arguments),
            None if !node.is_instance_valid() => reply.with("note", "The node was freed."),
            None => reply.with("timed_out", true).with("timeout", timeout).with(
                "note",
                clock::is_frozen().then_some("The game is frozen. Use step_game with watch."),
            ),
        })
    }
}

impl LiveTool for GetSignalConnections {
    fn read(self, world: &World) -> Result<Json> {
        let node = world.node(&self.node_path)?;
        let name = |object: Option<Gd<Object>>| {
            object.map(|object| match object.try_cast::<Node>() {
                Ok(node) => world.path_of(&node),
                Err(other) => other.get_class().to_string(),
            })
        };
        // Leaves out the agent's own, and the engine's to its C++ methods.
        let is_games = |connection: &Connection| match engine::is_editor() {
            true => connection.is_saved(),
            false => !connection.method().contains("::") && connection.method() != "godot_mcp",
        };
        let mut reply = json!({"node_path": world.path_of(&node)});
        if self.direction != Direction::Incoming {
            let all =
                names(&node.get_signal_list()).into_iter().flat_map(|s| Connection::of(&node, &s));
            reply["outgoing"] = Budget::share(2).take(all.filter(is_games).map(|c| {
                json!({"signal": c.signal.name().to_string(), "target": name(c.callable.object()), "method": c.method()})
            })).into();
        }
        if self.direction != Direction::Outgoing {
            let all = Connection::reaching(&node).into_iter();
            reply["incoming"] = Budget::share(2).take(all.filter(is_games).map(|c| {
                json!({"from": name(c.signal.object()), "signal": c.signal.name().to_string(), "method": c.method()})
            })).into();
        }
        Ok(reply)
    }
}
