//! Bodies, shapes, rays and collision layers.

use godot::prelude::*;
use godot_mcp_protocol::catalog::physics::{
    AddCollisionShape, AddRaycast, AddRigidBody, BodyType, GetPhysicsInfo, SetCollisionLayer,
    SetCollisionMask, ShapeType,
};
use godot_mcp_protocol::catalog::placing::Dimension;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::value::Type;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{Spawned, about, at_least, fill, given, identify, merged, report};
use crate::editor::Cx;
use crate::tools::EditorTool;
use crate::{bounds, classes};

const FIGURES: &[&str] = &["size", "radius", "height", "point_a=a", "point_b=b"];

impl EditorTool for AddRigidBody {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let kind = self.body_type.unwrap_or(BodyType::Rigid);
        let stem = if kind == BodyType::Area { "Area".into() } else { format!("{kind:?}Body") };
        let (mass, gravity_scale) = match (kind, self.mass, self.gravity_scale) {
            (BodyType::Rigid, mass, gravity_scale) => (mass, gravity_scale),
            (_, None, None) => (None, None),
            _ => {
                cx.edit.remark("warnings", "Only a rigid body has mass and gravity_scale.");
                (None, None)
            }
        };
        let properties = json!({
            "mass": mass, "gravity_scale": gravity_scale, "collision_layer": self.collision_layer,
            "collision_mask": self.collision_mask, "position": self.position,
            "rotation_degrees": self.rotation,
        });
        let new = Spawned::new(cx, self.child, &self.dimension.class(&stem), properties).await?;
        Ok(new.reply(json!({"body_type": kind, "dimension": self.dimension}), &[]))
    }
}

/// The figures of a shape that fills a box of `size`, or with `None` its defaults.
fn figures(kind: ShapeType, dimension: Dimension, size: Option<Vector3>) -> Result<Json> {
    use ShapeType::{Box, Capsule, Circle, Cylinder, Rectangle, Segment, Sphere};
    let default = match kind {
        Capsule | Cylinder => dimension.pick(Vector3::new(20., 30., 0.), Vector3::new(1., 2., 1.)),
        _ => dimension.pick(Vector3::new(20., 20., 0.), Vector3::ONE),
    };
    // A plane has no thickness, and a shape needs some.
    let Vector3 { x, y, z } = size.unwrap_or(default).coord_max(Vector3::splat(0.01));
    let girth = x.max(z) / 2.0;
    Ok(match (kind, dimension) {
        (Box, Dimension::ThreeD) => json!({"size": [x, y, z]}),
        (Rectangle, Dimension::TwoD) => json!({"size": [x, y]}),
        (Sphere, Dimension::ThreeD) | (Circle, Dimension::TwoD) => {
            json!({"radius": girth.max(y / 2.0)})
        }
        (Capsule, _) => json!({"radius": girth.min(y / 2.0), "height": y}),
        (Cylinder, Dimension::ThreeD) => json!({"radius": girth, "height": y}),
        (Segment, Dimension::TwoD) => json!({"a": [-x / 2.0, 0], "b": [x / 2.0, 0]}),
        _ => {
            let choices = dimension
                .pick("rectangle, circle, capsule, segment", "box, sphere, capsule, cylinder");
            let message = format!("{} is not a {} shape.", json!(kind), dimension.class(""));
            return Err(Error::argument(message)
                .hint(format!("Pass the other dimension, or choose from: {choices}.")));
        }
    })
}

impl EditorTool for AddCollisionShape {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let parent = cx.scene().await?.node(&self.child.parent_path)?;
        let of_body = parent.is_class("CollisionObject2D").then_some(Dimension::TwoD);
        let dimension = self.dimension.or(of_body).unwrap_or_default();
        let kind = self.shape_type.unwrap_or(dimension.pick(ShapeType::Rectangle, ShapeType::Box));
        let is_placed = self.position.is_some();
        let properties = json!({"position": self.position, "rotation_degrees": self.rotation});
        let class = dimension.class("CollisionShape");
        let mut new = Spawned::new(cx, self.child, &class, properties).await?;

        let mut size = None;
        if self.fit {
            let seen = bounds::visuals_beside(&new.node).await.ok_or_else(|| {
                Error::new(Code::NotFound, "There is no sprite or mesh to fit under the parent.")
                    .hint("Add it first, or pass a size.")
            })?;
            size = Some(seen.size);
            if !is_placed {
                let at = bounds::local_transform(&new.node) * seen.center();
                let at = dimension.pick(Vector2::new(at.x, at.y).to_variant(), at.to_variant());
                new.node.set("position", &at);
            }
        }
        let mut wanted = figures(kind, dimension, size)?;
        for (name, length) in [("radius", self.radius), ("height", self.height)] {
            length.map(|length| at_least(name, length, 0.001)).transpose()?;
        }
        let asked = json!({
            "size": self.size, "radius": self.radius, "height": self.height, "a": self.point_a,
            "b": self.point_b,
        });
        let shape = classes::instantiate::<Resource>(&dimension.class(&format!("{kind:?}Shape")))?;
        fill(&shape, wanted.clone())?;
        let mut asked = given(asked);
        asked.retain(|name, _| {
            wanted[name].take() != Json::Null || {
                cx.edit.remark("warnings", format!("A {} has no {name}.", shape.get_class()));
                false
            }
        });
        fill(&shape, asked.into())?;
        new.node.set("shape", &shape.to_variant());
        let fitted: &[&str] = if self.fit { &["position"] } else { &[] };
        let reply = new.reply(json!({"shape_type": kind, "dimension": dimension}), fitted);
        Ok(merged(reply, report(&shape, FIGURES)))
    }
}

fn layer_numbers(mask: &Variant) -> Vec<u32> {
    (1..=32).filter(|layer| mask.to::<i64>() >> (layer - 1) & 1 == 1).collect()
}

/// Sets a layer mask, and tells which layers that came to.
pub(super) async fn set_layers(
    cx: &mut Cx,
    path: &str,
    property: &str,
    layers: &Json,
) -> Result<Json> {
    let scene = cx.scene().await?;
    let node = scene.node(path)?;
    let written = cx.edit.set(&scene, &node, property, layers)?;
    let mut reply = merged(about(&scene, &node), report(&node, &[property]));
    let Type::Layers(named) = written.slot.declared else { return Ok(reply) };
    reply["active_layers"] = layer_numbers(&written.new).into();
    let active = named.into_iter().filter(|layer| layer.value & written.new.to::<i64>() != 0);
    Ok(reply.with("layer_names", active.map(|layer| layer.name).collect::<Vec<_>>()))
}

impl EditorTool for SetCollisionLayer {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        set_layers(cx, &self.node_path, "collision_layer", &self.layers).await
    }
}

impl EditorTool for SetCollisionMask {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        set_layers(cx, &self.node_path, "collision_mask", &self.layers).await
    }
}

impl EditorTool for AddRaycast {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let down = self.dimension.pick(json!([0, 100]), json!([0, -1, 0]));
        let properties = json!({
            "target_position": self.target_position.unwrap_or(down), "enabled": self.enabled,
            "collision_mask": self.collision_mask, "position": self.position,
        });
        let new =
            Spawned::new(cx, self.child, &self.dimension.class("RayCast"), properties).await?;
        let read = ["target_position", "enabled", "collision_mask"];
        Ok(new.reply(json!({"dimension": self.dimension}), &read))
    }
}

impl EditorTool for GetPhysicsInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let mut node = scene.node(&self.node_path)?;
        let mut reply = identify(&scene, &node);
        for property in ["collision_layer", "collision_mask"] {
            let mask = node.get(property);
            if let Ok(bits) = mask.try_to::<i64>() {
                reply[property] = bits.into();
                reply[format!("{property}_list")] = layer_numbers(&mask).into();
            }
        }
        let read = ["mass", "gravity_scale", "linear_velocity", "angular_velocity", "enabled"];
        reply = merged(merged(reply, report(&node, &read)), report(&node, &["target_position"]));
        if node.is_class("RayCast2D") || node.is_class("RayCast3D") {
            reply["is_colliding"] = node.call("is_colliding", &[]).booleanize().into();
        }
        let describe = |collider: Gd<Node>| {
            let entry = merged(scene.summary(&collider), report(&collider, &["disabled"]));
            let Ok(shape) = collider.get("shape").try_to::<Gd<Object>>() else { return entry };
            merged(entry.with("shape_type", shape.get_class().to_string()), report(&shape, FIGURES))
        };
        let colliders: Vec<_> =
            node.get_children().iter_shared().filter(bounds::is_collider).collect();
        reply["collision_shape_count"] = colliders.len().into();
        reply["collision_shapes"] =
            Budget::share(1).take(colliders.into_iter().map(describe)).into();
        Ok(reply)
    }
}
