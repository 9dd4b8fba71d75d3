//! The index and the planners, on the project that the end-to-end tests also use.

mod check;
mod freshness;
mod inference;
mod mentions;
mod plans;
mod queries;

use std::fs;
use std::path::Path;

use godot_mcp_project::{Project, tools};
use godot_mcp_protocol::{Json, Result, args, catalog};

pub struct Sample {
    folder: tempfile::TempDir,
    pub project: Project,
}

impl Sample {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("é ").tempdir().unwrap();
        let sample = Self { project: Project::new(folder.path()), folder };
        files.iter().for_each(|(path, text)| sample.write(path, text));
        sample
    }

    /// With `style` applied to each file's text.
    pub fn styled_arena(style: impl Fn(&str) -> String) -> Self {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../e2e/fixtures/arena");
        let sample = Self::of(&[]);
        for entry in ignore::WalkBuilder::new(&fixture).hidden(false).build().flatten() {
            if let Ok(text) = fs::read_to_string(entry.path()) {
                let path = entry.path().strip_prefix(&fixture).unwrap().to_str().unwrap();
                sample.write(path, &style(&text.replace("\r\n", "\n")));
            }
        }
        sample
    }

    pub fn arena() -> Self {
        Self::styled_arena(str::to_owned)
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.folder.path().join(path)).unwrap();
        assert!(text.contains(old), "{path} has no {old}");
        self.write(path, &text.replace(old, new));
    }

    pub fn call(&self, tool: &str, given: Json) -> Result<Json> {
        let spec = catalog::find(tool)?;
        let given = args::repair(spec.schema(), given.as_object().unwrap().clone())?;
        tools::run(&self.project, spec, given)
    }
}

/// The values of each item of a list, an item to a line.
pub fn rows(list: &Json) -> String {
    let plain = |value: &Json| value.as_str().map_or(value.to_string(), str::to_owned);
    let row = |item: &Json| match item.as_object() {
        Some(fields) => fields.values().map(plain).collect::<Vec<_>>().join(" | "),
        None => plain(item),
    };
    list.as_array().into_iter().flatten().map(|item| row(item) + "\n").collect()
}
