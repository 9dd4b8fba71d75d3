//! What needs a window: pictures, focus, and a game that draws.

use crate::support::*;

tests! {
    windowed: pictures_the_editor, pictures_the_scene_just_opened, pictures_a_2d_camera,
        pictures_a_3d_camera, saves_a_picture_where_asked, takes_focus, plays_with_or_without_one;
}

fn fill(t: &Stage, colour: [u8; 3]) {
    let color = colour.map(|channel| channel / 255);
    t.add_with(
        ".",
        "ColorRect",
        json!({"color": color, "position": [-4000, -4000], "size": [8000, 8000]}),
    );
}

fn pictures_the_editor(t: &Stage) {
    fill(t, RED);
    t.user("EditorInterface.set_main_screen_editor('2D')");
    let picture = Picture::take(t, "editor", json!({}));
    assert_eq!(picture.size.0, 1024);
    assert!((10..90).contains(&picture.percent(RED)), "{}% is red", picture.percent(RED));
}

fn pictures_the_scene_just_opened(t: &Stage) {
    fill(t, RED);
    t.scene("Other", "~/other.tscn");
    fill(t, GREEN);
    t.user("EditorInterface.set_main_screen_editor('Script')");
    for (scene, colour) in [("~/main.tscn", RED), ("~/other.tscn", GREEN)] {
        t.open(scene);
        assert!(Picture::take(t, "2d", json!({"viewport": "2d"})).percent(colour) > 80, "{scene}");
    }
}

fn pictures_a_2d_camera(t: &Stage) {
    let args = json!({"viewport": "camera", "width": 320, "height": 240});
    assert_holds(t.err("take_screenshot", args.clone(), "not_found"), "No Camera3D or Camera2D");
    t.add_with(
        ".",
        "ColorRect",
        json!({"color": "red", "position": [1000, 1000], "size": [160, 120]}),
    );
    t.add_with(".", "Camera2D", json!({"position": [1000, 1000]}));
    let shape = json!({"class": "CircleShape2D", "radius": 90});
    t.add_with(".", "CollisionShape2D", json!({"position": [1000, 1000], "shape": shape}));
    let before = t.saved();
    let picture = Picture::take(t, "camera_2d", args);
    assert_eq!((picture.size, picture.pixels.last()), ((320, 240), Some(&RED)));
    assert!((24..=25).contains(&picture.percent(RED)), "{}% is red", picture.percent(RED));
    assert_eq!(t.saved(), before);
}

fn pictures_a_3d_camera(t: &Stage) {
    t.ok("create_scene", json!({"name": "World", "root_type": "Node3D", "path": "~/world.tscn"}));
    let paint =
        json!({"class": "StandardMaterial3D", "shading_mode": "unshaded", "albedo_color": "#0f0"});
    t.add_with(".", "MeshInstance3D", json!({"mesh": {"class": "BoxMesh", "material": paint}}));
    t.add_with(
        ".",
        "Camera3D",
        json!({"position": [0, 0, 3], "projection": "orthogonal", "size": 2}),
    );
    let args = json!({"viewport": "camera", "width": 200, "height": 200});
    let green = Picture::take(t, "camera_3d", args).percent(GREEN);
    assert!((24..=26).contains(&green), "{green}% is green");
    assert!(Picture::take(t, "3d", json!({"viewport": "3d"})).percent(GREEN) > 0);
}

fn saves_a_picture_where_asked(t: &Stage) {
    let args = json!({"save_path": "~/shots/a.png", "width": 64});
    assert_eq!(Picture::take(t, "small", args.clone()).size.0, 64);
    assert!(t.exists("~/shots/a.png"));
    t.err("take_screenshot", args, "already_exists");
}

fn takes_focus(t: &Stage) {
    t.gives("focus_editor", json!({}), json!({"success": true}));
    t.wait_until("the focus", || t.user("return user.get_window().has_focus()") == true);
}

fn plays_with_or_without_one(t: &Stage) {
    let source = "extends Node2D\n\nfunc _ready() -> void:\n\
                  \tprint(\"window: \", DisplayServer.get_name() != \"headless\")\n";
    t.script(".", "~/main.gd", source);
    for (args, line) in [(json!({}), "window: true"), (json!({"headless": true}), "window: false")]
    {
        let settings = t.read("project.godot");
        t.ok("play_scene", args);
        assert_holds(t.ok("get_error_log", json!({"source": "game"})), line);
        assert_eq!(t.read("project.godot"), settings);
    }
}
