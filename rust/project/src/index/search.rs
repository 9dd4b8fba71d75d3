//! Judges each place where a symbol's name stands, in scripts, scenes and tracks.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::types::Type;
use super::{ClassId, FileId, Index, Kind, MemberId, Place, Proof, SiteKind, Symbol, Use, engine};
use crate::document::{Document, Field, Section};
use crate::gdscript::{ExprId, ExprKind, Script, mask};
use crate::span::{Span, whole_words};

/// Methods that take the name of one of their receiver's members.
const REFLECTIVE: &str = "call call_deferred callv rpc rpc_id rpc_config has_method has_signal \
    connect disconnect is_connected emit_signal get set set_deferred get_indexed set_indexed";
/// Functions that take the name of a member of something else.
const INDIRECT: &str = "Callable Signal call_group call_group_flags set_group propagate_call \
    tween_property add_do_property add_undo_property add_do_method add_undo_method is_class";

pub(super) fn agreed(a: Proof, b: Proof) -> Proof {
    if a == b { a } else { Proof::Mention }
}

pub(super) struct Search<'a> {
    pub index: &'a Index,
    pub symbol: Symbol,
    pub name: &'a str,
}

impl Search<'_> {
    fn is(&self, member: MemberId) -> Proof {
        let is_it = Symbol::Member(self.index.first_declaration(member)) == self.symbol;
        if is_it { Proof::Proved } else { Proof::Unrelated }
    }

    /// Whether `holder.name` means the symbol.
    fn on(&self, holder: &Type) -> Proof {
        let (index, Symbol::Member(member)) = (self.index, self.symbol) else {
            return Proof::Unrelated;
        };
        let home = index.class_of_member(member);
        let likely_if = |may_be: bool| if may_be { Proof::Likely } else { Proof::Unrelated };
        match holder {
            Type::Instance(class) | Type::Class(class) => match index.lookup(*class, self.name) {
                Some(member) => self.is(member),
                None => likely_if(index.extends(home, *class)),
            },
            Type::Native(class) => {
                likely_if(index.native_base(home).is_none_or(|base| engine::is_a(base, class)))
            }
            Type::Nodes(places) => places
                .iter()
                .map(|place| self.on_node(*place))
                .reduce(agreed)
                .unwrap_or(Proof::Likely),
            Type::Unknown => Proof::Likely,
            Type::PackedScene(_) | Type::Container(..) => Proof::Unrelated,
        }
    }

    fn on_node(&self, place: Place) -> Proof {
        match self.index.script_of(place) {
            Some(script) => self.on_script(script),
            None if self.index.node(place).is_opaque => Proof::Mention,
            None => Proof::Unrelated,
        }
    }

    fn on_script(&self, script: FileId) -> Proof {
        self.index
            .lookup(script.into(), self.name)
            .map_or(Proof::Unrelated, |member| self.is(member))
    }

    pub fn in_file(&self, id: FileId) -> Vec<Use> {
        let file = &self.index[id];
        if file.kind == Kind::Binary && file.document.is_none() {
            return self.in_binary(id);
        }
        let mut found = Vec::new();
        if whole_words(&file.text, self.name).next().is_none() {
            return found;
        }
        let mut add = |span: Span, kind, proof| found.push(Use { file: id, span, kind, proof });
        if let Some(script) = &file.script {
            self.in_script(id, script, &mut add);
            self.in_comments(id, &mut add);
        } else if let Some(document) = &file.document {
            self.in_document(id, document, &mut add);
        } else if file.kind == Kind::Scene
            || file.kind == Kind::Resource
            || file.path.ends_with(".cs")
        {
            whole_words(&file.text, self.name).for_each(|span| add(span, "text", Proof::Mention));
        }
        if file.script.as_ref().is_some_and(|script| script.unread.is_some()) {
            let known: BTreeSet<Span> = found.iter().map(|found| found.span).collect();
            let rest = whole_words(&file.text, self.name).filter(|span| !known.contains(span));
            let kind = "in a script that does not parse";
            found.extend(rest.map(|span| Use { file: id, span, kind, proof: Proof::Mention }));
        }
        found
    }

    /// Only what such a file needs is known. With the variable's script, it may store a value.
    fn in_binary(&self, file: FileId) -> Vec<Use> {
        let (index, Symbol::Member(id)) = (self.index, self.symbol) else { return Vec::new() };
        let is_stored = index.member(id).is_exported;
        let has_it = |script: FileId| self.on_script(script) == Proof::Proved;
        let links = index[file].links.iter().filter(|_| is_stored);
        let scripts = links.filter(|link| {
            index.target(file, link).filter(|it| index[*it].script.is_some()).is_some_and(has_it)
        });
        let kind = "binary file";
        scripts
            .map(|link| Use { file, span: link.span, kind, proof: Proof::Mention })
            .take(1)
            .collect()
    }

    fn in_script(
        &self,
        file: FileId,
        script: &Script,
        add: &mut impl FnMut(Span, &'static str, Proof),
    ) {
        let index = self.index;
        let is_named = |span: Span| index[file].slice(span) == self.name;
        if self.symbol == Symbol::Class(file) {
            add(index.declaration(self.symbol).1, "declaration", Proof::Proved);
        }
        for (member, declared) in
            script.members.iter().enumerate().filter(|(_, m)| is_named(m.name))
        {
            let id = MemberId { file, member };
            let kind = if self.symbol == Symbol::Member(id) { "declaration" } else { "override" };
            add(declared.name, kind, self.is(id));
        }
        for id in script.ids() {
            let expr = script.expr(id);
            match expr.kind {
                ExprKind::Name if is_named(expr.span) => add(expr.span, "use", self.bare(file, id)),
                ExprKind::Member { of } if is_named(expr.span) => {
                    let proof = self.on(&index.type_of(file, of));
                    add(
                        expr.span,
                        if proof == Proof::Proved { "use" } else { "untyped receiver" },
                        proof,
                    );
                }
                ExprKind::Text => {
                    for (_, span) in self.subnames(file, expr.span) {
                        add(span, "string", self.string(file, script, id));
                    }
                }
                _ => {}
            }
        }
    }

    /// Links such as `[Hero]` and `[method Hero.jump]`. A member's name is too often a plain word
    /// for its other mentions to count.
    fn in_comments(&self, id: FileId, add: &mut impl FnMut(Span, &'static str, Proof)) {
        static LINK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\[(?:(?:method|member|signal|constant|enum) +)?(?:(\w+)\.)?$").unwrap()
        });
        let (text, masked) = (&self.index[id].text, mask(&self.index[id].text));
        for span in whole_words(text, self.name).filter(|span| span.of(&masked).starts_with(' ')) {
            let line = text[..span.start()].rsplit('\n').next().unwrap_or_default();
            let link = LINK.captures(line).filter(|_| text[span.end()..].starts_with([']', '.']));
            let owner = link.as_ref().map(|link| link.get(1).map(|owner| owner.as_str()));
            match (self.symbol, owner) {
                (Symbol::Class(_), Some(None)) => add(span, "doc link", Proof::Proved),
                (Symbol::Class(_), _) => add(span, "comment", Proof::Mention),
                (Symbol::Member(_), Some(owner)) if owner.is_some() || !line.ends_with('[') => {
                    let script = owner.map_or(Some(id), |name| self.index.class_named(name));
                    script.into_iter().for_each(|it| add(span, "doc link", self.on_script(it)));
                }
                (Symbol::Member(_), _) => {}
            }
        }
    }

    fn bare(&self, file: FileId, id: ExprId) -> Proof {
        let class = ClassId { file, class: self.index.script(file).expr(id).class };
        match (self.index.in_scope(file, id), self.symbol) {
            (Some(member), _) => self.is(member),
            (None, Symbol::Class(_)) => Proof::Proved,
            (None, _) if self.index.native_base(class).is_none() => Proof::Mention,
            (None, _) => Proof::Unrelated,
        }
    }

    fn string(&self, file: FileId, script: &Script, string: ExprId) -> Proof {
        let later = script.ids().skip(string as usize).filter_map(|id| script.call(id));
        let Some(call) = later.take(64).find(|call| call.arguments.contains(&string)) else {
            return Proof::Mention;
        };
        let function = self.index[file].slice(call.name);
        let is_among = |names: &str| names.split(' ').any(|name| name == function);
        // `rpc_id` and `call_group` take the name second, and anything after the name is data.
        let position = call.arguments.iter().position(|id| *id == string).unwrap_or_default();
        if is_among(REFLECTIVE) && position == usize::from(function == "rpc_id") {
            let receiver = self.index.receiver(file, &call, script.expr(string).class);
            self.on(&receiver).min(Proof::Likely)
        } else if is_among(INDIRECT) && position > 0 {
            self.on(&Type::Unknown)
        } else if function.contains("node") || super::Named::taken_by(function, position).is_some()
        {
            Proof::Unrelated
        } else {
            Proof::Mention
        }
    }

    /// The parts of `Node:property:part` that are the name, each with its position.
    fn subnames(&self, file: FileId, path: Span) -> impl Iterator<Item = (usize, Span)> {
        let mut start = 0;
        let parts = self.index[file].slice(path).split(':').enumerate();
        parts.filter_map(move |(position, part)| {
            let span = path.part(start..start + part.len());
            start += part.len() + 1;
            (part == self.name).then_some((position, span))
        })
    }

    fn in_document(
        &self,
        file: FileId,
        document: &Document,
        add: &mut impl FnMut(Span, &'static str, Proof),
    ) {
        let index = self.index;
        let named = |field: Option<Field>| {
            let mut strings = field?.strings().map(|quoted| quoted.span);
            strings.find(|span| index[file].slice(*span) == self.name)
        };
        let on_path = |path: &str| {
            let end = index.route(Place { scene: file, node: 0 }, path).end();
            end.map_or(Proof::Mention, |place| self.on_node(place))
        };
        let holder = |section: Section| match section.tag() {
            "node" => on_path(&section.node_path()),
            _ => {
                let script =
                    section.property("script").and_then(|s| index.external(file, s.quoted()?));
                script.map_or(Proof::Unrelated, |script| self.on_script(script))
            }
        };
        for section in document.sections() {
            for (key, end) in [("signal", "from"), ("method", "to")] {
                if let Some(span) = named(section.attribute(key)) {
                    add(span, "connection", on_path(&section.string(end).unwrap_or_default()));
                }
            }
            if let (Some(span), Symbol::Class(_)) =
                (named(section.attribute("script_class")), self.symbol)
            {
                add(span, "resource class", Proof::Proved);
            }
            let key = section.property(self.name).map(|field| field.key_span);
            for span in key.into_iter().chain(named(section.attribute("node_paths"))) {
                add(span, "stored value", holder(section));
            }
            for code in ["script/source", "advance_expression"].map(|key| section.property(key)) {
                for code in code.iter() {
                    for word in whole_words(code.value(), self.name) {
                        add(
                            code.value_span.part(word.start()..word.end()),
                            "built-in code",
                            Proof::Mention,
                        );
                    }
                }
            }
        }
    }

    /// Tracks and other node paths that go on to a property, and the keys of method tracks.
    pub fn in_paths(&self, scene: FileId) -> Vec<Use> {
        let (index, mut found) = (self.index, Vec::new());
        for site in index.path_sites(scene) {
            let on_end = || {
                let end =
                    site.starts.first().and_then(|at| index.route(*at, &site.path(index)).end());
                end.map_or(Proof::Mention, |place| self.on_node(place))
            };
            let kind = if matches!(site.kind, SiteKind::Track(_)) { "track" } else { "node path" };
            let mut add = |span, proof| found.push(Use { file: site.file, span, kind, proof });
            for (position, span) in self.subnames(site.file, site.span).filter(|(at, _)| *at > 0) {
                add(span, if position == 1 { on_end() } else { Proof::Mention });
            }
            let methods = index.track_methods(site).into_iter();
            methods
                .filter(|span| index[site.file].slice(*span) == self.name)
                .for_each(|span| add(span, on_end()));
        }
        found
    }
}
