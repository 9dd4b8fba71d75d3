//! Has a child engine compile every script and shader. Only one under a debugger gives warnings.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use godot_mcp_protocol::{Error, Json, Result, godot3, json};
use walkdir::{DirEntry, WalkDir};

use super::{Godot, scratch_folder};
use crate::index::check::{Problem, Severity};
use crate::index::{FileId, Index, Kind};
use crate::{Project, shader};

/// File, line, whether it is a warning, and message.
type Complaint = (String, usize, bool, String);

#[derive(Default)]
struct Target {
    /// How many lines of its file come before it.
    lines_before: usize,
    built_in_shader: String,
    /// What is wrong with a shader's type, of which the engine may say nothing.
    type_fault: Option<String>,
}

/// Each script and shader by its resource path.
fn targets(project: &Project, index: &Index, only: Option<&[FileId]>) -> BTreeMap<String, Target> {
    let in_file = |id| {
        let file = &index[id];
        let sections = file.sections();
        let built_in = sections.filter_map(move |section| {
            let key = match &*section.string("type")? {
                "GDScript" => "script/source",
                "Shader" => "code",
                _ => return None,
            };
            let code = section.property(key)?;
            let built_in_shader: String =
                if key == "code" { code.string()?.into() } else { String::new() };
            let type_fault = (key == "code")
                .then(|| shader::type_fault(project, &file.path, &built_in_shader))
                .flatten();
            let lines_before = file.line(code.quoted()?.span) - 1;
            let target = Target { lines_before, built_in_shader, type_fault };
            Some((format!("{}::{}", file.path, section.string("id")?), target))
        });
        let is_shader = file.path.ends_with(".gdshader");
        let type_fault =
            is_shader.then(|| shader::type_fault(project, &file.path, &file.text)).flatten();
        let own = (file.path.clone(), Target { type_fault, ..Target::default() });
        // Any shader may be the one that includes a wanted file.
        let is_wanted = only.is_none_or(|only| only.binary_search(&id).is_ok());
        let built_in = built_in.filter(move |(_, it)| is_wanted || !it.built_in_shader.is_empty());
        built_in.chain((is_shader || (is_wanted && file.kind == Kind::Script)).then_some(own))
    };
    index.gather(in_file).into_iter().collect()
}

/// What `compile.gd` is to do. Autoloads come first, as in a game: the compiler may refuse classes
/// that need each other when it meets them in another order.
fn job(index: &Index, targets: &BTreeMap<String, Target>) -> Json {
    let (mut first, mut roots) = (Vec::new(), json!({}));
    for file in index.settings("autoload").filter_map(|(name, _)| index.autoload(name)) {
        let Some(script) = index.root_script(file).map(|script| &*index[script].path) else {
            continue;
        };
        if index[file].kind == Kind::Scene {
            roots[&index[file].path] = script.into();
        }
        first.extend(script.ends_with(".gd").then_some([script, ""]));
    }
    let rest = targets.iter().map(|(path, it)| [&**path, &*it.built_in_shader]);
    json!({"roots": roots, "targets": Vec::from_iter(first.into_iter().chain(rest))})
}

/// Copies all but version control and this addon, whose library is large.
fn copy(project: &Path, to: &Path) -> io::Result<()> {
    let addon = project.join("addons").join("godot_mcp");
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let is_apart = is_hidden && entry.file_type().is_dir() && entry.file_name() != ".godot";
        entry.depth() == 0 || !(is_apart || entry.path() == addon)
    };
    // A link that leads nowhere is to the engine a missing file, and is reported as one.
    for entry in
        WalkDir::new(project).follow_links(true).into_iter().filter_entry(is_wanted).flatten()
    {
        let copy = to.join(entry.path().strip_prefix(project).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

impl Godot {
    /// Imports assets and lists classes and uids, as opening the project at `root` would.
    pub fn import(&self, root: &Path, limit: Duration) -> Result<()> {
        let log = scratch_folder()?;
        let mut command = self.command(root);
        command
            .arg("--import")
            .arg("--path")
            .arg(root)
            .arg("--log-file")
            .arg(log.path().join("log"));
        // The addon would otherwise take calls.
        command.env_remove("GODOT_MCP_PORT");
        self.run(command, "import the project", limit).map(drop)
    }

    /// With `only`, which is sorted, other scripts are compiled only as far as these need them.
    pub fn compile(
        &self,
        project: &Project,
        index: &Index,
        only: Option<&[FileId]>,
    ) -> Result<Vec<Problem>> {
        let targets = targets(project, index, only);
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = scratch_folder()?;
        let [script, list, report, log, imported] =
            ["compile.gd", "list.json", "report.json", "godot.log", "project"]
                .map(|name| scratch.path().join(name));

        fs::write(&script, include_str!("compile.gd"))
            .and_then(|()| fs::write(&list, job(index, &targets).to_string()))
            .map_err(|cause| Error::io("write to a temporary folder", cause))?;

        // Compiling needs current imports and class names. An editor sees to those; without one
        // an import does, and that writes beside the project's files.
        let has_editor = project.editor.executable.is_some();
        let root = if has_editor { project.root() } else { &imported };
        if !has_editor {
            copy(project.root(), root).map_err(|cause| Error::io("copy the project", cause))?;
            self.import(root, Duration::from_secs(1_800))?;
        }
        let mut command = self.command(root);
        command.args([
            "--debug",
            "--ignore-error-breaks",
            "--skip-breakpoints",
            "--quit-after",
            "2",
        ]);
        command.arg("--path").arg(root).arg("--log-file").arg(&log);
        command.arg("--script").arg(&script).arg("--").args([&list, &report]);
        let mut complaints: Vec<Complaint> =
            self.answer(command, "compile the project", &report)?;
        for (path, target) in &targets {
            if let Some(fault) = target.type_fault.clone() {
                complaints.retain(|(file, ..)| file != path);
                complaints.push((path.clone(), 1, false, fault));
            }
        }
        Ok(problems(complaints, &targets))
    }
}

fn problems(complaints: Vec<Complaint>, targets: &BTreeMap<String, Target>) -> Vec<Problem> {
    let problem = |(file, line, is_warning, message): Complaint| {
        let message =
            message.trim_start_matches("Parse Error: ").trim_start_matches("Compile Error: ");
        Problem {
            line: line.max(1) + targets.get(&file).map_or(0, |it| it.lines_before),
            file: file.split("::").next().unwrap_or_default().to_owned(),
            severity: if is_warning { Severity::Warning } else { Severity::Error },
            message: godot3::explained(shader::explained(message)),
        }
    };
    complaints.into_iter().map(problem).collect()
}
