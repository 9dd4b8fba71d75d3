//! A finished edit, as one action in the editor's history.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_project::disk::{self, Fingerprint};
use godot_mcp_protocol::{Code, Error, Json, Result};

use super::{Change, settle};
use crate::bridge::Client;
use crate::editor::{backups, files, history, outside, scripts, tabs};
use crate::ui;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

pub struct Step {
    changes: RefCell<Vec<Box<dyn Change>>>,
    /// The scenes whose nodes it changes.
    scenes: Vec<String>,
    /// The files that it changes, each as it last left them.
    files: RefCell<Vec<(ResPath, Fingerprint)>>,
    /// It must outlive the history of any one tab.
    is_global: bool,
    is_applied: Cell<bool>,
    failure: RefCell<Option<Error>>,
}

/// What the history holds and calls. When the history lets go, removed nodes are freed.
#[derive(GodotClass)]
#[class(no_init, tool, internal)]
struct GodotMcpStep {
    step: Rc<Step>,
}

#[godot_api]
impl GodotMcpStep {
    #[func(gd_self)]
    fn go(this: Gd<Self>, forward: bool) {
        let step = this.bind().step.clone();
        let outcome = step.go(if forward { Direction::Redo } else { Direction::Undo });
        match &outcome {
            Ok(()) => super::warn_anew(),
            Err(refusal) if forward => complain(refusal),
            Err(refusal) => settle::later(undo_after_saving(step.clone(), refusal.clone())),
        }
        step.failure.replace(outcome.err());
    }
}

/// The history moves on regardless, so all that can be done is to say so.
fn complain(refusal: &Error) {
    ui::toast(&format!("Godot MCP left this step as it is: {}", refusal.message));
}

/// Finishes the user's Undo, if all that held it up is a scene's file that is ahead of its tab.
async fn undo_after_saving(step: Rc<Step>, refusal: Error) -> Result<()> {
    let mut undone = history::Stack::all().into_iter().filter_map(|stack| stack.next_redo);
    // Not found if the user has gone on, either way.
    let entry = undone.find(|entry| entry.step.ptr_eq(&Rc::downgrade(&step)));
    let file = refusal.details.get("file").and_then(Json::as_str);
    let file = file.filter(|file| entry.is_some_and(|entry| entry.is_latest_in(file)));
    // A save would also write what the user is typing, and go over another program's edit.
    let is_harmless = |file: &ResPath| {
        scripts::unsaved().is_empty()
            && tabs::is_in_step(file)
            && outside::check_before_saving(false).is_ok()
    };
    let outcome = match file.and_then(|file| tabs::resolve(file).ok()).filter(is_harmless) {
        Some(file) => {
            tabs::save(file.as_str(), &file).await.and_then(|()| step.go(Direction::Undo))
        }
        None => Err(refusal),
    };
    outcome.err().iter().for_each(complain);
    Ok(())
}

impl Step {
    pub(super) fn new(
        changes: Vec<Box<dyn Change>>,
        scenes: Vec<String>,
        files: &[ResPath],
        is_global: bool,
    ) -> Self {
        let files = disk::each(files, |file| (file.clone(), Fingerprint::of(file.absolute())));
        Self {
            changes: RefCell::new(changes),
            scenes,
            files: RefCell::new(files),
            is_global,
            is_applied: Cell::new(true),
            failure: RefCell::default(),
        }
    }

    /// The one scene whose history holds it. `None` is the global history, which outlives tabs.
    fn home(&self) -> Option<&str> {
        let opens_or_closes_tabs =
            self.files.borrow().iter().any(|(file, _)| file.has_extension(tabs::EXTENSIONS));
        match &self.scenes[..] {
            [only] if !opens_or_closes_tabs && !self.is_global => Some(only),
            _ => None,
        }
    }

    /// The scenes that must be open for it to go either way, other than its history's own.
    pub fn other_scenes(&self) -> &[String] {
        if self.home().is_some() { &[] } else { &self.scenes }
    }

    pub(super) fn commit(self, name: &str, author: &Arc<Client>) {
        let step = Rc::new(self);
        let holder = Gd::from_object(GodotMcpStep { step: step.clone() });
        let context: Gd<Object> = step
            .home()
            .map_or_else(|| holder.clone().upcast(), |scene| history::context_of(scene).upcast());
        let mut manager = history::manager();
        // Files are on disk already, and other scenes get their own mark.
        manager
            .create_action_ex(name)
            .custom_context(&context)
            .mark_unsaved(step.home().is_some())
            .done();
        manager.add_do_method(&holder, "go", &[true.to_variant()]);
        manager.add_undo_method(&holder, "go", &[false.to_variant()]);
        history::attributing(author, Rc::downgrade(&step), || {
            manager.commit_action_ex().execute(false).done();
            history::note(manager.get_object_history_id(&context), true);
        });
        step.announce();
    }

    fn announce(&self) {
        settle::scenes_changed(self.other_scenes());
        self.scenes.iter().for_each(|scene| backups::note_edited(scene));
    }

    /// Refuses if going in `direction` would overwrite later work.
    pub fn check(&self, direction: Direction) -> Result<()> {
        if self.is_applied.get() == (direction == Direction::Redo) {
            return Ok(());
        }
        for (file, left_as) in self.files.borrow_mut().iter_mut() {
            files::check_unclaimed(file)?;
            if left_as.has_changed(file.absolute()) {
                return Err(Error::new(
                    Code::Conflict,
                    format!("{file} has changed since this step."),
                )
                .hint("Edit the file instead, so that the later change is kept."));
            }
        }
        match self.other_scenes().iter().find(|scene| tabs::find(scene).is_none()) {
            Some(closed) => {
                Err(Error::new(Code::NoScene, format!("{closed} is closed."))
                    .hint("Open it first."))
            }
            None => Ok(()),
        }
    }

    /// Why the last undo or redo left it as it was.
    pub fn take_failure(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// All of the way or none of it.
    fn go(&self, direction: Direction) -> Result<()> {
        if self.is_applied.get() == (direction == Direction::Redo) {
            return Ok(());
        }
        self.check(direction)?;
        let mut changes = self.changes.borrow_mut();
        let mut ordered: Vec<&mut Box<dyn Change>> = changes.iter_mut().collect();
        if direction == Direction::Undo {
            ordered.reverse();
        }
        let failure = ordered
            .iter_mut()
            .enumerate()
            .find_map(|(index, change)| Some((index, change.swap().err()?)));
        match &failure {
            Some((index, _)) => {
                ordered[..*index].iter_mut().rev().for_each(|change| drop(change.swap()))
            }
            None => self.is_applied.set(direction == Direction::Redo),
        }
        self.files
            .borrow_mut()
            .iter_mut()
            .for_each(|(file, left_as)| *left_as = Fingerprint::of(file.absolute()));
        self.announce();
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }
}
