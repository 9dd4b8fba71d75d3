//! Finds the files that hold tests, and tells their kinds apart.

use std::collections::BTreeSet;

use godot_mcp_protocol::catalog::playtests::ListTests;
use godot_mcp_protocol::playtest::SUFFIX;
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::frameworks::gut_config;
use crate::Project;
use crate::gdscript::MemberKind;
use crate::index::{ADDONS, FileId, Index};
use crate::span::whole_words;
use crate::tools::ProjectTool;

/// A framework comes with the script that is its command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Playtest,
    Script,
    Gut(String),
    GdUnit(String),
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Playtest => "playtest",
            Self::Script => "script",
            Self::Gut(_) => "gut",
            Self::GdUnit(_) => "gdunit4",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Suite {
    pub path: String,
    pub kind: Kind,
    pub tests: Vec<String>,
    /// Of each test, or 0 where it is inherited.
    lines: Vec<usize>,
    /// What the names of the tests to run must hold.
    pub only: String,
}

impl Suite {
    fn playtest(path: &str) -> Option<Self> {
        let name = path.rsplit('/').next()?;
        let stem = name.len().checked_sub(SUFFIX.len())?;
        let (stem, _) =
            name.split_at_checked(stem).filter(|(_, s)| s.eq_ignore_ascii_case(SUFFIX))?;
        let (tests, only) = (vec![stem.into()], String::new());
        Some(Self { path: path.into(), kind: Kind::Playtest, tests, lines: vec![0], only })
    }

    fn script(index: &Index, id: FileId, gut: &Json) -> Option<Self> {
        let (file, script) = (&index[id], index[id].script.as_ref()?);
        let (mut kind, mut found) = (Kind::Script, Vec::new());
        for class in index.lineage(id.into()) {
            let base = &index[class.file];
            if let Some(addon) = base.path.strip_suffix("/gut/test.gd") {
                kind = Kind::Gut(format!("{addon}/gut/gut_cmdln.gd"));
            } else if let Some(addon) = base.path.strip_suffix("/src/GdUnitTestSuite.gd") {
                kind = Kind::GdUnit(format!("{addon}/bin/GdUnitCmdTool.gd"));
            }
            let members = base.script.iter().flat_map(|script| &script.members);
            let functions = members.filter(|member| member.kind == MemberKind::Function);
            for member in functions.filter(|member| base.slice(member.name).starts_with("test_")) {
                let line = if class.file == id { base.line(member.name) } else { 0 };
                found.push((base.slice(member.name).to_owned(), line, member.class == class.class));
            }
        }
        // Only GUT looks into inner classes.
        found.retain(|(.., is_own)| *is_own || matches!(kind, Kind::Gut(_)));
        let name = file.path.rsplit('/').next()?;
        let is_named_so = match kind {
            Kind::Gut(_) => {
                name.starts_with(gut["prefix"].as_str().unwrap_or("test_"))
                    && name.ends_with(gut["suffix"].as_str().unwrap_or(".gd"))
            }
            Kind::GdUnit(_) => true,
            _ => name.to_lowercase().contains("test"),
        };
        // A syntax error may hide its tests, and must not hide the file.
        let has_tests = !found.is_empty() || (script.unread.is_some() && name.starts_with("test_"));
        let (tests, lines) = found.into_iter().map(|(name, line, _)| (name, line)).unzip();
        let suite = Self { path: file.path.clone(), kind, tests, lines, only: String::new() };
        (is_named_so && has_tests).then_some(suite)
    }

    /// Whether it lies where tests of its kind are sought by default.
    fn is_in_usual_place(&self, gut: &Json) -> bool {
        let is_in_test_folder =
            ["res://tests/", "res://test/"].iter().any(|folder| self.path.starts_with(folder));
        let listed = |key: &str| gut[key].as_array().into_iter().flatten().filter_map(Json::as_str);
        let is_in = |folder: &str| {
            let folder = folder.trim_start_matches("res://").trim_end_matches('/');
            let rest = self.path.strip_prefix(&format!("res://{folder}/"));
            rest.is_some_and(|rest| gut["include_subdirs"] == true || !rest.contains('/'))
        };
        match self.kind {
            Kind::Script => is_in_test_folder,
            Kind::Gut(_) if listed("dirs").chain(listed("tests")).next().is_some() => {
                listed("dirs").any(is_in) || listed("tests").any(|path| path == self.path)
            }
            _ => !self.path.starts_with(ADDONS),
        }
    }

    fn filtered(mut self, filter: &str) -> Option<Self> {
        let filter = filter.to_ascii_lowercase();
        if !self.path.to_ascii_lowercase().contains(&filter) {
            // In the test's own spelling, since the frameworks mind the case.
            self.only = self.tests.iter().find_map(|name| {
                let start = name.to_ascii_lowercase().find(&filter)?;
                Some(name[start..start + filter.len()].to_owned())
            })?;
        }
        Some(self)
    }

    pub fn runs(&self, test: &str) -> bool {
        test.contains(&self.only)
    }

    pub fn line_of(&self, test: &str) -> usize {
        self.tests.iter().position(|name| name == test).map_or(0, |at| self.lines[at])
    }
}

/// The suites at `place`, which is a file or a folder, or else in all the usual places.
fn find(project: &Project, place: Option<&str>, filter: Option<&str>) -> Result<Vec<Suite>> {
    let (index, gut) = (project.on_disk(), gut_config(project)?);
    let suite = |id| Suite::playtest(&index[id].path).or_else(|| Suite::script(&index, id, &gut));
    let suites = match place.filter(|place| !place.trim().is_empty()) {
        None => index.gather(|id| suite(id).filter(|suite| suite.is_in_usual_place(&gut))),
        Some(place) if project.resolve(place)?.absolute().is_dir() => {
            let start = project.folder(Some(place))?.prefix();
            let is_wanted = |path: &str| {
                path.strip_prefix(&start).is_some_and(|rest| !rest.starts_with("addons/"))
            };
            index.gather(|id| Some(id).filter(|id| is_wanted(&index[*id].path)).and_then(suite))
        }
        Some(place) => {
            let path = project.existing(place)?;
            Vec::from_iter(
                Suite::playtest(path.as_str()).or_else(|| suite(index.id(path.as_str())?)),
            )
        }
    };
    Ok(suites.into_iter().filter_map(|suite| suite.filtered(filter.unwrap_or(""))).collect())
}

/// As `list_tests` finds them, but finding none is an error, since it would look like a pass.
pub fn discover(
    project: &Project,
    place: Option<&str>,
    filter: Option<&str>,
) -> Result<Vec<Suite>> {
    let suites = find(project, place, filter)?;
    if suites.is_empty() {
        let matching = filter.map_or(String::new(), |part| format!(" that match '{part:.80}'"));
        let message = format!("There are no tests{matching} in {}.", place.unwrap_or("res://"));
        return Err(Error::new(Code::NotFound, message)
            .hint("Save a playtest, or write res://tests/test_*.gd with functions named test_*."));
    }
    Ok(suites)
}

impl Index {
    /// The playtests in which one of `names` stands as a word.
    pub fn playtests_naming<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let names = BTreeSet::from_iter(names);
        let holds = |text: &str| names.iter().any(|name| whole_words(text, name).next().is_some());
        let files = self.ids().map(|id| &self[id]);
        let found = files.filter(|file| Suite::playtest(&file.path).is_some() && holds(&file.text));
        found.map(|file| file.path.clone()).collect()
    }
}

impl ProjectTool for ListTests {
    fn run(self, project: &Project) -> Result<Json> {
        const SHOWN: usize = 100;
        let suites = find(project, self.test_path.as_deref(), self.test_filter.as_deref())?;
        let item = |suite: &Suite| {
            let tests = || suite.tests.iter().filter(|name| suite.runs(name)).map(String::as_str);
            json!({"script": suite.path, "kind": suite.kind.name()})
                .with("tests", tests().take(SHOWN).collect::<Json>())
                .with("more", Some(tests().skip(SHOWN).count()).filter(|more| *more > 0))
        };
        Ok(page(["files", "total_files"], suites.iter().map(item), None, self.offset))
    }
}
