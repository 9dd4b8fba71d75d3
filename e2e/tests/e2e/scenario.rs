//! A whole 2D game, from an empty folder to a build, through the lean profile and within a budget.
//!
//! The calls are in `fixtures/scenario/calls.md`. To keep the game, name an empty folder in
//! `E2E_KEEP_GAME`.

use std::fs;
use std::path::{self, Path};

use anyhow::{Result, ensure};
use godot_mcp_e2e::Sandbox;

use crate::support::*;

tests! {
    bare: a_game_is_built_played_and_exported;
}

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/scenario");

const BUDGET: Cost = Cost { calls: 45, bytes_sent: 56_000, bytes_received: 56_000 };

/// What `autoplay.gd` prints: the heading and the count, then a value each from the theme, the
/// shader and the layout.
const WON: &str = "You win! 10 / 10 ffe6a3 0.125 1132";

fn a_game_is_built_played_and_exported() -> Result<()> {
    let sandbox = std::env::var_os("E2E_KEEP_GAME").map_or_else(Sandbox::new, Sandbox::at)?;
    let _sweeper = Sweeper(&sandbox);
    let mut client = LeanClient::start(&sandbox)?;
    let (mut launched, mut exported) = (Json::Null, Json::Null);
    for mut step in steps_of(&fs::read_to_string(Path::new(FIXTURE).join("calls.md"))?)? {
        fill_in(&mut step.args)?;
        assert_lacks(format!("{} {}", step.tool, step.args), "execute_script");
        let reply = client.follow(&step)?;
        assert_has(&reply, json!({"error": null}));
        match step.tool.as_str() {
            "launch_editor" if launched.is_null() => launched = reply,
            "export_project" => exported = reply,
            _ => {}
        }
    }
    assert_ended_cleanly(&launched);
    assert_holds(run_build(&sandbox, &exported), WON);
    export_with_the_plugin_off(&sandbox, &exported)?;
    assert_holds(run_build(&sandbox, &exported), WON);

    let cost = client.cost;
    println!("The game took {cost:?}");
    let is_within = cost.calls <= BUDGET.calls
        && cost.bytes_sent <= BUDGET.bytes_sent
        && cost.bytes_received <= BUDGET.bytes_received;
    ensure!(is_within, "The budget is {BUDGET:?}.");
    Ok(())
}

/// Puts in the files and values that the calls only name.
fn fill_in(args: &mut Json) -> Result<()> {
    let file = |name: &str| path::absolute(Path::new(FIXTURE).join(name));
    match args {
        Json::Array(items) => items.iter_mut().try_for_each(fill_in)?,
        Json::Object(fields) => fields.values_mut().try_for_each(fill_in)?,
        Json::String(text) if text == "$preset" => *args = native_preset(),
        Json::String(text) if text == "$tiles" => *args = json!(file("art/tiles.svg")?),
        Json::String(text) if text.starts_with('@') => {
            *text = fs::read_to_string(file(&text[1..])?)?.replace('\r', "");
        }
        _ => {}
    }
    Ok(())
}

/// Replaces the build by one from Godot's own command line. It is a debug build too, since
/// Godot 4.6.3's release template can log errors of its own for any container that is freed.
fn export_with_the_plugin_off(sandbox: &Sandbox, exported: &Json) -> Result<()> {
    let output = Path::new(exported["output_path"].as_str().unwrap());
    fs::remove_dir_all(output.parent().unwrap())?;
    fs::create_dir(output.parent().unwrap())?;
    let settings = sandbox.read("project.godot")?;
    let is_kept = |line: &&str| !line.starts_with("enabled=");
    let disabled: String = settings.split_inclusive('\n').filter(is_kept).collect();
    assert_lacks(&disabled, "godot_mcp");
    sandbox.write("project.godot", disabled)?;
    let ended =
        sandbox.godot()?.args(["--headless", "--export-debug", "Game"]).arg(output).output()?;
    ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    sandbox.write("project.godot", settings)
}
