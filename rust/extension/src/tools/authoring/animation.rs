//! The clips of an `AnimationPlayer`.

use godot::classes::animation::LoopMode as EngineLoop;
use godot::classes::{Animation, AnimationPlayer};
use godot::prelude::*;
use godot_mcp_protocol::catalog::animation::{
    AddAnimationTrack, AddKeyframe, CreateAnimation, DeleteAnimation, GetAnimationInfo,
    Interpolation, LoopMode, SetEasing, Track, TrackType,
};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, args, json};

use super::clips::{Address, clip_names, find, lookup, split};
use super::keys::{self, Key};
use super::tracks::{self, Target};
use super::{at_least, choice_name, encoded, in_range, merged, put, report, typed};
use crate::edit::end_of;
use crate::editor::Cx;
use crate::tools::EditorTool;

const SHORTEST: f64 = 0.001;

fn outline(clip: &Gd<Animation>) -> Json {
    report(clip, &["length"]).with("loop_mode", choice_name::<LoopMode>(clip.get_loop_mode().ord()))
}

fn number(value: impl Into<f64>) -> Json {
    encoded(value.into() as f32)
}

/// A clip with a name that is valid and free.
fn new_clip(at: &Address) -> Result<Gd<Animation>> {
    let (library, name) = split(&at.name);
    if name.is_empty() || [library, name].concat().contains(['/', ':', ',', '[']) {
        return Err(Error::argument(format!("'{:.80}' cannot be an animation's name.", at.name))
            .hint("Use clip or library/clip, with none of : , ["));
    }
    if lookup(&at.player, &at.name).is_some() {
        let message = format!("Animation '{}' already exists.", at.name);
        return Err(Error::new(Code::AlreadyExists, message)
            .hint("Pass extend=true to change it, or choose another name."));
    }
    let mut clip = Animation::new_gd();
    clip.set_name(name);
    Ok(clip)
}

impl EditorTool for CreateAnimation {
    fn parse(mut args: Fields) -> Result<Self> {
        let tracks = args::take_list(&mut args, "tracks").into_iter().map(args::into_fields);
        Ok(Self { tracks: tracks.collect(), ..args::parse(args)? })
    }

    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let at = Address::new(cx, self.clip).await?;
        let build = |clip: &mut Gd<Animation>| {
            if let Some(mode) = self.loop_mode {
                clip.set_loop_mode(EngineLoop::from_ord(mode as i32));
            }
            let has_tracks = !self.tracks.is_empty();
            for (index, track) in self.tracks.into_iter().enumerate() {
                Track::parse(track)
                    .and_then(|track| tracks::append(&at.scene, &at.player, clip, &track))
                    .map_err(|error| error.within(format!("tracks[{index}]")))?;
            }
            let least = if self.extend { clip.get_length().into() } else { SHORTEST };
            let to_last_key = Some(end_of(clip)).filter(|end| has_tracks && *end >= least);
            if let Some(length) = self.length.or(to_last_key) {
                clip.set_length(at_least("length", length, SHORTEST)? as f32);
            }
            let count = Some(clip.get_track_count()).filter(|count| *count > 0);
            Ok(outline(clip).with("track_count", count))
        };
        let built = if self.extend {
            at.change(cx, build)?
        } else {
            let mut clip = new_clip(&at)?;
            let built = build(&mut clip)?;
            at.store(cx, &clip).map(|()| built)?
        };
        let player = at.player.upcast();
        if self.autoplay {
            put(cx, &at.scene, &player, "autoplay", &at.name.to_variant())?;
        }
        cx.edit.watch(&at.scene, &player);
        Ok(merged(json!({"animation_name": at.name}), built))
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
        let transition = keys::transition(self.transition.as_ref())?;
        let key = Key { time: self.time, value: &self.value, transition };
        at.change(cx, |clip| {
            let track = track_of(clip, self.track_index)?;
            let index =
                Target::of_track(&at.scene, &at.player, clip, track)?.insert(clip, track, &key)?;
            Ok(json!({
                "track_index": track, "key_index": index,
                "time": number(clip.track_get_key_time(track, index)),
                "value": keys::value_of(&at.scene.codec(), clip, track, index),
            }))
        })
    }
}

impl EditorTool for SetEasing {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let at = Address::new(cx, self.clip).await?;
        let transition = keys::transition(self.transition.as_ref())?.unwrap_or(1.0);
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
            let reply = merged(reply, report(&player, &["current_animation"]));
            return Ok(reply.with("autoplay", player.get("autoplay").to_string()));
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
                        "value": keys::value_of(&codec, &clip, track, key),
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
