//! One test's place in an editor: its own client, its own folder, and a fresh scene.

use std::collections::BTreeMap;

use godot_mcp_e2e::{Client, Editor};
use walkdir::WalkDir;

use super::{Json, assert_has, json};

/// In all that goes through a stage, either way, `~/` stands for the test's own `res://` folder.
/// The scene is `~/main.tscn`, whose root is a `Node2D` named `Main`.
pub struct Stage<'a> {
    pub editor: &'a Editor,
    pub client: Client,
    folder: String,
}

impl<'a> Stage<'a> {
    pub fn new(editor: &'a Editor, test: &str) -> Self {
        let client = editor.sandbox().client("tester").unwrap();
        let stage = Self { editor, client, folder: format!("res://{}/", test.replace("::", "/")) };
        stage.scene("Main", "~/main.tscn");
        stage
    }

    /// A second client in the same folder.
    pub fn another(&self, name: &str) -> Self {
        let client = self.editor.sandbox().client(name).unwrap();
        Self { editor: self.editor, client, folder: self.folder.clone() }
    }

    pub fn expand(&self, text: &str) -> String {
        text.replace("~/", &self.folder)
    }

    /// For calls made straight on the client.
    pub fn args(&self, args: Json) -> Json {
        self.expand(&args.to_string()).parse().unwrap()
    }

    fn shorten(&self, reply: Json) -> Json {
        reply.to_string().replace(&self.folder, "~/").parse().unwrap()
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, args: Json) -> Json {
        self.shorten(self.client.ok(tool, self.args(args)))
    }

    #[track_caller]
    pub fn err(&self, tool: &str, args: Json, code: &str) -> Json {
        self.shorten(self.client.err(tool, self.args(args), code))
    }

    #[track_caller]
    pub fn gives(&self, tool: &str, args: Json, expected: Json) {
        assert_has(&self.ok(tool, args), expected);
    }

    /// See [`Client::status`].
    #[track_caller]
    pub fn status(&self) -> Json {
        self.shorten(self.client.status())
    }

    /// Sends every call before reading any reply. All must succeed.
    pub fn pipeline(&self, calls: impl Iterator<Item = (&'static str, Json)>) {
        let sent: Vec<_> =
            calls.map(|(tool, args)| self.client.send(tool, self.args(args))).collect();
        sent.into_iter().for_each(|call| drop(self.client.receive(call).unwrap()));
    }

    /// See [`Editor::user`].
    #[track_caller]
    pub fn user(&self, statements: &str) -> Json {
        self.shorten(self.editor.user(&self.expand(statements)).unwrap())
    }

    /// Creates and opens a scene with a `Node2D` root.
    #[track_caller]
    pub fn scene(&self, name: &str, path: &str) {
        self.ok("create_scene", json!({"name": name, "root_type": "Node2D", "path": path}));
    }

    #[track_caller]
    pub fn open(&self, path: &str) {
        self.ok("open_scene", json!({"scene_path": path}));
    }

    /// Adds a node, which `path` names.
    #[track_caller]
    pub fn add(&self, path: &str, node_type: &str) {
        let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
        self.ok(
            "add_node",
            json!({"parent_path": parent, "node_type": node_type, "node_name": name}),
        );
    }

    /// Adds a node that is named after its class.
    #[track_caller]
    pub fn add_with(&self, parent: &str, node_type: &str, properties: Json) {
        self.ok(
            "add_node",
            json!({"parent_path": parent, "node_type": node_type, "properties": properties}),
        );
    }

    #[track_caller]
    pub fn set(&self, node: &str, property: &str, value: Json) -> Json {
        self.ok(
            "set_node_property",
            json!({"node_path": node, "property": property, "value": value}),
        )
    }

    #[track_caller]
    pub fn get(&self, node: &str, property: &str) -> Json {
        let reply = self.ok("get_node_properties", json!({"node_path": node, "names": [property]}));
        super::entry(&reply["properties"], "name", property)["value"].clone()
    }

    /// The names of a node's children.
    #[track_caller]
    pub fn children(&self, node: &str) -> Json {
        super::column(&self.ok("get_node_children", json!({"node_path": node}))["children"], "name")
    }

    /// Writes a file through the product.
    #[track_caller]
    pub fn file(&self, path: &str, content: &str) {
        self.ok("write_file", json!({"path": path, "content": content, "overwrite": true}));
    }

    /// Writes a script and attaches it.
    #[track_caller]
    pub fn script(&self, node: &str, path: &str, content: &str) {
        self.ok("create_script", json!({"script_path": path, "content": content}));
        self.ok("attach_script", json!({"node_path": node, "script_path": path}));
    }

    /// Writes a file as a text editor would.
    pub fn write_outside(&self, path: &str, content: &str) {
        self.editor.sandbox().write(&self.expand(path), self.expand(content)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        self.editor.sandbox().read(&self.expand(path)).unwrap().replace(&self.folder, "~/")
    }

    pub fn exists(&self, path: &str) -> bool {
        self.editor.sandbox().path(&self.expand(path)).exists()
    }

    /// Saves the main scene, and gives its text without the nodes' random ids.
    #[track_caller]
    pub fn saved(&self) -> String {
        self.ok("save_scene", json!({"scene": "~/main.tscn"}));
        let text = self.read("~/main.tscn");
        let parts = text.split(" unique_id=");
        parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
    }

    /// Saves the main scene and loads it afresh.
    #[track_caller]
    pub fn reopen(&self) {
        self.ok("close_scene", json!({"scene_path": "~/main.tscn", "save": true}));
        self.open("~/main.tscn");
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        self.editor.wait_for(what, || Ok(holds().then_some(()))).unwrap();
    }

    /// Waits for a line of the log that holds `part`, and gives that log.
    #[track_caller]
    pub fn logged(&self, part: &str) -> Json {
        let find = || {
            let log = self.ok("get_error_log", json!({}));
            Ok(log["lines"].to_string().contains(part).then_some(log))
        };
        self.editor.wait_for(&format!("{part:?} in the log"), find).unwrap()
    }

    /// Saves the main scene, and gives the bytes of the settings and of all in the test's folder.
    #[track_caller]
    pub fn saved_files(&self) -> BTreeMap<String, Vec<u8>> {
        self.saved();
        let sandbox = self.editor.sandbox();
        let walk = WalkDir::new(sandbox.path(&self.folder)).into_iter().map(Result::unwrap);
        let files = walk.map(|entry| entry.into_path());
        let settings = ["project.godot", "export_presets.cfg"].map(|name| sandbox.path(name));
        let files = files.chain(settings).filter(|path| path.is_file()).map(|path| {
            let name = path.strip_prefix(sandbox.project()).unwrap().display().to_string();
            (name, std::fs::read(path).unwrap())
        });
        files.collect()
    }
}
