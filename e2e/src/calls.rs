//! The calls that succeeded in a run, from which the tool reference takes its examples.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, ensure};

use crate::{Json, json};

const FORMAT: u64 = 1;

/// Bytes of JSON. Longer arguments make no example, and would only fill the memory.
const LONGEST: usize = 600;

static SUCCEEDED: Mutex<BTreeMap<String, BTreeSet<String>>> = Mutex::new(BTreeMap::new());

/// The folders of the tests that send random and absurd arguments, which make no examples.
const FUZZED: [&str; 2] = ["res://soak/", "res://shuffle/"];

/// Notes the successes of one client.
#[derive(Default)]
pub(crate) struct Recorder {
    is_fuzzing: Cell<bool>,
}

impl Recorder {
    pub fn note(&self, tool: String, args: String) {
        if let Some(Ok(call)) = (tool == "call_tool").then(|| args.parse::<Json>())
            && let (Some(inner), Some(args)) = (call["tool"].as_str(), call.get("args"))
        {
            self.note(inner.to_owned(), args.to_string());
        }
        // A test's first call makes a scene in its folder.
        if FUZZED.iter().any(|folder| args.contains(folder)) {
            self.is_fuzzing.set(true);
        }
        let is_kept = args.len() <= LONGEST && !self.is_fuzzing.get();
        let mut succeeded = SUCCEEDED.lock().expect("never poisoned");
        succeeded.entry(tool).or_default().extend(is_kept.then_some(args));
    }
}

pub struct Calls {
    /// The arguments that each tool succeeded with.
    pub by_tool: BTreeMap<String, Vec<Json>>,
    /// Whether every test ran and passed, so that a call which is absent is made by none.
    pub is_complete: bool,
}

impl Calls {
    /// Those of every client of this process. Each test's own folder is written as `res://`.
    pub fn so_far(test_folders: &[String], is_complete: bool) -> Self {
        let plain = |args: &String| {
            let folder = test_folders.iter().find(|folder| args.contains(*folder));
            let args = folder.map_or(args.clone(), |folder| args.replace(folder, "res://"));
            args.parse().expect("it was JSON")
        };
        let succeeded = SUCCEEDED.lock().expect("never poisoned");
        let by_tool =
            succeeded.iter().map(|(tool, all)| (tool.clone(), all.iter().map(plain).collect()));
        Self { by_tool: by_tool.collect(), is_complete }
    }

    pub fn include(&self, tool: &str, args: &Json) -> bool {
        self.by_tool.get(tool).is_some_and(|all| all.contains(args))
    }

    /// Where the last run left its calls.
    pub fn file() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/e2e-calls.json")
    }

    pub fn save(&self) -> Result<()> {
        let file = Self::file();
        std::fs::create_dir_all(file.parent().expect("it is in a folder"))?;
        let all = json!({"version": FORMAT, "complete": self.is_complete, "calls": self.by_tool});
        Ok(std::fs::write(file, all.to_string())?)
    }

    pub fn load() -> Result<Self> {
        let mut all: Json = std::fs::read_to_string(Self::file())?.parse()?;
        ensure!(all["version"] == FORMAT, "The recorded calls are too old. Run the tests again.");
        let by_tool = serde_json::from_value(all["calls"].take())?;
        Ok(Self { by_tool, is_complete: all["complete"] == true })
    }
}
