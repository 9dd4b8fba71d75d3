//! A large project whose scripts extend and call each other, as a game's do.

use anyhow::Result;
use godot_mcp_e2e::Sandbox;

#[derive(Clone, Copy)]
pub struct Size {
    pub scripts: u32,
    pub scenes: u32,
}

pub const FULL: Size = Size { scripts: 5_000, scenes: 2_000 };
pub const TENTH: Size = Size { scripts: 500, scenes: 200 };
/// Scripts in a folder. The first is a class that the others extend.
pub const FAMILY: u32 = 50;

impl Size {
    pub fn write(self, sandbox: &Sandbox) -> Result<()> {
        for number in 0..self.scripts {
            sandbox.write(&path(number, "gd"), script(number))?;
        }
        (0..self.scenes).try_for_each(|number| sandbox.write(&path(number, "tscn"), scene(number)))
    }
}

pub fn path(number: u32, extension: &str) -> String {
    format!("res://game/part_{}/thing_{number}.{extension}", number / FAMILY)
}

/// About 70 lines, which is the mean of the official demos' scripts.
fn script(number: u32) -> String {
    let family = number / FAMILY;
    let mut text = match number % FAMILY {
        0 => format!(
            "class_name Base{family}\nextends Node2D\n\nsignal hurt(amount: int)\n\n\
             @export var health: int = 10\n\n@onready var sprite: Sprite2D = $Sprite\n"
        ),
        _ => format!("extends Base{family}\n\n@export var speed: float = {number}.0\n"),
    };
    text += &format!("\n\nfunc wound_{family}(amount: int) -> void:\n\thealth -= amount\n");
    for step in 0..6 {
        text += &format!(
            "\n\n## Moves towards the other, and wounds it once near enough.\n\
             func chase_{number}_{step}(other: Base{family}, delta: float) -> void:\n\
             \tvar offset := other.position - position\n\
             \tif offset.length() < {step}.5 and health > 0:\n\
             \t\thurt.emit({step})\n\
             \telse:\n\
             \t\tposition += offset.normalized() * delta\n\
             \t\tsprite.flip_h = offset.x < 0.0\n"
        );
    }
    text
}

/// Twenty nodes, one of them a `Timer`.
fn scene(number: u32) -> String {
    let mut text = format!(
        "[gd_scene format=3]\n\n[ext_resource type=\"Script\" path=\"{}\" id=\"1\"]\n\n\
         [node name=\"Thing\" type=\"Node2D\"]\nscript = ExtResource(\"1\")\nhealth = {number}\n\n\
         [node name=\"Sprite\" type=\"Sprite2D\" parent=\".\"]\n\n\
         [node name=\"Clock\" type=\"Timer\" parent=\".\"]\n",
        path(number, "gd")
    );
    for mark in 0..17 {
        let header = format!("[node name=\"Mark{mark}\" type=\"Marker2D\" parent=\".\"]");
        text += &format!("\n{header}\nposition = Vector2({number}, {mark})\n");
    }
    let method = format!("wound_{}", number / FAMILY);
    text + &format!("\n[connection signal=\"hurt\" from=\".\" to=\".\" method=\"{method}\"]\n")
}
