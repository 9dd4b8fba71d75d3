//! Makes a lockstep game's first frame one in which no time passes and no script is processed.
//!
//! The engine gives no chance to wait before that frame, and only in it do controls get their
//! layout and canvas items their picture.

use std::cell::RefCell;

use godot::classes::{Engine, PhysicsServer2D, PhysicsServer3D};
use godot::prelude::*;

use crate::engine::{self, Subscription};
use crate::nodes;

#[derive(Default)]
struct Held {
    physics: Vec<Gd<Node>>,
    process: Vec<Gd<Node>>,
    _subscriptions: Vec<Subscription>,
}

thread_local! {
    static HELD: RefCell<Option<Held>> = const { RefCell::new(None) };
}

pub fn hold_first_frame(tree: &Gd<SceneTree>) -> Subscription {
    // First in the queue, so that the game's own deferred calls have the last word.
    Callable::from_fn("godot_mcp", |_| release_physics()).call_deferred(&[]);
    Subscription::new(&tree.get_root().expect("a scene tree has a root"), "ready", |_| {
        let tree = engine::tree();
        let time_scale = Engine::singleton().get_time_scale();
        Engine::singleton().set_time_scale(0.0);
        let before_physics = Subscription::new(&tree, "physics_frame", move |_| {
            // The engine has read it for this frame.
            if Engine::singleton().get_time_scale() == 0.0 {
                Engine::singleton().set_time_scale(time_scale);
            }
            set_physics_active(false);
            let mut held = nodes_where(|node| node.is_physics_processing());
            held.iter_mut().for_each(|node| node.set_physics_process(false));
            HELD.with_borrow_mut(|all| all.get_or_insert_default().physics = held);
        });
        let before_process = Subscription::new(&tree, "process_frame", |_| {
            let mut held = nodes_where(|node| node.is_processing());
            held.iter_mut().for_each(|node| node.set_process(false));
            HELD.with_borrow_mut(|all| all.get_or_insert_default().process = held);
        });
        let subscriptions = vec![before_physics, before_process];
        HELD.set(Some(Held { _subscriptions: subscriptions, ..Held::default() }));
    })
}

/// Called when the first frame has run.
pub fn release() {
    release_physics();
    let Some(held) = HELD.take() else { return };
    alive(held.process).for_each(|mut node| node.set_process(true));
    set_physics_active(!engine::tree().is_paused());
}

fn release_physics() {
    let held = HELD.with_borrow_mut(|held| held.as_mut().map(|h| std::mem::take(&mut h.physics)));
    alive(held.unwrap_or_default()).for_each(|mut node| node.set_physics_process(true));
}

fn set_physics_active(is_active: bool) {
    PhysicsServer2D::singleton().set_active(is_active);
    PhysicsServer3D::singleton().set_active(is_active);
}

fn nodes_where(condition: impl Fn(&Gd<Node>) -> bool) -> Vec<Gd<Node>> {
    nodes::subtree(&engine::root().upcast()).into_iter().filter(condition).collect()
}

fn alive(nodes: Vec<Gd<Node>>) -> impl Iterator<Item = Gd<Node>> {
    nodes.into_iter().filter(Gd::is_instance_valid)
}
