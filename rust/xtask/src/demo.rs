//! `cargo xtask demo`: does an assistant's everyday work in a new project, and checks each step.

use std::fs;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use godot_mcp_e2e::{Client, Editor, Json, Launch, Reply, Sandbox, json};

use crate::{build, godot, host};

const PROJECT: &str = "config_version=5

[application]

config/name=\"Godot MCP demo\"

[rendering]

renderer/rendering_method=\"gl_compatibility\"
";
const SCENE: &str = "res://main.tscn";
const SCRIPT: &str = "res://spinner.gd";
const SOURCE: &str = "extends Polygon2D

@export var speed: float = 1.0


func _ready() -> void:
\tprint(\"%s turns at speed %.1f\" % [name, speed])


func _process(delta: float) -> void:
\trotate(speed * delta)
\tposition.x += 120.0 * Input.get_axis(\"ui_left\", \"ui_right\") * delta
";

pub fn run() -> Result<()> {
    let godot = godot::find()?;
    let server = build::debug()?;
    // A new folder each time, since the last one may hold the user's own work by now.
    let project = tempfile::Builder::new().prefix("demo-").tempdir_in(build::target_dir()?)?.keep();
    let sandbox = Sandbox::at(&project)?.with_server(server).with_godot(&godot.executable);
    let sandbox = Arc::new(sandbox);
    sandbox.write("project.godot", PROJECT)?;
    sandbox.setup()?;
    println!("Created a project and installed the addon with `godot-mcp setup`.");

    let has_window = host::has_display();
    let editor =
        if has_window { Launch::on_desktop() } else { Launch::headless() }.start(&sandbox)?;
    let demo = Demo { client: sandbox.client("demo")?, editor };
    let mode = if has_window { "in a window" } else { "headless" };
    println!("Started Godot {} {mode}, and connected over MCP.", godot.version);

    demo.build_scene()?;
    demo.play()?;
    if has_window {
        demo.screenshot()?;
    } else {
        println!("Took no screenshot, as there is no display.");
    }
    demo.undo()?;
    demo.editor.quit()?;

    println!("\nThe project is in {}\nOpen it with:", project.display());
    println!("  \"{}\" --editor --path \"{}\"", godot.executable.display(), project.display());
    Ok(())
}

struct Demo {
    client: Client,
    editor: Editor,
}

impl Demo {
    fn call(&self, tool: &str, args: Json) -> Result<Reply> {
        let reply = self.client.receive(self.client.send(tool, args));
        reply.map_err(|error| anyhow!("{tool} failed: {error}"))
    }

    /// Saves the scene, and gives the file's text.
    fn save(&self) -> Result<String> {
        self.call("save_scene", json!({}))?;
        self.editor.sandbox().read(SCENE)
    }

    fn build_scene(&self) -> Result<()> {
        self.call("create_scene", json!({"name": "Main", "root_type": "Node2D", "path": SCENE}))?;
        self.call("create_script", json!({"script_path": SCRIPT, "content": SOURCE}))?;
        let spinner = json!({
            "script": SCRIPT,
            "speed": 2.5,
            "position": [320, 200],
            "color": "#478cbf",
            "polygon": [[0, -100], [87, 50], [-87, 50]],
        });
        let title = json!({"text": "Built over MCP", "position": [260, 320]});
        for (name, class, properties) in
            [("Spinner", "Polygon2D", spinner), ("Title", "Label", title)]
        {
            let node = json!({
                "parent_path": ".", "node_type": class, "node_name": name, "properties": properties,
            });
            self.call("add_node", node)?;
        }
        let saved = self.save()?;
        for part in [SCRIPT, "speed = 2.5", "(0, -100, 87, 50, -87, 50)", "Built over MCP"] {
            ensure!(saved.contains(part), "The saved scene lacks {part}:\n{saved}");
        }
        println!("Built and saved {SCENE}: a label, and a triangle that {SCRIPT} turns.");
        Ok(())
    }

    fn play(&self) -> Result<()> {
        const GREETING: &str = "Spinner turns at speed 2.5";
        self.call("play_scene", json!({"scene_path": SCENE, "mode": "lockstep"}))?;
        self.editor.wait_for("the game's output", || {
            let log = self.call("get_error_log", json!({"source": "game"}))?.json;
            Ok(log.to_string().contains(GREETING).then_some(()))
        })?;
        println!("Played it in lockstep, and read the game's output: \"{GREETING}\".");

        let step = json!({
            "input": [{"action": "ui_right"}],
            "until": "$Spinner.position.x > 439",
            "watch": ["$Spinner.rotation"],
        });
        let step = self.call("step_game", step)?.json;
        let turned = step["watch"]["$Spinner.rotation"]["value"].as_f64().unwrap_or_default();
        ensure!(step["frames"] == 60 && (turned - 2.5).abs() < 1e-3, "The game went wrong: {step}");
        println!(
            "Held right until the triangle had moved 120 pixels: 60 ticks, in which it turned {turned:.2} radians."
        );
        self.call("stop_scene", json!({}))?;
        Ok(())
    }

    fn screenshot(&self) -> Result<()> {
        let images = self.call("take_screenshot", json!({}))?.images;
        ensure!(images.len() == 1 && images[0].starts_with(b"\x89PNG"), "No PNG came back.");
        let path = self.editor.sandbox().project().with_extension("png");
        fs::write(&path, &images[0])?;
        println!("Took a screenshot of the editor: {}", path.display());
        Ok(())
    }

    fn undo(&self) -> Result<()> {
        let before = self.editor.sandbox().read(SCENE)?;
        self.call("delete_node", json!({"node_path": "Spinner"}))?;
        ensure!(!self.save()?.contains("Spinner"), "The deleted node was saved.");
        self.call("undo", json!({}))?;
        let after = self.save()?;
        ensure!(after == before, "Undo left the scene changed, from\n{before}\nto\n{after}");
        println!("Deleted the triangle and undid that. The scene saves to the same bytes again.");
        Ok(())
    }
}
