//! Sprite animations from sheets and from images.

use super::*;

tests! {
    shared: animates_a_sprite, makes_and_changes_a_file;
}

fn animates_a_sprite(t: &Stage) {
    image(t, "~/sheet.svg", 64, 32);
    t.add("Hero", "AnimatedSprite2D");
    let walk = json!({
        "node_path": "Hero", "animation_name": "walk", "sheet": "~/sheet.svg", "columns": 4, "rows": 2,
        "frames": [1, 6], "fps": 12, "autoplay": true,
    });
    assert_has(
        &t.edit("edit_sprite_frames", walk.clone()),
        json!({"animations": [{"name": "walk", "frames": 2, "fps": 12}]}),
    );
    for (key, value) in [("columns", json!(5)), ("frames", json!([8]))] {
        let mut wrong = walk.clone();
        wrong[key] = value;
        t.refused("edit_sprite_frames", wrong, "invalid_argument");
    }
    t.edit("edit_sprite_frames", json!({"node_path": "Hero", "animation_name": "idle", "images": ["~/sheet.svg"], "loop": false}));
    t.edit(
        "edit_sprite_frames",
        json!({"node_path": "Hero", "animation_name": "walk", "remove": true}),
    );
    assert_eq!(t.get("Hero", "animation"), "idle");
    t.ok("undo", json!({}));
    t.reopen();
    let seen = in_game(
        t,
        "await $Hero.frame_changed
var frames: SpriteFrames = $Hero.sprite_frames
return [$Hero.animation, str(frames.get_frame_texture('walk', 1).region), frames.get_animation_loop('idle')]",
    );
    assert_eq!(seen, json!(["walk", "[P: (32.0, 16.0), S: (16.0, 16.0)]", false]));
}

fn makes_and_changes_a_file(t: &Stage) {
    image(t, "~/a.svg", 8, 8);
    let args = |name: &str| json!({"resource_path": "~/frames.tres", "animation_name": name, "images": ["~/a.svg", "~/a.svg"]});
    t.edit("edit_sprite_frames", args("idle"));
    t.add("Hero", "AnimatedSprite3D");
    t.set("Hero", "sprite_frames", json!("~/frames.tres"));
    t.edit("edit_sprite_frames", args("jump"));
    t.edit("edit_sprite_frames", json!({"node_path": "Hero", "animation_name": "jump", "fps": 17}));
    ["idle", "jump", "17"].into_iter().for_each(|part| assert_holds(t.read("~/frames.tres"), part));
}
