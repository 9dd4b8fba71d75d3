//! Reads calls from Markdown, and makes them as a client that sees only the lean profile.
//!
//! A `calls` block holds `tool {arguments}`, each perhaps followed by `-> {part of the reply}`.
//! A `batch` block is the same, sent as one call. A `gdscript` block is a file, which its first
//! line names.

use anyhow::{Context, Result, bail, ensure};
use godot_mcp_e2e::{Client, Sandbox};

use super::{Json, assert_has, column, json};

pub struct Step {
    pub tool: String,
    pub args: Json,
    /// A part that the reply must have.
    pub shown: Json,
}

pub fn steps_of(markdown: &str) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for block in markdown.replace('\r', "").split("```").skip(1).step_by(2) {
        match block.split_once('\n').context("A block has no lines")? {
            ("calls", lines) => steps.extend(calls_in(lines)?),
            ("batch", lines) => steps.push(batch_of(calls_in(lines)?)),
            ("gdscript", code) => steps.push(script_of(code)?),
            (other, _) => bail!("Nothing checks a block of '{other}'."),
        }
    }
    Ok(steps)
}

fn calls_in(lines: &str) -> Result<Vec<Step>> {
    let mut steps: Vec<Step> = Vec::new();
    // An indented line goes on from the one above.
    for line in lines.replace("\n ", " ").lines() {
        let (tool, json) = line.split_once(' ').context(line.to_owned())?;
        let json: Json = json.parse().context(line.to_owned())?;
        match steps.last_mut().filter(|_| tool == "->") {
            Some(step) => step.shown = json,
            None => steps.push(Step { tool: tool.into(), args: json, shown: json!({}) }),
        }
    }
    Ok(steps)
}

fn batch_of(steps: Vec<Step>) -> Step {
    let parts = |step: Step| (json!({"tool": step.tool, "args": step.args}), step.shown);
    let (calls, results): (Vec<Json>, Vec<Json>) = steps.into_iter().map(parts).unzip();
    Step { tool: "batch".into(), args: json!({"calls": calls}), shown: json!({"results": results}) }
}

fn script_of(code: &str) -> Result<Step> {
    let path = code.lines().next().and_then(|line| line.strip_prefix("# "));
    let args = json!({"script_path": path.context("Name the file")?, "content": code});
    Ok(Step { tool: "create_script".into(), args, shown: json!({"valid": true}) })
}

/// Bytes are those of the arguments and of the replies, as JSON.
#[derive(Debug, Default)]
pub struct Cost {
    pub calls: usize,
    pub bytes_sent: usize,
    pub bytes_received: usize,
}

pub struct LeanClient {
    client: Client,
    listed: Json,
    pub cost: Cost,
}

impl LeanClient {
    pub fn start(sandbox: &Sandbox) -> Result<Self> {
        let client = sandbox.client_with("reader", "GODOT_MCP_PROFILE", "lean")?;
        let listed = column(&client.request("tools/list", json!({}))?["tools"], "name");
        Ok(Self { client, listed, cost: Cost::default() })
    }

    /// Gives the reply, which must have what the step shows, and no other error or warning.
    pub fn follow(&mut self, Step { tool, args, shown }: &Step) -> Result<Json> {
        let is_listed = self.listed.as_array().is_some_and(|names| names.contains(&json!(tool)));
        let (name, sent) = match is_listed {
            true => (tool.as_str(), args.clone()),
            false => ("call_tool", json!({"tool": tool, "args": args})),
        };
        self.cost.calls += 1;
        self.cost.bytes_sent += sent.to_string().len();
        let reply = self.client.call(name, sent).unwrap_or_else(|error| json!({"error": error}));
        self.cost.bytes_received += reply.to_string().len();
        let batched = reply["results"].as_array().filter(|_| tool == "batch").into_iter().flatten();
        let batched = batched.enumerate().map(|(at, result)| (result, &shown["results"][at]));
        let is_faulty = batched.chain([(&reply, shown)]).any(has_unforeseen_fault);
        ensure!(!is_faulty, "{tool} {:.400} gave {reply}", args.to_string());
        assert_has(&reply, shown.clone());
        Ok(reply)
    }
}

fn has_unforeseen_fault((reply, shown): (&Json, &Json)) -> bool {
    let faults = ["error", "errors", "engine_errors", "diagnostics", "warning", "warnings"];
    faults.into_iter().any(|fault| {
        reply.get(fault).is_some_and(|found| *found != 0) && shown.get(fault).is_none()
    })
}
