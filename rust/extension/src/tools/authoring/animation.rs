//! The clips of an `AnimationPlayer`.

use godot::classes::animation::LoopMode as EngineLoop;
use godot::classes::{Animation, AnimationLibrary, AnimationPlayer};
use godot::prelude::*;
use godot_mcp_protocol::catalog::animation::{
    AddAnimationTrack, AddKeyframe, Clip, CreateAnimation, DeleteAnimation, GetAnimationInfo,
    Interpolation, LoopMode, SetEasing, Track, TrackType,
};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::tracks::{self, Key, Target};
use super::{at_least, choice_name, in_range, merged, put, report, typed};
use crate::edit::end_of;
use crate::editor::{Cx, Scene};
use crate::tools::EditorTool;
use crate::value::Codec;

const SHORTEST: f64 = 0.001;

/// The library's name and the clip's, of `library/clip` or `clip`.
fn split(name: &str) -> (&str, &str) {
    name.split_once('/').unwrap_or(("", name))
}

fn library_of(player: &Gd<AnimationPlayer>, name: &str) -> Option<Gd<AnimationLibrary>> {
    player.has_animation_library(name).then(|| player.get_animation_library(name)).flatten()
}

/// From the libraries, since the player's own list lags behind a library that was emptied.
fn clip_names(player: &Gd<AnimationPlayer>) -> Vec<String> {
    let mut names = Vec::new();
    for library in player.get_animation_library_list().iter_shared().map(|name| name.to_string()) {
        let clips =
            library_of(player, &library).map(|l| l.get_animation_list()).unwrap_or_default();
        let prefix = if library.is_empty() { library } else { library + "/" };
        names.extend(clips.iter_shared().map(|clip| format!("{prefix}{clip}")));
    }
    names
}

fn lookup(player: &Gd<AnimationPlayer>, name: &str) -> Option<Gd<Animation>> {
    let (library, clip) = split(name);
    library_of(player, library).filter(|library| library.has_animation(clip))?.get_animation(clip)
}

pub(super) fn find(player: &Gd<AnimationPlayer>, name: &str) -> Result<Gd<Animation>> {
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
struct Address {
    scene: Scene,
    player: Gd<AnimationPlayer>,
    name: String,
}

impl Address {
    async fn new(cx: &mut Cx, clip: Clip) -> Result<Self> {
        let scene = cx.scene().await?;
        Ok(Self { player: typed(&scene, &clip.node_path)?, scene, name: clip.animation_name })
    }

    /// The clip's library: made if there is none, and copied if a change to it would not be saved.
    fn library(&self, cx: &mut Cx) -> Result<Gd<AnimationLibrary>> {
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

    fn store(&self, cx: &mut Cx, clip: &Gd<Animation>) -> Result<()> {
        let library = self.library(cx)?;
        cx.edit.change_resource(Some(&self.scene), &library, |library| {
            library.add_animation(split(&self.name).1, clip);
            Ok(())
        })
    }

    /// Changes the clip, and warns of keys that it would never reach.
    fn change<R>(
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

fn outline(clip: &Gd<Animation>) -> Json {
    report(clip, &["length"]).with("loop_mode", choice_name::<LoopMode>(clip.get_loop_mode().ord()))
}

fn number(value: impl Into<f64>) -> Json {
    Codec::default().whole(&(value.into() as f32).to_variant())
}

impl EditorTool for CreateAnimation {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let at = Address::new(cx, self.clip).await?;
        let (library, name) = split(&at.name);
        if name.is_empty() || [library, name].concat().contains(['/', ':', ',', '[']) {
            return Err(Error::argument(format!(
                "'{:.80}' cannot be an animation's name.",
                at.name
            ))
            .hint("Use clip or library/clip, with none of : , ["));
        }
        if lookup(&at.player, &at.name).is_some() {
            return Err(Error::new(
                Code::AlreadyExists,
                format!("Animation '{}' already exists.", at.name),
            )
            .hint("Choose another name, or delete_animation first."));
        }
        let mut clip = Animation::new_gd();
        clip.set_name(name);
        clip.set_loop_mode(EngineLoop::from_ord(self.loop_mode.unwrap_or_default() as i32));
        for (index, track) in self.tracks.into_iter().enumerate() {
            Track::parse(track)
                .and_then(|track| tracks::append(&at.scene, &at.player, &mut clip, &track))
                .map_err(|error| error.within(format!("tracks[{index}]")))?;
        }
        let length = self.length.or(Some(end_of(&clip)).filter(|end| *end >= SHORTEST));
        clip.set_length(at_least("length", length.unwrap_or(1.0), SHORTEST)? as f32);
        at.store(cx, &clip)?;
        if self.autoplay {
            put(cx, &at.scene, &at.player.clone().upcast(), "autoplay", &at.name.to_variant())?;
        }
        cx.edit.watch(&at.scene, &at.player.upcast());
        let reply = merged(json!({"animation_name": at.name}), outline(&clip));
        Ok(reply.with("track_count", Some(clip.get_track_count()).filter(|count| *count > 0)))
    }
}

impl EditorTool for AddAnimationTrack {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let at = Address::new(cx, self.clip).await?;
        at.change(cx, |clip| {
            let index = tracks::append(&at.scene, &at.player, clip, &self.track)?;
            Ok(json!({
                "track_index": index, "track_type": self.track.track_type.unwrap_or_default(),
                "target_path": clip.track_get_path(index).to_string(),
            }))
        })
    }
}

/// A track whose keys can be changed.
fn track_of(clip: &Gd<Animation>, index: i32) -> Result<i32> {
    if clip.track_is_compressed(in_range("track_index", index, clip.get_track_count())?) {
        return Err(Error::new(Code::NotEditable, "The track is compressed.")
            .hint("Import its file with animation compression off."));
    }
    Ok(index)
}

impl EditorTool for AddKeyframe {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let at = Address::new(cx, self.clip).await?;
        let transition = tracks::transition(self.transition.as_ref())?;
        let key = Key { time: self.time, value: &self.value, transition };
        at.change(cx, |clip| {
            let track = track_of(clip, self.track_index)?;
            let index =
                Target::of_track(&at.scene, &at.player, clip, track)?.insert(clip, track, &key)?;
            Ok(json!({
                "track_index": track, "key_index": index,
                "time": number(clip.track_get_key_time(track, index)),
                "value": tracks::value_of(&at.scene.codec(), clip, track, index),
            }))
        })
    }
}

impl EditorTool for SetEasing {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let at = Address::new(cx, self.clip).await?;
        let transition = tracks::transition(self.transition.as_ref())?;
        at.change(cx, |clip| {
            let track = track_of(clip, self.track_index)?;
            let key = in_range("key_index", self.key_index, clip.track_get_key_count(track))?;
            clip.track_set_key_transition(track, key, transition);
            if clip.track_get_key_transition(track, key) != transition {
                return Err(Error::argument("Keys of this type of track have no transition.")
                    .hint("A bezier key is shaped by its handles: see add_keyframe."));
            }
            Ok(json!({"track_index": track, "key_index": key, "transition": number(transition)}))
        })
    }
}

impl EditorTool for DeleteAnimation {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let at = Address::new(cx, self.clip).await?;
        let removed = match (self.track_index, self.key_index) {
            (None, Some(_)) => {
                return Err(Error::argument("key_index needs track_index.").hint("Pass both."));
            }
            (Some(track), Some(key)) => at.change(cx, |clip| {
                let count = clip.track_get_key_count(track_of(clip, track)?);
                clip.track_remove_key(track, in_range("key_index", key, count)?);
                Ok("key")
            })?,
            (Some(track), None) => at.change(cx, |clip| {
                let track = track_of(clip, track)?;
                clip.remove_track(track);
                Ok("track")
            })?,
            (None, None) => remove_clip(cx, &at).map(|()| "animation")?,
        };
        let reply = json!({"removed": removed, "animation_name": at.name});
        Ok(reply.with("track_index", self.track_index))
    }
}

fn remove_clip(cx: &mut Cx, at: &Address) -> Result<()> {
    find(&at.player, &at.name)?;
    let (library, player) = (at.library(cx)?, at.player.clone());
    if player.get("autoplay").to_string() == at.name {
        put(cx, &at.scene, &player.clone().upcast(), "autoplay", &"".to_variant())?;
    }
    // The player would drop these by itself, out of undo's sight.
    let pairs = |other: String| [(at.name.clone(), other.clone()), (other, at.name.clone())];
    let mut blends: Vec<_> =
        clip_names(&player).into_iter().flat_map(pairs).map(|pair| (pair, 0.0)).collect();
    blends.retain(|((from, to), _)| player.get_blend_time(from, to) != 0.0);
    blends.dedup();
    if !blends.is_empty() {
        cx.edit.exchange(&at.scene, &player.upcast(), blends, |player, blends| {
            let mut player = player.cast::<AnimationPlayer>();
            for ((from, to), time) in blends {
                let held = player.get_blend_time(&*from, &*to);
                player.set_blend_time(&*from, &*to, std::mem::replace(time, held));
            }
        })?;
    }
    cx.edit.change_resource(Some(&at.scene), &library, |library| {
        library.remove_animation(split(&at.name).1);
        Ok(())
    })
}

impl EditorTool for GetAnimationInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let player = typed::<AnimationPlayer>(&scene, &self.node_path)?;
        let Some(name) = self.animation_name.filter(|name| !name.is_empty()) else {
            let names = clip_names(&player);
            let reply = json!({"player_path": scene.path_of(&player.clone().upcast()), "total": names.len(), "animations": names});
            return Ok(merged(reply, report(&player, &["current_animation", "autoplay"])));
        };
        let (clip, codec) = (find(&player, &name)?, scene.codec());
        let (mut budget, mut is_cut, mut listed) =
            (Budget::new(self.max_results), false, Vec::new());
        for track in 0..clip.get_track_count() {
            let count = clip.track_get_key_count(track);
            let mut entry = json!({
                "index": track, "type": choice_name::<TrackType>(clip.track_get_type(track).ord()),
                "path": clip.track_get_path(track).to_string(),
                "enabled": clip.track_is_enabled(track), "key_count": count,
                "interpolation": choice_name::<Interpolation>(clip.track_get_interpolation_type(track).ord()),
            });
            is_cut |= budget.is_spent();
            if is_cut {
                break;
            }
            budget.spend(&entry);
            if self.include_keyframes {
                let describe = |key| {
                    json!({
                        "index": key, "time": number(clip.track_get_key_time(track, key)),
                        "value": tracks::value_of(&codec, &clip, track, key),
                        "transition": number(clip.track_get_key_transition(track, key)),
                    })
                };
                let fitting = |key| {
                    (!budget.is_spent()).then(|| describe(key)).inspect(|key| budget.spend(key))
                };
                let keys: Vec<Json> = (0..count).map_while(fitting).collect();
                is_cut = keys.len() < count as usize;
                entry["keyframes"] = keys.into();
            }
            listed.push(entry);
        }
        let reply = merged(merged(json!({"name": name}), outline(&clip)), report(&clip, &["step"]));
        let reply = merged(reply, json!({"track_count": clip.get_track_count(), "tracks": listed}));
        Ok(reply
            .with("truncated", is_cut)
            .with("note", is_cut.then_some("Pass max_results=0 for all.")))
    }
}
