//! What an animation's track is aimed at, and what its keys may therefore hold.

use godot::classes::animation::{InterpolationType, TrackType as EngineType, UpdateMode};
use godot::classes::{Animation, AnimationPlayer, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use godot_mcp_protocol::catalog::animation::{Track, TrackType};
use godot_mcp_protocol::value::spelling::describe;
use godot_mcp_protocol::value::{Type, Value};
use godot_mcp_protocol::{Code, Error, Json, Result};

use super::audio::PLAYERS;
use super::keys::{Key, rotation};
use super::{argument, argument_or, at_least, node_of};
use crate::editor::Scene;
use crate::engine::names;
use crate::value::{Codec, Slot};

const KINDS: [TrackType; 9] = [
    TrackType::Value,
    TrackType::Position,
    TrackType::Rotation,
    TrackType::Scale,
    TrackType::BlendShape,
    TrackType::Method,
    TrackType::Bezier,
    TrackType::Audio,
    TrackType::Animation,
];

pub struct Target {
    kind: TrackType,
    node: Gd<Node>,
    /// Of a value or bezier track.
    slot: Option<Slot>,
    /// What the slot holds, read once for all keys.
    current: Variant,
    /// The same, if it is a number or a vector, of which there may be thousands.
    plain: Option<Value>,
    codec: Codec,
    /// From the player's root node.
    path: NodePath,
}

impl Target {
    pub fn of_track(
        scene: &Scene,
        player: &Gd<AnimationPlayer>,
        clip: &Gd<Animation>,
        track: i32,
    ) -> Result<Self> {
        let kind = KINDS[clip.track_get_type(track).ord() as usize];
        Self::new(scene, player, kind, &clip.track_get_path(track).to_string())
    }

    /// `path` counts from the player's root node, or failing that from the scene's root.
    fn new(
        scene: &Scene,
        player: &Gd<AnimationPlayer>,
        kind: TrackType,
        path: &str,
    ) -> Result<Self> {
        let base = player.get_node_or_null(&player.get("root_node").to::<NodePath>());
        let base = base.filter(|base| scene.contains(base)).ok_or_else(|| {
            Error::new(Code::NodeNotFound, "The player's root_node is not in the scene.")
                .hint("Set it with set_node_property.")
        })?;
        let (to_node, part) = path.trim().split_once(':').unwrap_or((path.trim(), ""));
        let near = base.get_node_or_null(if to_node.is_empty() { "." } else { to_node });
        let near = near.filter(|node| !to_node.starts_with('/') && scene.contains(node));
        let (node, to_node) = match near {
            Some(node) if !to_node.is_empty() => (node, to_node.to_owned()),
            near => {
                let node = near.map_or_else(|| scene.node(to_node), Ok)?;
                (node.clone(), base.get_path_to(&node).to_string())
            }
        };
        let require = |classes: &[&str]| node_of(scene, &scene.path_of(&node), classes);
        let lacks = |what: &str| {
            Err(Error::new(Code::NotFound, format!("'{to_node}' has no {what} '{part:.80}'."))
                .hint("Name one after the colon only where the track's type needs it."))
        };
        let (mut part, mut slot) = (part.to_owned(), None);
        match kind {
            TrackType::Value | TrackType::Bezier if part.is_empty() => {
                return Err(Error::argument("The path names no property.")
                    .hint(format!("Such as {to_node}:position.")));
            }
            TrackType::Value | TrackType::Bezier => {
                let found = scene.codec().slot(&node.clone().upcast(), &part)?;
                if kind == TrackType::Bezier && !matches!(found.declared, Type::Float | Type::Int) {
                    return Err(Error::argument(format!("{part} is a {}.", found.declared))
                        .hint("A bezier track animates one number, such as position:x."));
                }
                (part, slot) = (part.replace('.', ":"), Some(found));
            }
            TrackType::Position | TrackType::Rotation | TrackType::Scale if part.is_empty() => {
                require(&["Node3D"])?;
            }
            TrackType::Position | TrackType::Rotation | TrackType::Scale => {
                if !node.clone().try_cast::<Skeleton3D>().is_ok_and(|s| s.find_bone(&part) >= 0) {
                    return lacks("bone");
                }
            }
            TrackType::BlendShape => {
                let mut mesh = require(&["MeshInstance3D"])?.cast::<MeshInstance3D>();
                if mesh.find_blend_shape_by_name(&part) < 0 {
                    return lacks("blend shape");
                }
            }
            _ if !part.is_empty() => return lacks("use for"),
            TrackType::Audio => drop(require(&PLAYERS)?),
            TrackType::Animation => drop(require(&["AnimationPlayer"])?),
            TrackType::Method => {}
        }
        let path = if part.is_empty() { to_node } else { format!("{to_node}:{part}") };
        let current = slot.as_ref().map(Slot::get).unwrap_or_default();
        let codec = scene.codec();
        let is_plain =
            slot.as_ref().is_some_and(|slot| matches!(slot.declared, Type::Float | Type::Math(_)));
        let plain = is_plain.then(|| codec.read(&current));
        Ok(Self { kind, node, slot, current, plain, codec, path: path.as_str().into() })
    }

    /// Gives the key's index.
    pub fn insert(&self, clip: &mut Gd<Animation>, track: i32, key: &Key) -> Result<i32> {
        let (value, time) = (key.value, at_least("time", key.time, 0.0)?);
        // The main field of a value that may be an object, or else the value itself.
        let main = |name: &str| value.get(name).unwrap_or(value);
        let made = match self.kind {
            TrackType::Value => {
                let slot = self.slot.as_ref().expect("it has a property");
                let quick = match &self.plain {
                    Some(guide) => {
                        self.codec.decode_guided(value, &slot.declared, &self.current, guide)
                    }
                    None => self.codec.decode(value, &slot.declared, &self.current),
                };
                quick.or_else(|_| slot.decode(value))?
            }
            TrackType::Position => argument("value", value, Vector3::ZERO)?.to_variant(),
            TrackType::Scale => argument("value", value, Vector3::ONE)?.to_variant(),
            TrackType::Rotation => rotation(value)?.to_variant(),
            TrackType::BlendShape => argument("value", value, 0.0)?.to_variant(),
            TrackType::Method => self.method_call(main("method"), &value["args"])?,
            TrackType::Bezier => {
                let handle = |name| argument_or(name, value.get(name), Vector2::ZERO);
                let height = argument("value", main("value"), 0.0f32)?;
                let insert = clip.bezier_track_insert_key_ex(track, time, height);
                return Ok(insert
                    .in_handle(handle("in_handle")?)
                    .out_handle(handle("out_handle")?)
                    .done());
            }
            TrackType::Audio => {
                let sound = Type::Resource("AudioStream".into());
                let mut fields = VarDictionary::new();
                fields.set("stream", &self.codec.decode(main("stream"), &sound, &Variant::nil())?);
                for offset in ["start_offset", "end_offset"] {
                    fields.set(offset, argument_or(offset, value.get(offset), 0.0)?);
                }
                fields.to_variant()
            }
            TrackType::Animation => {
                let other = self.node.clone().cast::<AnimationPlayer>();
                let name = value.as_str().unwrap_or_default();
                if name != "[stop]" {
                    super::clips::find(&other, name)?;
                }
                StringName::from(name).to_variant()
            }
        };
        let index = clip.track_insert_key(track, time, &made);
        if let Some(transition) = key.transition {
            clip.track_set_key_transition(track, index, transition);
        }
        Ok(index)
    }

    fn method_call(&self, method: &Json, arguments: &Json) -> Result<Variant> {
        let name = method.as_str().unwrap_or_default();
        if !self.node.has_method(name) {
            let message = format!("'{}' has no method {}.", self.path, describe(method));
            return Err(Error::new(Code::NotFound, message)
                .suggest(name, names(&self.node.get_method_list()))
                .or_hint(
                    "Send {\"method\": name, \"args\": [...]}, once its script has the method.",
                ));
        }
        let mut call = VarDictionary::new();
        call.set("method", &StringName::from(name));
        call.set(
            "args",
            &match arguments {
                Json::Null => VarArray::new().to_variant(),
                list => self.codec.decode(list, &Type::untyped_array(), &Variant::nil())?,
            },
        );
        Ok(call.to_variant())
    }
}

/// Appends a track with its keys, and gives its index.
pub fn append(
    scene: &Scene,
    player: &Gd<AnimationPlayer>,
    clip: &mut Gd<Animation>,
    track: &Track,
) -> Result<i32> {
    let kind = track.track_type.unwrap_or_default();
    let target = Target::new(scene, player, kind, &track.target_path)
        .map_err(|error| error.within(format!("{:.120}", track.target_path)))?;
    let index = clip.add_track(EngineType::from_ord(kind as i32));
    clip.track_set_path(index, &target.path);
    if let Some(interpolation) = track.interpolation {
        clip.track_set_interpolation_type(index, InterpolationType::from_ord(interpolation as i32));
    }
    if let Some(slot) = target.slot.as_ref().filter(|_| kind == TrackType::Value) {
        let blends = matches!(
            slot.declared,
            Type::Float | Type::Int | Type::Math(_) | Type::Packed(_) | Type::Variant
        );
        let usual = if blends { UpdateMode::CONTINUOUS } else { UpdateMode::DISCRETE };
        let mode = track.update_mode.map_or(usual, |mode| UpdateMode::from_ord(mode as i32));
        clip.value_track_set_update_mode(index, mode);
    }
    let at = |number: usize| move |error: Error| error.within(format!("keys[{number}]"));
    let parse = |(number, key)| Key::parse(key).map(|key| (number, key)).map_err(at(number));
    let mut keys: Vec<_> = track.keys.iter().enumerate().map(parse).collect::<Result<_>>()?;
    // The engine looks for a key's place from the end.
    keys.sort_by(|a, b| a.1.time.total_cmp(&b.1.time));
    for (number, key) in &keys {
        target.insert(clip, index, key).map_err(at(*number))?;
    }
    Ok(index)
}
