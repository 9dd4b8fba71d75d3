//! Rows for the index and for edits across scenes, in a generated project.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use godot_mcp_e2e::usage::usage;
use godot_mcp_e2e::{Client, Json, Launch, Sandbox, json};

use super::generated::{FAMILY, FULL, Size, TENTH, path};
use super::row::{beside, sample, timed, timed_call};
use super::scenes::LARGE;
use super::session::{Bench, Focus, SCENE, Side, await_rest};
use super::table::{Row, Table};

pub fn rows(bench: &Bench, table: &mut Table) {
    let cold_time = || cold(bench, FULL, |_, time| Ok(time));
    table.add(Row::new("Cold index of 7,000 files", "Godot's first scan", 5.0), || {
        Ok([cold_time()?, vec![first_scan(&*project(bench, Side::PluginOff, FULL)?)?]])
    });
    table.add(Row::new("Cold index, growth", "Ten times a tenth", 0.8), || {
        Ok([cold_time()?, cold(bench, TENTH, |_, time| Ok(time * 10.0))?])
    });
    table.add(Row::new("Server memory with that index", "The limit", 1.0).unit("MB"), || {
        Ok([cold(bench, FULL, |pid, _| Ok(usage(pid)?.resident_megabytes))?, vec![200.0]])
    });
    table.add(Row::new("`find_references` in a warm index", "ripgrep", 1.0), || {
        beside(Side::PluginOff, |side| warm(bench, side))
    });
    table.add(Row::new("`cross_scene_update` of 2,000 scenes", "Editor script", 10.0), || {
        beside(Side::PluginOff, |side| update_scenes(bench, side))
    });
    for (name, scene, target) in [
        ("Longest editor frame in a cold index", path(0, "tscn"), Some(1.0)),
        ("Longest editor frame with 5,001 unsaved nodes", SCENE.to_owned(), None),
    ] {
        table.add(Row::new(name, "A frame at 60 Hz", target), || {
            Ok([longest_frames(bench, &scene)?, vec![1000.0 / 60.0]])
        });
    }
}

/// The function of the first family: an override in each script, and a connection in each scene.
const SYMBOL: &str = "wound_0";
const USES: u32 = FAMILY * 2;

fn project(bench: &Bench, side: Side, size: Size) -> Result<Arc<Sandbox>> {
    let sandbox = bench.sandbox(side)?;
    size.write(&sandbox)?;
    // The index does not trust the stamp of a file that was written a moment ago.
    std::thread::sleep(Duration::from_secs(3));
    Ok(sandbox)
}

fn find(client: &Client) -> Result<f64> {
    let (reply, time) =
        timed_call(client, "find_references", json!({"name": SYMBOL, "path": path(0, "gd")}))?;
    ensure!(reply["count"] == USES, "{} uses were found.", reply["count"]);
    Ok(time)
}

/// `read` gets a new server's process, and the time of its first query.
fn cold(bench: &Bench, size: Size, read: fn(u32, f64) -> Result<f64>) -> Result<Vec<f64>> {
    let sandbox = project(bench, Side::Ours, size)?;
    sample(3, |_| {
        let client = sandbox.client("bench")?;
        read(client.pid(), find(&client)?)
    })
}

fn first_scan(sandbox: &Sandbox) -> Result<f64> {
    let (output, time) =
        timed(|| Ok(sandbox.godot()?.args(["--headless", "--import"]).output()?))?;
    ensure!(
        output.status.success() && sandbox.path(&path(0, "gd.uid")).exists(),
        "Godot did not scan."
    );
    Ok(time)
}

fn warm(bench: &Bench, side: Side) -> Result<Vec<f64>> {
    let sandbox = project(bench, Side::Ours, FULL)?;
    let client = sandbox.client("bench")?;
    sample(20, |_| {
        if side == Side::Ours {
            return find(&client);
        }
        let mut ripgrep = sandbox.command("rg");
        ripgrep.args(["--word-regexp", SYMBOL, "."]);
        let (output, time) = timed(|| ripgrep.output().context("Install ripgrep"))?;
        let lines = String::from_utf8_lossy(&output.stdout).lines().count();
        ensure!(lines == USES as usize, "ripgrep found {lines} lines.");
        Ok(time)
    })
}

const BY_SCRIPT: &str = "\
for path: String in paths:
\tvar scene: PackedScene = load(path)
\tvar root := scene.instantiate(PackedScene.GEN_EDIT_STATE_MAIN)
\tfor timer: Timer in root.find_children(\"*\", \"Timer\"):
\t\ttimer.wait_time = seconds
\tscene.pack(root)
\tResourceSaver.save(scene, path)
\troot.free()";

fn update_scenes(bench: &Bench, side: Side) -> Result<Vec<f64>> {
    let sandbox = project(bench, Side::Ours, FULL)?;
    first_scan(&sandbox)?;
    let editor = Launch::headless().with_user().start(&sandbox)?;
    let client = sandbox.client("bench")?;
    let paths = Json::from_iter((0..FULL.scenes).map(|number| path(number, "tscn")));
    sample(if side == Side::Ours { 3 } else { 1 }, |number| {
        let seconds = f64::from(number) + 1.5;
        let time = if side == Side::Ours {
            let args = json!({"node_type": "Timer", "property": "wait_time", "value": seconds});
            timed_call(&client, "cross_scene_update", args)?.1
        } else {
            timed(|| {
                editor.user(&format!("var paths := {paths}\nvar seconds := {seconds}\n{BY_SCRIPT}"))
            })?
            .1
        };
        let last = sandbox.read(&path(FULL.scenes - 1, "tscn"))?;
        ensure!(last.contains(&format!("wait_time = {seconds}")), "The last scene did not change.");
        Ok(time)
    })
}

/// Keeps the longest time between two frames' starts, in the plugin's metadata.
const TIME_FRAMES: &str = "\
var times := [Time.get_ticks_usec(), 0]
user.set_meta('times', times)
var timer := GDScript.new()
timer.source_code = '@tool\\nextends Node\\nvar times\\nfunc _process(_delta):\\n\\tvar now := Time.get_ticks_usec()\\n\\ttimes[1] = maxi(times[1], now - times[0])\\n\\ttimes[0] = now'
timer.reload()
var node: Node = timer.new()
node.times = times
user.add_child(node)
await user.frames()
times[1] = 0";

/// Each sample is a new focused editor's longest frame while it builds its index and answers,
/// just after an edit to `scene`.
fn longest_frames(bench: &Bench, scene: &str) -> Result<Vec<f64>> {
    let sandbox = project(bench, Side::Ours, FULL)?;
    sandbox.write(SCENE, LARGE.text())?;
    first_scan(&sandbox)?;
    let launch = Launch::headless().frame_sleep(Focus::Focused.frame().as_micros().try_into()?);
    let longest = |_| {
        let editor = launch.clone().with_user().start(&sandbox)?;
        let client = sandbox.client("bench")?;
        timed_call(&client, "open_scene", json!({"scene_path": scene}))?;
        await_rest(&editor)?;
        editor.user(TIME_FRAMES)?;
        timed_call(&client, "add_node", json!({"parent_path": ".", "node_type": "Timer"}))?;
        (0..5).try_for_each(|_| find(&client).map(drop))?;
        editor.user("return user.get_meta('times')[1] / 1000.0")?.as_f64().context("No time")
    };
    (0..3).map(longest).collect()
}
