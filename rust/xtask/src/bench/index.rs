//! Rows for the index and for edits across scenes, in a generated project.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use godot_mcp_e2e::usage::usage;
use godot_mcp_e2e::{Client, Json, Launch, Sandbox, json};

use super::generated::{FAMILY, FULL, Size, TENTH, path};
use super::row::{Against, Row, sample, timed};
use super::session::{Bench, Side};

pub const ROWS: &[Row] = &[
    Row {
        name: "Cold index of 5,000 scripts and 2,000 scenes",
        unit: "ms",
        against: Against::Other("Godot's first scan"),
        target: 5.0,
        measure: |bench, side| match side {
            Side::Ours => cold(bench, FULL, |_, time| Ok(time)),
            _ => Ok(vec![first_scan(&*project(bench, side, FULL)?)?]),
        },
    },
    Row {
        name: "Cold index, growth",
        unit: "ms",
        against: Against::Other("ten times a tenth of it"),
        target: 0.8,
        measure: |bench, side| match side {
            Side::Ours => cold(bench, FULL, |_, time| Ok(time)),
            _ => cold(bench, TENTH, |_, time| Ok(time * 10.0)),
        },
    },
    Row {
        name: "Server memory with that index",
        unit: "MB",
        against: Against::Other("the limit"),
        target: 1.0,
        measure: |bench, side| match side {
            Side::Ours => cold(bench, FULL, |pid, _| Ok(usage(pid)?.resident_megabytes)),
            _ => Ok(vec![200.0]),
        },
    },
    Row {
        name: "`find_references` in a warm index",
        unit: "ms",
        against: Against::Other("ripgrep"),
        target: 1.0,
        measure: warm,
    },
    Row {
        name: "`cross_scene_update` through the index, 2,000 scenes",
        unit: "ms",
        against: Against::Other("load, change and save in GDScript"),
        target: 10.0,
        measure: update_scenes,
    },
];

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

fn call(client: &Client, tool: &str, args: Json) -> Result<(Json, f64)> {
    timed(|| client.call(tool, args).map_err(|error| anyhow!("{tool} failed: {error}")))
}

fn find(client: &Client) -> Result<f64> {
    let (reply, time) =
        call(client, "find_references", json!({"name": SYMBOL, "path": path(0, "gd")}))?;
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
            call(&client, "cross_scene_update", args)?.1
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
