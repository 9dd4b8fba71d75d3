//! Finds a player's clips, and changes them where the change will be saved.

use godot::classes::{Animation, AnimationLibrary, AnimationPlayer};
use godot::prelude::*;
use godot_mcp_protocol::catalog::animation::Clip;
use godot_mcp_protocol::{Code, Error, Result};

use super::typed;
use crate::editor::{Cx, Scene};

/// The library's name and the clip's, of `library/clip` or `clip`.
pub fn split(name: &str) -> (&str, &str) {
    name.split_once('/').unwrap_or(("", name))
}

fn library_of(player: &Gd<AnimationPlayer>, name: &str) -> Option<Gd<AnimationLibrary>> {
    player.has_animation_library(name).then(|| player.get_animation_library(name)).flatten()
}

/// From the libraries, since the player's own list lags behind a library that was emptied.
pub fn clip_names(player: &Gd<AnimationPlayer>) -> Vec<String> {
    let mut names = Vec::new();
    for library in player.get_animation_library_list().iter_shared().map(|name| name.to_string()) {
        let clips =
            library_of(player, &library).map(|l| l.get_animation_list()).unwrap_or_default();
        let prefix = if library.is_empty() { library } else { library + "/" };
        names.extend(clips.iter_shared().map(|clip| format!("{prefix}{clip}")));
    }
    names
}

pub fn lookup(player: &Gd<AnimationPlayer>, name: &str) -> Option<Gd<Animation>> {
    let (library, clip) = split(name);
    library_of(player, library).filter(|library| library.has_animation(clip))?.get_animation(clip)
}

pub fn find(player: &Gd<AnimationPlayer>, name: &str) -> Result<Gd<Animation>> {
    lookup(player, name).ok_or_else(|| {
        let message = format!("'{}' has no animation '{name:.80}'.", player.get_name());
        Error::new(Code::NotFound, message)
            .suggest(name, clip_names(player))
            .or_hint("Add it with create_animation.")
    })
}

type Libraries = Vec<(StringName, Gd<AnimationLibrary>)>;

/// By methods, since the property that holds them differs between versions.
fn swap_libraries(player: Gd<Node>, other: &mut Libraries) {
    let mut player = player.cast::<AnimationPlayer>();
    let held = libraries(&player);
    held.iter()
        .filter(|one| !other.contains(one))
        .for_each(|one| player.remove_animation_library(&one.0));
    for (name, library) in other.iter().filter(|one| !held.contains(one)) {
        player.add_animation_library(name, library);
    }
    *other = held;
}

fn libraries(player: &Gd<AnimationPlayer>) -> Libraries {
    let named =
        |name: StringName| player.get_animation_library(&name).map(|library| (name, library));
    player.get_animation_library_list().iter_shared().filter_map(named).collect()
}

/// One clip of one player in the call's scene.
pub struct Address {
    pub scene: Scene,
    pub player: Gd<AnimationPlayer>,
    pub name: String,
}

impl Address {
    pub async fn new(cx: &mut Cx, clip: Clip) -> Result<Self> {
        let scene = cx.scene().await?;
        Ok(Self { player: typed(&scene, &clip.node_path)?, scene, name: clip.animation_name })
    }

    /// The clip's library: made if there is none, and copied if a change to it would not be saved.
    pub fn library(&self, cx: &mut Cx) -> Result<Gd<AnimationLibrary>> {
        let (name, node) = (split(&self.name).0, self.player.clone().upcast());
        let held = library_of(&self.player, name);
        let library = match &held {
            Some(held) => cx.edit.savable(&self.scene, &node, held)?,
            None => AnimationLibrary::new_gd(),
        };
        if held.as_ref() != Some(&library) {
            let mut all = libraries(&self.player);
            all.retain(|(other, _)| *other != name);
            all.push((name.into(), library.clone()));
            cx.edit.exchange(&self.scene, &node, all, swap_libraries)?;
        }
        Ok(library)
    }

    pub fn store(&self, cx: &mut Cx, clip: &Gd<Animation>) -> Result<()> {
        let library = self.library(cx)?;
        cx.edit.change_resource(Some(&self.scene), &library, |library| {
            library.add_animation(split(&self.name).1, clip);
            Ok(())
        })
    }

    /// Changes the clip, and warns of keys that it would never reach.
    pub fn change<R>(
        &self,
        cx: &mut Cx,
        work: impl FnOnce(&mut Gd<Animation>) -> Result<R>,
    ) -> Result<R> {
        // A clip with a file of its own is changed there, whatever library lists it.
        if find(&self.player, &self.name)?.is_built_in() {
            self.library(cx)?;
        }
        let held = find(&self.player, &self.name)?;
        let clip = cx.edit.savable(&self.scene, &self.player.clone().upcast(), &held)?;
        if clip != held {
            self.store(cx, &clip)?;
        }
        let outcome = cx.edit.change_resource(Some(&self.scene), &clip, work)?;
        cx.edit.watch(&self.scene, &self.player.clone().upcast());
        Ok(outcome)
    }
}
