//! Reads edits to scene text back as changes to nodes and resources, so that a plan is made once
//! and serves both a file and the objects loaded from it.

use crate::document::{Document, Field, Section, unescape};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    /// By its path before any change.
    Node(String),
    /// By its id in the file.
    SubResource(String),
    /// The resource that the file is.
    Resource,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Paths are those before any change.
    Relocate { node: String, name: String, parent: Option<String> },
    /// Values are engine text, in which `Resource("path")` stands for a file.
    Set { holder: Holder, key: String, old: Option<String>, value: String },
    /// A script's variable has another name.
    Rekey { holder: Holder, old: String, key: String },
    /// Signals and methods are given as old, then new.
    Reconnect { from: String, to: String, signal: [String; 2], method: [String; 2] },
}

/// `after` has the same sections as `before`, but perhaps for more `ext_resource`s.
pub(super) fn between(before: &Document, after: &Document) -> Vec<Change> {
    let is_own = |section: &Section| section.tag() != "ext_resource";
    let pairs = || before.sections().filter(is_own).zip(after.sections().filter(is_own));
    let old_path = |path: &str| {
        let mut nodes = pairs().filter(|(_, new)| new.tag() == "node");
        nodes
            .find(|(_, new)| new.node_path() == path)
            .map_or(path.to_owned(), |(old, _)| old.node_path())
    };
    let mut changes = Vec::new();
    for (old, new) in
        pairs().filter(|(a, b)| a.span().of(before.text()) != b.span().of(after.text()))
    {
        let both =
            |key| [old, new].map(|section| section.string(key).unwrap_or_default().into_owned());
        let holder = match old.tag() {
            "node" => Holder::Node(old.node_path()),
            "sub_resource" => Holder::SubResource(old.string("id").unwrap_or_default().into()),
            _ => Holder::Resource,
        };
        let (signal, method) = (both("signal"), both("method"));
        if signal[0] != signal[1] || method[0] != method[1] {
            let ([from, _], [to, _]) = (both("from"), both("to"));
            changes.push(Change::Reconnect { from, to, signal, method });
        }
        let ([old_name, name], [old_parent, parent]) = (both("name"), both("parent"));
        let parent =
            (parent != old_parent).then(|| old_path(&parent)).filter(|path| *path != old_parent);
        if old_name != name || parent.is_some() {
            changes.push(Change::Relocate { node: old.node_path(), name, parent });
        }
        let mut old_fields = old.properties();
        for field in new.properties() {
            let (holder, key, was) =
                (holder.clone(), unescape(field.key()).into_owned(), old_fields.next());
            // In memory such a variable holds the node itself, wherever that goes.
            let nodes = || new.attribute("node_paths").into_iter().flat_map(Field::strings);
            let holds_node = || nodes().any(|name| name.span.of(after.text()) == field.key());
            if let Some(was) = was.filter(|was| was.key() != field.key()) {
                changes.push(Change::Rekey { holder, old: was.key().to_owned(), key });
            } else if was.map(Field::value) != Some(field.value()) && !holds_node() {
                let (old, value) = (was.map(|was| loadable(before, was)), loadable(after, field));
                changes.push(Change::Set { holder, key, old, value });
            }
        }
    }
    changes
}

/// A value without the ids that mean something only inside its file.
fn loadable(document: &Document, field: Field) -> String {
    let mut value = field.value().to_owned();
    for quoted in field.strings().filter(|quoted| quoted.wrapper == "ExtResource") {
        if let Some(path) = document.resource(quoted).and_then(|section| section.attribute("path"))
        {
            let reference = format!("ExtResource(\"{}\")", quoted.span.of(document.text()));
            value = value.replace(&reference, &format!("Resource({})", path.value()));
        }
    }
    value
}
