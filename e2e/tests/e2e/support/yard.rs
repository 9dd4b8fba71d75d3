//! A small game for tests to play.

use super::{Json, Stage, json, line_of};

pub const YARD: &str = include_str!("../../../fixtures/yard.gd");

impl Stage<'_> {
    /// Makes the main scene the yard, and plays it.
    #[track_caller]
    pub fn yard(&self, options: Json) -> Json {
        if !self.exists("~/yard.gd") {
            self.script(".", "~/yard.gd", YARD);
        }
        self.ok("play_scene", options)
    }

    /// Makes the main scene a screen of controls, and plays it.
    #[track_caller]
    pub fn menu(&self, options: Json) -> Json {
        if !self.exists("~/menu.gd") {
            self.script(".", "~/menu.gd", include_str!("../../../fixtures/menu.gd"));
        }
        self.ok("play_scene", options)
    }

    /// The value of a GDScript expression in the game, where `s` is the current scene.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Json {
        let code = format!("var s = get_tree().current_scene\nreturn {expression}");
        self.ok("eval_in_game", json!({"code": code}))["result"].take()
    }

    #[track_caller]
    pub fn step(&self, args: Json) -> Json {
        self.ok("step_game", args)
    }
}

/// The line of the yard's script that holds `part`.
pub fn yard_line(part: &str) -> usize {
    line_of(YARD, part)
}

pub fn lockstep() -> Json {
    json!({"mode": "lockstep"})
}
