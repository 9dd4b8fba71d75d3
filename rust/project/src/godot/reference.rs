//! The class reference that a Godot executable carries, kept on disk for each version.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use godot_mcp_protocol::{Error, Json, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Godot, scratch_folder};
use crate::{Project, disk, lock};

/// Begins the names of cached files, with the version of their format.
const CACHE_PREFIX: &str = "classes-2-";
pub const GLOBALS: &str = "@GlobalScope";

#[derive(Default, Serialize, Deserialize)]
pub struct Reference {
    pub version: String,
    pub classes: Vec<Class>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    pub base: Option<String>,
    pub description: String,
    pub members: Vec<Member>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    /// The list that it belongs in, such as `methods`.
    pub group: String,
    pub name: String,
    pub signature: String,
    pub description: String,
}

impl Reference {
    /// With no Godot to ask, that of the version which was cached last.
    pub fn of(project: &Project) -> Result<Arc<Self>> {
        static KNOWN: LazyLock<Mutex<HashMap<PathBuf, Arc<Reference>>>> =
            LazyLock::new(Mutex::default);
        let godot = match Godot::find(project) {
            Ok(godot) => godot,
            Err(error) => {
                return newest_cached().and_then(|it| read(&it)).map(Arc::new).ok_or(error);
            }
        };
        let mut known = lock(&KNOWN);
        if let Some(reference) = known.get(&godot.executable) {
            return Ok(reference.clone());
        }
        let reference = Arc::new(godot.reference()?);
        known.insert(godot.executable, reference.clone());
        Ok(reference)
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
    }

    /// The class of that name, then each that it extends.
    pub fn lineage(&self, name: &str) -> impl Iterator<Item = &Class> + use<'_> {
        std::iter::successors(self.class(name), |class| self.class(class.base.as_ref()?))
    }

    /// Yes for a class that it does not know, such as an extension's.
    pub fn may_have(&self, class: &str, member: &str) -> bool {
        let mut members = self.lineage(class).flat_map(|class| &class.members);
        self.class(class).is_none() || member == "free" || members.any(|it| it.name == member)
    }
}

fn read(file: &Path) -> Option<Reference> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}

fn newest_cached() -> Option<PathBuf> {
    let files = disk::cached(CACHE_PREFIX).ok()?.parent()?.read_dir().ok()?.flatten();
    let files = files.filter(|file| file.file_name().to_string_lossy().starts_with(CACHE_PREFIX));
    files.map(|file| file.path()).max_by_key(|file| disk::Stamp::of(file).map(|it| it.modified))
}

impl Godot {
    /// The written reference leaves these out.
    fn settings(&self, folder: &Path) -> Result<Vec<Member>> {
        let [script, report] = ["settings.gd", "settings.json"].map(|name| folder.join(name));
        std::fs::write(&script, include_str!("settings.gd"))
            .map_err(|cause| Error::io("write to a temporary folder", cause))?;
        let mut command = self.command(folder);
        command.arg("--log-file").arg(folder.join("log"));
        command.arg("--script").arg(&script).arg("--").arg(&report);
        let listed: Vec<[String; 3]> = self.answer(command, "list its settings", &report)?;
        let member = |[name, kind, default]: [String; 3]| Member {
            group: "settings".into(),
            signature: format!("{name}: {kind} = {default:.100}"),
            description: String::new(),
            name,
        };
        Ok(listed.into_iter().map(member).collect())
    }

    fn reference(&self) -> Result<Reference> {
        let version = self.version()?.lines().last().unwrap_or_default().to_owned();
        let name = version.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        let cache = disk::cached(&format!("{CACHE_PREFIX}{name:.80}.json")).ok();
        if let Some(reference) = cache.as_deref().and_then(read) {
            return Ok(reference);
        }
        let scratch = scratch_folder()?;
        let mut command = self.command(scratch.path());
        command.arg("--dump-extension-api-with-docs");
        let dump = scratch.path().join("extension_api.json");
        let task = "write its class reference";
        let api: Json = self.answer(command, task, &dump)?;
        let globals = serde_json::json!({
            "name": GLOBALS,
            "description": "The functions and constants that every script can use.",
            "methods": api["utility_functions"],
            "enums": api["global_enums"],
        });
        let classes = list(&api, "classes").chain(list(&api, "builtin_classes")).chain([&globals]);
        let mut reference = Reference { version, classes: classes.map(class).collect() };
        if let Some(class) = reference.classes.iter_mut().find(|it| it.name == "ProjectSettings") {
            class.members.extend(self.settings(scratch.path())?);
        }
        // A cache that cannot be written costs only time.
        cache
            .zip(serde_json::to_vec(&reference).ok())
            .map(|(file, json)| disk::write(&file, &json));
        Ok(reference)
    }
}

fn list<'a>(entry: &'a Json, key: &str) -> std::slice::Iter<'a, Json> {
    entry[key].as_array().map_or(&[][..], Vec::as_slice).iter()
}

fn text(json: &Json) -> String {
    match json {
        Json::Null => String::new(),
        other => other.as_str().map_or_else(|| other.to_string(), str::to_owned),
    }
}

/// As GDScript spells it.
fn type_name(json: &Json) -> String {
    let name = json.as_str().unwrap_or("void");
    let last = |name: &str| {
        name.rsplit(':').next().filter(|it| !it.is_empty()).unwrap_or("Variant").to_owned()
    };
    match name.split_once("::") {
        Some(("typedarray", item)) => format!("Array[{}]", last(item)),
        Some(("typeddictionary", pair)) => {
            format!("Dictionary[{}]", pair.split(';').map(last).collect::<Vec<_>>().join(", "))
        }
        Some((_, enumeration)) => enumeration.to_owned(),
        None => name.split(',').filter(|it| !it.starts_with('-')).collect::<Vec<_>>().join(" | "),
    }
}

fn parameters(entry: &Json) -> String {
    let parameter = |it: &Json| {
        let default = it["default_value"].as_str().map(|value| format!(" = {value}"));
        format!("{}: {}{}", text(&it["name"]), type_name(&it["type"]), default.unwrap_or_default())
    };
    let rest = (entry["is_vararg"] == true).then(|| "...".to_owned());
    list(entry, "arguments").map(parameter).chain(rest).collect::<Vec<_>>().join(", ")
}

fn class(entry: &Json) -> Class {
    let (name, mut members) = (text(&entry["name"]), Vec::new());
    let mut add = |group: &str, entry: &Json, before: &str, after: String| {
        let name = entry["name"].as_str().unwrap_or(&name).to_owned();
        let (signature, description) =
            (format!("{before}{name}{after}"), text(&entry["description"]));
        members.push(Member { group: group.to_owned(), name, signature, description });
    };
    for it in list(entry, "constructors") {
        add("constructors", it, "", format!("({})", parameters(it)));
    }
    for it in list(entry, "properties").chain(list(entry, "members")) {
        add("properties", it, "", format!(": {}", type_name(&it["type"])));
    }
    for it in list(entry, "methods") {
        let returned = type_name(it.get("return_type").unwrap_or(&it["return_value"]["type"]));
        let is_accessor = text(&it["description"]).is_empty()
            && list(entry, "properties")
                .any(|p| p["setter"] == it["name"] || p["getter"] == it["name"]);
        let before = if it["is_static"] == true { "static " } else { "" };
        let group = if is_accessor { "accessors" } else { "methods" };
        add(group, it, before, format!("({}) -> {returned}", parameters(it)));
    }
    for it in list(entry, "signals") {
        add("signals", it, "", format!("({})", parameters(it)));
    }
    for it in list(entry, "enums") {
        let values: Vec<String> = list(it, "values").map(|value| text(&value["name"])).collect();
        add("enums", it, "", format!(" {{ {} }}", values.join(", ")));
        for value in list(it, "values") {
            add("values", value, "", format!(" = {}", text(&value["value"])));
        }
    }
    for it in list(entry, "constants") {
        add("constants", it, "", format!(" = {}", text(&it["value"])));
    }
    let description = [&entry["brief_description"], &entry["description"]].map(text).join("\n");
    let base = entry["inherits"].as_str().map(str::to_owned);
    Class { name, base, description: description.trim().to_owned(), members }
}

/// A description's BBCode as Markdown, without the C# examples.
pub fn markdown(bbcode: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"(?s)\[(?:codeblock|gdscript)(?: [^\]]*)?\](?<block>.*?)\[/(?:codeblock|gdscript)\]",
            r"|\[code(?: [^\]]*)?\](?<code>.*?)\[/code\]",
            r"|\[csharp[^\]]*\].*?\[/csharp\]\n?|\[/?codeblocks\]\n?|\[/?(?:b|i|u|kbd|url[^\]]*)\]",
            r"|\[(?:[a-z_]+ )?(?<name>[\w@./]+)\]",
        ))
        .unwrap()
    });
    let plain = TAG.replace_all(bbcode, |tag: &regex::Captures| {
        match (tag.name("block"), tag.name("code").or(tag.name("name"))) {
            (Some(block), _) => format!("```{}```", block.as_str()),
            (_, Some(code)) => format!("`{}`", code.as_str()),
            _ => String::new(),
        }
    });
    plain.trim().to_owned()
}
