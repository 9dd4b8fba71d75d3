//! The tools that each set up one kind of node, and what their tests have in common.

mod animation;
mod animation_tree;
mod audio;
mod game_3d;
mod navigation;
mod particles;
mod physics;
mod scene_3d;
mod sprite_frames;
mod view;

use crate::support::*;

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let areas = [
        animation::tests(),
        animation_tree::tests(),
        audio::tests(),
        game_3d::tests(),
        navigation::tests(),
        particles::tests(),
        physics::tests(),
        scene_3d::tests(),
        sprite_frames::tests(),
        view::tests(),
    ];
    areas.into_iter().flatten().collect()
}

/// Plays the main scene with `body` as a function of its root, and gives what that returns.
#[track_caller]
fn in_game(t: &Stage, body: &str) -> Json {
    let mark = t.expand("~/ says ");
    let body: String = body.lines().map(|line| format!("\t{line}\n")).collect();
    let ready = format!("func _ready() -> void:\n\tprint(\"{mark}\", JSON.stringify(await run()))");
    t.script(
        ".",
        "~/main.gd",
        &format!("extends Node\n\n{ready}\n\nfunc run() -> Variant:\n{body}"),
    );
    t.gives("play_scene", json!({"headless": true}), json!({"errors": null}));
    let log = t.logged("~/ says ");
    t.ok("stop_scene", json!({}));
    let mut lines = log["lines"].as_array().unwrap().iter().filter_map(Json::as_str);
    lines.find_map(|line| line.split_once("~/ says ")).unwrap().1.parse().unwrap()
}

#[track_caller]
fn assert_near(actual: &Json, expected: f64, tolerance: f64) {
    let is_near = actual.as_f64().is_some_and(|actual| (actual - expected).abs() <= tolerance);
    assert!(is_near, "expected about {expected}, got {actual}");
}

fn image(t: &Stage, path: &str, width: u32, height: u32) {
    let size = format!("width=\"{width}\" height=\"{height}\"");
    t.file(
        path,
        &format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size}><rect {size} fill=\"red\"/></svg>"
        ),
    );
}

/// Ten seconds of a square wave at half of full scale, as another program would put it there.
fn sound(t: &Stage, path: &str) {
    const RATE: u32 = 8000;
    let samples = (0..RATE * 10)
        .flat_map(|at| if at / 400 % 2 == 0 { 16384i16 } else { -16384 }.to_le_bytes());
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let format = words(&[16, 0x1_0001, RATE, RATE * 2, 0x10_0002]);
    let (whole, data) = (words(&[36 + RATE * 20]), words(&[RATE * 20]));
    let header = [b"RIFF", &whole[..], b"WAVEfmt ", &format, b"data", &data].concat();
    t.editor.sandbox().write(&t.expand(path), [header, samples.collect()].concat()).unwrap();
}

/// Builds and saves `~/part.tscn`, and instances it in the main scene as `Part`. Gives its text.
fn instance_of(t: &Stage, build: impl FnOnce()) -> String {
    t.scene("Part", "~/part.tscn");
    build();
    t.ok("close_scene", json!({"scene_path": "~/part.tscn", "save": true}));
    t.open("~/main.tscn");
    t.ok(
        "instantiate_scene",
        json!({"scene_path": "~/part.tscn", "parent_path": ".", "node_name": "Part"}),
    );
    t.read("~/part.tscn")
}
