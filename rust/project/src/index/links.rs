//! The ways in which one file names another.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{File, FileId, Index, Kind, RES};
use crate::address;
use crate::document::{Document, unescape};
use crate::gdscript::Script;
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// A `res://` path, a `uid://`, or a relative path.
    pub span: Span,
    /// The uid beside an `ext_resource`'s path, which wins over it.
    pub uid: Option<Span>,
    /// Whether the file fails to load without it. Any other link may be a mere string.
    pub is_required: bool,
}

pub(super) fn first_uid(text: &str) -> Option<Span> {
    let start = text.find("uid://")?;
    let digits = text[start + 6..].bytes().take_while(u8::is_ascii_alphanumeric).count();
    Some(Span::new(start..start + 6 + digits))
}

pub(super) fn of(file: &File) -> Vec<Link> {
    let mut found = Found { text: &file.text, links: BTreeMap::new() };
    match (&file.script, &file.document) {
        (Some(script), _) => found.in_script(script),
        (_, Some(document)) => found.in_document(document),
        _ if file.path.ends_with(".uid") => {}
        _ => found.in_plain_text(file),
    }
    let links = found.links.into_values();
    links.filter(|link| Some(link.span) != file.uid).collect()
}

struct Found<'a> {
    text: &'a str,
    /// By where each starts.
    links: BTreeMap<usize, Link>,
}

impl Found<'_> {
    fn add(&mut self, span: Span, is_required: bool) {
        self.links.entry(span.start()).or_insert(Link { span, uid: None, is_required });
    }

    /// Absolute paths anywhere in `within`, which may be BBCode or a built-in script.
    fn absolute(&mut self, within: Span) {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"uid://[0-9a-z]+|res://(?:[^"\\\r\n:\[\]']|\\?'[\w ]|\[[\w ]*\])*"#)
                .unwrap()
        });
        let text = within.of(self.text);
        if text.contains("://") {
            PATH.find_iter(text).for_each(|path| self.add(within.part(path.range()), false));
        }
    }

    /// A whole string that looks like a relative path.
    fn relative(&mut self, string: Span) {
        let text = string.of(self.text);
        let suffix = super::extension(text);
        let is_extension =
            (2..12).contains(&suffix.len()) && suffix.chars().all(char::is_alphanumeric);
        if is_extension && !text.contains([':', '\n']) {
            self.add(string, false);
        }
    }

    fn in_script(&mut self, script: &Script) {
        let preloads = script.calls().filter(|call| call.name.of(self.text) == "preload");
        let preloads: Vec<_> =
            preloads.filter_map(|call| call.arguments.first().copied()).collect();
        let bases = script.classes.iter().filter_map(|class| class.extends);
        for path in preloads.into_iter().chain(bases).filter_map(|id| script.text(id)) {
            self.add(path, true);
        }
        for string in script.texts() {
            self.absolute(string);
            self.relative(string);
        }
        if script.unread.is_some() {
            self.absolute(Span::new(0..self.text.len()));
        }
    }

    fn in_document(&mut self, document: &Document) {
        for section in document.sections() {
            let inside = |key| Some(section.attribute(key)?.quoted()?.span);
            if let Some(span) = inside("path").filter(|_| section.tag() == "ext_resource") {
                self.links
                    .insert(span.start(), Link { span, uid: inside("uid"), is_required: true });
            } else if section.number > 0 {
                self.absolute(section.span());
            }
        }
    }

    fn in_plain_text(&mut self, file: &File) {
        static STRING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?m)(^[ \t]*#include\s*)?"([^"\n]*)""#).unwrap());
        static MAP: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^\s*(?:map_\w+|bump)\s+(\S.*\S)").unwrap());
        if file.path.ends_with(".mtl") {
            let images = MAP.captures_iter(self.text).filter_map(|found| found.get(1));
            images.for_each(|image| self.relative(Span::new(image.range())));
        } else if file.kind == Kind::Text {
            for found in STRING.captures_iter(self.text) {
                let string = Span::new(found.get(2).expect("not optional").range());
                if found.get(1).is_some() { self.add(string, true) } else { self.relative(string) }
            }
        }
        self.absolute(Span::new(0..self.text.len()));
    }
}

/// The folder of `path`, with its last slash.
pub fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// `path` as seen from `folder`, with `.` and `..` worked out.
pub fn joined(folder: &str, path: &str) -> String {
    let (folder, path) = path.strip_prefix(RES).map_or((folder, path), |path| (RES, path));
    let mut names = Vec::new();
    for name in folder[RES.len()..].split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            // One that leaves the project stays, so that the path leads to no file.
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            name => names.push(name),
        }
    }
    format!("{RES}{}", names.join("/"))
}

impl Index {
    /// The file that `path`, written in the file `from`, leads to.
    pub fn follow(&self, from: FileId, path: &str) -> Option<FileId> {
        if path.starts_with("uid://") {
            return self.by_uid(path);
        }
        let beside = || self.id(&joined(folder_of(&self[from].path), path));
        // `load` takes a relative path from the project's root.
        let from_root = || self.id(&joined(RES, path));

        self.id(path).or_else(beside).or_else(from_root)
    }

    pub fn written(&self, from: FileId, link: &Link) -> Cow<'_, str> {
        let written = self[from].slice(link.span);
        if self[from].path.ends_with(".gltf") {
            return address::unescaped(written).into();
        }
        unescape(written)
    }

    pub fn target(&self, from: FileId, link: &Link) -> Option<FileId> {
        let by_uid = link.uid.and_then(|uid| self.by_uid(self[from].slice(uid)));
        by_uid.or_else(|| self.follow(from, &self.written(from, link)))
    }

    /// For a link such as `res://levels/` or `res://levels/%d.tscn`, which code completes while
    /// it runs, the part that is fixed.
    pub fn fixed_start(&self, from: FileId, link: &Link) -> Option<&str> {
        let is_code = self[from].path != super::SETTINGS && self[from].kind != Kind::Sidecar;
        let start = self[from].slice(link.span).split(['%', '{', '*']).next()?;
        let is_open = is_code && !link.is_required && self.target(from, link).is_none();
        (is_open && start.len() > RES.len() && start.starts_with(RES)).then_some(start)
    }
}
