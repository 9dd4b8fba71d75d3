//! Skills: folders of guidance, built in or the user's own, read afresh for each call.

mod folder;
mod front_matter;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use godot_mcp_project::Project;
use godot_mcp_project::guidance::{self, visible_names};
use godot_mcp_protocol::catalog::guidance::{SkillsGet, SkillsList};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use self::folder::Folder;
use crate::Session;
use crate::handlers::ServerTool;

const FOLDERS_VARIABLE: &str = "GODOT_MCP_SKILL_DIRS";
const MAIN_FILE: &str = "SKILL.md";

pub struct Skill {
    pub name: String,
    pub description: String,
    /// `SKILL.md` below its front matter.
    pub body: String,
    folder: Folder,
    /// Where the skills of this name lie that it replaces.
    overrides: Vec<String>,
}

impl Skill {
    fn read(folder: Folder) -> Result<Self> {
        let text = folder.read(MAIN_FILE)?;
        let (front_matter::FrontMatter { name, description }, body) = front_matter::parse(&text)?;
        Ok(Self { name, description, body: body.to_owned(), folder, overrides: Vec::new() })
    }

    pub fn supporting_files(&self) -> Vec<String> {
        let mut files = self.folder.files();
        files.retain(|file| !file.eq_ignore_ascii_case(MAIN_FILE));
        files
    }
}

#[derive(Default)]
pub struct Skills {
    /// By [`key`].
    all: BTreeMap<String, Skill>,
    skipped: Vec<Json>,
}

impl Skills {
    pub fn scan(project: Option<&Project>) -> Self {
        let mut skills = Self::default();
        skills.lay_over(Folder::built_in());
        let own = project.map(|project| project.root().join(guidance::FOLDER).join("skills"));
        let named = std::env::var_os(FOLDERS_VARIABLE).unwrap_or_default();
        let named = std::env::split_paths(&named).filter(|path| !path.as_os_str().is_empty());
        for parent in own.filter(|own| own.exists()).into_iter().chain(named.map(expand_home)) {
            skills.scan_folder(&parent);
        }
        skills
    }

    pub fn iter(&self) -> impl Iterator<Item = &Skill> {
        self.all.values()
    }

    fn scan_folder(&mut self, parent: &Path) {
        let names = match visible_names(parent) {
            Ok(names) => names,
            Err(cause) => return self.skip(parent.display(), Error::io("read the folder", cause)),
        };
        let paths = names.iter().map(|name| parent.join(name));
        let (folders, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
        for file in files {
            let why = format!("A skill is a folder in this one, with a {MAIN_FILE} inside.");
            self.skip(file.display(), why);
        }
        self.lay_over(folders.into_iter().map(Folder::Disk));
    }

    /// Adds skills that replace any from earlier calls, but not each other.
    fn lay_over(&mut self, folders: impl Iterator<Item = Folder>) {
        let mut layer = BTreeMap::<String, Skill>::new();
        for folder in folders {
            let place = folder.to_string();
            let mut skill = match Skill::read(folder) {
                Ok(skill) => skill,
                Err(fault) => {
                    self.skip(place, fault);
                    continue;
                }
            };
            let key = key(&skill.name);
            if let Some(first) = layer.get(&key) {
                self.skip(place, format!("{} already has the name {}.", first.folder, first.name));
                continue;
            }
            if let Some(old) = self.all.remove(&key) {
                skill.overrides = [old.overrides, vec![old.folder.to_string()]].concat();
            }
            layer.insert(key, skill);
        }
        self.all.append(&mut layer);
    }

    fn skip(&mut self, path: impl ToString, reason: impl ToString) {
        self.skipped.push(json!({"path": path.to_string(), "reason": reason.to_string()}));
    }

    pub fn find(&self, name: &str) -> Result<&Skill> {
        self.all.get(&key(name)).ok_or_else(|| {
            let error = Error::new(Code::NotFound, format!("There is no skill '{name:.100}'."));
            if self.skipped.is_empty() {
                let names = self.iter().map(|skill| &skill.name);
                return error.suggest(name, names).or_hint("Leave name out to list them.");
            }
            error.hint("Leave name out to list them, and to see why some were skipped.")
        })
    }

    fn listing(self) -> Json {
        let skills = self.all.into_values().map(|skill| {
            json!({"name": skill.name, "description": skill.description})
                .with("source", skill.folder.to_string())
                .with("overrides", skill.overrides)
        });
        json!({"skills": skills.collect::<Json>()}).with("skipped", self.skipped)
    }
}

/// The same for `UI Authoring` and `ui-authoring`.
fn key(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '_'], "-")
}

/// No shell reads an MCP client's configuration.
fn expand_home(path: PathBuf) -> PathBuf {
    let inside = path.strip_prefix("~").ok().and_then(|it| Some(std::env::home_dir()?.join(it)));
    inside.unwrap_or(path)
}

impl ServerTool for SkillsList {
    async fn run(self, session: &Session) -> Result<Output> {
        Ok(Output::new(&Skills::scan(session.project().await.as_ref()).listing(), Vec::new()))
    }
}

impl ServerTool for SkillsGet {
    async fn run(self, session: &Session) -> Result<Output> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let skills = Skills::scan(session.project().await.as_ref());
        let reply = match (given(self.name), given(self.file)) {
            (None, None) => skills.listing(),
            (None, Some(_)) => {
                return Err(Error::argument("file needs name.").hint("Say which skill's file."));
            }
            (Some(name), None) => {
                let skill = skills.find(&name)?;
                json!({"name": skill.name, "content": skill.body})
                    .with("files", skill.supporting_files())
            }
            (Some(name), Some(file)) => {
                let skill = skills.find(&name)?;
                json!({"name": skill.name, "file": file, "content": skill.folder.read(&file)?})
            }
        };
        Ok(Output::new(&reply, Vec::new()))
    }
}
