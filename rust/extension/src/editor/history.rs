//! The editor's undo histories, and a ledger of whose step each entry in them is.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Weak;
use std::sync::Arc;

use godot::classes::{EditorUndoRedoManager, UndoRedo};
use godot::prelude::*;

use super::{interface, tabs};
use crate::bridge::Client;
use crate::bridge::activity::activity;
use crate::edit::Step;
use crate::engine::Subscription;

pub const GLOBAL: i32 = 0;

#[derive(Clone, Default)]
pub struct Entry {
    /// When it was made, on the ledger's clock. 0 is while the editor or this plugin started.
    pub made: u64,
    /// When it was last undone.
    pub undone: u64,
    /// `None` for the user.
    pub author: Option<Arc<Client>>,
    pub step: Weak<Step>,
}

#[derive(Default)]
struct Ledger {
    histories: HashMap<i32, Book>,
    clock: u64,
    /// What the next action to be committed is recorded as.
    next: Entry,
    /// By client: when it made the latest of its steps that still hold, but that no history has.
    lost: HashMap<u64, u64>,
}

/// One history as it was last seen.
struct Book {
    version: u64,
    /// One for each action.
    entries: Vec<Entry>,
    applied: usize,
    /// The entries that were applied when the scene was last saved.
    saved: Vec<Entry>,
}

impl Ledger {
    fn book(&mut self, history: i32) -> &mut Book {
        let blank = || Book { version: 1, entries: Vec::new(), applied: 0, saved: Vec::new() };
        self.histories.entry(history).or_insert_with(blank)
    }

    fn lose(&mut self, entries: &[Entry]) {
        for (author, made) in entries.iter().filter_map(|it| Some((it.author.as_ref()?, it.made))) {
            let latest = self.lost.entry(author.identity()).or_default();
            *latest = made.max(*latest);
        }
    }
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

/// Whether the global history holds a step by the user, such as an edit to a resource file.
pub fn has_global_step_by_user() -> bool {
    let is_users = |entry: &Entry| entry.author.is_none() && entry.made > 0;
    LEDGER.with_borrow_mut(|ledger| ledger.book(GLOBAL).entries.iter().any(is_users))
}

/// The names of the global steps since the editor started whose changes no tool wrote to a file.
pub fn global_steps_in_memory() -> Vec<String> {
    let Some(global) = Stack::all().into_iter().find(|stack| stack.scene.is_none()) else {
        return Vec::new();
    };
    let entries = global.applied.iter().chain(&global.next_redo).enumerate();
    let own = entries.filter(|(_, entry)| entry.made > 0 && entry.step.strong_count() == 0);
    own.map(|(index, _)| global.name(index)).collect()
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
    let is_starting = activity().last_frame.is_none();
    LEDGER.with_borrow_mut(|ledger| {
        ledger.clock += 1;
        let (clock, next, book) = (ledger.clock, ledger.next.clone(), ledger.book(history));
        let made = if is_starting { 0 } else { clock };
        // The editor empties a history when it rebuilds the scene, which keeps its edits.
        let dropped = if count == 0 { book.entries[..book.applied].to_vec() } else { Vec::new() };
        book.entries.resize(count, Entry::default());
        book.applied = applied;
        match std::mem::replace(&mut book.version, version) {
            before if before == version => {}
            _ if is_commit => book
                .entries
                .last_mut()
                .into_iter()
                .for_each(|last| *last = Entry { made, ..next.clone() }),
            before if version < before => {
                book.entries.get_mut(applied).into_iter().for_each(|entry| entry.undone = clock)
            }
            _ => {}
        }
        ledger.lose(&dropped);
    });
}

pub fn note_saved(scene: &str) {
    // The tab of a file that was just saved under another name is not known by it yet.
    let Some(history) = tabs::find(scene).map(|_| id_of(scene)) else { return };
    LEDGER.with_borrow_mut(|ledger| {
        let book = ledger.book(history);
        book.saved = book.entries[..book.applied].to_vec();
    });
}

impl Entry {
    /// Whether all that followed it in an open scene has been undone. If the tab is unsaved even
    /// so, it is the file that is ahead, by an edit that was saved and then undone.
    pub fn is_latest_in(&self, scene: &str) -> bool {
        let own = Stack::all().into_iter().find(|stack| stack.scene.as_deref() == Some(scene));
        own.is_none_or(|own| own.applied.iter().all(|other| other.made < self.made))
    }

    /// Whether its author made a later step that can no longer be undone, and may build on it.
    pub fn lies_under_lost_step(&self) -> bool {
        let lost = |author: &Arc<Client>| {
            LEDGER.with_borrow(|ledger| ledger.lost.get(&author.identity()).copied())
        };
        self.author.as_ref().and_then(lost).is_some_and(|lost| lost > self.made)
    }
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
            let is_closed = |id: &i32, _: &mut Book| !histories.iter().any(|(open, _)| open == id);
            let closed: Vec<_> = ledger.histories.extract_if(is_closed).collect();
            closed.iter().for_each(|(_, book)| ledger.lose(&book.saved));
        });
        let stack = |(id, scene)| {
            note(id, false);
            let actions = undo_redo(id)?;
            let mut applied = LEDGER.with_borrow(|ledger| ledger.histories[&id].entries.clone());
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

/// The open scenes whose steps will be dropped once the scene file at `path` is written: the
/// editor rebuilds those that hold it, and any write but a save reloads the scene itself.
pub fn ended_by_writing(path: &str, is_from_tab: bool) -> Vec<String> {
    let is_rebuilt = |scene: &String| match scene == path {
        true => !is_from_tab,
        false => tabs::find(scene).is_some_and(|scene| scene.is_built_from(path)),
    };
    let with_steps = Stack::all().into_iter().filter(|stack| !stack.applied.is_empty());
    with_steps.filter_map(|stack| stack.scene).filter(is_rebuilt).collect()
}
