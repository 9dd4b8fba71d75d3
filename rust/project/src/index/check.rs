//! The faults that show in the files alone, and that the engine would find only while running.

use std::collections::{BTreeMap, HashSet};

use super::{FileId, Index, Named, PathSite, Place, Route, SETTINGS, SiteKind, leads};
use crate::document::Section;
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub file: String,
    pub line: usize,
    pub severity: Severity,
    pub message: String,
}

/// Whether an engine class has a method or signal of that name, inherited ones included. It
/// should say yes for a class that it does not know.
pub type HasMember<'a> = &'a (dyn Fn(&str, &str) -> bool + Sync);

/// Sorted by file and line. Scripts' syntax and types are left to the engine.
pub fn problems(index: &Index, has_member: HasMember) -> Vec<Problem> {
    let strings = index.gather(|id| {
        let file = &index[id];
        let lookups = if file.script.is_some() { index.path_sites(id) } else { &[] };
        let lookups = lookups.iter().filter(|site| site.kind == SiteKind::Lookup);
        let lookups: HashSet<Span> = lookups.map(|site| site.span).collect();
        let texts = file.strings();
        let others = texts.filter(move |span| !lookups.contains(span)).map(|span| file.slice(span));
        let root = index.places(id).next().map(|root| &*index.node(root).name);
        let calls =
            file.script.iter().flat_map(|script| script.calls().map(move |call| (script, call)));
        let made = calls.filter(|(_, call)| file.slice(call.name) == "new");
        let made =
            made.filter_map(|(script, call)| Some(file.slice(script.expr(call.receiver?).span)));
        others.flat_map(|text| text.split('/')).chain(root).chain(made)
    });
    let adds_actions =
        |id| index[id].text.contains("add_action(") || index[id].text.contains("AddAction(");
    let check = Check {
        index,
        has_member,
        runtime_names: strings.into_iter().collect(),
        adds_actions: index.ids().any(adds_actions),
    };
    let mut problems = index.gather(|file| check.file(file));
    problems.extend(check.paths());
    let leads = [leads::idle_handlers(index, has_member), leads::vain_searches(index)].concat();
    problems.extend(
        leads
            .into_iter()
            .map(|(file, span, text)| check.problem(file, span, Severity::Warning, text)),
    );
    problems.sort();
    problems.dedup();
    problems
}

struct Check<'a> {
    index: &'a Index,
    has_member: HasMember<'a>,
    /// Names that a node may get while the game runs: strings, scenes' roots and classes made.
    runtime_names: HashSet<&'a str>,
    adds_actions: bool,
}

impl Check<'_> {
    fn problem(&self, file: FileId, span: Span, severity: Severity, message: String) -> Problem {
        let file = &self.index[file];
        Problem { file: file.path.clone(), line: file.line(span), severity, message }
    }

    fn file(&self, id: FileId) -> Vec<Problem> {
        let (index, file, mut problems) = (self.index, &self.index[id], Vec::new());
        if let Some(error) = &file.error {
            let line = error.details.get("line").and_then(|line| line.as_u64()).unwrap_or(1);
            // Data that is too large to index, or is not UTF-8, may still load.
            let severity = if file.text.is_empty() { Severity::Warning } else { Severity::Error };
            let message = error.message.clone();
            problems.push(Problem {
                file: file.path.clone(),
                line: line as usize,
                severity,
                message,
            });
        }
        let mut error =
            |span, message| problems.push(self.problem(id, span, Severity::Error, message));
        for link in index.missing(id) {
            error(link.span, format!("{} does not exist.", file.slice(link.span)));
        }
        for link in file.links.iter().filter(|_| file.path == SETTINGS) {
            let path = file.slice(link.span);
            let is_named = |(_, value): (_, &str)| value.trim_matches(['"', '*']) == path;
            let main = index.settings("application").filter(|(key, _)| *key == "run/main_scene");
            let is_on_disk = index.project.resolve(path).is_ok_and(|path| path.exists());
            if main.chain(index.settings("autoload")).any(is_named)
                && index.target(id, link).is_none()
                && !is_on_disk
            {
                error(link.span, format!("{path} does not exist."));
            }
        }
        for (span, function) in index.named_in(id, Named::Action) {
            let action = file.slice(span);
            let is_own = index.lookup(id.into(), function).is_some();
            let is_known = action.starts_with("ui_") || index.setting("input", action).is_some();
            if !(is_known || is_own || self.adds_actions || function == "has_action") {
                error(span, format!("The input action '{action}' does not exist."));
            }
        }
        for connection in file.tagged("connection") {
            for (what, end) in [("signal", "from"), ("method", "to")] {
                let message = self.absent(id, connection, what, end);
                message.into_iter().for_each(|message| error(connection.header(), message));
            }
        }
        problems
    }

    fn absent(&self, scene: FileId, connection: Section, what: &str, end: &str) -> Option<String> {
        let index = self.index;
        let (name, path) = (connection.string(what)?, connection.string(end)?);
        let place = index.route(Place { scene, node: 0 }, &path).end()?;
        if index.property(place, "script").is_some_and(|(_, script)| script.value() != "null") {
            let class = index.script_of(place)?.into();
            index.native_base(class)?;
            let is_unsure = |class: super::ClassId| index.script(class.file).unread.is_some();
            if index.lookup(class, &name).is_some() || index.lineage(class).any(is_unsure) {
                return None;
            }
        }
        let is_absent = !(self.has_member)(&index.class_of(place)?, &name);
        is_absent.then(|| {
            format!("A connection names the {what} '{name}', which '{path}' does not have.")
        })
    }

    /// A path is a fault only if it fails in every scene that uses it.
    fn paths(&self) -> impl Iterator<Item = Problem> {
        let index = self.index;
        let judged = index.gather(|file| {
            index.path_sites(file).iter().map(|site| ((site.file, site.span), self.dead(site)))
        });
        let mut faults: BTreeMap<_, Option<Problem>> = BTreeMap::new();
        for (site, fault) in judged {
            let is_fault = fault.is_some();
            faults.entry(site).or_insert(fault).take_if(|_| !is_fault);
        }
        faults.into_values().flatten()
    }

    fn dead(&self, site: &PathSite) -> Option<Problem> {
        let (index, path) = (self.index, site.path(self.index));
        let is_dead = |start: &Place| match index.route(*start, &path) {
            Route::Missing(steps) => {
                let skipped = if path.starts_with('/') { 2 } else { 0 };
                let name = path.split(['/', ':']).nth(steps.len() + skipped).unwrap_or_default();
                // The engine numbers a second node of the same name.
                let stem = name.trim_end_matches(char::is_numeric);
                site.kind == SiteKind::Connection
                    || !(self.runtime_names.contains(name) || self.runtime_names.contains(stem))
            }
            _ => false,
        };
        let (severity, what) = match site.kind {
            SiteKind::Shorthand | SiteKind::Lookup => (Severity::Error, "The node path"),
            SiteKind::Connection => (Severity::Warning, "The connection's end"),
            SiteKind::Track(_) => (Severity::Warning, "The animation track"),
            SiteKind::Probe | SiteKind::Property | SiteKind::Structure => return None,
        };
        let scene =
            &index[site.starts.first().filter(|_| site.starts.iter().all(is_dead))?.scene].path;
        let message = format!("{what} '{path}' leads to no node in {scene}.");
        Some(self.problem(site.file, site.span, severity, message))
    }
}
