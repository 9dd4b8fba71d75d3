//! Keeps a script's file, its compiled form and its tab in step, and asks the compiler about code.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use godot::classes::{CodeEdit, GDScript, Script};
use godot::prelude::*;
use godot_mcp_project::disk::Stamp;
use godot_mcp_project::{ResPath, gdscript};
use godot_mcp_protocol::log::{Entry, Kind};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, godot3, json};

use super::{files, quirks, resources};
use crate::engine::project;
use crate::value::Property;
use crate::{classes, log};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Set if the fault lies in another script, which this one needs.
    pub file: Option<String>,
    pub line: usize,
    pub message: String,
}

impl Diagnostic {
    /// The compiler's complaints among `entries`, raised while compiling the script at `own_path`.
    pub fn list(entries: &[Entry], own_path: &str) -> Vec<Self> {
        let mut list: Vec<Self> = Vec::new();
        for entry in entries.iter().filter(|entry| entry.kind == Kind::Script) {
            let message = entry
                .message
                .trim_start_matches("Parse Error: ")
                .trim_start_matches("Compile Error: ");
            let file = (entry.file != own_path).then(|| entry.file.clone());
            let diagnostic = Self { file, line: entry.line, message: godot3::explained(message) };
            list.extend((!list.contains(&diagnostic) && list.len() < 50).then_some(diagnostic));
        }
        list
    }

    pub fn to_json(&self) -> Json {
        json!({"line": self.line, "message": self.message}).with("file", self.file.clone())
    }

    /// A failure that reads `line N: message`.
    pub fn error(list: &[Self]) -> Error {
        let lines: Vec<String> = list.iter().take(3).map(Self::to_string).collect();
        Error::new(Code::CompileError, lines.join("\n"))
            .hint("Mend the code and call again.")
            .detail("diagnostics", list.iter().map(Self::to_json).collect::<Json>())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.iter().try_for_each(|file| write!(f, "{file} "))?;
        write!(f, "line {}: {}", self.line, self.message)
    }
}

struct Compiled {
    stamp: Option<Stamp>,
    diagnostics: Vec<Diagnostic>,
}

thread_local! {
    static COMPILED: RefCell<HashMap<ResPath, Compiled>> = RefCell::default();
}

pub(super) fn is_modified(tab: &Gd<CodeEdit>) -> bool {
    tab.get_version() != tab.get_saved_version()
}

/// The scripts whose tabs hold unsaved typing.
pub fn unsaved() -> Vec<String> {
    let tabs = quirks::script_tabs().into_iter().filter(|(_, tab)| is_modified(tab));
    tabs.map(|(script, _)| script.get_path().to_string()).collect()
}

/// The scripts that have a tab.
pub fn open() -> Vec<String> {
    quirks::script_tabs().into_iter().map(|(script, _)| script.get_path().to_string()).collect()
}

/// The scripts that tools have compiled or loaded.
pub fn known() -> Vec<ResPath> {
    COMPILED.with_borrow(|compiled| compiled.keys().cloned().collect())
}

/// What was wrong with the script when it was last compiled.
pub fn diagnostics(path: &ResPath) -> Vec<Diagnostic> {
    COMPILED.with_borrow(|compiled| {
        compiled.get(path).map(|script| script.diagnostics.clone()).unwrap_or_default()
    })
}

/// Compiles again if the file has changed, or if it failed before: what it lacked may be there now.
pub fn refresh_if_stale(path: &ResPath) {
    let is_current = |script: &Compiled| {
        script.stamp == Stamp::of(path.absolute()) && script.diagnostics.is_empty()
    };
    if !COMPILED.with_borrow(|compiled| compiled.get(path).is_some_and(is_current)) {
        refresh(path);
    }
}

/// Catches up with the scripts of a node, bases first, before asking what they declare.
pub fn refresh_scripts_of(node: &Gd<Node>) {
    let scripts: Vec<_> = classes::scripts_of(&node.clone().upcast()).collect();
    let paths = scripts
        .iter()
        .rev()
        .filter_map(|script| project().resolve(&script.get_path().to_string()).ok());
    paths.filter(|path| path.has_extension(&["gd"])).for_each(|path| refresh_if_stale(&path));
}

/// The names of the variables of a node's script that its scene saves.
pub fn exports(node: &Gd<Node>) -> Vec<String> {
    let all = node.get_script().map(|script| script.get_script_property_list()).unwrap_or_default();
    all.iter_shared()
        .map(|entry| Property::new(&entry))
        .filter(Property::is_stored)
        .map(|it| it.name)
        .collect()
}

/// As [`refresh`], for scripts that changed together. One that is compiled before another that
/// it needs may fail, so those go again for as long as that helps.
pub fn refresh_together(paths: &[ResPath]) {
    log::capture(|| paths.iter().for_each(files::update_index));
    let mut pending: Vec<&ResPath> = paths.iter().collect();
    loop {
        let tried = pending.len();
        pending.retain(|path| {
            refresh(path);
            !diagnostics(path).is_empty()
        });
        if pending.is_empty() || pending.len() == tried {
            return;
        }
    }
}

/// Takes the file's text into the compiled script and into its tab, unless the user is typing there.
pub fn refresh(path: &ResPath) {
    // Indexing may compile the script as well, and would report its faults twice.
    log::capture(|| files::update_index(path));
    let tab =
        quirks::script_tabs().into_iter().find(|(script, _)| script.get_path() == path.as_str());
    if !path.exists() || tab.as_ref().is_some_and(|(_, tab)| is_modified(tab)) {
        COMPILED.with_borrow_mut(|compiled| compiled.remove(path));
        return;
    }
    let stamp = Stamp::of(path.absolute());
    // For GDScript this reads the file into the one cached script, which all its users share.
    let (_, entries) = resources::load_afresh(path);
    let diagnostics = Diagnostic::list(&entries, path.as_str());
    COMPILED
        .with_borrow_mut(|compiled| compiled.insert(path.clone(), Compiled { stamp, diagnostics }));
    if let Some((script, tab)) = tab {
        show(&script, tab);
    }
}

fn show(script: &Gd<Script>, mut tab: Gd<CodeEdit>) {
    let source = script.get_source_code().replace("\r", "");
    if tab.get_text() != source {
        let (line, column, scroll) =
            (tab.get_caret_line(), tab.get_caret_column(), tab.get_v_scroll());
        tab.set_text(&source);
        tab.set_caret_line(line);
        tab.set_caret_column(column);
        tab.set_v_scroll(scroll);
        tab.tag_saved_version();
        quirks::announce_saved(script);
    }
}

/// Compiles `source` as if it were the script at `path`, without touching that script.
pub fn check(source: &str, path: &ResPath) -> Vec<Diagnostic> {
    thread_local! {
        /// The engine caches each script by path for good, so one object serves all checks of a path.
        static STAND_INS: RefCell<HashMap<String, InstanceId>> = RefCell::default();
    }
    // The compiler takes `a.gdc` for `a.gd`: its class_name is no clash, and relative paths hold.
    let own_path = path.sidecar("c").to_string();
    let known = STAND_INS.with_borrow(|scripts| scripts.get(&own_path).copied());
    let mut script =
        known.and_then(|id| Gd::<GDScript>::try_from_instance_id(id).ok()).unwrap_or_else(|| {
            let mut script = GDScript::new_gd();
            script.set_path_cache(&own_path);
            STAND_INS
                .with_borrow_mut(|scripts| scripts.insert(own_path.clone(), script.instance_id()));
            script
        });
    script
        .set_source_code(&gdscript::without_tool_annotation(source.trim_start_matches('\u{feff}')));
    Diagnostic::list(&log::capture(|| script.reload()).1, &own_path)
}
