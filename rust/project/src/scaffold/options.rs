//! A template's options: the exported numbers, switches and texts of its script.

use std::sync::LazyLock;

use godot_mcp_protocol::value::spelling::{boolean, describe, integer, number, same_name};
use godot_mcp_protocol::{Code, Error, Json, Object, Result, json};
use regex::Regex;

use crate::Project;
use crate::span::{Span, splice};

const LONGEST_TEXT: usize = 500;

struct Export<'a> {
    name: &'a str,
    kind: Kind,
    default: Json,
    /// Where the script spells the default.
    place: Span,
}

enum Kind {
    Switch,
    Whole(f64, f64),
    Number(f64, f64),
    Choice(Vec<String>),
    Scene,
    Text,
}

fn exports(script: &str) -> Vec<Export<'_>> {
    static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?mR)^@(export\w*)(?:\((.*)\))? var (\w+): (\w+) = (.+)$").unwrap()
    });
    let exports = EXPORT.captures_iter(script).filter_map(|found| {
        let hints = format!("[{}]", found.get(2).map_or("", |hints| hints.as_str()));
        let hints: Json = hints.parse().ok()?;
        let kind = match (&found[1], &found[4]) {
            ("export", "bool") => Kind::Switch,
            ("export", "String") => Kind::Text,
            ("export_file", "String") => Kind::Scene,
            ("export_enum", "String") => Kind::Choice(serde_json::from_value(hints).ok()?),
            ("export_range", "int") => Kind::Whole(hints[0].as_f64()?, hints[1].as_f64()?),
            ("export_range", "float") => Kind::Number(hints[0].as_f64()?, hints[1].as_f64()?),
            _ => return None,
        };
        let (name, default) = (found.get(3)?.as_str(), found.get(5)?);
        Some(Export {
            name,
            kind,
            default: default.as_str().parse().ok()?,
            place: Span::new(default.range()),
        })
    });
    exports.collect()
}

impl Export<'_> {
    fn accept(&self, project: &Project, given: &Json) -> Result<Json> {
        let text = given.as_str().filter(|text| text.len() <= LONGEST_TEXT && !text.contains('\0'));
        let (value, wanted) = match &self.kind {
            Kind::Switch => (boolean(given).map(Json::from), "true or false".into()),
            Kind::Whole(least, most) => (
                integer(given).filter(|n| (*least..=*most).contains(&(*n as f64))).map(Json::from),
                format!("a whole number from {least} to {most}"),
            ),
            Kind::Number(least, most) => (
                number(given).filter(|n| (*least..=*most).contains(n)).map(Json::from),
                format!("a number from {least} to {most}"),
            ),
            Kind::Choice(names) => (
                text.and_then(|text| Some(json!(names.iter().find(|name| same_name(name, text))?))),
                format!("one of {}", names.join(", ")),
            ),
            Kind::Scene => {
                let scene = |path| project.existing(path)?.expect("a scene", &["tscn", "scn"]);
                let scene = text.map(scene).transpose().map_err(|error| error.within(self.name))?;
                (scene.as_ref().map(Json::from), "the path of a scene".into())
            }
            Kind::Text => (text.map(Json::from), format!("text of up to {LONGEST_TEXT} bytes")),
        };
        value.ok_or_else(|| {
            let message = format!("The option {} cannot be {}.", self.name, describe(given));
            Error::new(Code::InvalidValue, message).hint(format!("Pass {wanted}."))
        })
    }
}

/// JSON's spelling is GDScript's too, but for the marks of writing direction that it refuses raw.
fn literal(value: &Json) -> String {
    let spell = |c: char| match c {
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.into(),
    };
    value.to_string().chars().map(spell).collect()
}

/// The script with `given` as its defaults, and the value of every option.
pub fn apply(
    project: &Project,
    script: &str,
    given: Object,
    required: &[String],
) -> Result<(String, Object)> {
    let exports = exports(script);
    let names = ["folder", "name"].into_iter().chain(exports.iter().map(|export| export.name));
    let names: Vec<&str> = names.collect();
    if let Some(unknown) = given.keys().find(|key| !names.contains(&key.as_str())) {
        return Err(Error::argument(format!("This template has no option '{unknown:.80}'."))
            .hint(super::choices(unknown, &names)));
    }
    let mut values = Object::new();
    for export in &exports {
        let is_required = required.iter().any(|name| name == export.name);
        let is_set = |value: &&Json| !value.is_null() && **value != export.default;
        let value = match given.get(export.name).filter(is_set) {
            Some(value) => export.accept(project, value)?,
            None if is_required => {
                return Err(Error::argument(format!("This template needs {}.", export.name))
                    .hint("Pass it in options."));
            }
            None => export.default.clone(),
        };

        values.insert(export.name.into(), value);
    }
    let literals = Vec::from_iter(values.values().map(literal));
    let places = exports.iter().map(|export| export.place);
    Ok((splice(script, places.zip(literals.iter().map(String::as_str))), values))
}
