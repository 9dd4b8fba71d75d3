//! A small game whose scripts, scenes and resources refer to each other in every way.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use godot_mcp_e2e::{Client, Editor, Sandbox};
use walkdir::WalkDir;

use super::{Json, Launch, json};

/// What the game prints as long as every reference holds.
pub const ROUND: &str = "round [13, 48, 6, true, 20, true, 0.5, 4] false true";

pub const ARENA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/arena");

pub type Files = BTreeMap<String, Vec<u8>>;

/// A whole project in an editor of its own, since the tools under test see all of it.
pub struct Game {
    pub client: Client,
    pub editor: Editor,
    pub sandbox: Arc<Sandbox>,
}

/// Runs a test on the arena, with no scene open.
pub fn arena(_name: &str, test: fn(&Game)) -> Result<()> {
    let game = Game::open(Sandbox::copy_of(ARENA)?)?;
    test(&game);
    game.editor.quit()
}

impl Game {
    pub fn open(sandbox: Sandbox) -> Result<Self> {
        let sandbox = Arc::new(sandbox);
        sandbox.setup()?;
        sandbox.godot()?.args(["--headless", "--import"]).output()?;
        let editor = Launch::headless().with_user().start(&sandbox)?;
        let game = Self { client: sandbox.client("tester")?, editor, sandbox };
        game.editor.user("await user.frames(10)\nEditorInterface.close_scene()")?;
        Ok(game)
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, args: Json) -> Json {
        let reply = self.client.ok(tool, args);
        assert_eq!(reply.get("engine_errors"), None, "after {tool}");
        reply
    }

    #[track_caller]
    pub fn open_scene(&self, path: &str) {
        self.ok("open_scene", json!({"scene_path": path}));
    }

    #[track_caller]
    pub fn set(&self, node: &str, property: &str, value: Json) {
        self.ok(
            "set_node_property",
            json!({"node_path": node, "property": property, "value": value}),
        );
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        self.sandbox.read(path).unwrap()
    }

    /// Every file and folder but the engine's cache and the addons.
    pub fn files(&self) -> Files {
        let root = self.sandbox.project();
        let is_own = |entry: &walkdir::DirEntry| {
            entry.file_name() != ".godot" && entry.path() != root.join("addons")
        };
        let entries = WalkDir::new(root).into_iter().filter_entry(is_own).map(Result::unwrap);
        let file = |entry: walkdir::DirEntry| {
            let name =
                entry.path().strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
            (name, std::fs::read(entry.path()).unwrap_or_default())
        };
        entries.map(file).collect()
    }

    /// The names of the files that are not as they were.
    pub fn changed_since(&self, before: &Files) -> Vec<String> {
        let now = self.files();
        let all: Files = now.clone().into_iter().chain(before.clone()).collect();
        all.into_keys().filter(|name| now.get(name) != before.get(name)).collect()
    }

    /// What a fresh engine prints in running the files on disk for a moment.
    pub fn play(&self, arguments: &[&str]) -> String {
        let mut godot = self.sandbox.godot().unwrap();
        godot.args(["--headless", "--no-header", "--fixed-fps", "60", "--quit-after", "30"]);
        let output = godot.args(arguments).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned()
    }
}
