//! Signals and their connections, as the engine lists them.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Result};

use crate::engine::{Subscription, field, names, text};

pub struct Connection {
    pub signal: Signal,
    pub callable: Callable,
    pub flags: u64,
}

impl Connection {
    fn list(entries: &Array<VarDictionary>) -> Vec<Self> {
        let read = |entry: VarDictionary| Self {
            signal: entry.at("signal").to(),
            callable: entry.at("callable").to(),
            flags: field::<i64>(&entry, "flags") as u64,
        };
        entries.iter_shared().map(read).collect()
    }

    pub fn of(source: &Gd<Node>, signal: &str) -> Vec<Self> {
        Self::list(&source.get_signal_connection_list(signal))
    }

    pub fn reaching(target: &Gd<Node>) -> Vec<Self> {
        Self::list(&target.get_incoming_connections())
    }

    /// The same connection between two other nodes.
    pub fn between(&self, source: &Gd<Node>, target: &Gd<Node>) -> Self {
        let (bound, unbound) = self.bindings();
        Self {
            signal: Signal::from_object_signal(source, &self.signal.name()),
            callable: bind(target.callable(&self.method()), &bound, unbound),
            flags: self.flags,
        }
    }

    /// The arguments that it adds, and how many of the signal's it drops.
    pub fn bindings(&self) -> (AnyArray, usize) {
        let callable = self.callable.to_variant();
        let unbound = callable.call("get_unbound_arguments_count", &[]).to::<i64>();
        (callable.call("get_bound_arguments", &[]).to(), unbound as usize)
    }

    pub fn source(&self) -> Option<Gd<Node>> {
        self.signal.object()?.try_cast().ok()
    }

    pub fn target(&self) -> Option<Gd<Node>> {
        self.callable.object()?.try_cast().ok()
    }

    pub fn method(&self) -> String {
        self.callable.method_name().unwrap_or_default().to_string()
    }

    /// Part of a scene, unlike those that the editor makes to watch a node.
    pub fn is_saved(&self) -> bool {
        self.flags & ConnectFlags::PERSIST.ord() != 0
    }

    /// From an instanced or inherited scene, by a flag that scripts cannot see.
    pub fn is_inherited(&self) -> bool {
        const CONNECT_INHERITED: u64 = 32;
        self.flags & CONNECT_INHERITED != 0
    }
}

/// The reverse of [`Connection::bindings`].
pub fn bind(mut callable: Callable, bound: &AnyArray, unbound: usize) -> Callable {
    if !bound.is_empty() {
        callable = callable.bindv(bound);
    }
    if unbound > 0 { callable.unbind(unbound) } else { callable }
}

/// What a GDScript function returns: at once, or if it awaits, when it ends.
pub struct Returned {
    value: Rc<RefCell<Option<Variant>>>,
    _completion: Option<(Gd<Object>, Subscription)>,
}

impl Returned {
    /// `value` is what the call gave.
    pub fn new(value: Variant) -> Self {
        let state =
            value.try_to::<Gd<Object>>().ok().filter(|it| it.is_class("GDScriptFunctionState"));
        let value = Rc::new(RefCell::new(state.is_none().then_some(value)));
        let kept = value.clone();
        let complete = move |given: &[&Variant]| {
            kept.replace(Some(given.first().map_or_else(Variant::nil, |it| (*it).clone())));
        };
        let _completion =
            state.map(|state| (state.clone(), Subscription::new(&state, "completed", complete)));
        Self { value, _completion }
    }

    /// `None` while the function awaits.
    pub fn get(&self) -> Option<Variant> {
        self.value.borrow().clone()
    }
}

/// How many arguments a signal carries, or a method takes.
pub struct Arity {
    pub required: usize,
    pub most: usize,
}

pub fn find_signal(node: &Gd<Node>, name: &str) -> Result<Arity> {
    find(&node.get_signal_list(), node, "signal", name)
}

pub fn find_method(node: &Gd<Node>, name: &str) -> Result<Arity> {
    // The editor's stand-in for a script that is not a tool lists none of its methods.
    let mut methods =
        node.get_script().map(|script| script.get_script_method_list()).unwrap_or_default();
    methods.extend_array(&node.get_method_list());
    find(&methods, node, "method", name)
}

fn find(list: &Array<VarDictionary>, node: &Gd<Node>, kind: &str, name: &str) -> Result<Arity> {
    const VARARG: i64 = 16;
    let entry = list.iter_shared().find(|entry| text(entry, "name") == name).ok_or_else(|| {
        Error::new(Code::NotFound, format!("{} has no {kind} '{name:.80}'.", node.get_name()))
            .suggest(name, names(list))
            .or_hint(format!(
                "Add the {kind} to the node's script first, and see that it compiles."
            ))
    })?;
    let count = |key| entry.at(key).to::<AnyArray>().len();
    let most = if field::<i64>(&entry, "flags") & VARARG == 0 { count("args") } else { usize::MAX };
    Ok(Arity { required: count("args").saturating_sub(count("default_args")), most })
}
