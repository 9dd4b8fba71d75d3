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
/// Where the editor keeps that scene's folded nodes. The name ends in the MD5 of the scene's path.
const FOLDING: &str = ".godot/editor/main.tscn-folding-3070c538c03ee49b7677ff960a3f5195.cfg";
/// The FileSystem dock's split view, as Godot 4.5 and 4.6 store it.
const SPLIT_VIEW: &str = "[docks]\ndock_4=\"FileSystem\"\ndock_filesystem_display_mode=1\n\
                          [docks/FileSystem]\ndisplay_mode=1\n";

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
        // In another home, since the editor settings that it leaves would override the rig's.
        let importer = Sandbox::at(sandbox.project())?.with_godot(&godot.executable);
        host::read(importer.godot()?.args(["--headless", "--import"]))?;
        sandbox.setup()?;
        // Or the docks lay out a row for every file or node after each edit, which takes seconds.
        sandbox.write(".godot/editor/editor_layout.cfg", SPLIT_VIEW)?;
        let groups = Vec::from_iter((0..scene.groups).map(|n| format!("NodePath(\"Group{n}\")")));
        sandbox.write(FOLDING, format!("[folding]\nnodes_folded=[{}]\n", groups.join(", ")))?;

        let mut facts = json!({"os": std::env::consts::OS, "image": fixture.join("sheet.svg")});
        for (name, path) in godot.environment() {
            facts[name] = json!(path);
        }
        Ok(Self { size, sandbox: Arc::new(sandbox), facts })
    }

    /// Spares a software renderer a cross for each empty node and a thumbnail for each material,
    /// either of which makes every frame take a second.
    pub fn lighten_for_window(&self) -> Result<()> {
        self.sandbox.write("content/.gdignore", "")?;
        let hide = |line: &str| {
            let is_group = line.starts_with("[node name=\"Group");
            format!("{line}\n{}", if is_group { "visible = false\n" } else { "" })
        };
        let text: String = self.sandbox.read(MAIN_SCENE)?.lines().map(hide).collect();
        self.sandbox.write(MAIN_SCENE, text)
    }
}

/// The scene `text`, with the groups of `scene` after its own nodes.
fn grown(text: &str, scene: Scene) -> Result<String> {
    let more = scene.text();
    let groups = more.find("\n[node name=\"Group0\"").context("The scene has no groups")?;
    let end = text.find("\n[connection").context("The fixture has no connection")?;
    Ok([&text[..end], &more[groups..], &text[end..]].concat())
}

/// Of a hundred files, 10 are scripts, 10 scenes, 20 resources, 59 data and one an image.
fn write_files(sandbox: &Sandbox, count: u32) -> Result<()> {
    let share = |percent: u32| count * percent / 100;
    generated::Size { scripts: share(10), scenes: share(10) }.write(sandbox)?;
    for (percent, like) in [(20, "paint.tres"), (59, "items.json"), (1, "sheet.svg")] {
        let text = sandbox.read(like)?;
        for number in 0..share(percent) {
            sandbox.write(&format!("content/set_{}/{number}_{like}", number / FAMILY), &text)?;
        }
    }
    Ok(())
}
