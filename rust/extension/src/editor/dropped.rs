//! Saves the connections that the engine drops as it opens a scene. It refuses one with bound
//! arguments while the target's script does not compile, and the next save would leave it out.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::PackedScene;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Result};

use super::Scene;
use crate::engine::project;
use crate::log;
use crate::signals::{self, Connection};
use crate::value::load_resource;

struct Dropped {
    source: Gd<Node>,
    target: Gd<Node>,
    signal: StringName,
    method: StringName,
    bound: VarArray,
    unbound: usize,
    flags: u64,
}

/// A scene's path, and what it lacks.
type OfScene = (Rc<str>, Vec<Dropped>);

thread_local! {
    /// By the roots of the open scenes.
    static DROPPED: RefCell<HashMap<InstanceId, OfScene>> = RefCell::default();
}

/// Call with every tab as soon as one has opened or was rebuilt.
pub fn note(open: &[Scene]) {
    let mut known = DROPPED.take();
    let of = |scene: &Scene| {
        let root = scene.root.instance_id();
        let dropped = known.remove(&root).map(|(_, dropped)| dropped).unwrap_or_else(|| {
            // A rebuilt scene also lacks the connections that were removed since its last save.
            let earlier = known.values().filter(|(path, _)| *path == scene.path);
            let was_dropped = |it: &Dropped| {
                let mut earlier = earlier.clone().flat_map(|(_, dropped)| dropped);
                earlier.any(|old| (&old.signal, &old.method) == (&it.signal, &it.method))
            };
            let mut missing = find(scene).unwrap_or_default();
            missing.retain(|it| !it.target.has_method(&it.method) || was_dropped(it));
            missing
        });
        (root, (scene.path.clone(), dropped))
    };
    DROPPED.set(open.iter().map(of).collect());
}

fn find(scene: &Scene) -> Option<Vec<Dropped>> {
    // Few scenes bind arguments, and a look at the text spares loading the rest a second time.
    let text = std::fs::read_to_string(project().resolve(&scene.path).ok()?.absolute());
    if text.is_ok_and(|text| !text.contains("binds=")) {
        return None;
    }
    let packed = log::capture(|| load_resource(&scene.path)).0.ok()?;
    let state = packed.try_cast::<PackedScene>().ok()?.get_state()?;
    let stored = (0..state.get_connection_count()).filter_map(|index| {
        Some(Dropped {
            source: scene.root.get_node_or_null(&state.get_connection_source(index))?,
            target: scene.root.get_node_or_null(&state.get_connection_target(index))?,
            signal: state.get_connection_signal(index),
            method: state.get_connection_method(index),
            bound: state.get_connection_binds(index),
            unbound: state.get_connection_unbinds(index) as usize,
            flags: state.get_connection_flags(index) as u64,
        })
    });
    Some(stored.filter(|it| (!it.bound.is_empty() || it.unbound > 0) && it.is_missing()).collect())
}

/// Makes the scene's dropped connections again. Fails while a script still stands in the way.
pub fn restore(scene: &Scene) -> Result<()> {
    let root = scene.root.instance_id();
    let (_, mut dropped) = DROPPED.with_borrow_mut(|all| all.remove(&root)).unwrap_or_default();
    dropped.retain(|it| it.source.is_instance_valid() && it.target.is_instance_valid());
    dropped.retain(|it| it.is_missing() && !it.connect());
    // One to a method that is simply gone is dead, and the editor's own save drops it too.
    let obstacle = dropped.iter().find_map(|it| {
        let script = it.target.get_script().filter(|_| scene.contains(&it.source))?;
        let is_broken = script.get_instance_base_type().is_empty() && scene.contains(&it.target);
        is_broken.then(|| {
            format!(
                "Saving {} would lose the connection from '{}' to {}, as {} does not compile.",
                scene.name(),
                scene.path_of(&it.source),
                it.method,
                script.get_path()
            )
        })
    });
    DROPPED.with_borrow_mut(|all| all.insert(root, (scene.path.clone(), dropped)));
    obstacle.map_or(Ok(()), |message| {
        Err(Error::new(Code::ScriptError, message)
            .hint("Mend the script, then save. The edits are still in the editor."))
    })
}

impl Dropped {
    fn is_missing(&self) -> bool {
        let is_it = |made: &Connection| {
            made.target().as_ref() == Some(&self.target) && self.method == made.method().as_str()
        };
        !Connection::of(&self.source, &self.signal.to_string()).iter().any(is_it)
    }

    fn connect(&self) -> bool {
        let callable = signals::bind(self.target.callable(&self.method), &self.bound, self.unbound);
        let flags = self.flags | ConnectFlags::PERSIST.ord();
        let arguments =
            [self.signal.to_variant(), callable.to_variant(), (flags as i64).to_variant()];
        callable.is_valid() && !self.source.clone().call("connect", &arguments).booleanize()
    }
}
