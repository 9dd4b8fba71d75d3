//! What every change must show: one step, the same bytes back, and the same again in a batch.

use std::collections::{BTreeMap, BTreeSet};

use godot_mcp_protocol::catalog;

use super::{Json, Stage, assert_has, empty_fields, json, roll_back};

impl Stage<'_> {
    /// Makes a change, and checks that it is exactly one named step of the editor's history, that
    /// undo gives back the same saved bytes, that redo gives the changed ones, and that the reply
    /// has nothing empty. A tool's first call in a run is also tried in a batch.
    #[track_caller]
    pub fn edit(&self, tool: &str, args: Json) -> Json {
        let spec = catalog::find(tool).unwrap();
        let before = self.state();
        let is_first = super::round_trips().insert(tool.to_owned());
        let batched = (is_first && spec.batchable).then(|| self.in_batch(tool, &args, &before));

        let reply = self.ok(tool, args);
        let (step, after) = self.undo_step(spec.title, tool, &reply, &before);
        self.gives("redo", json!({}), json!({"redone": [step]}));
        self.assert_state(&after, &format!("redoing {tool}"));
        if let Some(batched) = batched {
            batched.without_ids().assert_files(&after.without_ids(), &format!("batching {tool}"));
        }
        let empty = empty_fields(tool, &reply);
        assert!(empty.is_empty(), "{empty:?} should be left out of {reply}");
        reply
    }

    /// Checks that a call fails with `code`, and changes no saved byte and no history.
    #[track_caller]
    pub fn refused(&self, tool: &str, args: Json, code: &str) -> Json {
        let before = self.state();
        let error = self.err(tool, args.clone(), code);
        self.assert_state(&before, &format!("refusing {tool} {:.300}", args.to_string()));
        error
    }

    /// What the call leaves as a step of a batch, once a failing step has been seen to revert it.
    #[track_caller]
    fn in_batch(&self, tool: &str, args: &Json, before: &State) -> State {
        let call = json!({"tool": tool, "args": args});
        roll_back(&self.client, &self.args(call.clone()));
        self.assert_state(before, &format!("rolling back {tool}"));

        let reply = self.ok("batch", json!({"calls": [call]}));
        self.undo_step("Batch", &format!("{tool} in a batch"), &reply, before).1
    }

    /// Undoes the call that gave `reply`. Gives the name of its step, and what it had left.
    #[track_caller]
    fn undo_step(&self, title: &str, what: &str, reply: &Json, before: &State) -> (String, State) {
        assert_has(reply, json!({"success": true, "engine_errors": null}));
        let (step, after) = (format!("MCP: {title}"), self.state());
        assert!(after.files != before.files, "{what} changed no file");
        let mut steps = [before.steps.clone(), vec![step.clone()]].concat();
        steps.sort();
        assert_eq!(after.steps, steps, "{what} should add one step");
        self.gives("undo", json!({}), json!({"undone": [step]}));
        self.assert_state(before, &format!("undoing {what}"));
        (step, after)
    }

    #[track_caller]
    fn state(&self) -> State {
        let files = self.saved_files();
        let mut steps: Vec<String> =
            serde_json::from_value(self.user("return user.history()")).unwrap();
        steps.sort();
        State { files, steps }
    }

    #[track_caller]
    fn assert_state(&self, expected: &State, after: &str) {
        let actual = self.state();
        actual.assert_files(expected, after);
        assert_eq!(actual.steps, expected.steps, "the history after {after}");
    }
}

/// All that a change may touch.
struct State {
    files: BTreeMap<String, Vec<u8>>,
    /// Sorted, since they come from two histories.
    steps: Vec<String>,
}

impl State {
    #[track_caller]
    fn assert_files(&self, expected: &Self, after: &str) {
        for name in BTreeSet::from_iter(expected.files.keys().chain(self.files.keys())) {
            let [now, then] = [self, expected].map(|state| state.files.get(name));
            let show = |file: Option<&Vec<u8>>| {
                file.map_or("no file".into(), |bytes| String::from_utf8_lossy(bytes).into_owned())
            };
            assert!(
                now == then,
                "After {after}, {name} is\n{}\nand not\n{}",
                show(now),
                show(then)
            );
        }
    }

    /// Without what the engine draws at random. A binary resource holds its ids unseen, so only
    /// its name stays.
    fn without_ids(mut self) -> Self {
        for bytes in self.files.values_mut() {
            if bytes.starts_with(b"RS") {
                bytes.clear();
            } else if let Ok(text) = String::from_utf8(bytes.clone()) {
                let starts = ["uid://", " unique_id=", " id=\"", "Resource(\""];
                *bytes = starts.into_iter().fold(text, without_word_after).into();
            }
        }
        self
    }
}

fn without_word_after(text: String, start: &str) -> String {
    let mut parts = text.split(start);
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_'));
    Vec::from_iter([first].into_iter().chain(rest)).join(start)
}
