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

/// Each pair is the old, then the new.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Values are engine text, in which `Resource("path")` stands for a file. `None` is unset.
    Set {
        holder: Holder,
        key: String,
        value: [Option<String>; 2],
    },
    /// A script's variable has another name.
    Rekey {
        holder: Holder,
        key: [String; 2],
    },
    Reconnect {
        from: String,
        to: String,
        signal: [String; 2],
        method: [String; 2],
    },
}

/// `after` has the same sections as `before`, but perhaps for more `ext_resource`s.
/// Nodes' names and parents are left to whoever asked for them to change.
pub(super) fn between(before: &Document, after: &Document) -> Vec<Change> {
    let is_own = |section: &Section| section.tag() != "ext_resource";
    let pairs = before.sections().filter(is_own).zip(after.sections().filter(is_own));
    let mut changes = Vec::new();
    for (old, new) in pairs.filter(|(a, b)| a.span().of(before.text()) != b.span().of(after.text()))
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
        let mut old_fields = old.properties();
        for field in new.properties() {
            let (holder, key, was) =
                (holder.clone(), unescape(field.key()).into_owned(), old_fields.next());
            if let Some(was) = was.filter(|was| was.key() != field.key()) {
                changes.push(Change::Rekey { holder, key: [unescape(was.key()).into(), key] });
            } else if was.map(Field::value) != Some(field.value()) && !holds_nodes(new, field) {
                let value = [was.map(|was| loadable(before, was)), Some(loadable(after, field))];
                changes.push(Change::Set { holder, key, value });
            }
        }
    }
    changes
}

/// In memory such a variable holds the nodes themselves, wherever they go.
fn holds_nodes(section: Section, field: Field) -> bool {
    let mut names = section.attribute("node_paths").into_iter().flat_map(Field::strings);
    names.any(|name| name.span.of(section.document().text()) == field.key())
}

/// A value without the ids that mean something only inside its file.
pub(super) fn loadable(document: &Document, field: Field) -> String {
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
