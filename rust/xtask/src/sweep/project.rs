//! The fixture, grown to a size with more nodes in its main scene and more files around it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use godot_mcp_e2e::{Json, Sandbox, json};

use crate::bench::generated::{self, FAMILY};
use crate::bench::scenes::{LARGE, SMALL, Scene};
use crate::godot::Godot;
use crate::host;

pub const MAIN_SCENE: &str = "res://main.tscn";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Size {
    /// 54 nodes and 100 files
    Small,
    /// 5,000 nodes and 5,000 files
    Large,
    /// 50,000 nodes and 50,000 files
    Tenfold,
}

impl Size {
    fn scene_and_files(self) -> (Scene, u32) {
        match self {
            Self::Small => (SMALL, 100),
            Self::Large => (LARGE, 5_000),
            Self::Tenfold => (Scene { groups: LARGE.groups * 10, ..LARGE }, 50_000),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub struct Project {
    pub size: Size,
    pub sandbox: Arc<Sandbox>,
    /// What calls need to know of this machine.
    pub facts: Json,
}

impl Project {
    /// With the addon installed, and imported once.
    pub fn write(size: Size, godot: &Godot, server: &Path) -> Result<Self> {
        let fixture = host::repository().join("rust/xtask/src/sweep/fixture");
        let sandbox = Sandbox::copy_of(&fixture)?.with_server(server).with_godot(&godot.executable);
        let (scene, files) = size.scene_and_files();
        sandbox.write(MAIN_SCENE, grown(&sandbox.read(MAIN_SCENE)?, scene)?)?;
        write_files(&sandbox, files)?;
        host::read(sandbox.godot()?.args(["--headless", "--import"]))?;
        sandbox.setup()?;

        let mut facts = json!({"os": std::env::consts::OS, "image": fixture.join("sheet.svg")});
        for (name, path) in godot.environment() {
            facts[name] = json!(path);
        }
        Ok(Self { size, sandbox: Arc::new(sandbox), facts })
    }
}

/// The scene `text`, with the groups of `scene` after its own nodes.
fn grown(text: &str, scene: Scene) -> Result<String> {
    let more = scene.text();
    let groups = more.find("\n[node name=\"Group0\"").context("The scene has no groups")?;
    let end = text.find("\n[connection").context("The fixture has no connection")?;
    Ok([&text[..end], &more[groups..], &text[end..]].concat())
}

/// Of a hundred files, 20 are scripts, 10 scenes, 30 resources, 39 data and one an image.
fn write_files(sandbox: &Sandbox, count: u32) -> Result<()> {
    let share = |percent: u32| count * percent / 100;
    generated::Size { scripts: share(20), scenes: share(10) }.write(sandbox)?;
    for (percent, like) in [(30, "paint.tres"), (39, "items.json"), (1, "sheet.svg")] {
        let text = sandbox.read(like)?;
        for number in 0..share(percent) {
            sandbox.write(&format!("content/set_{}/{number}_{like}", number / FAMILY), &text)?;
        }
    }
    Ok(())
}
