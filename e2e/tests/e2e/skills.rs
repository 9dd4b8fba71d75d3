//! Follows each built-in skill to the letter, in a new project and with the lean profile.
//!
//! A `calls` block holds `tool {arguments}`, each perhaps followed by `-> {part of the reply}`.
//! A `gdscript` block is a file, which its first line names.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use godot_mcp_e2e::{Client, Sandbox};
use libtest_mimic::Trial;

use crate::support::*;

const SKILLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/skills");

pub fn tests() -> Vec<Trial> {
    let folders = fs::read_dir(SKILLS).unwrap().map(|entry| entry.unwrap().path());
    let trial = |folder: std::path::PathBuf| {
        let name = format!("skills::{}", folder.file_name().unwrap().display());
        Trial::test(name, move || follow(&folder).map_err(|why| format!("{why:#}").into()))
    };
    folders.map(trial).collect()
}

struct Step {
    tool: String,
    args: Json,
    shown: Option<Json>,
}

fn steps_of(skill: &str) -> Result<Vec<Step>> {
    let mut steps: Vec<Step> = Vec::new();
    for block in skill.split("```").skip(1).step_by(2) {
        match block.split_once('\n').context("A block has no lines")? {
            ("gdscript", code) => {
                let path = code.lines().next().and_then(|line| line.strip_prefix("# "));
                let args = json!({"script_path": path.context("Name the file")?, "content": code});
                let shown = Some(json!({"valid": true}));
                steps.push(Step { tool: "create_script".into(), args, shown });
            }
            // An indented line goes on from the one above.
            ("calls", lines) => {
                for line in lines.replace("\n ", " ").lines() {
                    let (tool, json) = line.split_once(' ').context(line.to_owned())?;
                    let json: Json = json.parse().context(line.to_owned())?;
                    match steps.last_mut().filter(|_| tool == "->") {
                        Some(step) => step.shown = Some(json),
                        None => steps.push(Step { tool: tool.into(), args: json, shown: None }),
                    }
                }
            }
            (other, _) => bail!("Nothing checks a block of '{other}'."),
        }
    }
    Ok(steps)
}

fn follow(folder: &Path) -> Result<()> {
    let steps = steps_of(&fs::read_to_string(folder.join("SKILL.md"))?.replace('\r', ""))?;
    let checks = |step: &Step| step.shown.is_some() && step.tool != "create_script";
    ensure!(steps.iter().any(checks), "No `->` line shows that its calls have an effect.");

    let sandbox =
        Arc::new(Sandbox::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/blank"))?);
    sandbox.setup()?;
    let needs_window = steps.iter().any(|step| step.tool == "take_screenshot");
    let launch = if needs_window { Launch::windowed() } else { Launch::headless() };
    let editor = launch.with_user().start(&sandbox)?;
    let mut server = sandbox.server();
    server.env("GODOT_MCP_PROFILE", "lean");
    let client = Client::start(server, "reader")?;
    let listed = column(&client.request("tools/list", json!({}))?["tools"], "name");
    for Step { tool, args, shown } in steps {
        let reply = if listed.as_array().is_some_and(|names| names.contains(&json!(tool))) {
            client.call(&tool, args.clone())
        } else {
            client.call("call_tool", json!({"tool": tool, "args": args}))
        };
        let reply = reply.unwrap_or_else(|error| json!({"error": error}));
        let shown = shown.unwrap_or(json!({}));
        let is_unforeseen = |fault: &str| {
            reply.get(fault).is_some_and(|found| *found != 0) && shown.get(fault).is_none()
        };
        let faults = ["error", "errors", "engine_errors", "diagnostics", "warning", "warnings"];
        ensure!(!faults.into_iter().any(is_unforeseen), "{tool} {args} gave {reply}");
        assert_has(&reply, shown);
    }
    editor.quit()
}
