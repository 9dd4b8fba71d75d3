//! Clips, tracks and keys.

use super::*;

tests! {
    shared: autoplay_must_name_a_clip, builds_a_clip_key_by_key, takes_whole_tracks_of_every_type, refuses_what_would_not_play,
        changes_a_library_file, copies_the_library_of_an_instance, undo_keeps_blend_times,
        an_imported_model_can_be_built_on;
}

fn clip(more: Json) -> Json {
    let mut args = json!({"node_path": "Player", "animation_name": "walk"});
    args.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    args
}

fn rig(t: &Stage) {
    t.add("Player", "AnimationPlayer");
    t.add("Hero", "Node2D");
}

fn keys(t: &Stage, track: usize) -> Json {
    t.ok("get_animation_info", clip(json!({"include_keyframes": true})))["tracks"][track]["keyframes"].take()
}

fn builds_a_clip_key_by_key(t: &Stage) {
    rig(t);
    let made = t.edit("create_animation", clip(json!({"length": 2, "loop_mode": "PingPong"})));
    assert_has(&made, json!({"animation_name": "walk", "length": 2, "loop_mode": "pingpong"}));
    t.edit(
        "add_animation_track",
        clip(json!({"target_path": "Hero:position", "interpolation": "cubic"})),
    );
    t.edit("add_keyframe", clip(json!({"track_index": 0, "time": 1, "value": [10, 20]})));
    let key = t
        .edit("add_keyframe", clip(json!({"track_index": 0, "time": 0, "value": "Vector2(1, 2)"})));
    assert_has(&key, json!({"key_index": 0, "value": {"x": 1, "y": 2}}));
    t.edit("set_easing", clip(json!({"track_index": 0, "key_index": 1, "transition": "ease_out"})));
    t.reopen();
    let track =
        json!({"type": "value", "path": "Hero:position", "interpolation": "cubic", "key_count": 2});
    t.gives("get_animation_info", clip(json!({})), json!({"length": 2, "tracks": [track]}));
    assert_has(
        &keys(t, 0),
        json!([{"time": 0}, {"time": 1, "value": {"x": 10, "y": 20}, "transition": 0.5}]),
    );

    let again = json!({"track_index": 0, "time": 1, "value": [10, 20], "transition": "linear"});
    t.edit("add_keyframe", clip(again));
    assert_has(&keys(t, 0)[1], json!({"transition": 1}));

    let late = t.ok("add_keyframe", clip(json!({"track_index": 0, "time": 3, "value": [0, 0]})));
    assert_holds(&late["warnings"], "past the end of 'walk'");
    let longer = t.edit("create_animation", clip(json!({"extend": true, "length": 3})));
    assert_has(&longer, json!({"length": 3, "loop_mode": "pingpong", "warnings": null}));
    for (args, removed) in [
        (json!({"track_index": 0, "key_index": 2}), "key"),
        (json!({"track_index": 0}), "track"),
        (json!({}), "animation"),
    ] {
        assert_has(&t.edit("delete_animation", clip(args)), json!({"removed": removed}));
    }
    t.reopen();
    t.gives(
        "get_animation_info",
        json!({"node_path": "Player"}),
        json!({"animations": [], "total": 0}),
    );
}

const FACE: &str = "\
var mesh := ArrayMesh.new()
var arrays := []
arrays.resize(Mesh.ARRAY_MAX)
arrays[0] = PackedVector3Array([Vector3.ZERO, Vector3.UP, Vector3.RIGHT])
mesh.add_blend_shape('smile')
mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [arrays])
user.edit('Box', 'mesh', mesh)";

fn takes_whole_tracks_of_every_type(t: &Stage) {
    rig(t);
    t.add("Box", "MeshInstance3D");
    t.user(FACE);
    t.add("Voice", "AudioStreamPlayer");
    t.add("Other", "AnimationPlayer");
    sound(t, "~/a.wav");
    t.set("Voice", "stream", json!("~/a.wav"));
    t.ok("create_animation", json!({"node_path": "Other", "animation_name": "nod", "length": 100}));
    let track = |kind: &str, path: &str, keys: Json| json!({"track_type": kind, "target_path": path, "keys": keys});
    let tracks = [
        track(
            "value",
            "Hero:modulate",
            json!([[0.2, "#00f"], {"time": 0, "value": "red", "transition": 2}]),
        ),
        track("position_3d", "Box", json!([[0, [0, 0, 0]], [0.2, [1, 2, 3]]])),
        track("rotation_3d", "Box", json!([[0, [0, 0, 0, 1]], [0.2, [0, 90, 0]]])),
        track("scale_3d", "Box", json!([[0.2, {"y": 2}]])),
        track("blend_shape", "Box:smile", json!([[0.2, 0.5]])),
        track("method", "Hero", json!([[0.1, {"method": "set_meta", "args": ["hit", 7]}]])),
        track(
            "bezier",
            "Hero:position:x",
            json!([[0, 0], [0.2, {"value": 50, "in_handle": [-0.1, 0]}]]),
        ),
        track("audio", "Voice", json!([[0, "~/a.wav"]])),
        track("animation", "Other", json!([[0, "nod"]])),
    ];
    let made = t.edit("create_animation", clip(json!({"tracks": tracks, "length": 0.3})));
    assert_has(&made, json!({"track_count": 9, "warnings": null}));
    t.reopen();
    let info = t.ok("get_animation_info", clip(json!({})));
    assert_eq!(column(&info["tracks"], "type"), column(&json!(tracks), "track_type"));
    assert_has(&keys(t, 6)[1], json!({"value": {"value": 50, "in_handle": {"x": -0.1}}}));
    assert_has(&keys(t, 7), json!([{"value": {"stream": "~/a.wav"}}]));
    assert_has(&keys(t, 8), json!([{"value": "nod"}]));
    let seen = in_game(
        t,
        "$Player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
$Player.play('walk')
$Player.advance(0)
$Player.advance(0.25)
await get_tree().process_frame
await get_tree().process_frame
return [$Hero.modulate.to_html(), $Box.position.z, roundi($Box.rotation_degrees.y), snappedf($Box.scale.y, 0.5),
\t$Box.get_blend_shape_value(0), $Hero.get_meta('hit'), $Hero.position.x, $Voice.playing, $Other.current_animation]",
    );
    assert_has(&seen, json!(["0000ffff", 3, 90, 2, 0.5, 7, 50, true, "nod"]));
}

fn refuses_what_would_not_play(t: &Stage) {
    rig(t);
    for (track, code) in [
        (json!({"target_path": "Hreo:position"}), "node_not_found"),
        (json!({"target_path": "Hero:postion"}), "property_not_found"),
        (json!({"target_path": "Hero"}), "invalid_argument"),
        (json!({"target_path": "Hero", "track_type": "position_3d"}), "invalid_argument"),
        (json!({"target_path": "Hero:position", "track_type": "bezier"}), "invalid_argument"),
        (
            json!({"target_path": "Hero", "track_type": "method", "keys": [[0, "jump"]]}),
            "not_found",
        ),
        (json!({"target_path": "Hero:position", "keys": [[0, "far"]]}), "invalid_value"),
        (json!({"target_path": "Hero:position", "keys": [[-1, [0, 0]]]}), "invalid_argument"),
    ] {
        t.err("create_animation", clip(json!({"tracks": [track]})), code);
    }
    assert_lacks(t.saved(), "Animation\"");
    t.ok("create_animation", clip(json!({})));
    assert_holds(t.refused("create_animation", clip(json!({})), "already_exists"), "exists");
    t.refused(
        "add_keyframe",
        clip(json!({"track_index": 0, "time": 0, "value": 1})),
        "invalid_argument",
    );
    let half_good = json!({"target_path": "Hero:rotation", "keys": [[0, 1], [1, "x"]]});
    t.refused("add_animation_track", clip(half_good), "invalid_value");
}

fn changes_a_library_file(t: &Stage) {
    rig(t);
    t.file("~/clips.tres", "[gd_resource type=\"AnimationLibrary\" format=3]\n\n[resource]\n");
    t.user("user.node('Player').add_animation_library('', load('~/clips.tres'))");
    let tracks = json!([{"target_path": "Hero:rotation", "keys": [[0, 1]]}]);
    t.edit("create_animation", clip(json!({"tracks": tracks})));
    t.edit("add_keyframe", clip(json!({"track_index": 0, "time": 0.5, "value": 4.25})));
    assert_holds(t.read("~/clips.tres"), "4.25");
    assert_lacks(t.saved(), "4.25");
}

fn copies_the_library_of_an_instance(t: &Stage) {
    let part = instance_of(t, || {
        rig(t);
        t.ok(
            "create_animation",
            clip(json!({"tracks": [{"target_path": "Hero:rotation", "keys": [[0, 1]]}]})),
        );
    });
    let key = clip(json!({"node_path": "Part/Player", "track_index": 0, "time": 1, "value": 2}));
    assert_has(&t.edit("add_keyframe", key), json!({"editable_children": ["Part"]}));
    t.reopen();
    let count = |count: u32| json!({"tracks": [{"key_count": count}]});
    t.gives("get_animation_info", clip(json!({"node_path": "Part/Player"})), count(2));
    t.gives("get_animation_info", clip(json!({"scene": "~/part.tscn"})), count(1));
    assert_eq!(t.read("~/part.tscn"), part);
}

fn undo_keeps_blend_times(t: &Stage) {
    rig(t);
    t.ok("create_animation", clip(json!({"autoplay": true})));
    t.ok("create_animation", clip(json!({"animation_name": "idle"})));
    t.user("user.node('Player').set_blend_time('idle', 'walk', 0.25)");
    t.edit("delete_animation", clip(json!({})));
    assert_lacks(t.saved(), "walk");
}

fn an_imported_model_can_be_built_on(t: &Stage) {
    t.file("~/sail.gltf", include_str!("../../../fixtures/sail.gltf"));
    let model =
        |name: &str| json!({"scene_path": "~/sail.gltf", "parent_path": ".", "node_name": name});
    ["A", "B"].into_iter().for_each(|name| drop(t.ok("instantiate_scene", model(name))));
    let looped = json!({"node_path": "A/AnimationPlayer", "extend": true, "loop_mode": "linear"});
    assert_has(
        &t.edit("create_animation", clip(looped)),
        json!({"made_unique": ["AnimationLibrary"]}),
    );
    t.ok("add_gridmap", json!({}));
    let cells = json!([{"at": [4, 0, 0], "item": "Sail"}]);
    t.edit(
        "set_gridmap_cells",
        json!({"node_path": "GridMap", "library_scene": "~/sail.gltf", "cells": cells}),
    );
    t.reopen();
    for (player, mode) in [("A/AnimationPlayer", "linear"), ("B/AnimationPlayer", "none")] {
        let expected = json!({"loop_mode": mode, "length": 1, "track_count": 1});
        t.gives("get_animation_info", clip(json!({"node_path": player})), expected);
    }
    assert_near(&t.ok("get_bounds", json!({"node_path": "GridMap"}))["end"]["x"], 5.5, 0.01);
}

fn autoplay_must_name_a_clip(t: &Stage) {
    t.add("Player", "AnimationPlayer");
    t.ok("create_animation", json!({"node_path": "Player", "animation_name": "default"}));
    t.add("Sprite", "AnimatedSprite2D");
    t.set("Sprite", "sprite_frames", json!({"class": "SpriteFrames"}));
    for node in ["Player", "Sprite"] {
        assert_holds(&t.set(node, "autoplay", json!("wlak"))["warnings"], "autoplays 'wlak'");
        for name in ["default", ""] {
            assert_has(&t.set(node, "autoplay", json!(name)), json!({"warnings": null}));
        }
    }
}
