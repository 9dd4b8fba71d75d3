//! The editor's undo histories, and a ledger of whose step each entry in them is.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Weak;
use std::sync::Arc;

use godot::classes::{EditorUndoRedoManager, UndoRedo};
use godot::prelude::*;

use super::{interface, tabs};
use crate::bridge::Client;
use crate::edit::Step;
use crate::engine::Subscription;

pub const GLOBAL: i32 = 0;

#[derive(Clone, Default)]
pub struct Entry {
    /// When it was made, on the ledger's clock.
    pub made: u64,
    /// When it was last undone.
    pub undone: u64,
    /// `None` for the user.
    pub author: Option<Arc<Client>>,
    pub step: Weak<Step>,
}

#[derive(Default)]
struct Ledger {
    /// By history: the version last seen, and an entry for each action.
    histories: HashMap<i32, (u64, Vec<Entry>)>,
    clock: u64,
    /// What the next action to be committed is recorded as.
    next: Entry,
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
}

pub fn manager() -> Gd<EditorUndoRedoManager> {
    interface().get_editor_undo_redo().expect("the editor has an undo manager")
}

/// An object that the manager files under an open scene's history, active or not.
pub fn context_of(scene_path: &str) -> Gd<Resource> {
    let mut built_in = Resource::new_gd();
    if !scene_path.is_empty() {
        built_in.set_path_cache(&format!("{scene_path}::godot_mcp"));
    }
    built_in
}

pub fn id_of(scene_path: &str) -> i32 {
    manager().get_object_history_id(&context_of(scene_path))
}

fn undo_redo(history: i32) -> Option<Gd<UndoRedo>> {
    // The manager makes a history on first use, and logs an error when asked for one before that.
    crate::log::capture(|| manager().get_history_undo_redo(history)).0
}

pub fn watch() -> [Subscription; 2] {
    let update = |is_commit| {
        move |_: &[&Variant]| [GLOBAL, id_of("")].into_iter().for_each(|id| note(id, is_commit))
    };
    [
        Subscription::new(&manager(), "history_changed", update(true)),
        Subscription::new(&manager(), "version_changed", update(false)),
    ]
}

/// Brings the ledger up to date with one history, after a commit or else an undo or redo.
pub fn note(history: i32, is_commit: bool) {
    let Some(actions) = undo_redo(history) else { return };
    let (version, applied) = (actions.get_version(), (actions.get_current_action() + 1) as usize);
    let count = actions.get_history_count() as usize;
    LEDGER.with_borrow_mut(|ledger| {
        let (seen, entries) = ledger.histories.entry(history).or_insert((1, Vec::new()));
        entries.resize(count, Entry::default());
        ledger.clock += 1;
        match std::mem::replace(seen, version) {
            before if before == version => {}
            _ if is_commit => entries
                .last_mut()
                .into_iter()
                .for_each(|last| *last = Entry { made: ledger.clock, ..ledger.next.clone() }),
            before if version < before => {
                entries.get_mut(applied).into_iter().for_each(|entry| entry.undone = ledger.clock)
            }
            _ => {}
        }
    });
}

/// Records the actions that `work` commits as the steps of `author`.
pub fn attributing<T>(author: &Arc<Client>, step: Weak<Step>, work: impl FnOnce() -> T) -> T {
    struct Reset;
    impl Drop for Reset {
        fn drop(&mut self) {
            LEDGER.with_borrow_mut(|ledger| ledger.next = Entry::default());
        }
    }
    LEDGER.with_borrow_mut(|ledger| {
        ledger.next = Entry { author: Some(author.clone()), step, ..Entry::default() }
    });
    let _reset = Reset;
    work()
}

/// One history as it stands.
pub struct Stack {
    /// `None` for the global history.
    pub scene: Option<String>,
    actions: Gd<UndoRedo>,
    /// Oldest first.
    pub applied: Vec<Entry>,
    pub next_redo: Option<Entry>,
}

impl Stack {
    /// The global history, and that of each open scene.
    pub fn all() -> Vec<Self> {
        let scenes =
            tabs::all().into_iter().map(|scene| (id_of(&scene.path), Some(scene.path.to_string())));
        let histories: Vec<_> = std::iter::once((GLOBAL, None)).chain(scenes).collect();
        LEDGER.with_borrow_mut(|ledger| {
            ledger.histories.retain(|id, _| histories.iter().any(|(open, _)| open == id))
        });
        let stack = |(id, scene)| {
            note(id, false);
            let actions = undo_redo(id)?;
            let mut applied = LEDGER.with_borrow(|ledger| ledger.histories[&id].1.clone());
            let next_redo =
                applied.split_off((actions.get_current_action() + 1) as usize).into_iter().next();
            Some(Self { scene, actions, applied, next_redo })
        };
        histories.into_iter().filter_map(stack).collect()
    }

    /// The name of the action at `index`.
    pub fn name(&self, index: usize) -> String {
        self.actions.get_action_name(index as i32).to_string()
    }

    pub fn version(&self) -> u64 {
        self.actions.get_version()
    }
}
