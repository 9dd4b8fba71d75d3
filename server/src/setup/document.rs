//! A client's configuration file, changed key by key so that all else keeps its bytes.

use std::path::Path;

use anyhow::{Context, Result};
use godot_mcp_project::disk;
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::{Json, json};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

pub struct Document {
    file: TextFile,
    tree: Tree,
}

enum Tree {
    Json(CstRootNode),
    Toml(DocumentMut),
}

impl Document {
    /// A missing file is an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        let text = String::from_utf8(disk::read(path)?.unwrap_or_default());
        Self::parse(path, TextFile::new(text.ok().context("It is not UTF-8 text")?))
    }

    /// In the format of the file at `path`.
    pub fn empty(path: &Path) -> Result<Self> {
        Self::parse(path, TextFile::default())
    }

    fn parse(path: &Path, file: TextFile) -> Result<Self> {
        let tree = if path.extension().is_some_and(|extension| extension == "toml") {
            Tree::Toml(file.text().parse()?)
        } else {
            Tree::Json(parse_json(file.body())?)
        };
        Ok(Self { file, tree })
    }

    pub fn get(&self, keys: &[&str]) -> Option<Json> {
        let whole = match &self.tree {
            Tree::Json(root) => root.to_serde_value()?,
            Tree::Toml(root) => from_toml(&root.as_table().clone().into_inline_table().into()),
        };
        keys.iter().try_fold(&whole, |json, key| json.get(key)).cloned()
    }

    /// Sets `key` in the table at `tables`, or removes it. `value` is text, a number or a list.
    pub fn set(&mut self, tables: &[&str], key: &str, value: Option<&Json>) -> Result<()> {
        if self.get(&[tables, &[key]].concat()).as_ref() == value {
            return Ok(());
        }
        let misshapen = |name: &str| format!("{name} is not a table of settings");
        match &mut self.tree {
            Tree::Json(root) => {
                let mut object = root.object_value_or_create().context(misshapen("Its content"))?;
                let (mut keys, mut is_inline) = (tables.iter().chain([&key]).peekable(), false);
                while let Some(name) = keys.next() {
                    if !object.properties().is_empty() {
                        is_inline = !object.to_string().contains('\n');
                    }
                    match (last(&object, name), keys.peek(), value) {
                        (Some(table), Some(_), _) => {
                            object = table.object_value().context(misshapen(name))?;
                        }
                        (Some(property), None, Some(value)) => property.set_value(to_cst(value)),
                        (Some(property), None, None) => property.remove(),
                        (None, ..) => {
                            let nest = |inner, name: &&str| json!({*name: inner});
                            let inner = Vec::from_iter(keys).into_iter().rfold(json!(value), nest);
                            if is_inline {
                                append_inline(object, name, &inner);
                                *root = parse_json(&root.to_string())?;
                            } else {
                                object.append(name, to_cst(&inner));
                            }
                            break;
                        }
                    }
                }
            }
            Tree::Toml(root) => {
                let mut table: &mut dyn TableLike = root.as_table_mut();
                for name in tables {
                    if !table.contains_key(name) {
                        let mut empty = Table::new();
                        empty.set_implicit(true);
                        table.insert(name, Item::Table(empty));
                    }
                    let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
                    table = inner.context(misshapen(name))?;
                }
                match value.map(|value| value.to_string().parse::<Value>()).transpose()? {
                    Some(mut value) => {
                        let item = table.entry(key).or_insert(Item::None);
                        item.as_value().inspect(|old| *value.decor_mut() = old.decor().clone());
                        *item = value.into();
                    }
                    None => drop(table.remove(key)),
                }
            }
        }
        Ok(())
    }

    pub fn contents(&self) -> String {
        match &self.tree {
            Tree::Json(root) => {
                let bom = self.file.raw().strip_suffix(self.file.body()).unwrap_or_default();
                format!("{bom}{root}")
            }
            Tree::Toml(root) => self.file.replaced(&root.to_string()),
        }
    }
}

fn parse_json(text: &str) -> Result<CstRootNode> {
    // No client takes these, so an entry added to such a file would never be seen.
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    Ok(CstRootNode::parse(text, &options)?)
}

/// The parser's own `append` would give each property a line. It writes a number's text as it is,
/// so this passes for one, and the tree must be parsed again.
fn append_inline(object: CstObject, key: &str, value: &Json) {
    let field = format!("{}: {value}", json!(key));
    match object.properties().pop().and_then(|last| last.value().zip(Some(last))) {
        Some((old, last)) => last.set_value(CstInputValue::Number(format!("{old}, {field}"))),
        None => {
            let text = object.to_string().replacen('{', &format!("{{{field}"), 1);
            object.replace_with(CstInputValue::Number(text));
        }
    }
}

/// Of two equal keys, the last counts.
fn last(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|it| it.decoded_name().is_some_and(|name| name == key))
}

fn to_cst(value: &Json) -> CstInputValue {
    match value {
        Json::String(text) => CstInputValue::String(text.clone()),
        Json::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Json::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, it)| (key.clone(), to_cst(it))).collect(),
        ),
        number => CstInputValue::Number(number.to_string()),
    }
}

fn from_toml(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Array(items) => items.iter().map(from_toml).collect(),
        Value::InlineTable(table) => table.iter().map(|(key, it)| (key, from_toml(it))).collect(),
        other => other.to_string().into(),
    }
}
