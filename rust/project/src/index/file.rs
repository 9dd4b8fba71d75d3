//! One file of the index, parsed on its own so that a change costs only that file.

use std::sync::{Arc, OnceLock};

use godot_mcp_protocol::{Error, Json, json};

use super::links::{self, Link};
use crate::config::Config;
use crate::document::{Document, Section, escape};
use crate::gdscript::{Script, check_line_ends};
use crate::span::Span;

/// What a file is, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Script,
    Scene,
    Resource,
    /// The `.uid` or `.import` of another file.
    Sidecar,
    /// Settings, shaders, C# and data, in which only paths are understood.
    Text,
    /// A scene, resource or model that only the engine can read.
    Binary,
    Asset,
}

#[derive(Debug)]
pub struct File {
    pub path: String,
    pub kind: Kind,
    /// As on disk, BOM and line ends included. Empty for what is not text.
    pub text: Arc<str>,
    pub script: Option<Script>,
    pub document: Option<Document>,
    pub links: Vec<Link>,
    /// Where it states its own uid or, in a sidecar, that of its file.
    pub uid: Option<Span>,
    /// Why it could not be read.
    pub error: Option<Error>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        match extension(path).to_ascii_lowercase().as_str() {
            "gd" => Self::Script,
            "tscn" | "escn" => Self::Scene,
            "tres" => Self::Resource,
            "uid" | "import" => Self::Sidecar,
            "godot" | "cfg" | "gdextension" | "gdshader" | "gdshaderinc" | "glsl" | "cs"
            | "json" | "gltf" | "mtl" => Self::Text,
            "scn" | "res" | "material" | "mesh" | "anim" | "theme" | "meshlib" | "shape"
            | "lmbake" | "multimesh" | "occ" | "stylebox" | "glb" | "blend" | "fbx" | "dae"
            | "obj" => Self::Binary,
            _ => Self::Asset,
        }
    }

    pub fn is_text(self) -> bool {
        !matches!(self, Self::Binary | Self::Asset)
    }
}

pub fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

impl File {
    /// A file of which only the name is known.
    pub(super) fn unread(path: String, error: Option<Error>) -> Self {
        Self {
            kind: Kind::of(&path),
            path,
            text: Arc::default(),
            script: None,
            document: None,
            links: Vec::new(),
            uid: None,
            error,
            line_starts: OnceLock::new(),
        }
    }

    pub(super) fn parse(path: String, text: &str) -> Self {
        let mut file = Self { text: text.into(), ..Self::unread(path, None) };
        // The engine gives a binary scene as scene text, and any other as its dependencies.
        if file.kind == Kind::Binary && text.starts_with("[gd_scene") {
            file.kind = Kind::Scene;
        }
        match file.kind {
            Kind::Script => {
                file.script = Some(Script::parse(text));
                file.error = check_line_ends(text).err();
            }
            Kind::Scene | Kind::Resource => match Document::parse(file.text.clone()) {
                Ok(document) => {
                    let uid = document.section(0).attribute("uid").and_then(|uid| uid.quoted());
                    file.uid = uid.map(|uid| uid.span);
                    file.document = Some(document);
                }
                Err(error) => file.error = Some(error),
            },
            Kind::Sidecar => file.uid = links::first_uid(text),
            _ if file.path == super::SETTINGS => file.error = Config::parse(text).err(),
            _ => {}
        }
        file.links = links::of(&file);
        file
    }

    /// Whether the text is the file's own, rather than the engine's account of a binary file.
    pub fn is_editable(&self) -> bool {
        Kind::of(&self.path).is_text()
    }

    /// Whether it belongs to a plugin rather than to the game.
    pub fn is_in_addons(&self) -> bool {
        self.path.starts_with(super::ADDONS)
    }

    pub fn class_name(&self) -> Option<&str> {
        Some(self.slice(self.script.as_ref()?.classes[0].name?))
    }

    /// None, unless it is a scene or resource that parses.
    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        self.document.iter().flat_map(Document::sections)
    }

    pub fn tagged<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = Section<'a>> {
        self.document.iter().flat_map(move |document| document.tagged(tag))
    }

    /// The insides of a script's strings.
    pub fn strings(&self) -> impl Iterator<Item = Span> {
        self.script.iter().flat_map(Script::texts)
    }

    /// `text` as it must be written at `span`, which is the inside of a string.
    pub fn escaped_for(&self, span: Span, text: &str) -> String {
        let is_single_quoted = self.text[..span.start()].ends_with('\'');
        if is_single_quoted { escape(text).replace('\'', "\\'") } else { escape(text) }
    }

    pub fn slice(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    fn line_starts(&self) -> &[u32] {
        let after_breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_breaks).collect())
    }

    /// The line on which `span` starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts().partition_point(|start| *start as usize <= span.start())
    }

    /// `{file, line, text}` for a reply.
    pub fn cite(&self, span: Span) -> Json {
        const LONGEST: usize = 160;
        let line = self.line(span);
        let start = self.line_starts()[line - 1] as usize;
        let end = self.line_starts().get(line).map_or(self.text.len(), |end| *end as usize);
        let text = self.text[start..end].trim_start_matches('\u{feff}').trim();
        json!({"file": self.path, "line": line, "text": format!("{text:.LONGEST$}")})
    }
}
