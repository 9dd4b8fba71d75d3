//! Tells of nodes that are valid but will not work. The engine keeps its own warnings from scripts.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use godot::classes::{Animation, AnimationNodeStateMachine, AnimationPlayer};
use godot::prelude::*;
use godot_mcp_protocol::Json;

use super::Edit;
use crate::bounds::is_collider;
use crate::editor::Scene;
use crate::value::Snapshot;

const SHOWN: usize = 12;
/// How many nodes' warnings are remembered before all may be said again.
const REMEMBERED: usize = 1_000;

thread_local! {
    /// By client and node: the warnings that it has been given, and that held at the last look.
    static TOLD: RefCell<HashMap<(u64, InstanceId), Vec<String>>> = RefCell::default();
}

/// Has the next look give every warning in full.
pub fn warn_anew() {
    TOLD.take();
}

enum Fault {
    /// The property is null, false or zero.
    Unset(&'static str),
    ParentIsNo(&'static str),
    When(fn(&Gd<Node>) -> bool),
    /// Gives what stands for `{}` in the text.
    Naming(fn(&Gd<Node>) -> Option<String>),
}
use Fault::{Naming, ParentIsNo, Unset, When};

/// The classes that a row is for, its fault, and what follows the node's path in the warning.
#[rustfmt::skip]
const TABLE: &[(&[&str], Fault, &str)] = &[
    (&["CollisionObject2D", "CollisionObject3D"], When(has_no_collider), "has no shape, so it collides with nothing. Call add_collision_shape."),
    (&["CollisionShape2D", "CollisionShape3D", "ShapeCast2D", "ShapeCast3D"], Unset("shape"), "has no shape. Set its shape."),
    (&["CollisionShape2D", "CollisionPolygon2D"], ParentIsNo("CollisionObject2D"), "works only directly under a 2D body or area."),
    (&["CollisionShape3D", "CollisionPolygon3D"], ParentIsNo("CollisionObject3D"), "works only directly under a 3D body or area."),
    (&["RayCast2D", "RayCast3D"], Unset("target_position"), "has no length. Set its target_position."),
    (&["GPUParticles2D", "GPUParticles3D"], Unset("process_material"), "has no material, so it emits nothing. Call set_particle_material or load_particle_preset."),
    (&["GPUParticles3D"], When(has_nothing_to_draw), "draws nothing. Set its draw_pass_1 to a mesh."),
    (&["MeshInstance3D"], Unset("mesh"), "has no mesh. Set its mesh."),
    (&["GridMap"], Unset("mesh_library"), "has no mesh library. Pass library_scene to set_gridmap_cells."),
    (&["WorldEnvironment"], Unset("environment"), "has no environment. Call set_environment."),
    (&["AnimatedSprite2D", "AnimatedSprite3D"], Unset("sprite_frames"), "has no frames. Call edit_sprite_frames."),
    (&["AudioStreamPlayer", "AudioStreamPlayer2D", "AudioStreamPlayer3D"], Unset("stream"), "has no sound. Call load_audio_file."),
    (&["NavigationRegion3D"], When(|node| is_unbaked(node, "navigation_mesh")), "has nothing walkable. Put the floor under it, then call bake_navigation."),
    (&["NavigationRegion2D"], When(|node| is_unbaked(node, "navigation_polygon")), "has nothing walkable. Call bake_navigation with an outline."),
    (&["NavigationAgent2D"], ParentIsNo("Node2D"), "works only directly under a Node2D."),
    (&["NavigationAgent3D"], ParentIsNo("Node3D"), "works only directly under a Node3D."),
    (&["PathFollow2D"], ParentIsNo("Path2D"), "works only directly under a Path2D."),
    (&["PathFollow3D"], ParentIsNo("Path3D"), "works only directly under a Path3D."),
    (&["AnimationPlayer"], Naming(overrun_clip), "has keys past the end of '{}', which never play. Call create_animation with extend and a length."),
    (&["AnimationPlayer"], Naming(missing_autoplay), "autoplays '{}', which it lacks. Set autoplay to one that it has, or call create_animation."),
    (&["AnimatedSprite2D", "AnimatedSprite3D"], Naming(missing_autoplay), "autoplays '{}', which it lacks. Set autoplay to one that it has, or call edit_sprite_frames."),
    (&["AnimationTree"], Unset("active"), "is inactive. Call set_active_state with active=true once it is built."),
    (&["AnimationTree"], When(has_no_clips), "has no animations. Set its anim_player."),
    (&["AnimationTree"], Naming(missing_clip), "plays '{}', which its player lacks. Call create_animation."),
    (&["AnimationTree"], When(has_no_start), "starts in no state. Call set_active_state with state_name."),
    (&["AnimationTree"], When(has_no_output), "has nothing connected to output. Pass connections to add_blend_tree."),
    (&["AnimationTree"], When(has_no_rest_pose), "also plays in the editor, and a save keeps the pose. Create an animation named RESET with the values to save."),
];

fn held<T: Inherits<Object>>(node: &Gd<Node>, property: &str) -> Option<Gd<T>> {
    node.get(property).try_to().ok()
}

fn has_no_collider(body: &Gd<Node>) -> bool {
    !(0..body.get_child_count())
        .filter_map(|at| body.get_child(at))
        .any(|child| is_collider(&child))
}

fn has_nothing_to_draw(emitter: &Gd<Node>) -> bool {
    emitter.get("process_material").booleanize() && !emitter.get("draw_pass_1").booleanize()
}

fn is_unbaked(region: &Gd<Node>, property: &str) -> bool {
    held::<Object>(region, property)
        .is_none_or(|mut it| !it.call("get_polygon_count", &[]).booleanize())
}

/// The time of a clip's last key.
pub fn end_of(clip: &Gd<Animation>) -> f64 {
    let last = |track| {
        (clip.track_get_key_count(track) > 0)
            .then(|| clip.track_get_key_time(track, clip.track_get_key_count(track) - 1))
    };
    (0..clip.get_track_count()).filter_map(last).fold(0.0, f64::max)
}

fn overrun_clip(player: &Gd<Node>) -> Option<String> {
    let player = player.clone().cast::<AnimationPlayer>();
    let overruns = |clip: Gd<Animation>| end_of(&clip) as f32 > clip.get_length() + 1e-3;
    let names = player.get_animation_list();
    let mut names = names.as_slice().iter().map(GString::to_string);
    names.find(|name| player.get_animation(name).is_some_and(overruns))
}

fn missing_autoplay(node: &Gd<Node>) -> Option<String> {
    let name = node.get("autoplay");
    let mut clips: Gd<Object> = if node.is_class("AnimationPlayer") {
        node.clone().upcast()
    } else {
        held(node, "sprite_frames")?
    };
    let is_missing =
        name.booleanize() && !clips.call("has_animation", std::slice::from_ref(&name)).booleanize();
    is_missing.then(|| name.to_string())
}

/// What holds a tree's clips: its player, or else the tree itself.
fn clips_of(tree: &Gd<Node>) -> Gd<godot::classes::AnimationMixer> {
    let player = tree.get_node_or_null(&tree.get("anim_player").to::<NodePath>());
    player.and_then(|player| player.try_cast().ok()).unwrap_or_else(|| tree.clone().cast())
}

fn has_no_clips(tree: &Gd<Node>) -> bool {
    let source = clips_of(tree);
    source.is_class("AnimationTree") && source.get_animation_list().is_empty()
}

fn missing_clip(tree: &Gd<Node>) -> Option<String> {
    let parts = Snapshot::parts_of(&held(tree, "tree_root").filter(|_| !has_no_clips(tree))?);
    let players = parts.iter().filter(|part| part.is_class("AnimationNodeAnimation"));
    let source = clips_of(tree);
    players.map(|part| part.get("animation").to_string()).find(|name| !source.has_animation(name))
}

fn has_no_start(tree: &Gd<Node>) -> bool {
    held::<AnimationNodeStateMachine>(tree, "tree_root").is_some_and(|machine| {
        !(0..machine.get_transition_count())
            .any(|index| machine.get_transition_from(index) == "Start")
    })
}

fn has_no_output(tree: &Gd<Node>) -> bool {
    let links = held::<Object>(tree, "tree_root").map(|root| root.get("node_connections"));
    let links = links.and_then(|links| links.try_to::<VarArray>().ok());
    links.is_some_and(|links| !links.iter_shared().step_by(3).any(|to| to.to_string() == "output"))
}

fn has_no_rest_pose(tree: &Gd<Node>) -> bool {
    tree.get("active").booleanize() && !has_no_clips(tree) && !clips_of(tree).has_animation("RESET")
}

impl Fault {
    fn find(&self, node: &Gd<Node>) -> Option<String> {
        let holds = match self {
            Unset(property) => !node.get(*property).booleanize(),
            // A scene's root gets its parent where the scene is used.
            ParentIsNo(class) => node
                .get_owner()
                .and(node.get_parent())
                .is_some_and(|parent| !parent.is_class(*class)),
            When(holds) => holds(node),
            Naming(find) => return find(node),
        };
        holds.then(String::new)
    }
}

impl Edit {
    /// Has the node looked over when the call ends. Adding or changing a node does this already.
    pub fn watch(&mut self, scene: &Scene, node: &Gd<Node>) {
        if self
            .watched
            .last()
            .is_none_or(|(_, last)| last.instance_id_unchecked() != node.instance_id_unchecked())
        {
            self.watched.push((scene.clone(), node.clone()));
        }
    }

    /// Spares the node that was just added that look, as its maker knows it to be complete.
    pub fn vouch_for_last(&mut self) {
        self.watched.pop();
    }

    /// Adds to a call's reply what is still wrong with the nodes that it touched. What `client` has
    /// been told already is only counted.
    pub fn warn(&mut self, mut reply: Json, client: u64) -> Json {
        let (watched, mut seen) = (std::mem::take(&mut self.watched), HashSet::new());
        let mut rows_by_class = HashMap::new();
        let (mut warnings, mut count, mut repeats) = (Vec::new(), 0, 0);
        let mut told = Some(TOLD.take()).filter(|told| told.len() < REMEMBERED).unwrap_or_default();
        for (scene, node) in watched.iter().filter(|(_, node)| node.is_instance_valid()) {
            let rows: &Vec<_> = rows_by_class.entry(node.get_class()).or_insert_with(|| {
                TABLE.iter().filter(|row| row.0.iter().any(|class| node.is_class(*class))).collect()
            });
            let is_there = || scene.root.is_instance_valid() && scene.contains(node);
            if rows.is_empty() || !seen.insert(node.instance_id()) || !is_there() {
                continue;
            }
            let key = (client, node.instance_id());
            let earlier = told.remove(&key).unwrap_or_default();
            for (name, text) in rows.iter().filter_map(|row| Some((row.1.find(node)?, row.2))) {
                let text = text.replace("{}", &name);
                if earlier.contains(&text) {
                    repeats += 1;
                } else {
                    count += 1;
                    if count > SHOWN {
                        continue;
                    }
                    warnings.push(format!("'{}' {text}", scene.path_of(node)));
                }
                told.entry(key).or_default().push(text);
            }
        }
        TOLD.set(told);
        warnings.extend((count > SHOWN).then(|| format!("And {} more of these.", count - SHOWN)));
        warnings
            .extend((repeats > 0).then(|| format!("Earlier warnings that still hold: {repeats}.")));
        if !warnings.is_empty()
            && let Some(fields) = reply.as_object_mut()
            && let Json::Array(listed) = fields.entry("warnings").or_insert(Json::Array(Vec::new()))
        {
            listed.extend(warnings.into_iter().map(Json::String));
        }
        reply
    }
}
