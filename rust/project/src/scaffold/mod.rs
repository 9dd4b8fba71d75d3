//! Works out the files and input actions of a part. It writes nothing.
//!
//! A template is an entry of `templates/templates.json` and the files there whose names start
//! with its own. Those are valid as they stand, in a project that has them in `res://parts`.

mod options;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use godot_mcp_protocol::value::spelling::{describe, same_name};
use godot_mcp_protocol::{Code, Error, Json, Object, Result, nearest};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::gdscript::outline::Outline;
use crate::text::TextFile;
use crate::{Project, ResPath, gdscript};

const FOLDER: &str = "res://parts";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
static MANIFEST: LazyLock<Manifest> =
    LazyLock::new(|| serde_json::from_str(text_of("templates.json")).expect("it is tested"));

#[derive(Deserialize)]
struct Manifest {
    templates: BTreeMap<String, Template>,
    /// The bindings of each. A part needs those that its scripts name as `&"jump"`.
    actions: BTreeMap<String, Vec<Json>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Template {
    #[serde(rename = "use")]
    usage: String,
    /// Templates that are one script with a `class_name`, of which a project has only one.
    #[serde(default)]
    needs: Vec<String>,
    /// Options with no sensible default.
    #[serde(default)]
    required: Vec<String>,
    autoload: Option<String>,
}

#[derive(Debug)]
pub struct Part {
    /// Each after the files that it needs.
    pub files: Vec<(ResPath, String)>,
    /// Files that the project has already, and that the part uses as they are.
    pub reused: Vec<ResPath>,
    pub actions: Vec<(&'static str, &'static [Json])>,
    pub autoload: Option<(&'static str, ResPath)>,
    /// All of them, with the values that they now have.
    pub options: Object,
    pub usage: &'static str,
}

pub fn template_names() -> impl Iterator<Item = &'static str> {
    MANIFEST.templates.keys().map(String::as_str)
}

/// `script_of` gives the path of the project's script that has a `class_name`.
pub fn plan(
    project: &Project,
    template: &str,
    mut options: Object,
    script_of: impl Fn(&str) -> Option<String>,
) -> Result<Part> {
    let (id, template) = find(template)?;
    let folder = take_text(&mut options, "folder")?.unwrap_or(FOLDER.into());
    let name = take_text(&mut options, "name")?.unwrap_or(id.clone());
    if !gdscript::is_identifier(&name) || name.len() > 100 {
        return Err(Error::argument(format!("'{name:.80}' cannot name a part's files."))
            .hint("Use letters, digits and underscores, such as player."));
    }
    let in_folder = |file: &str| project.writable(&format!("{folder}/{file}"));
    let script_name = format!("{id}.gd");
    let (script, options) =
        options::apply(project, text_of(&script_name), options, &template.required)?;
    let script_path = in_folder(&format!("{name}.gd"))?;
    let twin = gdscript::class_name(&script).and_then(|class| Some((script_of(&class)?, class)));
    if let Some((path, class)) = twin.filter(|(path, _)| path != script_path.as_str()) {
        return Err(Error::new(Code::AlreadyExists, format!("The class {class} is in {path}."))
            .hint("Use that one."));
    }

    let mut places: BTreeMap<String, ResPath> = BTreeMap::new();
    let (mut sources, mut reused) = (Vec::new(), Vec::new());
    for file in template.needs.iter().map(|need| format!("{need}.gd")) {
        let class = gdscript::class_name(text_of(&file)).expect("it is tested");
        let path = if let Some(path) = script_of(&class) {
            let path = project.readable(&path)?;
            check_fits(&path, &class, text_of(&file))?;
            reused.push(path.clone());
            path
        } else {
            sources.push((file.clone(), text_of(&file)));
            in_folder(&file)?
        };
        places.insert(file, path);
    }
    for file in files_of(id) {
        places.insert(file.into(), in_folder(&file.replacen(id, &name, 1))?);
        sources.push((file.into(), if file == script_name { &script } else { text_of(file) }));
    }

    let is_used = |action: &str| {
        let mut texts = files_of(id).into_iter().map(text_of);
        texts.any(|text| text.contains(&format!("&\"{action}\"")))
    };
    let actions = MANIFEST.actions.iter().filter(|(action, _)| is_used(action));
    let actions = actions.map(|(action, bindings)| (action.as_str(), &bindings[..])).collect();

    let mut files: Vec<(ResPath, String)> = Vec::new();
    for (file, text) in sources {
        let text = if file.ends_with(".tscn") { relinked(text, &places) } else { text.into() };
        let path = places[&file].clone();
        if path.exists() && TextFile::read(&path)?.text() == text {
            reused.push(path);
        } else if path.exists() || files.iter().any(|(other, _)| *other == path) {
            return Err(Error::new(Code::AlreadyExists, format!("{path} is taken."))
                .hint("Pass another name or folder in options, or use what is there."));
        } else {
            files.push((path, text));
        }
    }
    let autoload = template.autoload.as_deref().map(|name| (name, script_path));
    Ok(Part { files, reused, actions, autoload, options, usage: &template.usage })
}

fn find(name: &str) -> Result<(&'static String, &'static Template)> {
    MANIFEST.templates.iter().find(|(id, _)| same_name(id, name)).ok_or_else(|| {
        Error::new(Code::NotFound, format!("There is no template '{name:.80}'."))
            .hint(choices(name, &template_names().collect::<Vec<_>>()))
    })
}

/// The whole list even beside a likely match, as no other call gives it.
fn choices(wanted: &str, names: &[&str]) -> String {
    let guess = nearest(wanted, names.iter().copied());
    let guess = guess.map(|name| format!("Did you mean '{name}'? ")).unwrap_or_default();
    format!("{guess}Choose from: {}.", names.join(", "))
}

fn take_text(options: &mut Object, name: &str) -> Result<Option<String>> {
    match options.shift_remove(name) {
        None | Some(Json::Null) => Ok(None),
        Some(Json::String(text)) => {
            Ok(Some(text.trim().into()).filter(|_| !text.trim().is_empty()))
        }
        Some(other) => Err(Error::new(
            Code::InvalidValue,
            format!("The option {name} cannot be {}.", describe(&other)),
        )
        .hint("Pass text.")),
    }
}

fn text_of(file: &str) -> &'static str {
    FILES.get_file(file).and_then(|file| file.contents_utf8()).expect("it is tested")
}

/// Scripts first, and a scene before those whose names extend its own.
fn files_of(id: &str) -> Vec<&'static str> {
    let names = FILES.files().filter_map(|file| file.path().to_str());
    let mut names: Vec<_> = names.filter(|name| name.starts_with(id)).collect();
    names.sort_by_key(|name| (name.ends_with(".tscn"), *name));
    names
}

/// In one pass, so that a new path is never taken for a template's.
fn relinked(scene: &str, places: &BTreeMap<String, ResPath>) -> String {
    let place = |quoted: &str| places.get(quoted.strip_prefix(FOLDER)?.strip_prefix('/')?);
    let pieces = scene.split('"').map(|piece| place(piece).map_or(piece, ResPath::as_str));
    pieces.collect::<Vec<_>>().join("\"")
}

/// The compiler lets a call to a missing method pass, so a mere namesake would fail only in play.
fn check_fits(path: &ResPath, class: &str, original: &str) -> Result<()> {
    let theirs = Outline::of(&TextFile::read(path)?.text()).items;
    let ours = Outline::of(original).items.into_iter().map(|item| item.name);
    let is_missing =
        |name: &String| !name.starts_with('_') && !theirs.iter().any(|item| item.name == *name);
    let missing: Vec<String> = ours.filter(is_missing).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let message =
        format!("The part needs a class {class}, and {path} lacks {}.", missing.join(", "));
    Err(Error::new(Code::Conflict, message)
        .hint("Add those, or give that class another name with rename_symbol."))
}
