//! Kills the editor, the game or the server in the middle of writes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use godot_mcp_e2e::{Client, Editor, Sandbox, process};
use godot_mcp_project::config::Config;

use super::size;
use crate::support::*;

const NODES: usize = 200;
const LENGTH: usize = 300_000;

pub fn kills_damage_nothing(sandbox: &Arc<Sandbox>) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut editor = Launch::headless().start(sandbox)?;
    let mut client = sandbox.client("tester")?;
    client.ok("create_scene", json!({"name": "Main", "root_type": "Node2D"}));
    let children = vec![json!({"node_type": "Node2D"}); NODES - 2];
    client.ok("add_node", json!({"parent_path": ".", "node_type": "Node2D", "children": children}));
    for (tool, args) in writes(0) {
        client.ok(tool, args);
    }

    let kills = size(3, 200);
    for kill in 0..kills {
        let game = client.ok("play_scene", json!({"scene_path": "res://Main.tscn"}))["game_pid"]
            .as_u64()
            .unwrap() as u32;
        let sent: Vec<_> =
            (0..12).flat_map(writes).map(|(tool, args)| client.send(tool, args)).collect();
        std::thread::sleep(Duration::from_micros(random.u64(..300_000)));
        let victim = [editor.pid(), game, client.pid()][kill % 3];
        process::kill(victim);
        if victim == client.pid() {
            client = sandbox.client("tester")?;
        } else {
            let lost = sent.into_iter().filter_map(|call| client.receive(call).err());
            let expected = |error: &Json| {
                victim == editor.pid()
                    && ["disconnected", "no_editor"].contains(&error["code"].as_str().unwrap())
            };
            lost.into_iter().try_for_each(|error| {
                expected(&error).then_some(()).ok_or_else(|| anyhow::anyhow!("{error}"))
            })?;
        }
        if victim == editor.pid() {
            process::wait_for(
                "the game to end",
                || Ok((!process::is_running(game)).then_some(())),
            )?;
            editor.crash()?;
            editor = Launch::headless().start(sandbox)?;
        }
        check(sandbox, &editor, &client)?;
    }
    println!("{kills} kills left every file whole and no orphan.");
    editor.quit()
}

fn writes(round: usize) -> [(&'static str, Json); 4] {
    let (scene, content) = ("res://Main.tscn", (round % 10).to_string().repeat(LENGTH));
    [
        (
            "set_node_property",
            json!({"scene": scene, "node_path": ".", "property": "z_index", "value": round}),
        ),
        ("save_scene", json!({"scene": scene})),
        ("write_file", json!({"path": "res://big.txt", "content": content, "overwrite": true})),
        ("set_project_setting", json!({"setting_path": "soak/round", "value": round})),
    ]
}

fn check(sandbox: &Sandbox, editor: &Editor, client: &Client) -> Result<()> {
    let info = editor.wait_for("the client to work again", || {
        Ok(client.call("get_scene_info", json!({"scene_path": "res://Main.tscn"})).ok())
    })?;
    ensure!(
        info["node_count"] == NODES
            && sandbox.read("Main.tscn")?.matches("[node ").count() == NODES,
        "{info}"
    );
    let big = sandbox.read("big.txt")?;
    ensure!(big == big[..1].repeat(LENGTH), "big.txt is torn");
    let settings = sandbox.read("project.godot")?;
    ensure!(Config::parse(&settings)?.get("soak", "round").is_some(), "{settings}");
    Ok(())
}
