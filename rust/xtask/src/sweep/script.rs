//! Reads the calls to make. Each script leaves the project as it found it.
//!
//! | Line | Meaning |
//! | --- | --- |
//! | `tool {arguments}` | A row. Words in brackets after the tool's name tell its rows apart |
//! | `prepare tool {arguments}` | A call that is made once, untimed |
//! | `  before tool {arguments}` | Made ahead of each call of the row above, untimed |
//! | `  after tool {arguments}` | Made behind each. With none, a call that edits is undone |
//! | `  gives {fields}` | What the reply must have |
//! | `  mcp-only reason` | Why the command line cannot make this call |
//!
//! An argument `"@/name"` stands for a fact of the project, and `"@/before/field"` for a part of
//! the reply to the last `before`.

use anyhow::{Context, Result, bail};
use godot_mcp_protocol::catalog::{self, Effect, Spec};
use godot_mcp_protocol::{Json, Object};

/// Each with whether it needs a window.
const SCRIPTS: [(&str, bool); 6] = [
    (include_str!("calls/scene.txt"), false),
    (include_str!("calls/authoring.txt"), false),
    (include_str!("calls/files.txt"), false),
    (include_str!("calls/game.txt"), false),
    (include_str!("calls/project.txt"), false),
    (include_str!("calls/window.txt"), true),
];

pub struct Script {
    pub needs_window: bool,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub name: String,
    pub is_timed: bool,
    pub call: Call,
    pub before: Vec<Call>,
    pub after: Vec<Call>,
    pub gives: Object,
    pub mcp_only: Option<&'static str>,
}

pub struct Call {
    pub spec: &'static Spec,
    pub args: Object,
}

pub fn all() -> Result<Vec<Script>> {
    let read = |(text, needs_window)| Ok(Script { needs_window, steps: parse(text)? });
    SCRIPTS.into_iter().map(read).collect()
}

impl Script {
    /// Drops the rows that `filter` does not name, and says whether any is left.
    pub fn narrow(&mut self, filter: &str) -> bool {
        let is_named = |step: &Step| filter.split('|').any(|part| step.name.contains(part));
        self.steps.retain(|step| !step.is_timed || is_named(step));
        self.steps.iter().any(|step| step.is_timed)
    }
}

impl Call {
    pub fn parse(line: &str) -> Result<Self> {
        let (name, args) = split(line);
        let tool = name.split(' ').next().unwrap_or_default();
        Ok(Self { spec: catalog::find(tool)?, args: serde_json::from_str(args)? })
    }

    pub fn only_reads(&self) -> bool {
        self.spec.only_reads(&self.args)
    }

    /// The arguments, with `facts` in place of the pointers to them.
    pub fn args_with(&self, facts: &Json) -> Result<Json> {
        filled(&Json::Object(self.args.clone()), facts)
    }
}

fn filled(value: &Json, facts: &Json) -> Result<Json> {
    match value {
        Json::Object(fields) => {
            fields.iter().map(|(name, value)| Ok((name, filled(value, facts)?))).collect()
        }
        Json::String(text) if text.starts_with("@/") => {
            facts.pointer(&text[1..]).cloned().with_context(|| format!("There is no {text} here."))
        }
        _ => Ok(value.clone()),
    }
}

/// A row's name and its arguments.
fn split(line: &str) -> (&str, &str) {
    line.find(" {").map_or((line, "{}"), |at| line.split_at(at))
}

fn parse(text: &'static str) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        add(&mut steps, line).with_context(|| format!("Cannot read `{line}`"))?;
    }
    for step in steps.iter_mut().filter(|step| step.after.is_empty() && !step.call.only_reads()) {
        if matches!(step.call.spec.effect, Effect::Edits | Effect::Destroys) {
            step.after.push(Call::parse("undo")?);
        }
    }
    Ok(steps)
}

fn add(steps: &mut Vec<Step>, line: &'static str) -> Result<()> {
    let Some(detail) = line.strip_prefix("  ") else {
        let untimed = line.strip_prefix("prepare ");
        let line = untimed.unwrap_or(line);
        let (name, call) = (split(line).0.to_owned(), Call::parse(line)?);
        let (before, after, gives, mcp_only) = Default::default();
        let is_timed = untimed.is_none();
        steps.push(Step { name, is_timed, call, before, after, gives, mcp_only });
        return Ok(());
    };
    let step = steps.last_mut().filter(|step| step.is_timed).context("It follows no row")?;
    match detail.split_once(' ') {
        Some(("before", call)) => step.before.push(Call::parse(call)?),
        Some(("after", call)) => step.after.push(Call::parse(call)?),
        Some(("gives", fields)) => step.gives = serde_json::from_str(fields)?,
        Some(("mcp-only", reason)) => step.mcp_only = Some(reason),
        _ => bail!("It should start with before, after, gives or mcp-only"),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use godot_mcp_protocol::json;

    use super::*;

    #[test]
    fn every_tool_has_a_row_and_every_row_its_own_name() {
        let steps = all().unwrap().into_iter().flat_map(|script| script.steps);
        let (mut names, mut tools) = (HashSet::new(), HashSet::new());
        for step in steps.filter(|step| step.is_timed) {
            assert!(names.insert(step.name.clone()), "Two rows are named {}.", step.name);
            tools.insert(step.call.spec.name);
        }
        let missing = Vec::from_iter(catalog::all().map(|s| s.name).filter(|n| !tools.contains(n)));
        assert!(missing.is_empty(), "Add a call to rust/xtask/src/sweep/calls for {missing:?}.");
    }

    #[test]
    fn an_edit_is_undone_unless_something_else_follows_it() {
        let steps = parse("add_mesh\nadd_mesh (b) {}\n  after redo\nget_status").unwrap();
        let after = |step: &Step| Vec::from_iter(step.after.iter().map(|call| call.spec.name));
        assert_eq!(Vec::from_iter(steps.iter().map(after)), [vec!["undo"], vec!["redo"], vec![]]);
    }

    #[test]
    fn pointers_are_replaced_by_facts() {
        let call = Call::parse(r#"read_more {"a": {"b": "@/before/id"}, "c": "@tool"}"#).unwrap();
        let args = call.args_with(&json!({"before": {"id": 3}})).unwrap();
        assert_eq!(args, json!({"a": {"b": 3}, "c": "@tool"}));
        assert!(call.args_with(&json!({})).is_err());
    }
}
