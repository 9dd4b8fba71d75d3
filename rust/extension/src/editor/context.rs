//! All that an editor tool's handler may touch.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::packed_scene::GenEditState;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::wire::Image;
use godot_mcp_protocol::{Code, Error, Result};

use super::{Scene, tabs};
use crate::bridge::Client;
use crate::dispatch::{Hold, Ticket};
use crate::edit::Edit;
use crate::log::log;

thread_local! {
    /// By client: the scene that it last opened.
    static CHOSEN: RefCell<HashMap<u64, String>> = RefCell::default();
}

pub struct Cx {
    pub edit: Edit,
    pub images: Vec<Image>,
    /// The `scene` argument of the tool that is running.
    pub named_scene: Option<String>,
    /// The scene that the running tool has worked on.
    pub touched_scene: Option<Rc<str>>,
    /// Engine errors after this cursor go into the reply.
    pub log_cursor: u64,
    pub in_batch: bool,
    /// The index and tool of the step that a batch is at, should it fail, panic or time out.
    pub step: Option<(usize, &'static str)>,
    /// Whether the whole call only reads.
    pub is_query: bool,
    /// The calls of a long batch, which reads them one by one.
    pub calls_as_text: Option<String>,
    /// False where a long batch will leave out a plain success, so that none need be described.
    pub is_reply_shown: bool,
    ticket: Ticket,
    /// Whether the client's chosen scene was open when the call began.
    had_scene: bool,
    /// Closed scenes that were instanced to be read.
    copies: Vec<Scene>,
}

impl Cx {
    pub fn new(ticket: Ticket, is_query: bool) -> Self {
        let mut cx = Self {
            had_scene: false,
            edit: Edit::default(),
            images: Vec::new(),
            named_scene: None,
            touched_scene: None,
            log_cursor: log().cursor(),
            in_batch: false,
            step: None,
            is_query,
            calls_as_text: None,
            is_reply_shown: true,
            ticket,
            copies: Vec::new(),
        };
        cx.had_scene = !is_query && cx.has_scene();
        cx
    }

    pub fn client(&self) -> &Arc<Client> {
        self.ticket.client()
    }

    /// Lets other calls run while this one waits. It must change nothing afterwards.
    pub fn release(&self, to: Hold) {
        if !self.in_batch {
            self.ticket.release(to);
        }
    }

    /// Ends a [`Self::release`], after which the call may change things again.
    pub async fn reclaim(&self) {
        self.ticket.reclaim().await;
    }

    /// Tells the caller what a long call is doing now.
    pub fn progress(&self, message: String) {
        self.ticket.progress(message);
    }

    pub fn chosen_scene(&self) -> Option<String> {
        CHOSEN.with_borrow(|chosen| chosen.get(&self.client().identity()).cloned())
    }

    /// Sends this client's later calls to a scene, or with `None` to whichever tab is active.
    pub fn choose_scene(&mut self, path: Option<String>) {
        let connected = Client::connected();
        CHOSEN.with_borrow_mut(|chosen| {
            chosen.retain(|id, _| {
                let is_present = connected.iter().any(|client| client.id == *id);
                *id != self.client().identity() && (is_present || *id == Client::COMMAND_LINE)
            });
            chosen.extend(path.map(|path| (self.client().identity(), path)));
        });
    }

    /// Keeps every client on its scene when the scene's file moves.
    pub fn follow_move(old: &str, new: &str) {
        CHOSEN.with_borrow_mut(|chosen| {
            chosen.values_mut().filter(|path| *path == old).for_each(|path| *path = new.to_owned());
        });
    }

    fn has_scene(&self) -> bool {
        self.chosen_scene().is_some_and(|path| tabs::find(&path).is_some())
    }

    /// Frees the client from its scene if this very call closed it.
    pub fn forget_closed_scene(&mut self) {
        if self.had_scene && !self.has_scene() {
            self.choose_scene(None);
        }
    }

    /// The open scenes that differ from their files, by this call's edits too.
    pub fn unsaved_scenes(&self) -> Vec<Scene> {
        let (marked, mut open) = (tabs::unsaved(), tabs::all());
        open.retain(|tab| {
            self.edit.has_changed(tab) || marked.iter().any(|it| it.root == tab.root)
        });
        open
    }

    /// The path of the scene that the call is for: the one named, else chosen, else active.
    pub fn scene_path(&self) -> Result<String> {
        if let Some(named) = self.named_scene.as_deref().filter(|named| !named.is_empty()) {
            return Ok(tabs::resolve(named)?.to_string());
        }
        let no_scene = |message: String| {
            Error::new(Code::NoScene, message).hint("Call open_scene or create_scene.")
        };
        match self.chosen_scene() {
            Some(path) if tabs::find(&path).is_some() => Ok(path),
            Some(path) => tabs::resolve(&path)
                .map(|_| path.clone())
                .map_err(|_| no_scene(format!("Your scene {path} is gone."))),
            None => tabs::active()
                .map(|scene| scene.path.to_string())
                .ok_or_else(|| no_scene("No scene is open.".into())),
        }
    }

    /// The call's scene, to change. It becomes the active tab, so the user sees what happens.
    pub async fn scene(&mut self) -> Result<Scene> {
        // Most steps of a batch go on in the scene that the last one added to.
        let is_meant = |scene: &Scene| match &self.named_scene {
            Some(named) => *named == *scene.path,
            None => CHOSEN.with_borrow(|chosen| {
                chosen.get(&self.client().identity()).is_none_or(|it| **it == *scene.path)
            }),
        };
        if let Some(scene) = self.edit.scene_added_to().filter(|scene| is_meant(scene)) {
            self.touched_scene = Some(scene.path.clone());
            return Ok(scene.clone());
        }
        let mut scene = tabs::activate(&self.scene_path()?).await?;
        // Once is enough for a batch, whose earlier steps a reload would drop.
        if !self.edit.has_changed(&scene) {
            scene = tabs::in_step_with_file(scene).await?;
        }
        self.touched_scene = Some(scene.path.clone());
        Ok(scene)
    }

    /// The call's scene, to read. No tab is opened or switched.
    pub async fn view(&mut self) -> Result<Scene> {
        let path = self.scene_path()?;
        match tabs::find(&path) {
            Some(open) => tabs::in_step_with_file(open).await,
            None => self.copy_of(&tabs::resolve(&path)?),
        }
    }

    fn copy_of(&mut self, path: &ResPath) -> Result<Scene> {
        if let Some(copy) =
            self.copies.iter().find(|copy| *copy.path == *path.as_str() && !self.edit.has_changes())
        {
            return Ok(copy.clone());
        }
        let copy = tabs::instantiate(path, GenEditState::DISABLED)?;
        self.copies.push(copy.clone());
        Ok(copy)
    }
}

impl Drop for Cx {
    fn drop(&mut self) {
        self.copies.drain(..).for_each(|copy| copy.root.free());
    }
}
