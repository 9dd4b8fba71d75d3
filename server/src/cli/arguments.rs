//! Turns the words after `godot-mcp call TOOL` into the tool's arguments.

use std::io::Read;

use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::value::spelling::same_name;
use godot_mcp_protocol::{Error, Json, Object, Result, limits};

const FORMS: &str = "Pass key=value, key@FILE, a JSON object, or - for a JSON object on stdin.";

/// Types are mended later, by the same code as for every client.
pub fn parse(schema: &Json, words: &[String]) -> Result<Object> {
    let mut args = Object::new();
    for word in words {
        if word == "-" || word.trim_start().starts_with('{') {
            let text = if word == "-" { read(word)? } else { word.clone() };
            let object: Object = serde_json::from_str(&text).map_err(|cause| {
                Error::argument(format!("The arguments are not a JSON object: {cause}."))
                    .hint(FORMS)
            })?;
            object.into_iter().try_for_each(|(key, value)| add(&mut args, key, value))?;
            continue;
        }
        let at = word.find(['=', '@']);
        let at =
            at.ok_or_else(|| Error::argument(format!("'{word}' has no value.")).hint(FORMS))?;
        let (key, rest) = (&word[..at], &word[at + 1..]);
        let text = if word[at..].starts_with('@') { read(rest)? } else { rest.to_owned() };
        let mut declared = schema["properties"].as_object().into_iter().flatten();
        let declared = declared.find(|(name, _)| same_name(name, key));
        let value = match declared.and_then(|(_, property)| property["type"].as_str()) {
            None => untyped(text),
            Some("array") if !text.trim_start().starts_with('[') => {
                // Each mention adds an item.
                if let Some(Json::Array(items)) = args.get_mut(key) {
                    items.push(text.into());
                    continue;
                }
                vec![text].into()
            }
            Some(_) => text.into(),
        };
        add(&mut args, key.to_owned(), value)?;
    }
    Ok(args)
}

fn add(args: &mut Object, key: String, value: Json) -> Result<()> {
    let twice = Error::argument(format!("'{key}' is given twice.")).hint("Pass it once.");
    args.insert(key, value).map_or(Ok(()), |_| Err(twice))
}

/// JSON if it is that, but `1.10` stays text: as a number it would lose a digit.
fn untyped(text: String) -> Json {
    let is_faithful = |json: &Json| json.as_number().is_none_or(|it| it.to_string() == text.trim());
    serde_json::from_str(&text).ok().filter(is_faithful).unwrap_or(text.into())
}

/// A file, or stdin for `-`.
fn read(path: &str) -> Result<String> {
    let read = || {
        let source: Box<dyn Read> = match path {
            "-" => Box::new(std::io::stdin()),
            _ => Box::new(std::fs::File::open(path)?),
        };
        let mut bytes = Vec::new();
        source.take(limits::REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let unreadable = |cause: String| {
        Error::argument(format!("Could not read {path}: {cause}.")).hint("It must be UTF-8 text.")
    };
    let bytes = read().map_err(|cause| unreadable(cause.to_string()))?;
    crate::link::check_size(bytes.len())?;
    let text = String::from_utf8(bytes).map_err(|cause| unreadable(cause.to_string()))?;
    Ok(TextFile::new(text).text())
}
