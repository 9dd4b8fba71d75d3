//! The tools that each set up one kind of node, and what they have in common.

mod animation;
pub(super) mod arguments;
mod audio;
mod blending;
mod buses;
mod clips;
mod gridmap;
mod keys;
mod mesh_library;
mod navigation;
mod particles;
mod paths;
mod physics;
mod scene_3d;
mod sound;
mod sprite_frames;
mod states;
mod tracks;
mod tree;

use godot::obj::NewGd;
use godot::prelude::*;
use godot_mcp_protocol::catalog::choice_name;
use godot_mcp_protocol::catalog::placing::{Child, Dimension};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Error, Json, Object as Fields, Result, args, json};

use self::arguments::{argument, argument_or, at_least, encoded, in_range};
use super::node::{add_new, added};
use crate::editor::{Cx, Scene};
use crate::value::Codec;

/// The fields of a JSON object that are not null: the arguments that were given.
fn given(fields: Json) -> Fields {
    let mut fields = args::into_fields(fields);
    fields.retain(|_, value| !value.is_null());
    fields
}

/// A node that a tool has just added.
struct Spawned {
    scene: Scene,
    node: Gd<Node>,
}

impl Spawned {
    /// `properties` that are null keep the engine's default.
    async fn new(cx: &mut Cx, child: Child, class: &str, properties: Json) -> Result<Self> {
        let scene = cx.scene().await?;
        let parent = cx.edit.parent_at(&scene, &child.parent_path)?;
        let node = add_new(cx, &scene, &parent, class, child.node_name)?;
        cx.edit.set_on_new(&scene, &node, &given(properties))?;
        Ok(Self { scene, node })
    }

    /// Its path and name, `fields`, and `properties` as read back.
    fn reply(&self, fields: Json, properties: &[&str]) -> Json {
        let reply = merged(added(&self.scene, &self.node), fields);
        merged(reply, report(&self.node, properties))
    }
}

fn merged(mut reply: Json, more: Json) -> Json {
    if let (Json::Object(reply), Json::Object(more)) = (&mut reply, more) {
        reply.extend(more);
    }
    reply
}

/// Those of the named properties that `object` has. `key=property` reports one under another name.
fn report<T: Inherits<Object>>(object: &Gd<T>, names: &[&str]) -> Json {
    let (object, mut reply) = (object.clone().upcast::<Object>(), json!({}));
    for name in names {
        let (key, property) = name.split_once('=').unwrap_or((name, name));
        let value = object.get(property);
        if !value.is_nil() {
            reply[key] = Codec::default().brief(&value);
        }
    }
    reply
}

/// The start of a reply about one node.
fn about<T: Inherits<Node>>(scene: &Scene, node: &Gd<T>) -> Json {
    json!({"node_path": scene.path_of(&node.clone().upcast())})
}

/// As [`about`], with its class.
fn identify(scene: &Scene, node: &Gd<Node>) -> Json {
    about(scene, node).with("type", node.get_class().to_string())
}

/// The node at `path`, which must be of one of `classes`.
fn node_of(scene: &Scene, path: &str, classes: &[&str]) -> Result<Gd<Node>> {
    let is_wanted = |node: &Gd<Node>| classes.iter().any(|class| node.is_class(*class));
    let node = scene.node(path)?;
    if is_wanted(&node) {
        return Ok(node);
    }
    let (path, wanted) = (scene.path_of(&node), classes.join(" or "));
    let others = crate::nodes::subtree(&scene.root).into_iter().filter(is_wanted);
    Err(Error::argument(format!("'{path}' is a {}, not a {wanted}.", node.get_class()))
        .suggest(&path, others.map(|other| scene.path_of(&other)))
        .or_hint(format!("Pass the path of a {wanted}.")))
}

fn typed<T: Inherits<Node>>(scene: &Scene, path: &str) -> Result<Gd<T>> {
    Ok(node_of(scene, path, &[&T::class_id().to_string()])?.cast())
}

fn dimension_of(node: &Gd<Node>) -> Dimension {
    if node.is_class("CanvasItem") { Dimension::TwoD } else { Dimension::ThreeD }
}

/// The resource in a node's property, ready to be changed. A new one is put there if it has none.
fn resource_in<T: Inherits<Resource> + NewGd>(
    cx: &mut Cx,
    scene: &Scene,
    node: &Gd<Node>,
    property: &str,
) -> Result<Gd<T>> {
    if let Some(held) = cx.edit.own_resource(scene, node, property)? {
        return Ok(held);
    }
    if let Ok(other) = node.get(property).try_to::<Gd<Object>>() {
        let message =
            format!("Its {property} is a {}, not a {}.", other.get_class(), T::class_id());
        return Err(Error::argument(message).hint("Clear it first with set_node_property."));
    }
    let new = T::new_gd();
    put(cx, scene, node, property, &new.clone().upcast::<Resource>().to_variant())?;
    Ok(new)
}

/// Sets a node's property to a value that is known to fit.
fn put(cx: &mut Cx, scene: &Scene, node: &Gd<Node>, property: &str, value: &Variant) -> Result<()> {
    cx.edit.make_editable(scene, node)?;
    cx.edit.assign(Some(scene), &node.clone().upcast(), property, value)
}

/// Sets those of a resource's `properties` that are not null.
fn fill<T: Inherits<Object>>(resource: &Gd<T>, properties: Json) -> Result<()> {
    Codec::default().fill(&resource.clone().upcast(), &given(properties))
}
