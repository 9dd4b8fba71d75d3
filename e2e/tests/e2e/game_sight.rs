//! Pictures of a running game, and clicking what they show.

use crate::support::*;

tests! {
    shared: a_headless_game_says_that_it_draws_nothing;
    windowed: clicks_land_where_the_picture_shows, pictures_are_fresh, overlays_crops_and_sheets,
        a_crop_holds_a_polygon;
}

fn in_a_window() -> Json {
    json!({"mode": "lockstep", "headless": false})
}

fn shoot(t: &Stage, mut args: Json) -> Json {
    args["viewport"] = "game".into();
    t.ok("take_screenshot", args)
}

/// The colour in the saved picture at a point of the game's viewport.
fn colour(t: &Stage, shot: &Json, x: f64, y: f64) -> Json {
    let pixel = |at: f64, axis: usize| {
        ((at - shot["origin"][axis].as_f64().unwrap_or(0.0))
            * shot["image_scale"].as_f64().unwrap()) as i32
    };
    let (path, x, y) = (&shot["save_path"], pixel(x, 0), pixel(y, 1));
    t.user(&format!(
        "return Image.load_from_file(ProjectSettings.globalize_path({path})).get_pixel({x}, {y}).to_html(false)"
    ))
}

fn a_headless_game_says_that_it_draws_nothing(t: &Stage) {
    t.err("take_screenshot", json!({"viewport": "game"}), "no_game");
    t.yard(lockstep());
    t.err("take_screenshot", json!({"viewport": "game"}), "no_display");
    t.err("step_game", json!({"screenshots": 1}), "no_display");
    assert_eq!(t.eval("s.ticks"), 0);
}

fn clicks_land_where_the_picture_shows(t: &Stage) {
    t.menu(in_a_window());
    t.step(json!({}));
    let shot = shoot(t, json!({}));
    assert_has(&shot, json!({"width": 640, "height": 480, "image_scale": 2}));
    assert_eq!(colour(t, &shot, 95.0, 20.0), "ff0000");
    assert_ne!(colour(t, &shot, 86.0, 20.0), "ff0000");
    for x in [95, 86] {
        t.step(json!({"frames": 2, "input": [{"button": "left", "x": x, "y": 20, "frames": 1}]}));
    }
    t.ok("click_ui_element", json!({"text": "Sound"}));
    assert_eq!(t.eval("s.done"), json!(["Start", "Sound"]));
    t.ok("resume_game", json!({}));
    t.ok("simulate_mouse_move", json!({"x": 200, "y": 100}));
    assert_eq!(t.eval("s.get_global_mouse_position()"), json!({"x": 200, "y": 100}));
}

fn pictures_are_fresh(t: &Stage) {
    t.scene("Second", "~/second.tscn");
    t.add("Sky", "ColorRect");
    t.set("Sky", "size", json!([320, 240]));
    t.set("Sky", "color", json!("#0000ff"));
    t.open("~/main.tscn");
    t.menu(in_a_window());
    t.ok("resume_game", json!({}));
    assert_eq!(colour(t, &shoot(t, json!({})), 310.0, 5.0), "ff0000");
    // The engine stops drawing a window that is minimised or covered.
    let code = "RenderingServer.render_loop_enabled = false\nget_window().mode = Window.MODE_MINIMIZED\n\
                get_tree().change_scene_to_file('~/second.tscn')";
    t.ok("eval_in_game", json!({"code": code}));
    assert_eq!(colour(t, &shoot(t, json!({})), 310.0, 5.0), "0000ff");
}

fn overlays_crops_and_sheets(t: &Stage) {
    t.yard(in_a_window());
    t.ok(
        "set_variable_value",
        json!({"node_path": "Player", "variable": "position", "value": [100, 100]}),
    );
    t.ok("eval_in_game", json!({"code": "get_tree().physics_interpolation = true"}));
    t.step(json!({"frames": 2}));
    let empty = colour(t, &shoot(t, json!({})), 95.0, 95.0);
    let crop = shoot(t, json!({"node_path": "Player", "collisions": true, "width": 168}));
    assert_has(&crop, json!({"width": 168, "image_scale": 2, "origin": [58, 58]}));
    assert_ne!(colour(t, &crop, 95.0, 95.0), empty);
    assert_eq!(colour(t, &crop, 85.0, 95.0), empty);
    assert_ne!(colour(t, &shoot(t, json!({"labels": true})), 102.0, 101.0), empty);
    assert_eq!(colour(t, &shoot(t, json!({})), 102.0, 101.0), empty);
    t.err("take_screenshot", json!({"viewport": "game", "node_path": "Floor"}), "failed");

    let drawn = t.eval("Engine.get_frames_drawn()").as_u64().unwrap();
    let step = t.client.send("step_game", json!({"frames": 600, "screenshots": 4}));
    let reply = t.client.receive(step).unwrap();
    assert_eq!(reply.json["screenshot"], json!({"frames": [150, 300, 450, 600]}));
    let [sheet] = &reply.images[..] else { panic!("not one image") };
    assert_eq!(sheet[16..24], [644u32.to_be_bytes(), 484u32.to_be_bytes()].concat());
    assert!(t.eval("Engine.get_frames_drawn()").as_u64().unwrap() < drawn + 300);
}

fn a_crop_holds_a_polygon(t: &Stage) {
    let corners = json!([[150, 100], [250, 100], [250, 200], [150, 200]]);
    t.add_with(".", "Polygon2D", json!({"polygon": corners, "color": "#00ff00"}));
    t.ok("play_scene", in_a_window());
    let shot = shoot(t, json!({"node_path": "Polygon2D"}));
    assert_eq!(colour(t, &shot, 245.0, 195.0), "00ff00");
}
