//! Every place where a node path is written, with the nodes that it starts from.

use std::collections::HashSet;

use super::types::Type;
use super::{FileId, Index, Kind, Layer, Place};
use crate::document::{Field, Quoted, Section, unescape};
use crate::gdscript::{ExprKind, shorthand_path};
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// `$A` or `%A`.
    Shorthand,
    /// The string in `get_node`, which fails without the node.
    Lookup,
    /// The string in `get_node_or_null` or `has_node`.
    Probe,
    Property,
    /// Of the animation in that section.
    Track(Layer),
    /// The `parent` of a node, or the path of an `editable`.
    Structure,
    Connection,
}

#[derive(Debug)]
pub struct PathSite {
    pub file: FileId,
    /// The inside of a string, or all of a shorthand.
    pub span: Span,
    pub kind: SiteKind,
    /// Empty if it is not known where the path starts.
    pub starts: Vec<Place>,
}

/// How far a path leads.
#[derive(Debug, PartialEq, Eq)]
pub enum Route {
    /// The node after each of its names. `/root/Name` counts as one.
    Found(Vec<Place>),
    /// It stops short, after these nodes.
    Missing(Vec<Place>),
    /// It leaves the scene or enters a model, after these nodes.
    Unknown(Vec<Place>),
}

impl Route {
    pub fn end(&self) -> Option<Place> {
        if let Self::Found(steps) = self { steps.last().copied() } else { None }
    }

    pub fn steps(&self) -> &[Place] {
        let (Self::Found(steps) | Self::Missing(steps) | Self::Unknown(steps)) = self;
        steps
    }
}

impl PathSite {
    /// With its `:property` part.
    pub fn path(&self, index: &Index) -> String {
        let written = index[self.file].slice(self.span);
        if self.kind == SiteKind::Shorthand {
            shorthand_path(written)
        } else {
            unescape(written).into()
        }
    }
}

impl Index {
    pub fn route(&self, start: Place, path: &str) -> Route {
        let mut names = path.split(':').next().unwrap_or_default().split('/');
        let (mut at, mut steps) = (start, Vec::new());
        if path.starts_with('/') {
            let Some(scene) = names.nth(2).and_then(|name| self.under_root(name)) else {
                return Route::Unknown(steps);
            };
            at = Place { scene, node: 0 };
            steps.push(at);
        }
        let tree = self.tree(at.scene);
        for name in names {
            match tree.step(at.node, name) {
                Some(node) => at.node = node,
                None if name == ".." || tree.nodes[at.node].is_opaque => {
                    return Route::Unknown(steps);
                }
                None => return Route::Missing(steps),
            }
            steps.push(at);
        }
        Route::Found(steps)
    }

    /// The scene at `/root/<name>` when the game starts.
    fn under_root(&self, name: &str) -> Option<FileId> {
        let main = || self.main_scene().filter(|main| &*self.tree(*main).nodes[0].name == name);
        self.autoload(name).or_else(main).filter(|file| self[*file].kind == Kind::Scene)
    }

    /// The paths in a script, or those that take effect in a scene. A scene's include those in
    /// the files that it instances or plays, so one span may come up under many scenes.
    pub fn path_sites(&self, file: FileId) -> &[PathSite] {
        self.path_sites[file.number()].get_or_init(|| self.find_path_sites(file))
    }

    fn find_path_sites(&self, file: FileId) -> Vec<PathSite> {
        let mut sites = Vec::new();
        match (self[file].kind, &self[file].document) {
            (Kind::Script, _) if self[file].script.is_some() => self.script_sites(file, &mut sites),
            (Kind::Scene, Some(document)) => {
                self.places(file).for_each(|place| self.node_sites(place, &mut sites));
                for section in document.sections() {
                    let (keys, kind): (&[&str], _) = match section.tag() {
                        "node" => (&["parent"], SiteKind::Structure),
                        "editable" => (&["path"], SiteKind::Structure),
                        "connection" => (&["from", "to"], SiteKind::Connection),
                        "sub_resource" => (&["viewport_path"], SiteKind::Property),
                        _ => continue,
                    };
                    let field =
                        |key: &&str| section.attribute(key).or_else(|| section.property(key));
                    let paths = keys.iter().filter_map(field).filter_map(Field::quoted);
                    let starts = || vec![Place { scene: file, node: 0 }];
                    sites.extend(paths.map(|path| PathSite {
                        file,
                        span: path.span,
                        kind,
                        starts: starts(),
                    }));
                }
            }
            _ => {}
        }
        sites
    }

    fn script_sites(&self, file: FileId, sites: &mut Vec<PathSite>) {
        let script = self.script(file);
        for id in script.ids() {
            let expr = script.expr(id);
            let (span, kind, from) = if expr.kind == ExprKind::NodeShorthand {
                let own = super::ClassId { file, class: expr.class };
                (expr.span, SiteKind::Shorthand, Type::Instance(own))
            } else {
                let Some(call) = script.call(id) else { continue };
                let kind = match self[file].slice(call.name) {
                    "get_node" => SiteKind::Lookup,
                    "get_node_or_null" | "has_node" => SiteKind::Probe,
                    _ => continue,
                };
                let Some(span) = call.arguments.first().and_then(|id| script.text(*id)) else {
                    continue;
                };
                (span, kind, self.receiver(file, &call, expr.class))
            };
            let mut starts = self.nodes_of(&from).to_vec();
            // An absolute path leads to the same node from anywhere.
            if self[file].slice(span).trim_start_matches(['$', '"']).starts_with('/') {
                starts = Vec::from_iter(self.main_scene().map(|scene| Place { scene, node: 0 }));
            }
            sites.push(PathSite { file, span, kind, starts });
        }
    }

    fn node_sites(&self, place: Place, sites: &mut Vec<PathSite>) {
        let root = self.animated_root(place);
        let mut seen = HashSet::new();
        for layer in self.node(place).layers.iter().rev() {
            for field in self.section(*layer).properties() {
                let counts = || {
                    self.property(place, field.key()).is_some_and(|(file, last)| {
                        (file, last.key_span) == (layer.file, field.key_span)
                    })
                };
                let start = if field.key() == "root_motion_track" { root } else { Some(place) };
                for quoted in field.strings() {
                    if quoted.wrapper == "NodePath" && counts() {
                        let (span, starts) = (quoted.span, Vec::from_iter(start));
                        sites.push(PathSite {
                            file: layer.file,
                            span,
                            kind: SiteKind::Property,
                            starts,
                        });
                    } else if let Some(root) = root.filter(|_| counts()) {
                        self.track_sites(root, (layer.file, quoted), &mut seen, sites);
                    }
                }
            }
        }
    }

    /// The property that says where the paths in its resources start, by default at its parent.
    pub fn root_key(&self, place: Place) -> Option<&'static str> {
        match &*self.class_of(place)? {
            "MultiplayerSynchronizer" => Some("root_path"),
            "AnimationPlayer" | "AnimationTree" => Some("root_node"),
            _ => None,
        }
    }

    /// Where the paths inside a player's animations, or a synchronizer's list, start.
    fn animated_root(&self, place: Place) -> Option<Place> {
        let path = |place, key| self.property(place, key).and_then(|(_, field)| field.string());
        let key = self.root_key(place)?;
        let player = path(place, "anim_player").and_then(|path| self.route(place, &path).end());
        let player = player.unwrap_or(place);
        self.route(player, path(player, key).as_deref().unwrap_or("..")).end()
    }

    /// The section that holds the properties of the resource which `reference` names.
    fn resource_section(&self, file: FileId, reference: Quoted) -> Option<(FileId, Section<'_>)> {
        if reference.wrapper == "SubResource" {
            return Some((file, self[file].document.as_ref()?.resource(reference)?));
        }
        let file = self.external(file, reference)?;
        Some((file, self[file].document.as_ref()?.tagged("resource").next()?))
    }

    fn track_sites<'a>(
        &'a self,
        root: Place,
        first: (FileId, Quoted<'a>),
        seen: &mut HashSet<Layer>,
        sites: &mut Vec<PathSite>,
    ) {
        let mut pending = vec![first];
        while let Some((file, reference)) = pending.pop() {
            let Some((file, section)) = self.resource_section(file, reference) else { continue };
            let layer = Layer { file, section: section.number as u32 };
            for field in seen.insert(layer).then(|| section.properties()).into_iter().flatten() {
                let is_path =
                    |list| field.key().starts_with(list) && field.key().ends_with("/path");
                let kind = match field.key() {
                    _ if is_path("tracks/") => SiteKind::Track(layer),
                    key if key == "filters" || is_path("properties/") => SiteKind::Property,
                    _ => {
                        pending.extend(field.strings().map(|quoted| (file, quoted)));
                        continue;
                    }
                };
                let site =
                    |path: Quoted| PathSite { file, span: path.span, kind, starts: vec![root] };
                sites.extend(field.strings().map(site));
            }
        }
    }

    /// The field beside a track's path, such as its `type` or `keys`.
    pub(super) fn track_field(&self, site: &PathSite, name: &str) -> Option<Field<'_>> {
        let SiteKind::Track(layer) = site.kind else { return None };
        let section = self.section(layer);
        let path = section.properties().find(|field| field.value_span.contains(site.span))?;
        section.property(&format!("{}{name}", path.key().strip_suffix("path")?))
    }

    /// The names of the methods that a track calls.
    pub(super) fn track_methods(&self, site: &PathSite) -> Vec<Span> {
        let keys = self.track_field(site, "keys").into_iter().flat_map(Field::strings);
        let strings: Vec<Span> = keys.map(|quoted| quoted.span).collect();
        let pairs = strings.windows(2).filter(|pair| self[site.file].slice(pair[0]) == "method");
        pairs.map(|pair| pair[1]).collect()
    }
}
